//! Newton's and Euler's laws, body by body in the world frame, to hold a step against.

use model::{BodyTree, Motion, State, Urdf};
use nalgebra::Vector3;

use crate::support::{Trial, distance};

/// Of a body's origin, in the world frame.
#[derive(Clone, Copy, Default)]
struct BodyMotion {
    spin: Vector3<f64>,
    spin_rate: Vector3<f64>,
    acceleration: Vector3<f64>,
}

impl BodyMotion {
    fn acceleration_at(&self, arm: &Vector3<f64>) -> Vector3<f64> {
        self.acceleration + self.spin_rate.cross(arm) + self.spin.cross(&self.spin.cross(arm))
    }
}

/// The largest force or torque by which the engine's first step breaks the laws of motion.
pub(crate) fn imbalance(spec: &str, urdf: &Urdf, trial: &Trial) -> f64 {
    let after = trial.end(spec, urdf, 1);
    let tree = BodyTree::from(&urdf.robot);
    let base = trial.state.base.unwrap_or_default();
    let poses = tree.poses(base.world_from_base(), &trial.state.positions);
    let origin = |body: usize| poses[body].translation.vector;
    let axis = |joint: usize| poses[joint + 1].rotation * *tree.joints[joint].axis;

    let mut motions = vec![base_motion(trial, &after)];
    for (index, joint) in tree.joints.iter().enumerate() {
        let parent = motions[joint.parent];
        let speed = trial.state.velocities[index];
        let rate = axis(index) * speed;
        let change = axis(index) * (after.velocities[index] - speed) / trial.conditions.timestep;
        let acceleration = parent.acceleration_at(&(origin(index + 1) - origin(joint.parent)));
        let mut child = BodyMotion { acceleration, ..parent };
        if joint.motion == Motion::Turn {
            child.spin += rate;
            child.spin_rate += change + parent.spin.cross(&rate);
        } else {
            child.acceleration += change + 2.0 * parent.spin.cross(&rate);
        }
        motions.push(child);
    }

    // The force on each body, and the torque about its origin.
    let mut loads = Vec::new();
    for (index, (body, motion)) in tree.bodies.iter().zip(&motions).enumerate() {
        let mass = body.mass_properties.transformed(&poses[index]);
        let arm = mass.center_of_mass - origin(index);
        let force = mass.mass * (motion.acceleration_at(&arm) - trial.conditions.gravity);
        let euler =
            mass.inertia * motion.spin_rate + motion.spin.cross(&(mass.inertia * motion.spin));
        loads.push((force, euler + arm.cross(&force)));
    }
    let (mut needed, mut applied) = (Vec::new(), Vec::new());
    for (index, joint) in tree.joints.iter().enumerate().rev() {
        let (force, torque) = loads[index + 1];
        needed.push(axis(index).dot(if joint.motion == Motion::Turn { &torque } else { &force }));
        let speed = after.velocities[index];
        applied.push(
            trial.input.efforts[index] - joint.damping * speed - joint.friction * speed.signum(),
        );
        loads[joint.parent].0 += force;
        loads[joint.parent].1 += torque + (origin(index + 1) - origin(joint.parent)).cross(&force);
    }
    if trial.state.base.is_some() {
        let wrench = &trial.input.base_wrench;
        needed.extend(loads[0].0.iter().chain(&loads[0].1));
        applied.extend(wrench.force.iter().chain(&wrench.torque));
    }
    distance(needed, applied)
}

fn base_motion(trial: &Trial, after: &State) -> BodyMotion {
    let (before, after) = (trial.state.base.unwrap_or_default(), after.base.unwrap_or_default());
    BodyMotion {
        spin: before.angular_velocity,
        spin_rate: (after.angular_velocity - before.angular_velocity) / trial.conditions.timestep,
        acceleration: (after.velocity - before.velocity) / trial.conditions.timestep,
    }
}
