//! The command line: one file for each command.

mod bless;
mod campaign;
mod check;
mod converge;
mod diff;
mod engines;
mod explain;
mod fix;
mod gate;
mod init;
mod judging;
mod lint;
mod report;
mod run;
mod schema;
mod simulate;
mod survey;
mod without;

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use backend::Backend;
use clap::{CommandFactory, Parser, Subcommand};
use results::ExitCode;

use crate::console;
use crate::context::Context;
use crate::failure::Failure;
use crate::project::Project;

const EXIT_CODES: &str = "\
Without a command, `harness` is `harness run`.

Exit codes:
  0  everything that was asked for ran and passed
  1  a check failed, or two files differ; with a baseline, something is worse than it
  2  bad usage or input
  3  incomplete: an engine is missing, crashed, timed out or does not support a run";

/// The shell's code for a program that Ctrl-C has stopped.
const INTERRUPTED: i32 = 130;

/// Checks that physics engines simulate the model in your file, against an exact reference.
#[derive(Parser)]
#[command(name = "harness", version, after_help = EXIT_CODES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// The project's file [default: harness.toml, if there is one here]
    #[arg(long, global = true, value_name = "FILE", help_heading = "Everywhere")]
    config: Option<PathBuf>,
    /// The number of threads, which never changes a result [default: one for each core]
    #[arg(long, short, global = true, value_name = "N", help_heading = "Everywhere")]
    jobs: Option<NonZeroUsize>,
    /// Standard input is a socket, at which the engine of this name answers. For the Python package
    #[arg(long, global = true, value_name = "NAME", hide = true)]
    live: Option<String>,
}

#[derive(Subcommand)]
enum Command {
    /// Judge engines on scenarios
    Run(run::Args),
    /// Judge engines on a robot, with no scenario to write
    Check(check::Args),
    /// Check every engine on a folder of robots, and count what each one changes
    Survey(survey::Args),
    /// Say whether two robot files are the same machine, and what differs
    Diff(diff::Args),
    /// Say what is wrong or doubtful in a robot's file
    Lint(lint::Args),
    /// Print one trajectory as CSV
    Simulate(simulate::Args),
    /// Sweep the step: order, cost, and the largest step that is stable or meets the tolerance
    Converge(converge::Args),
    /// Say what a finding means and how to fix it
    Explain(explain::Args),
    /// Accept a run's results as the baseline
    Bless(bless::Args),
    /// Redraw a report, merging several runs or shards
    Report(report::Args),
    /// Write a harness.toml and a CI workflow for the robots in a folder
    Init(init::Args),
    /// List, install or verify engines
    Engines(engines::Args),
    /// Plant faults in real engines, and count how many are found and named
    Campaign(campaign::Args),
    /// Print the JSON Schema of one of the file formats
    Schema(schema::Args),
    /// Print a shell's completion script
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

pub(crate) fn run(backends: &[Arc<dyn Backend>], arguments: Vec<OsString>) -> ExitCode {
    let cli = match Cli::try_parse_from(with_command(arguments)) {
        Ok(cli) => cli,
        Err(error) => {
            let _ = error.print();
            return if error.use_stderr() { ExitCode::BadInput } else { ExitCode::Passed };
        }
    };
    process_backend::on_notice(|text| console::note(text));
    process_backend::installed_xacro().into_iter().for_each(model::offer_xacro);
    let threads =
        rayon::ThreadPoolBuilder::new().num_threads(cli.jobs.map_or(0, NonZeroUsize::get));
    let outcome = match threads.stack_size(8 << 20).build() {
        Ok(pool) => pool.install(|| dispatch(cli, backends)),
        Err(error) => {
            Err(Failure::usage(format!("cannot start the threads: {error}"), "lower --jobs"))
        }
    };
    outcome.unwrap_or_else(|failure| {
        console::error(failure.message);
        failure.code
    })
}

pub(crate) fn stop_on_interrupt() {
    // This fails only where the program has a handler of its own, which then decides.
    let _ = ctrlc::set_handler(|| {
        process_backend::kill_children();
        console::error("interrupted");
        std::process::exit(INTERRUPTED);
    });
}

/// The program's name and its arguments, with `run` put in where there are only its options.
fn with_command(arguments: Vec<OsString>) -> impl Iterator<Item = OsString> {
    let mut words = arguments.iter().map(|argument| argument.to_string_lossy());
    let implied = loop {
        match words.next().as_deref() {
            Some("--config" | "--jobs" | "-j") => drop(words.next()),
            Some(word)
                if ["--config=", "--jobs=", "-j"].iter().any(|flag| word.starts_with(flag)) => {}
            Some("-h" | "--help" | "-V" | "--version") => break false,
            Some(word) => break word.starts_with('-'),
            None => break true,
        }
    };
    ["harness"].into_iter().chain(implied.then_some("run")).map(OsString::from).chain(arguments)
}

fn dispatch(cli: Cli, backends: &[Arc<dyn Backend>]) -> Result<ExitCode, Failure> {
    let live = cli.live.as_deref().map(engine_on_standard_input).transpose()?;
    let backends = &[backends, live.as_slice()].concat();
    let context =
        || Project::find(cli.config.as_deref()).map(|project| Context::new(project, backends));
    match cli.command {
        Command::Run(args) => run::run(args, &context()?),
        Command::Check(args) => check::run(args, &context()?),
        Command::Survey(args) => survey::run(args, &context()?),
        Command::Diff(args) => diff::run(args, &context()?),
        Command::Lint(args) => lint::run(args, &context()?),
        Command::Simulate(args) => simulate::run(args, &context()?),
        Command::Converge(args) => converge::run(args, &context()?),
        Command::Bless(args) => bless::run(args, &context()?),
        Command::Report(args) => report::run(args, &context()?),
        Command::Engines(args) => engines::run(args, &context()?),
        Command::Campaign(args) => campaign::run(args, &context()?),
        Command::Explain(args) => explain::run(args),
        Command::Init(args) => init::run(args, &Context::new(Project::default(), backends)),
        Command::Schema(args) => schema::run(args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "harness", &mut script);
            console::print(String::from_utf8_lossy(&script)).map(|()| ExitCode::Passed)
        }
    }
}

#[cfg(unix)]
fn engine_on_standard_input(name: &str) -> Result<Arc<dyn Backend>, Failure> {
    use std::os::fd::AsFd;
    let socket = std::io::stdin().as_fd().try_clone_to_owned().map_err(Failure::incomplete)?;
    Ok(Arc::new(process_backend::ProcessBackend::connected(name, socket.into())))
}

#[cfg(not(unix))]
fn engine_on_standard_input(_: &str) -> Result<Arc<dyn Backend>, Failure> {
    Err(Failure::incomplete("a live simulator is reached by a socket that needs Unix"))
}
