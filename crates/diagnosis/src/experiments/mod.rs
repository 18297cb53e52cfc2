//! Experiments for what no parameter of a smooth model can express.

pub(crate) mod coupling;
pub(crate) mod creep;
pub(crate) mod delay;
pub(crate) mod position_mode;
pub(crate) mod positions;
pub(crate) mod replay;
pub(crate) mod sleep;
pub(crate) mod speed_cap;

use backend::Simulation;
use model::State;

use crate::Examination;
use crate::candidate::CandidateDynamics;
use crate::richardson::Halvings;
use crate::wording::Wording;

/// What experiments are done with.
pub(crate) struct Bench<'a> {
    pub exam: &'a Examination<'a>,
    pub simulation: &'a mut dyn Simulation,
    pub wording: Wording<'a>,
    /// At rest.
    pub pose: State,
}

/// A run's step, or a shorter one where explicit damping or springs would grow at it, and their
/// growth pass for what is sought.
fn stable_step(candidate: &mut CandidateDynamics, pose: &State, timestep: f64) -> f64 {
    let stable = 0.5 / candidate.dynamics.stiffest_rate(pose).unwrap_or(0.0);
    if timestep < stable { timestep } else { Halvings::up_to(stable).longest() }
}
