//! The trait that a physics engine implements to be validated.
//!
//! An engine knows robots only. It loads one, takes a state, steps under joint efforts and a
//! wrench on the base, and gives its state back. It never sees the reference.

mod advice;
mod cause;
mod compat;
pub mod conventions;
mod description;
mod engine;
mod error;
mod fixed;
mod import;
mod simulation;
mod spec;
mod support;

pub use advice::Advice;
pub use cause::Cause;
#[allow(clippy::disallowed_types)]
pub use compat::Model;
pub use description::{Description, OptionHelp, Override, Precision, Setup};
pub use engine::Engine;
pub use error::EngineError;
pub use fixed::Fixed;
pub use import::{ImportFault, Imported};
pub use simulation::{Backend, Probe, Simulation};
pub use spec::{EngineSpec, Options};
