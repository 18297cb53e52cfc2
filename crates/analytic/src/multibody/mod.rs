//! The multibody reference: the dynamics of any tree of bodies, and its true motion.
//!
//! A generalised vector lists, if the base floats, three linear and three angular terms of the
//! base, and then one term for each joint. The base's terms are in the world frame at the root
//! link's origin: accelerations are the time derivatives of a [`State`](model::State)'s
//! velocities, and forces are an [`Input`](model::Input)'s wrench and efforts.

mod articulated;
mod cross_check;
mod dynamics;
mod friction;
mod kinematics;
mod motion;
mod spatial;

pub use dynamics::Dynamics;
pub use kinematics::{Energy, Momentum};
pub use motion::solve;

pub(crate) use dynamics::StepTerms;
pub(crate) use friction::Grip;
pub(crate) use motion::row_rates;
