//! Experiments for what no parameter of a smooth model can express.

pub(crate) mod corrected;
pub(crate) mod coupling;
pub(crate) mod creep;
pub(crate) mod delay;
pub(crate) mod drag;
pub(crate) mod gravity;
pub(crate) mod leak;
pub(crate) mod motor;
pub(crate) mod position_mode;
pub(crate) mod positions;
pub(crate) mod quaternion;
pub(crate) mod replay;
pub(crate) mod reports;
pub(crate) mod sleep;
pub(crate) mod speed_cap;
pub(crate) mod stall;
pub(crate) mod stop;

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

impl<'a> Bench<'a> {
    /// At rest in the pose of a state.
    pub(crate) fn new(
        exam: &'a Examination<'a>,
        simulation: &'a mut dyn Simulation,
        state: &State,
    ) -> Self {
        let mut pose = state.clone();
        pose.generalized_velocities_mut().for_each(|velocity| *velocity = 0.0);
        Self { exam, simulation, wording: Wording::new(exam), pose }
    }
}

/// A run's step, or a shorter one where explicit damping or springs would grow at it, and their
/// growth pass for what is sought.
fn stable_step(candidate: &mut CandidateDynamics, pose: &State, timestep: f64) -> f64 {
    let stable = 0.5 / candidate.dynamics.stiffest_rate(pose).unwrap_or(0.0);
    if timestep < stable { timestep } else { Halvings::up_to(stable).longest() }
}

/// Such as "; likewise joints `a` and `b`", or nothing.
fn likewise(wording: &Wording, others: &[usize]) -> String {
    if others.is_empty() { String::new() } else { format!("; likewise {}", wording.dofs(others)) }
}
