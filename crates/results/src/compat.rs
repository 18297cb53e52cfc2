//! The released names whose types cannot grow. Each converts to its namesake in [`record`].
#![allow(clippy::disallowed_types, clippy::disallowed_methods)]

use std::collections::BTreeMap;
use std::convert::identity;
use std::path::{Path, PathBuf};

use backend::{Cause, Override, Precision};
use model::Diagnostic;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Baseline, Blessing, BoatScene, Coordinate, Effect, ExitCode, Figure, GateOptions, Problem,
    RunError, Selection, Trace, Verdict, record,
};

/// Everything that one invocation of the harness found.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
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
    /// What was asked for.
    #[serde(default)]
    pub selection: Selection,
    /// The comparison with a baseline, if one was given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gate: Option<Gate>,
    /// What makes the results incomplete as a whole, such as a missing shard.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub problems: Vec<Problem>,
}

/// One engine on one scenario or, for `check`, on one robot. Every number in it is finite.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
pub struct Run {
    /// The scenario's name.
    pub scenario: String,
    /// The engine with its options.
    pub engine: String,
    /// Empty if the engine never answered.
    #[serde(default)]
    pub engine_version: String,
    /// What the engine computes in.
    #[serde(default)]
    pub precision: Precision,
    /// The outcome.
    pub verdict: Verdict,
    /// What was measured. A name that ends in `_error` is better when smaller.
    #[serde(default)]
    pub metrics: BTreeMap<String, f64>,
    /// Why it failed, the weightiest first.
    #[serde(default)]
    pub findings: Vec<Finding>,
    /// What the verdict rests on.
    #[serde(default)]
    pub checks: Vec<Check>,
    /// The textbook recurrence that the engine follows, if any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scheme: Option<String>,
    /// Why the verdict is `error` or `unsupported`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<RunError>,
    /// The engine's defaults that its backend changed.
    #[serde(default)]
    pub overrides: Vec<Override>,
    /// What else a reader should know.
    #[serde(default)]
    pub notes: Vec<String>,
    /// The shell command that repeats this run.
    #[serde(default)]
    pub command: String,
    /// The engine's motions, in the order of the scenario's.
    #[serde(default)]
    pub traces: Vec<Trace>,
}

/// A measured value beside its tolerance.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
pub struct Check {
    /// Such as `model`, `angle`, `length`, `energy` or `reproducibility`.
    pub name: String,
    /// The motion that it was measured on, if on one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub motion: Option<String>,
    /// Whether it passed.
    pub passed: bool,
    /// `None` if there was nothing finite to measure, which never passes.
    pub value: Option<f64>,
    /// The largest value that passes.
    pub tolerance: f64,
    /// Of the value and the tolerance. Empty for a ratio.
    pub unit: String,
    /// Where the tolerance comes from.
    pub reason: String,
    /// The time at which the comparison ends, in s.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub horizon: Option<f64>,
    /// The column of the trace's table that holds this error over time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub column: Option<String>,
}

/// One way in which an engine differs from the model.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    /// The kind of difference.
    pub cause: Cause,
    /// The joint that it is on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub joint: Option<String>,
    /// The link that it is on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link: Option<String>,
    /// The parameter that `declared` and `observed` are values of, with its unit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub quantity: Option<String>,
    /// What the model says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub declared: Option<f64>,
    /// What the engine's motion shows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub observed: Option<f64>,
    /// The share of the error that it explains, from 0 to 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub explains: Option<f64>,
    /// Other explanations that the motion cannot tell from this one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub alternatives: Vec<String>,
    /// The line of the robot's file that declares the joint or link.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// The difference, in a sentence.
    pub message: String,
    /// What to do about it: the backend's own advice, where it has any.
    pub fix: String,
}

