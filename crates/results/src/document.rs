//! `results.json` as a whole.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use model::Diagnostic;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::diff::Diff;
use crate::record::{Gate, ProjectList, Run, ScenarioRecord};
use crate::{Effect, Problem, Selection, Verdict, json};

/// How the harness ends. Where several apply, the greatest by `Ord` wins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ExitCode {
    /// 0: everything that was asked for ran and passed.
    Passed,
    /// 1: a check failed or, with a baseline, something is worse than it.
    Failed,
    /// 3: an engine is missing, crashed, timed out or does not support a run.
    Incomplete,
    /// 2: bad usage or input.
    BadInput,
}

impl From<ExitCode> for u8 {
    fn from(code: ExitCode) -> Self {
        match code {
            ExitCode::Passed => 0,
            ExitCode::Failed => 1,
            ExitCode::BadInput => 2,
            ExitCode::Incomplete => 3,
        }
    }
}

/// Everything that one invocation of the harness found.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Results {
    /// The version of this format.
    pub format: u32,
    /// The version of the harness that wrote it.
    #[serde(default)]
    pub harness_version: String,
    /// One for each scenario and engine.
    pub runs: Vec<Run>,
    /// What was simulated. A refused file has runs and no entry here.
    #[serde(default)]
    pub scenarios: Vec<ScenarioRecord>,
    /// One for each of a project's pairs of files. Every shard has them all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub diffs: Vec<Diff>,
    /// What was asked for.
    #[serde(default)]
    pub selection: Selection,
    /// The lists of `harness.toml` that were asked for whole, so that what they no longer hold has
    /// vanished.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub whole_lists: BTreeSet<ProjectList>,
    /// For a shard: a checksum of the inputs of everything that was selected, by name. It tells
    /// whether shards belong together.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub checksums: BTreeMap<String, u32>,
    /// The comparison with a baseline, if one was given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gate: Option<Gate>,
    /// What makes the results incomplete as a whole, such as a missing shard.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub problems: Vec<Problem>,
}

impl Default for Results {
    fn default() -> Self {
        Self::new(Vec::new(), Vec::new())
    }
}

impl Results {
    /// The version of the format that is written.
    pub const FORMAT: u32 = 1;

    /// Results in the current format.
    pub fn new(scenarios: Vec<ScenarioRecord>, runs: Vec<Run>) -> Self {
        let harness_version = env!("CARGO_PKG_VERSION").into();
        Self {
            format: Self::FORMAT,
            harness_version,
            runs,
            scenarios,
            diffs: Vec::new(),
            selection: Selection::default(),
            whole_lists: BTreeSet::new(),
            checksums: BTreeMap::new(),
            gate: None,
            problems: Vec::new(),
        }
    }

    /// Reads a `results.json`.
    ///
    /// # Errors
    /// If it is missing, malformed or of a newer format.
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        let fix = "give the results.json in the output folder of `harness run` or `harness check`";
        json::read(path, Self::FORMAT, "a results file", fix)
    }

    /// How the harness ends with these results.
    pub fn exit_code(&self) -> ExitCode {
        if self.runs.is_empty() && self.diffs.is_empty() && self.selection.scenarios.is_empty() {
            return ExitCode::BadInput;
        }
        let changes = || self.gate.iter().flat_map(|gate| &gate.changes);
        let known: BTreeSet<(&String, &String)> = changes()
            .filter(|change| change.effect == Effect::Known)
            .map(|change| (&change.scenario, &change.engine))
            .collect();
        let runs = self.runs.iter().map(|run| match run.verdict {
            Verdict::Error if run.error.as_ref().is_some_and(|error| error.bad_input) => {
                ExitCode::BadInput
            }
            Verdict::Error => ExitCode::Incomplete,
            Verdict::Pass => ExitCode::Passed,
            _ if known.contains(&(&run.scenario, &run.engine)) => ExitCode::Passed,
            Verdict::Fail => ExitCode::Failed,
            Verdict::Unsupported => ExitCode::Incomplete,
        });
        let no_engine = String::new();
        let is_red = |diff: &&Diff| !diff.same && !known.contains(&(&diff.name, &no_engine));
        let pairs = self.diffs.iter().filter(is_red).map(|_| ExitCode::Failed);
        let worse =
            changes().filter(|change| change.effect == Effect::Worse).map(|_| ExitCode::Failed);
        let problems = self.problems.iter().map(|_| ExitCode::Incomplete);
        runs.chain(pairs).chain(worse).chain(problems).max().unwrap_or(ExitCode::Passed)
    }

    /// Each run that has a result, with its scenario.
    pub(crate) fn judged_runs(&self) -> impl Iterator<Item = (&Run, &ScenarioRecord)> {
        let scenarios: BTreeMap<&String, &ScenarioRecord> =
            self.scenarios.iter().map(|scenario| (&scenario.name, scenario)).collect();
        let judged = self.runs.iter().filter(|run| run.verdict != Verdict::Error);
        judged.filter_map(move |run| Some((run, *scenarios.get(&run.scenario)?)))
    }
}
