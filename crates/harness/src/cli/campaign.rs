//! `harness campaign`: plants faults in real engines, and counts how many are found and named.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use backend::{Engine, EngineSpec};
use judge::campaign::{Case, Outcome, Specimen, Tally};
use model::scenario::Subject;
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
    #[arg(value_name = "URDF or FOLDER")]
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
    /// Print each miss with the findings that it got
    #[arg(long)]
    misses: bool,
}

pub(super) fn run(args: Args, context: &Context) -> Result<ExitCode, Failure> {
    // A project's own engines may well be stock ones, which have faults already.
    let defaults =
        DEFAULT_ENGINES.iter().map(|spec| spec.parse()).collect::<Result<Vec<_>, _>>()?;
    let specs =
        context.specs(if args.engines.is_empty() { &defaults } else { &args.engines }, &[])?;
    let engines = context.contenders(&specs)?.into_iter().map(|contender| contender.engine);
    let engines: Vec<Engine> = engines.collect::<Result<_, _>>()?;
    let specimens = specimens(&args.paths, &engines)?;
    let progress = console::progress(args.runs.get());
    let run_case = |index| {
        let case = Case::new(&specimens, args.seed, index)?;
        let outcomes = engines.iter().map(|engine| Ok(case.run(engine)?)).collect();
        progress.inc(1);
        outcomes
    };
    let outcomes: Vec<Vec<Outcome>> =
        (0..args.runs.get()).into_par_iter().map(run_case).collect::<Result<_, Failure>>()?;
    drop(progress);
    let mut passed = true;
    for (index, engine) in engines.iter().enumerate() {
        let tally = Tally::new(engine, outcomes.iter().map(|outcomes| &outcomes[index]).collect());
        console::print(report::inert(tally.report(args.misses)))?;
        passed &= tally.meets_targets();
    }
    Ok(if passed { ExitCode::Passed } else { ExitCode::Failed })
}

fn specimens(paths: &[PathBuf], engines: &[Engine]) -> Result<Vec<Specimen>, Failure> {
    let mut specimens = Vec::new();
    for name in SPECIMENS {
        specimens
            .extend(suite::read(name)?.robot().map(|robot| Specimen::with_boxes(*name, robot)));
    }
    // And those with rotors, springs, servos or couplings, if every engine has them.
    for name in suite::names() {
        let Subject::Robot(scenario) = suite::read(name)?.subject else { continue };
        let mut features = scenario.robot.mechanism.features().peekable();
        let listed = |feature| engines.iter().all(|engine| engine.features().contains(&feature));
        if scenario.control_period.is_none() && features.peek().is_some() && features.all(listed) {
            specimens.push(Specimen::with_boxes(name, &scenario.robot));
        }
    }
    let options = RobotOptions::default();
    for item in inputs::robots(paths, &options)? {
        // Refuses what `check` would.
        item.trial(Default::default())?;
        if let Some(file) = &item.file {
            specimens.push(Specimen::new(item.name, options.read(file)?));
        }
    }
    Ok(specimens)
}
