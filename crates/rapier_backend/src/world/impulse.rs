//! Joint states between impulse joints, where only the bodies have a state.

use std::f64::consts::TAU;

use model::{Motion, State};

use super::connection::{Connection, moving};
use super::convert::{real, widen};
use super::rapier::prelude::{PhysicsWorld, Pose, Rotation, Vector};

/// Places and launches every body from its parent, which `connections` must list before it.
pub(super) fn write(world: &mut PhysicsWorld, connections: &[Connection], state: &State) {
    let bodies = &mut world.bodies;
    for joint in connections {
        let axis = joint.axis(bodies);
        let (displacement, slide, turn) = match joint.dof {
            None => (Pose::IDENTITY, Vector::ZERO, Vector::ZERO),
            Some(dof) => {
                let position = real(state.positions[dof.index]);
                let rate = axis * real(state.velocities[dof.index]);
                match dof.motion {
                    Motion::Slide => {
                        (Pose::from_translation(Vector::X * position), rate, Vector::ZERO)
                    }
                    Motion::Turn => (
                        Pose::from_rotation(Rotation::from_rotation_x(position)),
                        Vector::ZERO,
                        rate,
                    ),
                }
            }
        };
        let parent = &bodies[joint.parent];
        let world_from_joint = parent.position() * joint.parent_from_joint * displacement;
        let anchor = world_from_joint.translation;
        let (anchor_velocity, angvel) =
            (parent.velocity_at_point(anchor) + slide, parent.angvel() + turn);
        let child = &mut bodies[joint.child];
        child.set_position(world_from_joint * joint.child_from_joint.inverse(), true);
        child.set_angvel(angvel, true);
        child.set_linvel(anchor_velocity + angvel.cross(child.center_of_mass() - anchor), true);
    }
}

/// `positions` must hold those of the step before, which tell how many turns each hinge has made.
pub(super) fn read(
    world: &PhysicsWorld,
    connections: &[Connection],
    positions: &mut [f64],
    velocities: &mut [f64],
) {
    let bodies = &world.bodies;
    for (joint, dof) in moving(connections) {
        let (parent, child) = (&bodies[joint.parent], &bodies[joint.child]);
        let axis = joint.axis(bodies);
        let displacement = (parent.position() * joint.parent_from_joint)
            .inv_mul(&(child.position() * joint.child_from_joint));
        (positions[dof.index], velocities[dof.index]) = match dof.motion {
            Motion::Slide => {
                let anchor = joint.anchor(bodies);
                let relative = child.velocity_at_point(anchor) - parent.velocity_at_point(anchor);
                (widen(displacement.translation.x), widen(axis.dot(relative)))
            }
            Motion::Turn => {
                let rate = widen(axis.dot(child.angvel() - parent.angvel()));
                let angle =
                    2.0 * widen(displacement.rotation.x).atan2(widen(displacement.rotation.w));
                let expected = positions[dof.index] + rate * widen(world.integration_parameters.dt);
                (angle + TAU * ((expected - angle) / TAU).round(), rate)
            }
        };
    }
}
