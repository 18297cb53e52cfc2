//! Gathers evidence from an engine whose model is not known yet.

use backend::{Precision, Simulation};
use model::Input;
use model::mechanism::Joint;
use nalgebra::{DMatrix, DVector, Vector3};

use crate::candidate::{CandidateDynamics, CandidateModel};
use crate::envelope::{usable_effort, usable_speed};
use crate::excitation::{BREAKAWAY_MARGIN, Exciter, mobility};
use crate::experiments::positions::StepRatio;
use crate::fit::{Evidence, Weights};
use crate::gearing::Gearing;
use crate::richardson::{Response, measure};
use crate::sample::Sample;
use crate::tolerance::{NET_SHARE, ProbeTolerance, Scales, largest};
use crate::{Examination, Result};

/// How often the steps are cut, and by what factor, for an engine that is stiffer than expected.
const REFINEMENTS: usize = 5;
const REFINEMENT: f64 = 8.0;

/// A joint slides safely if it would take this many steps to lose its speed. A probe has two.
const SLIDING_STEPS: f64 = 4.0;

/// What the experiments found that the samples must allow for.
#[derive(Debug, Clone, Default)]
pub(crate) struct Allowances {
    /// For each dof, the speed at which the engine caps it.
    pub speed_caps: Vec<f64>,
    /// The steps that an effort takes to arrive.
    pub delay: usize,
    /// For each joint, an effort that some samples must exceed.
    pub efforts: Vec<f64>,
    /// Whether to use only samples at which every joint keeps sliding one way. Friction that grows
    /// with the load can hold a light link against any effort, and stop it within a step.
    pub sliding_only: bool,
    /// Whether the samples go without any input.
    pub coasting: bool,
}

impl Allowances {
    /// The model with each cap as a declared limit, so that no step is long enough to reach it.
    fn under_caps(&self, mut model: CandidateModel) -> CandidateModel {
        let moving = model.parts.joints_mut().iter_mut().filter(|joint| joint.moves());
        for (joint, &cap) in
            moving.rev().zip(self.speed_caps.iter().rev()).filter(|it| it.1.is_finite())
        {
            joint.velocity_limit = Some(usable_speed(joint).map_or(cap, |limit| limit.min(cap)));
        }
        model
    }

