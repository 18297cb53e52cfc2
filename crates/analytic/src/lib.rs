//! The truth: closed forms, the sailboat, an exact multibody reference and textbook recurrences.
//!
//! Nothing here depends on an engine, and no engine depends on this.

pub mod boat;
mod compat;
pub mod multibody;
mod ode;
pub mod pendulum;
pub mod recurrence;
mod solution;

pub use solution::{ReferenceError, Solution};

type Result<T, E = ReferenceError> = std::result::Result<T, E>;
