//! `harness converge`: order, cost against accuracy, and the largest step that meets a tolerance.

use std::path::PathBuf;

use backend::{Cause, Engine, EngineError, EngineSpec};
use model::Tolerance;
use report::{ReportFolder, Sweep, SweepPoint};
use results::{ExitCode, Finding};
use serde::Serialize;

use super::judging;
use super::run::DEFAULT_ENGINES;
use crate::console;
use crate::context::{Contender, Context};
use crate::failure::Failure;
use crate::inputs::Item;
use crate::judge::Trial;
use crate::judge::sweep::{self, LargestStep, Point, Sweeper};
use crate::prepare::{self, Prepared};

/// The version of `convergence.json`.
const FORMAT: u32 = 1;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A scenario file, or the name of a built-in scenario
    scenario: PathBuf,
    /// An engine to sweep, as NAME[:OPTION,...]; give it once for each
    #[arg(long = "engine", short, value_name = "SPEC")]
    engines: Vec<EngineSpec>,
    /// The output folder [default: reports/convergence]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The most steps that any one run may take
    #[arg(long, value_name = "N", default_value_t = 10_000_000)]
    max_steps: usize,
    #[command(flatten, next_help_heading = "Tolerance, in place of the scenario's")]
    tolerance: ToleranceArgs,
}

#[derive(clap::Args)]
struct ToleranceArgs {
    /// The largest position error, in rad or m
    #[arg(long, value_name = "ERROR", value_parser = positive)]
    position: Option<f64>,
    /// The largest velocity error, in rad/s or m/s
    #[arg(long, value_name = "ERROR", value_parser = positive)]
    velocity: Option<f64>,
    /// The largest energy error, relative to the largest kinetic energy
    #[arg(long, value_name = "ERROR", value_parser = positive)]
    energy: Option<f64>,
    /// The largest energy error, in J
    #[arg(long, value_name = "ERROR", value_parser = positive)]
    energy_joules: Option<f64>,
}

/// What the sweep of one engine showed.
#[derive(Default, Serialize)]
struct Convergence {
    engine: String,
    engine_version: String,
    order: Option<f64>,
    scheme: Option<String>,
    /// The error that round-off leaves at the finest step, if the sweep has reached it.
    round_off_floor: Option<f64>,
    /// How the engine's model is wrong, which no step mends.
    findings: Vec<Finding>,
    largest_step: Option<LargestStep>,
    error: Option<String>,
    points: Vec<Point>,
}

pub(super) fn run(args: Args, context: &Context) -> Result<ExitCode, Failure> {
    let ToleranceArgs { position, velocity, energy, energy_joules } = args.tolerance;
    let given = Tolerance { position, velocity, energy, energy_joules };
    let contenders = context.contenders(&context.specs(&args.engines, DEFAULT_ENGINES)?)?;
    let item = Item::scenario(&args.scenario);
    let Prepared { trial, record } = prepare::prepare(&item, |own| {
        prepare::with_defaults(given, prepare::with_defaults(own, context.project.tolerance))
    })?;
    record.warnings.iter().map(console::describe).for_each(console::warning);
    let tolerance = trial.motions[0].experiment().scenario.tolerance;
    let out = args.out.unwrap_or_else(|| judging::default_out(context).join("convergence"));
    let folder = ReportFolder::open(&out)?;

    // One engine at a time, so that their costs can be compared.
    let mut sweeps = Vec::new();
    for Contender { spec, engine } in contenders {
        let swept = engine.and_then(|engine| converge(&trial, &engine, args.max_steps));
        let sweep = swept.unwrap_or_else(|error| {
            console::error(format!("{spec}: {error}"));
            Convergence { engine: spec, error: Some(error.to_string()), ..Convergence::default() }
        });
        console::print(console::inert(sweep.table()))?;
        sweeps.push(sweep);
    }
    if tolerance == Tolerance::default() {
        console::note(
            "for the largest step that is accurate enough, give a tolerance, such as --position 0.001",
        );
    }
    let document =
        serde_json::json!({ "format": FORMAT, "scenario": item.name, "engines": sweeps });
    folder.write("convergence.json", format!("{document:#}\n")).map_err(Failure::incomplete)?;
    let curves: Vec<Sweep> = sweeps.iter().map(Convergence::curve).collect();
    folder
        .finish_convergence(&item.name, &curves, tolerance.position)
        .map_err(Failure::incomplete)?;
    console::note(format!("the plots are in {}", out.join("index.html").display()));
    Ok(sweeps.iter().map(Convergence::exit_code).max().unwrap_or(ExitCode::BadInput))
}

