//! One engine on one scenario.

use std::collections::BTreeMap;
use std::fmt;

use backend::{Cause, Override, Precision};
use model::Diagnostic;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;

use crate::honour::Honour;
use crate::keys::{CheckKind, Constraint, written};

/// The outcome of a run. Only `pass` is a pass.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// Every check passed.
    Pass,
    /// A check failed.
    Fail,
    /// The input was refused, or the engine or the reference gave no result.
    #[default]
    Error,
    /// The engine cannot do what the scenario needs.
    Unsupported,
}

written!(Verdict, |verdict| format!("{verdict:?}").to_lowercase());

/// One engine on one scenario or, for `check`, on one robot. Every number in it is finite.
#[derive(Debug, Clone, PartialEq, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Run {
    /// The scenario's name.
    pub scenario: String,
    /// The engine with its options.
    pub engine: String,
    /// Empty if the engine never answered.
    #[serde(default)]
    pub engine_version: String,
    /// The revision of the harness's method: the motions that `check` generates, the tolerances,
    /// the diagnosis, its wording and the built-in suite. Absent means 1.
    #[serde(default = "first_method", skip_serializing_if = "is_first_method")]
    #[default(first_method())]
    pub method: u32,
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
    /// For `check`: whether the engine honours each constraint that the robot's file declares.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(with = "BTreeMap<String, Honour>")]
    pub honours: BTreeMap<Constraint, Honour>,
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
    /// Each check that the engine could not be given, with the reason. The verdict is of the rest.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub not_done: Vec<String>,
    /// The shell command that repeats this run.
    #[serde(default)]
    pub command: String,
    /// The engine's motions, in the order of the scenario's.
    #[serde(default)]
    pub traces: Vec<Trace>,
}

impl Run {
    /// The metric that holds how much of the motions was compared by restarting the reference.
    pub const RESTARTED_SECONDS: &str = "restarted_seconds";

    /// The unit of one of its metrics. Empty for a ratio.
    pub fn unit_of(&self, metric: &str) -> &'static str {
        // The largest error may be an angle's or a length's.
        let of_largest = |kinds: [(CheckKind, &'static str); 2]| {
            let checks = self.checks.iter().filter_map(|check| {
                Some((check.value?, kinds.iter().find(|it| it.0 == check.kind)?.1))
            });
            checks.max_by(|a, b| a.0.total_cmp(&b.0)).map_or("", |(_, unit)| unit)
        };
        match metric.rsplit('.').next().unwrap_or_default() {
            "position_error" => of_largest([(CheckKind::Angle, "rad"), (CheckKind::Length, "m")]),
            "velocity_error" => of_largest([
                (CheckKind::AngularVelocity, "rad/s"),
                (CheckKind::LinearVelocity, "m/s"),
            ]),
            "energy_joules_error" => "J",
            "base_position_error" => "m",
            Self::RESTARTED_SECONDS => "s",
            _ => "",
        }
    }

    /// What was not done, and then the notes.
    pub fn remarks(&self) -> Vec<String> {
        let not_done = self.not_done.iter().map(|check| format!("not done: {check}"));
        not_done.chain(self.notes.iter().cloned()).collect()
    }
}

pub(crate) fn first_method() -> u32 {
    1
}

pub(crate) fn is_first_method(method: &u32) -> bool {
    *method == first_method()
}

/// A measured value beside its tolerance.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Check {
    /// Such as `model`, `angle`, `length`, `energy` or `reproducibility`.
    #[serde(rename = "name")]
    #[schemars(with = "String")]
    pub kind: CheckKind,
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

impl Check {
    /// A check that has measured nothing yet, and so has not passed.
    pub fn new(kind: CheckKind) -> Self {
        Self { kind, ..Self::default() }
    }
}

/// One way in which an engine differs from the model.
#[derive(Debug, Clone, PartialEq, SmartDefault, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Finding {
    /// The kind of difference.
    #[default(Cause::Unexplained)]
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
    #[schemars(with = "Vec<String>")]
    pub alternatives: Vec<Alternative>,
    /// The file that declares the joint or link, where the robot's file includes that one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The line of the robot's file, or of that one, that declares the joint or link.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// The difference, in a sentence.
    pub message: String,
    /// What to do about it: the backend's own advice, where it has any.
    pub fix: String,
}

impl Finding {
    /// A finding that has no place and no values yet.
    pub fn new(cause: Cause, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { cause, message: message.into(), fix: fix.into(), ..Self::default() }
    }
}

/// Another explanation of a finding's motion. It is stored as `cause: message`, so one that was
/// read from a file has no joint or link.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
#[non_exhaustive]
pub struct Alternative {
    /// The kind of difference. `Unexplained` for stored text that names no known cause.
    pub cause: Cause,
    /// The joint that it is on.
    pub joint: Option<String>,
    /// The link that it is on.
    pub link: Option<String>,
    /// The difference, in a sentence.
    pub message: String,
}

impl From<Finding> for Alternative {
    fn from(Finding { cause, joint, link, message, .. }: Finding) -> Self {
        Self { cause, joint, link, message }
    }
}

impl From<String> for Alternative {
    fn from(text: String) -> Self {
        let named = text.split_once(": ").and_then(|(cause, it)| Some((Cause::named(cause)?, it)));
        let named = named.filter(|(cause, _)| *cause != Cause::Unexplained);
        let (cause, message) = named.unwrap_or((Cause::Unexplained, &text));
        Finding::new(cause, message, "").into()
    }
}

written!(Alternative, |it| match it.cause {
    Cause::Unexplained => it.message.clone(),
    cause => format!("{cause}: {}", it.message),
});

/// Something wrong or doubtful, with its place.
#[derive(Debug, Clone, PartialEq, Eq, Default, Serialize, Deserialize, JsonSchema)]
pub struct Problem {
    /// The file that it is in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The line in that file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// What it is.
    pub message: String,
    /// What to do about it. May be empty.
    #[serde(default)]
    pub fix: String,
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(out, "{file}:{line}: {}", self.message)?,
            (Some(file), None) => write!(out, "{file}: {}", self.message)?,
            (None, _) => out.write_str(&self.message)?,
        }
        if self.fix.is_empty() { Ok(()) } else { write!(out, "\n  fix: {}", self.fix) }
    }
}

impl From<&Diagnostic> for Problem {
    fn from(diagnostic: &Diagnostic) -> Self {
        Self {
            file: diagnostic.file.as_ref().map(|file| file.display().to_string()),
            line: diagnostic.line,
            message: diagnostic.message.clone(),
            fix: diagnostic.fix.clone(),
        }
    }
}

/// Why a run has no result.
#[derive(Debug, Clone, PartialEq, Eq, Default, Serialize, Deserialize, JsonSchema)]
pub struct RunError {
    /// Whether the user's input is at fault, and not the engine or the reference.
    pub bad_input: bool,
    /// What happened.
    #[serde(flatten)]
    pub problem: Problem,
}

/// What an engine did in one motion.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
pub struct Trace {
    /// The motion's name.
    pub motion: String,
    /// Its CSV file, relative to the output folder.
    pub table: String,
    /// A few positions from before round-off can have grown, for a baseline to compare:
    /// rows of a time and then the motion's coordinates.
    #[serde(default)]
    pub samples: Vec<Vec<f64>>,
    /// How far round-off alone can move a position among the samples, in rad or m.
    #[serde(default)]
    pub sample_noise: f64,
}
