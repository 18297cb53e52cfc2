//! The pendulum.
