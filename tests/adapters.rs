//! End-to-end tests: adapters.
