//! `harness campaign`: plants faults in real engines, and counts how many are found and named.

mod case;
mod faults;
mod planted;
mod tally;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use backend::{Engine, EngineSpec};
use model::{Geometry, Shape, ShapeRole, Subject, Urdf};
use nalgebra::{Isometry3, Vector3};
use rayon::prelude::*;
use results::ExitCode;

use self::case::{Case, Outcome, Specimen};
use self::tally::Tally;
use crate::context::Context;
use crate::failure::Failure;
use crate::motions::CheckSettings;
use crate::{console, inputs, prepare, suite};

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
    let specimens = specimens(&args.paths)?;
    let progress = console::progress(args.runs.get());
    let run_case = |index| {
        let case = Case::new(&specimens, args.seed, index)?;
        let outcomes = engines.iter().map(|engine| case.run(engine)).collect();
        progress.inc(1);
        outcomes
    };
    let outcomes: Vec<Vec<Outcome>> =
        (0..args.runs.get()).into_par_iter().map(run_case).collect::<Result<_, Failure>>()?;
    drop(progress);
    let mut passed = true;
    for (index, engine) in engines.iter().enumerate() {
        let tally = Tally::new(engine, outcomes.iter().map(|outcomes| &outcomes[index]).collect());
        console::print(tally.report(args.misses))?;
        passed &= tally.meets_targets();
    }
    Ok(if passed { ExitCode::Passed } else { ExitCode::Failed })
}

fn specimens(paths: &[PathBuf]) -> Result<Vec<Specimen>, Failure> {
    let mut specimens = Vec::new();
    for name in SPECIMENS {
        if let Subject::Robot(scenario) = suite::read(name)?.subject {
            let floating_base = scenario.initial.base.is_some();
            specimens.push(Specimen {
                name: (*name).into(),
                urdf: with_boxes(&scenario.urdf),
                floating_base,
            });
        }
    }
    let settings = CheckSettings::default();
    for item in inputs::robots(paths, &settings)? {
        // Refuses what `check` would.
        prepare::prepare(&item, |tolerance| tolerance)?;
        if let Some(file) = &item.file {
            specimens.push(Specimen {
                name: item.name,
                urdf: prepare::read_robot(file, &settings)?,
                floating_base: false,
            });
        }
    }
    Ok(specimens)
}

/// Gives each bare link a collision box, so that there is a shape to recompute its inertia from.
fn with_boxes(urdf: &Urdf) -> Arc<Urdf> {
    let mut robot = urdf.robot.clone();
    for link in robot.links.iter_mut().filter(|link| link.shapes.is_empty()) {
        link.shapes.extend(link.inertial.map(|inertial| Shape {
            role: ShapeRole::Collision,
            link_from_shape: Isometry3::from(inertial.link_from_inertial.translation.vector),
            geometry: Geometry::Box { size: Vector3::new(0.08, 0.12, 0.3) },
        }));
    }
    Arc::new(Urdf::from_robot(robot))
}
