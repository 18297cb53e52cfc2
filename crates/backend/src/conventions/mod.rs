//! Holds an engine to the conventions of [`Simulation`](crate::Simulation), on robots small enough to solve on paper.
//!
//! A broken convention is a gross error, so these checks are loose enough for any integrator in
//! either precision. Judging an engine's accuracy is the work of `judge`.

mod base;
mod joints;
mod repeatability;
mod rig;

use self::rig::{Fault, Result};
use crate::{Engine, EngineError};

/// One convention, and whether an engine keeps it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Convention {
    /// A short name, such as `joint order`.
    pub name: &'static str,
    /// What is required.
    pub rule: &'static str,
    /// What the engine did.
    pub outcome: Outcome,
}

/// What an engine did with a convention.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// It keeps it.
    Kept,
    /// It breaks it, in this way.
    Broken(String),
    /// It gave no result: it failed, or does not support what the check needs.
    Unchecked(EngineError),
}

type Check = fn(&Engine) -> Result<()>;

/// Later checks lean on earlier ones, so the first that breaks is the one to mend.
#[rustfmt::skip]
const CHECKS: &[(&str, &str, Check)] = &[
    ("states", "each step appends one state of finite numbers", joints::states),
    ("reset state", "a run starts from the positions and velocities given", joints::reset_state),
    ("joint order", "joints are in depth-first order, siblings as in the file", joints::order),
    ("gravity", "each reset sets gravity, in the world frame", joints::gravity),
    ("timestep", "each reset sets the step, from milliseconds to nanoseconds", joints::timestep),
    ("efforts", "an effort drives its own joint along the axis", joints::efforts),
    ("held input", "an input acts in each step of its call, and no longer", joints::held_input),
    ("angle sign", "an angle turns right-handedly about the axis, in radians", joints::angle_sign),
    ("unwrapped angles", "angles are not wrapped, and limits not enforced", joints::unwrapped),
    ("damping", "a joint's damping opposes its velocity", joints::damping),
    ("friction", "a joint's friction opposes its sliding", joints::friction),
    ("batches", "one call of many steps equals many calls of one", repeatability::batches),
    ("reset", "after a reset, a run repeats that of a fresh load bit for bit", repeatability::reset),
    ("probes", "a probe equals a reset and its steps", repeatability::probes),
    ("base orientation", "a quaternion is w, x, y, z, from the base to the world", base::orientation),
    ("base velocity frame", "both of the base's velocities are in the world frame", base::velocity_frame),
    ("base origin", "position and velocity are those of the root link's origin", base::origin),
    ("wrench frame", "the wrench is in the world frame, and acts in each step", base::wrench_frame),
    ("wrench point", "the force acts at the root link's origin", base::wrench_point),
];

/// Checks an engine against each convention in turn: frames, signs, joint order, batches, reset.
///
/// Each check runs as the iterator reaches it.
pub fn verify(engine: &Engine) -> impl ExactSizeIterator<Item = Convention> {
    CHECKS.iter().map(|&(name, rule, check)| {
        let outcome = match check(engine) {
            Ok(()) => Outcome::Kept,
            Err(Fault::Broken(how)) => Outcome::Broken(how),
            Err(Fault::Engine(error)) => Outcome::Unchecked(error),
        };
        Convention { name, rule, outcome }
    })
}
