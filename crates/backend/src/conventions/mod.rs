//! Holds an engine to the conventions of [`Simulation`](crate::Simulation), on robots small enough to solve on paper.
//!
//! A broken convention is a gross error, so these checks are loose enough for any integrator in
//! either precision. Judging an engine's accuracy is the work of `judge`.

mod any_robot;
mod base;
mod joints;
mod repeatability;
mod rig;
mod specimen;

use self::repeatability::arm;
use self::rig::{Fault, Result};
pub use self::specimen::Specimen;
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

type OnPaper = fn(&Engine) -> Result<()>;
type OnAnyRobot = fn(&mut Specimen<'_>) -> Result<()>;

/// Later checks lean on earlier ones, so the first that breaks is the one to mend.
#[rustfmt::skip]
const CHECKS: &[(&str, &str, OnPaper, OnAnyRobot)] = &[
    ("states", "each step appends one state of finite numbers",
        joints::states, any_robot::states),
    ("reset state", "a run starts from the positions and velocities given",
        joints::reset_state, any_robot::reset_state),
    ("joint order", "joints are in depth-first order, siblings as in the file",
        joints::order, any_robot::order),
    ("gravity", "each reset sets gravity, in the world frame",
        joints::gravity, any_robot::gravity),
    ("timestep", "each reset sets the step, from milliseconds to nanoseconds",
        joints::timestep, any_robot::timestep),
    ("efforts", "an effort drives its own joint along the axis",
        joints::efforts, any_robot::efforts),
    ("held input", "an input acts in each step of its call, and no longer",
        joints::held_input, any_robot::held_input),
    ("angle sign", "an angle turns right-handedly about the axis, in radians",
        joints::angle_sign, any_robot::angle_sign),
    ("unwrapped angles", "angles are not wrapped, and limits not enforced",
        joints::unwrapped, any_robot::unwrapped),
    ("damping", "a joint's damping opposes its velocity",
        joints::damping, any_robot::damping),
    ("friction", "a joint's friction opposes its sliding",
        joints::friction, any_robot::friction),
    ("batches", "one call of many steps equals many calls of one",
        |it| repeatability::batches(&|| arm(it)), |it| repeatability::batches(&|| it.driven())),
    ("reset", "after a reset, a run repeats that of a fresh load bit for bit",
        |it| repeatability::reset(&|| arm(it)), |it| repeatability::reset(&|| it.driven())),
    ("probes", "a probe equals a reset and its steps",
        |it| repeatability::probes(&|| arm(it)), |it| repeatability::probes(&|| it.driven())),
    ("base orientation", "a quaternion is w, x, y, z, from the base to the world",
        |it| base::on_both(it, base::orientation), any_robot::orientation),
    ("base velocity frame", "both of the base's velocities are in the world frame",
        |it| base::on_both(it, base::velocity_frame), any_robot::velocity_frame),
    ("base origin", "position and velocity are those of the root link's origin",
        |it| base::on_both(it, base::origin), any_robot::origin),
    ("wrench frame", "the wrench is in the world frame, and acts in each step",
        |it| base::on_both(it, base::wrench_frame), any_robot::wrench_frame),
    ("wrench point", "the force acts at the root link's origin",
        |it| base::on_both(it, base::wrench_point), any_robot::wrench_point),
];

/// Checks an engine against each convention in turn: frames, signs, joint order, batches, reset.
///
/// Each check runs as the iterator reaches it.
pub fn verify(engine: &Engine) -> impl ExactSizeIterator<Item = Convention> {
    CHECKS.iter().map(|&(name, rule, check, _)| Convention::of(name, rule, check(engine)))
}

/// The same conventions on one robot, for an engine that can load no other.
pub fn verify_on(mut specimen: Specimen<'_>) -> Vec<Convention> {
    CHECKS
        .iter()
        .map(|&(name, rule, _, check)| Convention::of(name, rule, check(&mut specimen)))
        .collect()
}

impl Convention {
    fn of(name: &'static str, rule: &'static str, result: Result<()>) -> Self {
        let outcome = match result {
            Ok(()) => Outcome::Kept,
            Err(Fault::Broken(how)) => Outcome::Broken(how),
            Err(Fault::Engine(error)) => Outcome::Unchecked(error),
        };
        Self { name, rule, outcome }
    }
}
