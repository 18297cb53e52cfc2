//! Differences that do not matter, and limits that the file itself declares.

use model::Input;
use model::Schedule;
use model::mechanism::Builder;
use model::scenario::Scenario;
use nalgebra::{UnitQuaternion, Vector3};
use results::Verdict;
use results::record::{CheckKind, Run};

use crate::mock::Mock;
use crate::{check, edited, failed_checks, judged, passed, setting};

fn has_note(run: &Run, words: &str) -> bool {
    run.notes.iter().any(|note| note.contains(words))
}

fn tilt(parts: &mut Builder, angle: f64) {
    let hinge = &mut parts.joints_mut()[0];
    hinge.parent_from_joint *= UnitQuaternion::from_axis_angle(&hinge.axis, angle);
}

#[test]
fn a_balance_allows_for_the_model_tolerance() {
    let hanging = |tolerance| {
        let mut hanging = edited("pendulum_swing", |_| ());
        setting(&mut hanging).initial.positions[0] = std::f64::consts::PI;
        (hanging.clock, hanging.tolerance.model) = (model::Clock::new(0.001, 1000), tolerance);
        hanging
    };
    let slightly = Mock { model: |parts| tilt(parts, 2e-5), ..Mock::default() };
    let plainly = Mock { model: |parts| tilt(parts, 2e-3), ..Mock::default() };
    for (engine, tolerance, passes) in [
        (slightly.stock(), None, true),
        (slightly.matched(), None, false),
        (slightly.matched(), Some(1e-4), true),
        (slightly.stock(), Some(0.0), false),
        (plainly.stock(), None, false),
        (plainly.stock(), Some(1e-2), true),
    ] {
        let run = judged(hanging(tolerance), &engine);
        assert_eq!(
            check(&run, CheckKind::Still).passed,
            passes,
            "{engine:?} {tolerance:?}",
            engine = engine.spec()
        );
        assert_eq!(has_note(&run, "caused by a model that is off"), passes);
    }
}

#[test]
fn creep_passes_with_a_note_while_it_is_too_small_to_measure() {
    let held = || edited("pendulum_swing", |parts| parts.joints_mut()[0].friction = 5.0);
    // It starts late, so that only the trajectory shows it.
    fn creep(time: f64, way: f64, state: &mut model::State) {
        state.positions[0] += if time > 1.0 { way } else { 0.0 };
    }
    let slow = Mock {
        after_step: |time, step, _, state| creep(time, 1e-7 * step, state),
        ..Mock::default()
    };
    assert!(has_note(&passed(judged(held(), &slow.matched())), "friction that creeps"));
    let fast = Mock {
        after_step: |time, step, _, state| creep(time, 1e-5 * step, state),
        ..Mock::default()
    };
    assert_eq!(failed_checks(&judged(held(), &fast.matched())), ["still"]);
}

/// The pendulum, driven round without gravity. It passes 40 rad/s after about a second.
fn spun_up(effort_limit: f64, speed_limit: f64) -> Scenario {
    let mut scenario = edited("pendulum_swing", |parts| {
        let joint = &mut parts.joints_mut()[0];
        (joint.effort_limit, joint.velocity_limit) = (Some(effort_limit), Some(speed_limit));
    });
    scenario.clock = model::Clock::new(0.001, 2000);
    let robot = setting(&mut scenario);
    let inertia =
        analytic::multibody::Dynamics::of(&robot.robot.mechanism).mass_matrix(&robot.initial)[0];
    robot.inputs = Schedule::constant(Input { efforts: vec![40.0 * inertia], ..Input::zero(1) });
    robot.gravity = Vector3::zeros();
    scenario
}

fn capped_at_40() -> Mock {
    let after_step = |_, step: f64, before: &model::State, state: &mut model::State| {
        state.velocities[0] = state.velocities[0].clamp(-40.0, 40.0);
        state.positions[0] = before.positions[0] + step * state.velocities[0];
    };
    Mock { after_step, ..Mock::default() }
}

#[test]
fn an_engine_may_keep_to_a_declared_speed_and_to_no_other() {
    let run = passed(judged(spun_up(1e3, 40.0), &capped_at_40().matched()));
    assert!((0.98..1.0).contains(&check(&run, CheckKind::Angle).horizon.unwrap()));
    assert!(has_note(&run, "declared speed of 40 rad/s"), "{:?}", run.notes);
    for declared in [30.0, 60.0, 0.0] {
        let run = judged(spun_up(1e3, declared), &capped_at_40().matched());
        assert_eq!(run.verdict, Verdict::Fail, "{declared}");
    }
    assert!(passed(judged(spun_up(1e3, 40.0), &Mock::default().matched())).notes.is_empty());
}

#[test]
fn a_speed_limit_that_acts_from_the_start_is_no_pass() {
    let mut too_fast = spun_up(1e3, 40.0);
    setting(&mut too_fast).initial.velocities[0] = 50.0;
    let run = judged(too_fast, &capped_at_40().matched());
    assert_eq!(run.verdict, Verdict::Error);
    assert!(run.error.unwrap().problem.message.contains("nothing can be compared"));
}

#[test]
fn an_engine_may_keep_to_a_declared_effort_and_to_no_other() {
    let mut scenario = spun_up(20.0, 1e3);
    setting(&mut scenario).inputs =
        Schedule::constant(Input { efforts: vec![30.0], ..Input::zero(1) });
    scenario.clock = model::Clock::new(0.0001, 500);
    let obedient =
        Mock { model: |parts| parts.joints_mut()[0].effort_clamp = Some(20.0), ..Mock::default() };
    let run = passed(judged(scenario.clone(), &obedient.matched()));
    assert_eq!(check(&run, CheckKind::Angle).horizon, Some(0.05));
    assert!(has_note(&run, "declared effort of 20 N·m"), "{:?}", run.notes);
    let weaker =
        Mock { model: |parts| parts.joints_mut()[0].effort_clamp = Some(18.0), ..Mock::default() };
    assert_eq!(judged(scenario, &weaker.matched()).verdict, Verdict::Fail);
}
