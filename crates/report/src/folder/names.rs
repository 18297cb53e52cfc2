//! File names that are safe on every system, and paths that stay inside their folder.

use std::path::{Path, PathBuf};

use model::Diagnostic;
use sha2::{Digest, Sha256};

use crate::text;

const LONGEST_STEM: usize = 64;

/// The stem of the truth's table, which no engine may take.
pub(super) const REFERENCE: &str = "reference";

/// A file's stem for a name. It depends on that name alone, and differs for different names even
/// where the file system ignores case.
///
/// A plain name is kept, with `+` for `:`. Any other is simplified and gets `~` and a hash.
pub(crate) fn stem(name: &str) -> String {
    if is_plain(name) {
        return name.replace(':', "+");
    }
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut stem = words.collect::<Vec<_>>().join("_").to_ascii_lowercase();
    stem.truncate(LONGEST_STEM);
    let hash: String = Sha256::digest(name)[..6].iter().map(|byte| format!("{byte:02x}")).collect();
    format!("{}~{hash}", if stem.is_empty() { "_" } else { &stem })
}

fn is_plain(name: &str) -> bool {
    let is_simple = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let before_dot = name.split('.').next().unwrap_or_default();
    let is_windows_device = matches!(
        before_dot.trim_end_matches(|c: char| c.is_ascii_digit()),
        "con" | "prn" | "aux" | "nul" | "com" | "lpt"
    );
    name.len() <= LONGEST_STEM
        && name.starts_with(is_simple)
        && name.ends_with(is_simple)
        && name.chars().all(|c| is_simple(c) || "_-.,=:".contains(c))
        && !is_windows_device
        && name != REFERENCE
}

/// The path of a file in a motion's own folder under `top`.
pub(crate) fn motion_file(top: &str, scenario: &str, motion: &str, file: &str) -> String {
    match motion {
        "" => format!("{top}/{}/{file}", stem(scenario)),
        _ => format!("{top}/{}/{}/{file}", stem(scenario), stem(motion)),
    }
}

/// Whether a path, as text, leads down from its folder and to nothing hidden.
pub(crate) fn is_inner_path(relative: &str) -> bool {
    !relative.contains(|c: char| matches!(c, '\\' | ':' | '%') || c.is_control())
        && relative.split('/').all(|part| !part.is_empty() && !part.starts_with('.'))
}

/// Joins a path from a stored file to its folder, unless it could lead anywhere else.
pub(crate) fn inside(folder: &Path, relative: &str) -> Result<PathBuf, Diagnostic> {
    if !is_inner_path(relative) {
        let message = format!("`{}` is not a path inside this folder", text::name(relative));
        let fix = "use results.json as the harness wrote it, or run again";
        return Err(Diagnostic::new(message, fix).in_file(folder));
    }
    let mut path = folder.to_path_buf();
    for part in relative.split('/') {
        path.push(part);
        if path.is_symlink() {
            let message = "this is a symbolic link, which could lead out of the report's folder";
            let fix = "remove the link, or choose another folder with --out";
            return Err(Diagnostic::new(message, fix).in_file(path));
        }
    }
    Ok(path)
}
