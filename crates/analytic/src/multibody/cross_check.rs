//! Inverse dynamics and the mass matrix, straight from the [`Mechanism`].
//!
//! These share no code with the articulated-body algorithm, and work in other frames, so that
//! agreement between the three means something.

use model::mechanism::Joint;
use model::{BaseState, Feature, MassProperties, Mechanism, Motion, State};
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

    fn add_joint_motion(&mut self, joint: &Joint, velocity: f64, acceleration: f64) {
        let swept = self.angular_velocity.cross(&joint.axis) * velocity;
        match joint.motion() {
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
    mechanism: &Mechanism,
    gravity: &Vec3,
    state: &State,
    accelerations: &[f64],
    bodies: &mut Vec<NewtonEuler>,
    forces: &mut [f64],
) {
    let (of_base, of_joints) = mechanism.coordinates().split(accelerations);
    let (base_forces, efforts) = forces.split_at_mut(mechanism.coordinates().joint_dofs().start);
    let base = state.base.unwrap_or_default();
    let mut root = NewtonEuler { acceleration: -gravity, ..NewtonEuler::default() };
    if let Some([linear, angular]) = of_base {
        root.angular_velocity = base.angular_velocity;
        root.acceleration += linear;
        root.angular_acceleration = angular;
    }
    bodies.clear();
    bodies.push(root.carrying(Isometry3::from_parts(Vec3::zeros().into(), base.orientation)));
    for (index, joint) in mechanism.joints().iter().enumerate() {
        let mut body =
            bodies[joint.parent].carrying(joint.parent_from_child(state.positions[index]));
        body.add_joint_motion(joint, state.velocities[index], of_joints[index]);
        bodies.push(body);
    }
    for (terms, body) in bodies.iter_mut().zip(mechanism.bodies()) {
        terms.find_forces(&body.mass_properties);
    }
    if mechanism.has(Feature::GravityCompensation) {
        for ((terms, body), pose) in
            bodies.iter_mut().zip(mechanism.bodies()).zip(mechanism.poses(state))
        {
            let weight = pose.rotation.inverse() * gravity * body.weightless.mass;
            terms.force += weight;
            terms.torque += body.weightless.center_of_mass.cross(&weight);
        }
    }
    for (index, joint) in mechanism.joints().iter().enumerate().rev() {
        let NewtonEuler { parent_from_body: pose, force, torque, .. } = bodies[index + 1];
        efforts[index] = joint.armature * of_joints[index]
            + joint.axis.dot(if joint.motion() == Motion::Turn { &torque } else { &force });
        let (parent, force) = (&mut bodies[joint.parent], pose * force);
        parent.force += force;
        parent.torque += pose * torque + pose.translation.vector.cross(&force);
    }
    if state.base.is_some() {
        base_forces[..3].copy_from_slice((base.orientation * bodies[0].force).as_slice());
        base_forces[3..].copy_from_slice((base.orientation * bodies[0].torque).as_slice());
    }
}

/// One generalised coordinate: a line in the world, and the body that moves about or along it.
struct Dof {
    motion: Motion,
    axis: Vec3,
    through: Vec3,
    body: usize,
    /// The next one towards the world.
    carrier: Option<usize>,
}

impl Dof {
    /// The angular velocity, and the velocity at a point, for a unit rate.
    fn velocity_at(&self, point: &Vec3) -> (Vec3, Vec3) {
        match self.motion {
            Motion::Turn => (self.axis, self.axis.cross(&(point - self.through))),
            Motion::Slide => (Vec3::zeros(), self.axis),
        }
    }
}

/// The mass matrix, by the composite-rigid-body algorithm.
pub(super) fn mass_matrix(mechanism: &Mechanism, state: &State) -> DMatrix<f64> {
    let orientation = state.base.unwrap_or_default().orientation;
    let base = Some(BaseState { orientation, ..BaseState::default() });
    let poses = mechanism.poses(&State { base, ..state.clone() });
    let mut composites: Vec<_> = (mechanism.bodies().iter().zip(&poses))
        .map(|(body, pose)| body.mass_properties.transformed(pose))
        .collect();
    for (index, joint) in mechanism.joints().iter().enumerate().rev() {
        composites[joint.parent] = composites[joint.parent].welded_to(&composites[index + 1]);
    }
    let dofs = dofs(mechanism, &poses);
    let mut matrix = DMatrix::zeros(dofs.len(), dofs.len());
    for (row, dof) in dofs.iter().enumerate() {
        let MassProperties { mass, center_of_mass, inertia } = &composites[dof.body];
        let (spin, velocity) = dof.velocity_at(center_of_mass);
        let (angular, linear) = (inertia * spin, velocity * *mass);
        for column in std::iter::successors(Some(row), |&inner| dofs[inner].carrier) {
            let (spin, velocity) = dofs[column].velocity_at(center_of_mass);
            matrix[(row, column)] = spin.dot(&angular) + velocity.dot(&linear);
            matrix[(column, row)] = matrix[(row, column)];
        }
    }
    for (dof, joint) in mechanism.coordinates().joint_dofs().zip(mechanism.joints()) {
        matrix[(dof, dof)] += joint.armature;
    }
    matrix
}

fn dofs(mechanism: &Mechanism, poses: &[Isometry3<f64>]) -> Vec<Dof> {
    let first_joint = mechanism.coordinates().joint_dofs().start;
    let of_base = (0..first_joint).zip(mechanism.motions()).map(|(index, motion)| Dof {
        motion,
        axis: Vec3::ith(index % 3, 1.0),
        through: Vec3::zeros(),
        body: 0,
        carrier: index.checked_sub(1),
    });
    let of_joints = mechanism.joints().iter().enumerate().map(|(index, joint)| Dof {
        motion: joint.motion(),
        axis: poses[index + 1] * *joint.axis,
        through: poses[index + 1].translation.vector,
        body: index + 1,
        carrier: (first_joint + joint.parent).checked_sub(1),
    });
    of_base.chain(of_joints).collect()
}
