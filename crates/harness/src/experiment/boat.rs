//! A boat as engines know it: a free body under a wrench.

use std::f64::consts::TAU;

use analytic::boat::Load;
use analytic::{ReferenceError, Solution};
use model::{
    BaseState, BoatParameters, BoatScenario, Inertial, Layout, Link, PlanarState, Robot, State,
    States, Urdf, Wrench,
};
use nalgebra::{Isometry3, Matrix3, Rotation2, UnitQuaternion, Vector3};

/// The inertia is the same about every axis, so nothing couples yaw to roll or pitch.
pub(super) fn hull(boat: &BoatParameters) -> Urdf {
    let inertial = Inertial {
        mass: boat.mass,
        link_from_inertial: Isometry3::identity(),
        tensor: Matrix3::identity() * boat.inertia,
    };
    let hull = Link { name: "hull".into(), inertial: Some(inertial), ..Link::default() };
    Urdf::from_robot(Robot { name: "boat".into(), links: vec![hull], joints: Vec::new() })
}

pub(super) fn lifted(planar: &PlanarState) -> State {
    let base = BaseState {
        position: planar.position.push(0.0),
        orientation: UnitQuaternion::from_axis_angle(&Vector3::z_axis(), planar.heading),
        velocity: planar.velocity.push(0.0),
        angular_velocity: Vector3::z() * planar.yaw_rate,
    };
    State { base: Some(base), positions: Vec::new(), velocities: Vec::new() }
}

/// A quaternion has forgotten its whole turns, so the heading is the one nearest to a guess.
pub(super) fn flattened(base: &BaseState, heading_guess: f64) -> PlanarState {
    let heading = 2.0 * base.orientation.k.atan2(base.orientation.w);
    PlanarState {
        position: base.position.xy(),
        heading: heading + TAU * ((heading_guess - heading) / TAU).round(),
        velocity: base.velocity.xy(),
        yaw_rate: base.angular_velocity.z,
    }
}

pub(super) fn world_wrench(load: &Load, heading: f64) -> Wrench {
    Wrench {
        force: (Rotation2::new(heading) * load.force).push(0.0),
        torque: Vector3::z() * load.torque,
    }
}

pub(super) fn solve(
    boat: &BoatScenario,
    times: &[f64],
) -> Result<Solution<States>, ReferenceError> {
    let Solution { states: planar, position_errors, velocity_errors, method, warnings } =
        analytic::boat::solve(boat, times)?;
    let mut states = States::new(Layout { floating_base: true, joints: 0 });
    planar.iter().for_each(|state| states.push(&lifted(state)));
    Ok(Solution { states, position_errors, velocity_errors, method, warnings })
}
