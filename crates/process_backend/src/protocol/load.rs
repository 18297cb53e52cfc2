//! A robot as an adapter gets it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{self, Path};

use model::mechanism::{Body, Joint};
use model::{Motion, PrincipalInertia, RobotFile};
use nalgebra::UnitQuaternion;
use serde::Serialize;

#[derive(Serialize)]
pub(crate) struct Load<'a> {
    name: &'a str,
    floating_base: bool,
    bodies: Vec<BodyEntry>,
    joints: Vec<JointEntry>,
    urdf: UrdfEntry<'a>,
}

#[derive(Serialize)]
struct BodyEntry {
    name: String,
    mass: f64,
    center_of_mass: [f64; 3],
    inertia: [[f64; 3]; 3],
    principal_moments: [f64; 3],
    principal_axes: [f64; 4],
}

#[derive(Serialize)]
struct JointEntry {
    name: String,
    kind: &'static str,
    parent: usize,
    position: [f64; 3],
    orientation: [f64; 4],
    axis: [f64; 3],
    damping: f64,
    friction: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    armature: Option<f64>,
}

#[derive(Serialize)]
struct UrdfEntry<'a> {
    path: String,
    text: &'a str,
    meshes: BTreeMap<&'a str, Option<Cow<'a, str>>>,
}

impl<'a> From<&'a RobotFile> for Load<'a> {
    fn from(robot: &'a RobotFile) -> Self {
        let mechanism = &robot.mechanism;
        let path = path::absolute(&robot.path).unwrap_or_else(|_| robot.path.clone());
        let meshes = robot.meshes.iter();
        let meshes =
            meshes.map(|mesh| (&*mesh.filename, mesh.path.as_deref().map(Path::to_string_lossy)));
        Self {
            name: &mechanism.parts().name,
            floating_base: mechanism.coordinates().floating_base(),
            bodies: mechanism.bodies().iter().map(BodyEntry::from).collect(),
            joints: mechanism.joints().iter().map(JointEntry::from).collect(),
            urdf: UrdfEntry {
                path: path.to_string_lossy().into_owned(),
                text: &robot.text,
                meshes: meshes.collect(),
            },
        }
    }
}

impl From<&Body> for BodyEntry {
    fn from(Body { name, mass_properties, .. }: &Body) -> Self {
        let PrincipalInertia { moments, body_from_principal, .. } =
            PrincipalInertia::of(&mass_properties.inertia);
        Self {
            name: name.clone(),
            mass: mass_properties.mass,
            center_of_mass: mass_properties.center_of_mass.into(),
            inertia: mass_properties.inertia.into(),
            principal_moments: moments.into(),
            principal_axes: wxyz(&body_from_principal),
        }
    }
}

impl From<&Joint> for JointEntry {
    fn from(joint: &Joint) -> Self {
        Self {
            name: joint.name.clone(),
            kind: if joint.motion() == Motion::Turn { "revolute" } else { "prismatic" },
            parent: joint.parent,
            position: joint.parent_from_joint.translation.vector.into(),
            orientation: wxyz(&joint.parent_from_joint.rotation),
            axis: joint.axis.into_inner().into(),
            damping: joint.damping,
            friction: joint.friction,
            armature: (joint.armature != 0.0).then_some(joint.armature),
        }
    }
}

fn wxyz(rotation: &UnitQuaternion<f64>) -> [f64; 4] {
    [rotation.w, rotation.i, rotation.j, rotation.k]
}
