//! Boats to test with, and the model written a second time: in the global frame, with sines and
//! cosines, and with its own table look-up.

use std::f64::consts::{PI, TAU};

use analytic::boat::{
    self, BoatInputs, BoatScenario, BoatState, Degrees, LookupTable, PlanarState, Schedule,
    TorqueLaw,
};
use nalgebra::Vector2;
use proptest::prelude::*;

use crate::support::{boat_scenario, runge_kutta};

pub(crate) fn table(rows: &[[f64; 2]]) -> LookupTable {
    LookupTable::new(rows).unwrap()
}

pub(crate) fn row(state: &PlanarState) -> [f64; 6] {
    let PlanarState { position, heading, velocity, yaw_rate } = *state;
    [position.x, position.y, heading, velocity.x, velocity.y, yaw_rate]
}

pub(crate) fn track(scenario: &BoatScenario, times: &[f64]) -> Vec<f64> {
    boat::solve(scenario, times).unwrap().states.iter().flat_map(row).collect()
}

pub(crate) fn change_inputs(scenario: &mut BoatScenario, change: impl Fn(&mut BoatInputs)) {
    let mut rows = scenario.inputs.rows().to_vec();
    rows.iter_mut().for_each(|(_, inputs)| change(inputs));
    scenario.inputs = Schedule::from_rows(rows).unwrap();
}

/// The library's boat after `steps` steps that fill a duration.
pub(crate) fn stepped(scenario: &BoatScenario, duration: f64, steps: u32) -> BoatState {
    let timestep = duration / f64::from(steps);
    let parameters = boat::BoatParameters { timestep, ..scenario.parameters.clone() };
    let mut boat = BoatState::new(&parameters)
        .unwrap()
        .with_torque_law(scenario.torque_law)
        .with_state(&scenario.initial);
    for step in 0..steps {
        let inputs = scenario.inputs.at((f64::from(step) + 0.5) * timestep);
        (boat.sail_orientation, boat.rudder_orientation) =
            (Degrees(inputs.sail_deg), Degrees(inputs.rudder_deg));
        boat.step(inputs.wind.into(), inputs.current.into());
    }
    boat
}

/// How far stepping ends from the true state.
pub(crate) fn stepping_error(scenario: &BoatScenario, duration: f64, steps: u32) -> f64 {
    let end = stepped(scenario, duration, steps).global();
    let got = [
        end.position.x,
        end.position.y,
        end.heading.0,
        end.velocity.x,
        end.velocity.y,
        end.yaw_rate,
    ];
    crate::support::distance(&got, &track(scenario, &[duration]))
}

fn look_up(table: &LookupTable, degrees: f64, mirror_sign: f64) -> f64 {
    let rows = table.rows();
    if rows[0][0] >= 0.0 && degrees < 0.0 {
        return mirror_sign * look_up(table, -degrees, mirror_sign);
    }
    let rise = |pair: &[[f64; 2]]| {
        (pair[1][1] - pair[0][1])
            * ((degrees - pair[0][0]) / (pair[1][0] - pair[0][0])).clamp(0.0, 1.0)
    };
    rows[0][1] + rows.windows(2).map(rise).sum::<f64>()
}

