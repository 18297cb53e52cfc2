//! Temporary folders that outlive a killed process only until the next one needs its own.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::sync::Once;

use tempfile::TempDir;

/// A folder in the system's temporary folder, which is removed when this is dropped.
///
/// It is locked meanwhile. The system lifts the lock however the process ends, which tells the
/// next process that the folder is abandoned.
#[derive(Debug)]
pub struct Scratch {
    folder: TempDir,
    _lock: Option<File>,
}

impl Scratch {
    /// Makes one. The first in a process removes those that killed processes have left.
    ///
    /// # Errors
    /// If the system's temporary folder cannot be written.
    pub fn new() -> io::Result<Self> {
        static SWEPT: Once = Once::new();
        // On a cluster, the folder may be shared with machines whose locks do not show here.
        let host = fs::read_to_string("/proc/sys/kernel/hostname").unwrap_or_default();
        let prefix = format!("harness-scratch-{}-", host.trim().replace('/', "_"));
        SWEPT.call_once(|| remove_abandoned(&prefix));
        loop {
            let folder = tempfile::Builder::new().prefix(&prefix).tempdir()?;
            let lock = File::open(folder.path()).ok().filter(|handle| handle.lock().is_ok());
            // Until it was locked, another process could take it for abandoned.
            if folder.path().exists() {
                return Ok(Self { folder, _lock: lock });
            }
        }
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

fn remove_abandoned(prefix: &str) {
    for entry in fs::read_dir(std::env::temp_dir()).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let suffix = name.to_str().and_then(|name| name.strip_prefix(prefix));
        if suffix.is_some_and(|suffix| !suffix.contains('-'))
            && entry.file_type().is_ok_and(|kind| kind.is_dir())
            && let Ok(handle) = File::open(entry.path())
            && handle.try_lock().is_ok()
        {
            // What cannot be removed is another user's.
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}
