//! What is simulated: robots, boats, scenarios and trajectories, and the readers of their files.
//!
//! Units are SI and angles are radians, unless a name ends in `_deg`. A pose named `a_from_b`
//! takes coordinates in frame `b` to coordinates in frame `a`.

mod boat;
mod clock;
mod compat;
mod coordinates;
mod diagnostic;
mod doubts;
mod files;
mod including;
pub mod limits;
mod lint;
mod lookup_table;
mod mass;
pub mod mechanism;
mod mesh;
mod mjcf;
mod notes;
mod numbers;
mod packages;
mod reading;
mod robot_file;
pub mod scenario;
mod schedule;
mod scratch;
mod sdf;
mod shape;
mod spelled;
mod state;
mod states;
mod table_file;
mod table_header;
mod toml_file;
mod urdf;
mod verbatim;
mod xacro;
mod xml;

pub use boat::{BoatInputs, BoatParameters, BoatScenario, PlanarState, TorqueLaw};
pub use clock::Clock;
#[allow(clippy::disallowed_types)]
pub use compat::{
    Body, BodyJoint, BodyTree, Joint, JointKind, Layout, Link, Robot, RobotScenario, Scenario,
    Subject, Tolerance, Urdf, lint,
};
pub use coordinates::Coordinates;
pub use diagnostic::{Diagnostic, did_you_mean, nearest};
pub use files::{Disk, Files, read_text, read_text_up_to};
pub use lint::Lint;
pub use lookup_table::{LookupTable, TableError};
pub use mass::{Inertial, MassProperties, PrincipalInertia};
pub use mechanism::{Feature, Mechanism, Motion};
pub use mesh::TriangleMesh;
pub use reading::ReadOptions;
pub use robot_file::{Format, Mesh, RobotFile};
pub use scenario::scenario_schema;
pub use schedule::Schedule;
pub use scratch::Scratch;
pub use shape::{Geometry, Shape, ShapeRole};
pub use spelled::spelled;
pub use state::{BaseState, Conditions, Input, State, Targets, Wrench};
pub use states::States;
pub use toml_file::parse_toml;
pub use urdf::{InertiaFromShape, Mend, Repair};
pub use verbatim::Verbatim;
pub use xacro::{XacroRole, isolate_xacro, offer_xacro};
