//! `harness run`: judges engines on scenarios, or on all of a project.

use std::path::PathBuf;

use results::ExitCode;
use results::record::ProjectList;

use super::judging::{self, JudgingArgs, Picked};
use crate::console;
use crate::context::Context;
use crate::failure::Failure;
use crate::inputs;
use crate::item::Item;
use crate::project::Project;

pub(super) const DEFAULT_ENGINES: &[&str] = &["rapier"];

#[derive(clap::Args)]
pub(super) struct Args {
    /// Scenario files, folders of them, or names of built-in scenarios [default: what harness.toml
    /// lists, or else the built-in suite]
    #[arg(value_name = "SCENARIO or FOLDER")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    judging: JudgingArgs,
}

pub(super) fn run(args: Args, context: &Context) -> Result<ExitCode, Failure> {
    judging::judge(|| pick(&args.paths, &context.project), &args.judging, context)
}

fn pick(paths: &[PathBuf], project: &Project) -> Result<Picked, Failure> {
    let mut items = inputs::scenarios(paths)?;
    if paths.is_empty() {
        items.extend(inputs::scenarios(&project.scenarios)?);
        items.extend(inputs::listed_robots(&project.robots, &project.check, |options| options)?);
        let lists_nothing = items.is_empty() && project.pairs.is_empty();
        if let Some(file) = project.file.as_ref().filter(|_| lists_nothing && !project.built_in) {
            console::warning(format!(
                "{} lists no robot, scenario or pair, so the built-in suite is running\n  \
                 fix: list your files as `robots`, or write `built_in = true` if this is meant",
                inputs::slashed(file)
            ));
        }
        if project.built_in || lists_nothing {
            let mut suite = inputs::built_in();
            // The suite grows, and may come to have a name that a project has already.
            let taken = |built_in: &mut Item| items.iter().any(|own| own.name == built_in.name);
            for Item { name, .. } in suite.extract_if(.., taken) {
                console::note(format!("your `{name}` runs in place of the built-in scenario"));
            }
            items.splice(0..0, suite);
        }
    }
    let whole_project = paths.is_empty() && project.file.is_some();
    let whole_lists: &[_] = match whole_project {
        true => &[ProjectList::Scenarios, ProjectList::Robots, ProjectList::Pairs],
        false => &[],
    };
    let pairs = if whole_project { project.pairs.clone() } else { Vec::new() };
    Ok(Picked { items, pairs, whole_lists, default_engines: DEFAULT_ENGINES })
}
