//! Efforts and the base's wrench, as forces on bodies: Rapier has no generalised force to set.

use model::{Input, Motion, Wrench};

use super::Scene;
use super::base::FreeBase;
use super::connection::moving;
use super::convert::{real, vector};
use super::rapier::prelude::PhysicsWorld;

/// Whether the input pushes on anything.
pub(super) fn any(input: &Input) -> bool {
    input.base_wrench != Wrench::default() || input.efforts.iter().any(|&effort| effort != 0.0)
}

/// Rapier keeps forces from step to step, and clears them apart from torques.
pub(super) fn clear(world: &mut PhysicsWorld) {
    for (_, body) in world.bodies.iter_mut() {
        body.reset_forces(false);
        body.reset_torques(false);
    }
}

/// Leaves out the efforts that go through a motor.
pub(super) fn add_efforts(world: &mut PhysicsWorld, scene: &Scene, efforts: &[f64]) {
    let bodies = &mut world.bodies;
    for (joint, dof) in moving(&scene.connections) {
        if scene.motors.iter().any(|motor| motor.carries_effort_of(dof))
            || scene.actuators.iter().any(|own| own.carry_effort_of(dof.index))
        {
            continue;
        }
        let effort = joint.axis(bodies) * real(efforts[dof.index]);
        match dof.motion {
            Motion::Turn => {
                bodies[joint.child].add_torque(effort, true);
                bodies[joint.parent].add_torque(-effort, true);
            }
            Motion::Slide => {
                let anchor = joint.anchor(bodies);
                bodies[joint.child].add_force_at_point(effort, anchor, true);
                bodies[joint.parent].add_force_at_point(-effort, anchor, true);
            }
        }
    }
}

pub(super) fn add_wrench(world: &mut PhysicsWorld, base: &FreeBase, wrench: &Wrench) {
    let force = vector(&wrench.force);
    let torque_about_center = vector(&wrench.torque) - base.arm(world).cross(force);
    let body = &mut world.bodies[base.body];
    body.add_force(force, true);
    body.add_torque(torque_about_center, true);
}
