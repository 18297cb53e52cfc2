//! A robot under the inputs of its scenario.

use analytic::multibody::{self, Dynamics};
use analytic::pendulum;
use model::scenario::RobotScenario;
use model::{BaseState, Clock, Motion, State};
use results::record::ScenarioRecord;
use results::{Coordinate, Unit};

use super::{Controller, Solved, System, Tabulator, coordinate};
use crate::{figure, fingerprint};

impl System for RobotScenario {
    fn setting(&self) -> &RobotScenario {
        self
    }

    fn is_open_loop(&self) -> bool {
        true
    }

    fn controller(&self, clock: Clock) -> Controller<'_> {
        Box::new(move |step, _, input| {
            let time = clock.time(step);
            input.clone_from(self.inputs.at(time));
            self.inputs.next_change(time).map_or(usize::MAX, |at| clock.first_step_from(at))
        })
    }

    fn solve(&self, since: f64, start: &State, times: &[f64]) -> Solved {
        let mut rest = self.clone();
        (rest.initial, rest.inputs) = (start.clone(), self.inputs.since(since));
        pendulum::trajectory(&rest, times).unwrap_or_else(|| multibody::trajectory(&rest, times))
    }

    fn columns(&self) -> Vec<String> {
        let floating = self.initial.base.is_some();
        let base =
            BaseState::COLUMNS.iter().filter(|_| floating).map(|name| format!("base.{name}"));
        let joints = self.robot.mechanism.joints().iter().flat_map(|joint| {
            ["position", "velocity"].map(|quantity| format!("{}.{quantity}", joint.name))
        });
        let momenta = ["momentum", "angular_momentum"]
            .into_iter()
            .filter(|_| floating)
            .flat_map(|name| ["x", "y", "z"].map(|axis| format!("{name}_{axis}")));
        base.chain(joints).chain(["energy".into()]).chain(momenta).collect()
    }

    fn coordinates(&self) -> Vec<Coordinate> {
        let along = ["x", "y", "z"]
            .map(|axis| coordinate(format!("base.{axis}"), format!("base.v{axis}"), Unit::M));
        let turn = ["w", "x", "y", "z"].map(|part| Coordinate {
            position: format!("base.q{part}"),
            velocity: None,
            unit: Unit::Quaternion,
        });
        let joints = self.robot.mechanism.joints().iter().map(|joint| {
            let unit = if joint.motion() == Motion::Turn { Unit::Rad } else { Unit::M };
            coordinate(format!("{}.position", joint.name), format!("{}.velocity", joint.name), unit)
        });
        let base = along.into_iter().chain(turn).filter(|_| self.initial.base.is_some());
        base.chain(joints).collect()
    }

    fn tabulator(&self) -> Tabulator<'_> {
        let mut dynamics = Dynamics::of(&self.robot.mechanism);
        Box::new(move |_, as_given, state, row| {
            // A quaternion that is not unit stays so.
            row.extend(&as_given[..state.coordinates().joint_positions().start]);
            for (position, velocity) in state.positions.iter().zip(&state.velocities) {
                row.extend([position, velocity]);
            }
            row.push(dynamics.energy(&self.gravity, state).total());
            if state.base.is_some() {
                let momentum = dynamics.momentum(state);
                row.extend(momentum.linear.iter().chain(&momentum.angular));
            }
        })
    }

    fn describe(&self, record: &mut ScenarioRecord) {
        record.figure = Some(figure::of(&self.robot.mechanism));
        fingerprint::parts(self.robot.mechanism.parts(), record);
    }
}
