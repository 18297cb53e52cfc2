//! The trait that a physics engine implements to be validated.
//!
//! An engine knows robots only. It loads one, takes a state, steps under joint efforts and a
//! wrench on the base, and gives its state back. It never sees the reference.

mod cause;
mod description;
mod engine;
mod error;
mod simulation;
mod spec;

pub use cause::Cause;
pub use description::{Description, OptionHelp, Override, Precision, Setup};
pub use engine::Engine;
pub use error::EngineError;
pub use simulation::{Backend, Model, Probe, Simulation};
pub use spec::{EngineSpec, Options};
