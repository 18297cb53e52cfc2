//! A backend that panics costs only the work that it was doing.

use std::panic::{self, AssertUnwindSafe};

use backend::EngineError;

use crate::Result;

/// Turns a panic into an error, whose message calls the work `what`.
pub(crate) fn caught<T>(what: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let failed =
        |_| Err(EngineError::Failed(format!("{what} panicked; standard error says where")));
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(failed)
}
