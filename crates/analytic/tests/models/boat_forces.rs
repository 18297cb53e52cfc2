//! The boat as a library, against values worked out on paper.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2};

use analytic::boat::*;
use approx::assert_relative_eq;
use nalgebra::{Matrix3, Vector2};

use crate::boats::table;
use crate::support::boat_scenario;

/// In a flow of 4 m/s, ½ ρ |v|² A is 100 N on the sail. In one of 1 m/s it is 250 N on the rudder.
fn round_numbers() -> BoatParameters {
    BoatParameters {
        timestep: 0.5,
        mass: 100.0,
        inertia: 50.0,
        air_density: 1.25,
        water_density: 1000.0,
        sail_lift_coeffs: table(&[[0.0, 0.0], [30.0, 0.8], [90.0, 0.0], [180.0, 0.0]]),
        sail_drag_coeffs: table(&[[0.0, 0.2], [30.0, 0.6], [90.0, 2.0], [180.0, 0.4]]),
        sail_areas: table(&[[0.0, 10.0], [180.0, 10.0]]),
        rudder_drag_coeffs: table(&[[0.0, 0.1], [90.0, 1.0], [180.0, 0.1]]),
        rudder_areas: table(&[[0.0, 0.5], [180.0, 0.5]]),
        sail_dist: 2.0,
        rudder_dist: 3.0,
    }
}

fn boat() -> BoatState {
    BoatState::new(&round_numbers()).unwrap()
}

#[track_caller]
fn assert_near<Frame>(got: Vector<Frame>, want: [f64; 2]) {
    assert_relative_eq!(Vector2::from(got), Vector2::from(want), epsilon = 1e-12);
}

#[test]
fn lift_is_odd_and_drag_is_even_on_a_symmetric_foil() {
    for (orientation, lift, drag) in
        [(150.0, -80.0, -60.0), (210.0, 80.0, -60.0), (-195.0, -40.0, -40.0)]
    {
        let force = boat().sail().compute(Vector::new(-4.0, 0.0), Degrees(orientation));
        assert_near(force.lift, [0.0, lift]);
        assert_near(force.drag, [drag, 0.0]);
    }
}

#[test]
fn a_table_with_a_negative_angle_is_read_as_written() {
    let cambered = MediumForceComputation {
        lift_coeffs: Some(table(&[[-20.0, -0.2], [20.0, 1.0]])),
        ..boat().sail().clone()
    };
    assert_near(cambered.compute(Vector::new(0.0, 4.0), Degrees(100.0)).lift, [-10.0, 0.0]);
    assert_near(cambered.compute(Vector::new(0.0, 4.0), Degrees(0.0)).lift, [-100.0, 0.0]);
}

#[test]
fn the_rudder_has_drag_only_and_a_still_fluid_has_no_force() {
    let force = boat().rudder().compute(Vector::new(-2.0, 0.0), Degrees(225.0));
    assert_near(force.lift, [0.0, 0.0]);
    assert_near(force.drag, [-550.0, 0.0]);
    assert_eq!(
        boat().compute_net_force_and_torque(Vector::ZERO, Vector::ZERO),
        ForceAndTorque::default()
    );
}

#[test]
fn the_angle_of_attack_wraps_to_minus_180() {
    for (orientation, attack) in
        [(180.0, -180.0), (-180.0, -180.0), (181.0, 179.0), (900.0, -180.0), (-725.0, 5.0)]
    {
        let got =
            MediumForceComputation::angle_of_attack(Vector::new(1.0, 0.0), Degrees(orientation));
        assert_eq!(got, Degrees(attack));
    }
}

#[test]
fn the_net_load_takes_off_the_boats_velocity_and_sums_both_foils() {
    // North at 1 m/s into a wind of 3 m/s: the sail is at α = 30° and the rudder at −45°.
    let state =
        PlanarState { heading: FRAC_PI_2, velocity: Vector2::y(), ..PlanarState::default() };
    let rudder_torque = -137.5 * 3.0 * FRAC_1_SQRT_2;
    // 100 N · 2 m · sin 30°, against 2 m · (60 N sin 30° + 80 N cos 30°).
    for (law, sail_torque) in
        [(TorqueLaw::SineOfAttack, 100.0), (TorqueLaw::CrossProduct, 60.0 + 80.0 * 3_f64.sqrt())]
    {
        let mut boat = boat().with_state(&state).with_torque_law(law);
        (boat.sail_orientation, boat.rudder_orientation) = (Degrees(150.0), Degrees(225.0));
        let net = boat.compute_net_force_and_torque(Vector::new(-3.0, 0.0), Vector::ZERO);
        assert_near(net.force, [-60.0 - 137.5, -80.0]);
        assert_relative_eq!(net.torque, sail_torque + rudder_torque, epsilon = 1e-12);
    }
}

#[test]
fn the_torque_laws_differ_as_documented() {
    let [by_sine, by_cross_product] =
        [TorqueLaw::SineOfAttack, TorqueLaw::CrossProduct].map(|law| {
            let mut boat = BoatState::new(&boat_scenario("boat_reach").parameters)
                .unwrap()
                .with_torque_law(law);
            boat.sail_orientation = Degrees(170.0);
            boat.compute_net_force_and_torque(Vector::new(-5.0, 0.0), Vector::ZERO).torque
        });
    assert_relative_eq!(by_cross_product / by_sine, 5.8, epsilon = 0.05);
}

