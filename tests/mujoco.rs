//! End-to-end tests: mujoco.
