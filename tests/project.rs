//! End-to-end tests: project.
