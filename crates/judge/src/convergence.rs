//! Order, cost against accuracy, and the largest step that meets a tolerance.

use backend::{Cause, Engine, EngineError};
use model::spelled;
use results::ExitCode;
use results::record::{CheckKind, Finding};
use serde::Serialize;

use crate::findings::Purpose;
use crate::sweep::{self, LargestStep, Point, Sweeper};
use crate::{Result, Stability, Trial};

/// The version of `convergence.json`.
const FORMAT: u32 = 1;

/// What the sweep of one engine showed.
#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Convergence {
    /// With its options.
    pub engine: String,
    /// Empty if the engine never answered.
    pub engine_version: String,
    /// The power of the step at which the error falls.
    pub order: Option<f64>,
    /// The textbook recurrence that the engine follows.
    pub scheme: Option<String>,
    /// The error that round-off leaves at the finest step, if the sweep has reached it.
    pub round_off_floor: Option<f64>,
    /// How the engine's model is wrong, which no step mends.
    pub findings: Vec<Finding>,
    /// Sought only where the scenario has a tolerance.
    pub largest_step: Option<LargestStep>,
    /// The key of the tolerance that sets that step, such as `energy`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub binding_tolerance: Option<&'static str>,
    /// Of a scenario with servos or springs. It is measured apart, by [`crate::Equilibrium`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stability: Option<Stability>,
    /// Why there is no result.
    pub error: Option<String>,
    /// From the coarsest step to the finest.
    pub points: Vec<Point>,
}

impl Trial {
    /// Sweeps the step of the first motion. No run takes more than `most_steps`.
    ///
    /// # Errors
    /// If the engine gives no result.
    pub fn converge(&self, engine: &Engine, most_steps: usize) -> Result<Convergence> {
        let mut run = self.judge_for(engine, Purpose::Sweep).run;
        let finished = run.checks.iter().any(|check| check.kind == CheckKind::Reproducibility);
        if let Some(error) = run.error.filter(|_| !finished) {
            return Err(EngineError::Failed(error.problem.to_string()));
        }
        // A step that is too coarse is what a sweep is for; one that is not the step asked for is not.
        run.findings
            .retain(|finding| finding.cause != Cause::Timestep || finding.observed.is_some());
        let reference = &self.motions[0];
        let simulation = &mut *reference.experiment().load_into(engine)?;
        let mut sweeper = Sweeper { reference, simulation, precision: run.precision, most_steps };
        let points = sweeper.sweep()?;
        let order = sweep::order(&points);
        let sought = run.findings.is_empty()
            && reference.experiment().scenario.tolerance.given().next().is_some();
        let largest = sought.then(|| sweeper.largest_step(order.unwrap_or(1.0))).transpose()?;
        Ok(Convergence {
            engine: run.engine,
            engine_version: run.engine_version,
            order,
            scheme: run.scheme,
            round_off_floor: sweep::round_off_floor(&points).filter(|_| run.findings.is_empty()),
            largest_step: largest.map(|it| it.0),
            binding_tolerance: largest.and_then(|it| it.1),
            findings: run.findings,
            stability: None,
            error: None,
            points,
        })
    }
}

impl Convergence {
    /// The text of `convergence.json`.
    pub fn to_json(scenario: &str, sweeps: &[Self]) -> String {
        let document =
            serde_json::json!({ "format": FORMAT, "scenario": scenario, "engines": sweeps });
        format!("{document:#}\n")
    }

    /// How the command line ends with this sweep.
    pub fn exit_code(&self) -> ExitCode {
        match self.largest_step {
            _ if self.error.is_some() => ExitCode::Incomplete,
            _ if self.stability.is_some_and(|stability| !stability.holds()) => ExitCode::Failed,
            _ if self.points.is_empty() => ExitCode::Incomplete,
            _ if !self.findings.is_empty() => ExitCode::Failed,
            None | Some(LargestStep::Confirmed { .. }) => ExitCode::Passed,
            Some(LargestStep::TooManySteps { .. }) => ExitCode::Incomplete,
            Some(LargestStep::Unreachable { .. }) => ExitCode::Failed,
        }
    }

    /// The step to use and the tolerance that sets it, if one was sought.
    pub fn recommendation(&self) -> Option<String> {
        let tolerance =
            self.binding_tolerance.map_or("tolerance".into(), |key| format!("`{key}` tolerance"));
        Some(match self.largest_step? {
            LargestStep::Confirmed { timestep, share_of_tolerance } => format!(
                "the largest step that meets the tolerance is {} s: a run at that step uses {:.1}% of the {tolerance}",
                spelled(timestep, 15),
                100.0 * share_of_tolerance
            ),
            LargestStep::TooManySteps { timestep } => format!(
                "the {tolerance} needs a step of about {} s, not confirmed: raise --max-steps for that",
                spelled(timestep, 15)
            ),
            LargestStep::Unreachable { times_tolerance } => format!(
                "no step was found that meets the tolerance: the nearest run is at {} times the {tolerance}",
                spelled(times_tolerance, 2)
            ),
        })
    }

    /// What else the sweep showed, a clause each.
    pub fn conclusions(&self) -> Vec<String> {
        let order =
            self.order.map(|order| format!("order {:.2}", (order * 100.0).round() / 100.0 + 0.0));
        let scheme = self.scheme.as_ref().map(|scheme| format!("follows {scheme}"));
        let floor = self
            .round_off_floor
            .map(|floor| format!("reaches its round-off floor, at about {floor:.1e}"));
        let floor = floor.or_else(|| self.regrowth());
        let wrong = self.findings.iter().map(|finding| {
            format!("wrong model, which no step mends ({}): {}", finding.cause, finding.message)
        });
        let rate = self.stability.and_then(|stability| stability.control_rate);
        let why_none = match rate {
            Some(rate) if !rate.stable => "there is no sweep of so unstable a motion",
            _ => "no run fits within --max-steps",
        };
        let none = (self.points.is_empty() && self.error.is_none()).then(|| why_none.into());
        let stability = self.stability.iter().flat_map(Stability::conclusions);
        let error = self.error.as_ref().map(|error| format!("no result: {error}"));
        let measured = [order, scheme, floor].into_iter().flatten();
        measured.chain(wrong).chain(stability).chain(none).chain(error).collect()
    }

    /// A clause for an error that turns round on a right model, by more than our bound on round-off.
    fn regrowth(&self) -> Option<String> {
        let least = self.points.iter().min_by(|a, b| a.error.total_cmp(&b.error))?;
        (self.findings.is_empty() && self.points.last()?.error > 2.0 * least.error).then(|| {
            format!(
                "the model is right, but under a step of {:e} s the error grows again",
                least.timestep
            )
        })
    }
}
