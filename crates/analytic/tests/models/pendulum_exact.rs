//! The cylinder and its motion without friction.

use std::f64::consts::{PI, TAU};

use analytic::pendulum::{Cylinder, EllipticSolution, Pendulum, PendulumState, Regime};
use approx::assert_relative_eq;
use model::{BodyTree, Geometry};
use nalgebra::{Matrix3, Vector3};
use proptest::prelude::*;

use crate::support::*;

const BUILT_IN: Cylinder = Cylinder { mass: 1.0, length: 0.5, radius: 0.01 };
const EPSILON: f64 = f64::EPSILON;

fn exact(pendulum: &Pendulum, angle: f64, rate: f64) -> EllipticSolution {
    EllipticSolution::new(pendulum, PendulumState { angle, rate }).unwrap()
}

#[test]
fn the_urdf_has_the_inertia_of_its_cylinder() {
    let scenario = robot_scenario("pendulum_swing");
    let rod = &scenario.urdf.robot.links[1];
    let inertial = rod.inertial.unwrap();
    let Geometry::Cylinder { radius, length } = rod.shapes[0].geometry else {
        panic!("no cylinder")
    };
    assert_eq!(Cylinder { mass: inertial.mass, length, radius }, BUILT_IN);

    let across = BUILT_IN.inertia_about_center();
    let tensor = Matrix3::from_diagonal(&Vector3::new(across, across, BUILT_IN.axial_inertia()));
    assert_relative_eq!(inertial.tensor, tensor, epsilon = 0.0, max_relative = 2.0 * EPSILON);
    assert_eq!(inertial.link_from_inertial.translation.vector, Vector3::z() * length / 2.0);

    let read =
        Pendulum::from_tree(&BodyTree::from(&scenario.urdf.robot), &scenario.gravity).unwrap();
    assert_relative_eq!(
        read.inertia(),
        BUILT_IN.inertia_about_pivot(),
        max_relative = 2.0 * EPSILON
    );
    assert_relative_eq!(read.gravity_torque(1.0), BUILT_IN.pendulum(9.81).gravity_torque(1.0));
}

#[test]
fn a_stout_cylinder_has_the_values_worked_out_on_paper() {
    let cylinder = Cylinder { mass: 6.0, length: 3.0, radius: 2.0 };
    assert_eq!(cylinder.axial_inertia(), 12.0);
    assert_eq!(cylinder.inertia_about_center(), 10.5);
    assert_eq!(cylinder.inertia_about_pivot(), 24.0);

    let pendulum = cylinder.pendulum(10.0);
    let state = PendulumState { angle: PI / 6.0, rate: 2.0 };
    // 6 g sin θ / (4L + 3r²/L) = 30 / 16
    assert_relative_eq!(pendulum.acceleration(state, 0.0), 1.875, max_relative = 2.0 * EPSILON);
    assert_relative_eq!(
        pendulum.energy(state),
        48.0 + 45.0 * 3_f64.sqrt(),
        max_relative = 2.0 * EPSILON
    );
    // (45 + 10 − 3·2 − 1) / 24
    let rough = pendulum.with_damping(3.0).with_friction(1.0);
    assert_relative_eq!(rough.acceleration(state, 10.0), 2.0, max_relative = 2.0 * EPSILON);
    assert_eq!(EllipticSolution::new(&rough, state), None);
}

#[test]
fn the_reference_tables_are_met() {
    for name in ["pendulum_swing", "pendulum_near_upright", "pendulum_over_the_top"] {
        let (times, want) = reference_table(name);
        let solution = swing(&robot_scenario(name), &times);
        assert_agree(name, &values(&solution.states), &want, 1e-11);
        assert!(solution.method.contains("elliptic"));
        for (index, (got, want)) in solution.states.rows().zip(want.chunks(2)).enumerate() {
            assert!(
                (got[0] - want[0]).abs() <= solution.position_errors[index],
                "{name}, row {index}"
            );
            assert!(
                (got[1] - want[1]).abs() <= solution.velocity_errors[index],
                "{name}, row {index}"
            );
        }
        assert!(solution.position_errors[times.len() - 1] < 1e-11);
    }
}

#[test]
fn the_tables_tell_a_gravity_that_is_off_in_its_tenth_digit() {
    let (times, want) = reference_table("pendulum_swing");
    let mut scenario = robot_scenario("pendulum_swing");
    scenario.gravity *= 1.0 + 1e-10;
    assert!(distance(&values(&swing(&scenario, &times).states), &want) > 1e-11);
}

#[test]
fn semi_implicit_euler_is_as_far_off_as_documented() {
    let pendulum = BUILT_IN.pendulum(9.81);
    let truth = exact(&pendulum, TAU / 3.0, 0.0);
    assert_relative_eq!(truth.period().unwrap(), 1.243149198889026, max_relative = 4.0 * EPSILON);
    let (mut state, mut worst) = (truth.at(0.0), 0.0_f64);
    for step in 1..=10_000 {
        state = pendulum.semi_implicit_euler(state, 0.0, 1e-3);
        worst = worst.max((state.angle - truth.at(f64::from(step) / 1e3).angle).abs());
    }
    assert_relative_eq!(worst, 2.744e-3, epsilon = 5e-7);
}

