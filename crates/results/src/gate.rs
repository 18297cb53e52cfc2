//! How results stand against a baseline.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The comparison of results with a baseline.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Gate {
    /// The baseline's file.
    pub baseline: String,
    /// Whether any change of motion fails.
    pub strict: bool,
    /// Everything worth a mention. A run that is not here passed then and passes now.
    pub changes: Vec<Change>,
}

/// What a [`Change`] does to the gate.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    /// Turns it red.
    Worse,
    /// A failure, or a lack of support, that the baseline knows. It passes.
    Known,
    /// An improvement. It passes.
    Better,
    /// Neither better nor worse, such as a new engine version. It passes.
    #[default]
    Note,
}

/// What a [`Change`] is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ChangeKind {
    /// The revision of the harness's method. It is told once, with no scenario or engine.
    Harness,
    /// A blessed run is no longer selected.
    Vanished,
    /// The engine's version or its precision.
    EngineVersion,
    /// A physical input, or several.
    Input,
    /// The verdict.
    Verdict,
    /// A known failure fails another check.
    Check,
    /// A finding is new or gone.
    Finding,
    /// The samples of a motion.
    Motion,
    /// A measured error.
    Metric,
    /// Whether the engine honours a limit or a mimic joint.
    Honour,
    /// A pair of files, whose name stands for the scenario. It has no engine.
    Pair,
    /// The file does not say, or names a kind that this version does not know.
    #[default]
    #[serde(other)]
    Unknown,
}

fn is_unknown(kind: &ChangeKind) -> bool {
    *kind == ChangeKind::Unknown
}

/// One difference between a run and its baseline.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Change {
    /// The run's scenario. A run that has vanished is not among the results.
    pub scenario: String,
    /// The run's engine.
    pub engine: String,
    /// What it does to the gate.
    pub effect: Effect,
    /// What it is about.
    #[serde(default, skip_serializing_if = "is_unknown")]
    pub kind: ChangeKind,
    /// What changed, in words such as `position_error`.
    pub what: String,
    /// What the baseline has.
    pub old: String,
    /// What the run has.
    pub new: String,
    /// Of both, if they are numbers that have one.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub unit: String,
    /// For a run that fails now and did not before: the causes of that.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub causes: Vec<String>,
    /// The likely reason. May be empty.
    pub reason: String,
    /// The command to run next. May be empty.
    pub next: String,
    /// The line of the robot's file that it concerns.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
}
