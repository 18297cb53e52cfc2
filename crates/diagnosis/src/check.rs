//! The model check: does the engine accelerate as the declared model does?

use backend::{Precision, Simulation};
use nalgebra::DVector;
use results::record::{Check, CheckKind};

use crate::candidate::{CandidateDynamics, CandidateModel};
use crate::excitation::Exciter;
use crate::richardson::{Response, measure, never_moved};
use crate::sample::Sample;
use crate::tolerance::{ProbeTolerance, Scales, largest};
use crate::{Examination, Result};

/// The samples at rest, and again in motion. Each one drives every dof.
const PAIRS: usize = 6;

impl Examination<'_> {
    /// Compares the engine's accelerations with the model's at seeded states, in one batch of probes.
    ///
    /// Its tolerance follows from the model and the engine's precision.
    ///
    /// # Errors
    /// If the engine fails.
    pub fn check_model(&self, simulation: &mut dyn Simulation) -> Result<Check> {
        let mut candidate = CandidateDynamics::new(CandidateModel::declared(self));
        if self.mechanism.coordinates().dofs() == 0 {
            return impossible("nothing in this robot can move, so there is nothing to compare");
        }
        let Some(samples) = Exciter::new(self.seed, 0).samples(&mut candidate, PAIRS) else {
            let reason =
                "the mass matrix is not positive definite, so the model has no defined motion";
            return impossible(reason);
        };
        let scales: Vec<Scales> =
            samples.iter().map(|sample| Scales::at(&mut candidate, sample)).collect();
        let rate = largest(scales.iter().map(|scales| scales.rate(self.description.precision)));
        let tolerance = ProbeTolerance::new(self.description.precision, rate, 0);
        if !tolerance.is_telling() {
            let reason = "the model is too stiff to be probed, even with steps of a nanosecond";
            return impossible(reason);
        }
        let responses = measure(simulation, self.conditions.gravity, &samples, &tolerance.pace)?;
        let excess =
            |index: usize| excess(&samples[index], &responses[index], &scales[index], tolerance);
        let mut value = largest((0..samples.len()).map(excess)) * tolerance.relative();
        if never_moved(&samples, &responses).next().is_some() {
            // All of its acceleration is missing, however light it is beside its neighbours.
            value = largest([value, 1.0]);
        }
        let mut check = Check::new(CheckKind::Model);
        (check.passed, check.value) =
            (value <= tolerance.relative(), value.is_finite().then_some(value));
        (check.tolerance, check.reason) = (tolerance.relative(), reason(&tolerance, samples.len()));
        Ok(check)
    }
}

fn impossible(reason: &str) -> Result<Check> {
    let mut check = Check::new(CheckKind::Model);
    check.reason = reason.into();
    Ok(check)
}

/// The worst error at a sample, as a multiple of what is allowed.
fn excess(intended: &Sample, shown: &Response, scales: &Scales, tolerance: ProbeTolerance) -> f64 {
    let vector = |sample: &Sample| DVector::from_column_slice(&sample.accelerations);
    // As a force, an error does not grow with the mass matrix's condition number.
    let forces = &scales.mass_matrix * (vector(&shown.sample) - vector(intended));
    let force_excess = forces.component_div(&tolerance.of_forces(intended, scales));
    let slip = largest(slips(shown)) / tolerance.of_velocities(intended, scales);
    largest(force_excess.iter().copied().chain([slip]))
}

/// For each dof, how far its reported velocity or the rate of its position is from the
/// velocity that it was given.
fn slips(response: &Response) -> impl Iterator<Item = f64> {
    response.sample.state.generalized_velocities().enumerate().map(|(dof, given)| {
        largest([response.position_rates[dof] - given, response.velocities[dof] - given])
    })
}

fn reason(tolerance: &ProbeTolerance, samples: usize) -> String {
    let precision = if tolerance.precision == Precision::F32 { "single" } else { "double" };
    format!(
        "Accelerations at {samples} seeded states, extrapolated to a step of zero from {:.2e} s \
         and three halvings. The error is a force, relative to the forces along the same freedom \
         and to what a step resolves of a velocity. The tolerance is the extrapolation's \
         truncation, (step × fastest rate)⁴, plus round-off in {precision} precision.",
        tolerance.pace.moving.longest(),
    )
}
