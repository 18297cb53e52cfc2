//! The keys of a scenario file. The comments here are the descriptions in its JSON Schema.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::field::{Either, Field, NotNegative, Positive};

/// The newest format that is read, and the one that is written.
pub(super) const FORMAT: u32 = 1;

/// The JSON Schema of scenario files, for editors to complete and check them with.
pub fn scenario_schema() -> schemars::Schema {
    schemars::schema_for!(ScenarioFile)
}

type Number = Option<Field<f64>>;
type Vector<const N: usize> = Option<Field<[f64; N]>>;
/// A constant, or rows of `WIDTH` numbers that each begin with a time.
type Held<Constant, const WIDTH: usize> = Option<Field<Either<Constant, Vec<[f64; WIDTH]>>>>;
pub(super) type Table = Field<Either<Vec<[f64; 2]>, String>>;
/// Text, a number or a boolean.
pub(super) type Argument = Field<Either<String, Either<f64, bool>>>;

/// What must be known of a file before its other keys can be judged.
#[derive(Deserialize)]
pub(super) struct Header {
    pub format: Option<toml::Spanned<u32>>,
}

/// One motion to compare physics engines on. Units are SI, and angles are radians unless a key
/// ends in `_deg`. Paths are relative to the file.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "Scenario")]
pub(super) struct ScenarioFile {
    /// The version of the file format.
    #[schemars(range(min = 1, max = FORMAT))]
    #[serde(rename = "format")]
    _format: Option<u32>,
    /// A line for the report.
    #[serde(default)]
    pub description: String,
    /// In s.
    pub duration: Field<Positive>,
    /// In s.
    pub timestep: Field<Positive>,
    /// In the world frame, in m/s². The default is the robot file's, or `[0, 0, -9.81]`.
    pub gravity: Vector<3>,
    /// A robot. A scenario has either this or `boat`.
    #[schemars(with = "Option<RobotTable>")]
    pub robot: Option<toml::Spanned<RobotTable>>,
    /// A sailboat. A scenario has either this or `robot`.
    pub boat: Option<BoatTable>,
    /// The largest errors allowed. One left out is derived from the step.
    pub tolerance: Option<ToleranceTable>,
}

