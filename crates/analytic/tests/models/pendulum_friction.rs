//! The pendulum with damping, dry friction and a torque.

use std::f64::consts::{LN_2, TAU};

use analytic::pendulum::{Cylinder, PendulumState};
use approx::assert_relative_eq;
use nalgebra::Vector3;

use crate::support::*;

const INERTIA: f64 = (4.0 * 0.25 + 3.0 * 1e-4) / 12.0;
const LEVEL_TORQUE: f64 = 9.81 * 0.25;

#[test]
fn the_reference_tables_are_met() {
    for name in ["pendulum_damped", "pendulum_dry_friction", "pendulum_driven"] {
        let (times, want) = reference_table(name);
        let solution = swing(&robot_scenario(name), &times);
        assert_agree(name, &values(&solution.states), &want, 1e-10);
        let stated = solution.position_errors[times.len() - 1];
        assert!(0.0 < stated && stated < 1e-9, "{name} states {stated:e}");
    }
}

/// Where a swing from rest ends: there friction has taken all the energy that gravity gave.
fn next_turning_point(start: f64, friction: f64) -> f64 {
    let direction = start.sin().signum();
    let has_energy =
        |angle: f64| LEVEL_TORQUE * (start.cos() - angle.cos()) > friction * (angle - start).abs();
    let (mut near, mut far) = (start, if direction > 0.0 { TAU } else { 0.0 });
    for _ in 0..100 {
        let middle = 0.5 * (near + far);
        *(if has_energy(middle) { &mut near } else { &mut far }) = middle;
    }
    near
}

#[test]
fn dry_friction_stops_it_for_good_where_the_energy_balance_says() {
    for (start, friction) in [(TAU / 3.0, 0.3), (0.5, 0.11), (5.0, 0.9), (1.0, 0.02)] {
        let mut rest: f64 = start;
        while LEVEL_TORQUE * rest.sin().abs() > friction {
            rest = next_turning_point(rest, friction);
        }
        let solution = swing(
            &pendulum_scenario([start, 0.0], [0.0, friction], &[(0.0, 0.0)]),
            &[0.0, 90.0, 100.0],
        );
        let [got, rate] = solution.states.row(1).try_into().unwrap();
        assert_agree("resting angle", &[got], &[rest], 1e-10);
        assert!((got - rest).abs() <= solution.position_errors[1]);
        assert_eq!((rate, solution.states.row(2)), (0.0, &[got, 0.0][..]));
    }
}

#[test]
fn it_stays_exactly_at_rest_up_to_the_breakaway_torque() {
    let moved = |torque| {
        let scenario = pendulum_scenario([0.0; 2], [0.0, 0.3], &[(0.0, -0.3), (1.0, torque)]);
        let solution = swing(&scenario, &[0.0, 1.0, 2.0]);
        assert_eq!(solution.states.row(1), [0.0; 2]);
        solution.states.row(2)[0]
    };
    assert_eq!(moved(0.3), 0.0);
    assert!(moved(0.3 + 1e-9) > 0.0);
    assert!(moved(-0.3 - 1e-9) < 0.0);
}

#[test]
fn heavy_damping_creeps_up_to_the_angle_that_friction_can_hold() {
    for damping in [2.0, 2e3] {
        let scenario = pendulum_scenario([2.0, 0.0], [damping, 0.3], &[(0.0, 0.0)]);
        let solution = swing(&scenario, &[0.0, 20.0 * damping]);
        assert_agree(
            "creep",
            solution.states.row(1),
            &[TAU / 2.0 - (0.3 / LEVEL_TORQUE).asin(), 0.0],
            1e-9,
        );
    }
}

#[test]
fn a_damped_driven_swing_follows_newtons_equation() {
    let times = grid(4.0, 16);
    let solution =
        swing(&pendulum_scenario([1.0, -3.0], [0.04, 0.0], &[(0.0, 0.7), (1.5, -2.9)]), &times);
    let want = runge_kutta([1.0, -3.0], &times, 5000, |time, [angle, rate]| {
        let torque = if time < 1.5 { 0.7 } else { -2.9 };
        [rate, (LEVEL_TORQUE * angle.sin() + torque - 0.04 * rate) / INERTIA]
    });
    assert_agree("damped and driven", &values(&solution.states), &want, 1e-9);
}

#[test]
fn without_a_torque_from_gravity_it_has_the_values_worked_out_on_paper() {
    for gravity in [Vector3::zeros(), Vector3::x() * 9.81] {
        let check = |losses, torques: &[(f64, f64)], time, want: [f64; 2]| {
            let mut scenario = pendulum_scenario([1.0, 2.0], losses, torques);
            scenario.gravity = gravity;
            let solution = swing(&scenario, &[time]);
            assert!(solution.method.starts_with("closed form"));
            assert!(distance(solution.states.row(0), &want) < 1e-14, "{:?}", solution.states);
        };
        check([0.0, 0.0], &[(0.0, 0.0)], 3.0, [7.0, 2.0]);
        check([1e-18, 0.0], &[(0.0, INERTIA)], 3.0, [11.5, 5.0]);
        check([INERTIA, 0.0], &[(0.0, 0.0)], LN_2, [2.0, 1.0]);
        // It stops at 2 s after 2 rad, waits a second, and is driven back at 2 rad/s².
        check([0.0, INERTIA], &[(0.0, 0.0), (3.0, -3.0 * INERTIA)], 4.0, [2.0, -2.0]);
        // It brakes at 4 rad/s² for half a second, and turns back at 2 rad/s² without waiting.
        check([0.0, INERTIA], &[(0.0, -3.0 * INERTIA)], 1.5, [0.5, -2.0]);
        // θ̇ = 4 exp(−t) − 2 until ln 2.
        check([INERTIA, 2.0 * INERTIA], &[(0.0, 0.0)], 5.0, [3.0 - 2.0 * LN_2, 0.0]);
    }
}

#[test]
fn the_recurrence_sticks_near_the_true_angle() {
    let pendulum =
        Cylinder { mass: 1.0, length: 0.5, radius: 0.01 }.pendulum(9.81).with_friction(0.3);
    let released = PendulumState { angle: TAU / 3.0, rate: 0.0 };
    let end = (0..50_000).fold(released, |state, _| pendulum.semi_implicit_euler(state, 0.0, 1e-4));
    assert_eq!((end.rate, pendulum.acceleration(end, 0.0)), (0.0, 0.0));
    let truth = swing(&robot_scenario("pendulum_dry_friction"), &[5.0]);
    assert_relative_eq!(end.angle, truth.states.row(0)[0], epsilon = 1e-4);
}
