//! The Pythons that may have ROS's xacro.

use std::env;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::packages::search_path;

static OFFERED: OnceLock<PathBuf> = OnceLock::new();

/// Names a Python that has ROS's xacro, for when there is no `xacro` beside this program or on the
/// PATH. Only the first call counts.
pub fn offer_xacro(python: PathBuf) {
    OFFERED.get_or_init(|| python);
}

/// The best first. A wheel puts its `xacro` beside this program, which need not be on the PATH.
pub(super) fn candidates() -> Vec<PathBuf> {
    let beside = env::current_exe().ok().and_then(|own| program_in(own.parent()?, "xacro"));
    let programs = beside.into_iter().chain(on_path("xacro"));
    let mut pythons: Vec<_> = programs.filter_map(|it| python_of(&it)).collect();
    pythons.extend(OFFERED.get().cloned());
    pythons.dedup();
    pythons
}

pub(super) fn on_path(name: &str) -> Option<PathBuf> {
    search_path("PATH").iter().find_map(|folder| program_in(folder, name))
}

fn program_in(folder: &Path, name: &str) -> Option<PathBuf> {
    Some(folder.join(format!("{name}{}", env::consts::EXE_SUFFIX))).filter(|it| it.is_file())
}

/// The one that a script's first line names. Shims and launchers name none, and have it beside them.
fn python_of(program: &Path) -> Option<PathBuf> {
    let first = BufReader::new(File::open(program).ok()?.take(4096)).lines().next();
    let first = first.and_then(Result::ok).unwrap_or_default();
    let is_python =
        |word: &&str| word.rsplit('/').next().is_some_and(|it| it.starts_with("python"));
    let named = first.strip_prefix("#!").and_then(|line| line.split_whitespace().find(is_python));
    named.map(PathBuf::from).or_else(|| {
        let folder = program.canonicalize().ok()?.parent()?.to_owned();
        program_in(&folder, "python3").or_else(|| program_in(&folder, "python"))
    })
}
