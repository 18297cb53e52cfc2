//! The names of the first release, as conversions to today's types. Our own code uses none of them.

#![allow(clippy::disallowed_types, clippy::disallowed_methods)]

mod body_tree;
mod layout;
mod robot;
mod scenario;
mod urdf;

pub use body_tree::{Body, BodyJoint, BodyTree};
pub use layout::Layout;
pub use robot::{Joint, JointKind, Link, Robot};
pub use scenario::{RobotScenario, Scenario, Subject, Tolerance};
pub use urdf::{Urdf, lint};
