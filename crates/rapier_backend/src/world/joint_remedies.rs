//! Damping, friction and stiffness, for both kinds of joint.

use std::f64::consts::PI;

use model::mechanism::Joint;

use super::Scene;
use super::connection::moving;
use super::convert::real;
use super::multibody::Slot;
use super::rapier::prelude::{
    GenericJointBuilder, JointAxesMask, MotorModel, Real, SpringCoefficients,
};
use crate::overrides::{DAMPING, FRICTION, MOTORS, SOFTNESS, STABILIZATION};
use crate::settings::Joints;

/// A gain or a frequency that is infinite at any step, yet leaves f32 room to compute with it.
const RIGID: Real = 1e30;
/// Likewise where the damping ratio, which Rapier squares, must grow with the frequency.
const RIGID_HERTZ: Real = 1e12;

/// The time in which an impulse joint closes a gap, in s. Closing it within each step would turn
/// the round-off of a position into an acceleration of ε/h², and never closing it drains energy.
const CLOSING_TIME: Real = 0.02;

impl Scene {
    pub(super) fn set_damping(&mut self, declared: &[Joint]) {
        match self.joints {
            Joints::Multibody => self.set_multibody_damping(declared),
            Joints::Impulse => {
                self.parameters.num_internal_stabilization_iterations = 0;
                STABILIZATION.record(&mut self.setup, 0);
                self.add_brakes(declared, |joint| (real(joint.damping), Real::MAX));
            }
        }
    }

    pub(super) fn set_friction(&mut self, declared: &[Joint]) {
        match self.joints {
            Joints::Multibody => self.set_multibody_friction(declared),
            Joints::Impulse => self.add_brakes(declared, |joint| (RIGID, real(joint.friction))),
        }
    }

    fn set_multibody_damping(&mut self, declared: &[Joint]) {
        let joints = &mut self.sets.multibody_joints;
        for joint in &self.connections {
            Slot::of(joints, joint.child).multibody_mut(joints).damping_mut().fill(0.0);
        }
        for (joint, dof) in moving(&self.connections) {
            let slot = Slot::of(joints, joint.child);
            slot.multibody_mut(joints).damping_mut()[slot.offset] =
                real(declared[dof.index].damping);
        }
        DAMPING.record(&mut self.setup, "as declared");
    }

    fn set_multibody_friction(&mut self, declared: &[Joint]) {
        let joints = &mut self.sets.multibody_joints;
        let mut rubbing = 0;
        for (joint, dof) in moving(&self.connections) {
            let friction = real(declared[dof.index].friction);
            if friction > 0.0 {
                let slot = Slot::of(joints, joint.child);
                slot.multibody_mut(joints).frictions_mut()[slot.offset] = friction;
                slot.joint_mut(joints).data.softness.natural_frequency = RIGID;
                FRICTION.record(&mut self.setup, "as declared");
                SOFTNESS.record(&mut self.setup, format_args!("{RIGID:e} Hz"));
                rubbing += 1;
            }
        }
        self.coupled |= rubbing > 1;
    }

    /// A spring this stiff and this damped does not give, and corrects drift at a set rate.
    pub(super) fn stiffen_impulse_joints(&mut self) {
        let damping_ratio = real(PI) * RIGID_HERTZ * CLOSING_TIME;
        for (_, joint) in self.sets.impulse_joints.iter_mut() {
            joint.data.softness = SpringCoefficients::new(RIGID_HERTZ, damping_ratio);
        }
        SOFTNESS.record(&mut self.setup, format_args!("rigid, closing gaps over {CLOSING_TIME} s"));
        self.coupled |= self.connections.len() > 1;
    }

    /// Adds a motor that aims for rest, with a gain and a largest force, wherever both are positive.
    ///
    /// Each is on a joint of its own that locks nothing, since a joint has one motor an axis.
    fn add_brakes(&mut self, declared: &[Joint], brake: impl Fn(&Joint) -> (Real, Real)) {
        let before = self.sets.impulse_joints.len();
        for (joint, dof) in moving(&self.connections) {
            let (gain, largest_force) = brake(&declared[dof.index]);
            if gain > 0.0 && largest_force > 0.0 {
                let axis = dof.axis();
                let motor = GenericJointBuilder::new(JointAxesMask::empty())
                    .local_frame1(joint.parent_from_joint)
                    .local_frame2(joint.child_from_joint)
                    .motor_model(axis, MotorModel::ForceBased)
                    .motor_velocity(axis, 0.0, gain)
                    .motor_max_force(axis, largest_force);
                self.sets.impulse_joints.insert(joint.parent, joint.child, motor, true);
            }
        }
        if self.sets.impulse_joints.len() > before {
            MOTORS.record(&mut self.setup, "force-based, aiming for rest");
            self.coupled = true;
        }
    }
}
