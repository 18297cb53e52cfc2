//! The remedies: all of them make the matched profile, and `fix=` applies one to stock.

use backend::Cause;
use model::{BodyJoint, BodyTree, Motion};

use super::Scene;
use super::connection::moving;
use super::convert::{real, rotation, vector, widen};
use super::multibody::{self, Slot};
use super::rapier::prelude::{
    FixedJoint, GenericJointBuilder, JointAxesMask, JointAxis, MassProperties, MotorModel, Real,
    RigidBodyActivation, RigidBodyAdditionalMassProps, RigidBodyBuilder, RigidBodyHandle, Vector,
};
use crate::inertia::PrincipalInertia;
use crate::overrides::{
    ANGULAR_CAP, DAMPING, FRICTION, INERTIA, LINEAR_CAP, MOTORS, ROOT_FRAME, SLEEP, SOFTNESS,
    SOLVER_PASSES, STABILIZATION, SUBSTEPS,
};
use crate::settings::{Joints, Settings};

/// A stiffness that is infinite at any step, yet leaves f32 room to compute with it.
const RIGID: Real = 1e30;

/// Gauss-Seidel passes where constraints are coupled. Rapier never stops early.
const COUPLED_PASSES: usize = 200;

impl Scene {
    /// Gives a body its mass exactly. Its joints must be in place.
    pub(crate) fn set_mass(
        &mut self,
        body: RigidBodyHandle,
        name: &str,
        mass: &model::MassProperties,
    ) {
        if !self.sets.bodies[body].is_dynamic() {
            return;
        }
        let mut inertia = PrincipalInertia::of(&mass.inertia);
        let in_multibody = self.sets.multibody_joints.rigid_body_link(body).is_some();
        if let (true, Some(padding)) = (in_multibody, inertia.padding(widen(Real::EPSILON))) {
            inertia.moments.add_scalar_mut(padding);
            self.weld_inertia(body, -padding);
            self.setup.notes.push(format!(
                "Link `{name}` is too thin for Rapier to invert its tensor, so it is given as two \
                 welded bodies whose tensors add up to it."
            ));
        }
        let properties = MassProperties::with_principal_inertia_frame(
            vector(&mass.center_of_mass),
            real(mass.mass),
            vector(&inertia.moments),
            rotation(&inertia.body_from_principal),
        );
        self.sets.bodies[body].set_additional_mass_properties(properties, false);
        INERTIA.record(&mut self.setup, "with_principal_inertia_frame");
    }

    /// Welds on a massless body with the same moment about every axis.
    fn weld_inertia(&mut self, body: RigidBodyHandle, moment: f64) {
        let properties = MassProperties::new(Vector::ZERO, 0.0, Vector::splat(real(moment)));
        let welded = RigidBodyBuilder::dynamic().additional_mass_properties(properties);
        let welded = self.sets.bodies.insert(welded);
        self.connect(body, welded, FixedJoint::new().into(), None);
    }

    pub(super) fn apply_remedies(&mut self, tree: &BodyTree, settings: &Settings) {
        multibody::update_poses(
            &mut self.sets.multibody_joints,
            &mut self.sets.bodies,
            &self.connections,
        );
        if let Some(substeps) = settings.substeps {
            self.parameters.num_solver_iterations = substeps;
            SUBSTEPS.record(&mut self.setup, substeps);
        }
        if settings.fixes(Cause::Sleep) {
            self.keep_awake();
        }
        if settings.fixes(Cause::SpeedCap) {
            self.lift_speed_caps();
        }
        if settings.fixes(Cause::Kinematics) {
            self.center_free_root();
        }
        let (damping, friction) = (settings.fixes(Cause::Damping), settings.fixes(Cause::Friction));
        match self.joints {
            _ if self.connections.is_empty() => {}
            Joints::Multibody => {
                if damping {
                    self.set_multibody_damping(&tree.joints);
                }
                if friction {
                    self.set_multibody_friction(&tree.joints);
                }
            }
            Joints::Impulse => {
                if !settings.stock {
                    self.stiffen_impulse_joints();
                }
                if damping {
                    self.parameters.num_internal_stabilization_iterations = 0;
                    STABILIZATION.record(&mut self.setup, 0);
                    self.add_brakes(&tree.joints, |joint| (real(joint.damping), Real::MAX));
                }
                if friction {
                    self.add_brakes(&tree.joints, |joint| (RIGID, real(joint.friction)));
                }
            }
        }
    }

