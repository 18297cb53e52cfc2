//! `harness simulate`: one trajectory as CSV, a row for every step.

use std::io;
use std::ops::ControlFlow;
use std::path::PathBuf;

use analytic::ReferenceError;
use backend::EngineSpec;
use report::CsvWriter;
use results::ExitCode;

use super::run::DEFAULT_ENGINES;
use crate::console;
use crate::context::Context;
use crate::experiment::{Columns, Experiment};
use crate::failure::Failure;
use crate::inputs::Item;
use crate::prepare::{self, Refusal};

/// What `--engine` calls the truth.
const REFERENCE: &str = "reference";

/// A reference error past this, in rad or m, is worth a warning.
const NOTABLE_ERROR: f64 = 1e-6;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A scenario file, or the name of a built-in scenario
    scenario: PathBuf,
    /// The engine, as NAME[:OPTION,...], or `reference` for the truth
    #[arg(long, short, value_name = "SPEC", default_value = DEFAULT_ENGINES[0])]
    engine: EngineSpec,
}

pub(super) fn run(args: Args, context: &Context) -> Result<ExitCode, Failure> {
    let experiment = Experiment::new(prepare::read_scenario(&Item::scenario(&args.scenario))?);
    prepare::warnings(&experiment.scenario).for_each(console::warning);
    let refused = |error: ReferenceError| Refusal::of_reference(&error, &experiment.scenario);
    experiment.dynamics().fastest_damping_rate(&experiment.initial).map_err(refused)?;
    let mut printer = Printer::new(&experiment);
    if args.engine.to_string() == REFERENCE {
        let (error, warnings) =
            experiment.solve_every_step(|step, row| printer.row(step, row)).map_err(refused)?;
        warnings.iter().for_each(console::warning);
        if error > NOTABLE_ERROR {
            console::warning(format!(
                "by the end, the reference's own error may reach {error:.1e} rad or m"
            ));
        }
    } else {
        let mut simulation = context.engine(&args.engine)?.load(experiment.model())?;
        simulation.setup().notes.iter().for_each(console::note);
        experiment
            .drive(&mut *simulation, experiment.clock(), |step, row| printer.row(step, row))?;
    }
    printer.finish()
}

/// Prints nothing until it has a row, so that a refusal leaves standard output empty.
struct Printer<'a> {
    experiment: &'a Experiment,
    columns: Columns<'a>,
    writer: Option<CsvWriter<io::StdoutLock<'static>>>,
    row: Vec<f64>,
    written: io::Result<()>,
    diverged_at: Option<f64>,
}

impl<'a> Printer<'a> {
    fn new(experiment: &'a Experiment) -> Self {
        let columns = Columns::new(experiment);
        Self {
            experiment,
            columns,
            writer: None,
            row: Vec::new(),
            written: Ok(()),
            diverged_at: None,
        }
    }

    fn row(&mut self, step: usize, state: &[f64]) -> ControlFlow<()> {
        let time = self.experiment.clock().time(step);
        self.diverged_at = state.iter().any(|value| !value.is_finite()).then_some(time);
        self.columns.fill(time, state, &mut self.row);
        self.written = self.write();
        if self.written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }

    fn write(&mut self) -> io::Result<()> {
        let writer = match &mut self.writer {
            Some(writer) => writer,
            None => {
                let header = std::iter::once("time".into()).chain(self.columns.names());
                self.writer.insert(CsvWriter::new(io::stdout().lock(), header)?)
            }
        };
        writer.row(&self.row)
    }

    fn finish(self) -> Result<ExitCode, Failure> {
        console::written(
            self.written.and_then(|()| self.writer.map_or(Ok(()), CsvWriter::finish)),
        )?;
        let Some(time) = self.diverged_at else { return Ok(ExitCode::Passed) };
        let message = format!(
            "the engine diverged: its state is not finite at {time} s\n  \
             fix: `harness run` on this scenario names the cause"
        );
        Err(Failure { code: ExitCode::Failed, message })
    }
}