/// A scenario or, for `check`, a robot with its generated motions.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
pub struct ScenarioRecord {
    /// The name that its runs give.
    pub name: String,
    /// The author's words.
    #[serde(default)]
    pub description: String,
    /// The scenario's or the robot's file. `None` for the built-in suite.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The robot's file, which findings' lines refer to. `None` for the built-in suite and boats.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub robot_file: Option<String>,
    /// Every number that the physics depends on, under a name such as
    /// ``link `upper` centre of mass``.
    #[serde(default)]
    pub inputs: BTreeMap<String, Vec<f64>>,
    /// The line of the robot's file that declares each part, under a name such as ``link `upper` ``.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub lines: BTreeMap<String, u32>,
    /// What is doubtful in the files, and what the comparison leaves out.
    #[serde(default)]
    pub warnings: Vec<Problem>,
    /// What the player draws of a robot.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub figure: Option<Figure>,
    /// What the plots and the player draw around a boat.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub boat: Option<BoatScene>,
    /// One for a scenario; `released`, `driven` and perhaps `thrown` for `check`.
    #[serde(default)]
    pub motions: Vec<Motion>,
}

/// One true motion.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
pub struct Motion {
    /// Empty for a scenario's only motion.
    pub name: String,
    /// In s.
    pub timestep: f64,
    /// In s.
    pub duration: f64,
    /// The reference's CSV file, relative to the output folder.
    pub table: String,
    /// The generated scenario file that repeats it, relative to the output folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scenario_file: Option<String>,
    /// How the truth was computed.
    pub method: String,
    /// The reference's estimate of its own largest position error, in rad or m.
    pub reference_error: f64,
    /// The tables' columns that hold positions.
    pub coordinates: Vec<Coordinate>,
}

/// The comparison of results with a baseline.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
pub struct Gate {
    /// The baseline's file.
    pub baseline: String,
    /// Whether any change of motion fails.
    pub strict: bool,
    /// Everything worth a mention. A run that is not here passed then and passes now.
    pub changes: Vec<Change>,
}

/// One difference between a run and its baseline.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Change {
    /// The run's scenario. A run that has vanished is not among the results.
    pub scenario: String,
    /// The run's engine.
    pub engine: String,
    /// What it does to the gate.
    pub effect: Effect,
    /// What changed, such as `position_error`.
    pub what: String,
    /// What the baseline has.
    pub old: String,
    /// What the run has.
    pub new: String,
    /// The likely reason. May be empty.
    pub reason: String,
    /// The command to run next. May be empty.
    pub next: String,
    /// The line of the robot's file that it concerns.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
}

/// Converts both ways, field by field, so that a number which JSON cannot hold stays as it is.
macro_rules! convert {
    ($released:ty, $record:ty, $fields:tt) => {
        convert!(@ $released => $record, $fields, identity, identity);
        convert!(@ $record => $released, $fields, identity, identity);
    };
    ($released:ty, $record:ty, $fields:tt, $stow:expr, $restore:expr) => {
        convert!(@ $released => $record, $fields, identity, $restore, Self::default());
        convert!(@ $record => $released, $fields, $stow, identity);
    };
    (@ $from:ty => $to:ty, {
        $($same:ident),* $(; lists: $($list:ident),*)? $(; maps: $($map:ident),*)?
        $(; options: $($option:ident),*)?
    }, $before:expr, $after:expr $(, $rest:expr)?) => {
        impl From<$from> for $to {
            fn from(from: $from) -> Self {
                let from = $before(from);
                $after(Self {
                    $($same: from.$same,)*
                    $($($list: from.$list.into_iter().map(Into::into).collect(),)*)?
                    $($($map: from.$map.into_iter().map(|(k, v)| (k.into(), v)).collect(),)*)?
                    $($($option: from.$option.map(Into::into),)*)?
                    $(..$rest)?
                })
            }
        }
    };
}

