//! A solver that changes no velocity in a very short step.
//!
//! One that stops within a share of the momentum finds its first guess good enough. Stiff damping
//! can make the probes' steps that short, and no run's are, so this is no fault. Slower samples
//! have less momentum.

use backend::Precision;
use model::{Conditions, Input, Mechanism};

use super::Bench;
use crate::Result;
use crate::candidate::{CandidateDynamics, CandidateModel};
use crate::excitation::top_speeds;
use crate::richardson::{paths, velocities};
use crate::sample::Sample;
use crate::wording::number;

/// The share of their usual speeds that samples then get.
const SLOW: f64 = 0.01;

/// The speed caps that give such samples.
pub(crate) fn caps(mechanism: &Mechanism) -> Vec<f64> {
    top_speeds(mechanism, &[]).into_iter().map(|top| 2.0 * SLOW * top).collect()
}

pub(crate) fn note(timestep: f64) -> String {
    format!(
        "in a step of {} s the engine's solver changes no velocity, so the model was checked at {}% of the usual speeds",
        number(timestep),
        number(100.0 * SLOW),
    )
}

/// Whether the engine stalls at a tenth of a sample's accelerations, as it then may at another.
pub(crate) fn is_near(
    bench: &mut Bench,
    model: &CandidateModel,
    moving: &Sample,
    timestep: f64,
) -> Result<bool> {
    if bench.exam.description.precision == Precision::F32 {
        // Rounding alone can do that, at any speed.
        return Ok(false);
    }
    let mut gentle = Sample { input: Input::zero(moving.sliding.len()), ..moving.clone() };
    gentle.accelerations.iter_mut().for_each(|acceleration| *acceleration /= 10.0);
    gentle.input = CandidateDynamics::new(model.clone()).input_for(&gentle);
    gentle.aim(bench.simulation)?;
    let probe = gentle.probe(Conditions { timestep, ..bench.exam.conditions }, 2);
    let path = paths(bench.simulation, &[probe])?.remove(0);
    let [before, after] = [1, 2].map(|step| velocities(&path[step]));
    Ok(before == after && before.amax() > 0.0)
}