    fn keep_awake(&mut self) {
        for (_, body) in self.sets.bodies.iter_mut() {
            *body.activation_mut() = RigidBodyActivation::cannot_sleep();
        }
        SLEEP.record(&mut self.setup, false);
    }

    fn lift_speed_caps(&mut self) {
        self.parameters.normalized_max_linear_velocity = Real::MAX;
        LINEAR_CAP.record(&mut self.setup, "none");
        for (_, body) in self.sets.bodies.iter_mut() {
            body.set_allow_fast_rotation(true);
        }
        ANGULAR_CAP.record(&mut self.setup, true);
    }

    /// Moves the frame of a free multibody's root to its centre of mass.
    fn center_free_root(&mut self) {
        let joints = &mut self.sets.multibody_joints;
        let Some(root) = self.free_base.filter(|&root| joints.rigid_body_link(root).is_some())
        else {
            return;
        };
        let body = &mut self.sets.bodies[root];
        let Some(&RigidBodyAdditionalMassProps::MassProps(mut mass)) =
            body.mass_properties().additional_local_mprops.as_deref()
        else {
            return;
        };
        self.base_origin = -std::mem::take(&mut mass.local_com);
        body.set_additional_mass_properties(mass, false);
        for &collider in body.colliders() {
            let collider = &mut self.sets.colliders[collider];
            let place =
                collider.position_wrt_parent().map_or(Vector::ZERO, |pose| pose.translation);
            collider.set_translation_wrt_parent(place + self.base_origin);
        }
        for joint in self.connections.iter_mut().filter(|joint| joint.parent == root) {
            joint.parent_from_joint.translation += self.base_origin;
            Slot::of(joints, joint.child).joint_mut(joints).data.local_frame1 =
                joint.parent_from_joint;
        }
        ROOT_FRAME.record(&mut self.setup, "its centre of mass");
    }

    fn set_multibody_damping(&mut self, declared: &[BodyJoint]) {
        let joints = &mut self.sets.multibody_joints;
        for joint in &self.connections {
            Slot::of(joints, joint.child).multibody_mut(joints).damping_mut().fill(0.0);
        }
        for (joint, freedom) in moving(&self.connections) {
            let slot = Slot::of(joints, joint.child);
            slot.multibody_mut(joints).damping_mut()[slot.offset] =
                real(declared[freedom.index].damping);
        }
        DAMPING.record(&mut self.setup, "as declared");
    }

    fn set_multibody_friction(&mut self, declared: &[BodyJoint]) {
        let joints = &mut self.sets.multibody_joints;
        let mut rubbing = 0;
        for (joint, freedom) in moving(&self.connections) {
            let friction = real(declared[freedom.index].friction);
            if friction > 0.0 {
                let slot = Slot::of(joints, joint.child);
                slot.multibody_mut(joints).frictions_mut()[slot.offset] = friction;
                slot.joint_mut(joints).data.softness.natural_frequency = RIGID;
                FRICTION.record(&mut self.setup, "as declared");
                SOFTNESS.record(&mut self.setup, format_args!("{RIGID:e} Hz"));
                rubbing += 1;
            }
        }
        if rubbing > 1 {
            self.solve_coupled_constraints();
        }
    }

    fn stiffen_impulse_joints(&mut self) {
        for (_, joint) in self.sets.impulse_joints.iter_mut() {
            joint.data.softness.natural_frequency = RIGID;
        }
        SOFTNESS.record(&mut self.setup, format_args!("{RIGID:e} Hz"));
        if self.connections.len() > 1 {
            self.solve_coupled_constraints();
        }
    }

    /// Adds a motor that aims for rest, with a gain and a largest force, wherever both are positive.
    ///
    /// Each is on a joint of its own that locks nothing, since a joint has one motor an axis.
    fn add_brakes(&mut self, declared: &[BodyJoint], brake: impl Fn(&BodyJoint) -> (Real, Real)) {
        let before = self.sets.impulse_joints.len();
        for (joint, freedom) in moving(&self.connections) {
            let (gain, largest_force) = brake(&declared[freedom.index]);
            if gain > 0.0 && largest_force > 0.0 {
                let axis = match freedom.motion {
                    Motion::Turn => JointAxis::AngX,
                    Motion::Slide => JointAxis::LinX,
                };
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
            self.solve_coupled_constraints();
        }
    }

    fn solve_coupled_constraints(&mut self) {
        self.parameters.num_internal_pgs_iterations = COUPLED_PASSES;
        SOLVER_PASSES.record(&mut self.setup, COUPLED_PASSES);
    }
}
