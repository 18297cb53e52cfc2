//! The released form of a [`RobotFile`].

use std::path::{Path, PathBuf};

use super::Robot;
use crate::mechanism::Builder;
use crate::{Diagnostic, Files, Mesh, ReadOptions, RobotFile};

/// A robot file that has been read and checked.
#[derive(Debug, Clone)]
pub struct Urdf {
    /// The file, as the user named it.
    pub path: PathBuf,
    /// What it declares.
    pub robot: Robot,
    /// The file as an engine's importer should get it: well-formed URDF 1.0 in UTF-8, in short
    /// lines, with any xacro expanded, and with its physics and its extensions as written.
    pub text: String,
    /// Each mesh that the text names.
    pub meshes: Vec<Mesh>,
    /// What is doubtful in it.
    pub warnings: Vec<Diagnostic>,
    /// What is untidy in it but cannot change the dynamics, which only linting reports.
    pub remarks: Vec<Diagnostic>,
    /// The arguments that its xacro was expanded with.
    pub xacro_args: Vec<(String, String)>,
    /// The joints whose damping or friction a scenario has changed from the file's.
    pub overridden_joints: Vec<String>,
}

impl Urdf {
    /// See [`RobotFile::read`].
    ///
    /// # Errors
    /// As there.
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        RobotFile::read(path).map(Self::from)
    }

    /// See [`RobotFile::read_with`].
    ///
    /// # Errors
    /// As there.
    pub fn read_with(
        path: &Path,
        xacro_args: &[(String, String)],
        files: &dyn Files,
    ) -> Result<Self, Diagnostic> {
        let options = ReadOptions { xacro_args: xacro_args.into(), model: None };
        RobotFile::read_with(path, &options, files).map(Self::from)
    }

    /// See [`RobotFile::parse`].
    ///
    /// # Errors
    /// As there.
    pub fn parse(text: &str, path: &Path) -> Result<Self, Diagnostic> {
        RobotFile::parse(text, path).map(Self::from)
    }

    /// Writes a robot as URDF. Reading the text gives the same robot, its rotations to round-off.
    pub fn from_robot(robot: Robot) -> Self {
        let written = Self::from(RobotFile::from(Builder::from(&robot).build()));
        Self { robot, ..written }
    }

    /// The same file, with its root link free or fixed.
    pub fn to_robot_file(&self, floating_base: bool) -> RobotFile {
        let Self { path, robot, text, meshes, warnings, remarks, xacro_args, overridden_joints } =
            self.clone();
        let mut parts = Builder::from(&robot);
        parts.floating_base = floating_base;
        let (written, file) = (text.clone(), RobotFile::new(path, parts.build(), text));
        RobotFile { written, meshes, warnings, remarks, xacro_args, overridden_joints, ..file }
    }
}

impl From<RobotFile> for Urdf {
    fn from(file: RobotFile) -> Self {
        let text = file.as_urdf().into_owned();
        let RobotFile { path, meshes, warnings, remarks, xacro_args, overridden_joints, .. } = file;
        let robot = file.mechanism.parts().into();
        Self { path, robot, text, meshes, warnings, remarks, xacro_args, overridden_joints }
    }
}

/// Its warnings and remarks, and faults of its masses. [`RobotFile::lint`] also reads its meshes.
pub fn lint(urdf: &Urdf) -> Vec<Diagnostic> {
    urdf.to_robot_file(false).lint_masses()
}