convert!(Results, record::Results, {
    format, harness_version, selection, problems; lists: runs, scenarios; options: gate
}, identity, identity);
convert!(Run, record::Run, {
    scenario, engine, engine_version, precision, verdict, metrics, scheme, error, overrides, notes,
    command, traces; lists: findings, checks
}, stow_method, restore_method);
convert!(Finding, record::Finding, {
    cause, joint, link, quantity, declared, observed, explains, line, message, fix;
    lists: alternatives
}, identity, identity);
convert!(ScenarioRecord, record::ScenarioRecord, {
    name, description, file, robot_file, warnings, figure, boat; lists: motions; maps: inputs, lines
}, identity, identity);
convert!(Motion, record::MotionRecord, {
    name, timestep, duration, table, scenario_file, method, reference_error, coordinates
});
convert!(Gate, record::Gate, { baseline, strict; lists: changes });
convert!(Change, record::Change, {
    scenario, engine, effect, what, old, new, reason, next, line
}, identity, restore_kind);

/// A released run has no field for its method, and the gate must know it. So a revision after the
/// first travels among the metrics.
const METHOD: &str = "method";

fn stow_method(mut run: record::Run) -> record::Run {
    run.metrics.extend((run.method > 1).then(|| (METHOD.into(), run.method.into())));
    run
}

fn restore_method(mut run: record::Run) -> record::Run {
    run.method = run.metrics.remove(METHOD).map_or(run.method, |method| method as u32);
    run
}

/// A report needs only this kind: the one change that is of no run.
fn restore_kind(mut change: record::Change) -> record::Change {
    if change.scenario.is_empty() && change.engine.is_empty() {
        change.kind = record::ChangeKind::Harness;
    }
    change
}

impl From<Check> for record::Check {
    fn from(check: Check) -> Self {
        let Check { name, motion, passed, value, tolerance, unit, reason, horizon, column } = check;
        Self { kind: name.into(), motion, passed, value, tolerance, unit, reason, horizon, column }
    }
}

impl From<record::Check> for Check {
    fn from(check: record::Check) -> Self {
        let record::Check { kind, motion, passed, value, tolerance, unit, reason, horizon, column } =
            check;
        Self { name: kind.into(), motion, passed, value, tolerance, unit, reason, horizon, column }
    }
}

impl Results {
    /// The version of the format that is written.
    pub const FORMAT: u32 = record::Results::FORMAT;

    /// Results in the current format.
    pub fn new(scenarios: Vec<ScenarioRecord>, runs: Vec<Run>) -> Self {
        Self { scenarios, runs, ..record::Results::default().into() }
    }

    /// Reads a `results.json`.
    ///
    /// # Errors
    /// If it is missing, malformed or of a newer format.
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        record::Results::read(path).map(Into::into)
    }

    /// How the harness ends with these results.
    pub fn exit_code(&self) -> ExitCode {
        record::Results::from(self.clone()).exit_code()
    }

    /// As [`record::Results::merge`].
    ///
    /// # Errors
    /// If a shard or a run is there twice, or the parts do not belong together.
    pub fn merge(parts: &[(PathBuf, Self)]) -> Result<Self, Diagnostic> {
        let parts: Vec<_> = parts.iter().cloned().map(|(file, part)| (file, part.into())).collect();
        record::Results::merge(&parts).map(Into::into)
    }
}

impl Finding {
    /// A finding that has no place and no values yet.
    pub fn new(cause: Cause, message: impl Into<String>, fix: impl Into<String>) -> Self {
        record::Finding::new(cause, message, fix).into()
    }
}

impl Baseline {
    /// The first version of the format, which is written unless a run needs a later one.
    pub const FORMAT: u32 = 1;

    /// As [`gate`](Self::gate).
    pub fn compare(&self, results: &Results, options: &GateOptions) -> Gate {
        self.gate(&results.clone().into(), options).into()
    }

    /// As [`accept`](Self::accept).
    ///
    /// # Errors
    /// If two runs would share an entry. Nothing is changed then.
    pub fn bless(&mut self, results: &Results) -> Result<Blessing, Diagnostic> {
        self.accept(&results.clone().into())
    }
}
