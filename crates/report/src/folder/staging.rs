//! A locked folder whose new files wait out of sight until all of them are written.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use model::Diagnostic;

use super::atomic::cannot_write;
use super::inside;
use super::manifest::{Checksum, Manifest, Summing, not_ours};

const LOCK: &str = ".harness-lock";
const DRAFTS: &str = ".harness-drafts";

#[derive(Debug)]
pub(super) struct Staging {
    folder: PathBuf,
    lock: File,
    manifest: Manifest,
    drafts: Mutex<BTreeMap<String, Checksum>>,
}

impl Staging {
    pub(super) fn open(folder: &Path) -> Result<Self, Diagnostic> {
        let failed = |error| cannot_write(folder, &error);
        fs::create_dir_all(folder).map_err(failed)?;
        let lock = lock(folder)?;
        let manifest = Manifest::read(folder)?;
        // Drafts that are here already were left by a run that was killed.
        unless_absent(fs::remove_dir_all(folder.join(DRAFTS))).map_err(failed)?;
        fs::create_dir(folder.join(DRAFTS)).map_err(failed)?;
        Ok(Self { folder: folder.to_path_buf(), lock, manifest, drafts: Mutex::default() })
    }

    /// Where a file of this path waits. One that is not [staged](Self::stage) is never published.
    pub(super) fn draft_path(&self, relative: &str) -> PathBuf {
        self.folder.join(DRAFTS).join(relative)
    }

    /// Writes a draft of a file, which [`Self::publish`] puts in place.
    pub(super) fn stage(
        &self,
        relative: &str,
        contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Diagnostic> {
        let target = inside(&self.folder, relative)?;
        let checksum = self.write_draft(relative, contents)?;
        // Replacing a file by its own contents loses nothing, whoever wrote it.
        let may_go = |old| old == checksum || self.manifest.lists(relative, old);
        if target.exists() && !Checksum::of_file(&target).is_some_and(may_go) {
            return Err(not_ours(&target));
        }
        self.drafts().insert(relative.to_owned(), checksum);
        Ok(())
    }

    pub(super) fn write_draft(
        &self,
        relative: &str,
        contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<Checksum, Diagnostic> {
        let path = self.draft_path(relative);
        let failed = |error| cannot_write(&self.folder.join(relative), &error);
        make_parent(&path).map_err(failed)?;
        let file = File::create_new(&path).map_err(|error| match error.kind() {
            ErrorKind::AlreadyExists => Diagnostic::new(
                "two parts of the report need this file",
                "give each scenario and each engine once",
            )
            .in_file(self.folder.join(relative)),
            _ => failed(error),
        })?;
        let mut out = io::BufWriter::new(Summing::new(file));
        contents(&mut out).and_then(|()| out.flush()).map_err(failed)?;
        Ok(out.get_ref().checksum)
    }

    /// The path of a file that is there and is ours, or `None` if nothing is there.
    pub(super) fn claim(&self, relative: &str) -> Result<Option<PathBuf>, Diagnostic> {
        let path = inside(&self.folder, relative)?;
        match Checksum::of_file(&path) {
            Some(checksum) if self.manifest.lists(relative, checksum) => Ok(Some(path)),
            _ if path.exists() => Err(not_ours(&path)),
            _ => Ok(None),
        }
    }

    /// Counts a file as ours under a second name too. This needs no space on the disk.
    pub(super) fn alias(&mut self, relative: &str, second: &str) {
        let entries = self.manifest.entries.iter().filter(|entry| entry.0 == relative);
        let aliases: Vec<_> = entries.map(|entry| (second.to_owned(), entry.1)).collect();
        self.manifest.entries.extend(aliases);
    }

    /// Puts every draft in place, those in `last` at the end. Then deletes our older files, unless
    /// they are to be kept.
    pub(super) fn publish(
        mut self,
        last: &[&str],
        keep: impl Fn(&str) -> bool,
    ) -> Result<(), Diagnostic> {
        let drafts = std::mem::take(&mut *self.drafts());
        let mut older: Vec<_> = self.manifest.entries.iter().cloned().collect();
        older.retain(|entry| !drafts.contains_key(&entry.0));
        // Listed before they move, so that the next run knows them if this one is killed.
        self.manifest.entries.extend(drafts.clone());
        self.manifest.write(&self.folder)?;

        let mut paths: Vec<&str> = drafts.keys().map(String::as_str).collect();
        paths.sort_by_key(|path| last.iter().position(|late| late == path));
        for relative in paths {
            let target = inside(&self.folder, relative)?;
            make_parent(&target)
                .and_then(|()| fs::rename(self.draft_path(relative), &target))
                .map_err(|error| cannot_write(&target, &error))?;
        }

        older.retain(|(relative, _)| match self.claim(relative) {
            Ok(Some(path)) => keep(relative) || self.delete(&path).is_err(),
            _ => false,
        });
        Manifest { entries: drafts.into_iter().chain(older).collect() }.write(&self.folder)
    }

    /// Deletes a file, and the folders that this leaves empty.
    pub(super) fn delete(&self, path: &Path) -> Result<(), Diagnostic> {
        fs::remove_file(path).map_err(|error| cannot_write(path, &error))?;
        for parent in path.ancestors().skip(1) {
            if parent == self.folder || fs::remove_dir(parent).is_err() {
                break;
            }
        }
        Ok(())
    }

    fn drafts(&self) -> MutexGuard<'_, BTreeMap<String, Checksum>> {
        self.drafts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        // What cannot be cleared now, the next run clears.
        let _ = fs::remove_dir_all(self.folder.join(DRAFTS));
        // Closing is not enough while a child process that is just starting shares the handle.
        let _ = self.lock.unlock();
    }
}

/// The system lifts the lock when the process ends, however it ends.
fn lock(folder: &Path) -> Result<File, Diagnostic> {
    let path = folder.join(LOCK);
    if path.symlink_metadata().is_ok_and(|found| !found.is_file()) {
        return Err(not_ours(&path));
    }
    let opened = File::options().append(true).create(true).open(&path);
    let file = opened.map_err(|error| cannot_write(folder, &error))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        // Some cluster file systems have no locks.
        Err(TryLockError::Error(error)) if error.kind() == ErrorKind::Unsupported => Ok(file),
        Err(TryLockError::Error(error)) => Err(cannot_write(&path, &error)),
        Err(TryLockError::WouldBlock) => Err(Diagnostic::new(
            "another run of the harness is writing to this folder",
            "wait for it to end, or choose another folder with --out",
        )
        .in_file(folder)),
    }
}

fn make_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

fn unless_absent(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
