//! The remedies: all of them make the matched profile, and `fix=` applies one to stock.

use backend::Cause;
use model::Mechanism;
use model::mechanism::Joint;

use super::rapier::prelude::{Real, RigidBodyActivation};
use super::{Scene, multibody};
use crate::overrides::{ANGULAR_CAP, COUPLING_PASSES, LINEAR_CAP, SLEEP, SOLVER_PASSES, SUBSTEPS};
use crate::settings::{Joints, Settings};

/// Gauss-Seidel passes where constraints are coupled. Rapier never stops early.
const COUPLED_PASSES: usize = 200;

impl Scene {
    /// Applies those that do not depend on how the robot was built.
    pub(super) fn apply_remedies(&mut self, mechanism: &Mechanism, settings: &Settings) {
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
        if !self.connections.is_empty() {
            self.apply_joint_remedies(mechanism, settings);
        }
    }

    pub(super) fn set_passes(&mut self, joints: &[Joint], settings: &Settings) {
        let Some(passes) = settings.passes.or(self.coupled.then_some(COUPLED_PASSES)) else {
            return;
        };
        self.parameters.num_internal_pgs_iterations = passes;
        SOLVER_PASSES.record(&mut self.setup, passes);
        if joints.iter().any(|joint| joint.coupling.is_some()) {
            self.parameters.num_internal_stabilization_iterations = passes;
            COUPLING_PASSES.record(&mut self.setup, passes);
        }
    }

    fn apply_joint_remedies(&mut self, mechanism: &Mechanism, settings: &Settings) {
        let sets = &mut self.sets;
        multibody::update_poses(&mut sets.multibody_joints, &mut sets.bodies, &self.connections);
        if self.joints == Joints::Impulse && !settings.stock {
            self.stiffen_impulse_joints();
        }
        if settings.fixes(Cause::Damping) {
            self.set_damping(mechanism.joints());
        }
        if settings.fixes(Cause::Friction) {
            self.set_friction(mechanism.joints());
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
}
