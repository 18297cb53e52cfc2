//! What is simulated: robots, boats, scenarios and trajectories, and the readers of their files.
//!
//! Units are SI and angles are radians, unless a name ends in `_deg`. A pose named `a_from_b`
//! takes coordinates in frame `b` to coordinates in frame `a`.

mod boat;
mod body_tree;
mod clock;
mod diagnostic;
mod files;
pub mod limits;
mod lint;
mod lookup_table;
mod packages;
mod robot;
mod scenario;
mod schedule;
mod state;
mod table_file;
mod toml_file;
mod urdf;
mod xacro;
mod xml;

pub use boat::{BoatInputs, BoatParameters, PlanarState, TorqueLaw};
pub use body_tree::{Body, BodyJoint, BodyTree, MassProperties, Motion};
pub use clock::Clock;
pub use diagnostic::{Diagnostic, nearest};
pub use files::{Disk, Files, read_text};
pub use lint::lint;
pub use lookup_table::{LookupTable, TableError};
pub use robot::{Geometry, Inertial, Joint, JointKind, Link, Robot, Shape, ShapeRole};
pub use scenario::{BoatScenario, RobotScenario, Scenario, Subject, Tolerance, scenario_schema};
pub use schedule::Schedule;
pub use state::{BaseState, Conditions, Input, Layout, State, States, Wrench};
pub use toml_file::parse_toml;
pub use urdf::{Mesh, Urdf};
pub use xacro::isolate_xacro;
