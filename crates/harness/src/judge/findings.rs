//! Why a run failed: the diagnosis of its model or, where that is right, its step.

use backend::{Cause, Description, EngineError, Simulation};
use diagnosis::{FailedMotion, Subject};
use model::Subject as Moved;
use results::Finding;

use super::distance::Sizes;
use super::limits::Limit;
use super::trajectory::Attempt;
use super::yardstick::STABILITY_LIMIT;

/// The most steps spent on showing that a finer step helps.
const MOST_REFINED_STEPS: usize = 400_000;

/// Names the causes of a failure. There is always at least one.
pub(crate) fn explain(
    subject: &Subject<'_>,
    simulation: &mut dyn Simulation,
    attempts: &[Attempt<'_>],
    model_is_right: bool,
) -> Result<Vec<Finding>, EngineError> {
    let failed: Vec<&Attempt> = attempts.iter().filter(|attempt| !attempt.passed()).collect();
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
    if !findings.is_empty() {
        return Ok(findings);
    }
    for attempt in failed {
        let coarse = if model_is_right { too_coarse(attempt, simulation)? } else { None };
        let finding = match coarse {
            Some(message) => {
                Finding::new(Cause::Timestep, message, step_advice(attempt, subject.description))
            }
            None => unexplained(symptom(attempt), subject.description),
        };
        if findings.iter().all(|earlier| earlier.cause != finding.cause) {
            findings.push(finding);
        }
    }
    if findings.is_empty() {
        let message = "single steps differ from the model, and no known cause accounts for it";
        findings.push(unexplained(message.into(), subject.description));
    }
    Ok(findings)
}

fn replayable<'a>(attempt: &Attempt<'a>) -> Option<FailedMotion<'a>> {
    let scenario = &attempt.standard.experiment().scenario;
    let Moved::Robot(robot) = &scenario.subject else { return None };
    Some(FailedMotion { initial: &robot.initial, inputs: &robot.inputs, clock: scenario.clock })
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

/// The evidence that the step is too coarse for the model, if there is any.
fn too_coarse(
    attempt: &Attempt<'_>,
    simulation: &mut dyn Simulation,
) -> Result<Option<String>, EngineError> {
    let standard = attempt.standard;
    let timestep = standard.experiment().clock().timestep();
    let verdict = format!("the model is right, but a step of {timestep} s is too coarse for it");
    let breach = first_breach(attempt).filter(|_| standard.horizon() > 0);
    let Some((limit, sample)) = breach else {
        let textbook = "even textbook semi-implicit Euler leaves the true motion in its first step";
        return Ok((standard.horizon() == 0).then(|| format!("{verdict}: {textbook}")));
    };
    // Powers of ten keep the step a short decimal, which engines that count nanoseconds need.
    let stiffness = timestep * standard.yardstick.damping_rate;
    let refinement = 10_usize.pow(stiffness.log10().ceil().clamp(1.0, 6.0) as u32);
    if standard.experiment().step_of(sample) * refinement > MOST_REFINED_STEPS {
        let textbook = standard.yardstick.errors[limit.quantity];
        let beyond_the_textbook = limit.set_by_user && textbook > limit.tolerance;
        return Ok(beyond_the_textbook.then(|| format!("{verdict}: {}", symptom(attempt))));
    }
    let refined = match standard.experiment().record(simulation, sample, refinement) {
        Err(EngineError::Unsupported(_)) => return Ok(None),
        other => other?,
    };
    let up_to_breach = Limit { last_sample: sample, ..limit.clone() };
    let fine = up_to_breach.largest(&standard.errors(&refined));
    let coarse = Sizes::peak(&attempt.errors[..=sample])[limit.quantity];
    // Half an order is the least that tells convergence from a wrong model, which has none.
    let converges = fine.is_finite() && fine * (refinement as f64).sqrt() <= coarse;
    Ok(converges.then(|| {
        format!(
            "{verdict}: {}, and at a step {refinement} times finer the error by then is {fine:.1e} {}",
            symptom(attempt),
            limit.quantity.unit()
        )
    }))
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
