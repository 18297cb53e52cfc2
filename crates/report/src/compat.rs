//! The released functions, which take the types that cannot grow.
#![allow(clippy::disallowed_types, clippy::disallowed_methods)]

use std::path::Path;

use model::Diagnostic;
use model::scenario::Tolerance;
use results::{Results, Run, ScenarioRecord, record};

use crate::{ReportFolder, Sweep, Tables, github_annotations, read_tables, terminal_summary};

/// As [`terminal_summary`].
pub fn verdict_table(results: &Results) -> String {
    terminal_summary(&results.clone().into())
}

/// As [`github_annotations`].
pub fn annotations(results: &Results) -> String {
    github_annotations(&results.clone().into(), str::to_owned)
}

/// As [`read_tables`].
///
/// # Errors
/// If a table is missing or damaged, or its path leads out of the folder.
pub fn load_tables(
    folder: &Path,
    scenario: &ScenarioRecord,
    runs: &[Run],
) -> Result<Tables, Diagnostic> {
    read_tables(folder, &scenario.clone().into(), &records(runs))
}

impl ReportFolder {
    /// As [`add_scenario`](Self::add_scenario).
    pub fn add(
        &self,
        scenario: &mut ScenarioRecord,
        runs: &mut [Run],
        tables: Tables,
    ) -> Result<(), Diagnostic> {
        let (mut record, mut records) = (scenario.clone().into(), records(runs));
        let added = self.add_scenario(&mut record, &mut records, tables);
        *scenario = record.into();
        runs.iter_mut().zip(records).for_each(|(run, record)| run.traces = record.traces);
        added
    }

    /// As [`finish_sweeps`](Self::finish_sweeps). The tolerance is of position, in rad or m.
    pub fn finish_convergence(
        self,
        title: &str,
        sweeps: &[Sweep],
        tolerance: Option<f64>,
    ) -> Result<(), Diagnostic> {
        let mut of_position = Tolerance::default();
        of_position.position = tolerance;
        self.finish_sweeps(title, sweeps, &[], &of_position)
    }

    /// As [`finish_results`](Self::finish_results).
    pub fn finish(self, results: &Results) -> Result<(), Diagnostic> {
        self.finish_results(&results.clone().into())
    }
}

fn records(runs: &[Run]) -> Vec<record::Run> {
    runs.iter().cloned().map(Into::into).collect()
}
