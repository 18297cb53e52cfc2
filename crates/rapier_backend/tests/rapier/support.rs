//! Robots, and short ways to run them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use backend::{Engine, EngineError, Model, Simulation};
use model::{BaseState, Conditions, Inertial, Input, Robot, State, States, Urdf, Wrench};
use nalgebra::{UnitQuaternion, Vector3};
use rapier_backend::Rapier;

pub(crate) const STEP: f64 = 1e-3;

pub(crate) fn data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/data/reference").join(name)
}

/// One of the reference robots, after a change.
pub(crate) fn robot(name: &str, change: impl FnOnce(&mut Robot)) -> Urdf {
    let mut robot = Urdf::read(&data(&format!("{name}.urdf"))).unwrap().robot;
    change(&mut robot);
    Urdf::from_robot(robot)
}

pub(crate) fn arm() -> Urdf {
    robot("skewed_arm", |_| {})
}

pub(crate) fn inertial<'a>(robot: &'a mut Robot, link: &str) -> &'a mut Inertial {
    robot.links.iter_mut().find(|own| own.name == link).unwrap().inertial.as_mut().unwrap()
}

pub(crate) fn engine(spec: &str) -> Result<Engine, EngineError> {
    Engine::new(Arc::new(Rapier), spec.parse()?)
}

pub(crate) fn load(spec: &str, urdf: &Urdf, floating_base: bool) -> Box<dyn Simulation> {
    engine(spec).unwrap().load(Model { urdf, floating_base }).unwrap()
}

pub(crate) fn load_error(spec: &str, urdf: &Urdf, floating_base: bool) -> EngineError {
    engine(spec).unwrap().load(Model { urdf, floating_base }).err().expect("it loaded")
}

/// A start, and what is held from then on.
#[derive(Clone)]
pub(crate) struct Trial {
    pub(crate) conditions: Conditions,
    pub(crate) state: State,
    pub(crate) input: Input,
}

impl Trial {
    /// Released under the default gravity, with every coordinate zero.
    pub(crate) fn released(urdf: &Urdf, floating_base: bool) -> Self {
        let layout = Model { urdf, floating_base }.layout();
        Self {
            conditions: Conditions { gravity: Conditions::DEFAULT_GRAVITY, timestep: STEP },
            state: State::zero(layout),
            input: Input::zero(layout.joints),
        }
    }

    /// Nothing is zero or aligned, apart from the velocities if `speed` is zero.
    pub(crate) fn skewed(urdf: &Urdf, floating_base: bool, speed: f64) -> Self {
        let mut trial = Self::released(urdf, floating_base);
        trial.conditions.gravity = Vector3::new(1.0, -2.0, -9.0);
        for joint in 0..trial.input.efforts.len() {
            let phase = 1.0 + joint as f64;
            trial.state.positions[joint] = 0.8 * phase.sin();
            trial.state.velocities[joint] = speed * (2.0 * phase).cos();
            trial.input.efforts[joint] = 0.5 * (3.0 * phase).cos();
        }
        trial.input.base_wrench =
            Wrench { force: Vector3::new(3.0, -1.0, 2.0), torque: Vector3::new(0.2, 0.5, -0.4) };
        trial.state.base = floating_base.then(|| BaseState {
            position: Vector3::new(0.3, -0.2, 1.0),
            orientation: UnitQuaternion::from_euler_angles(0.2, -0.4, 0.9),
            velocity: speed * Vector3::new(1.0, 0.5, -0.7),
            angular_velocity: speed * Vector3::new(0.5, -1.0, 0.8),
        });
        trial
    }

    pub(crate) fn with_step(mut self, timestep: f64) -> Self {
        self.conditions.timestep = timestep;
        self
    }

    pub(crate) fn run_in(&self, simulation: &mut dyn Simulation, steps: usize) -> States {
        let mut states = States::new(self.state.layout());
        simulation.reset(&self.conditions, &self.state).unwrap();
        simulation.step(&self.input, steps, &mut states).unwrap();
        states
    }

    pub(crate) fn run(&self, spec: &str, urdf: &Urdf, steps: usize) -> States {
        self.run_in(&mut *load(spec, urdf, self.state.base.is_some()), steps)
    }

    pub(crate) fn end(&self, spec: &str, urdf: &Urdf, steps: usize) -> State {
        self.run(spec, urdf, steps).state(steps - 1)
    }
}

/// The largest difference; NaN if there is one.
pub(crate) fn distance(a: impl IntoIterator<Item = f64>, b: impl IntoIterator<Item = f64>) -> f64 {
    a.into_iter().zip(b).map(|(a, b)| (a - b).abs()).max_by(f64::total_cmp).unwrap()
}

#[track_caller]
pub(crate) fn assert_below(value: f64, bound: f64) {
    assert!(value.abs() < bound, "{value:e} is not below {bound:e}");
}

#[track_caller]
pub(crate) fn assert_above(value: f64, bound: f64) {
    assert!(value.abs() > bound, "{value:e} is not above {bound:e}");
}
