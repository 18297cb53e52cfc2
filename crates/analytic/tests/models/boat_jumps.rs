//! Where the force is not smooth: jumps in the tables, the wrap, and a flow that passes through zero.

use analytic::boat::{self, BoatScenario, TorqueLaw};
use nalgebra::{Rotation2, Vector2};
use proptest::prelude::*;

use crate::boats::*;
use crate::support::*;

/// The dead run, with a lift that is `at_ends` at both 0° and 180°.
fn run_with_lift(at_ends: f64, sail_deg: f64) -> BoatScenario {
    let mut scenario = boat_scenario("boat_dead_run");
    scenario.parameters.sail_lift_coeffs = table(&[[0.0, at_ends], [20.0, 1.0], [180.0, at_ends]]);
    change_inputs(&mut scenario, |inputs| inputs.sail_deg = sail_deg);
    scenario
}

/// Small steps chatter across a jump, and so tend to the sliding motion without knowing of it.
#[track_caller]
fn assert_is_the_limit_of_small_steps(scenario: &BoatScenario, duration: f64) {
    let error = stepping_error(scenario, duration, 400_000);
    println!("small steps: {error:.1e}");
    assert!(error < 1e-3, "{error:e}");
}

#[test]
fn the_sail_slides_along_a_jump_at_zero_or_at_the_wrap() {
    for (at_ends, sail_deg, angle) in [(0.6, 2.0, " 0°"), (-0.6, 180.5, " 180°")] {
        for torque_law in [TorqueLaw::SineOfAttack, TorqueLaw::CrossProduct] {
            let scenario = BoatScenario { torque_law, ..run_with_lift(at_ends, sail_deg) };
            let scenario = BoatScenario {
                parameters: boat::BoatParameters { inertia: 2e4, ..scenario.parameters },
                ..scenario
            };
            let warnings = boat::solve(&scenario, &[20.0]).unwrap().warnings;
            assert!(
                matches!(&warnings[..], [only] if only.contains("is held") && only.contains(angle)),
                "{warnings:?}"
            );
            assert_is_the_limit_of_small_steps(&scenario, 20.0);
        }
    }
}

#[test]
fn a_dead_run_exactly_on_a_jump_goes_straight() {
    let times = grid(120.0, 10);
    let want = track(&boat_scenario("boat_dead_run"), &times);
    for (at_ends, warning) in [(0.5, "is held"), (-0.5, "is balanced")] {
        let scenario = run_with_lift(at_ends, 0.0);
        assert!(distance(&track(&scenario, &times), &want) < 1e-10);
        assert!(boat::solve(&scenario, &times).unwrap().warnings[0].contains(warning));
    }
}

#[test]
fn a_rudder_leaves_a_balance_on_a_jump_that_repels() {
    let mut scenario = run_with_lift(-0.5, 0.0);
    scenario.initial.velocity.x = 1.0;
    change_inputs(&mut scenario, |inputs| inputs.rudder_deg = 200.0);
    assert_is_the_limit_of_small_steps(&scenario, 5.0);
}

#[test]
fn a_flow_may_sit_at_the_wrap_on_any_heading() {
    // Blown astern, with both foils at ±180° but for rounding. That balance is unstable, so not for long.
    let astern = |heading: f64| {
        let mut scenario = boat_scenario("boat_dead_run");
        scenario.initial.heading = heading;
        change_inputs(&mut scenario, |inputs| {
            inputs.wind = Rotation2::new(heading) * Vector2::new(-10.0, 0.0)
        });
        let end = boat::solve(&scenario, &[10.0]).unwrap().states[0];
        [end.position.norm(), end.velocity.norm(), end.heading - heading]
    };
    for heading in [0.3, 1.0, -2.5, 100.0] {
        assert!(distance(&astern(heading), &astern(0.0)) < 1e-9);
    }
}

#[test]
fn a_drag_with_two_values_at_the_wrap_warns_only_if_the_flow_stays_there() {
    let mut scenario = boat_scenario("boat_dead_run");
    scenario.parameters.rudder_drag_coeffs = table(&[[-180.0, 0.2], [180.0, 0.9]]);
    change_inputs(&mut scenario, |inputs| inputs.rudder_deg = 0.0);
    let warnings = boat::solve(&scenario, &[10.0]).unwrap().warnings;
    assert!(matches!(&warnings[..], [only] if only.contains("rudder stays")), "{warnings:?}");

    scenario.initial.yaw_rate = 3.0;
    assert_eq!(boat::solve(&scenario, &[10.0]).unwrap().warnings, [""; 0]);
}

#[test]
fn a_flow_may_pass_through_zero() {
    // From sternway to headway, so the water at the rudder stops and turns round.
    let mut scenario = boat_scenario("boat_dead_run");
    scenario.initial.velocity.x = -0.5;
    let times = grid(10.0, 10);
    assert_agree(
        "through zero",
        &track(&scenario, &times),
        &independent_track(&scenario, &times, 2000),
        1e-9,
    );
}

#[test]
fn a_table_with_a_row_for_every_degree_gives_the_same_track() {
    let (coarse, times) = (boat_scenario("boat_reach"), grid(30.0, 10));
    let mut fine = coarse.clone();
    for rows in [&mut fine.parameters.sail_drag_coeffs, &mut fine.parameters.rudder_areas] {
        *rows = table(
            &(-180..=180).map(f64::from).map(|angle| [angle, rows.even(angle)]).collect::<Vec<_>>(),
        );
    }
    assert_agree("every degree", &track(&fine, &times), &track(&coarse, &times), 1e-9);
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn any_boat_with_jumps_is_the_limit_of_small_steps(scenario in any_boat(true)) {
        assert_is_the_limit_of_small_steps(&scenario, 6.0);
    }
}

#[test]
fn a_steep_rise_in_a_table_comes_close_to_a_jump() {
    let mut jump = run_with_lift(0.6, 2.0);
    jump.parameters.inertia = 2e4;
    let mut steep = jump.clone();
    steep.parameters.sail_lift_coeffs =
        table(&[[0.0, 0.0], [1e-5, 0.6], [20.0, 1.0], [180.0, 0.6]]);
    assert_agree("steep", &track(&steep, &[20.0]), &track(&jump, &[20.0]), 1e-5);
}

fn one_of(values: &'static [f64]) -> impl Strategy<Value = f64> + Clone {
    prop::sample::select(values)
}

proptest! {
    #![proptest_config(seeded(300))]

    /// Round numbers put flows exactly on rows, on jumps and at rest, often several at once.
    #[test]
    fn round_numbers_never_stall_the_solver(
        mut scenario in any_boat(true),
        [wind, current, velocity] in prop::array::uniform3((one_of(&[0.0, 0.0, 2.0, -2.0, 6.0]), one_of(&[0.0, 0.0, 0.0, 2.0]))),
        [heading_deg, sail_deg, rudder_deg] in prop::array::uniform3(one_of(&[0.0, 180.0, -180.0, 90.0, 45.0])),
        dist in one_of(&[0.0, 0.5]),
    ) {
        let vector = |(x, y)| Vector2::new(x, y);
        (scenario.parameters.sail_dist, scenario.parameters.rudder_dist) = (dist, 2.0 * dist);
        scenario.initial = boat::PlanarState { heading: heading_deg.to_radians(), velocity: vector(velocity), ..Default::default() };
        change_inputs(&mut scenario, |inputs| *inputs = boat::BoatInputs { wind: vector(wind), current: vector(current), sail_deg, rudder_deg });
        prop_assert!(track(&scenario, &[20.0]).iter().all(|value| value.is_finite()));
    }
}
