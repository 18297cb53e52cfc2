//! End-to-end tests: diagnosis.
