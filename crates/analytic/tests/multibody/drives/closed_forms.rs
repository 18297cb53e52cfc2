//! One joint, against what can be solved by hand.

use analytic::multibody::trajectory;
use analytic::pendulum;
use model::mechanism::Builder;
use model::scenario::RobotScenario;
use model::{Clock, Feature, Input, Schedule, Targets};

use super::{INERTIA, edited, wheel};
use crate::tables::read_with_drives;
use crate::trees::{distance, times};

/// The solution of I ẍ + b ẋ + k x = 0, about a position of rest.
fn oscillator([position, velocity]: [f64; 2], rest: f64, [k, b]: [f64; 2], time: f64) -> [f64; 2] {
    let (decay, x) = (b / (2.0 * INERTIA), position - rest);
    let square = k / INERTIA - decay * decay;
    let rate = square.abs().sqrt();
    let (even, odd) = match square {
        0.0 => (1.0, time),
        ..0.0 => ((rate * time).cosh(), (rate * time).sinh() / rate),
        _ => ((rate * time).cos(), (rate * time).sin() / rate),
    };
    let fade = (-decay * time).exp();
    [
        rest + fade * (x * even + (velocity + decay * x) * odd),
        fade * (velocity * even - (decay * velocity + k / INERTIA * x) * odd),
    ]
}

/// Gives the method that the reference used.
#[track_caller]
fn assert_follows(
    scenario: &RobotScenario,
    times: &[f64],
    exact: impl Fn(f64) -> [f64; 2],
) -> String {
    let solution = trajectory(scenario, times).unwrap();
    let errors = solution.states.rows().zip(times).map(|(row, &time)| distance(row, &exact(time)));
    let worst = errors.fold(0.0, f64::max);
    println!("{worst:.1e} by {}", solution.method);
    assert!(worst < 1e-11, "{worst:e}");
    solution.method
}

fn aimed(mut scenario: RobotScenario, position: f64, velocity: f64) -> RobotScenario {
    scenario.targets = Schedule::constant(Targets::new(vec![position], vec![velocity]));
    scenario
}

const START: [f64; 2] = [1.1, -0.7];

/// With a stiffness of 8: under, at and over critical damping.
const DAMPINGS: [f64; 3] = [1.0, 4.0, 9.0];

#[test]
fn a_spring_with_a_rotor_is_the_damped_oscillator_in_its_three_regimes() {
    for damping in DAMPINGS {
        let scenario = wheel(START, |joint| {
            (joint.stiffness, joint.spring_position, joint.damping) = (8.0, 0.3, damping);
        });
        assert_follows(&scenario, &times(5.0, 200), |t| oscillator(START, 0.3, [8.0, damping], t));
    }
}

#[test]
fn so_is_a_servo_whose_effort_and_target_velocity_move_its_rest() {
    for kd in DAMPINGS {
        let mut scenario = aimed(wheel(START, |joint| (joint.kp, joint.kd) = (8.0, kd)), 0.3, 0.2);
        scenario.inputs = Schedule::constant(Input { efforts: vec![-1.5], ..Input::zero(0) });
        let rest = 0.3 + (kd * 0.2 - 1.5) / 8.0;
        assert_follows(&scenario, &times(5.0, 200), |t| oscillator(START, rest, [8.0, kd], t));
    }
}

#[test]
fn a_servo_with_a_huge_kd_creeps_to_its_target_by_the_stiff_method() {
    let (kp, kd) = (2e6, 1e6_f64);
    let slow = -2.0 * kp / (kd + (kd * kd - 4.0 * INERTIA * kp).sqrt());
    let scenario = aimed(wheel([1.0, slow], |joint| (joint.kp, joint.kd) = (kp, kd)), 0.0, 0.0);
    let exact = |time: f64| [1.0, slow].map(|size| size * (slow * time).exp());
    assert!(assert_follows(&scenario, &times(2.0, 50), exact).contains("Radau"));
}

#[test]
fn a_saturated_servo_accelerates_uniformly_until_it_leaves_the_clamp() {
    let (kp, kd, limit) = (8.0, 4.0, 2.0_f64);
    let push = limit / INERTIA;
    // The root of kp (1 − ½ push t²) − kd push t = limit.
    let leaves = ((kd * kd + 2.0 * kp * (kp - limit) / push).sqrt() - kd) / kp;
    for sign in [1.0, -1.0] {
        let servo = wheel([0.0; 2], |joint| {
            (joint.kp, joint.kd, joint.effort_clamp) = (kp, kd, Some(limit));
        });
        let uniform = |time: f64| [0.5 * push * time * time, push * time].map(|it| sign * it);
        let exact = |time: f64| match time - leaves {
            ..0.0 => uniform(time),
            since => oscillator(uniform(leaves), sign, [kp, kd], since),
        };
        let method = assert_follows(&aimed(servo, sign, 0.0), &times(3.0, 300), exact);
        assert!(method.contains("with 1 event"), "{method}");
    }
}

