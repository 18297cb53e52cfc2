//! What `harness diff` finds: how the joints of two robot files, A and B, pair, and what differs.
//!
//! These types can grow: make one with `new` or `default`, and set its fields.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Pose;

/// The comparison of two robot files.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Diff {
    /// The version of this format.
    pub format: u32,
    /// Its name in `harness.toml`, if it is listed there.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// Whether they are the same machine, which is when `differences` is empty.
    pub same: bool,
    /// Relative differences up to this size are passed over.
    pub tolerance: f64,
    /// The first file.
    pub a: Side,
    /// The second file.
    pub b: Side,
    /// The pose of B's base in the frame of A's, as `[x, y, z, qw, qx, qy, qz]`.
    pub a_from_b: Pose,
    /// The angle between the two files' upward directions on the same robot, in rad.
    pub base_tilt: f64,
    /// The joints that pair, in A's order.
    pub joints: Vec<JointPair>,
    /// The actuators that pair, in A's order.
    #[serde(default)]
    pub actuators: Vec<ActuatorPair>,
    /// Where another pairing fits as well.
    #[serde(default)]
    pub ambiguities: Vec<Ambiguity>,
    /// Largest effect first, with the members of a group next to each other.
    pub differences: Vec<Difference>,
    /// What one file states and the other's format cannot. It is no difference.
    #[serde(default)]
    pub not_compared: Vec<NotCompared>,
    /// How much the differences matter.
    pub impact: Impact,
    /// Both robots' motions from the same start, if they were asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub motions: Option<Motions>,
}

impl Diff {
    /// The version of the format that is written.
    pub const FORMAT: u32 = 1;

    /// The text of `diff.json`.
    pub fn to_json(&self) -> String {
        crate::json::diffable(self)
    }

    /// The differences, with those that are equal together.
    pub fn groups(&self) -> impl Iterator<Item = &[Difference]> {
        self.differences.chunk_by(|one, next| one.group == next.group)
    }
}

/// One of the two files.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Side {
    /// As the user named it.
    pub file: String,
    /// Such as `URDF`.
    pub format: String,
    /// The robot's name in the file.
    pub robot: String,
    /// The name of the base.
    pub base: String,
    /// Whether the file sets the base free. That is no difference.
    pub floating_base: bool,
    /// The joints that move, in the order of the file's tree.
    pub joints: Vec<String>,
    /// In the order of the controls.
    pub actuators: Vec<String>,
}

/// Names one of the two files.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Which {
    /// The first.
    A,
    /// The second.
    B,
}

/// One joint in both files: q_b = `sign` · q_a + `offset`.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct JointPair {
    /// Its name in A.
    pub a: String,
    /// Its name in B.
    pub b: String,
    /// 1 or −1.
    pub sign: i8,
    /// In rad, or in m if it slides.
    pub offset: f64,
    /// Whether it slides in A.
    pub slides: bool,
    /// Its place among A's joints, from 0.
    pub index_a: usize,
    /// Its place among B's joints, from 0.
    pub index_b: usize,
    /// Whether the user asked for this pair.
    #[serde(default)]
    pub forced: bool,
}

/// One actuator in both files: control_b = `scale` · control_a + `offset` does the same.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ActuatorPair {
    /// Its name in A.
    pub a: String,
    /// Its name in B.
    pub b: String,
    /// From the gears, the gains and the joint's sign.
    pub scale: f64,
    /// In the unit of B's control.
    pub offset: f64,
    /// Its place among A's controls, from 0.
    pub index_a: usize,
    /// Its place among B's controls, from 0.
    pub index_b: usize,
}

/// A choice in the pairing that neither the geometry nor the names settle.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Ambiguity {
    /// What is open.
    pub kind: AmbiguityKind,
    /// A's joint.
    pub joint: String,
    /// For `partner`: the other joints of B that fit as well.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub alternatives: Vec<String>,
}

/// What an [`Ambiguity`] leaves open.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum AmbiguityKind {
    /// Which of B's joints it is. Forcing a pair settles it.
    #[default]
    Partner,
    /// Its sign: the other one fits as well.
    Sign,
    /// Its zero: another offset fits as well.
    Offset,
}

