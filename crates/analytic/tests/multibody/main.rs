//! The multibody reference and the textbook recurrences.

mod dynamics;
mod friction;
mod invariance;
mod motion;
mod public_robots;
mod recurrence;
mod singular;
mod tables;
mod trees;
