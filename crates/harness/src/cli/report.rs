//! `harness report`: redraws a report from saved results, merging several.

use std::path::{Path, PathBuf};

use model::Diagnostic;
use rayon::prelude::*;
use report::{ReportFolder, Tables};
use results::{ExitCode, Results, Run, ScenarioRecord};

use super::gate::{GateArgs, bless_command};
use super::judging::{self, OutArg};
use crate::context::Context;
use crate::failure::Failure;
use crate::{console, generated};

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
        let advised = gate.changes.iter_mut().filter(|change| !change.next.is_empty());
        advised.for_each(|change| change.next = bless_command(&out, &gate.baseline));
    }
    let folder =
        ReportFolder::open_to_redraw(&out, &files)?.with_engines(merged.selection.engines.clone());
    let redrawn: Vec<Vec<Run>> = merged
        .scenarios
        .par_iter_mut()
        .map(|scenario| redraw(scenario, &parts, &folder, &out))
        .collect::<Result<_, _>>()?;
    for run in redrawn.into_iter().flatten() {
        let same =
            |merged: &&mut Run| merged.scenario == run.scenario && merged.engine == run.engine;
        if let Some(merged) = merged.runs.iter_mut().find(same) {
            *merged = run;
        }
    }
    merged.problems.iter().map(console::describe).for_each(console::error);
    judging::publish(folder, &out, &merged)
}

/// Adds a scenario to the new folder, with its runs from every part.
fn redraw(
    scenario: &mut ScenarioRecord,
    parts: &[Part],
    folder: &ReportFolder,
    out: &Path,
) -> Result<Vec<Run>, Failure> {
    let (mut runs, mut tables) = (Vec::new(), Tables::default());
    for (file, part) in parts {
        let Some(saved) = part.scenarios.iter().find(|saved| saved.name == scenario.name) else {
            continue;
        };
        let source =
            file.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        let own: Vec<Run> =
            part.runs.iter().filter(|run| run.scenario == saved.name).cloned().collect();
        let Tables { reference, traces } = report::load_tables(source, saved, &own)?;
        if tables.reference.is_empty() {
            tables.reference = reference;
            carry_scenario_files(scenario, source, folder, out)?;
        }
        tables.traces.extend(traces);
        runs.extend(own);
    }
    folder.add(scenario, &mut runs, tables).map_err(Failure::incomplete)?;
    Ok(runs)
}

fn carry_scenario_files(
    scenario: &mut ScenarioRecord,
    source: &Path,
    folder: &ReportFolder,
    out: &Path,
) -> Result<(), Diagnostic> {
    for motion in &mut scenario.motions {
        let saved = motion
            .scenario_file
            .take()
            .and_then(|file| Some((report::read_file(source, &file).ok()?, file)));
        if let Some((bytes, old_file)) = saved {
            let file = generated::path(folder, &scenario.name, &motion.name);
            let text = generated::moved(
                &String::from_utf8_lossy(&bytes),
                (source, &old_file),
                (out, &file),
            );
            folder.write(&file, text)?;
            motion.scenario_file = Some(file);
        }
    }
    Ok(())
}
