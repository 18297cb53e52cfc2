//! The robots that are measured, and the states that they are measured in.

use std::fs;
use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use model::{RobotFile, State};
use tempfile::NamedTempFile;

use crate::Result;
use crate::table::Row;

/// The folder that was given, and the three robots that every pair is measured on.
pub(crate) struct Robots {
    pub(crate) folder: PathBuf,
    pub(crate) arm: Robot,
    quadruped: Robot,
    pub(crate) humanoid: Robot,
}

pub(crate) struct Robot {
    pub(crate) name: &'static str,
    pub(crate) file: Arc<RobotFile>,
}

pub(crate) const HUMANOID: &str = "unitree_g1";

impl Robots {
    pub(crate) fn read(folder: &Path) -> Result<Self> {
        let folder = path::absolute(folder)?;
        let read = |name| -> Result<Robot> {
            let file = RobotFile::read(&folder.join(format!("{name}.urdf")))?;
            Ok(Robot { name, file: file.into() })
        };
        let (arm, quadruped, humanoid) = (read("ur5")?, read("solo12")?, read(HUMANOID)?);
        Ok(Self { folder, arm, quadruped, humanoid })
    }

    pub(crate) fn each(&self, measure: impl FnMut(&Robot) -> Result<Row>) -> Result<Vec<Row>> {
        [&self.arm, &self.quadruped, &self.humanoid].into_iter().map(measure).collect()
    }

    /// Every URDF in the folder, by name.
    pub(crate) fn files(&self) -> Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        for entry in fs::read_dir(&self.folder)? {
            files.push(entry?.path());
        }
        files.retain(|file| file.extension().is_some_and(|ending| ending == "urdf"));
        files.sort();
        Ok(files)
    }
}

impl Robot {
    pub(crate) fn joint_names(&self) -> Vec<&str> {
        self.file.mechanism.joints().iter().map(|joint| joint.name.as_str()).collect()
    }

    /// The robot without shapes, for importers that would refuse a missing mesh or spend time on one.
    pub(crate) fn bare_file(&self) -> Result<NamedTempFile> {
        let mechanism = &self.file.mechanism;
        let bare = mechanism
            .edited(|parts| parts.links_mut().iter_mut().for_each(|link| link.shapes.clear()));
        let file = NamedTempFile::with_suffix(".urdf")?;
        fs::write(&file, RobotFile::from(bare).text)?;
        Ok(file)
    }
}

/// One of a fixed series of states, with positions within 0.5 and velocities within 1.
pub(crate) fn state(joints: usize, index: usize) -> State {
    let wave = |size: f64, pace: f64| {
        (1..=joints).map(|joint| size * (pace * (joint + index * joints) as f64).sin()).collect()
    };
    State { base: None, positions: wave(0.5, 1.0), velocities: wave(1.0, 1.7) }
}
