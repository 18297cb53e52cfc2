//! A boat, which engines know as a free body without gravity, under a wrench.

use std::f64::consts::TAU;
use std::sync::Arc;

use analytic::Solution;
use analytic::boat::Forces;
use analytic::multibody::Dynamics;
use model::mechanism::{Builder, Link};
use model::scenario::RobotScenario;
use model::{
    BaseState, BoatScenario, Clock, Inertial, Input, PlanarState, Schedule, State, States,
    TorqueLaw,
};
use nalgebra::{Isometry3, Matrix3, Rotation2, UnitQuaternion, Vector3};
use results::record::{Part, Quantity, ScenarioRecord};
use results::{BoatScene, Coordinate, Unit};

use super::{Controller, Solved, System, Tabulator, coordinate};
use crate::fingerprint::set;

pub(crate) struct Boat {
    scenario: BoatScenario,
    hull: RobotScenario,
}

impl Boat {
    pub(crate) fn new(scenario: BoatScenario) -> Self {
        // The inertia is the same about every axis, so nothing couples yaw to roll or pitch.
        let inertial = Inertial {
            mass: scenario.parameters.mass,
            link_from_inertial: Isometry3::identity(),
            tensor: Matrix3::identity() * scenario.parameters.inertia,
        };
        let mut parts = Builder::new("boat", Link::new("hull", Some(inertial)));
        parts.floating_base = true;
        let (robot, inputs) = (Arc::new(parts.build().into()), Schedule::constant(Input::zero(0)));
        let hull = RobotScenario::new(robot, Vector3::zeros(), lifted(&scenario.initial), inputs);
        Self { scenario, hull }
    }
}

impl System for Boat {
    fn setting(&self) -> &RobotScenario {
        &self.hull
    }

    fn is_open_loop(&self) -> bool {
        false
    }

    fn controller(&self, clock: Clock) -> Controller<'_> {
        let forces = Forces::new(&self.scenario);
        Box::new(move |step, row, input| {
            let state = flattened(row.first_chunk().map(BaseState::from_row), 0.0);
            let load = forces.at(&state, self.scenario.inputs.at(clock.time(step)));
            input.base_wrench.force = (Rotation2::new(state.heading) * load.force).push(0.0);
            input.base_wrench.torque = Vector3::z() * load.torque;
            step + 1
        })
    }

    fn solve(&self, since: f64, start: &State, times: &[f64]) -> Solved {
        let mut rest = self.scenario.clone();
        if since > 0.0 {
            (rest.initial, rest.inputs) = (flattened(start.base, 0.0), rest.inputs.since(since));
        }
        let Solution { states: planar, position_errors, velocity_errors, method, warnings } =
            analytic::boat::solve(&rest, times)?;
        let mut states = States::of(&start.coordinates());
        planar.iter().for_each(|state| states.push(&lifted(state)));
        Ok(Solution { states, position_errors, velocity_errors, method, warnings })
    }

    fn columns(&self) -> Vec<String> {
        let state = ["x", "y", "heading", "vx", "vy", "yaw_rate"].into_iter();
        state.chain(["force_x", "force_y", "torque", "energy"]).map(String::from).collect()
    }

    fn coordinates(&self) -> Vec<Coordinate> {
        let heading = coordinate("heading", "yaw_rate", Unit::Rad);
        vec![coordinate("x", "vx", Unit::M), coordinate("y", "vy", Unit::M), heading]
    }

    fn tabulator(&self) -> Tabulator<'_> {
        let mut dynamics = Dynamics::of(&self.hull.robot.mechanism);
        let (forces, mut seen_at, mut seen) =
            (Forces::new(&self.scenario), 0.0, self.scenario.initial);
        Box::new(move |time, _, state, row| {
            let guess = seen.heading + seen.yaw_rate * (time - seen_at);
            (seen_at, seen) = (time, flattened(state.base, guess));
            let load = forces.at(&seen, self.scenario.inputs.at(time));
            let PlanarState { position, heading, velocity, yaw_rate } = seen;
            row.extend([position.x, position.y, heading, velocity.x, velocity.y, yaw_rate]);
            let energy = dynamics.energy(&self.hull.gravity, state).total();
            row.extend([load.force.x, load.force.y, load.torque, energy]);
        })
    }

    fn describe(&self, record: &mut ScenarioRecord) {
        let BoatScenario { parameters: boat, torque_law, inputs, .. } = &self.scenario;
        let weather = inputs.rows().iter().map(|(time, at)| {
            [*time, at.wind.x, at.wind.y, at.current.x, at.current.y, at.sail_deg, at.rudder_deg]
        });
        let weather: Vec<_> = weather.collect();
        for (quantity, values) in [
            (Quantity::Mass, &[boat.mass][..]),
            (Quantity::Inertia, &[boat.inertia]),
            (Quantity::AirDensity, &[boat.air_density]),
            (Quantity::WaterDensity, &[boat.water_density]),
            (Quantity::SailDist, &[boat.sail_dist]),
            (Quantity::RudderDist, &[boat.rudder_dist]),
            (Quantity::CrossProductTorque, &[f64::from(*torque_law == TorqueLaw::CrossProduct)]),
            (Quantity::SailLiftCoeffs, boat.sail_lift_coeffs.rows().as_flattened()),
            (Quantity::SailDragCoeffs, boat.sail_drag_coeffs.rows().as_flattened()),
            (Quantity::SailAreas, boat.sail_areas.rows().as_flattened()),
            (Quantity::RudderDragCoeffs, boat.rudder_drag_coeffs.rows().as_flattened()),
            (Quantity::RudderAreas, boat.rudder_areas.rows().as_flattened()),
            (Quantity::BoatInputs, weather.as_flattened()),
        ] {
            set(record, &Part::Boat, quantity, values);
        }
        record.boat = Some(BoatScene { inputs: weather });
    }
}

fn lifted(planar: &PlanarState) -> State {
    let base = BaseState {
        position: planar.position.push(0.0),
        orientation: UnitQuaternion::from_axis_angle(&Vector3::z_axis(), planar.heading),
        velocity: planar.velocity.push(0.0),
        angular_velocity: Vector3::z() * planar.yaw_rate,
    };
    State { base: Some(base), positions: Vec::new(), velocities: Vec::new() }
}

/// A quaternion has forgotten its whole turns, so the heading is the one nearest to a guess.
fn flattened(base: Option<BaseState>, heading_guess: f64) -> PlanarState {
    let base = base.unwrap_or_default();
    let heading = 2.0 * base.orientation.k.atan2(base.orientation.w);
    PlanarState {
        position: base.position.xy(),
        heading: heading + TAU * ((heading_guess - heading) / TAU).round(),
        velocity: base.velocity.xy(),
        yaw_rate: base.angular_velocity.z,
    }
}
