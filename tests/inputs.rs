//! End-to-end tests: inputs.
