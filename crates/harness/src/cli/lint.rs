//! `harness lint`: what is wrong or doubtful in a robot's file itself.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use model::{Diagnostic, ReadOptions};
use rayon::prelude::*;
use results::{ExitCode, Problem};
use schemars::JsonSchema;
use serde::Serialize;

use super::check::RobotArgs;
use super::fix::{self, Change};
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
    /// Write a repaired copy of one URDF, which importers read correctly, and lint that
    #[arg(long, value_name = "OUT")]
    fix: Option<PathBuf>,
    /// In that copy, give these links the inertia of their shapes at the declared mass [default:
    /// those whose inertia is in doubt]
    #[arg(long, value_name = "LINK,...", requires = "fix", num_args = 0..=1, value_delimiter = ',')]
    fix_inertia: Option<Vec<String>>,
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
    /// How the files were read, and what could not be checked. `--strict` does not count these.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(default)]
    notes: Vec<Problem>,
    /// What `--fix` has changed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(default)]
    changes: Vec<Change>,
}

/// What is said of one file.
#[derive(Default)]
struct Findings {
    notes: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
    /// What makes it unusable.
    error: Option<Diagnostic>,
}

pub(super) fn run(args: Args, context: &Context) -> Result<ExitCode, Failure> {
    let items = args.robots.items(&context.project, &context.project.check)?;
    let mut files: Vec<_> =
        items.into_iter().filter_map(|item| item.file.zip(item.check)).collect();
    let (errors, warnings, notes, changes) = Default::default();
    let mut all = Lint { format: 1, errors, warnings, notes, changes };
    if let Some(out) = &args.fix {
        let [(file, options)] = &mut files[..] else {
            let message = format!("--fix writes one file, and {} robots are selected", files.len());
            return Err(Failure::usage(message, "give one file"));
        };
        all.changes = fix::write_copy(&options.read(file)?, out, args.fix_inertia)?;
        if !args.json {
            console::print(fix::listing(&all.changes, out))?;
        }
        (*file, options.reading) = (out.clone(), ReadOptions::default());
    }
    let findings: Vec<_> = files.par_iter().map(|(file, options)| lint(file, options)).collect();
    // The variants of one file have many faults in common.
    let mut said = HashSet::new();
    let mut say = |list: &mut Vec<Problem>, print: fn(String), found: &Diagnostic| {
        if said.insert(found.to_string()) {
            print(found.to_string());
            list.push(found.into());
        }
    };
    for Findings { notes, warnings, error } in &findings {
        notes.iter().for_each(|it| say(&mut all.notes, console::note, it));
        warnings.iter().for_each(|it| say(&mut all.warnings, console::warning, it));
        error.iter().for_each(|it| say(&mut all.errors, console::error, it));
    }
    if args.json {
        console::print(serde_json::to_string_pretty(&all).map_err(Failure::incomplete)? + "\n")?;
    }
    Ok(match (&all.errors[..], &all.warnings[..]) {
        ([_, ..], _) => ExitCode::BadInput,
        (_, [_, ..]) if args.strict => ExitCode::Failed,
        _ => ExitCode::Passed,
    })
}

fn lint(file: &Path, options: &RobotOptions) -> Findings {
    let mut found = Findings::default();
    let stiff = options.read(file).and_then(|robot| {
        let model::Lint { warnings, unchecked, .. } = robot.lint();
        (found.warnings, found.notes) = (warnings, [robot.notices.clone(), unchecked].concat());
        judge::stiffness_warning(&robot, &options.settings_for(&robot))
    });
    found.error = stiff.map(|warning| found.warnings.extend(warning)).err();
    found
}
