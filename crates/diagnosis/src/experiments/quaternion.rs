//! A free base's quaternion must keep unit length as it spins.

use backend::Cause;
use model::{Conditions, States};
use nalgebra::{Vector3, Vector4};
use results::record::Finding;

use super::{Bench, stable_step};
use crate::Result;
use crate::candidate::CandidateDynamics;
use crate::sample::Sample;
use crate::tolerance::{STATE_ROUNDINGS, largest};
use crate::wording::{Place, Wording, number, quantity};

const STEPS: usize = 20;
/// In rad/s. Euler's method lengthens a quaternion by an eighth of the square of each step's turn.
const SPIN: Vector3<f64> = Vector3::new(6.0, -8.0, 5.0);
/// A smaller error is no larger than the model check's own truncation.
const NEGLIGIBLE: f64 = 1e-9;

/// How far the quaternion's length came from 1.
pub(crate) struct Drift {
    error: f64,
    /// A few roundings in each step, for an engine that turns exactly and never normalises.
    allowed: f64,
}

/// Spins the base at the run's step. `None` if it is fixed.
pub(crate) fn measure(
    bench: &mut Bench,
    candidate: &mut CandidateDynamics,
) -> Result<Option<Drift>> {
    let Bench { exam, simulation, pose, .. } = bench;
    let mut sample = Sample::unaccelerated(exam.mechanism, pose.clone());
    let Some(base) = &mut sample.state.base else { return Ok(None) };
    base.angular_velocity = SPIN;
    let timestep = stable_step(candidate, pose, exam.conditions.timestep);
    // As rows, since reading a state normalises it.
    let mut rows = States::of(&pose.coordinates());
    sample.aim(*simulation)?;
    simulation
        .probe(&[sample.probe(Conditions { timestep, ..exam.conditions }, STEPS)], &mut rows)?;
    let first = model::BaseState::COLUMNS.iter().take_while(|&&column| column != "qw").count();
    let errors = rows.rows().map(|row| Vector4::from_column_slice(&row[first..][..4]).norm() - 1.0);
    let rounding = STATE_ROUNDINGS * exam.description.precision.epsilon();
    // A motion that diverges is judged elsewhere.
    let error = largest(errors.filter(|error| error.is_finite()));
    Ok(Some(Drift { error, allowed: NEGLIGIBLE + STEPS as f64 * rounding }))
}

impl Drift {
    /// As a multiple of what is allowed.
    pub(crate) fn excess(&self) -> f64 {
        self.error / self.allowed
    }

    pub(crate) fn finding(&self, wording: &Wording) -> Option<Finding> {
        let message = format!(
            "the base's quaternion drifts from unit length: by {} within {STEPS} steps at {} rad/s",
            number(self.error),
            number(SPIN.norm()),
        );
        let quantity = quantity("error in the quaternion's length", 0.0, self.error);
        (self.excess() > 1.0)
            .then(|| wording.finding(Cause::State, Place::Link(0), message, quantity))
    }
}
