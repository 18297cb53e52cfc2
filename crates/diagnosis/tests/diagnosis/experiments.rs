//! What only an experiment shows.

use std::f64::consts::{PI, TAU};
use std::path::Path;
use std::rc::Rc;

use analytic::recurrence::{Recurrence, Scheme};
use approx::assert_relative_eq;
use backend::{Cause, Description, EngineError, Precision, Simulation};
use diagnosis::{Examination, FailedMotion, ModelCheck};
use model::mechanism::{Builder, Joint, JointType, Link};
use model::{
    Clock, Conditions, Inertial, Input, Mechanism, RobotFile, Schedule, State, States, Targets,
};
use nalgebra::{Isometry3, Matrix3, Vector3};
use results::record::Finding;

const PRECISIONS: [Precision; 2] = [Precision::F64, Precision::F32];
const CONDITIONS: Conditions = Conditions { gravity: Conditions::DEFAULT_GRAVITY, timestep: 0.001 };

fn robot(path: &str) -> Mechanism {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../{path}.urdf"));
    RobotFile::read(&path).unwrap().mechanism
}

fn arm() -> Mechanism {
    robot("urdf/skewed_arm")
}

fn floating(mechanism: &Mechanism) -> Mechanism {
    mechanism.edited(|parts| parts.floating_base = true)
}

fn each_joint(mechanism: &Mechanism, edit: impl Fn(&mut Joint)) -> Mechanism {
    mechanism.edited(|parts| parts.joints_mut().iter_mut().filter(|it| it.moves()).for_each(edit))
}

/// Links of 10 cm and 200 g, on hinges about x and y in turn.
fn chain(links: usize) -> Mechanism {
    let mut parts = Builder::new("chain", Link::new("root", None));
    for link in 0..links {
        let axis = if link % 2 == 0 { Vector3::x_axis() } else { Vector3::y_axis() };
        let mut joint = Joint::new(&format!("j{link}"), JointType::Revolute, link, axis);
        joint.parent_from_joint = Isometry3::translation(0.0, 0.0, -0.1);
        joint.position_limits = Some([-1.0, 1.0]);
        let tensor = Matrix3::from_diagonal(&Vector3::new(2e-4, 2e-4, 4e-5));
        let link_from_inertial = Isometry3::translation(0.0, 0.0, -0.05);
        let inertial = Inertial { mass: 0.2, link_from_inertial, tensor };
        parts.attach(joint, Link::new(format!("l{link}"), Some(inertial)));
    }
    parts.build()
}

/// One step, as a fault sees it.
struct Step {
    conditions: Conditions,
    before: State,
    input: Input,
}

type AfterStep = dyn Fn(&Step, &mut State);
type Misreport = fn(&Step, &mut State);

/// A textbook integrator with faults at each stage of a step.
#[derive(Clone)]
struct Faulty {
    mechanism: Mechanism,
    precision: Precision,
    model_tolerance: f64,
    start: fn(&mut State),
    before: fn(&mut Step),
    after: Rc<AfterStep>,
    /// Alters only what is reported.
    report: Misreport,
    /// Multiplies the reported quaternion in each step.
    growth: f64,
    now: (Conditions, State, Targets),
    steps: i32,
}

impl Faulty {
    fn of(mechanism: &Mechanism) -> Self {
        let at_zero = Targets::zero(mechanism.joints().len());
        Self {
            mechanism: mechanism.clone(),
            precision: Precision::F64,
            model_tolerance: 0.0,
            start: |_| {},
            before: |_| {},
            after: Rc::new(|_, _| {}),
            report: |_, _| {},
            growth: 1.0,
            now: (CONDITIONS, mechanism.coordinates().zero_state(), at_zero),
            steps: 0,
        }
    }

    fn after(self, after: impl Fn(&Step, &mut State) + 'static) -> Self {
        Self { after: Rc::new(after), ..self }
    }