/// One thing that differs. Its `quantity`, `aspect` and `joint` tell it from every other, with
/// `joint_b` for a joint that only B has and `actuator` for an actuator.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Difference {
    /// What differs.
    pub quantity: Quantity,
    /// Which part of the quantity, if it has several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub aspect: Option<Aspect>,
    /// A's joint that has it, or that carries the body that has it. It is absent for the base, and
    /// for a joint that only B has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub joint: Option<String>,
    /// The same joint in B.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub joint_b: Option<String>,
    /// The actuator that has it: A's or, if A has none, B's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub actuator: Option<String>,
    /// A's value. A vector is in the frame of A's body; an axis in that of its parent.
    pub a: Value,
    /// B's value, in A's frames, signs and zeros.
    pub b: Value,
    /// B's value in its own frames, signs and zeros, where that is another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub b_as_written: Option<Value>,
    /// Of the values, such as `kg·m²`. It is empty if they have none.
    pub unit: String,
    /// The body, joint or actuator in A.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place_a: Option<Place>,
    /// The body, joint or actuator in B.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place_b: Option<Place>,
    /// Its size as a share of the quantity's scale. This is what the tolerance bounds.
    pub relative: f64,
    /// From 0 to 1: roughly the share of a joint's torque, or of its range, that it changes.
    pub effect: f64,
    /// Equal differences, such as those of four legs, have the same number.
    pub group: usize,
}

impl Difference {
    /// What differs, such as `spring stiffness`.
    pub fn words(&self) -> String {
        words(self.quantity, self.aspect)
    }

    /// Notes B's own value, unless that is what `b` says already.
    pub fn set_b_as_written(&mut self, value: Option<Value>) {
        self.b_as_written = value.filter(|value| !value.is_near(&self.b, 1e-4));
    }
}

/// What can differ.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Quantity {
    /// A joint is in one file only, or turns in one and slides in the other. The values are
    /// `revolute`, `prismatic` or null.
    #[default]
    Structure,
    /// Where a joint's axis lies in the body that carries it.
    Axis,
    /// Of a body with all that is welded to it.
    Mass,
    /// Of such a body.
    CenterOfMass,
    /// Of such a body about its own centre of mass: `[ixx, iyy, izz, ixy, ixz, iyz]`.
    Inertia,
    /// The share of a body's weight that is taken away.
    GravityCompensation,
    /// A joint's viscous damping.
    Damping,
    /// A joint's Coulomb friction.
    Friction,
    /// The inertia of a joint's rotor.
    Armature,
    /// A joint's passive spring.
    Spring,
    /// A joint's lowest and highest position.
    PositionLimits,
    /// A joint's largest effort.
    EffortLimit,
    /// A joint's largest speed.
    VelocityLimit,
    /// Without an aspect, an actuator is in one file only or is of another kind.
    Actuator,
    /// Without an aspect, a joint follows another in one file only, or follows a different one.
    Coupling,
}

impl Quantity {
    /// Its name in a sentence.
    pub fn words(self) -> String {
        words(self, None)
    }

    /// Whether a body has it, and not a joint or an actuator.
    pub fn is_of_a_body(self) -> bool {
        matches!(self, Self::Mass | Self::CenterOfMass | Self::Inertia | Self::GravityCompensation)
    }
}

pub(crate) fn words(quantity: Quantity, aspect: Option<Aspect>) -> String {
    let aspect = match aspect {
        Some(Aspect::DirectionInChild) => "direction in the child".into(),
        Some(Aspect::PositionInChild) => "position in the child".into(),
        aspect => aspect.map(spaced).unwrap_or_default(),
    };
    match quantity {
        Quantity::Structure => "kind".into(),
        Quantity::Actuator if aspect.is_empty() => "kind".into(),
        Quantity::Actuator => aspect,
        Quantity::Coupling if aspect.is_empty() => "leader".into(),
        Quantity::CenterOfMass => "centre of mass".into(),
        quantity => format!("{} {aspect}", spaced(quantity)).trim_end().into(),
    }
}

/// A variant's name in the file, with spaces between its words.
fn spaced(variant: impl Serialize) -> String {
    let name = serde_json::to_value(variant).unwrap_or_default();
    name.as_str().unwrap_or_default().replace('_', " ")
}

/// A part of a [`Quantity`].
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Aspect {
    /// Of an axis: its unit vector in the body that carries it.
    Direction,
    /// Of an axis that differs only in the body that it moves: its unit vector there.
    DirectionInChild,
    /// Of an axis: the place of A's joint in the body that carries it.
    Position,
    /// Of an axis that differs only in the body that it moves: that place there.
    PositionInChild,
    /// Of a slide: how far its body is turned about the axis.
    Twist,
    /// Of a spring.
    Stiffness,
    /// Of a spring: where it is at rest.
    RestPosition,
    /// Of an actuator: its gain on position, at the joint.
    Kp,
    /// Of an actuator: its gain on velocity, at the joint.
    Kd,
    /// Of an actuator: the joint's position, speed or effort that a control of 1 asks for.
    Gain,
    /// Of an actuator: the range of its control.
    ControlRange,
    /// Of an actuator: the range of the effort that it gives the joint.
    ForceRange,
    /// Of an actuator on several joints: each one's gear, over that of the first.
    Gears,
    /// Of a coupling.
    Multiplier,
    /// Of a coupling.
    Offset,
}

