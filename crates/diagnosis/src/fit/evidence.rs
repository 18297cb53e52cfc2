//! What an engine did, and how far any model is from doing the same.

use nalgebra::{DVector, Vector3};

use super::Weights;
use crate::candidate::{CandidateDynamics, CandidateModel};
use crate::gearing::Gearing;
use crate::kinematics::BodyMotion;
use crate::sample::Sample;
use crate::tolerance::largest;

/// Samples with an engine's accelerations. It has a row for each dof of each sample.
pub(crate) struct Evidence {
    pub samples: Vec<Sample>,
    /// For each sample.
    pub weights: Vec<Weights>,
    /// The size of the forces in each row, weighted.
    pub sizes: DVector<f64>,
    /// The error that each row may have and still fit, in the units of its weight. It is more than 1
    /// where a small difference counts as rounding.
    pub allowed: DVector<f64>,
    /// The typical error of a correct engine, as a share of what is allowed.
    pub noise: f64,
    /// A follower's row is in its leader's.
    pub gearing: Gearing,
}

impl Evidence {
    /// Each row's imbalance, times its weight.
    pub(crate) fn residual(&self, candidate: &mut CandidateDynamics) -> DVector<f64> {
        let rows = self.samples.iter().zip(&self.weights).flat_map(|(sample, weights)| {
            let mut forces = candidate.imbalance(sample);
            self.gearing.fold(&mut forces);
            weights.apply(&mut forces);
            forces
        });
        DVector::from_iterator(self.sizes.len(), rows)
    }

    /// Adds evidence that was taken with something added to gravity.
    pub(crate) fn with_slanted(mut self, slanted: Self, added_gravity: Vector3<f64>) -> Self {
        self.samples
            .extend(slanted.samples.into_iter().map(|sample| Sample { added_gravity, ..sample }));
        self.weights.extend(slanted.weights);
        self.sizes.extend(slanted.sizes.iter().copied());
        self.allowed.extend(slanted.allowed.iter().copied());
        self
    }

    pub(crate) fn dofs(&self) -> usize {
        self.sizes.len() / self.samples.len()
    }

    /// The worst row of a residual, as a multiple of what it may be.
    pub(crate) fn excess(&self, residual: &DVector<f64>) -> f64 {
        largest(residual.iter().zip(&self.allowed).map(|(error, allowed)| error / allowed))
    }

    /// Whether a residual with this root mean square can be within tolerance.
    pub(super) fn could_allow(&self, misfit: f64) -> bool {
        misfit < self.allowed.norm() / (self.allowed.len() as f64).sqrt()
    }

    /// The size of a residual relative to the forces, which is the same in any precision.
    pub(crate) fn relative_size(&self, residual: &DVector<f64>) -> f64 {
        let relative = residual
            .zip_map(&self.sizes, |error, size| if size > 0.0 { error / size } else { 0.0 });
        relative.norm() / (relative.len() as f64).sqrt()
    }

    /// A difference of residuals under this is the reference's own round-off: some 16 roundings
    /// lie between a body's inertia and a joint's force.
    pub(super) fn round_off(&self) -> f64 {
        16.0 * f64::EPSILON * self.sizes.norm()
    }
}

/// A model's residual, and a quick way to that of any model which differs from it in a few places.
pub(super) struct Neighbourhood<'a> {
    evidence: &'a Evidence,
    candidate: CandidateDynamics,
    motions: Vec<Vec<BodyMotion>>,
    pub residual: DVector<f64>,
}

impl<'a> Neighbourhood<'a> {
    pub(super) fn of(model: CandidateModel, evidence: &'a Evidence) -> Self {
        let mut candidate = CandidateDynamics::new(model);
        let motions = evidence.samples.iter().map(|sample| candidate.motions(sample)).collect();
        Self { evidence, residual: evidence.residual(&mut candidate), candidate, motions }
    }

    /// Another model's residual, less this one's.
    pub(super) fn shift_to(&self, other: CandidateModel) -> DVector<f64> {
        let Some(difference) = self.candidate.difference(&other) else {
            return self.evidence.residual(&mut CandidateDynamics::new(other)) - &self.residual;
        };
        let mut shift = DVector::zeros(self.residual.len());
        let rows = shift.as_mut_slice().chunks_mut(self.residual.len() / self.motions.len());
        for (index, forces) in rows.enumerate() {
            difference.add_imbalance(&self.evidence.samples[index], &self.motions[index], forces);
            self.evidence.gearing.fold(forces);
            self.evidence.weights[index].apply(forces);
        }
        shift
    }
}
