//! Mass properties that Rapier holds exactly.

use model::PrincipalInertia;

use super::Scene;
use super::convert::{real, rotation, vector, widen};
use super::multibody::Slot;
use super::rapier::prelude::{
    FixedJoint, MassProperties, Real, RigidBodyAdditionalMassProps, RigidBodyBuilder,
    RigidBodyHandle, Vector,
};
use crate::inertia::padding;
use crate::overrides::{INERTIA, ROOT_FRAME};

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
        if let (true, Some(padding)) = (in_multibody, padding(&inertia, widen(Real::EPSILON))) {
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

    /// Moves the frame of a free multibody's root to its centre of mass.
    pub(super) fn center_free_root(&mut self) {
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
}
