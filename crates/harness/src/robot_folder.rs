//! Which of a folder's files are robots to check.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use model::{Diagnostic, Disk, Format, ReadOptions, RobotFile, XacroRole};
use rayon::prelude::*;

use crate::console;
use crate::item::real;

pub(crate) const ENDINGS: &str = ".urdf, .xacro, .xml, .mjcf or .sdf";

/// A plain `.xacro` is more often a part of a robot.
pub(crate) fn is_urdf(file: &Path) -> bool {
    ends_in(file, &[".urdf", ".urdf.xacro"])
}

/// Whether its name leaves open that it is a robot.
pub(crate) fn may_be_robot(file: &Path) -> bool {
    ends_in(file, &[".urdf", ".xacro", ".xml", ".mjcf", ".sdf"])
}

pub(crate) fn is_plain_xacro(file: &Path) -> bool {
    ends_in(file, &[".xacro"]) && !is_urdf(file)
}

fn ends_in(file: &Path, endings: &[&str]) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    endings.iter().any(|ending| name.ends_with(ending))
}

/// Each file that has a robot of its own. Other XML, scenery, files of macros, the parts that a
/// robot includes and the scenes that include a robot are no such files.
pub(crate) fn robots_among(mut files: Vec<PathBuf>, options: &ReadOptions) -> Vec<PathBuf> {
    let has_urdf = files.iter().any(|file| is_urdf(file));
    files.retain(|file| match Format::of_file(file) {
        _ if is_urdf(file) => true,
        Some(Format::Urdf) => is_plain_xacro(file),
        format => format.is_some(),
    });
    let read = |file: &PathBuf| RobotFile::read_with(file, options, &Disk);
    let read: Vec<Result<RobotFile, Diagnostic>> = files.par_iter().map(read).collect();
    let robots = || read.iter().flatten().filter(|robot| is_urdf(&robot.path) || moves(robot));
    let whole: HashSet<PathBuf> = robots().map(|robot| real(&robot.path)).collect();
    let parts: HashSet<PathBuf> = robots().flat_map(|it| &it.included).map(|it| real(it)).collect();
    let is_robot = |(file, read): &(PathBuf, &Result<RobotFile, Diagnostic>)| match read {
        Ok(_) if is_urdf(file) => true,
        Ok(_) if is_plain_xacro(file) && parts.contains(&real(file)) => false,
        Ok(robot) => moves(robot) && home_of(robot).is_none_or(|home| !whole.contains(&home)),
        Err(_) if parts.contains(&real(file)) => false,
        Err(reason) => match XacroRole::of(file, options) {
            Some(XacroRole::Library) => false,
            // A folder of URDFs must not fail for what lies beside them.
            None if has_urdf && !is_urdf(file) => {
                console::warning(format!("not checked: {reason}"));
                false
            }
            _ => true,
        },
    };
    files.into_iter().zip(&read).filter(is_robot).map(|(file, _)| file).collect()
}

fn moves(robot: &RobotFile) -> bool {
    robot.mechanism.coordinates().dofs() > 0
}

/// The one included file that declares all of its joints and actuators, if there is one.
fn home_of(robot: &RobotFile) -> Option<PathBuf> {
    let joints = robot.mechanism.joints().iter().map(|joint| &joint.source);
    let sources = joints.chain(robot.mechanism.actuators().iter().map(|it| &it.source));
    let mut files = sources.map(|source| source.file.as_deref());
    let first = files.next()?.filter(|first| *first != robot.path)?;
    files.all(|file| file == Some(first)).then(|| real(first))
}
