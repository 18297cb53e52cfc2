//! `harness simulate`: one trajectory as CSV, a row for every step.

use std::io;
use std::ops::ControlFlow;
use std::path::PathBuf;

use backend::EngineSpec;
use judge::Experiment;
use report::CsvWriter;
use results::ExitCode;

use super::run::DEFAULT_ENGINES;
use super::without::WithoutArg;
use crate::console;
use crate::context::Context;
use crate::failure::Failure;
use crate::item::Item;

/// What `--engine` calls the truth.
const REFERENCE: &str = "reference";

#[derive(clap::Args)]
pub(super) struct Args {
    /// A scenario file, or the name of a built-in scenario
    scenario: PathBuf,
    /// The engine, as NAME[:OPTION,...], or `reference` for the truth
    #[arg(long, short, value_name = "SPEC", default_value = DEFAULT_ENGINES[0])]
    engine: EngineSpec,
    #[command(flatten)]
    without: WithoutArg,
}

pub(super) fn run(args: Args, context: &Context) -> Result<ExitCode, Failure> {
    let (scenario, left_out) =
        Item::scenario(&args.scenario).read_scenario(&args.without.features)?;
    left_out.note().iter().for_each(console::note);
    scenario.all_warnings().for_each(console::warning);
    let experiment = Experiment::new(scenario)?;
    let mut printer = Printer { columns: experiment.columns(), writer: None, written: Ok(()) };
    let diverged_at = if args.engine.to_string() == REFERENCE {
        experiment.simulate_reference(|row| printer.row(row))?.iter().for_each(console::warning);
        None
    } else {
        let mut simulation = experiment.load_into(&context.engine(&args.engine)?)?;
        simulation.setup().notes.iter().for_each(console::note);
        experiment.simulate(&mut *simulation, |row| printer.row(row))?
    };
    let finish = |()| printer.writer.map_or(Ok(()), CsvWriter::finish);
    console::written(printer.written.and_then(finish))?;
    let Some(time) = diverged_at else { return Ok(ExitCode::Passed) };
    let message = format!(
        "the engine diverged: its state is not finite at {time} s\n  \
         fix: `harness run` on this scenario names the cause"
    );
    Err(Failure { code: ExitCode::Failed, message })
}

/// Prints nothing until it has a row, so that a refusal leaves standard output empty.
struct Printer {
    columns: Vec<String>,
    writer: Option<CsvWriter<io::StdoutLock<'static>>>,
    written: io::Result<()>,
}

impl Printer {
    fn row(&mut self, row: &[f64]) -> ControlFlow<()> {
        self.written = self.write(row);
        if self.written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }

    fn write(&mut self, row: &[f64]) -> io::Result<()> {
        let writer = match &mut self.writer {
            Some(writer) => writer,
            None => {
                let header = std::iter::once("time").chain(self.columns.iter().map(String::as_str));
                self.writer.insert(CsvWriter::new(io::stdout().lock(), header)?)
            }
        };
        writer.row(row)
    }
}
