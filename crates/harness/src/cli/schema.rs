//! `harness schema`: the JSON Schema of a file format, for editors and other programs.

use results::record::Results;
use results::{Baseline, ExitCode};

use crate::console;
use crate::failure::Failure;
use crate::project::Project;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The format
    format: Format,
}

#[derive(Clone, clap::ValueEnum)]
enum Format {
    /// A scenario file
    Scenario,
    /// harness.toml
    Project,
    /// results.json
    Results,
    /// A baseline
    Baseline,
    /// What `harness diff --json` prints
    Diff,
    /// What `harness lint --json` prints
    Lint,
    /// One line of the adapter protocol
    Protocol,
}

pub(super) fn run(args: Args) -> Result<ExitCode, Failure> {
    let schema = match args.format {
        Format::Scenario => model::scenario_schema(),
        Format::Project => Project::schema(),
        Format::Results => schemars::schema_for!(Results),
        Format::Baseline => schemars::schema_for!(Baseline),
        Format::Diff => schemars::schema_for!(results::diff::Diff),
        Format::Lint => schemars::schema_for!(super::lint::Lint),
        Format::Protocol => {
            return console::print(process_backend::protocol_schema()).map(|()| ExitCode::Passed);
        }
    };
    console::print(format!("{:#}\n", schema.as_value())).map(|()| ExitCode::Passed)
}