/// What one file has of a quantity.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Value {
    /// It has no such part, or no such limit.
    #[default]
    Absent,
    /// A scalar.
    Number(f64),
    /// The lower and the upper end, each null if there is none.
    Range([Option<f64>; 2]),
    /// A vector or a tensor.
    Numbers(Vec<f64>),
    /// The kind of a joint or an actuator, or the name of a leader.
    Text(String),
}

impl Value {
    /// Its numbers. An open end of a range is infinite.
    pub fn numbers(&self) -> Vec<f64> {
        match self {
            Self::Absent | Self::Text(_) => Vec::new(),
            Self::Number(number) => vec![*number],
            Self::Range([lower, upper]) => {
                vec![lower.unwrap_or(f64::NEG_INFINITY), upper.unwrap_or(f64::INFINITY)]
            }
            Self::Numbers(numbers) => numbers.clone(),
        }
    }

    /// Whether the two are the same, to a share of their largest number.
    pub fn is_near(&self, other: &Self, share: f64) -> bool {
        let (own, theirs) = (self.numbers(), other.numbers());
        let finite = own.iter().chain(&theirs).filter(|number| number.is_finite());
        let allowed = share * finite.fold(0.0, |largest, number| number.abs().max(largest));
        let near = |(own, theirs): (&f64, &f64)| own == theirs || (own - theirs).abs() <= allowed;
        self == other
            || (!own.is_empty() && own.len() == theirs.len() && own.iter().zip(&theirs).all(near))
    }
}

/// A part of a robot file.
#[derive(Debug, Clone, PartialEq, Eq, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Place {
    /// Its name there.
    pub name: String,
    /// The file that declares it, which may be an included one.
    pub file: String,
    /// From 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// For a body: the other links with mass that are lumped into it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub welded: Vec<String>,
}

/// A quantity that only one of the files can state.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct NotCompared {
    /// Which one. `mass` stands for the whole of a base that is the world in the other file.
    pub quantity: Quantity,
    /// The file that states it.
    pub stated_by: Which,
    /// That file's joints or actuators that have it, or its base.
    pub parts: Vec<String>,
}

impl NotCompared {
    /// Of these parts of one file.
    pub fn new(quantity: Quantity, stated_by: Which, parts: Vec<String>) -> Self {
        Self { quantity, stated_by, parts }
    }
}

/// How far the two robots are apart, over poses sampled within their limits with the base held.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Impact {
    /// A's total mass, in kg. A base that is not compared is left out.
    pub mass_a: f64,
    /// B's total mass, likewise.
    pub mass_b: f64,
    /// The number of poses.
    pub poses: usize,
    /// The effort that holds a joint against gravity, where it differs most.
    pub gravity_torque: Option<Worst>,
    /// The inertia about a joint, with its armature, where it differs by the largest factor.
    pub joint_inertia: Option<Worst>,
    /// The largest distance between two paired axes, in m. Near 0, it confirms the pairing.
    pub axis_distance: f64,
    /// The largest angle between two paired axes, in rad. Near 0, it confirms the pairing.
    pub axis_angle: f64,
}

/// A quantity at the joint and the pose where it differs most.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Worst {
    /// A's joint.
    pub joint: String,
    /// A's value.
    pub a: f64,
    /// B's value, in A's sign.
    pub b: f64,
    /// Of both.
    pub unit: String,
    /// The difference, as a share of the largest value that this joint has in any of the poses.
    pub relative: f64,
}

/// The exact motions of both robots, released from one pose with the base held and no actuators.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Motions {
    /// In s.
    pub times: Vec<f64>,
    /// One for each pair, with those that part most first.
    pub joints: Vec<JointMotion>,
    /// Why there are none, if a robot cannot be simulated.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
}

/// One joint's position at each time, in rad or m.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct JointMotion {
    /// A's joint.
    pub joint: String,
    /// Whether it slides.
    pub slides: bool,
    /// In A.
    pub a: Vec<f64>,
    /// In B, with A's sign and zero.
    pub b: Vec<f64>,
    /// The largest distance between the two.
    pub gap: f64,
}
