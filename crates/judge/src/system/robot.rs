//! A robot under the inputs of its scenario.

use analytic::multibody::{self, Dynamics};
use analytic::pendulum;
use model::scenario::RobotScenario;
use model::{BaseState, Clock, Feature, Motion, RobotFile, State};
use results::record::ScenarioRecord;
use results::{Coordinate, Unit};

use super::drives;
use super::{Controller, Solved, System, Tabulator, coordinate};
use crate::{figure, fingerprint};

pub(crate) struct Robot {
    scenario: RobotScenario,
    /// Without the servos and clamps that a sampled controller stands in for.
    in_engine: RobotScenario,
}

impl Robot {
    pub(crate) fn new(scenario: RobotScenario) -> Self {
        let mut in_engine = scenario.clone();
        if scenario.control_period.is_some() {
            in_engine.robot = RobotFile::clone(&scenario.robot).without(Feature::OF_A_DRIVE).into();
        }
        Self { scenario, in_engine }
    }
}

impl System for Robot {
    fn setting(&self) -> &RobotScenario {
        &self.in_engine
    }

    fn is_open_loop(&self) -> bool {
        self.scenario.control_period.is_none()
    }

    fn controller(&self, clock: Clock) -> Controller<'_> {
        let RobotScenario { inputs, initial, control_period, .. } = &self.scenario;
        let (mut state, mut samples) = (initial.clone(), 0);
        Box::new(move |step, row, input| {
            let time = clock.time(step);
            let change =
                inputs.next_change(time).map_or(usize::MAX, |at| clock.first_step_from(at));
            let Some(period) = *control_period else {
                input.clone_from(inputs.at(time));
                return change;
            };
            let due = |sample: usize| match clock.steps_in(period) {
                Some(steps) => sample * steps,
                None => clock.first_step_from(sample as f64 * period),
            };
            // A restart skips the samples before it.
            samples = samples.max(clock.steps_in(period).map_or(0, |steps| step / steps));
            while due(samples) <= step {
                state.set_from_row(row);
                (*input, samples) = (self.scenario.sampled_input(time, &state), samples + 1);
            }
            input.base_wrench = inputs.at(time).base_wrench;
            change.min(due(samples))
        })
    }

    fn solve(&self, since: f64, start: &State, times: &[f64]) -> Solved {
        let mut rest = self.scenario.clone();
        (rest.inputs, rest.targets) = (rest.inputs.since(since), rest.targets.since(since));
        rest.initial = start.clone();
        pendulum::trajectory(&rest, times).unwrap_or_else(|| multibody::trajectory(&rest, times))
    }

    fn columns(&self) -> Vec<String> {
        let floating = self.scenario.initial.base.is_some();
        let base =
            BaseState::COLUMNS.iter().filter(|_| floating).map(|name| format!("base.{name}"));
        let joints = self.scenario.robot.mechanism.joints().iter().flat_map(|joint| {
            ["position", "velocity"].map(|quantity| format!("{}.{quantity}", joint.name))
        });
        let momenta = ["momentum", "angular_momentum"]
            .into_iter()
            .filter(|_| floating)
            .flat_map(|name| ["x", "y", "z"].map(|axis| format!("{name}_{axis}")));
        base.chain(joints)
            .chain(["energy".into()])
            .chain(momenta)
            .chain(drives::columns(&self.scenario))
            .collect()
    }

    fn coordinates(&self) -> Vec<Coordinate> {
        let along = ["x", "y", "z"]
            .map(|axis| coordinate(format!("base.{axis}"), format!("base.v{axis}"), Unit::M));
        let turn = ["w", "x", "y", "z"].map(|part| Coordinate {
            position: format!("base.q{part}"),
            velocity: None,
            unit: Unit::Quaternion,
        });
        let joints = self.scenario.robot.mechanism.joints().iter().map(|joint| {
            let unit = if joint.motion() == Motion::Turn { Unit::Rad } else { Unit::M };
            coordinate(format!("{}.position", joint.name), format!("{}.velocity", joint.name), unit)
        });
        let base = along.into_iter().chain(turn).filter(|_| self.scenario.initial.base.is_some());
        base.chain(joints).collect()
    }

    fn tabulator(&self) -> Tabulator<'_> {
        let mut dynamics = Dynamics::of(&self.scenario.robot.mechanism);
        let mut tabulate_drives = drives::tabulator(&self.scenario);
        Box::new(move |time, as_given, state, row| {
            // A quaternion that is not unit stays so.
            row.extend(&as_given[..state.coordinates().joint_positions().start]);
            for (position, velocity) in state.positions.iter().zip(&state.velocities) {
                row.extend([position, velocity]);
            }
            row.push(dynamics.energy(&self.scenario.gravity, state).total());
            if state.base.is_some() {
                let momentum = dynamics.momentum(state);
                row.extend(momentum.linear.iter().chain(&momentum.angular));
            }
            tabulate_drives(time, state, row);
        })
    }

    fn describe(&self, record: &mut ScenarioRecord) {
        let (figure, surfaces) = figure::of(&self.scenario.robot);
        (record.figure, record.surfaces) = (Some(figure), surfaces);
        fingerprint::parts(self.scenario.robot.mechanism.parts(), record);
    }
}
