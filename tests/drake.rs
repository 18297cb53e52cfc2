//! End-to-end tests: drake.
