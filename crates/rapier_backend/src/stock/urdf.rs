//! The robot as `rapier3d-urdf` imports it.

use std::path::Path;

use backend::{Cause, EngineError, ImportFault};
use model::mechanism::Link;
use model::{Feature, Geometry, Mechanism, RobotFile, ShapeRole};
use rapier3d::prelude::{InteractionGroups, JointAxesMask, RigidBodyHandle};
use rapier3d_urdf::{
    UrdfJoint, UrdfLinkHandle, UrdfLoaderOptions, UrdfMultibodyOptions, UrdfRobot, urdf_rs,
};

use crate::overrides::{COLLIDERS, CONTACTS, FIXED_ROOT, LIMITS, SQUEEZE};
use crate::settings::{Joints, Settings};
use crate::single::world::{Connection, Dof, Scene};
use crate::{Loaded, description, features};

pub(super) fn load(robot: &RobotFile, text: &str, settings: &Settings) -> Loaded {
    // As the importer reads it, which mends some forms before urdf-rs gets them.
    let parsed = UrdfRobot::from_str(text, UrdfLoaderOptions::default(), Path::new(""));
    let (_, mut file) = parsed.map_err(super::refusal)?;
    let mechanism = &robot.mechanism;
    let (links, floating_base) =
        (mechanism.parts().links(), mechanism.coordinates().floating_base());
    let by_hand = features::set_by_hand(robot, settings)?;
    let mut scene = Scene::new(settings.joints);
    scene.advice = description::advice_for(mechanism);
    let options = loader_options(&mut scene, floating_base, settings);
    take_floating_joint(&mut scene, &mut file);
    let mut imported = import(&file, options.clone());
    let loses_root = !imported.links.iter().any(|link| {
        link.body.is_dynamic() && file.links[link.urdf_link_index].name == links[0].name
    }) || imported.links.iter().any(|link| link.body.is_fixed());
    if settings.fixes(Cause::Kinematics) || (floating_base && loses_root) {
        SQUEEZE.record(&mut scene.setup, false);
        let options = UrdfLoaderOptions { squeeze_empty_fixed_links: false, ..options };
        imported = import(&file, options);
    }
    if !robot.in_text.has(Feature::PositionLimits) {
        clear_limits(&mut scene, &mut imported);
    }

    let names: Vec<&str> =
        imported.links.iter().map(|link| file.links[link.urdf_link_index].name.as_str()).collect();
    let bodies = insert(&mut scene, imported, |joint| dof(joint, &file, mechanism));
    check_joints_survive(&scene, mechanism)?;
    let body_of = |name: &str| names.iter().position(|&own| own == name).map(|at| bodies[at]);
    if floating_base {
        let name = &links[0].name;
        scene.free_base = Some(body_of(name).ok_or_else(|| removed(None, name))?);
    }
    if settings.fixes(Cause::Inertia) {
        super::set_declared_masses(&mut scene, links, body_of);
    } else {
        note_meshes(&mut scene, links);
    }
    scene.into_simulation(mechanism, &by_hand, settings)
}

fn loader_options(
    scene: &mut Scene,
    floating_base: bool,
    settings: &Settings,
) -> UrdfLoaderOptions {
    let mut options = UrdfLoaderOptions::default();
    if !floating_base {
        options.make_roots_fixed = true;
        FIXED_ROOT.record(&mut scene.setup, true);
    }
    if settings.fixes(Cause::Inertia) {
        options.create_colliders_from_collision_shapes = false;
        COLLIDERS.record(&mut scene.setup, "none");
    } else {
        options.collider_blueprint.collision_groups = InteractionGroups::none();
        CONTACTS.record(&mut scene.setup, "none");
    }
    options
}

fn import(file: &urdf_rs::Robot, options: UrdfLoaderOptions) -> UrdfRobot {
    // The folder is for meshes, which the importer is built without.
    UrdfRobot::from_robot(file, options, Path::new(""))
}

