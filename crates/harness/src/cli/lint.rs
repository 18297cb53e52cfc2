//! `harness lint`: what is wrong or doubtful in a robot's file itself.

use std::path::Path;

use model::Diagnostic;
use rayon::prelude::*;
use results::{ExitCode, Problem};
use schemars::JsonSchema;
use serde::Serialize;

use super::check::RobotArgs;
use crate::console;
use crate::context::Context;
use crate::failure::Failure;
use crate::item::RobotOptions;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    robots: RobotArgs,
    /// Exit with code 1 if there is any warning
    #[arg(long)]
    strict: bool,
    /// Print JSON, as `harness schema lint` describes it
    #[arg(long)]
    json: bool,
}

/// What is wrong or doubtful in robots' files.
#[derive(Serialize, JsonSchema)]
pub(super) struct Lint {
    /// The version of this format.
    format: u32,
    /// What makes a file unusable.
    errors: Vec<Problem>,
    /// What is doubtful.
    warnings: Vec<Problem>,
}

pub(super) fn run(args: Args, context: &Context) -> Result<ExitCode, Failure> {
    let items = args.robots.items(&context.project, context.project.check.clone())?;
    let files = items.par_iter().filter_map(|item| item.file.as_ref().zip(item.check.as_ref()));
    let findings: Vec<_> = files.map(|(file, options)| lint(file, options)).collect();
    let mut code = ExitCode::Passed;
    let mut all = Lint { format: 1, errors: Vec::new(), warnings: Vec::new() };
    for (warnings, error) in findings {
        all.warnings.extend(warnings.iter().map(Problem::from));
        all.errors.extend(error.iter().map(Problem::from));
        warnings.iter().for_each(console::warning);
        error.iter().for_each(console::error);
        code = code.max(match error {
            Some(_) => ExitCode::BadInput,
            None if args.strict && !warnings.is_empty() => ExitCode::Failed,
            None => ExitCode::Passed,
        });
    }
    if args.json {
        console::print(serde_json::to_string_pretty(&all).map_err(Failure::incomplete)? + "\n")?;
    }
    Ok(code)
}

/// What is doubtful in one file, and what makes it unusable.
fn lint(file: &Path, options: &RobotOptions) -> (Vec<Diagnostic>, Option<Diagnostic>) {
    let mut warnings = Vec::new();
    let stiff = options.read(file).and_then(|robot| {
        warnings = robot.lint();
        judge::stiffness_warning(&robot, &options.settings_for(&robot))
    });
    let error = stiff.map(|warning| warnings.extend(warning)).err();
    (warnings, error)
}
