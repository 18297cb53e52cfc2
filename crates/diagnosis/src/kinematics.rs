//! How each body moves at a sample, and what a load on one body asks of each dof.

use model::{MassProperties, Mechanism, Motion, State, Wrench};
use nalgebra::{Isometry3, Vector3};

/// A body's motion in the world frame, at the body's origin.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct BodyMotion {
    pub world_from_body: Isometry3<f64>,
    /// Of the joint that carries it.
    pub axis: Vector3<f64>,
    pub velocity: Vector3<f64>,
    pub spin: Vector3<f64>,
    pub acceleration: Vector3<f64>,
    pub spin_rate: Vector3<f64>,
}

impl BodyMotion {
    pub(crate) fn origin(&self) -> Vector3<f64> {
        self.world_from_body.translation.vector
    }

    /// Of the point at `arm` from the origin.
    pub(crate) fn velocity_at(&self, arm: &Vector3<f64>) -> Vector3<f64> {
        self.velocity + self.spin.cross(arm)
    }

    /// Of the point at `arm` from the origin.
    pub(crate) fn acceleration_at(&self, arm: &Vector3<f64>) -> Vector3<f64> {
        self.acceleration + self.spin_rate.cross(arm) + self.spin.cross(&self.spin.cross(arm))
    }

    /// From the origin to the centre of a mass that is given in the body's frame.
    pub(crate) fn arm_to(&self, mass: &MassProperties) -> Vector3<f64> {
        self.world_from_body.rotation * mass.center_of_mass
    }

    /// A mass's inertia tensor times a vector of the world frame.
    pub(crate) fn inertia_times(&self, mass: &MassProperties, by: &Vector3<f64>) -> Vector3<f64> {
        let rotation = &self.world_from_body.rotation;
        rotation * (mass.inertia * rotation.inverse_transform_vector(by))
    }
}

/// The motion of every body of a mechanism.
pub(crate) fn body_motions(
    mechanism: &Mechanism,
    state: &State,
    accelerations: &[f64],
) -> Vec<BodyMotion> {
    let mut motions = Vec::with_capacity(mechanism.bodies().len());
    let (of_base, accelerations) = state.coordinates().split(accelerations);
    motions.push(state.base.zip(of_base).map_or_else(
        BodyMotion::default,
        |(base, [acceleration, spin_rate])| BodyMotion {
            world_from_body: base.world_from_base(),
            axis: Vector3::zeros(),
            velocity: base.velocity,
            spin: base.angular_velocity,
            acceleration,
            spin_rate,
        },
    ));
    for (index, joint) in mechanism.joints().iter().enumerate() {
        let parent = motions[joint.parent];
        let world_from_body =
            parent.world_from_body * joint.parent_from_child(state.positions[index]);
        let arm = world_from_body.translation.vector - parent.origin();
        let axis = world_from_body.rotation * *joint.axis;
        let mut body = BodyMotion {
            world_from_body,
            axis,
            velocity: parent.velocity_at(&arm),
            acceleration: parent.acceleration_at(&arm),
            ..parent
        };
        let (rate, change) = (axis * state.velocities[index], axis * accelerations[index]);
        match joint.motion() {
            Motion::Turn => {
                body.spin += rate;
                body.spin_rate += change + parent.spin.cross(&rate);
            }
            Motion::Slide => {
                body.velocity += rate;
                body.acceleration += change + 2.0 * parent.spin.cross(&rate);
            }
        }
        motions.push(body);
    }
    motions
}

/// Adds the generalised forces of a wrench about a body's origin.
pub(crate) fn add_load(
    mechanism: &Mechanism,
    motions: &[BodyMotion],
    body: usize,
    load: &Wrench,
    forces: &mut [f64],
) {
    let (base, joints) = forces.split_at_mut(forces.len() - mechanism.joints().len());
    let torque_about = |other: &BodyMotion| {
        load.torque + (motions[body].origin() - other.origin()).cross(&load.force)
    };
    for joint in mechanism.carriers(body) {
        let carrier = &motions[joint + 1];
        joints[joint] += carrier.axis.dot(&match mechanism.joints()[joint].motion() {
            Motion::Turn => torque_about(carrier),
            Motion::Slide => load.force,
        });
    }
    let torque = torque_about(&motions[0]);
    for (total, part) in base.iter_mut().zip(load.force.iter().chain(&torque)) {
        *total += part;
    }
}
