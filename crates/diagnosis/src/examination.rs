//! What the model check and the diagnosis are given.

use backend::Description;
use model::{Clock, Conditions, Input, Mechanism, Schedule, State, States};
use nalgebra::Vector3;

/// A mechanism in an engine, as a run set it up.
#[derive(Debug, Clone, Copy)]
pub struct Examination<'a> {
    pub(crate) mechanism: &'a Mechanism,
    pub(crate) conditions: Conditions,
    pub(crate) description: &'a Description,
    pub(crate) seed: u64,
    pub(crate) model_tolerance: f64,
}

impl<'a> Examination<'a> {
    /// `conditions` are the run's, and `seed` chooses the states at which the engine is probed.
    pub fn new(
        mechanism: &'a Mechanism,
        conditions: Conditions,
        description: &'a Description,
        seed: u64,
    ) -> Self {
        Self { mechanism, conditions, description, seed, model_tolerance: 0.0 }
    }

    /// Takes a difference under this share of the forces for rounding: it passes, with a note.
    /// Without it, the engine is held to round-off.
    #[must_use]
    pub fn with_model_tolerance(self, model_tolerance: f64) -> Self {
        Self { model_tolerance, ..self }
    }
}

/// A motion in which the engine left the reference.
#[derive(Debug, Clone, Copy)]
pub struct FailedMotion<'a> {
    /// In m/s², in the world frame: the examination's, or a share of it.
    pub gravity: Vector3<f64>,
    /// Where it starts.
    pub initial: &'a State,
    /// What drives it.
    pub inputs: &'a Schedule<Input>,
    /// Its step and duration.
    pub clock: Clock,
    /// The engine's state at every step from the start, if that was kept. It saves running it again.
    pub recorded: Option<&'a States>,
}
