//! End-to-end tests: docs.
