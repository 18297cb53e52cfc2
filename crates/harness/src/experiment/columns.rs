//! States as the rows of a trajectory's CSV file.

use analytic::boat::Forces;
use analytic::multibody::Dynamics;
use model::{BaseState, BoatScenario, Motion, PlanarState, State, Subject};
use results::{Coordinate, Unit};

use super::{Experiment, boat};

const BOAT: [&str; 9] =
    ["x", "y", "heading", "vx", "vy", "yaw_rate", "force_x", "force_y", "torque"];

/// Turns one trajectory's states, in order, into rows.
pub(crate) struct Columns<'a> {
    experiment: &'a Experiment,
    dynamics: Dynamics,
    state: State,
    voyage: Option<Voyage<'a>>,
}

/// A boat, and when and how it was last seen.
struct Voyage<'a> {
    scenario: &'a BoatScenario,
    forces: Forces,
    time: f64,
    state: PlanarState,
}

impl<'a> Columns<'a> {
    pub(crate) fn new(experiment: &'a Experiment) -> Self {
        let voyage = match &experiment.scenario.subject {
            Subject::Robot(_) => None,
            Subject::Boat(scenario) => {
                let forces = Forces::new(scenario);
                Some(Voyage { scenario, forces, time: 0.0, state: scenario.initial })
            }
        };
        let state = experiment.initial.clone();
        Self { experiment, dynamics: experiment.dynamics(), state, voyage }
    }

    /// The names of the columns after `time`.
    pub(crate) fn names(&self) -> Vec<String> {
        if self.voyage.is_some() {
            return BOAT.into_iter().chain(["energy"]).map(String::from).collect();
        }
        let floating = self.state.base.is_some();
        let base =
            BaseState::COLUMNS.iter().filter(|_| floating).map(|name| format!("base.{name}"));
        let joints = self.experiment.tree.joints.iter().flat_map(|joint| {
            ["position", "velocity"].map(|quantity| format!("{}.{quantity}", joint.name))
        });
        let momenta = ["momentum", "angular_momentum"]
            .into_iter()
            .filter(|_| floating)
            .flat_map(|name| ["x", "y", "z"].map(|axis| format!("{name}_{axis}")));
        base.chain(joints).chain(["energy".into()]).chain(momenta).collect()
    }

    /// The columns that hold positions.
    pub(crate) fn coordinates(&self) -> Vec<Coordinate> {
        let pair = |position: &str, velocity: &str, unit| Coordinate {
            position: position.into(),
            velocity: Some(velocity.into()),
            unit,
        };
        if self.voyage.is_some() {
            let heading = pair("heading", "yaw_rate", Unit::Rad);
            return vec![pair("x", "vx", Unit::M), pair("y", "vy", Unit::M), heading];
        }
        let mut coordinates = Vec::new();
        if self.state.base.is_some() {
            let along = |axis| pair(&format!("base.{axis}"), &format!("base.v{axis}"), Unit::M);
            coordinates.extend(["x", "y", "z"].map(along));
            coordinates.extend(["w", "x", "y", "z"].map(|part| Coordinate {
                position: format!("base.q{part}"),
                velocity: None,
                unit: Unit::Quaternion,
            }));
        }
        coordinates.extend(self.experiment.tree.joints.iter().map(|joint| {
            let unit = if joint.motion == Motion::Turn { Unit::Rad } else { Unit::M };
            pair(&format!("{}.position", joint.name), &format!("{}.velocity", joint.name), unit)
        }));
        coordinates
    }

    /// Replaces `row` by the time and the columns of a state.
    pub(crate) fn fill(&mut self, time: f64, state_row: &[f64], row: &mut Vec<f64>) {
        self.state.set_from_row(state_row);
        row.clear();
        row.push(time);
        let energy = self.dynamics.energy(&self.experiment.gravity, &self.state).total();
        if let (Some(voyage), Some(base)) = (&mut self.voyage, &self.state.base) {
            row.extend(voyage.advance(time, base));
            row.push(energy);
            return;
        }
        row.extend(&state_row[..self.state.layout().first_position()]);
        for (position, velocity) in self.state.positions.iter().zip(&self.state.velocities) {
            row.extend([position, velocity]);
        }
        row.push(energy);
        if self.state.base.is_some() {
            let momentum = self.dynamics.momentum(&self.state);
            row.extend(momentum.linear.iter().chain(&momentum.angular));
        }
    }
}

impl Voyage<'_> {
    fn advance(&mut self, time: f64, base: &BaseState) -> [f64; BOAT.len()] {
        let guess = self.state.heading + self.state.yaw_rate * (time - self.time);
        (self.time, self.state) = (time, boat::flattened(base, guess));
        let load = self.forces.at(&self.state, self.scenario.inputs.at(time));
        let PlanarState { position, heading, velocity, yaw_rate } = self.state;
        let (force, torque) = (load.force, load.torque);
        [
            position.x, position.y, heading, velocity.x, velocity.y, yaw_rate, force.x, force.y,
            torque,
        ]
    }
}
