//! Engines whose reports are not their state, and other faults that ordinary motions pass.

use std::f64::consts::{PI, TAU};

use backend::{Backend, Description, EngineError, Options, Simulation};
use harness::Harness;
use harness::results::{ExitCode, Run, Verdict};
use model::{Conditions, Input, RobotFile, State, States};
use rapier_backend::Rapier;

use crate::support::{Sandbox, causes, repository};

/// Rapier under the name `faulty`, with one fault round it.
#[derive(Clone, Copy)]
struct Faulty {
    start: fn(&mut Conditions, &mut State),
    /// Gets the state before a step.
    input: fn(&State, &mut Input),
    /// Alters the state that the next step starts from.
    state: fn(&mut State),
    /// Gets the state before a step, and alters the row that is reported after it.
    report: fn(&State, &mut [f64]),
}

const CORRECT: Faulty =
    Faulty { start: |_, _| (), input: |_, _| (), state: |_| (), report: |_, _| () };

impl Backend for Faulty {
    fn name(&self) -> &str {
        "faulty"
    }

    fn describe(&self, options: &Options) -> Result<Description, EngineError> {
        Rapier.describe(options)
    }

    fn build(
        &self,
        options: &Options,
        robot: &RobotFile,
    ) -> Result<Box<dyn Simulation>, EngineError> {
        Ok(Box::new(Running { fault: *self, real: Rapier.build(options, robot)?, now: None }))
    }
}

struct Running {
    fault: Faulty,
    real: Box<dyn Simulation>,
    now: Option<(Conditions, State)>,
}

impl Simulation for Running {
    fn reset(&mut self, conditions: &Conditions, state: &State) -> Result<(), EngineError> {
        let (conditions, state) = self.now.insert((*conditions, state.clone()));
        (self.fault.start)(conditions, state);
        self.real.reset(conditions, state)
    }

    fn step(&mut self, input: &Input, count: usize, out: &mut States) -> Result<(), EngineError> {
        let (conditions, state) = self.now.as_mut().unwrap();
        for _ in 0..count {
            let (mut input, mut after) = (input.clone(), States::of(out.coordinates()));
            (self.fault.input)(state, &mut input);
            self.real.step(&input, 1, &mut after)?;
            let before = std::mem::replace(state, after.state(0));
            (self.fault.state)(state);
            if *state != after.state(0) {
                self.real.reset(conditions, state)?;
            }
            let mut row: Vec<f64> = state.values().collect();
            (self.fault.report)(&before, &mut row);
            out.push_row(row);
        }
        Ok(())
    }
}

impl Faulty {
    fn judge(self, arguments: &[&str], engine: &str) -> (ExitCode, Run) {
        let sandbox = Sandbox::new();
        let out = sandbox.path("reports");
        let ours = ["--engine", engine, "--out", out.to_str().unwrap()];
        let code = Harness::new().with_backend(self).run(arguments.iter().chain(&ours));
        (code, sandbox.results().runs.remove(0))
    }

    /// The model check fails, for this one cause.
    #[track_caller]
    fn fails(self, arguments: &[&str], cause: &str, words: &str) {
        for engine in ["faulty", "faulty:precision=f32"] {
            let (code, run) = self.judge(arguments, engine);
            assert_eq!(code, ExitCode::Failed, "{engine}");
            assert!(
                run.checks.iter().any(|check| check.name == "model" && !check.passed),
                "{engine}"
            );
            assert_eq!(causes(&run), [cause], "{engine}: {:#?}", run.findings);
            assert!(run.findings[0].message.contains(words), "{engine}: {:#?}", run.findings);
        }
    }

    #[track_caller]
    fn fails_on_two_hinges(self, cause: &str, words: &str) {
        self.fails(
            &["check", repository("urdf/double_pendulum.urdf").to_str().unwrap()],
            cause,
            words,
        );
    }
}

#[test]
fn the_wrapper_alone_passes() {
    let arm = repository("urdf/skewed_arm.urdf");
    for engine in ["faulty", "faulty:precision=f32,substeps=4"] {
        let (code, run) =
            CORRECT.judge(&["check", arm.to_str().unwrap(), "--floating-base"], engine);
        assert_eq!(code, ExitCode::Passed, "{:#?}", run.findings);
    }
}

