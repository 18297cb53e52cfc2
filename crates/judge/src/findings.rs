//! Why a run failed: the diagnosis of its model or, where that is right, its step.

use backend::{Cause, Description, EngineError, Simulation};
use diagnosis::{Examination, FailedMotion};
use results::record::Finding;

use crate::distance::Sizes;
use crate::error_bound::DampingRate;
use crate::limits::Limit;
use crate::{EngineMotion, Result};

/// The most steps, times the robot's dofs, spent on showing that a finer step helps.
const MOST_REFINED_WORK: usize = 400_000;

/// Names the causes of a failure. There is always at least one.
pub(crate) fn explain(
    exam: &Examination<'_>,
    description: &Description,
    simulation: &mut dyn Simulation,
    motions: &[&EngineMotion<'_>],
    model_is_right: bool,
) -> Result<Vec<Finding>> {
    let failed: Vec<&EngineMotion> =
        motions.iter().copied().filter(|motion| !motion.passed()).collect();
    let replayable: Vec<FailedMotion> = failed.iter().copied().filter_map(replayable).collect();
    let mut findings = match exam.diagnose(simulation, &replayable) {
        Err(EngineError::Unsupported(reason)) => {
            let message = format!("the engine cannot take the steps of a diagnosis: {reason}");
            vec![unexplained(message, description)]
        }
        other => other?,
    };
    if let Some(diverged) = failed.iter().find(|motion| motion.diverged_at().is_some()) {
        for finding in findings.iter_mut().filter(|finding| finding.cause == Cause::Unexplained) {
            finding.message = format!("{}; {}", symptom(diverged), finding.message);
        }
    }
    // An engine that can sleep has not failed by it unless it did.
    let slept = failed.iter().any(|motion| motion.froze());
    if findings.iter().any(|finding| finding.cause != Cause::Sleep || slept) {
        return Ok(findings);
    }
    let mut of_the_step: Vec<Finding> = Vec::new();
    for motion in failed {
        let finding = if model_is_right {
            by_a_finer_step(motion, simulation, description)?
        } else {
            unexplained(symptom(motion), description)
        };
        if of_the_step.iter().all(|earlier| earlier.cause != finding.cause) {
            of_the_step.push(finding);
        }
    }
    if of_the_step.is_empty() {
        let message = "single steps differ from the model, and no known cause accounts for it";
        of_the_step.push(unexplained(message.into(), description));
    }
    Ok([of_the_step, findings].concat())
}

fn replayable<'a>(motion: &'a EngineMotion<'_>) -> Option<FailedMotion<'a>> {
    let experiment = motion.reference.experiment();
    let robot = experiment.setting();
    experiment.system.is_open_loop().then_some(FailedMotion {
        gravity: robot.gravity,
        initial: &robot.initial,
        inputs: &robot.inputs,
        clock: experiment.clock(),
        recorded: Some(&motion.states),
    })
}

fn unexplained(message: String, description: &Description) -> Finding {
    Finding::new(Cause::Unexplained, message, diagnosis::advice(description, Cause::Unexplained))
}

/// The limit that is broken first, and the sample at which it is.
fn first_breach<'a>(motion: &'a EngineMotion<'_>) -> Option<(&'a Limit, usize)> {
    let breaches =
        motion.limits.iter().filter_map(|limit| Some((limit, motion.first_breach(limit)?)));
    let diverged = || motion.limits.first().zip(motion.diverged_at());
    breaches.min_by_key(|&(_, sample)| sample).or_else(diverged)
}

/// What went wrong, as a clause.
fn symptom(motion: &EngineMotion<'_>) -> String {
    let experiment = motion.reference.experiment();
    let at = |sample| format!("at {} s", experiment.time_of(sample));
    let symptom = match (motion.diverged_at(), first_breach(motion)) {
        (Some(sample), _) => {
            format!("the engine's state stops being finite (NaN or infinity) {}", at(sample))
        }
        (None, Some((limit, sample))) => {
            let quantity = limit.kind.name().replace('_', " ");
            format!("the {quantity} error passes its tolerance {}", at(sample))
        }
        (None, None) => "no part of the motion can be compared".into(),
    };
    match motion.reference.name.as_str() {
        "" => symptom,
        name => format!("{symptom} in the `{name}` motion"),
    }
}

