//! Turns a panic inside Rapier into an error, with nothing printed.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use backend::EngineError;

thread_local! {
    static CONTAINING: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work`. After an error, the caller must not use what `work` was changing.
pub(crate) fn contain<T>(
    activity: &str,
    work: impl FnOnce() -> Result<T, EngineError>,
) -> Result<T, EngineError> {
    static HOOK: Once = Once::new();
    HOOK.call_once(silence_contained_panics);
    CONTAINING.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    CONTAINING.set(false);
    outcome.unwrap_or_else(|payload| {
        let formatted = payload.downcast_ref::<String>().map(String::as_str);
        let message = formatted.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
        Err(EngineError::Failed(format!("Rapier panicked while {activity}: {message}")))
    })
}

/// The hook is the whole process's, so every other panic goes on to the one that was there.
fn silence_contained_panics() {
    let previous = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if !CONTAINING.get() {
            previous(info);
        }
    }));
}