    fn examine<T>(
        &self,
        model: &Mechanism,
        job: impl FnOnce(Examination, &mut Self) -> Result<T, EngineError>,
    ) -> T {
        let description = Description { precision: self.precision, ..Description::default() };
        let exam = Examination::new(model, CONDITIONS, &description, 7);
        job(exam.with_model_tolerance(self.model_tolerance), &mut self.clone()).unwrap()
    }

    fn check(&self, model: &Mechanism) -> ModelCheck {
        self.examine(model, |exam, engine| exam.check_model(engine))
    }

    fn diagnose(&self, model: &Mechanism, failed: &[FailedMotion]) -> Vec<Finding> {
        self.examine(model, |exam, engine| exam.diagnose(engine, failed))
    }

    /// In both precisions it fails the check, for this one reason. Gives the finding in double.
    #[track_caller]
    fn fails_for(&self, cause: Cause, words: &str) -> Finding {
        let [finding, _] = PRECISIONS.map(|precision| {
            let engine = Self { precision, ..self.clone() };
            assert!(!engine.check(&self.mechanism).check.passed, "passes in {precision:?}");
            let mut findings = engine.diagnose(&self.mechanism, &[]);
            let is_it =
                matches!(&findings[..], [it] if it.cause == cause && it.message.contains(words));
            assert!(is_it, "{precision:?}: {findings:#?}");
            findings.remove(0)
        });
        finding
    }

    /// A heavier last link is still found beside it, to the right value.
    #[track_caller]
    fn hides_nothing(&self) {
        let model = &self.mechanism;
        let mechanism = model.edited(|parts| {
            parts
                .links_mut()
                .iter_mut()
                .filter(|it| it.name == "slider")
                .flat_map(|it| &mut it.inertial)
                .for_each(|it| it.mass *= 1.2)
        });
        let findings = Self { mechanism, ..self.clone() }.diagnose(model, &[]);
        assert!(findings.len() == 2 && findings[0].cause == Cause::Inertia, "{findings:#?}");
        let ratio = findings[0].observed.unwrap() / findings[0].declared.unwrap();
        assert_relative_eq!(ratio, 1.2, max_relative = 1e-3);
    }
}

impl Simulation for Faulty {
    fn reset(&mut self, conditions: &Conditions, state: &State) -> Result<(), EngineError> {
        (self.now.0, self.now.1, self.steps) = (*conditions, state.clone(), 0);
        (self.start)(&mut self.now.1);
        Ok(())
    }

    fn aim(&mut self, targets: &Targets) -> Result<(), EngineError> {
        self.now.2 = targets.clone();
        Ok(())
    }

    fn step(
        &mut self,
        input: &Input,
        count: usize,
        states: &mut States,
    ) -> Result<(), EngineError> {
        let (conditions, state, targets) = &mut self.now;
        for _ in 0..count {
            let mut step =
                Step { conditions: *conditions, before: state.clone(), input: input.clone() };
            (self.before)(&mut step);
            let mut recurrence =
                Recurrence::start(&self.mechanism, Scheme::ALL[0], &step.conditions, &step.before);
            recurrence.aim(targets);
            *state = recurrence.step(&step.input).unwrap().clone();
            (self.after)(&step, state);
            if self.precision == Precision::F32 {
                state.set_from_row(
                    &state.values().map(|it| f64::from(it as f32)).collect::<Vec<_>>(),
                );
            }
            let mut reported = state.clone();
            (self.report)(&step, &mut reported);
            self.steps += 1;
            let scale =
                |column| if (3..7).contains(&column) { self.growth.powi(self.steps) } else { 1.0 };
            states.push_row(
                reported.values().enumerate().map(|(column, value)| value * scale(column)),
            );
        }
        Ok(())
    }
}

