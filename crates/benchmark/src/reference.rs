//! The reference against Pinocchio and SciPy.

use std::hint::black_box;

use analytic::multibody::{self, Dynamics};
use model::scenario::RobotScenario;
use model::{Clock, Conditions, Input, Mechanism, Schedule, State};
use serde::Deserialize;
use serde_json::json;

use crate::Result;
use crate::python::{self, Rival};
use crate::robots::{self, Robot};
use crate::table::{Row, Target};
use crate::timing::{COMPARED_STEP, race, require_agreement, seconds};

const GRAVITY: nalgebra::Vector3<f64> = Conditions::DEFAULT_GRAVITY;
const EFFORT: f64 = 0.1;

/// Forward dynamics over a cycle of states, so that no call can reuse the work of the last.
pub(crate) struct Calls {
    dynamics: Dynamics,
    states: Vec<State>,
    input: Input,
}

impl Calls {
    const STATES: usize = 16;
    const CYCLES: usize = 100;

    pub(crate) fn new(mechanism: &Mechanism) -> Self {
        let joints = mechanism.joints().len();
        Self {
            dynamics: Dynamics::of(mechanism),
            states: (0..Self::STATES).map(|index| robots::state(joints, index)).collect(),
            input: Input { efforts: vec![EFFORT; joints], ..Input::zero(joints) },
        }
    }

    /// The time of one call, in s.
    pub(crate) fn round(&mut self) -> Result<f64> {
        let calls = Self::CYCLES * Self::STATES;
        let total = seconds(|| {
            for state in self.states.iter().cycle().take(calls) {
                black_box(self.dynamics.forward(&GRAVITY, black_box(state), &self.input)?);
            }
            Ok(())
        })?;
        Ok(total / calls as f64)
    }
}

pub(crate) fn forward_dynamics(robot: &Robot) -> Result<Row> {
    let mut calls = Calls::new(&robot.file.mechanism);
    let rows: Vec<Vec<f64>> = calls.states.iter().map(|state| state.values().collect()).collect();
    let job = json!({
        "urdf": robot.file.path, "joints": robot.joint_names(),
        "states": rows, "effort": EFFORT, "cycles": Calls::CYCLES,
    });
    let script = python::script(&python::with_pinocchio()?, "pinocchio_aba.py");
    let (mut rival, theirs): (_, Vec<f64>) = Rival::start(script, &job)?;
    let ours = calls.dynamics.forward(&GRAVITY, &calls.states[0], &calls.input)?;
    require_agreement("accelerations", ours, &theirs)?;
    let times = race(40, || calls.round(), || rival.round())?;
    Ok(Row::pair("Forward dynamics / Pinocchio's C++", robot.name, times, Target::Cost(0.7)))
}

#[derive(Deserialize)]
struct Accuracy {
    /// Of our positions and of SciPy's, in rad.
    errors: [f64; 2],
    /// SciPy's state at the step that is compared.
    compared_state: Vec<f64>,
}

/// One second of falling, sampled every millisecond.
pub(crate) fn motion(robot: &Robot) -> Result<Row> {
    let joints = robot.file.mechanism.joints().len();
    let inputs = Schedule::constant(Input::zero(joints));
    let scenario =
        RobotScenario::new(robot.file.clone(), GRAVITY, robots::state(joints, 0), inputs);
    let clock = Clock::new(0.001, 1000);
    let instants: Vec<f64> = (0..=clock.steps()).map(|step| clock.time(step)).collect();
    let solve = || Ok(multibody::trajectory(&scenario, &instants)?);
    let states = solve()?.states;
    let job = json!({
        "urdf": robot.file.path, "joints": robot.joint_names(),
        "compared": COMPARED_STEP, "times": instants, "states": states.rows().collect::<Vec<_>>(),
    });
    let script = python::script(&python::with_pinocchio()?, "scipy_motion.py");
    let (mut rival, Accuracy { errors, compared_state }) = Rival::start(script, &job)?;
    require_agreement("the state", states.row(COMPARED_STEP), &compared_state)?;
    let times = race(10, || seconds(solve), || rival.round())?;
    let measurement = "1 s of reference / SciPy's DOP853 over Pinocchio";
    Ok(Row::pair(measurement, robot.name, times, Target::Speedup(8.0)).with_errors(errors))
}
