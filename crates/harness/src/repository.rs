//! The git repository that a folder lies in.

use std::path::{Path, PathBuf};

use crate::inputs::slashed;
use crate::item::{folder_of, real};

/// Its root, as an absolute path without links.
pub(crate) fn root_above(folder: &Path) -> Option<PathBuf> {
    let folder = folder.canonicalize().ok()?;
    // In a worktree or a submodule, `.git` is a file.
    folder.ancestors().find(|it| it.join(".git").exists()).map(Path::to_owned)
}

/// A file's path from the root of the working folder's repository. A checkout without git has
/// only GitHub's word for where that is.
pub(crate) fn from_root(file: &str) -> String {
    let workspace = || PathBuf::from(std::env::var_os("GITHUB_WORKSPACE")?).canonicalize().ok();
    let root = root_above(Path::new(".")).or_else(workspace);
    let path = Path::new(file);
    let absolute = real(folder_of(path)).join(path.file_name().unwrap_or_default());
    root.and_then(|root| absolute.strip_prefix(root).ok().map(slashed)).unwrap_or(file.into())
}
