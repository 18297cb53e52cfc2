//! Why a run failed: the diagnosis of its model or, where that is right, its step.

use backend::{Cause, Description, EngineError, Simulation};
use diagnosis::{FailedMotion, Subject};
use model::Subject as Moved;
use results::Finding;

use super::distance::Sizes;
use super::limits::Limit;
use super::trajectory::Attempt;
use super::yardstick::STABILITY_LIMIT;

/// The most steps, times the robot's freedoms, spent on showing that a finer step helps.
const MOST_REFINED_WORK: usize = 400_000;

/// Names the causes of a failure. There is always at least one.
pub(crate) fn explain(
    subject: &Subject<'_>,
    simulation: &mut dyn Simulation,
    attempts: &[&Attempt<'_>],
    model_is_right: bool,
) -> Result<Vec<Finding>, EngineError> {
    let failed: Vec<&Attempt> =
        attempts.iter().copied().filter(|attempt| !attempt.passed()).collect();
    let motions: Vec<FailedMotion> = failed.iter().copied().filter_map(replayable).collect();
    let mut findings = match diagnosis::diagnose(subject, simulation, &motions) {
        Err(EngineError::Unsupported(reason)) => {
            let message = format!("the engine cannot take the steps of a diagnosis: {reason}");
            vec![unexplained(message, subject.description)]
        }
        other => other?,
    };
    if let Some(diverged) = failed.iter().find(|attempt| attempt.diverged_at().is_some()) {
        for finding in findings.iter_mut().filter(|finding| finding.cause == Cause::Unexplained) {
            finding.message = format!("{}; {}", symptom(diverged), finding.message);
        }
    }
    // An engine that can sleep has not failed by it unless it did.
    let slept = failed.iter().any(|attempt| attempt.froze());
    if findings.iter().any(|finding| finding.cause != Cause::Sleep || slept) {
        return Ok(findings);
    }
    let mut of_the_step: Vec<Finding> = Vec::new();
    for attempt in failed {
        let finding = if model_is_right {
            by_a_finer_step(attempt, simulation, subject.description)?
        } else {
            unexplained(symptom(attempt), subject.description)
        };
        if of_the_step.iter().all(|earlier| earlier.cause != finding.cause) {
            of_the_step.push(finding);
        }
    }
    if of_the_step.is_empty() {
        let message = "single steps differ from the model, and no known cause accounts for it";
        of_the_step.push(unexplained(message.into(), subject.description));
    }
    Ok([of_the_step, findings].concat())
}

fn replayable<'a>(attempt: &'a Attempt<'_>) -> Option<FailedMotion<'a>> {
    let scenario = &attempt.standard.experiment().scenario;
    let Moved::Robot(robot) = &scenario.subject else { return None };
    Some(FailedMotion {
        gravity: robot.gravity,
        initial: &robot.initial,
        inputs: &robot.inputs,
        clock: scenario.clock,
        recorded: Some(&attempt.states),
    })
}

fn unexplained(message: String, description: &Description) -> Finding {
    Finding::new(Cause::Unexplained, message, diagnosis::advice(description, Cause::Unexplained))
}

/// The limit that is broken first, and the sample at which it is.
fn first_breach<'a>(attempt: &'a Attempt<'_>) -> Option<(&'a Limit, usize)> {
    let breaches =
        attempt.limits.iter().filter_map(|limit| Some((limit, attempt.first_breach(limit)?)));
    let diverged = || attempt.limits.first().zip(attempt.diverged_at());
    breaches.min_by_key(|&(_, sample)| sample).or_else(diverged)
}

/// What went wrong, as a clause.
fn symptom(attempt: &Attempt<'_>) -> String {
    let experiment = attempt.standard.experiment();
    let symptom = match (attempt.diverged_at(), first_breach(attempt)) {
        (Some(sample), _) => format!(
            "the engine's state stops being finite (NaN or infinity) at {} s",
            experiment.time_of(sample)
        ),
        (None, Some((limit, sample))) => format!(
            "the {} error passes its tolerance at {} s",
            limit.name.replace('_', " "),
            experiment.time_of(sample)
        ),
        (None, None) => "no part of the motion can be compared".into(),
    };
    match attempt.standard.name.as_str() {
        "" => symptom,
        motion => format!("{symptom} in the `{motion}` motion"),
    }
}

