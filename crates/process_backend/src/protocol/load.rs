//! A robot as an adapter gets it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{self, Path};

use model::mechanism::{Actuator, Body, Joint};
use model::{Feature, Format, Mechanism, Motion, PrincipalInertia, RobotFile, Verbatim};
use nalgebra::UnitQuaternion;
use serde::Serialize;
use serde_json::{Value, json};

/// Who makes the engine's model.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Maker {
    Adapter,
    Importer,
    User,
}

#[derive(Serialize)]
pub(crate) struct Load<'a> {
    name: &'a str,
    floating_base: bool,
    bodies: Vec<BodyEntry>,
    joints: Vec<JointEntry>,
    urdf: FileEntry<'a>,
    /// Only where the file is no URDF.
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<FileEntry<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    actuators: Vec<ActuatorEntry<'a>>,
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
struct ActuatorEntry<'a> {
    name: &'a str,
    role: &'static str,
    gears: &'a [(usize, f64)],
    gain: f64,
    bias: [f64; 3],
    control_range: Option<[f64; 2]>,
    force_range: Option<[f64; 2]>,
}

#[derive(Serialize, Clone)]
struct FileEntry<'a> {
    format: String,
    path: String,
    text: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<&'a str>,
    /// Only for the file as written.
    #[serde(skip_serializing_if = "Option::is_none")]
    encoding: Option<&'static str>,
    meshes: BTreeMap<&'a str, Option<Cow<'a, str>>>,
}

impl<'a> Load<'a> {
    /// A stock importer is told only what it cannot take from the text.
    pub(crate) fn new(robot: &'a RobotFile, maker: Maker, file: Option<&'a Verbatim>) -> Self {
        let (mechanism, stock) = (&robot.mechanism, maker == Maker::Importer);
        let joints = if stock { robot.joints_beyond_text() } else { mechanism.joints().into() };
        let path = path::absolute(&robot.path).unwrap_or_else(|_| robot.path.clone());
        let meshes = robot.meshes.iter();
        let meshes =
            meshes.map(|mesh| (&*mesh.filename, mesh.path.as_deref().map(Path::to_string_lossy)));
        let own = FileEntry {
            format: robot.format.name().to_lowercase(),
            path: path.to_string_lossy().into_owned(),
            text: file.map_or(&robot.text, |file| &file.text).into(),
            model: robot.model.as_deref(),
            encoding: file.map(|file| file.encoding),
            meshes: meshes.collect(),
        };
        // An adapter may rely on `urdf` being one.
        let (urdf, file) = if robot.format == Format::Urdf {
            (own, None)
        } else {
            let (format, text) = ("urdf".into(), robot.as_urdf());
            (FileEntry { format, text, encoding: None, model: None, ..own.clone() }, Some(own))
        };
        Self {
            name: &mechanism.parts().name,
            floating_base: mechanism.coordinates().floating_base(),
            bodies: mechanism.bodies().iter().map(BodyEntry::from).collect(),
            features: mechanism.features().map(Feature::name).collect(),
            enforced: robot.in_text.features().map(Feature::name).collect(),
            joints: joints.iter().map(JointEntry::from).collect(),
            actuators: actuators(mechanism, maker != Maker::Adapter),
            urdf,
            file,
        }
    }

    pub(crate) fn is_as_written(&self) -> bool {
        self.file.as_ref().unwrap_or(&self.urdf).encoding.is_some()
    }
}

/// A model made from the file is driven through the file's actuators. Matched has the joints' fields.
fn actuators<'a>(mechanism: &'a Mechanism, from_file: bool) -> Vec<ActuatorEntry<'a>> {
    let entry = |(index, actuator): (usize, &'a Actuator)| {
        let Actuator { name, gears, gain, bias, control_range, force_range, .. } = actuator;
        let is_drive = |joint| from_file && mechanism.actuator_of(joint) == Some(index);
        let role = match actuator.driven_joint() {
            Some(joint) if is_drive(joint) => "drive",
            None if actuator.is_general() => "general",
            _ => "off",
        };
        let (control_range, force_range) = (*control_range, *force_range);
        ActuatorEntry { name, role, gears, gain: *gain, bias: *bias, control_range, force_range }
    };
    mechanism.actuators().iter().enumerate().map(entry).collect()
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
    let keys =
        keys.into_iter().filter(|key| key.0.is_on(joint)).map(|(_, key, value)| (key, value));
    keys.chain(joint.actuator_range.map(|range| ("actuator_range", json!(range)))).collect()
}

fn wxyz(rotation: &UnitQuaternion<f64>) -> [f64; 4] {
    [rotation.w, rotation.i, rotation.j, rotation.k]
}
