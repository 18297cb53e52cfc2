//! Why a run failed: the diagnosis of its model or, where that is right, its step or its solver.

use backend::{Cause, Engine, EngineError, Simulation};
use diagnosis::{Examination, FailedMotion};
use results::record::Finding;

use crate::distance::Quantity;
use crate::error_bound::DampingRate;
use crate::finer_step::FinerStep;
use crate::{EngineMotion, Experiment, Result, solver};

/// Half an order is the least that tells convergence from a wrong model, which has none.
const LEAST_GAIN: f64 = 0.5;

const SEE_CONVERGE: &str =
    "`harness converge` on the scenario finds the largest step that meets the tolerance";

/// What a run is judged for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Verdict,
    /// A sweep of the step, which itself shows an error that shrinks with it.
    Sweep,
}

pub(crate) struct Explainer<'a> {
    pub(crate) exam: Examination<'a>,
    pub(crate) engine: &'a Engine,
    pub(crate) purpose: Purpose,
}

impl Explainer<'_> {
    /// Names the causes of a failure. For a verdict there is always at least one.
    pub(crate) fn explain(
        &self,
        simulation: &mut dyn Simulation,
        motions: &[&EngineMotion<'_>],
        model_is_right: bool,
    ) -> Result<Vec<Finding>> {
        let failed: Vec<&EngineMotion> =
            motions.iter().copied().filter(|motion| !motion.passed()).collect();
        if let Some(motion) = failed.first().filter(|_| self.engine.fixed().timestep.is_some()) {
            let message = format!("{}; no cause can be sought at a fixed step", motion.symptom());
            let fix = "Let the engine take shorter steps, if only for this check. Or save its model \
                       as a file, and compare the two with `harness diff`.";
            return Ok(vec![Finding::new(Cause::Unexplained, message, fix)]);
        }
        if let Some(finding) = self.of_a_noisy_solver(simulation, motions[0].experiment) {
            return Ok(vec![finding]);
        }
        let replayable: Vec<FailedMotion> = failed.iter().copied().filter_map(replayable).collect();
        let mut findings = match self.exam.diagnose(simulation, &replayable) {
            Err(EngineError::Unsupported(reason)) => {
                let message = format!("the engine cannot take the steps of a diagnosis: {reason}");
                vec![self.finding(Cause::Unexplained, message)]
            }
            other => other?,
        };
        if let Some(diverged) = failed.iter().find(|motion| motion.diverged_at().is_some()) {
            for finding in findings.iter_mut().filter(|finding| finding.cause == Cause::Unexplained)
            {
                finding.message = format!("{}; {}", diverged.symptom(), finding.message);
            }
        }
        self.blame_the_solver(&mut findings, simulation, motions[0].experiment);
        // An engine that can sleep has not failed by it unless it did.
        let slept = failed.iter().any(|motion| motion.froze());
        if findings.iter().any(|finding| finding.cause != Cause::Sleep || slept) {
            return Ok(findings);
        }
        let mut of_the_step = match failed.first() {
            None => {
                let message =
                    "single steps differ from the model, and no known cause accounts for it";
                vec![self.finding(Cause::Unexplained, message.into())]
            }
            Some(motion) if !model_is_right => {
                vec![self.finding(Cause::Unexplained, motion.symptom())]
            }
            Some(_) => self.by_finer_steps(&failed, simulation)?,
        };
        of_the_step.extend(findings);
        Ok(of_the_step)
    }

    /// The finding for a solver whose single steps show nothing of its model.
    fn of_a_noisy_solver(
        &self,
        simulation: &mut dyn Simulation,
        experiment: &Experiment,
    ) -> Option<Finding> {
        let noise = solver::noise_of_short_steps(simulation, experiment)?;
        let of_a_hinge = solver::constraint_error(self.engine, experiment)?;
        let message = format!(
            "the engine's joints are constraints that it does not solve exactly: {of_a_hinge}. \
             Round-off swamps its short steps, so no other cause can be found: {noise}"
        );
        Some(self.finding(Cause::Solver, message))
    }

    /// What no other model explains, an unconverged solver can.
    fn blame_the_solver(
        &self,
        findings: &mut [Finding],
        simulation: &mut dyn Simulation,
        experiment: &Experiment,
    ) {
        let Some(finding) = findings.iter_mut().find(|it| it.cause == Cause::Unexplained) else {
            return;
        };
        let precision = self.engine.description().precision;
        let Some(asymmetry) = solver::asymmetry(simulation, experiment, precision) else { return };
        if let Some(of_a_hinge) = solver::constraint_error(self.engine, experiment) {
            let message = format!(
                "the engine's solver does not converge on this robot: {asymmetry}. Its joints are \
                 constraints: {of_a_hinge}"
            );
            let Finding { cause, message, fix, .. } = self.finding(Cause::Solver, message);
            (finding.cause, finding.message, finding.fix) = (cause, message, fix);
        }
    }

    /// One finding for each cause that the failures on a right model have.
    fn by_finer_steps(
        &self,
        failed: &[&EngineMotion<'_>],
        simulation: &mut dyn Simulation,
    ) -> Result<Vec<Finding>> {
        let mut outcomes = Vec::new();
        for motion in failed {
            let outcome = motion.at_a_finer_step(simulation)?;
            outcomes.push((motion, outcome));
            // The other motions would cost as much.
            if matches!(outcome, FinerStep::Passes { only: Some(_), .. }) {
                break;
            }
        }
        // The finest step that is needed speaks for all, and a run that was not tried for none.
        let passing = |outcome: &FinerStep| match *outcome {
            FinerStep::Passes { timestep, .. } => timestep,
            _ => f64::INFINITY,
        };
        outcomes.sort_by(|a, b| passing(&a.1).total_cmp(&passing(&b.1)));
        let mut findings: Vec<Finding> = Vec::new();
        for (motion, outcome) in outcomes {
            let telling = match (self.purpose, outcome) {
                (Purpose::Sweep, FinerStep::Fails { gain, .. }) => gain < LEAST_GAIN,
                (Purpose::Sweep, _) => false,
                (Purpose::Verdict, FinerStep::Untried { .. }) => findings.is_empty(),
                (Purpose::Verdict, _) => true,
            };
            let finding = telling.then(|| self.of_a_finer_step(motion, outcome));
            let finding = finding.filter(|it| findings.iter().all(|other| other.cause != it.cause));
            findings.extend(finding);
        }
        Ok(findings)
    }

    fn finding(&self, cause: Cause, message: String) -> Finding {
        Finding::new(cause, message, diagnosis::advice(self.engine.description(), cause))
    }

    /// The cause of a failure on the right model: `timestep` only if a finer step passes.
    fn of_a_finer_step(&self, motion: &EngineMotion<'_>, outcome: FinerStep) -> Finding {
        let (symptom, coarse) = (motion.symptom(), motion.experiment.clock().timestep());
        match outcome {
            FinerStep::Passes { timestep, only } => {
                let timestep = spelled(timestep);
                let extent = only.map_or("the whole motion passes".into(), |seconds| {
                    format!("the first {seconds} s pass, and the rest would take too long to try")
                });
                let message = format!(
                    "the model is right, but a step of {coarse} s is too coarse for it: {symptom}. \
                     At a step of {timestep} s {extent}"
                );
                Finding::new(Cause::Timestep, message, self.step_advice(motion, &timestep))
            }
            FinerStep::Untried { timestep } => {
                let timestep = spelled(timestep);
                let message = format!(
                    "{symptom}. The model is right, so a step of {timestep} s might pass, but such a \
                     run could not be tried"
                );
                Finding::new(Cause::Unexplained, message, format!("try that step; {SEE_CONVERGE}"))
            }
            FinerStep::Fails { timestep, gain } => {
                let timestep = spelled(timestep);
                let fails = format!("{symptom}, and a step of {timestep} s fails too");
                match solver::constraint_error(self.engine, motion.experiment) {
                    Some(evidence) => self.finding(
                        Cause::Solver,
                        format!(
                            "the model is right, but its joints are not solved well enough: \
                             {evidence}. So {fails}"
                        ),
                    ),
                    None => self.finding(Cause::Unexplained, fails + trend(gain)),
                }
            }
        }
    }

    fn step_advice(&self, motion: &EngineMotion<'_>, timestep: &str) -> String {
        let rate = motion.reference.bound.damping_rate;
        if !rate.is_stiff_at(motion.experiment.clock().timestep()) {
            return format!("use a step of {timestep} s, or a better integrator; {SEE_CONVERGE}");
        }
        format!(
            "use a step of {timestep} s. The joints' {} is stiff: an engine that treats it \
             explicitly needs a step under {:.1e} s. {}",
            DampingRate::source(motion.experiment.mechanism()),
            rate.stable_step(),
            diagnosis::advice(self.engine.description(), Cause::Timestep)
        )
    }
}

/// A step in s, without more zeros than can be counted at a glance.
fn spelled(timestep: f64) -> String {
    if timestep < 1e-4 { format!("{timestep:e}") } else { timestep.to_string() }
}

/// What a finer step that fails too did to the error, as a clause to append.
fn trend(gain: f64) -> &'static str {
    match gain {
        LEAST_GAIN.. => {
            ". The error shrinks with the step, but not to within the tolerance at that step"
        }
        gain if gain <= -LEAST_GAIN => {
            ". The error grows with the number of steps, as round-off does"
        }
        _ => "",
    }
}

