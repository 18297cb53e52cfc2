//! `harness survey`: checks every engine on many robots, and counts what each one changes.

use backend::{EngineSpec, Options};
use report::ReportFolder;
use results::{ExitCode, Verdict};

use super::check::RobotArgs;
use super::judging::{self, OutArg};
use crate::context::Context;
use crate::failure::Failure;
use crate::generated::Output;
use crate::omissions::Omissions;
use crate::session::Session;
use crate::{console, inputs};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    robots: RobotArgs,
    /// An engine, as NAME[:OPTION,...]; give it once for each [default: all, matched and stock]
    #[arg(long = "engine", short, value_name = "SPEC")]
    engines: Vec<EngineSpec>,
    #[command(flatten)]
    out: OutArg,
}

/// A finding is what a survey is for, so only a run that gave no answer spoils its exit code.
pub(super) fn run(args: Args, context: &Context) -> Result<ExitCode, Failure> {
    let out = args.out.folder(context);
    ReportFolder::withdraw(&out)?;
    let mut items = args.robots.items(&context.project, &context.project.check)?;
    inputs::check_names(&items)?;
    let asked = if args.engines.is_empty() { every_engine(context) } else { args.engines };
    let contenders = context.contenders(&context.specs(&asked, &[])?)?;
    judging::keep_to_fixed_conditions(&mut items, &contenders);
    let selection = judging::selection_of(&items, &contenders);
    let folder = ReportFolder::open(&out)?.with_engines(selection.engines.clone());
    let output = Output { folder, path: &out };
    let session = Session::new(&context.project, &contenders, &[], &output);
    let results = session.run(&items, None, selection, &Omissions::default());
    let results = results.map_err(Failure::incomplete)?;
    let print = || console::print(report::survey_table(&results));
    let code = judging::finish_report(output, &results, print)?;
    let is_whole = results.runs.iter().all(|run| run.verdict != Verdict::Error);
    Ok(if is_whole { ExitCode::Passed } else { code })
}

fn every_engine(context: &Context) -> Vec<EngineSpec> {
    let profiles = |name: &str| {
        [false, true].map(|stock| EngineSpec {
            name: name.into(),
            options: Options { stock, pairs: Vec::new() },
        })
    };
    context.backends.iter().flat_map(|backend| profiles(backend.name())).collect()
}