fn converge(trial: &Trial, engine: &Engine, most_steps: usize) -> Result<Convergence, EngineError> {
    let mut run = trial.judge(engine).run;
    if let Some(error) =
        run.error.filter(|_| run.checks.iter().all(|check| check.name != "reproducibility"))
    {
        return Err(EngineError::Failed(console::describe(&error.problem)));
    }
    // A step that is too coarse is what a sweep is for; one that is not the step asked for is not.
    run.findings.retain(|finding| finding.cause != Cause::Timestep || finding.observed.is_some());
    let standard = &trial.motions[0];
    let simulation = &mut *engine.load(standard.experiment().model())?;
    let mut sweeper = Sweeper { standard, simulation, precision: run.precision, most_steps };
    let points = sweeper.sweep()?;
    let order = sweep::order(&points);
    let sought =
        run.findings.is_empty() && standard.experiment().scenario.tolerance != Tolerance::default();
    Ok(Convergence {
        engine: run.engine,
        engine_version: run.engine_version,
        order,
        scheme: run.scheme,
        round_off_floor: sweep::round_off_floor(&points).filter(|_| run.findings.is_empty()),
        largest_step: sought.then(|| sweeper.largest_step(order.unwrap_or(1.0))).transpose()?,
        findings: run.findings,
        error: None,
        points,
    })
}

impl Convergence {
    fn exit_code(&self) -> ExitCode {
        match self.largest_step {
            _ if self.error.is_some() || self.points.is_empty() => ExitCode::Incomplete,
            _ if !self.findings.is_empty() => ExitCode::Failed,
            None | Some(LargestStep::Confirmed { .. }) => ExitCode::Passed,
            Some(LargestStep::TooManySteps { .. }) => ExitCode::Incomplete,
            Some(LargestStep::Unreachable { .. }) => ExitCode::Failed,
        }
    }

    /// What the sweep showed, a clause each.
    fn conclusions(&self) -> Vec<String> {
        let order =
            self.order.map(|order| format!("order {:.2}", (order * 100.0).round() / 100.0 + 0.0));
        let scheme = self.scheme.as_ref().map(|scheme| format!("follows {scheme}"));
        let floor = self
            .round_off_floor
            .map(|floor| format!("reaches its round-off floor, at about {floor:.1e}"));
        let wrong = self.findings.iter().map(|finding| {
            format!("wrong model, which no step mends ({}): {}", finding.cause, finding.message)
        });
        let step = self.largest_step.map(|step| match step {
            LargestStep::Confirmed { timestep, share_of_tolerance } => format!(
                "the largest step that meets the tolerance is {timestep:e} s, confirmed by a run at {:.1}% of it",
                100.0 * share_of_tolerance
            ),
            LargestStep::TooManySteps { timestep } => format!(
                "the tolerance needs a step of about {timestep:e} s, not confirmed: raise --max-steps for that"
            ),
            LargestStep::Unreachable { times_tolerance } => format!(
                "no step was found that meets the tolerance: the nearest run is {times_tolerance:.1e} times it"
            ),
        });
        let none = (self.points.is_empty() && self.error.is_none())
            .then(|| "no run fits within --max-steps".into());
        let error = self.error.as_ref().map(|error| format!("no result: {error}"));
        [order, scheme, floor]
            .into_iter()
            .flatten()
            .chain(wrong)
            .chain(step)
            .chain(none)
            .chain(error)
            .collect()
    }

    fn table(&self) -> String {
        let mut lines = vec![format!("{} {}", self.engine, self.engine_version)];
        lines.extend(self.points.first().map(|_| "    step (s)  position error  cost (s)".into()));
        lines.extend(self.points.iter().map(|point| {
            format!("  {:>10.3e}  {:>14.3e}  {:>8.3}", point.timestep, point.error, point.seconds)
        }));
        lines.extend(self.conclusions().iter().map(|conclusion| format!("  {conclusion}")));
        lines.join("\n") + "\n\n"
    }

    fn curve(&self) -> Sweep {
        let point =
            |&Point { timestep, error, seconds, .. }| SweepPoint { timestep, error, seconds };
        let points = self.points.iter().map(point).collect();
        Sweep { engine: self.engine.clone(), summary: self.conclusions().join("; "), points }
    }
}

fn positive(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|number: &f64| *number > 0.0 && number.is_finite());
    number.ok_or("give a positive number, such as 0.001")
}
