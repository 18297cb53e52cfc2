//! The backend against values worked out here, and the facts about Rapier that it relies on.

#![allow(
    clippy::disallowed_types,
    clippy::disallowed_methods,
    reason = "tests keep the released names working"
)]

mod advice;
mod bare_drives;
mod bare_mjcf;
mod bare_rapier;
mod drives;
mod failures;
mod free_body;
mod impulse;
mod matched;
mod newton_euler;
mod pendulum;
mod reset;
mod stock;
mod support;
