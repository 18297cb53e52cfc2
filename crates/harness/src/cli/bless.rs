//! `harness bless`: accepts a run's results as the baseline.

use std::fs::File;
use std::path::{Path, PathBuf};

use results::record::Results;
use results::{Baseline, Blessing, ExitCode, Verdict};

use super::judging;
use crate::console;
use crate::context::Context;
use crate::failure::Failure;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The results to accept [default: results.json in the output folder]
    #[arg(value_name = "RESULTS.json")]
    results: Option<PathBuf>,
    /// The baseline to write. Its entries for other runs stay [default: the one in harness.toml]
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
}

pub(super) fn run(args: Args, context: &Context) -> Result<ExitCode, Failure> {
    let Some(file) = args.baseline.as_ref().or(context.project.baseline.as_ref()) else {
        let fix = "add --baseline FILE, or set `baseline` in harness.toml";
        return Err(Failure::usage("there is no baseline to write", fix));
    };
    let source = args.results.unwrap_or_else(|| judging::default_out(context).join("results.json"));
    let results = Results::read(&source)?;
    let _turn = wait_for_turn(file);
    let before = if file.exists() { Baseline::read(file)? } else { Baseline::default() };
    let mut baseline = before.clone();
    let blessing = baseline.accept(&results).map_err(|refusal| refusal.in_file(&source))?;
    if baseline != before {
        report::write_atomically(file, baseline.to_json()).map_err(Failure::incomplete)?;
    }
    let Blessing { added, updated, unchanged, removed, errors, .. } = blessing;
    let failures = results.runs.iter().filter(|run| run.verdict == Verdict::Fail).count()
        + results.diffs.iter().filter(|diff| !diff.same).count();
    console::print(format!(
        "{}: {added} added, {updated} updated, {unchanged} unchanged, {removed} removed; \
         {failures} accepted as known failures\n",
        report::inert(file.display())
    ))?;
    if errors > 0 || !results.problems.is_empty() {
        let missing = results.problems.iter().map(|problem| problem.message.clone());
        let errors = (errors > 0).then(|| format!("{errors} of the runs ended in an error"));
        return Err(Failure::incomplete(format!(
            "not everything is blessed, since {}\n  fix: fix that, run again and bless again",
            missing.chain(errors).collect::<Vec<_>>().join(", and ")
        )));
    }
    Ok(ExitCode::Passed)
}

/// Two blessings at once would each lose the other's runs. The file itself is replaced, so the
/// lock is on its folder; where the system has no such lock, the write is still atomic.
fn wait_for_turn(baseline: &Path) -> Option<File> {
    let folder = File::open(std::path::absolute(baseline).ok()?.parent()?).ok()?;
    folder.lock().ok().map(|()| folder)
}
