//! End-to-end tests: converge.
