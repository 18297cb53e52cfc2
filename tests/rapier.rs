//! End-to-end tests: rapier.
