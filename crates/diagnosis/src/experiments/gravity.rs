//! A gravity that is right as the run sets it, and wrong along other axes.

use backend::Cause;

use nalgebra::{DMatrix, Vector3};
use results::record::Finding;

use super::Bench;
use crate::Result;
use crate::candidate::CandidateModel;
use crate::excitation::Exciter;
use crate::extremes::Slanted;
use crate::measurements::Allowances;
use crate::tolerance::{ProbeTolerance, largest};
use crate::wording::{Place, vector};

/// Samples enough to show all three parts of gravity on a single joint.
const SAMPLES: usize = 4;

/// `model` is the best account of the engine under the run's gravity, and has led to `findings`.
pub(crate) fn finding(
    bench: &mut Bench,
    model: &CandidateModel,
    findings: &[Finding],
    allowances: &Allowances,
    tolerance: &ProbeTolerance,
) -> Result<Option<Finding>> {
    let Bench { exam, simulation, wording, .. } = bench;
    if model.gravity != exam.conditions.gravity {
        return Ok(None);
    }
    let exciter = Exciter::new(exam.seed, 0).under(&allowances.speed_caps);
    let mut slanted = Slanted::measure(*simulation, model, exciter, SAMPLES, tolerance)?;
    let asked = slanted.candidate.model.gravity;
    let misfit = slanted.misfit(asked);
    let size = largest(misfit.iter().copied());
    if !(1.0..f64::INFINITY).contains(&size) {
        return Ok(None);
    }
    // Forces are linear in gravity. A part of it that moves nothing is left as it was asked for.
    let columns = [0, 1, 2].map(|axis| &misfit - slanted.misfit(asked + Vector3::ith(axis, 1.0)));
    let regressor = DMatrix::from_columns(&columns);
    let least = 1e-6 * regressor.norm();
    let change = regressor.svd(true, true).solve(&misfit, least).ok();
    let fitted = change.map_or(asked, |change| asked + change.fixed_rows::<3>(0));
    let stories = [
        (asked.z * Vector3::z(), "ignores the x and y of gravity"),
        (model.gravity, "keeps the gravity that it has"),
        (fitted, "mistakes a gravity that is not along an axis"),
    ];
    let mut explains =
        |felt: Vector3<f64>| largest(slanted.misfit(felt).iter().copied()) < 1_f64.min(0.2 * size);
    // A gravity that is fitted freely could make up for what is left of any other fault: a fitted
    // joint or inertia may be only the mirror image of the true one.
    let is_apart = |it: &Finding| {
        matches!(it.cause, Cause::Damping | Cause::Friction | Cause::SpeedCap | Cause::State)
    };
    Ok(stories
        .into_iter()
        .take(2 + usize::from(findings.iter().all(is_apart)))
        .find(|story| explains(story.0))
        .map(|(felt, how)| {
            let message = format!(
                "the engine {how}: asked for {} m/s², the robot moves as under {}",
                vector(&asked),
                vector(&felt)
            );
            let mut finding = wording.finding(Cause::Gravity, Place::Nowhere, message, None);
            finding.fix =
                "Pass all three parts of gravity to the engine, as x, y and z in the world frame, \
                       at every reset."
                    .into();
            finding
        }))
}
