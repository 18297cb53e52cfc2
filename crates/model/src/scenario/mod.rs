//! Scenarios: what to simulate, from which state and for how long.

mod boat;
mod field;
mod format;
mod read;
mod robot;
mod write;

use std::path::PathBuf;
use std::sync::Arc;

use nalgebra::Vector3;

use crate::{
    BoatInputs, BoatParameters, Clock, Diagnostic, Input, PlanarState, Schedule, State, TorqueLaw,
    Urdf,
};

pub use format::scenario_schema;

/// One motion to compare engines on.
#[derive(Debug, Clone)]
pub struct Scenario {
    /// What reports and baselines call it.
    pub name: String,
    /// The file that it was read from.
    pub path: PathBuf,
    /// The author's words; may be empty.
    pub description: String,
    /// The step and the duration.
    pub clock: Clock,
    /// What moves.
    pub subject: Subject,
    /// The largest errors that the author allows.
    pub tolerance: Tolerance,
    /// What is doubtful in the file. Those of its URDF are in [`Urdf::warnings`].
    pub warnings: Vec<Diagnostic>,
}

/// What a scenario moves.
#[derive(Debug, Clone)]
pub enum Subject {
    /// A robot from a URDF.
    Robot(Box<RobotScenario>),
    /// A sailboat.
    Boat(Box<BoatScenario>),
}

/// A robot, its start and what drives it.
#[derive(Debug, Clone)]
pub struct RobotScenario {
    /// With the scenario's damping and friction written in.
    pub urdf: Arc<Urdf>,
    /// In the world frame, in m/s².
    pub gravity: Vector3<f64>,
    /// The base floats if this has one.
    pub initial: State,
    /// The efforts and the wrench on the base.
    pub inputs: Schedule<Input>,
}

/// A boat, its start and its weather.
#[derive(Debug, Clone)]
pub struct BoatScenario {
    /// The boat itself.
    pub parameters: BoatParameters,
    /// How forces become a torque.
    pub torque_law: TorqueLaw,
    /// The state at time zero.
    pub initial: PlanarState,
    /// The weather and the helm.
    pub inputs: Schedule<BoatInputs>,
}

/// The largest errors that a user allows. One left out is derived from the step.
#[derive(Debug, Clone, Copy, PartialEq, Default, serde::Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Tolerance {
    /// Of any position, in rad or m.
    pub position: Option<f64>,
    /// Of any velocity, in rad/s or m/s.
    pub velocity: Option<f64>,
    /// Of the energy, relative to the largest kinetic energy.
    pub energy: Option<f64>,
    /// Of the energy, in J.
    pub energy_joules: Option<f64>,
}