#[test]
fn a_correct_engine_passes_without_a_note_or_a_finding() {
    let rubbing = each_joint(&arm(), |joint| (joint.damping, joint.friction) = (0.5, 0.8));
    for model in [arm(), floating(&rubbing), floating(&robot("urdf/box")), chain(14)] {
        for precision in PRECISIONS {
            let engine = Faulty { precision, model_tolerance: 1e-4, ..Faulty::of(&model) };
            let ModelCheck { check, notes, .. } = engine.check(&model);
            assert!(check.passed && notes.is_empty(), "{check:?} {notes:?}");
            assert_eq!(engine.diagnose(&model, &[]), []);
        }
    }
}

#[test]
fn wrapped_angles_are_state() {
    let wraps: [fn(&Step, &mut State); 3] = [
        |_, state| {
            state.positions[..2].iter_mut().for_each(|it| *it = (*it + PI).rem_euclid(TAU) - PI)
        },
        |_, state| state.positions[..2].iter_mut().for_each(|it| *it = it.rem_euclid(TAU)),
        |_, state| state.positions[..2].iter_mut().for_each(|it| *it %= TAU),
    ];
    for wrap in wraps {
        for engine in
            [Faulty { report: wrap, ..Faulty::of(&arm()) }, Faulty::of(&arm()).after(wrap)]
        {
            engine.fails_for(Cause::State, "wraps the angle of joint `shoulder`");
            engine.hides_nothing();
        }
    }
}

#[test]
fn values_that_are_a_step_old_are_state() {
    let positions = |step: &Step, state: &mut State| {
        state.positions.clone_from(&step.before.positions);
        if let Some((base, old)) = state.base.as_mut().zip(step.before.base) {
            (base.position, base.orientation) = (old.position, old.orientation);
        }
    };
    let cases: [(Misreport, &str); 3] = [
        (positions, "the positions that"),
        (|step, state| state.velocities.clone_from(&step.before.velocities), "the velocities that"),
        (|step, state| *state = step.before.clone(), "the positions and velocities that"),
    ];
    for (report, words) in cases {
        for model in [arm(), floating(&arm())] {
            let engine = Faulty { report, ..Faulty::of(&model) };
            engine.fails_for(Cause::State, words);
            engine.hides_nothing();
        }
    }
}

#[test]
fn a_quaternion_that_drifts_is_state() {
    let engine = Faulty { growth: 1.0 + 1e-5, ..Faulty::of(&floating(&arm())) };
    let finding = engine.fails_for(Cause::State, "quaternion");
    assert_relative_eq!(finding.observed.unwrap(), 2e-4, max_relative = 1e-3);
    engine.hides_nothing();
}

#[test]
fn a_start_that_is_ignored_is_state() {
    Faulty { start: |state| state.positions.fill(0.0), ..Faulty::of(&arm()) }
        .fails_for(Cause::State, "starting position");
    let engine = Faulty { start: |state| state.velocities.fill(0.0), ..Faulty::of(&arm()) };
    engine.fails_for(Cause::State, "starting velocity");
    engine.hides_nothing();
    let start = |state: &mut State| state.base.as_mut().unwrap().orientation = Default::default();
    Faulty { start, ..Faulty::of(&floating(&arm())) }
        .fails_for(Cause::State, "position of the base");
}

#[test]
fn gravity_along_other_axes_is_checked() {
    let flat = |step: &mut Step| step.conditions.gravity.fixed_rows_mut::<2>(0).fill(0.0);
    for model in [robot("urdf/pendulum"), floating(&arm()), chain(14)] {
        Faulty { before: flat, ..Faulty::of(&model) }
            .fails_for(Cause::Gravity, "ignores the x and y");
    }
    Faulty { before: flat, ..Faulty::of(&arm()) }.hides_nothing();
    Faulty { before: |step| step.conditions.gravity.swap_rows(0, 1), ..Faulty::of(&arm()) }
        .fails_for(Cause::Gravity, "as under (-4, 3, -7.81)");
}

