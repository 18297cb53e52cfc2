//! `harness lint --fix`: writes a repaired copy of a file.

use std::path::Path;

use model::{Diagnostic, InertiaFromShape, RobotFile};
use report::inert;
use schemars::JsonSchema;
use serde::Serialize;

use crate::console;
use crate::failure::Failure;
use crate::inputs::slashed;
use crate::item::{real, without_detours};

/// One way in which the copy differs from the original.
#[derive(Serialize, JsonSchema)]
pub(super) struct Change {
    /// The original.
    file: String,
    /// The line in it, unless the change is to the whole file or that is xacro.
    line: Option<u32>,
    /// What is different now.
    message: String,
}

/// `inertias` are the links of `--fix-inertia`, if that was given.
pub(super) fn write_copy(
    robot: &RobotFile,
    out: &Path,
    inertias: Option<Vec<String>>,
) -> Result<Vec<Change>, Failure> {
    let meshes = robot.meshes.iter().filter_map(|mesh| mesh.path.as_ref());
    let mut inputs = [&robot.path].into_iter().chain(&robot.included).chain(meshes);
    // Folders are made on the way, so `new/../arm.urdf` is `arm.urdf`.
    let target = without_detours(&Path::new(".").join(out), |folder| !folder.exists());
    if inputs.any(|input| real(input) == real(&target)) || out.is_dir() {
        let message = "--fix never overwrites its input, and this is a part of it or a folder";
        return Err(Diagnostic::new(message, "name a new file").in_file(out).into());
    }
    robot.notices.iter().for_each(console::note);
    let repair = robot.repaired(&match inertias {
        None => InertiaFromShape::None,
        Some(links) if links.is_empty() => InertiaFromShape::Doubted,
        Some(links) => InertiaFromShape::Links(links),
    })?;
    repair.left.iter().for_each(console::warning);
    report::write_atomically(out, &repair.text).map_err(Failure::incomplete)?;
    let change = |(line, message)| Change { file: slashed(&robot.path), line, message };
    Ok(repair.changes.into_iter().map(change).collect())
}

pub(super) fn listing(changes: &[Change], out: &Path) -> String {
    let line = |Change { file, line, message }: &Change| {
        format!("{file}{}: {message}\n", line.map_or(String::new(), |line| format!(":{line}")))
    };
    let count = match changes.len() {
        0 => "no change".into(),
        1 => "1 change".into(),
        count => format!("{count} changes"),
    };
    inert(format!(
        "{}wrote {}, with {count}\n",
        changes.iter().map(line).collect::<String>(),
        slashed(out)
    ))
}