    /// The dofs that cannot move at all.
    pub(crate) fn locked(&self) -> impl Iterator<Item = usize> {
        (0..self.speed_caps.len()).filter(|&dof| self.speed_caps[dof] == 0.0)
    }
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
    /// The dofs that something holds still, with a force that is unknown.
    locked: Vec<usize>,
    model_tolerance: f64,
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
        let mut model = allowances.under_caps(model);
        // An effort that met it would add to the load.
        model.drives.iter_mut().for_each(|drive| drive.load_friction = [0.0; 2]);
        let mut candidate = CandidateDynamics::new(model);
        // A small robot has few rows to a sample, and costs little.
        let pairs = if candidate.moving.len() < 10 { 24 } else { 16 };
        let pairs = if allowances.sliding_only { 2 * pairs } else { pairs };
        let mut exciter = Exciter::new(exam.seed, stream).under(&allowances.speed_caps);
        let Some(mut intended) = exciter.samples(&mut candidate, pairs) else { return Ok(None) };
        intended.retain(|sample| !(allowances.sliding_only && sample.at_rest()));
        if intended.is_empty() {
            return Ok(None);
        }
        strengthen(&mut intended, &allowances.efforts, candidate.mechanism.joints());
        for sample in intended.iter_mut().filter(|_| allowances.coasting) {
            sample.input = Input::zero(sample.sliding.len());
            sample.accelerations.fill(0.0);
        }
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
            let measured = Self {
                intended,
                responses,
                scales,
                tolerance,
                frictions,
                gearing,
                gravity,
                locked: allowances.locked().collect(),
                model_tolerance: exam.model_tolerance,
            };
            let measured =
                if allowances.sliding_only { measured.sliding() } else { Some(measured) };
            if measured.as_ref().is_some_and(Self::has_converged) {
                return Ok(measured);
            }
            first = first.or(measured);
            rate *= REFINEMENT;
        }
        Ok(first)
    }

    /// The samples at which no joint came near to turning round. `None` if they are under half.
    fn sliding(mut self) -> Option<Self> {
        let (all, longest) = (self.responses.len(), self.tolerance.pace.moving.longest());
        for index in (0..all).rev() {
            let Sample { state, accelerations, sliding, .. } = &self.responses[index].sample;
            let of_joints = &accelerations[state.coordinates().joint_dofs()];
            let mut joints = state.velocities.iter().zip(of_joints).zip(sliding);
            let slides = |((velocity, change), way): ((&f64, &f64), &f64)| {
                velocity * way > 0.0 && SLIDING_STEPS * longest * change.abs() < velocity.abs()
            };
            if !joints.all(slides) {
                self.intended.remove(index);
                self.responses.remove(index);
                self.scales.remove(index);
            }
        }
        (2 * self.responses.len() >= all).then_some(self)
    }

    /// The error allowed in each force of a sample, and what the extrapolation itself shows is left.
    fn errors(&self, index: usize) -> (DVector<f64>, DVector<f64>) {
        let (response, scales) = (&self.responses[index], &self.scales[index]);
        let left = (&scales.mass_matrix * &response.doubt)
            .zip_map(&scales.forces, |doubt, force| further(doubt, doubt / force));
        (self.tolerance.of_forces(&response.sample, scales), left)
    }

    /// Each column is what one error does to a sample's forces: first that of each force, and then
    /// that of each acceleration.
    fn sources_of_error(&self, index: usize, ratio_error: f64) -> DMatrix<f64> {
        let (Response { sample, doubt, .. }, scales) =
            (&self.responses[index], &self.scales[index]);
        let of_forces =
            self.tolerance.of_forces_alone(sample, scales) + ratio_error * &scales.forces;
        let share =
            largest((&scales.mass_matrix * doubt).component_div(&scales.forces).iter().copied());
        let of_accelerations = doubt
            .map(|doubt| further(doubt, share))
            .add_scalar(self.tolerance.of_accelerations(sample, scales));
        let dofs = of_forces.len();
        let mut sources = DMatrix::from_diagonal(&of_forces).resize_horizontally(2 * dofs, 0.0);
        sources
            .columns_mut(dofs, dofs)
            .copy_from(&(&scales.mass_matrix * DMatrix::from_diagonal(&of_accelerations)));
        sources.as_mut_slice().chunks_mut(dofs).for_each(|source| self.gearing.fold(source));
        sources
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

    /// Whether the engine accelerated roughly as the samples meant it to, so that they suit it.
    pub(crate) fn went_as_intended(&self) -> bool {
        self.intended.iter().zip(&self.responses).all(|(intended, shown)| {
            let mut pairs = intended.accelerations.iter().zip(&shown.sample.accelerations);
            pairs.all(|(intended, shown)| (shown - intended).abs() <= 0.5 * intended.abs())
        })
    }

    /// The samples that pass a filter, as rows to fit.
    pub(crate) fn evidence(&self, step: StepRatio, keep: fn(&Sample) -> bool) -> Evidence {
        let StepRatio { value: ratio, error: ratio_error } = step;
        let (mut samples, mut weights, mut sizes) = (Vec::new(), Vec::new(), Vec::<f64>::new());
        for (index, (response, scales)) in self
            .responses
            .iter()
            .zip(&self.scales)
            .enumerate()
            .filter(|(_, (response, _))| keep(&response.sample))
        {
            let (allowed, left) = self.errors(index);
            let mut errors = allowed + left + ratio_error * &scales.forces;
            self.gripped(index)
                .chain(self.locked.iter().copied())
                .for_each(|dof| errors[dof] = f64::INFINITY);
            self.gearing.fold_sizes(errors.as_mut_slice());
            let mut of_sample = Weights::independent(&errors);
            // Only there do the errors of the accelerations outweigh those of the forces.
            if self.tolerance.precision == Precision::F32 && !response.sample.at_rest() {
                of_sample = of_sample.correlated(self.sources_of_error(index, ratio_error));
            }
            sizes.extend(&of_sample.sizes(&scales.forces));
            weights.push(of_sample);
            let mut sample = response.sample.clone();
            sample.accelerations.iter_mut().for_each(|acceleration| *acceleration /= ratio);
            samples.push(sample);
        }
        // Rounding errors mostly cancel, and in single precision they are nearly all of the allowance.
        let noise = if self.tolerance.precision == Precision::F32 { 0.015 } else { 0.2 };
        let sizes = DVector::from(sizes);
        Evidence {
            samples,
            allowed: (self.model_tolerance * NET_SHARE * &sizes).add_scalar(1.0),
            weights,
            sizes,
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

/// One order of the series further on than a doubt that is this share of the forces, with a margin
/// of 4 for its coefficient.
fn further(doubt: f64, share: f64) -> f64 {
    4.0 * doubt.abs() * share.abs().cbrt()
}

/// Raises a few samples' efforts past those of the failed motions, where a clamp may be waiting.
fn strengthen(samples: &mut [Sample], efforts: &[f64], joints: &[Joint]) {
    for (slot, &peak) in efforts.iter().enumerate() {
        // An engine may well enforce a limit that no motion passed.
        let most =
            usable_effort(&joints[slot]).filter(|&limit| peak <= limit).unwrap_or(f64::INFINITY);
        if largest(samples.iter().map(|sample| sample.input.efforts[slot])) < 1.5 * peak {
            for (sample, factor) in samples.iter_mut().zip([1.1, -1.2, 1.3, -1.5]) {
                sample.input.efforts[slot] = (factor * peak).clamp(-most, most);
            }
        }
    }
}
