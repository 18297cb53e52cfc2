//! Newton's and Euler's laws, body by body in the world frame, to hold a step against.
//!
//! Generalised vectors list a free base's linear and angular parts, then the joints.

use model::{BodyTree, Motion, State, Urdf};
use nalgebra::{DVector, Vector3};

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
    imbalance_if_implicit(spec, urdf, trial, 0.0)
}

/// The same, with the Coriolis forces carried linearly over this share of the step.
pub(crate) fn imbalance_if_implicit(spec: &str, urdf: &Urdf, trial: &Trial, share: f64) -> f64 {
    let tree = BodyTree::from(&urdf.robot);
    let after = trial.end(spec, urdf, 1);
    let before = velocities(&trial.state);
    let change = velocities(&after) - &before;
    let needed = |velocity| needed(&tree, trial, &velocity, &(&change / trial.conditions.timestep));
    // The forces are quadratic in the velocities, so a central difference is their derivative.
    let growth = (needed(&before + &change) - needed(&before - &change)) / 2.0;
    let needed = needed(before) + share * growth;

    let wrench = trial.state.base.map(|_| trial.input.base_wrench);
    let on_base = wrench.iter().flat_map(|wrench| wrench.force.iter().chain(&wrench.torque));
    let on_joints = tree.joints.iter().zip(&trial.input.efforts).zip(&after.velocities).map(
        |((joint, effort), speed)| effort - joint.damping * speed - joint.friction * speed.signum(),
    );
    distance(needed.iter().copied(), on_base.copied().chain(on_joints))
}

fn velocities(state: &State) -> DVector<f64> {
    let base =
        state.base.iter().flat_map(|base| base.velocity.iter().chain(&base.angular_velocity));
    base.chain(&state.velocities).copied().collect::<Vec<_>>().into()
}

/// The generalised force that gives an acceleration, at the trial's pose and under its gravity.
fn needed(
    tree: &BodyTree,
    trial: &Trial,
    velocity: &DVector<f64>,
    acceleration: &DVector<f64>,
) -> DVector<f64> {
    let first_joint = velocity.len() - tree.joints.len();
    let base = trial.state.base.unwrap_or_default();
    let poses = tree.poses(base.world_from_base(), &trial.state.positions);
    let axis = |joint: usize| poses[joint + 1].rotation * *tree.joints[joint].axis;
    let origin = |body: usize| poses[body].translation.vector;
    let reach = |joint: usize| origin(joint + 1) - origin(tree.joints[joint].parent);

    let mut motions = vec![trial.state.base.map_or_else(BodyMotion::default, |_| BodyMotion {
        spin: velocity.fixed_rows::<3>(3).into(),
        spin_rate: acceleration.fixed_rows::<3>(3).into(),
        acceleration: acceleration.fixed_rows::<3>(0).into(),
    })];
    for (index, joint) in tree.joints.iter().enumerate() {
        let parent = motions[joint.parent];
        let [rate, change] =
            [velocity, acceleration].map(|all| axis(index) * all[first_joint + index]);
        let mut child =
            BodyMotion { acceleration: parent.acceleration_at(&reach(index)), ..parent };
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
        let gyroscopic = motion.spin.cross(&(mass.inertia * motion.spin));
        loads.push((force, mass.inertia * motion.spin_rate + gyroscopic + arm.cross(&force)));
    }
    let mut needed = DVector::zeros(velocity.len());
    for (index, joint) in tree.joints.iter().enumerate().rev() {
        let (force, torque) = loads[index + 1];
        let along = if joint.motion == Motion::Turn { torque } else { force };
        needed[first_joint + index] = axis(index).dot(&along);
        loads[joint.parent].0 += force;
        loads[joint.parent].1 += torque + reach(index).cross(&force);
    }
    if first_joint > 0 {
        needed.fixed_rows_mut::<3>(0).copy_from(&loads[0].0);
        needed.fixed_rows_mut::<3>(3).copy_from(&loads[0].1);
    }
    needed
}