#[test]
fn a_velocity_that_leaks_is_damping() {
    fn leak(state: &mut State) {
        state.generalized_velocities_mut().for_each(|it| *it *= 1.0 - 1e-4);
    }
    for model in [arm(), floating(&arm())] {
        let within = |step: &Step, state: &mut State| {
            leak(state);
            let mut moved = step.before.clone();
            moved
                .generalized_velocities_mut()
                .zip(state.generalized_velocities())
                .for_each(|it| *it.0 = it.1);
            state.coordinates().integrate(&mut moved, step.conditions.timestep);
            *state = moved;
        };
        for engine in [
            Faulty::of(&model).after(|_, state| leak(state)),
            Faulty::of(&model).after(within),
            Faulty { before: |step| leak(&mut step.before), ..Faulty::of(&model) },
        ] {
            let finding = engine.fails_for(Cause::Damping, "every step, however short");
            assert_relative_eq!(finding.observed.unwrap(), 1e-4, max_relative = 1e-6);
            engine.hides_nothing();
        }
    }
}

#[test]
fn drag_at_high_speed_alone_is_damping() {
    fn above<const SPEED: u8>(step: &mut Step) {
        let speed = step.before.velocities[0];
        step.input.efforts[0] -= 0.2 * speed * (speed.abs() - f64::from(SPEED)).max(0.0);
    }
    for before in [above::<1>, above::<5>, above::<30>] {
        Faulty { before, ..Faulty::of(&robot("urdf/pendulum")) }
            .fails_for(Cause::Damping, "at high speed");
    }
    let engine = Faulty { before: above::<10>, ..Faulty::of(&arm()) };
    engine.fails_for(Cause::Damping, "most on joint `shoulder`");
    engine.hides_nothing();
}

#[test]
fn a_stop_on_an_unlimited_joint_is_placed() {
    for stop in [1.0, 3.0, 10.0] {
        let engine = Faulty::of(&arm()).after(move |_, state| {
            if state.positions[0].abs() > stop {
                (state.positions[0], state.velocities[0]) =
                    (stop.copysign(state.positions[0]), 0.0);
            }
        });
        let finding = engine.fails_for(Cause::Kinematics, "stops joint `shoulder`");
        assert_relative_eq!(finding.observed.unwrap(), stop, epsilon = 0.005);
        engine.hides_nothing();
    }
}

#[test]
fn a_stop_within_a_slides_limits_is_placed() {
    let engine = Faulty::of(&arm()).after(|_, state| {
        if state.positions[2] < -1.5 {
            (state.positions[2], state.velocities[2]) = (-1.5, 0.0);
        }
    });
    engine.fails_for(Cause::Kinematics, "`slide` at -1.5 m, though your file lets it go from -100");
}

#[test]
fn a_stiff_spring_is_no_stop() {
    let sprung =
        arm().edited(|parts| parts.joints_mut().iter_mut().for_each(|it| it.stiffness = 60.0));
    let findings = Faulty::of(&sprung).diagnose(&arm(), &[]);
    assert!(
        !findings.is_empty() && findings.iter().all(|it| it.cause == Cause::Spring),
        "{findings:#?}"
    );
}

#[test]
fn a_motor_that_holds_up_to_an_impulse_is_no_friction() {
    let model = robot("urdf/pendulum");
    let engine = Faulty::of(&model).after(|step, state| {
        state.velocities[0] -= state.velocities[0].clamp(-5.0, 5.0);
        state.positions[0] =
            step.before.positions[0] + step.conditions.timestep * state.velocities[0];
    });
    engine.fails_for(Cause::Servo, "a motor that nobody asked for");
    let findings =
        Faulty::of(&each_joint(&model, |joint| joint.friction = 500.0)).diagnose(&model, &[]);
    assert!(matches!(&findings[..], [it] if it.cause == Cause::Friction), "{findings:#?}");
}

