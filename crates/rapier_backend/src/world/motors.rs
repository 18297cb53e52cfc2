//! Servos and effort limits, as the motors of multibody joints.

use model::Targets;
use model::mechanism::Joint;

use super::connection::Dof;
use super::convert::{real, widen};
use super::multibody::Slot;
use super::rapier::prelude::{MotorModel, MultibodyJointSet, PhysicsWorld};

/// Rapier takes a motor whose h²·stiffness + h·damping is at most half of this for a rigid one.
const LEAST_GAIN: f64 = 2e-20;

/// Stands in for a kp of zero. It pulls on nothing, yet lets the target carry an effort.
const LEAST_STIFFNESS: f64 = 1e-20;

/// A joint's motor.
#[derive(Debug, Clone, Copy)]
pub(super) struct Motor {
    dof: Dof,
    slot: Slot,
    kp: f64,
    kd: f64,
    clamped: bool,
    model: MotorModel,
}

impl Motor {
    pub(super) fn fit(
        set: &mut MultibodyJointSet,
        dof: Dof,
        slot: Slot,
        joint: &Joint,
        model: MotorModel,
    ) -> Self {
        let data = &mut slot.joint_mut(set).data;
        data.set_motor_model(dof.axis(), model);
        if let Some(limit) = joint.effort_clamp {
            data.set_motor_max_force(dof.axis(), real(limit));
        }
        Self { dof, slot, kp: joint.kp, kd: joint.kd, clamped: joint.effort_clamp.is_some(), model }
    }

    /// `max_force` clamps the motor alone, so the effort must be a part of it to be clamped too.
    pub(super) fn carries_effort_of(&self, dof: Dof) -> bool {
        self.clamped && self.model == MotorModel::ForceBased && self.dof.index == dof.index
    }

    /// Sets the gains and the targets, and wakes the joint if they change.
    pub(super) fn command(&self, world: &mut PhysicsWorld, targets: &Targets, efforts: &[f64]) {
        let (index, axis) = (self.dof.index, self.dof.axis());
        let solver = &world.integration_parameters;
        let substep = widen(solver.dt) / solver.num_solver_iterations as f64;
        let stiffness = self.kp.max(LEAST_STIFFNESS);
        let damping = self.kd.max(LEAST_GAIN / substep.min(1.0) - substep * stiffness);
        let (mut position, velocity) =
            (targets.positions[index] - self.dof.zero, targets.velocities[index]);
        if self.model == MotorModel::ForceBased {
            // Rapier moves the target on at the target velocity during a step, and ours is held.
            position -= substep * velocity;
        }
        if self.carries_effort_of(self.dof) {
            // A motor has no feed-forward term, but effort + kp·target is kp·(target + effort / kp).
            position += efforts[index] / stiffness;
        }

        let data = &mut self.slot.joint_mut(&mut world.multibody_joints).data;
        let before = data.motors[axis as usize];
        data.set_motor(axis, real(position), real(velocity), real(stiffness), real(damping));
        if data.motors[axis as usize] != before {
            for link in self.slot.multibody(&world.multibody_joints).links() {
                world.bodies[link.rigid_body_handle()].wake_up(true);
            }
        }
    }
}
