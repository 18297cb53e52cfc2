//! Each check fails when a fault is planted round the real Rapier.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use backend::{Backend, Description, EngineError, Model, Options, Simulation};
use harness::Harness;
use model::{Conditions, Input, Robot, State, States, Urdf};
use nalgebra::Matrix3;
use rapier_backend::Rapier;
use results::{ExitCode, Run, Verdict};

use crate::support::{Sandbox, causes, repository};

/// Rapier under the name `planted`, with something changed on the way in or out.
#[derive(Clone)]
pub(crate) struct Planted {
    pub(crate) options: Options,
    pub(crate) version: Option<&'static str>,
    robot: Arc<dyn Fn(&mut Robot) + Send + Sync>,
    conditions: fn(&mut Conditions),
    input: fn(&mut Input),
    /// Gets the number of steps since the reset, the number of resets before, and the state.
    state: fn(usize, usize, &mut State),
    resets: Arc<AtomicUsize>,
}

impl Default for Planted {
    fn default() -> Self {
        Self {
            options: Options::default(),
            version: None,
            robot: Arc::new(|_| ()),
            conditions: |_| (),
            input: |_| (),
            state: |_, _, _| (),
            resets: Arc::default(),
        }
    }
}

impl Backend for Planted {
    fn name(&self) -> &str {
        "planted"
    }

    fn describe(&self, _: &Options) -> Result<Description, EngineError> {
        let real = Rapier.describe(&self.options)?;
        Ok(Description { version: self.version.map_or(real.version.clone(), Into::into), ..real })
    }

    fn load(&self, _: &Options, model: Model<'_>) -> Result<Box<dyn Simulation>, EngineError> {
        let mut robot = model.urdf.robot.clone();
        (self.robot)(&mut robot);
        let real = Rapier.load(&self.options, Model { urdf: &Urdf::from_robot(robot), ..model })?;
        Ok(Box::new(Running { fault: self.clone(), real, steps: 0, resets: 0 }))
    }
}

struct Running {
    fault: Planted,
    real: Box<dyn Simulation>,
    steps: usize,
    resets: usize,
}

impl Simulation for Running {
    fn reset(&mut self, conditions: &Conditions, state: &State) -> Result<(), EngineError> {
        let mut conditions = *conditions;
        (self.fault.conditions)(&mut conditions);
        (self.steps, self.resets) = (0, self.fault.resets.fetch_add(1, Ordering::Relaxed));
        self.real.reset(&conditions, state)
    }

    fn step(&mut self, input: &Input, count: usize, out: &mut States) -> Result<(), EngineError> {
        let (mut input, mut states) = (input.clone(), States::new(out.layout()));
        (self.fault.input)(&mut input);
        self.real.step(&input, count, &mut states)?;
        for index in 0..count {
            let mut state = states.state(index);
            self.steps += 1;
            (self.fault.state)(self.steps, self.resets, &mut state);
            out.push(&state);
        }
        Ok(())
    }
}

impl Planted {
    /// Runs a command in this process, with the report in the sandbox.
    pub(crate) fn judge(self, sandbox: &Sandbox, arguments: &[&str]) -> ExitCode {
        let out = sandbox.path("reports");
        let ours = ["--engine", "planted", "--out", out.to_str().unwrap()];
        Harness::new().with_backend(self).run(arguments.iter().chain(&ours))
    }

    fn failed(self, arguments: &[&str]) -> Run {
        let sandbox = Sandbox::new();
        assert_eq!(self.judge(&sandbox, arguments), ExitCode::Failed);
        let run = sandbox.results().runs.remove(0);
        assert_eq!(run.verdict, Verdict::Fail);
        run
    }
}

fn failed_checks(run: &Run) -> Vec<&str> {
    run.checks.iter().filter(|check| !check.passed).map(|check| check.name.as_str()).collect()
}

fn weaker_gravity() -> Planted {
    Planted { conditions: |conditions| conditions.gravity *= 9.8 / 9.81, ..Planted::default() }
}

#[test]
fn the_wrapper_alone_passes() {
    let scenarios = ["run", "pendulum_dry_friction", "boat_reach", "arm_floating"];
    assert_eq!(Planted::default().judge(&Sandbox::new(), &scenarios), ExitCode::Passed);
}

