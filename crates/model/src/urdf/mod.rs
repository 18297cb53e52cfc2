//! URDF files.
//!
//! A file is read into an XML tree, held to the grammar of URDF and rewritten in one clean form.
//! urdf-rs then reads that form.

mod clean;
mod convert;
mod declarations;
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
use crate::{
    Diagnostic, Disk, Feature, Files, Format, Mechanism, RobotFile, packages, read_text, xacro, xml,
};

use notes::Notes;

pub(crate) use numbers::rpy_of;

impl RobotFile {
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
        let file = Self::from_xml(root, path, notes)?;
        Ok(Self { written: text, xacro_args: xacro_args.to_vec(), ..file })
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
    /// let fault = model::RobotFile::parse(text, Path::new("r.urdf")).unwrap_err();
    /// assert!(fault.to_string().starts_with("r.urdf:1: the robot has 2 root links"));
    /// ```
    pub fn parse(text: &str, path: &Path) -> Result<Self, Diagnostic> {
        let root = xml::parse(text).map_err(|fault| fault.in_file(path))?;
        Ok(Self { written: text.into(), ..Self::from_xml(root, path, Notes::default())? })
    }

    fn from_xml(mut root: Element, path: &Path, mut notes: Notes) -> Result<Self, Diagnostic> {
        let parts = root::clean(&mut root, path, &mut notes)
            .and_then(|()| convert::parts(&root, path))
            .map_err(|fault| notes.explain(fault).in_file(path))?;
        doubts::raise(&parts, &mut notes);
        let placed = |mut notes: Vec<Diagnostic>| {
            notes.sort_by_key(|note| note.line.unwrap_or(u32::MAX));
            notes.into_iter().map(|note| note.in_file(path)).collect()
        };
        let (warnings, remarks) = (placed(notes.warnings), placed(notes.remarks));
        Ok(Self { warnings, remarks, ..Self::urdf(parts.build(), &root, path.into()) })
    }

    fn urdf(mechanism: Mechanism, root: &Element, path: PathBuf) -> Self {
        Self {
            meshes: packages::meshes(mechanism.parts(), &path),
            path,
            in_text: mechanism.clone(),
            mechanism,
            enforced: Vec::new(),
            format: Format::Urdf,
            written: String::new(),
            text: root.to_document(),
            warnings: Vec::new(),
            remarks: Vec::new(),
            xacro_args: Vec::new(),
            overridden_joints: Vec::new(),
        }
    }

    /// Gives joints another `[damping, friction]`, in both the mechanism and the text.
    pub(crate) fn override_dynamics(
        &mut self,
        dynamics: &HashMap<String, [f64; 2]>,
    ) -> Result<(), Diagnostic> {
        if dynamics.is_empty() {
            return Ok(());
        }
        for mechanism in [&mut self.mechanism, &mut self.in_text] {
            *mechanism = mechanism.edited(|parts| {
                for joint in parts.joints_mut() {
                    if let Some(&values) = dynamics.get(&joint.name) {
                        [joint.damping, joint.friction] = values;
                    }
                }
            });
        }
        let names = self.mechanism.joints().iter().map(|joint| &joint.name);
        self.overridden_joints.extend(names.filter(|&name| dynamics.contains_key(name)).cloned());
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

impl From<Mechanism> for RobotFile {
    /// Writes a mechanism as URDF, so that engines' own importers can read it too.
    fn from(mechanism: Mechanism) -> Self {
        let (root, name) = (write::robot(mechanism.parts()), &mechanism.parts().name);
        let file = Self::urdf(mechanism.clone(), &root, format!("{name}.urdf").into());
        let beyond = [
            Feature::Armature,
            Feature::Springs,
            Feature::Servos,
            Feature::EffortLimits,
            Feature::GravityCompensation,
        ];
        let enforced = mechanism.features().filter(|it| !beyond.contains(it)).collect();
        Self { written: file.text.clone(), mechanism, enforced, ..file.without(&beyond) }
    }
}
