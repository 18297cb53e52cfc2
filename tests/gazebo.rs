//! End-to-end tests: gazebo.
