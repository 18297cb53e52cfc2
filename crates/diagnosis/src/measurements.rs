//! Gathers evidence from an engine whose model is not known yet.

use backend::{Precision, Simulation};
use nalgebra::{DVector, Vector3};

use crate::candidate::{CandidateDynamics, CandidateModel};
use crate::excitation::{BREAKAWAY_MARGIN, Exciter, mobility};
use crate::fit::Evidence;
use crate::gearing::Gearing;
use crate::richardson::{Response, measure};
use crate::sample::Sample;
use crate::tolerance::{ProbeTolerance, Scales, largest};
use crate::{Examination, Result};

/// How often the steps are cut, and by what factor, for an engine that is stiffer than expected.
const REFINEMENTS: usize = 5;
const REFINEMENT: f64 = 8.0;

/// What the experiments found that the samples must allow for.
#[derive(Debug, Clone, Default)]
pub(crate) struct Allowances {
    /// For each dof, the speed at which the engine caps it.
    pub speed_caps: Vec<f64>,
    /// The steps that an effort takes to arrive.
    pub delay: usize,
    /// For each joint, an effort that some samples must exceed.
    pub efforts: Vec<f64>,
}

/// The engine's responses to one set of samples.
pub(crate) struct Measurements {
    pub intended: Vec<Sample>,
    pub responses: Vec<Response>,
    /// At the accelerations that the engine showed.
    pub scales: Vec<Scales>,
    pub tolerance: ProbeTolerance,
    /// Of each joint that moves, in the model that the samples were chosen for.
    frictions: Vec<f64>,
    gearing: Gearing,
    gravity: Vector3<f64>,
}

impl Measurements {
    /// Probes the engine at the samples of a stream, with the steps and efforts that suit a model.
    /// `None` if that model has no defined motion.
    pub(crate) fn take(
        exam: &Examination,
        simulation: &mut dyn Simulation,
        model: CandidateModel,
        allowances: &Allowances,
        stream: u64,
    ) -> Result<Option<Self>> {
        let mut candidate = CandidateDynamics::new(model);
        // A small robot has few rows to a sample, and costs little.
        let pairs = if candidate.moving.len() < 10 { 24 } else { 14 };
        let mut exciter = Exciter::new(exam.seed, stream).under(&allowances.speed_caps);
        let Some(mut intended) = exciter.samples(&mut candidate, pairs) else { return Ok(None) };
        strengthen(&mut intended, &allowances.efforts);
        let (precision, gravity) = (exam.description.precision, exam.conditions.gravity);
        let mut rate = largest(
            intended.iter().map(|sample| Scales::at(&mut candidate, sample).rate(precision)),
        );
        let frictions: Vec<f64> =
            candidate.mechanism.joints().iter().map(|joint| joint.friction).collect();
        let mut first = None;
        for _ in 0..=REFINEMENTS {
            let tolerance = ProbeTolerance::new(precision, rate, allowances.delay);
            if first.is_some() && !tolerance.is_telling() {
                break;
            }
            let responses = measure(simulation, gravity, &intended, &tolerance.pace)?;
            let scales =
                responses.iter().map(|shown| Scales::at(&mut candidate, &shown.sample)).collect();
            let (intended, frictions) = (intended.clone(), frictions.clone());
            let gearing = Gearing::of(&candidate.mechanism);
            let measured =
                Self { intended, responses, scales, tolerance, frictions, gearing, gravity };
            if measured.has_converged() {
                return Ok(Some(measured));
            }
            first.get_or_insert(measured);
            rate *= REFINEMENT;
        }
        Ok(first)
    }

    /// The error allowed in each force of a sample, and what the extrapolation itself shows is left.
    fn errors(&self, index: usize) -> (DVector<f64>, DVector<f64>) {
        let (response, scales) = (&self.responses[index], &self.scales[index]);
        // One order of the series further on than the doubt, with a margin of 4 for its coefficient.
        let further = |doubt: f64, force: f64| 4.0 * doubt.abs() * (doubt.abs() / force).cbrt();
        let left = (&scales.mass_matrix * &response.doubt).zip_map(&scales.forces, further);
        (self.tolerance.of_forces(&response.sample, scales), left)
    }

