//! Textbook recurrences: what a correct engine with a given scheme would compute, step by step.

mod scheme;
mod stepper;

pub use scheme::{Damping, Scheme, Turn};
pub use stepper::Recurrence;
