//! `harness converge`: order, cost against accuracy, and the largest step that meets a tolerance.

use std::path::PathBuf;

use backend::{Engine, EngineError, EngineSpec};
use judge::{Convergence, Equilibrium, LargestStep, Point, Refusal, Trial};
use model::scenario::{Scenario, Tolerance};
use model::spelled;
use report::{ReportFolder, StepAdvice, Sweep, SweepPoint};
use results::ExitCode;

use super::judging;
use super::run::DEFAULT_ENGINES;
use super::without::WithoutArg;
use crate::console;
use crate::context::{Contender, Context};
use crate::failure::Failure;
use crate::item::Item;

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
    #[command(flatten)]
    without: WithoutArg,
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

pub(super) fn run(args: Args, context: &Context) -> Result<ExitCode, Failure> {
    let ToleranceArgs { position, velocity, energy, energy_joules } = args.tolerance;
    let mut given = Tolerance::default();
    (given.position, given.velocity) = (position, velocity);
    (given.energy, given.energy_joules) = (energy, energy_joules);
    let contenders = context.contenders(&context.specs(&args.engines, DEFAULT_ENGINES)?)?;
    let item = Item::scenario(&args.scenario);
    let (mut scenario, left_out) = item.read_scenario(&args.without.features)?;
    left_out.note().iter().for_each(console::note);
    let mut tolerance = given.or(scenario.tolerance).or(context.project.tolerance);
    // No step can be sought for it.
    tolerance.model = None;
    scenario.tolerance = tolerance;
    let study = Study::of(scenario)?;
    let out = args.out.unwrap_or_else(|| judging::default_out(context).join("convergence"));
    let folder = ReportFolder::open(&out)?;

    // One engine at a time, so that their costs can be compared.
    let mut sweeps = Vec::new();
    for Contender { spec, engine, .. } in contenders {
        let mut sweep = Convergence::default();
        if let Err(error) = engine.and_then(|it| study.fill(&mut sweep, &it, args.max_steps)) {
            console::error(format!("{spec}: {error}"));
            sweep.error = Some(error.to_string());
        }
        sweep.engine = spec;
        console::print(report::inert(table(&sweep)))?;
        sweeps.push(sweep);
    }
    if tolerance.given().next().is_none() && study.trial.is_some() {
        console::note(
            "for the largest step that is accurate enough, give a tolerance, such as --position 0.001",
        );
    }
    let json = Convergence::to_json(&item.name, &sweeps);
    folder.write("convergence.json", json).map_err(Failure::incomplete)?;
    let curves: Vec<Sweep> = sweeps.iter().map(curve).collect();
    let advice: Vec<StepAdvice> = sweeps.iter().map(advice).collect();
    let finished = folder.finish_sweeps(&item.name, &curves, &advice, &tolerance);
    finished.map_err(Failure::incomplete)?;
    console::note(format!("the plots are in {}", out.join("index.html").display()));
    Ok(sweeps.iter().map(Convergence::exit_code).max().unwrap_or(ExitCode::BadInput))
}

/// What every engine is measured against.
struct Study {
    equilibrium: Option<Equilibrium>,
    /// `None` where the gains blow the motion up.
    trial: Option<Result<Trial, Refusal>>,
}

impl Study {
    fn of(scenario: Scenario) -> Result<Self, Refusal> {
        let equilibrium = Equilibrium::of(&scenario)?;
        if equilibrium.as_ref().is_some_and(Equilibrium::blows_up) {
            scenario.all_warnings().for_each(console::warning);
            return Ok(Self { equilibrium, trial: None });
        }
        let trial = match Trial::of_scenario(scenario) {
            Err(refusal) if refusal.bad_input || equilibrium.is_none() => return Err(refusal),
            trial => trial,
        };
        trial.iter().flat_map(|trial| trial.record().warnings).for_each(console::warning);
        Ok(Self { equilibrium, trial: Some(trial) })
    }

    /// Whichever of the sweep and the stability can be had is kept, if the other cannot.
    fn fill(
        &self,
        sweep: &mut Convergence,
        engine: &Engine,
        most_steps: usize,
    ) -> Result<(), EngineError> {
        let swept = match &self.trial {
            Some(Ok(trial)) => trial.converge(engine, most_steps).map(|swept| *sweep = swept),
            Some(Err(refusal)) => Err(EngineError::Failed(refusal.to_string())),
            None => Ok(()),
        };
        sweep.engine_version.clone_from(&engine.description().version);
        let stability = self.equilibrium.as_ref().map(|it| it.stability(engine)).transpose();
        swept.and(stability.map(|stability| sweep.stability = stability))
    }
}

fn table(sweep: &Convergence) -> String {
    let mut lines = vec![format!("{} {}", sweep.engine, sweep.engine_version)];
    lines.extend(sweep.recommendation().map(|words| format!("  {words}")));
    lines.extend(
        sweep.points.first().map(|_| "    step (s)  position error (rad or m)  cost (s)".into()),
    );
    lines.extend(sweep.points.iter().map(|point| {
        let [step, error, cost] = [(point.timestep, 6), (point.error, 3), (point.seconds, 2)]
            .map(|it| spelled(it.0, it.1));
        format!("  {step:>10}  {error:>25}  {cost:>8}")
    }));
    lines.extend(sweep.conclusions().iter().map(|conclusion| format!("  {conclusion}")));
    lines.join("\n") + "\n\n"
}

fn curve(sweep: &Convergence) -> Sweep {
    let point = |&Point { timestep, error, seconds, .. }| SweepPoint { timestep, error, seconds };
    let points = sweep.points.iter().map(point).collect();
    Sweep { engine: sweep.engine.clone(), summary: sweep.conclusions().join("; "), points }
}

fn advice(sweep: &Convergence) -> StepAdvice {
    let mut advice = StepAdvice::default();
    advice.sentence = sweep.recommendation().unwrap_or_default();
    if let Some(LargestStep::Confirmed { timestep, .. }) = sweep.largest_step {
        (advice.timestep, advice.binding_tolerance) =
            (Some(timestep), sweep.binding_tolerance.unwrap_or_default());
    }
    advice
}

fn positive(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|number: &f64| *number > 0.0 && number.is_finite());
    number.ok_or("give a positive number, such as 0.001")
}
