//! The table of what each engine honours, over all the robots that were checked.

use std::collections::{BTreeMap, BTreeSet};

use results::record::{Constraint, Enforcement, Run};

use crate::outcome::{Outcomes, grouped};
use crate::text;

pub(crate) const TITLE: &str = "What each engine honours of the file";

/// Its words are printable, and not yet escaped.
pub(crate) struct HonoursTable {
    /// `engine`, and then the constraints.
    pub(crate) headings: Vec<String>,
    /// An engine's name, and then a cell for each constraint.
    pub(crate) rows: Vec<Vec<String>>,
}

impl Outcomes<'_> {
    /// `None` if no robot declares anything.
    pub(crate) fn honours(&self) -> Option<HonoursTable> {
        let runs = || self.results.runs.iter().filter(|run| !run.honours.is_empty());
        runs().next()?;
        let always = [
            Constraint::EffortLimits,
            Constraint::SpeedLimits,
            Constraint::PositionLimits,
            Constraint::Mimic,
        ];
        let columns: BTreeSet<&Constraint> =
            always.iter().chain(runs().flat_map(|run| run.honours.keys())).collect();
        let row = |(engine, runs): (&String, Vec<&Run>)| {
            let cells = columns.iter().map(|constraint| cell(&runs, constraint));
            std::iter::once(text::name(engine)).chain(cells).collect()
        };
        let names = columns.iter().map(|constraint| text::name(&constraint.to_string()));
        Some(HonoursTable {
            headings: std::iter::once("engine".into()).chain(names).collect(),
            rows: grouped(runs(), |run| &run.engine).into_iter().map(row).collect(),
        })
    }
}

/// Such as `enforced` or, where robots differ, `3 enforced, 1 ignored`.
fn cell(runs: &[&Run], constraint: &Constraint) -> String {
    let mut counts: BTreeMap<Enforcement, usize> = BTreeMap::new();
    for honour in runs.iter().filter_map(|run| run.honours.get(constraint)) {
        *counts.entry(honour.status).or_default() += 1;
    }
    let parts = counts.iter().map(|(status, count)| match counts.len() {
        1 => status.to_string(),
        _ => format!("{count} {status}"),
    });
    if counts.is_empty() { "not declared".into() } else { parts.collect::<Vec<_>>().join(", ") }
}
