//! Replacing a file so that a reader finds the old one or the new one, whole.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use model::Diagnostic;

/// Replaces a file's contents at once and durably, and makes its folder if need be.
///
/// A crash at any point leaves the old contents or the new. The file keeps its permissions, and a
/// symbolic link keeps pointing at it.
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
    // `make_in` gives the file the user's usual permissions, where `tempfile_in` makes it private.
    let create = |path: &Path| fs::File::create_new(path);
    let mut draft = tempfile::Builder::new().prefix(".harness-").make_in(folder, create)?;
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
