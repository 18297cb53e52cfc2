//! The multibody reference: the dynamics of any tree of bodies, and its true motion.
//!
//! Generalised vectors are laid out by [`Coordinates`](model::Coordinates). Accelerations are the
//! time derivatives of a state's velocities, and forces are an input's wrench and efforts.

mod actuators;
mod articulated;
mod coupled;
mod cross_check;
mod dynamics;
mod friction;
mod kinematics;
mod motion;
mod spatial;

pub use dynamics::Dynamics;
pub use kinematics::{Energy, Momentum};
pub use motion::trajectory;

pub use crate::compat::solve_multibody as solve;

pub(crate) use dynamics::{Implicit, StepTerms};
pub(crate) use friction::Grip;
