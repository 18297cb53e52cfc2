//! `harness engines`: lists engines, installs one, or holds one to the protocol's conventions.

use std::path::PathBuf;

use anstyle::{AnsiColor, Style};
use backend::conventions::{self, Convention, Outcome};
use backend::{Backend, Description, EngineError, EngineSpec, OptionHelp, Options};
use model::RobotFile;
use process_backend::InstallError;
use rayon::prelude::*;
use report::inert;
use results::ExitCode;

use crate::console;
use crate::context::Context;
use crate::failure::Failure;

const BOLD: Style = Style::new().bold();

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Install engines at their pinned versions, each in a private environment
    ///
    /// They go in your cache folder, or under HARNESS_CACHE. It is safe to interrupt and to repeat.
    Install {
        /// pybullet, gazebo, mujoco, drake, physx, newton, genesis or mjx; or xacro, for ROS's own
        #[arg(required = true, value_name = "NAME")]
        names: Vec<String>,
    },
    /// Check an engine's adapter against the protocol and its conventions
    Verify {
        /// The engine, as NAME[:OPTION,...]
        spec: EngineSpec,
        /// Try the conventions on this robot, for an engine that can load no other
        #[arg(long, value_name = "FILE")]
        robot: Option<PathBuf>,
        /// Leave that robot's root link free
        #[arg(long, requires = "robot")]
        floating_base: bool,
    },
}

pub(super) fn run(args: Args, context: &Context) -> Result<ExitCode, Failure> {
    match args.action {
        None => list(context),
        Some(Action::Install { names }) => install(&names, context),
        Some(Action::Verify { spec, robot, floating_base }) => {
            let mut options = context.project.check.clone();
            options.floating_base = floating_base.then_some(true);
            verify(&spec, robot.map(|file| options.read(&file)).transpose()?, context)
        }
    }
}

/// An engine that is absent or broken is an entry like any other, and no failure of the listing.
fn list(context: &Context) -> Result<ExitCode, Failure> {
    let entries: Vec<String> =
        context.backends.par_iter().map(|backend| entry(&**backend)).collect();
    console::print(entries.join("\n"))?;
    console::print(
        "\nChoose one with --engine NAME[:OPTION,...]. The option `stock` selects an engine's own \
         importer and defaults.\n",
    )?;
    Ok(ExitCode::Passed)
}

fn entry(backend: &dyn Backend) -> String {
    let details = match backend.describe(&Options::default()) {
        Ok(Description { version, options, .. }) => {
            format!("{version}\n{}", options.iter().map(option_lines).collect::<String>())
        }
        Err(error @ EngineError::Missing { .. }) => format!("missing\n  {error}\n"),
        Err(error) => format!("broken\n  {error}\n"),
    };
    format!("{BOLD}{}{BOLD:#} {}", inert(backend.name()), inert(details))
}

fn option_lines(OptionHelp { name, values, help, repeatable }: &OptionHelp) -> String {
    let values = if values.is_empty() { "...".into() } else { values.join("|") };
    let repeat = if *repeatable { " (repeatable)" } else { "" };
    format!("  {name}={values}{repeat}\n      {help}\n")
}

fn install(names: &[String], context: &Context) -> Result<ExitCode, Failure> {
    for name in names {
        let python = process_backend::install(name, &mut |line| console::note(line));
        let python = python.map_err(|error| match error {
            InstallError::Unknown { message, fix } => Failure::usage(message, fix),
            failed => Failure::incomplete(failed),
        })?;
        if name == "xacro" {
            console::print(inert(format!("xacro is ready, in {}\n", python.display())))?;
            continue;
        }
        // Packages can install and still not load, as when a system library is absent.
        let engine = context.engine(&name.parse()?)?;
        let version = &engine.description().version;
        console::print(inert(format!("{name} {version} is ready, in {}\n", python.display())))?;
    }
    Ok(ExitCode::Passed)
}

fn verify(
    spec: &EngineSpec,
    robot: Option<RobotFile>,
    context: &Context,
) -> Result<ExitCode, Failure> {
    let engine = context.engine(spec)?;
    let conventions: Box<dyn ExactSizeIterator<Item = Convention>> = match &robot {
        Some(robot) => Box::new(judge::verify_conventions(&engine, robot).into_iter()),
        None => Box::new(conventions::verify(&engine)),
    };
    let (total, mut kept, mut code) = (conventions.len(), 0, ExitCode::Passed);
    let mut untried = Vec::new();
    for convention in conventions {
        console::print(verdict_lines(&convention))?;
        match convention.outcome {
            Outcome::Kept => kept += 1,
            Outcome::Broken(_) => code = code.max(ExitCode::Failed),
            Outcome::Unchecked(EngineError::Unsupported(_)) => {
                code = ExitCode::Incomplete;
                untried.push(convention.name);
            }
            _ => {
                code = ExitCode::Incomplete;
                break;
            }
        }
    }
    let version = &engine.description().version;
    console::print(inert(format!("\n{spec} {version} keeps {kept} of {total} conventions\n")))?;
    if !untried.is_empty() {
        console::print(format!("could not try: {}\n", untried.join(", ")))?;
    }
    if code == ExitCode::Incomplete && kept < total / 2 && robot.is_none() {
        console::note("if it cannot load our robots, give it one of its own with --robot FILE");
    } else if code == ExitCode::Failed {
        console::note(match (spec.options.stock, &robot) {
            (true, _) => {
                "under `stock`, the engine's own importer and defaults can be what breaks a convention"
            }
            (_, Some(_)) => {
                "fix the first broken convention; a model that differs from the file can break one too"
            }
            _ => "fix the first broken convention, since later checks depend on earlier ones",
        });
    }
    Ok(code)
}

fn verdict_lines(Convention { name, rule, outcome, .. }: &Convention) -> String {
    let (word, color, details) = match outcome {
        Outcome::Kept => ("kept", AnsiColor::Green, String::new()),
        Outcome::Broken(how) => ("broken", AnsiColor::Red, how.clone()),
        Outcome::Unchecked(EngineError::Unsupported(why)) => {
            ("unsupported", AnsiColor::Yellow, why.clone())
        }
        Outcome::Unchecked(error) => ("error", AnsiColor::Red, error.to_string()),
        other => ("error", AnsiColor::Red, format!("{other:?}")),
    };
    let style = BOLD.fg_color(Some(color.into()));
    let details: String = inert(details).lines().map(|line| format!("{:13}{line}\n", "")).collect();
    format!("{style}{word:>11}{style:#}  {name}: {rule}\n{details}")
}