#[test]
fn a_step_moves_the_boat_in_both_frames() {
    let mut boat = boat().with_state(&PlanarState { heading: FRAC_PI_2, ..PlanarState::default() });
    boat.sail_orientation = Degrees(150.0);
    boat.step(Vector::new(0.0, -4.0), Vector::ZERO);

    let global = boat.global();
    assert_near(global.acceleration, [0.8, -0.6]);
    assert_near(global.velocity, [0.4, -0.3]);
    assert_near(global.position, [0.2, -0.15]);
    let angular = [global.yaw_acceleration, global.yaw_rate, global.heading.0];
    assert_relative_eq!(angular[..], [2.0, 1.0, FRAC_PI_2 + 0.5], epsilon = 1e-12);

    // The force was (−60, −80) N in the boat's axes, which have since turned by 0.5 rad.
    let (relative, (sin, cos)) = (boat.relative(), 0.5_f64.sin_cos());
    let acceleration = [-0.6 * cos - 0.8 * sin, 0.6 * sin - 0.8 * cos];
    assert_near(relative.acceleration, acceleration);
    assert_near(relative.velocity, acceleration.map(|part| 0.5 * part));
    assert_eq!((relative.position, relative.heading), (Vector::ZERO, Radians(0.0)));
    assert_eq!([relative.yaw_acceleration, relative.yaw_rate], angular[..2]);
}

#[test]
fn stepping_warns_once_of_a_table_that_is_too_short() {
    let parameters = BoatParameters {
        sail_areas: table(&[[0.0, 10.0], [20.0, 9.0]]),
        timestep: 1e-3,
        ..round_numbers()
    };
    let mut boat = BoatState::new(&parameters).unwrap();
    boat.step(Vector::new(-4.0, 0.0), Vector::ZERO);
    assert!(boat.warnings().is_empty());
    (0..5).for_each(|_| boat.step(Vector::new(0.0, 4.0), Vector::ZERO));
    let [warning] = boat.warnings() else { panic!("{:?}", boat.warnings()) };
    assert!(
        warning.contains("`sail_areas` covers 0° to 20°") && warning.contains("-90.0°"),
        "{warning}"
    );
}

#[test]
fn an_impossible_parameter_is_refused_by_name() {
    let refused = |parameters| BoatState::new(&parameters).unwrap_err().parameter;
    assert_eq!(refused(BoatParameters { timestep: 0.0, ..round_numbers() }), "timestep");
    assert_eq!(refused(BoatParameters { mass: f64::NAN, ..round_numbers() }), "mass");
    assert_eq!(refused(BoatParameters { inertia: f64::INFINITY, ..round_numbers() }), "inertia");
    assert_eq!(refused(BoatParameters { air_density: -1.0, ..round_numbers() }), "air_density");
    assert_eq!(refused(BoatParameters { rudder_dist: -1.0, ..round_numbers() }), "rudder_dist");
    assert_eq!(
        refused(BoatParameters { rudder_areas: table(&[[0.0, -0.1]]), ..round_numbers() }),
        "rudder_areas"
    );

    assert!(yaw_inertia(Matrix3::zeros()).is_err());
    assert!(yaw_inertia(Matrix3::identity() * f64::NAN).is_err());
    let lopsided = yaw_inertia(Matrix3::new(1.0, 0.5, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0));
    assert!(
        lopsided
            .unwrap_err()
            .to_string()
            .starts_with("`inertia` must be a finite, symmetric tensor")
    );
}

#[test]
fn the_closed_forms_have_the_values_worked_out_on_paper() {
    // a = 0.0125 / m, and b = 0.25 / m or, in the lighter water, a.
    let coasted = Coasting::new(&boat(), 2.0).unwrap().at(1.0 / 0.525);
    assert_relative_eq!(
        [coasted.speed, coasted.distance][..],
        [1.0, 2_f64.ln() / 0.2625],
        epsilon = 1e-14
    );

    let run = |water_density| {
        let boat = BoatState::new(&BoatParameters { water_density, ..round_numbers() }).unwrap();
        DeadRun::new(&boat, 8.0, 0.0).unwrap()
    };
    // With a = b the equation is linear: u = 4 (1 − exp(−t / 5)).
    assert_relative_eq!(run(50.0).terminal_speed(), 4.0);
    assert_relative_eq!(run(50.0).at(5.0).distance, 20.0 / std::f64::consts::E, epsilon = 1e-14);
    // With b = 0, W − u = 8 / (1 + t / 10).
    assert_relative_eq!(run(0.0).at(10.0).speed, 4.0, epsilon = 1e-14);

    assert_eq!(DeadRun::new(&boat(), 8.0, 9.0).unwrap_err().parameter, "initial_speed");
    let cambered = BoatParameters { sail_lift_coeffs: table(&[[-9.0, 0.3]]), ..round_numbers() };
    assert_eq!(
        Coasting::new(&BoatState::new(&cambered).unwrap(), 1.0).unwrap_err().parameter,
        "sail_lift_coeffs"
    );
}