#[test]
#[expect(clippy::approx_constant, reason = "one start is meant to be just off π")]
fn hard_starts_match_a_taylor_series_within_the_stated_error() {
    // The angle and the rate at 0 s and at 10 s, by a Taylor series in 50-digit arithmetic.
    let cases = [
        [1e-06, 0.0, 0.005683782230638954, -0.03082952512886963],
        [-1e-12, 0.0, -6.283185307090775, -4.816970374243083e-10],
        [0.0, 1e-09, 6.283185324818849, 9.568285605888526e-08],
        [1e-09, -1e-08, -6.283191004104378, -3.090085518678408e-05],
        [1e-09, -1e-09, 6.283183089176894, -1.203073118683514e-05],
        [3.0, 10.8, 6.158626872979809, -0.006653629890986158],
        [3.0, 10.82, 5.884394066501837, -2.143331179452149],
        [3.0, 10.818, 0.2173336391865461, -1.1478284293153784],
        [-40.0, -25.0, -281.64650476453573, -23.641050065341414],
        [3.1415926, 0.0, 3.141592689589309, -2.1532498906740425e-07],
    ];
    for [angle, rate, want_angle, want_rate] in cases {
        let solution =
            swing(&pendulum_scenario([angle, rate], [0.0; 2], &[(0.0, 0.0)]), &grid(10.0, 100));
        let got = solution.states.row(100);
        let (error, stated) = ((got[0] - want_angle).abs(), solution.position_errors[100]);
        println!("from {angle:e} rad and {rate:e} rad/s: {error:.1e} rad off, {stated:.1e} stated");
        assert!(error <= stated && stated < 1e-8);
        assert!((got[1] - want_rate).abs() <= solution.velocity_errors[100]);
    }
}

#[test]
fn a_tilt_too_small_to_square_grows_exponentially_and_comes_back() {
    let pendulum = BUILT_IN.pendulum(9.81);
    let motion = exact(&pendulum, 1e-200, 0.0);
    let frequency = pendulum.natural_frequency();
    let period = motion.period().unwrap();
    assert_relative_eq!(period, 4.0 * 8e200_f64.ln() / frequency, max_relative = 8.0 * EPSILON);
    assert_relative_eq!(
        motion.at(80.0).rate,
        1e-200 * frequency * (80.0 * frequency).sinh(),
        epsilon = 0.0,
        max_relative = 1e-11
    );
    assert_relative_eq!(motion.at(period / 2.0).angle, TAU, epsilon = 1e-14);
}

#[test]
fn the_separatrix_creeps_up_to_the_top() {
    // A natural frequency of exactly 1 rad/s, so that 2 rad/s at the bottom is just enough.
    let pendulum = Cylinder { mass: 1.0, length: 3.0, radius: 0.0 }.pendulum(2.0);
    for sign in [1.0, -1.0] {
        let motion = exact(&pendulum, PI, 2.0 * sign);
        assert_eq!((motion.regime(), motion.period()), (Regime::Separatrix, None));
        for time in [0.5, 3.0, 30.0, 1e4_f64] {
            let state = motion.at(time);
            assert_relative_eq!(
                state.angle,
                PI + sign * (4.0 * time.exp().atan() - PI),
                epsilon = 1e-14
            );
            assert_relative_eq!(state.rate, sign * 2.0 / time.cosh(), epsilon = 1e-14);
        }
    }
    assert_eq!(exact(&pendulum, PI, 2.0_f64.next_down()).regime(), Regime::Swinging);
    assert_eq!(exact(&pendulum, PI, 2.0_f64.next_up()).regime(), Regime::OverTheTop);
}

#[test]
fn the_stated_error_admits_that_rounding_decides_the_separatrix() {
    let rate = 2.0 * BUILT_IN.pendulum(9.81).natural_frequency();
    let solution = swing(&pendulum_scenario([PI, rate], [0.0; 2], &[(0.0, 0.0)]), &grid(10.0, 100));
    assert!(solution.position_errors[5] < 1e-12 && solution.position_errors[100] > 1.0);
}

#[test]
fn a_pendulum_at_rest_stays_there() {
    let upright = exact(&BUILT_IN.pendulum(9.81), 0.0, 0.0);
    let hanging = exact(&BUILT_IN.pendulum(-9.81), 0.0, 0.0);
    let weightless = exact(&BUILT_IN.pendulum(0.0), 1.0, 0.0);
    for motion in [upright, hanging, weightless] {
        assert_eq!((motion.regime(), motion.period()), (Regime::AtRest, None));
        assert_eq!(motion.at(1e3), motion.at(0.0));
    }
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn other_cylinders_follow_newtons_equation(
        (mass, length, radius) in (0.1..20.0, 0.3..3.0, 0.0..0.5),
        gravity in -25.0..25.0,
        (angle, rate) in (-20.0..20.0, -12.0..12.0),
    ) {
        let motion = exact(&Cylinder { mass, length, radius }.pendulum(gravity), angle, rate);
        let times = grid(3.0, 12);
        let got: Vec<f64> = times.iter().map(|&time| motion.at(time)).flat_map(|state| [state.angle, state.rate]).collect();
        let stiffness = 6.0 * gravity / (4.0 * length + 3.0 * radius * radius / length);
        let want = runge_kutta([angle, rate], &times, 4000, |_, [angle, rate]| [rate, stiffness * angle.sin()]);
        assert_agree("other cylinders", &got, &want, 1e-11);
    }

    #[test]
    fn a_period_brings_the_state_back_and_keeps_the_energy(angle in -20.0..20.0, rate in -15.0..15.0_f64) {
        let pendulum = BUILT_IN.pendulum(9.81);
        let motion = exact(&pendulum, angle, rate);
        let turn = if motion.regime() == Regime::OverTheTop { TAU.copysign(rate) } else { 0.0 };
        let later = motion.at(-3.0 * motion.period().unwrap());
        prop_assert!(distance(&[later.angle, later.rate], &[angle - 3.0 * turn, rate]) < 1e-12);
        prop_assert!((pendulum.energy(motion.at(7.7)) - pendulum.energy(motion.at(0.0))).abs() < 1e-12);
    }
}
