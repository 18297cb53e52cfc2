//! What a backend says about itself.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Cause;

/// The floating-point type that an engine computes in. It sets the round-off floor.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Precision {
    /// Single precision.
    F32,
    /// Double precision.
    #[default]
    F64,
}

impl Precision {
    /// The gap between 1 and the next larger number.
    pub fn epsilon(self) -> f64 {
        match self {
            Self::F32 => f32::EPSILON.into(),
            Self::F64 => f64::EPSILON,
        }
    }
}

/// An engine under a set of options. Build one with `..Default::default()`.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
pub struct Description {
    /// The engine's own version.
    pub version: String,
    /// What it computes in.
    #[serde(default)]
    pub precision: Precision,
    /// Every `key=value` option that it takes. Any other is refused for it.
    #[serde(default)]
    pub options: Vec<OptionHelp>,
    /// What a user of this engine should do about each cause.
    #[serde(default)]
    pub advice: BTreeMap<Cause, String>,
}

/// A `key=value` option.
#[derive(Debug, Clone, PartialEq, Eq, Default, Serialize, Deserialize, JsonSchema)]
pub struct OptionHelp {
    /// The key.
    pub name: String,
    /// The values allowed, the default first. Empty if the backend checks the value itself.
    #[serde(default)]
    pub values: Vec<String>,
    /// What it does, in a line.
    #[serde(default)]
    pub help: String,
    /// Whether it may be given several times.
    #[serde(default)]
    pub repeatable: bool,
}

/// What a backend did to load a robot. Build one with `..Default::default()`.
#[derive(Debug, Clone, PartialEq, Eq, Default, Serialize, Deserialize, JsonSchema)]
pub struct Setup {
    /// Each of the engine's defaults that it changed.
    #[serde(default)]
    pub overrides: Vec<Override>,
    /// Anything else that a reader of the report should know, such as a mesh left out.
    #[serde(default)]
    pub notes: Vec<String>,
}

/// One of an engine's defaults that a backend changed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Override {
    /// The engine's own name for it.
    pub setting: String,
    /// What the engine would have used.
    pub default: String,
    /// What it was set to.
    pub value: String,
    /// What the default would have done to the comparison.
    pub reason: String,
}
