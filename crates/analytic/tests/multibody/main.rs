//! The multibody reference and the textbook recurrences.

#![allow(
    clippy::disallowed_types,
    clippy::disallowed_methods,
    reason = "tests keep the released names working"
)]

mod drives;
mod dynamics;
mod friction;
mod invariance;
mod motion;
mod public_robots;
mod recurrence;
mod singular;
mod tables;
mod trees;