/// The cause of a failure on the right model: `timestep` only on evidence that a finer step helps.
fn by_a_finer_step(
    attempt: &Attempt<'_>,
    simulation: &mut dyn Simulation,
    description: &Description,
) -> Result<Finding, EngineError> {
    let standard = attempt.standard;
    let timestep = standard.experiment().clock().timestep();
    let too_coarse = |evidence: String| {
        let message = format!(
            "the model is right, but a step of {timestep} s is too coarse for it: {evidence}"
        );
        Finding::new(Cause::Timestep, message, step_advice(attempt, description))
    };
    let symptom = symptom(attempt);
    if standard.horizon() == 0 {
        return Ok(too_coarse(
            "even textbook semi-implicit Euler leaves the true motion in its first step".into(),
        ));
    }
    let Some((limit, sample)) = first_breach(attempt) else {
        return Ok(unexplained(symptom, description));
    };
    let Some((refinement, fine)) = refined_error(attempt, simulation, limit, sample)? else {
        // The model check has taken steps short enough for the damping, and found them right.
        let damping_time = 1.0 / standard.yardstick.damping_rate;
        if timestep >= STABILITY_LIMIT * damping_time {
            let stiff = format!(
                "its damping acts within {damping_time:.1e} s, and shorter steps are right"
            );
            return Ok(too_coarse(format!("{symptom}; {stiff}")));
        }
        let beyond_the_textbook =
            limit.set_by_user && standard.yardstick.errors[limit.quantity] > limit.tolerance;
        return Ok(if beyond_the_textbook {
            too_coarse(symptom)
        } else {
            unexplained(symptom, description)
        });
    };
    let coarse = Sizes::peak(&attempt.errors[..=sample])[limit.quantity];
    let unit = limit.quantity.unit();
    let evidence = format!(
        "{symptom}, and at a step {refinement} times finer the error by then is {fine:.1e} {unit}"
    );
    // Half an order is the least that tells convergence from a wrong model, which has none.
    let change = (refinement as f64).sqrt();
    Ok(match fine {
        _ if !fine.is_finite() => unexplained(symptom, description),
        _ if fine * change <= coarse => too_coarse(evidence),
        _ if fine >= change * coarse => unexplained(
            format!("{evidence}: it grows with the number of steps, as round-off does"),
            description,
        ),
        _ => unexplained(evidence, description),
    })
}

/// How many times finer a step was tried, and a limit's error up to a sample at that step.
fn refined_error(
    attempt: &Attempt<'_>,
    simulation: &mut dyn Simulation,
    limit: &Limit,
    sample: usize,
) -> Result<Option<(usize, f64)>, EngineError> {
    let (standard, experiment) = (attempt.standard, attempt.standard.experiment());
    // Powers of ten keep the step a short decimal, which engines that count nanoseconds need.
    let stiffness = experiment.clock().timestep() * standard.yardstick.damping_rate;
    let refinement = 10_usize.pow(stiffness.log10().ceil().clamp(1.0, 6.0) as u32);
    if experiment.step_of(sample) * refinement * standard.truth.freedoms.len() > MOST_REFINED_WORK {
        return Ok(None);
    }
    let refined = match experiment.record(simulation, sample, refinement) {
        Err(EngineError::Unsupported(_)) => return Ok(None),
        other => other?,
    };
    let up_to_sample = Limit { last_sample: sample, ..limit.clone() };
    Ok(Some((refinement, up_to_sample.largest(&standard.errors(&refined)))))
}

fn step_advice(attempt: &Attempt<'_>, description: &Description) -> String {
    let stable_step = STABILITY_LIMIT / attempt.standard.yardstick.damping_rate;
    if attempt.standard.experiment().clock().timestep() < stable_step {
        return "use a finer step or a better integrator; `harness converge` on the scenario finds \
                the largest step that meets the tolerance"
            .into();
    }
    format!(
        "the joints' damping is stiff: an engine that treats it explicitly needs a step under \
         {stable_step:.1e} s. {}",
        diagnosis::advice(description, Cause::Timestep)
    )
}
