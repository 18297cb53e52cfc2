//! What an engine did, and how far any plant is from doing the same.

use nalgebra::DVector;

use crate::design::Sample;
use crate::kinematics::BodyMotion;
use crate::plant::{Mechanism, Plant};

/// Samples with an engine's accelerations. It has a row for each freedom of each sample.
pub(crate) struct Evidence {
    pub samples: Vec<Sample>,
    /// The inverse of the error allowed in each row, or 0 where a row says nothing.
    pub weights: DVector<f64>,
    /// The size of the forces in each row.
    pub forces: DVector<f64>,
    /// The typical error of a correct engine, as a share of what is allowed.
    pub noise: f64,
}

impl Evidence {
    /// Each row's imbalance, as a multiple of what is allowed.
    pub(crate) fn residual(&self, mechanism: &mut Mechanism) -> DVector<f64> {
        let forces = self.samples.iter().flat_map(|sample| mechanism.imbalance(sample));
        DVector::from_iterator(self.weights.len(), forces).component_mul(&self.weights)
    }

    /// The size of a residual relative to the forces, which is the same in any precision.
    pub(crate) fn relative_size(&self, residual: &DVector<f64>) -> f64 {
        let allowed = self.weights.component_mul(&self.forces);
        let relative = residual
            .zip_map(&allowed, |error, allowed| if allowed > 0.0 { error / allowed } else { 0.0 });
        relative.norm() / (relative.len() as f64).sqrt()
    }

    /// A difference of residuals under this is the reference's own round-off.
    pub(super) fn round_off(&self) -> f64 {
        16.0 * f64::EPSILON * self.weights.component_mul(&self.forces).norm()
    }
}

/// A plant's residual, and a quick way to that of any plant which differs from it in a few places.
pub(super) struct Neighbourhood<'a> {
    evidence: &'a Evidence,
    mechanism: Mechanism,
    motions: Vec<Vec<BodyMotion>>,
    pub residual: DVector<f64>,
}

impl<'a> Neighbourhood<'a> {
    pub(super) fn of(plant: Plant, evidence: &'a Evidence) -> Self {
        let mut mechanism = Mechanism::new(plant);
        let motions = evidence.samples.iter().map(|sample| mechanism.motions(sample)).collect();
        Self { evidence, residual: evidence.residual(&mut mechanism), mechanism, motions }
    }

    /// Another plant's residual, less this one's.
    pub(super) fn shift_to(&self, other: Plant) -> DVector<f64> {
        let Some(difference) = self.mechanism.difference(&other) else {
            return self.evidence.residual(&mut Mechanism::new(other)) - &self.residual;
        };
        let mut shift = DVector::zeros(self.residual.len());
        let rows = shift.as_mut_slice().chunks_mut(self.residual.len() / self.motions.len());
        for ((sample, motions), forces) in self.evidence.samples.iter().zip(&self.motions).zip(rows)
        {
            difference.add_imbalance(sample, motions, forces);
        }
        shift.component_mul_assign(&self.evidence.weights);
        shift
    }
}
