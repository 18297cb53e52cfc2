//! `harness report`: redraws a report from saved results, merging several.

use std::path::PathBuf;

use model::Diagnostic;
use rayon::prelude::*;
use report::{ReportFolder, Tables};
use results::ExitCode;
use results::record::{Results, Run, ScenarioRecord};

use super::gate::{GateArgs, bless_command};
use super::judging::{self, OutArg};
use crate::context::Context;
use crate::failure::Failure;
use crate::generated::Output;
use crate::{console, item};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Results files, or the output folders that hold them
    #[arg(value_name = "RESULTS.json", required = true)]
    results: Vec<PathBuf>,
    #[command(flatten)]
    out: OutArg,
    #[command(flatten)]
    gate: GateArgs,
}

/// Results, with the file that they were read from.
type Part = (PathBuf, Results);

pub(super) fn run(args: Args, context: &Context) -> Result<ExitCode, Failure> {
    let in_folder =
        |path: &PathBuf| if path.is_dir() { path.join("results.json") } else { path.clone() };
    let files: Vec<PathBuf> = args.results.iter().map(in_folder).collect();
    let read = |file: &PathBuf| Results::read(file).map(|results| (file.clone(), results));
    let parts: Vec<Part> = files.iter().map(read).collect::<Result<_, _>>()?;
    let mut merged = Results::merge(&parts)?;
    let out = args.out.folder(context);
    if args.gate.are_given() {
        let gate = args.gate.read(context.project.baseline.as_deref())?;
        merged.gate = gate.map(|gate| gate.compare(&merged, &out));
    } else if let Some(gate) = &mut merged.gate {
        let ungated = |(_, part): &&Part| part.selection.shard.is_some() && part.gate.is_none();
        if let Some((file, _)) = parts.iter().find(ungated) {
            let message = "this shard was not compared with a baseline, and another was";
            let fix = "add --baseline FILE to compare them all, or --no-baseline";
            return Err(Diagnostic::new(message, fix).in_file(file).into());
        }
        let advised = gate.changes.iter_mut().filter(|change| !change.next.is_empty());
        advised.for_each(|change| change.next = bless_command(&out, &gate.baseline));
    }
    let folder =
        ReportFolder::open_to_redraw(&out, &files)?.with_engines(merged.selection.engines.clone());
    let output = Output { folder, path: &out };
    let redrawn = merged.scenarios.par_iter_mut().map(|saved| redraw(saved, &parts, &output));
    let redrawn: Vec<Vec<Run>> = redrawn.collect::<Result<_, _>>()?;
    for run in redrawn.into_iter().flatten() {
        let same =
            |merged: &&mut Run| merged.scenario == run.scenario && merged.engine == run.engine;
        if let Some(merged) = merged.runs.iter_mut().find(same) {
            *merged = run;
        }
    }
    merged.problems.iter().for_each(console::error);
    judging::publish(output, &merged)
}

/// Adds a scenario to the new folder, with its runs from every part.
fn redraw(record: &mut ScenarioRecord, parts: &[Part], out: &Output) -> Result<Vec<Run>, Failure> {
    let (mut runs, mut tables) = (Vec::new(), Tables::default());
    for (file, part) in parts {
        let Some(saved) = part.scenarios.iter().find(|saved| saved.name == record.name) else {
            continue;
        };
        let source = item::folder_of(file);
        let own: Vec<Run> =
            part.runs.iter().filter(|run| run.scenario == saved.name).cloned().collect();
        let Tables { reference, traces } = report::read_tables(source, saved, &own)?;
        if tables.reference.is_empty() {
            tables.reference = reference;
            out.carry(record, source)?;
        }
        tables.traces.extend(traces);
        runs.extend(own);
    }
    out.folder.add_scenario(record, &mut runs, tables).map_err(Failure::incomplete)?;
    Ok(runs)
}