/// The base is then freed as any other.
fn take_floating_joint(scene: &mut Scene, file: &mut urdf_rs::Robot) {
    let floats = |joint: &urdf_rs::Joint| joint.joint_type == urdf_rs::JointType::Floating;
    if let Some(joint) = file.joints.iter().position(floats).map(|at| file.joints.remove(at)) {
        file.links.retain(|link| link.name != joint.parent.link);
        let name = joint.name;
        scene.setup.notes.push(format!("The floating joint `{name}` was replaced by a free base."));
    }
}

/// Which of the robot's moving joints this is. The importer may have merged several into it.
fn dof(joint: &UrdfJoint, file: &urdf_rs::Robot, mechanism: &Mechanism) -> Option<Dof> {
    let name = &file.joints[joint.source_urdf_joint_index()].name;
    let index = mechanism.joints().iter().position(|moving| moving.name == *name)?;
    Some(Dof { index, motion: mechanism.joints()[index].motion(), zero: 0.0 })
}

fn clear_limits(scene: &mut Scene, imported: &mut UrdfRobot) {
    for joint in imported.joints.iter_mut().filter(|joint| !joint.joint.limit_axes.is_empty()) {
        joint.joint.limit_axes = JointAxesMask::empty();
        LIMITS.record(&mut scene.setup, "none");
    }
}

/// Inserts the robot the importer's own way, and returns the body of each of its links.
fn insert(
    scene: &mut Scene,
    imported: UrdfRobot,
    dof: impl Fn(&UrdfJoint) -> Option<Dof>,
) -> Vec<RigidBodyHandle> {
    let joints = imported.joints.clone();
    let sets = &mut scene.sets;
    let (bodies, colliders) = (&mut sets.bodies, &mut sets.colliders);
    let links: Vec<UrdfLinkHandle> = match scene.joints {
        Joints::Impulse => {
            imported.insert_using_impulse_joints(bodies, colliders, &mut sets.impulse_joints).links
        }
        Joints::Multibody => {
            let (set, options) = (&mut sets.multibody_joints, UrdfMultibodyOptions::default());
            imported.insert_using_multibody_joints(bodies, colliders, set, options).links
        }
    };
    scene.connections.extend(joints.iter().map(|joint| {
        Connection::new(links[joint.link1].body, links[joint.link2].body, &joint.joint, dof(joint))
    }));
    links.iter().map(|link| link.body).collect()
}

fn check_joints_survive(scene: &Scene, mechanism: &Mechanism) -> Result<(), EngineError> {
    let kept: Vec<usize> =
        scene.connections.iter().filter_map(|joint| Some(joint.dof?.index)).collect();
    match (0..mechanism.joints().len()).find(|index| !kept.contains(index)) {
        Some(lost) => {
            Err(removed(Some(&mechanism.joints()[lost].name), &mechanism.bodies()[lost + 1].name))
        }
        None => Ok(()),
    }
}

/// A link, with the joint that carries it unless it is the root.
fn removed(joint: Option<&str>, link: &str) -> EngineError {
    let part = joint.map_or(format!("the root link `{link}`"), |it| format!("joint `{it}`"));
    let mut fault = ImportFault::new(format!(
        "Rapier's importer removes {part}, as it does where a link has neither mass nor shape"
    ));
    (fault.joint, fault.link) = (joint.map(Into::into), Some(link.into()));
    fault.fix = Some(format!("Give link `{link}` an <inertial>."));
    EngineError::Import(fault.into())
}

fn note_meshes(scene: &mut Scene, links: &[Link]) {
    let meshes = links
        .iter()
        .flat_map(|link| link.shapes_for(ShapeRole::Collision))
        .filter(|shape| matches!(shape.geometry, Geometry::Mesh { .. }))
        .count();
    if meshes > 0 {
        scene.setup.notes.push(format!(
            "Collision meshes left out: {meshes}. The importer reads none without an optional \
             feature, and gives its colliders no mass."
        ));
    }
}
