//! The model check: does the engine accelerate as the declared model does?

use backend::{EngineError, Precision, Simulation};
use nalgebra::DVector;
use results::Check;

use crate::Subject;
use crate::design::{Designer, Sample};
use crate::kinematics::velocities;
use crate::ladder::{Response, measure};
use crate::plant::{Mechanism, Plant};
use crate::tolerance::{Scales, Tolerance, largest};

/// The samples at rest, and again in motion. Each one drives every freedom.
const PAIRS: usize = 6;

/// Compares the engine's accelerations with the model's at seeded states, in one batch of probes.
///
/// The check is named `model`. Its tolerance follows from the model and the engine's precision.
///
/// # Errors
/// If the engine fails.
pub fn check_model(
    subject: &Subject,
    simulation: &mut dyn Simulation,
) -> Result<Check, EngineError> {
    let mut mechanism = Mechanism::new(Plant::declared(subject));
    let layout = mechanism.layout();
    if layout.width() == 0 {
        return Ok(impossible("nothing in this robot can move, so there is nothing to compare"));
    }
    let Some(samples) = Designer::new(subject.seed, 0).samples(&mut mechanism, PAIRS) else {
        return Ok(impossible(
            "the mass matrix is not positive definite, so the model has no defined motion",
        ));
    };
    let scales: Vec<Scales> =
        samples.iter().map(|sample| Scales::at(&mut mechanism, sample)).collect();
    let rate = largest(scales.iter().map(|scales| scales.rate(subject.description.precision)));
    let tolerance = Tolerance::new(subject.description.precision, rate, 0);
    if !tolerance.is_telling() {
        return Ok(impossible(
            "the model is too stiff to be probed, even with steps of a nanosecond",
        ));
    }
    let responses = measure(simulation, subject.conditions.gravity, &samples, &tolerance.pace)?;
    let excess =
        |index: usize| excess(&samples[index], &responses[index], &scales[index], &tolerance);
    let mut value = largest((0..samples.len()).map(excess)) * tolerance.relative();
    if never_moved(&responses).next().is_some() {
        // All of its acceleration is missing, however light it is beside its neighbours.
        value = largest([value, 1.0]);
    }
    Ok(Check {
        name: "model".into(),
        passed: value <= tolerance.relative(),
        value: value.is_finite().then_some(value),
        tolerance: tolerance.relative(),
        reason: reason(&tolerance, samples.len()),
        ..Check::default()
    })
}

fn impossible(reason: &str) -> Check {
    Check { name: "model".into(), reason: reason.into(), ..Check::default() }
}

/// The worst error at a sample, as a multiple of what is allowed.
fn excess(intended: &Sample, response: &Response, scales: &Scales, tolerance: &Tolerance) -> f64 {
    let vector = |sample: &Sample| DVector::from_column_slice(&sample.accelerations);
    // As a force, an error does not grow with the mass matrix's condition number.
    let forces = &scales.mass_matrix * (vector(&response.sample) - vector(intended));
    let force_excess = forces.component_div(&tolerance.of_forces(intended, scales));
    let slip = largest(slips(response)) / tolerance.of_velocities(intended, scales);
    largest(force_excess.iter().copied().chain([slip]))
}

/// For each freedom, how far its reported velocity or the rate of its position is from the
/// velocity that it was given.
fn slips(response: &Response) -> impl Iterator<Item = f64> {
    velocities(&response.sample.state).enumerate().map(|(freedom, given)| {
        largest([response.position_rates[freedom] - given, response.velocities[freedom] - given])
    })
}

/// The freedoms whose velocity changed at no sample.
pub(crate) fn never_moved(responses: &[Response]) -> impl Iterator<Item = usize> {
    let freedoms = responses.first().map_or(0, |response| response.sample.accelerations.len());
    (0..freedoms).filter(|&freedom| {
        responses.iter().all(|response| response.sample.accelerations[freedom] == 0.0)
    })
}

fn reason(tolerance: &Tolerance, samples: usize) -> String {
    let precision = match tolerance.precision {
        Precision::F32 => "single",
        Precision::F64 => "double",
    };
    format!(
        "Accelerations at {samples} seeded states, extrapolated to a step of zero from {:.2e} s \
         and three halvings. The error is a force, relative to the forces along the same freedom \
         and to what a step resolves of a velocity. The tolerance is the extrapolation's \
         truncation, (step × fastest rate)⁴, plus round-off in {precision} precision.",
        tolerance.pace.moving.longest(),
    )
}
