//! `harness campaign`: plants faults in real engines, and counts how many are found and named.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use backend::{Engine, EngineSpec};
use judge::campaign::{Case, ManyFaults, ManyOutcome, Outcome, Specimen, Tally};

use rayon::prelude::*;
use results::ExitCode;

use crate::context::Context;
use crate::failure::Failure;
use crate::item::RobotOptions;
use crate::{console, inputs, suite};

const DEFAULT_ENGINES: &[&str] = &["rapier", "rapier:precision=f32"];

/// The built-in scenarios whose robots are used: with and without damping, friction and a free base.
const SPECIMENS: &[&str] = &[
    "arm_driven",
    "arm_dry_friction",
    "arm_floating",
    "cart_pole",
    "double_pendulum",
    "pendulum_dry_friction",
];

#[derive(clap::Args)]
pub(super) struct Args {
    /// Robots to use beside the built-in ones, each on a fixed base
    #[arg(value_name = "FILE or FOLDER")]
    paths: Vec<PathBuf>,
    /// An engine that passes when left alone; give it once for each [default: rapier in f64 and f32]
    #[arg(long = "engine", short, value_name = "SPEC")]
    engines: Vec<EngineSpec>,
    /// The runs with faults in each engine, a third of them with two. As many are clean
    #[arg(long, value_name = "N", default_value = "1000")]
    runs: NonZeroUsize,
    /// Chooses the faults, the states and the motions
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Plant many large differences at once in the robots that you name, each fixed and floating
    #[arg(long, requires = "paths")]
    many: bool,
    /// Print each miss with the findings that it got
    #[arg(long)]
    misses: bool,
}

pub(super) fn run(args: Args, context: &Context) -> Result<ExitCode, Failure> {
    // A project's own engines may well be stock ones, which have faults already.
    let defaults = if args.many { &DEFAULT_ENGINES[..1] } else { DEFAULT_ENGINES };
    let defaults = defaults.iter().map(|spec| spec.parse()).collect::<Result<Vec<_>, _>>()?;
    let specs =
        context.specs(if args.engines.is_empty() { &defaults } else { &args.engines }, &[])?;
    let engines = context.contenders(&specs)?.into_iter().map(|contender| contender.engine);
    let engines: Vec<Engine> = engines.collect::<Result<_, _>>()?;
    let tallies =
        if args.many { many_at_once(&args, &engines) } else { one_or_two(&args, &engines) }?;
    tallies.iter().try_for_each(|(_, text)| console::print(report::inert(text)))?;
    Ok(if tallies.iter().all(|(met, _)| *met) { ExitCode::Passed } else { ExitCode::Failed })
}

/// For each engine, whether it met the targets, and its figures.
type Tallies = Result<Vec<(bool, String)>, Failure>;

fn one_or_two(args: &Args, engines: &[Engine]) -> Tallies {
    let mut specimens = built_in(engines)?;
    specimens.extend(named(&args.paths, false)?);
    let outcomes: Vec<Vec<Outcome>> = each_run(args, |index| {
        let case = Case::new(&specimens, args.seed, index)?;
        engines.iter().map(|engine| Ok(case.run(engine)?)).collect()
    })?;
    let tally = |(index, engine): (usize, _)| {
        let tally = Tally::new(engine, outcomes.iter().map(|of_run| &of_run[index]).collect());
        (tally.meets_targets(), tally.report(args.misses))
    };
    Ok(engines.iter().enumerate().map(tally).collect())
}

fn many_at_once(args: &Args, engines: &[Engine]) -> Tallies {
    let mut specimens = named(&args.paths, false)?;
    specimens.extend(named(&args.paths, true)?);
    let outcomes: Vec<Vec<ManyOutcome>> = each_run(args, |index| {
        let case = ManyFaults::new(&specimens, args.seed, index)?;
        engines.iter().map(|engine| Ok(case.run(engine)?)).collect()
    })?;
    let tally = |(index, engine): (usize, _)| {
        let of_engine: Vec<&ManyOutcome> = outcomes.iter().map(|of_run| &of_run[index]).collect();
        ManyOutcome::tally(engine, &of_engine, args.misses)
    };
    Ok(engines.iter().enumerate().map(tally).collect())
}

fn each_run<T: Send>(
    args: &Args,
    run: impl Fn(usize) -> Result<T, Failure> + Sync,
) -> Result<Vec<T>, Failure> {
    let progress = console::progress(args.runs.get());
    (0..args.runs.get()).into_par_iter().map(&run).inspect(|_| progress.inc(1)).collect()
}

fn built_in(engines: &[Engine]) -> Result<Vec<Specimen>, Failure> {
    let mut specimens = Vec::new();
    for name in SPECIMENS {
        specimens
            .extend(suite::read(name)?.robot().map(|robot| Specimen::with_boxes(*name, robot)));
    }
    // And those with rotors, springs, servos or couplings, if every engine has them.
    for name in suite::names() {
        let scenario = suite::read(name)?;
        let Some(robot) = scenario.robot() else { continue };
        let mut features = robot.mechanism.features().peekable();
        let listed = |feature| engines.iter().all(|engine| engine.features().contains(&feature));
        if features.peek().is_some() && features.all(listed) {
            specimens.push(Specimen::with_boxes(name, robot));
        }
    }
    Ok(specimens)
}

fn named(paths: &[PathBuf], floating_base: bool) -> Result<Vec<Specimen>, Failure> {
    let (options, mut specimens) = (
        RobotOptions { floating_base: floating_base.then_some(true), ..RobotOptions::default() },
        Vec::new(),
    );
    let found: Result<Vec<_>, _> = paths.iter().map(|it| inputs::robots(it, &options)).collect();
    for item in found?.concat() {
        // Refuses what `check` would.
        item.trial(Default::default())?;
        if let Some(file) = &item.file {
            specimens.push(Specimen::new(item.name, options.read(file)?));
        }
    }
    Ok(specimens)
}