#[test]
fn the_clamp_takes_the_effort_and_leaves_the_spring_and_the_damper() {
    for limit in [0.0, 0.5] {
        let mut scenario = wheel(START, |joint| {
            (joint.stiffness, joint.damping, joint.effort_clamp) = (8.0, 1.0, Some(limit));
        });
        scenario.inputs = Schedule::constant(Input { efforts: vec![-7.0], ..Input::zero(0) });
        let exact = |time| oscillator(START, -limit / 8.0, [8.0, 1.0], time);
        assert_follows(&scenario, &times(3.0, 100), exact);
    }
}

fn sampled(period: f64, kp: f64, kd: f64) -> RobotScenario {
    let mut scenario = wheel(START, |joint| (joint.kp, joint.kd) = (kp, kd));
    scenario.control_period = Some(period);
    scenario
}

#[test]
fn a_sampled_servo_is_its_linear_recurrence_at_and_between_samples() {
    let (period, kp, kd) = (0.0625, 40.0, 3.0);
    let exact = |time: f64| {
        let hold = |[q, v]: [f64; 2], seconds: f64| {
            let push = (kp * (0.3 - q) + kd * (0.2 - v)) / INERTIA;
            [q + v * seconds + 0.5 * push * seconds * seconds, v + push * seconds]
        };
        let last = (0..(time / period) as usize).fold(START, |state, _| hold(state, period));
        hold(last, time % period)
    };
    assert_follows(&aimed(sampled(period, kp, kd), 0.3, 0.2), &times(4.0, 256), exact);
}

/// By Jury's test, the recurrence is stable if and only if kp T / 2 < kd < 2 I / T.
#[test]
fn a_sampled_servo_is_stable_exactly_within_its_known_bounds() {
    let (period, kp) = (0.05, 200.0);
    let (least, most) = (kp * period / 2.0, 2.0 * INERTIA / period);
    for (kd, stable) in
        [(0.99 * least, false), (1.01 * least, true), (0.99 * most, true), (1.01 * most, false)]
    {
        let end = trajectory(&sampled(period, kp, kd), &[100.0]).unwrap().states;
        let size = end.row(0)[0].hypot(end.row(0)[1]);
        assert!(if stable { size < 0.2 } else { size > 20.0 }, "kd {kd}: {size}");
    }
}

#[test]
fn a_target_that_changes_at_a_sample_is_seen_there_however_the_time_rounds() {
    let (period, change) = (Clock::new(1.0 / 240.0, 0).time(5), 25.0 / 240.0);
    assert!(Clock::new(period, 0).time(5) < change, "no longer a case of rounding");
    let mut scenario = sampled(period, 2.0, 0.0);
    scenario.initial = wheel([0.0; 2], |_| {}).initial;
    let rows = vec![(0.0, Targets::zero(1)), (change, Targets::holding(&[1.0]))];
    scenario.targets = Schedule::from_rows(rows).unwrap();
    let push = 2.0 / INERTIA;
    assert_follows(&scenario, &[change + period], |_| {
        [0.5 * push * period * period, push * period]
    });
}

#[test]
fn the_pendulums_closed_form_takes_a_rotor_and_nothing_else() {
    let geared = edited(&read_with_drives("pendulum_spring"), |it| it.remove(Feature::Springs));
    let times = times(4.0, 40);
    let exact = pendulum::trajectory(&geared, &times).unwrap().unwrap();
    assert!(exact.method.contains("elliptic") && geared.robot.mechanism.has(Feature::Armature));
    let rows = trajectory(&geared, &times).unwrap().states;
    assert!(rows.rows().zip(exact.states.rows()).all(|(got, want)| distance(got, want) < 1e-11));

    let edits: [fn(&mut Builder); 6] = [
        |parts| parts.joints_mut()[0].stiffness = 1.0,
        |parts| parts.joints_mut()[0].kp = 1.0,
        |parts| parts.joints_mut()[0].kd = 1.0,
        |parts| parts.joints_mut()[0].effort_clamp = Some(1.0),
        |parts| parts.links_mut()[1].gravity_compensation = 0.5,
        |parts| parts.floating_base = true,
    ];
    for (case, edit) in edits.into_iter().enumerate() {
        assert!(pendulum::trajectory(&edited(&geared, edit), &times).is_none(), "{case}");
    }
    let mut sampled = geared;
    sampled.control_period = Some(0.1);
    assert!(pendulum::trajectory(&sampled, &times).is_none());
}
