//! Why a command could not do its work.

use std::fmt;

use backend::EngineError;
use judge::Refusal;
use model::Diagnostic;
use results::ExitCode;

/// What to tell the user, and how to end.
#[derive(Debug)]
pub(crate) struct Failure {
    pub(crate) code: ExitCode,
    pub(crate) message: String,
}

impl Failure {
    /// The user's mistake.
    pub(crate) fn usage(message: impl Into<String>, fix: impl Into<String>) -> Self {
        Diagnostic::new(message, fix).into()
    }

    /// Nobody's mistake, but the work is not done.
    pub(crate) fn incomplete(reason: impl fmt::Display) -> Self {
        Self { code: ExitCode::Incomplete, message: reason.to_string() }
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { code: ExitCode::BadInput, message: diagnostic.to_string() }
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        if refusal.bad_input { refusal.reason.into() } else { Self::incomplete(refusal) }
    }
}

impl From<EngineError> for Failure {
    fn from(error: EngineError) -> Self {
        match error {
            EngineError::BadSpec { message, fix } => Self::usage(message, fix),
            other => Self::incomplete(other),
        }
    }
}
