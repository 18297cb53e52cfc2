//! How results stand against a baseline.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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

/// What a [`Change`] does to the gate.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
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
    Note,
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
