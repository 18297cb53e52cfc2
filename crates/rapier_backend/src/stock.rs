//! The stock profile: the robot as `rapier3d-urdf` imports it.

use std::path::Path;

use backend::{Cause, EngineError};
use model::mechanism::Link;
use model::{Feature, Geometry, Mechanism, RobotFile, ShapeRole};
use rapier3d::prelude::{InteractionGroups, JointAxesMask, RigidBodyHandle};
use rapier3d_urdf::{
    UrdfJoint, UrdfLinkHandle, UrdfLoaderOptions, UrdfMultibodyOptions, UrdfRobot, urdf_rs,
};

use crate::overrides::{COLLIDERS, CONTACTS, FIXED_ROOT, LIMITS, SQUEEZE};
use crate::settings::{Joints, Settings};
use crate::single::world::{Connection, Dof, Scene};
use crate::{Loaded, features};

pub(crate) fn load(robot: &RobotFile, settings: &Settings) -> Loaded {
    let mechanism = &robot.mechanism;
    let (links, floating_base) =
        (mechanism.parts().links(), mechanism.coordinates().floating_base());
    let by_hand = features::set_by_hand(robot, settings)?;
    let mut scene = Scene::new(settings.joints);
    let options = loader_options(&mut scene, floating_base, settings);
    let (mut imported, file) = import(&robot.text, options.clone())?;
    let loses_root = !imported.links.iter().any(|link| {
        link.body.is_dynamic() && file.links[link.urdf_link_index].name == links[0].name
    }) || imported.links.iter().any(|link| link.body.is_fixed());
    if settings.fixes(Cause::Kinematics) || (floating_base && loses_root) {
        SQUEEZE.record(&mut scene.setup, false);
        let options = UrdfLoaderOptions { squeeze_empty_fixed_links: false, ..options };
        (imported, _) = import(&robot.text, options)?;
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
        scene.free_base = Some(body_of(name).ok_or_else(|| removed("the root link", name))?);
    }
    if settings.fixes(Cause::Inertia) {
        for link in links {
            if let Some(body) = link.inertial.and(body_of(&link.name)) {
                scene.set_mass(body, &link.name, &link.mass_properties());
            }
        }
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

fn import(
    text: &str,
    options: UrdfLoaderOptions,
) -> Result<(UrdfRobot, urdf_rs::Robot), EngineError> {
    // The folder is for meshes, which the importer is built without.
    UrdfRobot::from_str(text, options, Path::new("")).map_err(|error| {
        EngineError::Failed(format!("Rapier's importer refuses the file: {error}"))
    })
}

/// Which of the robot's moving joints this is. The importer may have merged several into it.
fn dof(joint: &UrdfJoint, file: &urdf_rs::Robot, mechanism: &Mechanism) -> Option<Dof> {
    let name = &file.joints[joint.source_urdf_joint_index()].name;
    let index = mechanism.joints().iter().position(|moving| moving.name == *name)?;
    Some(Dof { index, motion: mechanism.joints()[index].motion() })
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
        Some(lost) => Err(removed("joint", &mechanism.joints()[lost].name)),
        None => Ok(()),
    }
}

fn removed(kind: &str, name: &str) -> EngineError {
    EngineError::Unsupported(format!(
        "Rapier's importer removes {kind} `{name}`, as it does where a link has neither mass nor \
         shape; give the link an <inertial>"
    ))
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