#[test]
fn gains_that_are_accelerations_hide_nothing() {
    let model = each_joint(&robot("urdf/pendulum"), |joint| joint.kp = 3.0);
    let inertia =
        analytic::multibody::Dynamics::of(&model).mass_matrix(&model.coordinates().zero_state())[0];
    let engine = each_joint(&model, |joint| (joint.kp, joint.damping) = (3.0 * inertia, 0.1));
    let causes: Vec<Cause> =
        Faulty::of(&engine).diagnose(&model, &[]).iter().map(|it| it.cause).collect();
    assert_eq!(causes, [Cause::Damping, Cause::Servo]);
}

#[test]
fn single_precision_shows_a_little_damping_on_a_long_chain() {
    let model = chain(30);
    for (damping, passes) in [(0.0, true), (0.1, false), (0.005, false)] {
        let engine = each_joint(&model, |joint| joint.damping = damping);
        let check = Faulty { precision: Precision::F32, ..Faulty::of(&engine) }.check(&model).check;
        assert_eq!(check.passed, passes, "{damping}: {check:?}");
    }
    let leaking = Faulty::of(&model)
        .after(|_, state| state.velocities.iter_mut().for_each(|it| *it *= 1.0 - 1e-4));
    assert!(!Faulty { precision: Precision::F32, ..leaking }.check(&model).check.passed);
}

#[test]
fn the_longest_chains_get_a_verdict() {
    for links in [100, 300, 1000] {
        let model = chain(links);
        let check = Faulty::of(&model).check(&model).check;
        assert!(check.passed, "{links}: {check:?}");
        let heavier = model
            .edited(|parts| parts.links_mut()[links / 2].inertial.as_mut().unwrap().mass *= 1.01);
        assert!(!Faulty::of(&heavier).check(&model).check.passed, "{links}");
    }
}

#[test]
fn a_difference_under_the_model_tolerance_passes_with_a_note() {
    for model in [robot("urdf/pendulum"), arm()] {
        let check = |factor: f64, model_tolerance: f64| {
            let engine = model.edited(|parts| {
                for inertial in parts.links_mut().iter_mut().flat_map(|link| &mut link.inertial) {
                    inertial.mass *= factor;
                    inertial.tensor *= factor;
                }
            });
            Faulty { model_tolerance, ..Faulty::of(&engine) }.check(&model)
        };
        let rounded = check(1.00003, 1e-4);
        assert!(rounded.check.passed, "{rounded:?}");
        assert!(
            matches!(&rounded.notes[..], [it] if it.contains("e-5 of the forces, most at joint")),
            "{rounded:?}"
        );
        assert!(!check(1.00003, 0.0).check.passed && !check(1.0002, 1e-4).check.passed);
        let standard = |step: &mut Step| step.conditions.gravity *= 9.80665 / 9.81;
        assert!(
            !Faulty { before: standard, model_tolerance: 1e-4, ..Faulty::of(&model) }
                .check(&model)
                .check
                .passed
        );
    }
}

#[test]
fn a_solver_that_stalls_in_the_probes_short_steps_is_probed_more_slowly() {
    let model = each_joint(&arm(), |joint| joint.damping = 400.0);
    let engine = Faulty::of(&model).after(|step, state| {
        let [before, after] =
            [&step.before, &*state].map(|it| Vector3::from_column_slice(&it.velocities));
        if (after - before).norm() < 1e-6 * before.norm() {
            state.velocities.clone_from(&step.before.velocities);
        }
    });
    let ModelCheck { check, notes, .. } = engine.check(&model);
    assert!(check.passed && notes[0].contains("changes no velocity"), "{check:?} {notes:?}");
    assert_eq!(engine.diagnose(&model, &[]), []);
}

