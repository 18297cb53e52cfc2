//! Checks from single steps which model an engine simulates, and names what differs.
//!
//! Both work from motion alone, so they serve any engine that can step.

mod check;
mod design;
mod kinematics;
mod ladder;
mod plant;
mod tolerance;

use backend::{Cause, Description, EngineError, Model, Simulation};
use model::{Clock, Conditions, Input, Schedule, State};
use results::Finding;

pub use check::check_model;

/// A robot in an engine, as a run set it up.
#[derive(Debug, Clone, Copy)]
pub struct Subject<'a> {
    /// What the engine was asked to simulate.
    pub model: Model<'a>,
    /// The run's gravity and step.
    pub conditions: Conditions,
    /// What the engine says about itself.
    pub description: &'a Description,
    /// Chooses the states at which the engine is probed.
    pub seed: u64,
}

/// A motion in which the engine left the reference.
#[derive(Debug, Clone, Copy)]
pub struct FailedMotion<'a> {
    /// Where it starts.
    pub initial: &'a State,
    /// What drives it.
    pub inputs: &'a Schedule<Input>,
    /// Its step and duration.
    pub clock: Clock,
}

/// What to do about a cause: the backend's own advice, or else what holds for any engine.
pub fn advice(description: &Description, cause: Cause) -> String {
    let general = || "compare the engine's settings with the file".to_owned();
    description.advice.get(&cause).cloned().unwrap_or_else(general)
}

/// Names the ways in which the engine's model differs from the declared one.
///
/// # Errors
/// If the engine fails.
pub fn diagnose(
    subject: &Subject,
    simulation: &mut dyn Simulation,
    _failed: &[FailedMotion],
) -> Result<Vec<Finding>, EngineError> {
    let differs = !check_model(subject, simulation)?.passed;
    let message = "single steps do not follow the declared model";
    let fix = advice(subject.description, Cause::Unexplained);
    Ok(differs.then(|| Finding::new(Cause::Unexplained, message, fix)).into_iter().collect())
}
