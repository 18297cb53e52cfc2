//! What an engine makes of the limits and mimic joints that a robot's file declares.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::keys::written;

/// What an engine's motion shows of one [`Constraint`](crate::record::Constraint).
#[derive(Debug, Clone, PartialEq, Eq, Default, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Honour {
    /// Whether it acts.
    pub status: Enforcement,
    /// The joint on which it is ignored, or on which that could not be told.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub joint: Option<String>,
    /// What was seen, or why nothing was, in a sentence.
    #[serde(default)]
    pub evidence: String,
}

impl Honour {
    /// One that is of no particular joint.
    pub fn new(status: Enforcement, evidence: impl Into<String>) -> Self {
        Self { status, joint: None, evidence: evidence.into() }
    }
}

/// Whether something that a file declares acts in an engine.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Enforcement {
    /// It holds on every joint that was probed.
    Enforced,
    /// A joint breaks it.
    Ignored,
    /// The engine does not list the feature, or does not support it on this robot.
    NotAvailable,
    /// The engine gave no result, or its motion does not tell.
    #[default]
    #[serde(other)]
    Unknown,
}

written!(Enforcement, |status| match status {
    Enforcement::Enforced => "enforced",
    Enforcement::Ignored => "ignored",
    Enforcement::NotAvailable => "not available",
    Enforcement::Unknown => "unknown",
});
