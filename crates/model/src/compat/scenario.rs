//! The released form of a [`scenario::Scenario`].

use std::path::{Path, PathBuf};
use std::sync::Arc;

use nalgebra::Vector3;

use super::Urdf;
use crate::{
    BoatScenario, Clock, Diagnostic, Disk, Feature, Files, Input, Schedule, State, scenario,
};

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

impl Scenario {
    /// See [`scenario::Scenario::read`].
    ///
    /// # Errors
    /// As there.
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        Self::read_with(path, &Disk)
    }

    /// See [`scenario::Scenario::read_with`].
    ///
    /// # Errors
    /// As there.
    pub fn read_with(path: &Path, files: &dyn Files) -> Result<Self, Diagnostic> {
        let scenario::Scenario { name, path, description, clock, subject, tolerance, warnings } =
            scenario::Scenario::read_with(path, files)?;
        let subject = match subject {
            scenario::Subject::Boat(boat) => Subject::Boat(boat),
            scenario::Subject::Robot(scenario) => {
                let feature = scenario.robot.mechanism.features().next().map(Feature::name);
                if let Some(feature) = feature.or(scenario.control_period.map(|_| "control_period"))
                {
                    let message = format!(
                        "the scenario has `{feature}`, which `model::Scenario` cannot hold"
                    );
                    return Err(Diagnostic::new(
                        message,
                        "read it as a `model::scenario::Scenario`",
                    )
                    .in_file(path));
                }
                let scenario::RobotScenario { robot, gravity, initial, inputs, .. } = *scenario;
                let urdf = Arc::new(Arc::unwrap_or_clone(robot).into());
                Subject::Robot(Box::new(RobotScenario { urdf, gravity, initial, inputs }))
            }
        };
        let scenario::Tolerance { position, velocity, energy, energy_joules, .. } = tolerance;
        let tolerance = Tolerance { position, velocity, energy, energy_joules };
        Ok(Self { name, path, description, clock, subject, tolerance, warnings })
    }

    /// See [`scenario::Scenario::to_toml`].
    pub fn to_toml(&self, urdf_path: &Path) -> String {
        let Self { name, path, description, clock, subject, tolerance, warnings } = self.clone();
        let subject = match subject {
            Subject::Boat(boat) => scenario::Subject::Boat(boat),
            Subject::Robot(robot) => scenario::Subject::Robot(Box::new((&*robot).into())),
        };
        let Tolerance { position, velocity, energy, energy_joules } = tolerance;
        let tolerance =
            scenario::Tolerance { position, velocity, energy, energy_joules, model: None };
        scenario::Scenario { name, path, description, clock, subject, tolerance, warnings }
            .to_toml(urdf_path)
    }
}

impl From<&RobotScenario> for scenario::RobotScenario {
    fn from(RobotScenario { urdf, gravity, initial, inputs }: &RobotScenario) -> Self {
        let robot = Arc::new(urdf.to_robot_file(initial.base.is_some()));
        Self::new(robot, *gravity, initial.clone(), inputs.clone())
    }
}
