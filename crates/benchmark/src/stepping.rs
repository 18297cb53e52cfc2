//! Stepping and recording an engine against a bare loop that records nothing.

use backend::{Backend, Options, Simulation};
use model::{Conditions, Input, States};
use nalgebra::Vector3;
use serde_json::json;

use crate::python::{self, Rival};
use crate::robots::{Robot, Robots};
use crate::table::{Row, Target};
use crate::timing::{COMPARED_STEP, race, require_agreement, seconds};
use crate::{Result, bare_rapier};

const STEPS: usize = 1000;
const ROUNDS: usize = 20;

/// Gravity is tilted, so that every robot falls from its zero pose.
const CONDITIONS: Conditions =
    Conditions { gravity: Vector3::new(3.0, 2.0, -9.0), timestep: 0.001 };

/// An engine in its matched profile, stepped as the harness steps it.
struct Recorder {
    simulation: Box<dyn Simulation>,
    states: States,
}

impl Recorder {
    fn load(backend: &dyn Backend, options: &Options, robot: &Robot) -> Result<Self> {
        let simulation = backend.build(options, &robot.file)?;
        Ok(Self { simulation, states: States::of(&robot.file.mechanism.coordinates()) })
    }

    /// The time of a reset and all the steps, in s.
    fn round(&mut self) -> Result<f64> {
        let start = self.states.coordinates().zero_state();
        self.states = States::of(&start.coordinates());
        seconds(|| {
            self.simulation.reset(&CONDITIONS, &start)?;
            let input = Input::zero(start.positions.len());
            Ok(self.simulation.step(&input, STEPS, &mut self.states)?)
        })
    }
}

pub(crate) fn rapier(robots: &Robots) -> Result<Vec<Row>> {
    let mut rows = robots.each(|robot| rapier_with_mounts("none", robot))?;
    rows.extend(robots.each(|robot| rapier_with_mounts("auto", robot))?);
    Ok(rows)
}

fn rapier_with_mounts(mounts: &str, robot: &Robot) -> Result<Row> {
    let mechanism = &robot.file.mechanism;
    let options = Options { stock: false, pairs: vec![("mounts".into(), mounts.into())] };
    let mut recorder = Recorder::load(&rapier_backend::Rapier, &options, robot)?;
    let bare_round = || {
        let mut world = bare_rapier::world(mechanism, &CONDITIONS);
        seconds(|| {
            (0..STEPS).for_each(|_| world.step());
            Ok(())
        })
    };
    let times = race(ROUNDS, || recorder.round(), bare_round)?;
    // The bare loop has no mounts, and they change the motion.
    if mounts == "none" {
        let poses = mechanism.poses(&recorder.states.state(COMPARED_STEP - 1));
        let ours: Vec<f64> =
            poses.iter().flat_map(|pose| pose.translation.vector.data.0[0]).collect();
        let mut world = bare_rapier::world(mechanism, &CONDITIONS);
        (0..COMPARED_STEP).for_each(|_| world.step());
        require_agreement("where the links are", &ours, &bare_rapier::origins(&world))?;
    }
    let measurement = format!("1000 recorded Rapier steps, `mounts={mounts}` / a bare loop");
    Ok(Row::pair(&measurement, robot.name, times, Target::Cost(1.2)))
}

pub(crate) fn mujoco(robot: &Robot) -> Result<Row> {
    let script = python::script(&python::with_engine("mujoco")?, "mujoco_loop.py");
    let file = robot.bare_file()?;
    let job = json!({
        "urdf": file.path(), "joints": robot.joint_names(), "steps": STEPS,
        "compared": COMPARED_STEP,
        "gravity": CONDITIONS.gravity.as_slice(), "timestep": CONDITIONS.timestep,
    });
    let (mut rival, theirs): (_, Vec<f64>) = Rival::start(script, &job)?;
    let backend = process_backend::bundled().into_iter().find(|known| known.name() == "mujoco");
    let mut recorder =
        Recorder::load(&*backend.expect("it is bundled"), &Options::default(), robot)?;
    let times = race(ROUNDS, || recorder.round(), || rival.round())?;
    let ours = recorder.states.state(COMPARED_STEP - 1).positions;
    require_agreement("where the joints are", &ours, &theirs)?;
    Ok(Row::pair("1000 recorded MuJoCo steps / a bare loop", robot.name, times, Target::Cost(1.2)))
}