#[derive(Deserialize, JsonSchema, Default)]
#[serde(deny_unknown_fields)]
pub(super) struct ToleranceTable {
    /// Of any position, in rad or m.
    pub position: Option<Field<Positive>>,
    /// Of any velocity, in rad/s or m/s.
    pub velocity: Option<Field<Positive>>,
    /// Of the energy, relative to the largest kinetic energy.
    pub energy: Option<Field<Positive>>,
    /// Of the energy, in J.
    pub energy_joules: Option<Field<Positive>>,
    /// Of the model, relative and under 1: a smaller difference passes, with a note. Without it an
    /// importer gets 1e-4, and a matched engine is held to round-off.
    pub model: Option<Field<Positive>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct RobotTable {
    /// The path of a URDF, xacro, MJCF or SDF file.
    pub file: Option<Field<String>>,
    /// The same as `file`.
    pub urdf: Option<Field<String>>,
    /// Which model to take from a world, or which tree of bodies from a scene.
    pub model: Option<Field<String>>,
    /// Fixes the root link at the world's origin, though the file leaves it free.
    pub fixed_base: Option<Field<bool>>,
    /// The arguments of a xacro file.
    pub xacro_args: Option<BTreeMap<String, Argument>>,
    /// What a URDF declares and is to act: any of `mimic`, `effort-limits`, `armature`, `springs`
    /// and `gravity-compensation`.
    pub enforce: Option<Field<Vec<String>>>,
    /// What an MJCF or SDF file has and is to be left out, as `--without` takes it.
    pub without: Option<Field<Vec<String>>>,
    /// In s, a whole number of steps. With it, each joint's drive is computed from the state at this
    /// period and held. Without it, servos act continuously.
    pub control_period: Option<Field<Positive>>,
    /// Changes to links, by name.
    #[schemars(with = "Option<BTreeMap<String, LinkTable>>")]
    pub links: Option<BTreeMap<toml::Spanned<String>, LinkTable>>,
    /// The start and the drive of joints, by name. One left out starts at rest, where the
    /// file draws it.
    #[schemars(with = "Option<BTreeMap<String, JointTable>>")]
    pub joints: Option<BTreeMap<toml::Spanned<String>, JointTable>>,
    /// The controls of an MJCF file's actuators, by name.
    #[schemars(with = "Option<BTreeMap<String, ActuatorTable>>")]
    pub actuators: Option<BTreeMap<toml::Spanned<String>, ActuatorTable>>,
    /// If present, the root link is free. All in the world frame, at that link's origin.
    pub floating_base: Option<BaseTable>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct JointTable {
    /// At time zero, in rad or m.
    pub position: Number,
    /// At time zero, in degrees.
    pub position_deg: Number,
    /// At time zero, in rad/s or m/s.
    pub velocity: Number,
    /// At time zero, in degrees per second.
    pub velocity_deg: Number,
    /// Replaces the file's viscous damping, in N·m·s/rad or N·s/m.
    pub damping: Option<Field<NotNegative>>,
    /// Replaces the file's Coulomb friction, in N·m or N.
    pub friction: Option<Field<NotNegative>>,
    /// In N·m or N: a number, or rows of `[time, value]`, each held until the next.
    pub effort: Held<f64, 2>,
    /// A rotor's inertia after its gears, in kg·m² or kg.
    pub armature: Option<Field<NotNegative>>,
    /// Of a passive spring, in N·m/rad or N/m.
    pub stiffness: Option<Field<NotNegative>>,
    /// Where that spring is at rest, in rad or m.
    pub spring_position: Number,
    /// Likewise, in degrees.
    pub spring_position_deg: Number,
    /// The servo's gain on position, in N·m/rad or N/m.
    pub kp: Option<Field<NotNegative>>,
    /// The servo's gain on velocity, in N·m·s/rad or N·s/m.
    pub kd: Option<Field<NotNegative>>,
    /// Where the servo is to go, in rad or m: a number or rows, as `effort`. 0 by default.
    pub target: Held<f64, 2>,
    /// Likewise, in degrees.
    pub target_deg: Held<f64, 2>,
    /// How fast the servo is to go, in rad/s or m/s: a number or rows. 0 by default.
    pub target_velocity: Held<f64, 2>,
    /// Likewise, in degrees per second.
    pub target_velocity_deg: Held<f64, 2>,
    /// Clamps the effort and the servo together, in N·m or N.
    pub effort_limit: Option<Field<NotNegative>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ActuatorTable {
    /// A number, or rows of `[time, value]`, each held until the next. 0 by default.
    pub control: Held<f64, 2>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct LinkTable {
    /// The share of the link's weight that is taken away. At 1 gravity is off for it.
    pub gravity_compensation: Field<NotNegative>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct BaseTable {
    /// At time zero, in m.
    pub position: Vector<3>,
    /// Roll, pitch and yaw at time zero, as in URDF, in rad.
    pub rpy: Vector<3>,
    /// Roll, pitch and yaw at time zero, in degrees.
    pub rpy_deg: Vector<3>,
    /// At time zero, in m/s.
    pub velocity: Vector<3>,
    /// At time zero, in rad/s.
    pub angular_velocity: Vector<3>,
    /// At time zero, in degrees per second.
    pub angular_velocity_deg: Vector<3>,
    /// In N: `[x, y, z]`, or rows of `[time, x, y, z]`, each held until the next.
    pub force: Held<[f64; 3], 4>,
    /// In N·m: `[x, y, z]`, or rows of `[time, x, y, z]`, each held until the next.
    pub torque: Held<[f64; 3], 4>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct BoatTable {
    /// In kg.
    pub mass: Field<Positive>,
    /// About the yaw axis, or a 3×3 tensor whose last entry is that, in kg·m².
    pub inertia: Field<Either<Positive, [[f64; 3]; 3]>>,
    /// In kg/m³.
    pub air_density: Field<NotNegative>,
    /// In kg/m³.
    pub water_density: Field<NotNegative>,
    /// Rows of `[angle_deg, coefficient]`, or the path of a CSV file.
    pub sail_lift_coeffs: Table,
    /// Rows of `[angle_deg, coefficient]`, or the path of a CSV file.
    pub sail_drag_coeffs: Table,
    /// Rows of `[angle_deg, area]` in m², or the path of a CSV file.
    pub sail_areas: Table,
    /// Rows of `[angle_deg, coefficient]`, or the path of a CSV file.
    pub rudder_drag_coeffs: Table,
    /// Rows of `[angle_deg, area]` in m², or the path of a CSV file.
    pub rudder_areas: Table,
    /// From the centre of mass to the sail's centre of effort, in m.
    pub sail_dist: Field<NotNegative>,
    /// From the centre of mass to the rudder's centre of effort, in m.
    pub rudder_dist: Field<NotNegative>,
    /// How a foil's force becomes a torque.
    pub torque_law: Option<TorqueLawName>,
    /// The state at time zero, in the global frame. Zero by default.
    pub initial: Option<InitialTable>,
    /// The weather and the helm.
    pub inputs: Option<InputsTable>,
}

#[derive(Deserialize, JsonSchema, Clone, Copy)]
#[serde(rename_all = "snake_case")]
pub(super) enum TorqueLawName {
    /// |lift + drag| · dist · sin α, the default.
    SineOfAttack,
    /// r × F.
    CrossProduct,
}

#[derive(Deserialize, JsonSchema, Default)]
#[serde(deny_unknown_fields)]
pub(super) struct InitialTable {
    /// East and north, in m.
    pub position: Vector<2>,
    /// Counter-clockwise from east, in rad.
    pub heading: Number,
    /// Counter-clockwise from east, in degrees.
    pub heading_deg: Number,
    /// In m/s.
    pub velocity: Vector<2>,
    /// Counter-clockwise, in rad/s.
    pub yaw_rate: Number,
    /// Counter-clockwise, in degrees per second.
    pub yaw_rate_deg: Number,
}

#[derive(Deserialize, JsonSchema, Default)]
#[serde(deny_unknown_fields)]
pub(super) struct InputsTable {
    /// Where the air goes, in m/s: `[x, y]`, or rows of `[time, x, y]`. Still by default.
    pub wind: Held<[f64; 2], 3>,
    /// Where the water goes, in m/s: `[x, y]`, or rows of `[time, x, y]`. Still by default.
    pub current: Held<[f64; 2], 3>,
    /// Counter-clockwise from the bow: a number, or rows of `[time, value]`. 180 by default.
    pub sail_deg: Held<f64, 2>,
    /// Likewise. The default, 180, is centred.
    pub rudder_deg: Held<f64, 2>,
}
