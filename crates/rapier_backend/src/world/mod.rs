//! Everything that touches Rapier's types. It is compiled once for each precision.

mod base;
mod connection;
mod convert;
mod fittings;
mod forces;
mod impulse;
mod joint_remedies;
mod mass;
mod matched;
mod motors;
mod multibody;
mod remedies;
mod scene;
mod simulation;

use super::rapier;

#[allow(unused_imports, reason = "the importer needs `Connection` in f32 only")]
pub(crate) use connection::{Connection, Dof};
pub(crate) use matched::load_matched;
#[allow(unused_imports, reason = "likewise")]
pub(crate) use scene::{Actuators, Scene};
