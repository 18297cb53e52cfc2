//! The names of the first release, as conversions to today's types. Our own code uses none of them.

#![allow(clippy::disallowed_types, clippy::disallowed_methods)]

use backend::{Engine, EngineError, conventions};

/// One convention, and whether an engine keeps it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Convention {
    /// A short name, such as `joint order`.
    pub name: &'static str,
    /// What is required.
    pub rule: &'static str,
    /// What the engine did.
    pub outcome: Outcome,
}

/// What an engine did with a convention.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Outcome {
    /// It keeps it.
    Kept,
    /// It breaks it, in this way.
    Broken(String),
    /// It gave no result: it failed, or does not support what the check needs.
    Unchecked(EngineError),
}

/// See [`conventions::verify`].
pub fn verify(engine: &Engine) -> impl ExactSizeIterator<Item = Convention> {
    conventions::verify(engine).map(|conventions::Convention { name, rule, outcome, .. }| {
        let outcome = match outcome {
            conventions::Outcome::Kept => Outcome::Kept,
            conventions::Outcome::Broken(how) => Outcome::Broken(how),
            conventions::Outcome::Unchecked(error) => Outcome::Unchecked(error),
            other => Outcome::Unchecked(EngineError::Unsupported(format!("{other:?}"))),
        };
        Convention { name, rule, outcome }
    })
}
