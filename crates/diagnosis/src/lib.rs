//! Checks from single steps which model an engine simulates, and names what differs.
//!
//! Both work from motion alone, so they serve any engine that can step.

mod causes;
mod check;
mod design;
mod diagnose;
mod experiments;
mod fit;
mod kinematics;
mod ladder;
mod plant;
mod survey;
mod tolerance;
mod wording;

use backend::{Description, Model};
use model::{Clock, Conditions, Input, Schedule, State, States};
use nalgebra::Vector3;

pub use causes::{Explanation, advice, explain};
pub use check::check_model;
pub use diagnose::diagnose;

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
    /// In m/s², in the world frame: the subject's, or zero.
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