pub(crate) fn independent_track(
    scenario: &BoatScenario,
    times: &[f64],
    steps_per_interval: u32,
) -> Vec<f64> {
    let boat = &scenario.parameters;
    runge_kutta(
        row(&scenario.initial),
        times,
        steps_per_interval,
        |time, [_, _, heading, vx, vy, yaw_rate]| {
            let inputs = scenario.inputs.at(time);
            let sail = (Some(&boat.sail_lift_coeffs), &boat.sail_drag_coeffs, &boat.sail_areas);
            let rudder = (None, &boat.rudder_drag_coeffs, &boat.rudder_areas);
            let mut rates = [vx, vy, yaw_rate, 0.0, 0.0, 0.0];
            for (fluid, density, orientation, dist, (lifts, drags, areas)) in [
                (inputs.wind, boat.air_density, inputs.sail_deg, boat.sail_dist, sail),
                (inputs.current, boat.water_density, inputs.rudder_deg, boat.rudder_dist, rudder),
            ] {
                let (east, north) = (fluid.x - vx, fluid.y - vy);
                let (course, boom) = (north.atan2(east), heading + orientation.to_radians());
                let attack = (course - boom + PI).rem_euclid(TAU) - PI;
                let degrees = attack.to_degrees();
                let scale =
                    0.5 * density * (east * east + north * north) * look_up(areas, degrees, 1.0);
                let lift = scale * lifts.map_or(0.0, |lifts| look_up(lifts, degrees, -1.0));
                let drag = scale * look_up(drags, degrees, 1.0);
                let (fx, fy) = (
                    drag * course.cos() - lift * course.sin(),
                    drag * course.sin() + lift * course.cos(),
                );
                rates[3] += fx / boat.mass;
                rates[4] += fy / boat.mass;
                rates[5] += dist / boat.inertia
                    * match scenario.torque_law {
                        TorqueLaw::SineOfAttack => lift.hypot(drag) * attack.sin(),
                        TorqueLaw::CrossProduct => boom.cos() * fy - boom.sin() * fx,
                    };
            }
            rates
        },
    )
}

pub(crate) fn any_vector(size: f64) -> impl Strategy<Value = Vector2<f64>> {
    prop::array::uniform2(-size..size).prop_map(Vector2::from)
}

/// Symmetric or not. Unless it `may_jump`, it has `at_ends` at both ends.
fn any_table(
    values: std::ops::Range<f64>,
    at_ends: f64,
    may_jump: bool,
) -> impl Strategy<Value = LookupTable> {
    let rows = prop::collection::vec((-0.3..0.3, values), 3..8);
    (rows, prop::sample::select(&[0.0, -180.0])).prop_map(move |(rows, first)| {
        let last = rows.len() - 1;
        let rows = rows.iter().enumerate().map(|(index, &(shift, value))| {
            let is_end = index == 0 || index == last;
            let share = (index as f64 + if is_end { 0.0 } else { shift }) / last as f64;
            [first + (180.0 - first) * share, if is_end && !may_jump { at_ends } else { value }]
        });
        table(&rows.collect::<Vec<_>>())
    })
}

prop_compose! {
    /// Any tables, weather, helm and start. The inputs change at 2 s.
    pub(crate) fn any_boat(may_jump: bool)(
        lift in any_table(-1.2..1.2, 0.0, may_jump),
        drags in prop::array::uniform2(any_table(0.1..1.5, 0.2, may_jump).boxed()),
        areas in (any_table(10.0..20.0, 15.0, may_jump), any_table(0.2..0.8, 0.4, may_jump)),
        torque_law in prop::sample::select(&[TorqueLaw::SineOfAttack, TorqueLaw::CrossProduct]),
        (position, heading, velocity, yaw_rate) in (any_vector(9.0), -7.0..7.0, any_vector(2.0), -0.5..0.5),
        inputs in prop::collection::vec((any_vector(8.0), any_vector(1.0), -360.0..360.0, 120.0..240.0), 2),
    ) -> BoatScenario {
        let mut parameters = boat_scenario("boat_reach").parameters;
        parameters.sail_lift_coeffs = lift;
        [parameters.sail_drag_coeffs, parameters.rudder_drag_coeffs] = drags;
        (parameters.sail_areas, parameters.rudder_areas) = areas;
        let inputs = inputs.into_iter().map(|(wind, current, sail_deg, rudder_deg)| BoatInputs { wind, current, sail_deg, rudder_deg });
        BoatScenario {
            parameters,
            torque_law,
            initial: PlanarState { position, heading, velocity, yaw_rate },
            inputs: Schedule::from_rows([0.0, 2.0].into_iter().zip(inputs).collect()).unwrap(),
        }
    }
}
