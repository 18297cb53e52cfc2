//! Replacing a file so that a reader finds the old one or the new one, whole.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use model::Diagnostic;
use tempfile::NamedTempFile;

const DRAFT_PREFIX: &str = ".harness-draft-";
const DRAFT_SUFFIX: &str = ".tmp";

/// Replaces a file's contents at once and durably, and makes its folder if need be.
///
/// A crash at any point leaves the old contents or the new. The file keeps its permissions, and a
/// symbolic link keeps pointing at it. A draft that a crash leaves goes at the next write to its folder.
///
/// # Errors
/// If the file or its folder is read-only, or the disk is full. The old contents then stay.
pub fn write_atomically(path: &Path, bytes: impl AsRef<[u8]>) -> Result<(), Diagnostic> {
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_path_buf());
    replace(&target, bytes.as_ref()).map_err(|error| cannot_write(path, &error))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let parent = path.parent().filter(|parent| !parent.as_os_str().is_empty());
    let folder = parent.unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    remove_abandoned_drafts(folder);
    let mut draft = locked_draft(folder)?;
    if let Ok(old) = fs::metadata(path) {
        if !old.is_file() {
            return Err(io::Error::other("it is not an ordinary file"));
        }
        if old.permissions().readonly() {
            return Err(ErrorKind::PermissionDenied.into());
        }
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.as_file_mut().write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    // Not every system can sync a folder, and the new contents are in place either way.
    let _ = fs::File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}

/// The system lifts the lock however the process ends, which tells the next that it is abandoned.
fn locked_draft(folder: &Path) -> io::Result<NamedTempFile> {
    // `make_in` gives the file the user's usual permissions, where `tempfile_in` makes it private.
    let create = |path: &Path| fs::File::create_new(path);
    loop {
        let draft = tempfile::Builder::new()
            .prefix(DRAFT_PREFIX)
            .suffix(DRAFT_SUFFIX)
            .make_in(folder, create)?;
        // Where there are no locks, no one can take it for abandoned. Until it is locked, one can.
        if draft.as_file().lock().is_err() || draft.path().exists() {
            return Ok(draft);
        }
    }
}

fn remove_abandoned_drafts(folder: &Path) {
    let is_draft = |name: &str| name.starts_with(DRAFT_PREFIX) && name.ends_with(DRAFT_SUFFIX);
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_str().is_some_and(is_draft)
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && let Ok(draft) = fs::File::options().append(true).open(entry.path())
            && draft.try_lock().is_ok()
        {
            // One that cannot be removed does no harm to this write.
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// Says why a file could not be written, and what to do.
pub(super) fn cannot_write(path: &Path, error: &io::Error) -> Diagnostic {
    let fix = match error.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
            "free some space, or write to another disk"
        }
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
            "make it writable, or write somewhere else"
        }
        ErrorKind::AlreadyExists | ErrorKind::NotADirectory => {
            "a file stands where a folder is needed: move it, or write somewhere else"
        }
        _ => "check the path, or write somewhere else",
    };
    Diagnostic::new(format!("cannot write here: {error}"), fix).in_file(path)
}
