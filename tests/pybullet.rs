//! End-to-end tests: pybullet.
