//! What an engine did, and how far any model is from doing the same.

use nalgebra::DVector;

use crate::candidate::{CandidateDynamics, CandidateModel};
use crate::gearing::Gearing;
use crate::kinematics::BodyMotion;
use crate::sample::Sample;

/// Samples with an engine's accelerations. It has a row for each dof of each sample.
pub(crate) struct Evidence {
    pub samples: Vec<Sample>,
    /// The inverse of the error allowed in each row, or 0 where a row says nothing.
    pub weights: DVector<f64>,
    /// The size of the forces in each row.
    pub forces: DVector<f64>,
    /// The typical error of a correct engine, as a share of what is allowed.
    pub noise: f64,
    /// A follower's row is in its leader's.
    pub gearing: Gearing,
}

impl Evidence {
    /// Each row's imbalance, as a multiple of what is allowed.
    pub(crate) fn residual(&self, candidate: &mut CandidateDynamics) -> DVector<f64> {
        let forces = self.samples.iter().flat_map(|sample| {
            let mut forces = candidate.imbalance(sample);
            self.gearing.fold(&mut forces);
            forces
        });
        DVector::from_iterator(self.weights.len(), forces).component_mul(&self.weights)
    }

    /// The size of a residual relative to the forces, which is the same in any precision.
    pub(crate) fn relative_size(&self, residual: &DVector<f64>) -> f64 {
        let allowed = self.weights.component_mul(&self.forces);
        let relative = residual
            .zip_map(&allowed, |error, allowed| if allowed > 0.0 { error / allowed } else { 0.0 });
        relative.norm() / (relative.len() as f64).sqrt()
    }

    /// A difference of residuals under this is the reference's own round-off: some 16 roundings
    /// lie between a body's inertia and a joint's force.
    pub(super) fn round_off(&self) -> f64 {
        16.0 * f64::EPSILON * self.weights.component_mul(&self.forces).norm()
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
        for ((sample, motions), forces) in self.evidence.samples.iter().zip(&self.motions).zip(rows)
        {
            difference.add_imbalance(sample, motions, forces);
            self.evidence.gearing.fold(forces);
        }
        shift.component_mul_assign(&self.evidence.weights);
        shift
    }
}