/// The cause of a failure on the right model: `timestep` only on evidence that a finer step helps.
fn by_a_finer_step(
    motion: &EngineMotion<'_>,
    simulation: &mut dyn Simulation,
    description: &Description,
) -> Result<Finding> {
    let reference = motion.reference;
    let timestep = reference.experiment().clock().timestep();
    let too_coarse = |evidence: String| {
        let message = format!(
            "the model is right, but a step of {timestep} s is too coarse for it: {evidence}"
        );
        Finding::new(Cause::Timestep, message, step_advice(motion, description))
    };
    let unknown = |message| unexplained(message, description);
    let symptom = symptom(motion);
    if reference.horizon() == 0 {
        return Ok(too_coarse(
            "even textbook semi-implicit Euler leaves the true motion in its first step".into(),
        ));
    }
    let Some((limit, sample)) = first_breach(motion) else { return Ok(unknown(symptom)) };
    let Some((refinement, fine)) = refined_error(motion, simulation, limit, sample)? else {
        // The model check has taken steps short enough for the damping, and found them right.
        if reference.bound.damping_rate.is_stiff_at(timestep) {
            let damping_time = 1.0 / reference.bound.damping_rate.0;
            let stiff = format!(
                "its {} acts within {damping_time:.1e} s, and shorter steps are right",
                DampingRate::source(reference.experiment().mechanism())
            );
            return Ok(too_coarse(format!("{symptom}; {stiff}")));
        }
        let beyond_the_textbook =
            limit.set_by_user && reference.bound.errors[limit.quantity] > limit.tolerance;
        return Ok(if beyond_the_textbook { too_coarse(symptom) } else { unknown(symptom) });
    };
    let coarse = Sizes::peak(&motion.errors[..=sample])[limit.quantity];
    let unit = limit.quantity.unit();
    let evidence = format!(
        "{symptom}, and at a step {refinement} times finer the error by then is {fine:.1e} {unit}"
    );
    // Half an order is the least that tells convergence from a wrong model, which has none.
    let change = (refinement as f64).sqrt();
    Ok(match fine {
        _ if !fine.is_finite() => unknown(symptom),
        _ if fine * change <= coarse => too_coarse(evidence),
        _ if fine >= change * coarse => {
            unknown(format!("{evidence}: it grows with the number of steps, as round-off does"))
        }
        _ => unknown(evidence),
    })
}

/// How many times finer a step was tried, and a limit's error up to a sample at that step.
fn refined_error(
    motion: &EngineMotion<'_>,
    simulation: &mut dyn Simulation,
    limit: &Limit,
    sample: usize,
) -> Result<Option<(usize, f64)>> {
    let (reference, experiment) = (motion.reference, motion.reference.experiment());
    // Powers of ten keep the step a short decimal, which engines that count nanoseconds need.
    let stiffness = experiment.clock().timestep() * reference.bound.damping_rate.0;
    let refinement = 10_usize.pow(stiffness.log10().ceil().clamp(1.0, 6.0) as u32);
    let dofs = experiment.mechanism().coordinates().dofs();
    if experiment.step_of(sample) * refinement * dofs > MOST_REFINED_WORK {
        return Ok(None);
    }
    let refined = match experiment.record(simulation, sample, refinement) {
        Err(EngineError::Unsupported(_)) => return Ok(None),
        other => other?,
    };
    let up_to_sample = Limit { last_sample: sample, ..limit.clone() };
    Ok(Some((refinement, up_to_sample.largest(&reference.errors(&refined)))))
}

fn step_advice(motion: &EngineMotion<'_>, description: &Description) -> String {
    let rate = motion.reference.bound.damping_rate;
    if !rate.is_stiff_at(motion.reference.experiment().clock().timestep()) {
        return "use a finer step or a better integrator; `harness converge` on the scenario finds \
                the largest step that meets the tolerance"
            .into();
    }
    format!(
        "the joints' {} is stiff: an engine that treats it explicitly needs a step under \
         {:.1e} s. {}",
        DampingRate::source(motion.reference.experiment().mechanism()),
        rate.stable_step(),
        diagnosis::advice(description, Cause::Timestep)
    )
}