#[test]
fn creep_too_slow_to_measure_is_a_note() {
    let model = each_joint(&robot("urdf/pendulum"), |joint| joint.friction = 0.3);
    let creeping = |speed: f64| {
        Faulty::of(&model).after(move |_, state| {
            state.velocities.iter_mut().filter(|it| **it == 0.0).for_each(|it| *it = speed);
        })
    };
    let ModelCheck { check, notes, .. } = creeping(1e-7).check(&model);
    assert!(
        check.passed && matches!(&notes[..], [it] if it.contains("creeps at 1e-7 rad/s")),
        "{notes:?}"
    );
    assert_eq!(creeping(1e-7).diagnose(&model, &[]), []);
    assert_eq!(creeping(1e-4).diagnose(&model, &[])[0].cause, Cause::Friction);
}

/// The findings after a pendulum is driven with an effort for 0.2 s.
fn after_a_push(engine: &Faulty, model: &Mechanism, effort: f64) -> Vec<Finding> {
    let (initial, clock) = (&model.coordinates().zero_state(), Clock::new(0.001, 200));
    let inputs = &Schedule::constant(Input {
        efforts: vec![effort; model.joints().len()],
        ..Input::zero(0)
    });
    engine.diagnose(
        model,
        &[FailedMotion { gravity: CONDITIONS.gravity, initial, inputs, clock, recorded: None }],
    )
}

#[test]
fn an_engine_that_obeys_the_declared_limits_passes() {
    for model in [robot("urdf/pendulum"), arm(), floating(&arm())] {
        let limits = |joint: &mut Joint| {
            (joint.velocity_limit, joint.effort_limit, joint.friction) =
                (Some(0.5), Some(2.0), 0.05);
        };
        let model = each_joint(&model, limits);
        let obedient =
            Faulty::of(&each_joint(&model, |joint| joint.effort_clamp = joint.effort_limit)).after(
                |_, state| state.velocities.iter_mut().for_each(|it| *it = it.clamp(-0.5, 0.5)),
            );
        for precision in PRECISIONS {
            let engine = Faulty { precision, ..obedient.clone() };
            assert!(engine.check(&model).check.passed, "{precision:?}: {:?}", engine.check(&model));
            assert_eq!(engine.diagnose(&model, &[]), []);
        }
    }
}

#[test]
fn a_cap_counts_only_if_the_true_motion_reaches_it() {
    let model = each_joint(&robot("urdf/pendulum"), |joint| joint.velocity_limit = Some(10.0));
    let capped = Faulty::of(&model)
        .after(|_, state| state.velocities[0] = state.velocities[0].clamp(-10.0, 10.0));
    let findings = after_a_push(&capped, &model, 40.0);
    assert!(
        matches!(&findings[..], [it] if it.fix.starts_with("The engine follows your file")),
        "{findings:#?}"
    );

    // Explicit damping, which a step of 1 ms is too long for.
    let model = each_joint(&robot("urdf/pendulum"), |joint| joint.damping = 2000.0);
    let before = |step: &mut Step| step.input.efforts[0] -= 2000.0 * step.before.velocities[0];
    let unstable = Faulty { before, ..Faulty::of(&robot("urdf/pendulum")) }
        .after(|_, state| state.velocities[0] = state.velocities[0].clamp(-100.0, 100.0));
    assert_eq!(after_a_push(&unstable, &model, 1.0), []);
    let with_servo = |model: &Mechanism| each_joint(model, |joint| joint.kp = 1.0);
    let unstable = Faulty { mechanism: with_servo(&unstable.mechanism), ..unstable };
    assert_eq!(after_a_push(&unstable, &with_servo(&model), 1.0), []);
}

#[test]
fn a_speed_limit_of_zero_that_is_enforced_is_a_cap() {
    let model = robot("tests/data/cases/zero_limits");
    let held = Faulty::of(&model).after(|step, state| {
        state.positions.clone_from(&step.before.positions);
        state.velocities.fill(0.0);
    });
    assert_eq!(held.fails_for(Cause::SpeedCap, "at 0 rad/s").observed, Some(0.0));
}