#[test]
fn a_gravity_of_9_8_fails() {
    let run = weaker_gravity().failed(&["run", "pendulum_swing"]);
    assert!(failed_checks(&run).starts_with(&["model", "angle"]));
    assert_eq!(causes(&run), ["gravity"]);
}

#[test]
fn a_gravity_of_9_8_fails_over_the_top_where_the_trajectory_cannot_tell() {
    let run = weaker_gravity().failed(&["run", "pendulum_over_the_top"]);
    assert!(failed_checks(&run).contains(&"model"));
    assert!(!failed_checks(&run).contains(&"angle"));
    assert_eq!(causes(&run), ["gravity"]);
}

#[test]
fn a_point_mass_for_the_cylinder_fails() {
    let point =
        |robot: &mut Robot| robot.links[1].inertial.as_mut().unwrap().tensor = Matrix3::zeros();
    let run =
        Planted { robot: Arc::new(point), ..Planted::default() }.failed(&["run", "pendulum_swing"]);
    assert_eq!(failed_checks(&run), ["model", "angle", "angular_velocity", "energy"]);
    assert_eq!(causes(&run), ["inertia"]);
}

#[test]
fn a_wrong_sign_of_the_boats_torque_fails() {
    let fault = Planted { input: |input| input.base_wrench.torque *= -1.0, ..Planted::default() };
    let run = fault.failed(&["run", "boat_reach"]);
    assert!(failed_checks(&run).starts_with(&["model", "angle", "length"]));
    assert!(failed_checks(&run).contains(&"linear_velocity"));
}

#[test]
fn a_nan_fails_past_the_horizon_too() {
    let late_nan = |steps, _, state: &mut State| {
        if steps == 4000 {
            state.velocities[0] = f64::NAN;
        }
    };
    let run =
        Planted { state: late_nan, ..Planted::default() }.failed(&["run", "pendulum_over_the_top"]);
    assert_eq!(failed_checks(&run), ["finite"]);
    assert!(run.findings[0].message.contains("NaN"), "{:?}", run.findings);
}

#[test]
fn a_boat_that_sinks_a_nanometre_a_step_fails() {
    let sink = |steps, _, state: &mut State| {
        if let Some(base) = &mut state.base {
            base.position.z -= 1e-9 * (steps as f64 - 10.0).max(0.0);
        }
    };
    let run = Planted { state: sink, ..Planted::default() }.failed(&["run", "boat_reach"]);
    assert_eq!(failed_checks(&run), ["still"]);
}

#[test]
fn one_changed_bit_in_a_second_run_fails() {
    let flip = |steps, resets, state: &mut State| {
        if steps == 500 && resets > 0 {
            state.positions[0] = state.positions[0].next_up();
        }
    };
    let run = Planted { state: flip, ..Planted::default() }.failed(&["run", "pendulum_swing"]);
    assert_eq!(failed_checks(&run), ["reproducibility"]);
    assert_eq!(causes(&run), ["nondeterminism"]);
}

#[test]
fn a_mass_error_of_one_percent_in_any_moving_link_fails_the_check() {
    let arm = repository("urdf/skewed_arm.urdf");
    for name in ["upper", "fore", "payload", "slider"] {
        let heavier = move |robot: &mut Robot| {
            let link = robot.links.iter_mut().find(|link| link.name == name).unwrap();
            link.inertial.as_mut().unwrap().mass *= 1.01;
        };
        let fault = Planted { robot: Arc::new(heavier), ..Planted::default() };
        let run = fault.failed(&["check", arm.to_str().unwrap()]);
        assert!(failed_checks(&run).contains(&"model"), "{name}");
        assert_eq!(causes(&run), ["inertia"], "{name}");
    }
}

#[test]
fn a_backend_that_panics_costs_only_its_own_run() {
    let sandbox = Sandbox::new();
    let fault = Planted { robot: Arc::new(|_| panic!("planted")), ..Planted::default() };
    let code = fault.judge(&sandbox, &["run", "cart_pole", "--engine", "rapier"]);
    assert_eq!(code, ExitCode::Incomplete);
    assert_eq!(sandbox.run("cart_pole", "planted").verdict, Verdict::Error);
    assert_eq!(sandbox.run("cart_pole", "rapier").verdict, Verdict::Pass);
}
