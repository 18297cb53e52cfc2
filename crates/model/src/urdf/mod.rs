//! Robot files.
//!
//! A file is read into an XML tree, held to the grammar of URDF and rewritten in one clean form.
//! urdf-rs then reads that form.

mod clean;
mod convert;
mod doubts;
mod grammar;
mod notes;
mod numbers;
mod root;
mod rules;
mod tree;
mod write;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::xml::Element;
use crate::{Diagnostic, Disk, Files, Robot, packages, read_text, xacro, xml};
pub(crate) use doubts::principal_moments;
use notes::Notes;
pub(crate) use numbers::rpy_of;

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

/// A mesh that a robot file names.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mesh {
    /// The `filename` attribute, as it stands in [`Urdf::text`].
    pub filename: String,
    /// The absolute path of the file, if it was found.
    pub path: Option<PathBuf>,
}

impl Urdf {
    /// Reads a URDF, or a xacro file with its default arguments.
    ///
    /// # Errors
    /// If the file cannot be read, is ambiguous, or describes no tree of supported joints.
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        Self::read_with(path, &[], &Disk)
    }

    /// Like [`Self::read`], with arguments for xacro and from any source of files. What a xacro
    /// file includes comes from the disk all the same.
    ///
    /// # Errors
    /// As for [`Self::read`].
    pub fn read_with(
        path: &Path,
        xacro_args: &[(String, String)],
        files: &dyn Files,
    ) -> Result<Self, Diagnostic> {
        let text = read_text(path, files)?;
        let mut notes = Notes::default();
        let root = xacro::expand(&text, path, xacro_args, &mut notes.warnings)?;
        let urdf = Self::from_xml(root, path, notes)?;
        Ok(Self { xacro_args: xacro_args.to_vec(), ..urdf })
    }

    /// Reads plain URDF text. `path` names it in messages, and is where meshes are sought from.
    ///
    /// # Errors
    /// If the text is ambiguous, or describes no tree of supported joints.
    ///
    /// # Examples
    /// ```
    /// # use std::path::Path;
    /// let text = r#"<robot name="r"><link name="a"/><link name="b"/></robot>"#;
    /// let fault = model::Urdf::parse(text, Path::new("r.urdf")).unwrap_err();
    /// assert!(fault.to_string().starts_with("r.urdf:1: the robot has 2 root links"));
    /// ```
    pub fn parse(text: &str, path: &Path) -> Result<Self, Diagnostic> {
        let root = xml::parse(text).map_err(|fault| fault.in_file(path))?;
        Self::from_xml(root, path, Notes::default())
    }

    fn from_xml(mut root: Element, path: &Path, mut notes: Notes) -> Result<Self, Diagnostic> {
        let robot = root::clean(&mut root, path, &mut notes)
            .and_then(|()| convert::robot(&root))
            .map_err(|fault| notes.explain(fault).in_file(path))?;
        doubts::raise(&robot, &mut notes);
        let placed = |mut notes: Vec<Diagnostic>| {
            notes.sort_by_key(|note| note.line.unwrap_or(u32::MAX));
            notes.into_iter().map(|note| note.in_file(path)).collect()
        };
        Ok(Self {
            path: path.into(),
            meshes: packages::meshes(&robot, path),
            robot,
            text: root.to_document(),
            warnings: placed(notes.warnings),
            remarks: placed(notes.remarks),
            xacro_args: Vec::new(),
            overridden_joints: Vec::new(),
        })
    }

    /// Writes a robot as URDF. Reading the text gives the same robot, its rotations to round-off.
    pub fn from_robot(robot: Robot) -> Self {
        let path = PathBuf::from(format!("{}.urdf", robot.name));
        Self {
            text: write::robot(&robot).to_document(),
            meshes: packages::meshes(&robot, &path),
            path,
            robot,
            warnings: Vec::new(),
            remarks: Vec::new(),
            xacro_args: Vec::new(),
            overridden_joints: Vec::new(),
        }
    }

    /// Gives joints another `[damping, friction]`, in both the robot and the text.
    pub(crate) fn override_dynamics(
        &mut self,
        dynamics: &HashMap<String, [f64; 2]>,
    ) -> Result<(), Diagnostic> {
        if dynamics.is_empty() {
            return Ok(());
        }
        for joint in &mut self.robot.joints {
            if let Some(&values) = dynamics.get(&joint.name) {
                [joint.damping, joint.friction] = values;
                self.overridden_joints.push(joint.name.clone());
            }
        }
        let mut root = xml::parse(&self.text).map_err(|fault| fault.in_file(&self.path))?;
        for joint in root.children.iter_mut().filter(|child| child.name == "joint") {
            if let Some(&[damping, friction]) = joint.get("name").and_then(|it| dynamics.get(it)) {
                let element = joint.child_or_new("dynamics");
                element.set("damping", numbers::spell(&[damping]));
                element.set("friction", numbers::spell(&[friction]));
            }
        }
        self.text = root.to_document();
        Ok(())
    }
}
