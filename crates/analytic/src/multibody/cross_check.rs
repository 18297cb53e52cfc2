//! Inverse dynamics and the mass matrix, straight from the [`BodyTree`].
//!
//! These share no code with the articulated-body algorithm, and work in other frames, so that
//! agreement between the three means something.

use model::{BodyJoint, BodyTree, MassProperties, Motion, State};
use nalgebra::{DMatrix, Isometry3, Vector3};

type Vec3 = Vector3<f64>;

/// One body's terms in the recursive Newton–Euler algorithm, in its own frame.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct NewtonEuler {
    parent_from_body: Isometry3<f64>,
    angular_velocity: Vec3,
    angular_acceleration: Vec3,
    /// Of the origin, less gravity.
    acceleration: Vec3,
    force: Vec3,
    torque: Vec3,
}

impl NewtonEuler {
    fn acceleration_at(&self, point: &Vec3) -> Vec3 {
        let spin = &self.angular_velocity;
        self.acceleration + self.angular_acceleration.cross(point) + spin.cross(&spin.cross(point))
    }

    /// The motion of a child that its joint holds still.
    fn carrying(&self, parent_from_body: Isometry3<f64>) -> Self {
        let into_body = parent_from_body.rotation.inverse();
        Self {
            parent_from_body,
            angular_velocity: into_body * self.angular_velocity,
            angular_acceleration: into_body * self.angular_acceleration,
            acceleration: into_body * self.acceleration_at(&parent_from_body.translation.vector),
            ..Self::default()
        }
    }

    fn add_joint_motion(&mut self, joint: &BodyJoint, velocity: f64, acceleration: f64) {
        let swept = self.angular_velocity.cross(&joint.axis) * velocity;
        match joint.motion {
            Motion::Turn => {
                self.angular_velocity += *joint.axis * velocity;
                self.angular_acceleration += *joint.axis * acceleration + swept;
            }
            Motion::Slide => self.acceleration += *joint.axis * acceleration + swept * 2.0,
        }
    }

    fn find_forces(&mut self, own: &MassProperties) {
        self.force = self.acceleration_at(&own.center_of_mass) * own.mass;
        self.torque = own.inertia * self.angular_acceleration
            + self.angular_velocity.cross(&(own.inertia * self.angular_velocity))
            + own.center_of_mass.cross(&self.force);
    }
}

/// Writes the generalised forces that give these accelerations. `bodies` is scratch space.
pub(super) fn inverse_dynamics(
    tree: &BodyTree,
    gravity: &Vec3,
    state: &State,
    accelerations: &[f64],
    bodies: &mut Vec<NewtonEuler>,
    forces: &mut [f64],
) {
    let first_joint = forces.len() - tree.joints.len();
    let base = state.base.unwrap_or_default();
    let mut root = NewtonEuler { acceleration: -gravity, ..NewtonEuler::default() };
    if state.base.is_some() {
        root.angular_velocity = base.angular_velocity;
        root.acceleration += Vec3::from_column_slice(&accelerations[..3]);
        root.angular_acceleration = Vec3::from_column_slice(&accelerations[3..6]);
    }
    bodies.clear();
    bodies.push(root.carrying(Isometry3::from_parts(Vec3::zeros().into(), base.orientation)));
    for (index, joint) in tree.joints.iter().enumerate() {
        let mut body =
            bodies[joint.parent].carrying(joint.parent_from_child(state.positions[index]));
        body.add_joint_motion(joint, state.velocities[index], accelerations[first_joint + index]);
        bodies.push(body);
    }
    for (terms, body) in bodies.iter_mut().zip(&tree.bodies) {
        terms.find_forces(&body.mass_properties);
    }
    for (index, joint) in tree.joints.iter().enumerate().rev() {
        let NewtonEuler { parent_from_body: pose, force, torque, .. } = bodies[index + 1];
        forces[first_joint + index] =
            joint.axis.dot(if joint.motion == Motion::Turn { &torque } else { &force });
        let (parent, force) = (&mut bodies[joint.parent], pose * force);
        parent.force += force;
        parent.torque += pose * torque + pose.translation.vector.cross(&force);
    }
    if state.base.is_some() {
        forces[..3].copy_from_slice((base.orientation * bodies[0].force).as_slice());
        forces[3..6].copy_from_slice((base.orientation * bodies[0].torque).as_slice());
    }
}

/// One generalised coordinate: a line in the world, and the body that moves about or along it.
struct Freedom {
    motion: Motion,
    axis: Vec3,
    through: Vec3,
    body: usize,
    /// The next freedom towards the world.
    carrier: Option<usize>,
}

impl Freedom {
    /// The angular velocity, and the velocity at a point, for a unit rate.
    fn velocity_at(&self, point: &Vec3) -> (Vec3, Vec3) {
        match self.motion {
            Motion::Turn => (self.axis, self.axis.cross(&(point - self.through))),
            Motion::Slide => (Vec3::zeros(), self.axis),
        }
    }
}

/// The mass matrix, by the composite-rigid-body algorithm.
pub(super) fn mass_matrix(tree: &BodyTree, state: &State) -> DMatrix<f64> {
    let orientation = state.base.unwrap_or_default().orientation;
    let poses =
        tree.poses(Isometry3::from_parts(Vec3::zeros().into(), orientation), &state.positions);
    let mut composites: Vec<_> = (tree.bodies.iter().zip(&poses))
        .map(|(body, pose)| body.mass_properties.transformed(pose))
        .collect();
    for (index, joint) in tree.joints.iter().enumerate().rev() {
        composites[joint.parent] = composites[joint.parent].welded_to(&composites[index + 1]);
    }
    let freedoms = freedoms(tree, &poses, state.base.is_some());
    let mut matrix = DMatrix::zeros(freedoms.len(), freedoms.len());
    for (row, freedom) in freedoms.iter().enumerate() {
        let MassProperties { mass, center_of_mass, inertia } = &composites[freedom.body];
        let (spin, velocity) = freedom.velocity_at(center_of_mass);
        let (angular, linear) = (inertia * spin, velocity * *mass);
        for column in std::iter::successors(Some(row), |&inner| freedoms[inner].carrier) {
            let (spin, velocity) = freedoms[column].velocity_at(center_of_mass);
            matrix[(row, column)] = spin.dot(&angular) + velocity.dot(&linear);
            matrix[(column, row)] = matrix[(row, column)];
        }
    }
    matrix
}

fn freedoms(tree: &BodyTree, poses: &[Isometry3<f64>], floating_base: bool) -> Vec<Freedom> {
    let first_joint: usize = if floating_base { 6 } else { 0 };
    let of_base = (0..first_joint).map(|index| Freedom {
        motion: if index < 3 { Motion::Slide } else { Motion::Turn },
        axis: Vec3::ith(index % 3, 1.0),
        through: Vec3::zeros(),
        body: 0,
        carrier: index.checked_sub(1),
    });
    let of_joints = tree.joints.iter().enumerate().map(|(index, joint)| Freedom {
        motion: joint.motion,
        axis: poses[index + 1] * *joint.axis,
        through: poses[index + 1].translation.vector,
        body: index + 1,
        carrier: (first_joint + joint.parent).checked_sub(1),
    });
    of_base.chain(of_joints).collect()
}