    fn has_converged(&self) -> bool {
        // Ten times the allowance is still far under any fault, and is weighed down in the fit.
        let converged = |&index: &usize| {
            let (allowed, left) = self.errors(index);
            largest(left.component_div(&allowed).iter().copied()) < 10.0
        };
        // A joint that turns round under friction spoils the odd sample at any step.
        10 * (0..self.responses.len()).filter(converged).count() >= 9 * self.responses.len()
    }

    /// Whether every number that the engine gave is finite.
    pub(crate) fn is_finite(&self) -> bool {
        let numbers = |response: &Response| response.doubt.sum() + response.position_rates.sum();
        self.responses.iter().map(numbers).sum::<f64>().is_finite()
    }

    /// Whether the engine responds to the samples a second time as it did, to within tolerance.
    pub(crate) fn is_repeatable(&self, simulation: &mut dyn Simulation) -> Result<bool> {
        let indices = [0, self.intended.len() - 1];
        let samples = indices.map(|index| self.intended[index].clone());
        let again = measure(simulation, self.gravity, &samples, &self.tolerance.pace)?;
        Ok(!indices.into_iter().zip(again).any(|(index, again)| {
            let change = DVector::from(again.sample.accelerations)
                - DVector::from_column_slice(&self.responses[index].sample.accelerations);
            let forces = &self.scales[index].mass_matrix * change;
            forces.iter().zip(&self.errors(index).0).any(|(force, allowed)| force.abs() > *allowed)
        }))
    }

    /// The measurements as rows to fit, for an engine whose steps last `ratio` times as long as asked,
    /// give or take `ratio_error`.
    pub(crate) fn evidence(&self, ratio: f64, ratio_error: f64) -> Evidence {
        let (mut samples, mut weights, mut forces) = (Vec::new(), Vec::new(), Vec::<f64>::new());
        for (index, (response, scales)) in self.responses.iter().zip(&self.scales).enumerate() {
            let (allowed, left) = self.errors(index);
            let mut errors = allowed + left + ratio_error * &scales.forces;
            self.gripped(index).for_each(|dof| errors[dof] = f64::INFINITY);
            self.gearing.fold_sizes(errors.as_mut_slice());
            weights.extend(
                errors
                    .iter()
                    .map(|error| Some(error.recip()).filter(|it| it.is_finite()).unwrap_or(0.0)),
            );
            forces.extend(&scales.forces);
            let mut sample = response.sample.clone();
            sample.accelerations.iter_mut().for_each(|acceleration| *acceleration /= ratio);
            samples.push(sample);
        }
        // Rounding errors mostly cancel, and in single precision they are nearly all of the allowance.
        let noise = if self.tolerance.precision == Precision::F32 { 0.015 } else { 0.2 };
        Evidence {
            samples,
            weights: weights.into(),
            forces: forces.into(),
            noise,
            gearing: self.gearing.clone(),
        }
    }

    /// The dofs that were not sliding freely at a sample, so that their friction is unknown.
    fn gripped(&self, index: usize) -> impl Iterator<Item = usize> {
        let (shown, intended) = (&self.responses[index].sample, &self.intended[index]);
        let first_joint = shown.state.coordinates().joint_dofs().start;
        let rubbing = shown.at_rest() && self.frictions.iter().any(|&friction| friction > 0.0);
        let mobility = rubbing.then(|| mobility(self.scales[index].mass_matrix.clone())).flatten();
        (first_joint..shown.accelerations.len()).filter(move |&dof| {
            let slot = dof - first_joint;
            let softness =
                mobility.as_ref().map_or(0.0, |mobility| self.frictions[slot] * mobility[dof]);
            // Just under the margin that the samples were given, or a mere trace of what was intended.
            let barely =
                0.9 * BREAKAWAY_MARGIN * softness + 1e-6 * intended.accelerations[dof].abs();
            shown.sliding[slot] == 0.0 || shown.at_rest() && shown.accelerations[dof].abs() < barely
        })
    }
}

/// Raises a few samples' efforts past those of the failed motions, where a clamp may be waiting.
fn strengthen(samples: &mut [Sample], efforts: &[f64]) {
    for (slot, &peak) in efforts.iter().enumerate() {
        if largest(samples.iter().map(|sample| sample.input.efforts[slot])) < 1.5 * peak {
            for (sample, factor) in samples.iter_mut().zip([1.1, -1.2, 1.3, -1.5]) {
                sample.input.efforts[slot] = factor * peak;
            }
        }
    }
}
