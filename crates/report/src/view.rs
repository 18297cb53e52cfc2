//! One motion, with the truth and every engine side by side.

use results::Table;
use results::record::{Check, MotionRecord, Run, ScenarioRecord};

use crate::Tables;

pub(crate) struct MotionView<'a> {
    pub(crate) scenario: &'a ScenarioRecord,
    pub(crate) motion: &'a MotionRecord,
    pub(crate) truth: &'a Table,
    /// Those that have a table for this motion.
    pub(crate) engines: Vec<EngineView<'a>>,
}

pub(crate) struct EngineView<'a> {
    pub(crate) run: &'a Run,
    pub(crate) table: &'a Table,
    /// Its checks of this motion.
    pub(crate) checks: Vec<&'a Check>,
    /// Chooses its colour and dashes.
    pub(crate) place: usize,
}

impl<'a> MotionView<'a> {
    /// Every motion of a scenario. `order` lists the engines whose places are fixed.
    pub(crate) fn all(
        scenario: &'a ScenarioRecord,
        runs: &'a [Run],
        tables: &'a Tables,
        order: &[String],
    ) -> Vec<Self> {
        let view = |(motion, truth): (&'a MotionRecord, &'a Table)| {
            let engine = |(index, (run, tables)): (usize, (&'a Run, &'a Vec<Table>))| {
                let trace = run.traces.iter().position(|trace| trace.motion == motion.name)?;
                let mut checks: Vec<_> = run.checks.iter().collect();
                checks.retain(|check| check.motion.as_deref().unwrap_or_default() == motion.name);
                let place = order.iter().position(|engine| *engine == run.engine);
                let place = place.unwrap_or(order.len() + index);
                Some(EngineView { run, table: tables.get(trace)?, checks, place })
            };
            let engines = runs.iter().zip(&tables.traces).enumerate().filter_map(engine).collect();
            Self { scenario, motion, truth, engines }
        };
        scenario.motions.iter().zip(&tables.reference).map(view).collect()
    }

    /// The time of the truth's last row, in s.
    pub(crate) fn end(&self) -> f64 {
        let last = self.truth.rows().last().map(|row| row[0]);
        last.filter(|time| time.is_finite() && *time > 0.0).unwrap_or(1.0)
    }
}

/// Two columns side by side, or nothing if the table lacks either.
pub(crate) fn pairs<'a>(
    table: &'a Table,
    x: &str,
    y: &str,
) -> impl Iterator<Item = (f64, f64)> + use<'a> {
    let indices = column_index(table, x).zip(column_index(table, y));
    let (x, y) = indices.unwrap_or_default();
    let count = if indices.is_some() { table.rows().len() } else { 0 };
    table.rows().take(count).map(move |row| (row[x], row[y]))
}

pub(crate) fn column_index(table: &Table, name: &str) -> Option<usize> {
    table.columns().iter().position(|column| column == name)
}
