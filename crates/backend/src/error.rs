//! Why an engine gave no result.

use crate::ImportFault;

/// Why an engine gave no result. None of these is ever a pass.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EngineError {
    /// The user named an engine or an option that does not exist.
    #[error("{message}\n  fix: {fix}")]
    BadSpec {
        /// What is wrong.
        message: String,
        /// What to write instead.
        fix: String,
    },
    /// The engine is not installed.
    #[error("{message}\n  fix: {fix}")]
    Missing {
        /// What was looked for.
        message: String,
        /// The command that gets it.
        fix: String,
    },
    /// The engine cannot do what the run needs, for this reason.
    #[error("{0}")]
    Unsupported(String),
    /// The engine crashed, hung, refused the robot or answered nonsense.
    #[error("{0}")]
    Failed(String),
    /// From [`Backend::import`](crate::Backend::import): the importer does not take the file.
    #[error("{}", .0.message)]
    Import(Box<ImportFault>),
}
