//! What to do about a cause, for one robot.

use serde::Deserialize;

use crate::Cause;

/// Advice that fits the robot that is loaded and the engine's version. Findings give it in place of
/// what the [`Description`](crate::Description) says of that cause.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub struct Advice {
    /// What it cures.
    pub cause: Cause,
    /// The links that it is for. With neither links nor joints, it is for the whole robot.
    #[serde(default)]
    pub links: Vec<String>,
    /// The joints that it is for.
    #[serde(default)]
    pub joints: Vec<String>,
    /// What to do, in whole sentences.
    pub text: String,
}

impl Advice {
    /// For the whole robot.
    pub fn new(cause: Cause, text: impl Into<String>) -> Self {
        Self { cause, links: Vec::new(), joints: Vec::new(), text: text.into() }
    }
}
