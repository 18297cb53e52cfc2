//! What was simulated, in enough detail to draw a report without the user's files.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

use crate::Problem;
use crate::keys::{InputKey, Part};
use crate::surface::Surface;

/// A scenario or, for `check`, a robot with its generated motions.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ScenarioRecord {
    /// The name that its runs give.
    pub name: String,
    /// The author's words.
    #[serde(default)]
    pub description: String,
    /// The scenario's or the robot's file. `None` for the built-in suite.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The robot's file, which findings' lines refer to. `None` for the built-in suite and boats.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub robot_file: Option<String>,
    /// Every number that the physics depends on, under a name such as
    /// ``link `upper` centre of mass``. The user's tolerances are here too, and a checksum of each
    /// link's collision shapes and of its contact settings.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Vec<f64>>")]
    pub inputs: BTreeMap<InputKey, Vec<f64>>,
    /// The line of the robot's file that declares each part, under a name such as ``link `upper` ``.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty", serialize_with = "by_name")]
    #[schemars(with = "BTreeMap<String, u32>")]
    pub lines: BTreeMap<Part, u32>,
    /// What is doubtful in the files, and what the comparison leaves out.
    #[serde(default)]
    pub warnings: Vec<Problem>,
    /// What the player draws of a robot.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub figure: Option<Figure>,
    /// The meshes of that figure.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub surfaces: Vec<Surface>,
    /// What the plots and the player draw around a boat.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub boat: Option<BoatScene>,
    /// One for a scenario; `released`, `driven` and perhaps `thrown` for `check`.
    #[serde(default)]
    pub motions: Vec<MotionRecord>,
}

fn by_name<S: Serializer>(lines: &BTreeMap<Part, u32>, out: S) -> Result<S::Ok, S::Error> {
    BTreeMap::from_iter(lines.iter().map(|(part, line)| (part.to_string(), line))).serialize(out)
}

/// One true motion.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Motion")]
#[non_exhaustive]
pub struct MotionRecord {
    /// Empty for a scenario's only motion.
    pub name: String,
    /// In s.
    pub timestep: f64,
    /// In s.
    pub duration: f64,
    /// The reference's CSV file, relative to the output folder.
    pub table: String,
    /// The generated scenario file that repeats it, relative to the output folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scenario_file: Option<String>,
    /// How the truth was computed.
    pub method: String,
    /// The reference's estimate of its own largest position error, in rad or m.
    pub reference_error: f64,
    /// The tables' columns that hold positions.
    pub coordinates: Vec<Coordinate>,
}

/// A position column and its velocity's.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Coordinate {
    /// Such as `pivot.position`, `base.x` or `heading`.
    pub position: String,
    /// Such as `pivot.velocity`, `base.vx` or `yaw_rate`. `None` for part of a quaternion.
    pub velocity: Option<String>,
    /// Of the position.
    pub unit: Unit,
}

/// The unit of a coordinate.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    /// An angle.
    Rad,
    /// A length.
    M,
    /// Part of a unit quaternion.
    Quaternion,
}

/// `[x, y, z, qw, qx, qy, qz]`.
pub type Pose = [f64; 7];

/// A robot's moving bodies, the base first and a parent before its children.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
pub struct Figure {
    /// Links that are welded together are one body.
    pub bodies: Vec<FigureBody>,
}

/// A body of a [`Figure`].
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
pub struct FigureBody {
    /// The name of its first link.
    pub name: String,
    /// `None` for the base, which follows the `base.` columns where there are any.
    pub joint: Option<FigureJoint>,
    /// In the body's frame, in m.
    pub center_of_mass: [f64; 3],
    /// Its primitive shapes, and thin limbs where its shape is not known.
    pub shapes: Vec<FigureShape>,
}

/// The joint that moves a [`FigureBody`].
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
pub struct FigureJoint {
    /// The column that holds its position.
    pub column: String,
    /// The parent body's index.
    pub parent: usize,
    /// The body's pose in its parent at position zero.
    pub parent_from_joint: Pose,
    /// In the body's frame.
    pub axis: [f64; 3],
    /// Whether it slides along the axis. If not, it turns about it.
    pub slides: bool,
}

/// A shape of a [`FigureBody`], as the box that bounds it.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
pub struct FigureShape {
    /// The box's centre and axes.
    pub body_from_shape: Pose,
    /// Its full side lengths, in m.
    pub size: [f64; 3],
    /// Whether the shape is round about its z axis.
    pub round: bool,
}

/// A boat's weather and helm.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
pub struct BoatScene {
    /// Rows of `[time, wind_x, wind_y, current_x, current_y, sail_deg, rudder_deg]`, each held
    /// until the next.
    pub inputs: Vec<[f64; 7]>,
}
