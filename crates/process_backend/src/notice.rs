//! What a user should hear while adapters run. The library itself prints nothing.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

/// Work that ends sooner, as it does with warm caches, is not mentioned.
const FIRST_MENTION: Duration = Duration::from_secs(3);
const LATER_MENTIONS: Duration = Duration::from_secs(20);

static LISTENER: OnceLock<fn(&str)> = OnceLock::new();

/// Has `listener` told when an adapter is busy for long, or an engine is older than any that was
/// tried. Only the first call counts.
pub fn on_notice(listener: fn(&str)) {
    LISTENER.get_or_init(|| listener);
}

pub(crate) fn give(text: &str) {
    LISTENER.get().inspect(|listener| listener(text));
}

/// What an adapter has said that it is doing, during one request.
pub(crate) struct Progress<'a> {
    engine: &'a str,
    start: Instant,
    doing: Option<String>,
    due: Duration,
}

impl<'a> Progress<'a> {
    pub(crate) fn new(engine: &'a str) -> Self {
        Self { engine, start: Instant::now(), doing: None, due: FIRST_MENTION }
    }

    pub(crate) fn set(&mut self, doing: String) {
        self.doing = Some(doing).filter(|doing| !doing.is_empty());
    }

    pub(crate) fn doing(&self) -> Option<&str> {
        self.doing.as_deref()
    }

    pub(crate) fn mention_if_due(&mut self) {
        let elapsed = self.start.elapsed();
        if let Some(doing) = self.doing.as_ref().filter(|_| elapsed >= self.due) {
            give(&format!("{}: {doing} ({} s so far)", self.engine, elapsed.as_secs()));
            self.due = elapsed + LATER_MENTIONS;
        }
    }
}
