//! End-to-end tests: gate.
