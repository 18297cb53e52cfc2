//! A mechanism, with the file that it came from.

use std::path::PathBuf;

use crate::{Diagnostic, Mechanism};

/// The format of a robot file. Only readers and engines' own importers need to know it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// URDF, or xacro that expands to it.
    Urdf,
}

/// A robot file that has been read and checked.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct RobotFile {
    /// The file, as the user named it.
    pub path: PathBuf,
    /// What it describes.
    pub mechanism: Mechanism,
    /// The format of `text`.
    pub format: Format,
    /// The file as the user wrote it.
    pub written: String,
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

/// A mesh that a robot file names.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mesh {
    /// The `filename` attribute, as it stands in [`RobotFile::text`].
    pub filename: String,
    /// The absolute path of the file, if it was found.
    pub path: Option<PathBuf>,
}

impl RobotFile {
    /// The same, with the root link free or fixed.
    #[must_use]
    pub fn with_floating_base(self, floating_base: bool) -> Self {
        Self {
            mechanism: self.mechanism.edited(|parts| parts.floating_base = floating_base),
            ..self
        }
    }
}