#[test]
fn wrapped_angles_fail_check_and_a_scenario_that_never_gets_there() {
    let at_pi = |_: &State, row: &mut [f64]| row[0] = (row[0] + PI).rem_euclid(TAU) - PI;
    Faulty { report: at_pi, ..CORRECT }.fails_on_two_hinges("state", "wraps");
    let at_two_pi = Faulty { report: |_, row| row[0] %= TAU, ..CORRECT };
    at_two_pi.fails(&["run", "pendulum_damped"], "state", "wraps");
}

#[test]
fn positions_a_step_old_fail() {
    Faulty { report: |before, row| row[..2].copy_from_slice(&before.positions), ..CORRECT }
        .fails_on_two_hinges("state", "a step old");
}

#[test]
fn a_quaternion_that_is_not_unit_fails() {
    Faulty { report: |_, row| row[3..7].iter_mut().for_each(|part| *part *= 1.001), ..CORRECT }
        .fails(
            &["check", repository("urdf/box.urdf").to_str().unwrap(), "--floating-base"],
            "state",
            "quaternion",
        );
}

#[test]
fn a_start_that_is_ignored_fails() {
    Faulty { start: |_, state| state.positions.fill(0.0), ..CORRECT }
        .fails_on_two_hinges("state", "starting position");
    Faulty { start: |_, state| state.velocities.fill(0.0), ..CORRECT }
        .fails_on_two_hinges("state", "starting velocity");
}

#[test]
fn a_gravity_without_x_and_y_fails() {
    Faulty {
        start: |conditions, _| (conditions.gravity.x, conditions.gravity.y) = (0.0, 0.0),
        ..CORRECT
    }
    .fails_on_two_hinges("gravity", "x and y");
}

#[test]
fn a_velocity_that_leaks_fails() {
    Faulty {
        state: |state| state.velocities.iter_mut().for_each(|it| *it *= 1.0 - 1e-4),
        ..CORRECT
    }
    .fails_on_two_hinges("damping", "every step, however short");
}

#[test]
fn drag_at_high_speed_fails() {
    let drag = |state: &State, input: &mut Input| {
        input.efforts[1] -= 0.05 * (state.velocities[1] - state.velocities[1].clamp(-20.0, 20.0));
    };
    Faulty { input: drag, ..CORRECT }.fails_on_two_hinges("damping", "at high speed");
}

#[test]
fn a_stop_on_an_unlimited_joint_fails() {
    let stop = |state: &mut State| {
        if state.positions[1] > 6.0 {
            (state.positions[1], state.velocities[1]) = (6.0, 0.0);
        }
    };
    Faulty { state: stop, ..CORRECT }.fails_on_two_hinges("kinematics", "at 6 rad");
}

/// The run of `check` on one of the reduced cases, without a network.
fn case(name: &str, options: &[&str]) -> Run {
    let (sandbox, file) = (Sandbox::new(), repository(&format!("tests/data/cases/{name}.urdf")));
    sandbox.offline(&[&["check", file.to_str().unwrap()], options].concat());
    sandbox.results().runs.remove(0)
}

#[test]
#[ignore = "needs Gazebo and PyBullet (`harness engines install NAME`), unshare and ip"]
fn a_blow_up_into_a_cap_is_the_steps_fault() {
    let mended = "pybullet:stock,fix=damping,fix=inertia";
    for run in [
        case("stiff_damping", &["-e", "gazebo:physics=bullet-featherstone"]),
        case("damped_light_link", &["--timestep", "0.004", "-e", mended]),
    ] {
        assert_eq!(causes(&run), ["timestep"], "{:#?}", run.findings);
    }
}

#[test]
#[ignore = "needs Gazebo (`harness engines install gazebo`), unshare and ip"]
fn limits_of_zero_are_a_cap_at_zero() {
    let mut findings = case("zero_limits", &["-e", "gazebo:stock"]).findings;
    findings.retain(|finding| (finding.cause.name(), finding.observed) != ("effort", Some(0.0)));
    let said: Vec<_> = findings.iter().map(|it| (it.cause.name(), it.observed)).collect();
    assert_eq!(said, [("speed-cap", Some(0.0))], "{findings:#?}");
}

#[test]
#[ignore = "needs Gazebo (`harness engines install gazebo`), unshare and ip"]
fn a_weld_that_the_importer_rounds_passes_with_a_note() {
    let run = case("weld_pitch_1_5708", &["-e", "gazebo:stock"]);
    assert_eq!(run.verdict, Verdict::Pass, "{:#?}", run.findings);
    assert!(run.notes.iter().any(|note| note.contains("taken for rounding")), "{:?}", run.notes);
}