fn replayable<'a>(motion: &'a EngineMotion<'_>) -> Option<FailedMotion<'a>> {
    let (experiment, robot) = (motion.experiment, motion.experiment.setting());
    experiment.system.is_open_loop().then_some(FailedMotion {
        gravity: robot.gravity,
        initial: &robot.initial,
        inputs: &robot.inputs,
        clock: experiment.clock(),
        recorded: Some(&motion.states),
    })
}

impl EngineMotion<'_> {
    /// The first sample at which a limit is broken, and that limit's index.
    fn first_broken_limit(&self) -> Option<(usize, usize)> {
        let limits = self.limits.iter().enumerate();
        limits.filter_map(|(index, limit)| Some((self.first_breach(limit)?, index))).min()
    }

    /// The sample by which the motion has failed, and a quantity that shows it.
    pub(crate) fn first_failure(&self) -> (usize, Quantity) {
        let inside = self.first_broken_limit().map(|(at, limit)| (at, self.limits[limit].quantity));
        let restarted = self.restarts.as_ref().and_then(|restarts| restarts.breach.as_ref());
        inside.or(restarted.map(|(samples, quantity)| (*samples.end(), *quantity))).unwrap_or_else(
            || (self.unbounded_at().or(self.diverged_at()).unwrap_or(1), Quantity::Energy),
        )
    }

    /// What went wrong, as a clause.
    fn symptom(&self) -> String {
        let time = |sample| self.experiment.time_of(sample);
        let words = |name: &str| name.replace('_', " ");
        let restarted = self.restarts.as_ref().and_then(|restarts| restarts.breach.as_ref());
        let symptom = if let Some(sample) = self.diverged_at() {
            format!("the engine's state stops being finite (NaN or infinity) at {} s", time(sample))
        } else if let Some(sample) = self.unbounded_at() {
            format!("the engine's state diverges past all physical bounds at {} s", time(sample))
        } else if let Some((sample, limit)) = self.first_broken_limit() {
            let quantity = words(self.limits[limit].kind.name());
            format!("the {quantity} error exceeds its tolerance at {} s", time(sample))
        } else if let Some((samples, quantity)) = restarted {
            format!(
                "with the reference restarted from the engine's own state, the {} error exceeds its tolerance between {} and {} s",
                words(quantity.check().name()),
                time(*samples.start()),
                time(*samples.end())
            )
        } else {
            "even a textbook integrator is too far off after one step, so nothing can be compared"
                .into()
        };
        symptom + &self.place()
    }
}
