//! The boat's true motion.

use analytic::boat::{
    self, BoatScenario, BoatState, Coasting, DeadRun, Forces, Progress, TorqueLaw,
};
use nalgebra::{Rotation2, Vector2};
use proptest::prelude::*;

use crate::boats::*;
use crate::support::*;

/// The columns of a reference table.
fn track_and_loads(scenario: &BoatScenario, times: &[f64]) -> Vec<f64> {
    let (forces, solution) = (Forces::new(scenario), boat::solve(scenario, times).unwrap());
    assert!(solution.warnings.is_empty());
    assert!(solution.position_errors[times.len() - 1] < 1e-7);
    let rows = solution.states.iter().zip(times).flat_map(|(state, &time)| {
        let load = forces.at(state, scenario.inputs.at(time));
        row(state).into_iter().chain([load.force.x, load.force.y, load.torque])
    });
    rows.collect()
}

#[test]
fn the_reference_tables_are_met() {
    for name in ["boat_coasting", "boat_dead_run", "boat_reach"] {
        let (times, want) = reference_table(name);
        assert_agree(name, &track_and_loads(&boat_scenario(name), &times), &want, 1e-10);
    }
}

#[test]
fn the_other_tack_is_the_mirror_image_of_the_table() {
    let mut scenario = boat_scenario("boat_reach");
    change_inputs(&mut scenario, |inputs| {
        for value in [
            &mut inputs.wind.y,
            &mut inputs.current.y,
            &mut inputs.sail_deg,
            &mut inputs.rudder_deg,
        ] {
            *value = -*value;
        }
    });
    let (times, table) = reference_table("boat_reach");
    let signs = [1.0, -1.0, -1.0].into_iter().cycle();
    let want: Vec<f64> = table.iter().zip(signs).map(|(value, sign)| value * sign).collect();
    assert_agree("the other tack", &track_and_loads(&scenario, &times), &want, 1e-10);
}

#[test]
fn the_table_tells_the_torque_laws_apart() {
    let scenario =
        BoatScenario { torque_law: TorqueLaw::CrossProduct, ..boat_scenario("boat_reach") };
    let (times, want) = reference_table("boat_reach");
    assert!(distance(&track_and_loads(&scenario, &times), &want) > 0.1);
}

fn assert_goes_straight(name: &str, closed_form: impl Fn(&BoatState, f64) -> Progress) {
    let (scenario, times) = (boat_scenario(name), grid(120.0, 40));
    let boat = BoatState::new(&scenario.parameters).unwrap();
    let heading = scenario.initial.heading;
    let (sin, cos) = heading.sin_cos();
    let want: Vec<f64> = (times.iter().map(|&time| closed_form(&boat, time)))
        .flat_map(|Progress { distance, speed }| {
            [distance * cos, distance * sin, heading, speed * cos, speed * sin, 0.0]
        })
        .collect();
    let solution = boat::solve(&scenario, &times).unwrap();
    assert_agree(&format!("{name} in closed form"), &track(&scenario, &times), &want, 1e-10);
    assert!((solution.states[40].position.x - want[40 * 6]).abs() <= solution.position_errors[40]);
}

#[test]
fn integration_meets_the_closed_forms() {
    assert_goes_straight("boat_dead_run", |boat, time| {
        DeadRun::new(boat, 10.0, 0.0).unwrap().at(time)
    });
    assert_goes_straight("boat_coasting", |boat, time| Coasting::new(boat, 3.0).unwrap().at(time));
}

#[test]
fn stepping_converges_at_first_order() {
    let [coarse, fine] =
        [30_000, 60_000].map(|steps| stepping_error(&boat_scenario("boat_reach"), 30.0, steps));
    assert!((coarse / fine - 2.0).abs() < 0.1, "{coarse:e} and {fine:e}");
}

#[test]
fn a_table_read_beyond_its_ends_warns_once_even_between_samples() {
    let mut scenario = boat_scenario("boat_reach");
    scenario.parameters.rudder_areas = table(&[[0.0, 0.4], [20.0, 0.5]]);
    let warnings = boat::solve(&scenario, &[0.0, 30.0]).unwrap().warnings;
    assert!(matches!(&warnings[..], [only] if only.contains("`rudder_areas`")), "{warnings:?}");
}

#[test]
fn a_table_read_at_its_very_end_does_not_warn() {
    for name in ["boat_coasting", "boat_dead_run"] {
        let mut scenario = boat_scenario(name);
        scenario.parameters.rudder_areas = table(&[[0.0, 0.4]]);
        assert_eq!(boat::solve(&scenario, &[0.0, 60.0]).unwrap().warnings, [""; 0]);
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn any_boat_follows_an_independent_computation(scenario in any_boat(false)) {
        let times = grid(6.0, 6);
        assert_agree("any boat", &track(&scenario, &times), &independent_track(&scenario, &times, 20_000), 1e-7);
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn turning_the_scene_turns_the_track(scenario in any_boat(true), angle in -7.0..7.0) {
        let rotation = Rotation2::new(angle);
        let turn = |state: &boat::PlanarState| boat::PlanarState {
            position: rotation * state.position,
            heading: state.heading + angle,
            velocity: rotation * state.velocity,
            yaw_rate: state.yaw_rate,
        };
        let mut turned = BoatScenario { initial: turn(&scenario.initial), ..scenario.clone() };
        change_inputs(&mut turned, |inputs| (inputs.wind, inputs.current) = (rotation * inputs.wind, rotation * inputs.current));

        let times = grid(10.0, 10);
        let want: Vec<f64> = boat::solve(&scenario, &times).unwrap().states.iter().flat_map(|state| row(&turn(state))).collect();
        assert_agree("turned", &track(&turned, &times), &want, 1e-8);
    }

    #[test]
    fn one_velocity_added_to_everything_only_adds_a_drift(scenario in any_boat(true), drift in any_vector(5.0)) {
        let carry = |state: &boat::PlanarState, time: f64| boat::PlanarState {
            position: state.position + drift * time,
            velocity: state.velocity + drift,
            ..*state
        };
        let mut drifting = BoatScenario { initial: carry(&scenario.initial, 0.0), ..scenario.clone() };
        change_inputs(&mut drifting, |inputs| (inputs.wind, inputs.current) = (inputs.wind + drift, inputs.current + drift));

        let times = grid(10.0, 10);
        let states = boat::solve(&scenario, &times).unwrap().states;
        let want: Vec<f64> = states.iter().zip(&times).flat_map(|(state, &time)| row(&carry(state, time))).collect();
        assert_agree("drifting", &track(&drifting, &times), &want, 1e-8);
    }
}

#[test]
fn a_boat_at_rest_in_a_calm_stays_there() {
    let mut scenario = boat_scenario("boat_coasting");
    scenario.initial.velocity = Vector2::zeros();
    assert_eq!(track(&scenario, &[60.0]), row(&scenario.initial));
}
