//! A robot as an adapter gets it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{self, Path};

use model::mechanism::{Body, Joint};
use model::{Feature, Motion, PrincipalInertia, RobotFile};
use nalgebra::UnitQuaternion;
use serde::Serialize;
use serde_json::{Value, json};

#[derive(Serialize)]
pub(crate) struct Load<'a> {
    name: &'a str,
    floating_base: bool,
    bodies: Vec<BodyEntry>,
    joints: Vec<JointEntry>,
    urdf: UrdfEntry<'a>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    features: Vec<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    enforced: Vec<&'static str>,
}

#[derive(Serialize)]
struct BodyEntry {
    name: String,
    mass: f64,
    center_of_mass: [f64; 3],
    inertia: [[f64; 3]; 3],
    principal_moments: [f64; 3],
    principal_axes: [f64; 4],
    #[serde(skip_serializing_if = "is_zero")]
    gravity_compensation: f64,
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
    #[serde(flatten)]
    features: BTreeMap<&'static str, Value>,
}

fn is_zero(value: &f64) -> bool {
    *value == 0.0
}

#[derive(Serialize)]
struct UrdfEntry<'a> {
    path: String,
    text: &'a str,
    meshes: BTreeMap<&'a str, Option<Cow<'a, str>>>,
}

impl<'a> Load<'a> {
    /// A stock importer is told only what it cannot take from the text.
    pub(crate) fn new(robot: &'a RobotFile, stock: bool) -> Self {
        let mechanism = &robot.mechanism;
        let joints = if stock { robot.joints_beyond_text() } else { mechanism.joints().into() };
        let path = path::absolute(&robot.path).unwrap_or_else(|_| robot.path.clone());
        let meshes = robot.meshes.iter();
        let meshes =
            meshes.map(|mesh| (&*mesh.filename, mesh.path.as_deref().map(Path::to_string_lossy)));
        Self {
            name: &mechanism.parts().name,
            floating_base: mechanism.coordinates().floating_base(),
            bodies: mechanism.bodies().iter().map(BodyEntry::from).collect(),
            features: mechanism.features().map(Feature::name).collect(),
            enforced: robot.in_text.features().map(Feature::name).collect(),
            joints: joints.iter().map(JointEntry::from).collect(),
            urdf: UrdfEntry {
                path: path.to_string_lossy().into_owned(),
                text: &robot.text,
                meshes: meshes.collect(),
            },
        }
    }
}

impl From<&Body> for BodyEntry {
    fn from(body @ Body { name, mass_properties, .. }: &Body) -> Self {
        let PrincipalInertia { moments, body_from_principal, .. } =
            PrincipalInertia::of(&mass_properties.inertia);
        Self {
            name: name.clone(),
            mass: mass_properties.mass,
            center_of_mass: mass_properties.center_of_mass.into(),
            inertia: mass_properties.inertia.into(),
            principal_moments: moments.into(),
            principal_axes: wxyz(&body_from_principal),
            gravity_compensation: body.gravity_compensation().unwrap_or_default(),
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
            features: features(joint),
        }
    }
}

/// The keys of the features that a joint has, and no others.
fn features(joint: &Joint) -> BTreeMap<&'static str, Value> {
    let mimic = joint
        .coupling
        .map(|it| json!({ "leader": it.leader, "multiplier": it.multiplier, "offset": it.offset }));
    // JSON has no infinity, and this is how SDFormat says that a side is open.
    let stops = joint.stops.map(|stops| stops.map(|stop| stop.clamp(-1e16, 1e16)));
    let keys = [
        (Feature::Armature, "armature", json!(joint.armature)),
        (Feature::Springs, "stiffness", json!(joint.stiffness)),
        (Feature::Springs, "spring_position", json!(joint.spring_position)),
        (Feature::Servos, "kp", json!(joint.kp)),
        (Feature::Servos, "kd", json!(joint.kd)),
        (Feature::EffortLimits, "effort_limit", json!(joint.effort_clamp)),
        (Feature::Mimic, "mimic", json!(mimic)),
        (Feature::SpeedLimits, "speed_limit", json!(joint.speed_cap)),
        (Feature::PositionLimits, "position_limits", json!(stops)),
    ];
    keys.into_iter().filter(|key| key.0.is_on(joint)).map(|(_, key, value)| (key, value)).collect()
}

fn wxyz(rotation: &UnitQuaternion<f64>) -> [f64; 4] {
    [rotation.w, rotation.i, rotation.j, rotation.k]
}
