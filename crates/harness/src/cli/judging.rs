//! What `run` and `check` share: their options, and the way from items to an exit code.

use std::collections::BTreeSet;
use std::path::PathBuf;

use backend::{EngineSpec, Fixed};
use rayon::prelude::*;
use report::ReportFolder;
use results::record::{ProjectList, Results};
use results::{ExitCode, Selected, Selection, Shard};

use super::gate::{GateArgs, Gatekeeper};
use super::without::WithoutArg;
use crate::console;
use crate::context::{Contender, Context};
use crate::failure::Failure;
use crate::generated::Output;
use crate::item::Item;
use crate::omissions::Omissions;
use crate::pair::Pair;
use crate::session::Session;
use crate::{inputs, repository};

/// Where a report goes.
#[derive(clap::Args)]
pub(super) struct OutArg {
    /// The output folder [default: reports]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl OutArg {
    pub(super) fn folder(&self, context: &Context) -> PathBuf {
        self.out.clone().unwrap_or_else(|| default_out(context))
    }
}

pub(super) fn default_out(context: &Context) -> PathBuf {
    context.project.out.clone().unwrap_or("reports".into())
}

#[derive(clap::Args)]
pub(super) struct JudgingArgs {
    /// An engine to judge, as NAME[:OPTION,...]; give it once for each. See `harness engines`
    #[arg(long = "engine", short, value_name = "SPEC")]
    engines: Vec<EngineSpec>,
    #[command(flatten)]
    without: WithoutArg,
    #[command(flatten)]
    out: OutArg,
    #[command(flatten)]
    gate: GateArgs,
    /// Run share K of N, for a CI matrix or a job array; `harness report` merges the shares
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
}

/// What a command has picked to run.
pub(super) struct Picked {
    pub(super) items: Vec<Item>,
    pub(super) pairs: Vec<Pair>,
    /// The project's lists of which these are all the items.
    pub(super) whole_lists: &'static [ProjectList],
    pub(super) default_engines: &'static [&'static str],
}

pub(super) fn judge(
    pick: impl FnOnce() -> Result<Picked, Failure>,
    args: &JudgingArgs,
    context: &Context,
) -> Result<ExitCode, Failure> {
    // First of all, or CI would publish the last run's verdicts after a refused input.
    let out = args.out.folder(context);
    ReportFolder::withdraw(&out)?;
    let mut picked = pick()?;
    inputs::check_names(&picked.items)?;
    let gate = args.gate.read(context.project.baseline.as_deref())?;
    let diffs: Vec<_> = picked.pairs.par_iter().map(Pair::compare).collect();
    let diffs = diffs.into_iter().collect::<Result<_, _>>()?;
    let specs = context.specs(&args.engines, picked.default_engines)?;
    // A robot's short motions are solved while the engines start. A scenario's may take so long
    // that a mistyped option would go unreported, and a shard may not hold the first item.
    let early = picked.items.first().filter(|item| item.check.is_some() && args.shard.is_none());
    let without = &args.without.features;
    let (contenders, mut first) = rayon::join(
        || context.contenders(&specs),
        || early.map(|item| item.prepare(context.project.tolerance, without)),
    );
    let contenders = contenders?;
    if keep_to_fixed_conditions(&mut picked.items, &contenders) {
        first = None;
    }
    let mut whole_lists = BTreeSet::from_iter(picked.whole_lists.iter().copied());
    if args.engines.is_empty() && !whole_lists.is_empty() && !context.project.engines.is_empty() {
        whole_lists.insert(ProjectList::Engines);
    }
    let selection = Selection {
        whole_project: whole_lists.contains(&ProjectList::Scenarios) && args.engines.is_empty(),
        shard: args.shard,
        ..selection_of(&picked.items, &contenders)
    };
    let folder = ReportFolder::open(&out)?.with_engines(selection.engines.clone());
    let output = Output { folder, path: &out };
    let baseline = gate.as_ref().map(Gatekeeper::baseline);
    let omissions = Omissions::of(&picked.items, &contenders, without, baseline);
    omissions.notes().for_each(console::note);
    let session = Session::new(&context.project, &contenders, without, &output);
    let results = session.run(&picked.items, first, selection, &omissions);
    let mut results = results.map_err(Failure::incomplete)?;
    (results.diffs, results.whole_lists) = (diffs, whole_lists);
    if args.shard.is_some() {
        let checksum = |item: &Item| item.checksum(context.project.tolerance, without);
        results.checksums =
            picked.items.par_iter().map(|it| (it.name.clone(), checksum(it))).collect();
    }
    results.gate = gate.map(|gate| gate.compare(&results, &out));
    publish(output, &results)
}

/// Every item in every engine.
pub(super) fn selection_of(items: &[Item], contenders: &[Contender]) -> Selection {
    let selected =
        |item: &Item| Selected { name: item.name.clone(), collection: item.collection.clone() };
    Selection {
        whole_project: false,
        scenarios: items.iter().map(selected).collect(),
        engines: contenders.iter().map(|contender| contender.spec.clone()).collect(),
        shard: None,
    }
}

/// All engines get the same motions, so those keep to the first that cannot change its gravity or
/// its step. Gives whether there is one.
pub(super) fn keep_to_fixed_conditions(items: &mut [Item], contenders: &[Contender]) -> bool {
    let Some(fixed) = fixed_conditions(contenders) else { return false };
    let checks = items.iter_mut().filter_map(|item| item.check.as_mut());
    checks.for_each(|check| check.settings.fixed = fixed);
    true
}

fn fixed_conditions(contenders: &[Contender]) -> Option<Fixed> {
    let (spec, fixed) = contenders.iter().find_map(|Contender { spec, engine, .. }| {
        let fixed = engine.as_ref().ok()?.fixed();
        (fixed.gravity.is_some() || fixed.timestep.is_some()).then_some((spec, fixed))
    })?;
    if contenders.len() > 1 {
        console::note(format!(
            "a robot's motions keep to the gravity or step that {spec} has fixed"
        ));
    }
    Some(fixed)
}

/// Prints the verdicts and finishes the report. The verdicts show even if the disk is full.
pub(super) fn publish(out: Output, results: &Results) -> Result<ExitCode, Failure> {
    finish_report(out, results, || {
        console::print(report::terminal_summary(results))?;
        if std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true") {
            console::print(report::github_annotations(results, repository::from_root))?;
        }
        Ok(())
    })
}

/// Likewise, with whatever `print` shows of the results.
pub(super) fn finish_report(
    out: Output,
    results: &Results,
    print: impl FnOnce() -> Result<(), Failure>,
) -> Result<ExitCode, Failure> {
    let finished = out.folder.finish_results(results);
    print()?;
    finished.map_err(Failure::incomplete)?;
    console::note(format!("the report is {}", out.path.join("index.html").display()));
    Ok(results.exit_code())
}
