//! End-to-end tests: planted.
