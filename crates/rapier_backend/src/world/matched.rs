//! The matched profile: one Rapier body for each body of the model.

use backend::EngineError;
use model::mechanism::{Body, Joint};
use model::{Mechanism, Motion, PrincipalInertia};
use nalgebra::{Isometry3, UnitQuaternion, UnitVector3, Vector3};

use super::convert::{pose, real};
use super::rapier::prelude::{
    FixedJointBuilder, GenericJoint, GenericJointBuilder, JointAxesMask, Pose, RigidBodyBuilder,
    RigidBodyHandle,
};
use super::{Dof, Scene};

use crate::Loaded;
use crate::overrides::{COLLIDERS, MOUNTS};
use crate::settings::{Joints, Settings};

pub(crate) fn load_matched(mechanism: &Mechanism, settings: &Settings) -> Loaded {
    let floating_base = mechanism.coordinates().floating_base();
    let first_moving = usize::from(!floating_base);
    if settings.joints == Joints::Impulse || mechanism.joints().is_empty() {
        mechanism.bodies()[first_moving..].iter().try_for_each(check_can_move_alone)?;
    }

    let mut scene = Scene::new(settings.joints);
    COLLIDERS.record(&mut scene.setup, "none");
    let root = if floating_base { RigidBodyBuilder::dynamic() } else { RigidBodyBuilder::fixed() };
    let mut handles = vec![scene.sets.bodies.insert(root)];
    scene.free_base = floating_base.then_some(handles[0]);
    let mounts = settings.mounts(mechanism.joints().len());
    for (index, joint) in mechanism.joints().iter().enumerate() {
        let child = scene.sets.bodies.insert(RigidBodyBuilder::dynamic());
        let dof = Dof { index, motion: joint.motion(), zero: 0.0 };
        let (mut parent, mut data) = (handles[joint.parent], generic_joint(joint));
        if mounts && joint.motion() == Motion::Turn && scene.sets.bodies[parent].is_dynamic() {
            parent = add_mount(&mut scene, parent, std::mem::take(&mut data.local_frame1));
        }
        scene.connect(parent, child, data, Some(dof));
        handles.push(child);
    }
    for (body, &handle) in mechanism.bodies().iter().zip(&handles) {
        scene.set_mass(handle, &body.name, &body.mass_properties);
        if let Some(share) = body.gravity_compensation().filter(|&share| share != 0.0) {
            scene.sets.bodies[handle].set_gravity_scale(real(1.0 - share), false);
        }
    }
    scene.into_simulation(mechanism, mechanism.joints(), settings)
}

/// Outside a multibody, Rapier moves a body by its inverse mass, and takes zero for infinite.
fn check_can_move_alone(body: &Body) -> Result<(), EngineError> {
    let moments = PrincipalInertia::of(&body.mass_properties.inertia).moments;
    if body.mass_properties.mass > 0.0 && moments.min() > 4.0 * f64::EPSILON * moments.max() {
        return Ok(());
    }
    Err(EngineError::Unsupported(format!(
        "link `{}` has a mass or a principal moment that is not positive, which Rapier allows \
         only between multibody joints",
        body.name
    )))
}

/// Welds a massless body to `parent`, with its centre of mass at a hinge.
///
/// Rapier's implicit Coriolis matrix has a false term at each hinge on a moving parent, in
/// proportion to the hinge's distance from that parent's centre of mass.
fn add_mount(scene: &mut Scene, parent: RigidBodyHandle, at: Pose) -> RigidBodyHandle {
    let mount = scene.sets.bodies.insert(RigidBodyBuilder::dynamic());
    let weld = FixedJointBuilder::new().local_frame1(at);
    scene.connect(parent, mount, weld.into(), None);
    MOUNTS.record(&mut scene.setup, "a massless body, welded to it at the hinge");
    mount
}

fn generic_joint(joint: &Joint) -> GenericJoint {
    let locked = match joint.motion() {
        Motion::Turn => JointAxesMask::LOCKED_REVOLUTE_AXES,
        Motion::Slide => JointAxesMask::LOCKED_PRISMATIC_AXES,
    };
    let child_from_joint = Isometry3::from_parts(Vector3::zeros().into(), x_onto(&joint.axis));
    GenericJointBuilder::new(locked)
        .local_frame1(pose(&(joint.parent_from_joint * child_from_joint)))
        .local_frame2(pose(&child_from_joint))
        .build()
}

/// A rotation that takes x to `axis`. Rapier's own, the shortest, loses half its digits near ±x.
fn x_onto(axis: &UnitVector3<f64>) -> UnitQuaternion<f64> {
    let y = Vector3::ith(axis.iamin(), 1.0).cross(axis).normalize();
    UnitQuaternion::from_basis_unchecked(&[**axis, y, axis.cross(&y)])
}
