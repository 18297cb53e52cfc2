//! The end of what a child has printed.

use std::io::{self, Read};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

const KEPT_BYTES: usize = 8192;
/// Enough for a traceback to reach from a user's loader down through a few libraries.
const SHOWN_LINES: usize = 60;
const SHOWN_CHARACTERS: usize = 300;

#[derive(Default)]
struct Kept {
    end: Vec<u8>,
    total: usize,
}

impl Kept {
    fn add(&mut self, bytes: &[u8]) {
        self.total = self.total.saturating_add(bytes.len());
        self.end.extend_from_slice(&bytes[bytes.len().saturating_sub(KEPT_BYTES)..]);
        self.end.drain(..self.end.len().saturating_sub(KEPT_BYTES));
    }
}

/// Drains a stream, so that its writer never blocks, and keeps the end.
pub(crate) struct Tail {
    kept: Arc<Mutex<Kept>>,
    drained: mpsc::Receiver<()>,
}

impl Tail {
    pub(crate) fn follow(mut stream: impl Read + Send + 'static) -> io::Result<Self> {
        let kept = Arc::<Mutex<Kept>>::default();
        let (done, drained) = mpsc::channel();
        let shared = Arc::clone(&kept);
        thread::Builder::new().name("adapter-stderr".into()).spawn(move || {
            let mut buffer = vec![0; 1 << 16];
            loop {
                match stream.read(&mut buffer) {
                    Ok(length @ 1..) => lock(&shared).add(&buffer[..length]),
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                    Ok(0) | Err(_) => break drop(done),
                }
            }
        })?;
        Ok(Self { kept, drained })
    }

    /// Adds text that came another way.
    pub(crate) fn add(&self, bytes: &[u8]) {
        lock(&self.kept).add(bytes);
    }

    /// How many bytes have come in all.
    pub(crate) fn total(&self) -> usize {
        lock(&self.kept).total
    }

    /// Forgets what has come, as it belongs to another run.
    pub(crate) fn clear(&self) {
        lock(&self.kept).end.clear();
    }

    /// The last lines, indented, once the writer has ended.
    pub(crate) fn last_lines(&self) -> String {
        // A process that left the group may hold the stream open for ever.
        let _ = self.drained.recv_timeout(Duration::from_secs(1));
        let text = String::from_utf8_lossy(&lock(&self.kept).end).into_owned();
        let mut lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).collect();
        lines.dedup();
        let shown = &lines[lines.len().saturating_sub(SHOWN_LINES)..];
        shown.iter().map(|line| format!("\n    {}", excerpt(line, SHOWN_CHARACTERS))).collect()
    }
}

fn lock(kept: &Mutex<Kept>) -> MutexGuard<'_, Kept> {
    kept.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The start of a child's text, without the control characters that would drive a terminal.
pub(crate) fn excerpt(text: &str, characters: usize) -> String {
    let mut plain = text.trim_end().chars().map(|c| if c.is_control() { ' ' } else { c });
    let mut start: String = plain.by_ref().take(characters).collect();
    start.extend(plain.next().map(|_| '…'));
    start
}
