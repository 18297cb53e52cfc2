//! Scenarios: what to simulate, from which state and for how long.

mod actuators;
mod boat;
mod field;
mod format;
mod joints;
mod read;
mod reader;
mod robot;
mod write;

use std::path::PathBuf;
use std::sync::Arc;

use nalgebra::Vector3;

use crate::{BoatScenario, Clock, Diagnostic, Feature, Input, RobotFile, Schedule, State, Targets};

pub use format::scenario_schema;

/// One motion to compare engines on.
#[derive(Debug, Clone)]
#[non_exhaustive]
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
    /// What is doubtful in the file. A robot's file has its own warnings.
    pub warnings: Vec<Diagnostic>,
}

impl Scenario {
    /// Without a file, a description or a tolerance.
    pub fn new(name: impl Into<String>, clock: Clock, subject: Subject) -> Self {
        let (path, description, tolerance, warnings) = Default::default();
        Self { name: name.into(), path, description, clock, subject, tolerance, warnings }
    }

    /// The robot's file, if a robot is what moves.
    pub fn robot(&self) -> Option<&RobotFile> {
        match &self.subject {
            Subject::Robot(scenario) => Some(&scenario.robot),
            Subject::Boat(_) => None,
        }
    }

    /// The same, with these features left out of its robot.
    #[must_use]
    pub fn without(mut self, features: &[Feature]) -> Self {
        if let (Subject::Robot(scenario), [_, ..]) = (&mut self.subject, features) {
            scenario.robot = RobotFile::clone(&scenario.robot).without(features).into();
        }
        self
    }

    /// What is doubtful in the scenario, in its robot, and in how that was read.
    pub fn all_warnings(&self) -> impl Iterator<Item = &Diagnostic> {
        let of_robot = self.robot().map(|robot| robot.notices.iter().chain(&robot.warnings));
        self.warnings.iter().chain(of_robot.into_iter().flatten())
    }
}

/// What a scenario moves.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Subject {
    /// A robot.
    Robot(Box<RobotScenario>),
    /// A sailboat.
    Boat(Box<BoatScenario>),
}

/// A robot, its start and what drives it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct RobotScenario {
    /// With the scenario's damping and friction written in.
    pub robot: Arc<RobotFile>,
    /// In the world frame, in m/s².
    pub gravity: Vector3<f64>,
    /// The state at time zero.
    pub initial: State,
    /// The efforts and the wrench on the base.
    pub inputs: Schedule<Input>,
    /// Where the servos are asked to go.
    pub targets: Schedule<Targets>,
    /// In s. With one, each joint's whole drive is computed from the state at this period, and held.
    pub control_period: Option<f64>,
}

impl RobotScenario {
    /// The state and the inputs must be of this robot.
    pub fn new(
        robot: Arc<RobotFile>,
        gravity: Vector3<f64>,
        initial: State,
        inputs: Schedule<Input>,
    ) -> Self {
        let targets = Schedule::constant(Targets::zero(initial.positions.len()));
        Self { robot, gravity, initial, inputs, targets, control_period: None }
    }

    /// The input that a controller which samples this state at this time would hold.
    pub fn sampled_input(&self, time: f64, state: &State) -> Input {
        // With a step such as 1/240 s, rounding alone can put a change just after its sample.
        let seen = time + 1e-6 * self.control_period.unwrap_or(0.0);
        let (mechanism, input, targets) =
            (&self.robot.mechanism, self.inputs.at(seen), self.targets.at(seen));
        let general = mechanism.general_efforts(state, targets);
        let drives = mechanism.joints().iter().enumerate().map(|(index, joint)| {
            joint.clamped(mechanism.demand(index, state, input, targets)) + general[index]
        });
        Input { efforts: drives.collect(), ..*self.inputs.at(time) }
    }
}

/// The largest errors that a user allows. One left out is derived from the step.
#[derive(Debug, Clone, Copy, PartialEq, Default, serde::Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Tolerance {
    /// Of any position, in rad or m.
    pub position: Option<f64>,
    /// Of any velocity, in rad/s or m/s.
    pub velocity: Option<f64>,
    /// Of the energy, relative to the largest kinetic energy.
    pub energy: Option<f64>,
    /// Of the energy, in J.
    pub energy_joules: Option<f64>,
    /// Of the model, relative and under 1: a smaller difference passes, with a note. Without it an
    /// importer gets 1e-4, and a matched engine is held to round-off.
    pub model: Option<f64>,
}

impl Tolerance {
    /// Each that is left out here is taken from `defaults`.
    #[must_use]
    pub fn or(self, defaults: Self) -> Self {
        Self {
            position: self.position.or(defaults.position),
            velocity: self.velocity.or(defaults.velocity),
            energy: self.energy.or(defaults.energy),
            energy_joules: self.energy_joules.or(defaults.energy_joules),
            model: self.model.or(defaults.model),
        }
    }

    /// A value that [`model`](Self::model) can take.
    ///
    /// # Errors
    /// What to give instead. At 1, an engine that leaves out a whole force would pass.
    pub fn checked_model(share: f64) -> Result<f64, &'static str> {
        let fix = "give a positive share under 1, such as 1e-4 for 0.01%";
        if share > 0.0 && share < 1.0 { Ok(share) } else { Err(fix) }
    }

    /// Those of the trajectory that are given, each with its key in a file. `model` is none of them.
    pub fn given(self) -> impl Iterator<Item = (&'static str, f64)> {
        let values = [self.position, self.velocity, self.energy, self.energy_joules];
        let keys = ["position", "velocity", "energy", "energy_joules"];
        keys.into_iter().zip(values).filter_map(|(key, value)| Some((key, value?)))
    }
}
