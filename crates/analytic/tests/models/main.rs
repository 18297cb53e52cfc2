//! The pendulum, the boat and the suite's models, against independent answers.
//!
//! Each agreement that `docs/models.md` states is printed by a test here, under `--nocapture`.

#![allow(
    clippy::disallowed_types,
    clippy::disallowed_methods,
    reason = "tests keep the released names working"
)]

mod boat_forces;
mod boat_jumps;
mod boat_motion;
mod boats;
mod pendulum_exact;
mod pendulum_friction;
mod pendulum_hinges;
mod suite;
mod support;
