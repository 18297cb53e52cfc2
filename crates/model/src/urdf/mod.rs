//! Robot files.

use std::path::PathBuf;

use crate::{Diagnostic, Robot};

/// A robot file that has been read and checked.
#[derive(Debug, Clone)]
pub struct Urdf {
    /// The file, as the user named it.
    pub path: PathBuf,
    /// What it declares.
    pub robot: Robot,
    /// The file as an engine's importer should get it: UTF-8, with any xacro expanded.
    pub text: String,
    /// Each mesh that the text names.
    pub meshes: Vec<Mesh>,
    /// What is doubtful in it.
    pub warnings: Vec<Diagnostic>,
}

/// A mesh that a robot file names.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mesh {
    /// The `filename` attribute, as it stands in [`Urdf::text`].
    pub filename: String,
    /// The absolute path of the file, if it was found.
    pub path: Option<PathBuf>,
}
