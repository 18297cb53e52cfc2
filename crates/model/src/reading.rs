//! From a file to its reader, which the file's content chooses.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use nalgebra::Vector3;

use crate::files::{Decoded, read_decoded};
use crate::mechanism::Builder;
use crate::notes::Notes;
use crate::robot_file::unpowered_note;
use crate::xml::Element;
use crate::{
    Diagnostic, Disk, Files, Format, Mesh, RobotFile, Verbatim, doubts, mjcf, sdf, urdf, xacro, xml,
};

/// What a user says about a robot file, besides its path.
#[derive(Debug, Clone, PartialEq, Eq, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The arguments of a xacro file.
    pub xacro_args: Vec<(String, String)>,
    /// Which model to take from a world, or which tree of bodies from a scene.
    pub model: Option<String>,
}

pub(crate) const HOW_TO_NAME_A_MODEL: &str =
    "with `--model NAME`, or `model = \"NAME\"` under [robot]";

/// The file that a reader is given.
#[derive(Clone, Copy)]
pub(crate) struct Origin<'a> {
    /// As the user named it.
    pub path: &'a Path,
    /// Where the files that it includes come from.
    pub files: &'a dyn Files,
    pub model: Option<&'a str>,
}

/// What a reader makes of a file. The fields are those of a [`RobotFile`].
pub(crate) struct Reading {
    pub parts: Builder,
    pub cleaned: Element,
    pub meshes: Vec<Mesh>,
    pub included: Vec<PathBuf>,
    pub model: Option<String>,
    pub gravity: Option<Vector3<f64>>,
    pub timestep: Option<f64>,
    pub only_cleaned: Option<&'static str>,
}

impl Reading {
    pub(crate) fn new(parts: Builder, cleaned: Element) -> Self {
        let (meshes, included, model, gravity, timestep, only_cleaned) = Default::default();
        Self { parts, cleaned, meshes, included, model, gravity, timestep, only_cleaned }
    }

    pub(crate) fn into_file(self, format: Format, path: &Path) -> RobotFile {
        let Self { parts, cleaned, meshes, included, model, gravity, timestep, only_cleaned } =
            self;
        let file = RobotFile::new(path.into(), parts.build(), cleaned.to_document());
        RobotFile { format, meshes, included, model, gravity, timestep, only_cleaned, ..file }
    }
}

impl RobotFile {
    /// Reads a URDF, MJCF or SDF file, or a xacro file with its default arguments.
    ///
    /// # Errors
    /// If the file cannot be read, is ambiguous, or describes no tree of supported joints.
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        Self::read_with(path, &ReadOptions::default(), &Disk)
    }

    /// Like [`Self::read`], with options and from any source of files. What a xacro file includes
    /// comes from the disk all the same.
    ///
    /// # Errors
    /// As for [`Self::read`].
    pub fn read_with(
        path: &Path,
        ReadOptions { xacro_args, model }: &ReadOptions,
        files: &dyn Files,
    ) -> Result<Self, Diagnostic> {
        let mut decoded = read_decoded(path, files)?;
        let text = decoded.plain();
        let xacro::Expansion { root, parameters, included, warnings, notices } =
            xacro::expand(&text, path, xacro_args)?;
        let was_xacro = parameters.is_some();
        if was_xacro {
            decoded = Decoded { text: root.to_document(), encoding: "UTF-8" };
        }
        let mut notes = Notes::default();
        (notes.warnings, notes.notices) = (warnings, notices);
        let origin = Origin { path, files, model: model.as_deref() };
        let mut file = Self::from_xml(root, origin, notes)?.with_verbatim(decoded, was_xacro);
        file.included.extend(included);
        Ok(Self {
            written: text,
            xacro_args: xacro_args.clone(),
            xacro_parameters: parameters,
            ..file
        })
    }

    /// Reads text that is no xacro. `path` names it in messages, and is where meshes and included
    /// files are sought from.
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
        let origin = Origin { path, files: &Disk, model: None };
        let file = Self { written: text.into(), ..Self::from_xml(root, origin, Notes::default())? };
        Ok(file.with_verbatim(Decoded { text: text.into(), encoding: "UTF-8" }, false))
    }

    fn from_xml(root: Element, origin: Origin<'_>, mut notes: Notes) -> Result<Self, Diagnostic> {
        let placed = |note: Diagnostic| note.or_in_file(origin.path);
        // The URDF reader says what is wrong with any other root.
        let format = Format::with_root(&root.name).unwrap_or(Format::Urdf);
        let is_misnamed = origin.path.extension().is_some_and(|ending| ending == "urdf");
        let reading = match format {
            Format::Mjcf | Format::Sdf if is_misnamed => {
                let message = format!("this is {}, but its name says URDF", format.name());
                Err(root.fault(message, "rename it to end in .xml or .sdf: importers go by that"))
            }
            Format::Urdf => urdf::read(root, origin.path, &mut notes),
            Format::Mjcf => mjcf::read(root, origin, &mut notes),
            Format::Sdf => sdf::read(root, origin, &mut notes),
        };
        let reading = reading.map_err(|fault| placed(notes.explain(fault)))?;
        doubts::raise(&reading.parts, &mut notes);
        let lists = [notes.warnings, notes.remarks, notes.notices];
        let [warnings, remarks, notices] = lists.map(|mut notes| {
            notes.sort_by_key(|note| note.line.unwrap_or(u32::MAX));
            notes.into_iter().map(placed).collect()
        });
        let mut file =
            Self { warnings, remarks, notices, ..reading.into_file(format, origin.path) };
        file.warnings.extend(unpowered_note(&file.mechanism));
        Ok(file)
    }

    /// The same without friction, for an importer too.
    ///
    /// # Errors
    /// If something else in the file would overrule that.
    pub fn without_friction(mut self) -> Result<Self, Diagnostic> {
        let rough = self.mechanism.joints().iter().filter(|joint| joint.friction != 0.0);
        self.override_dynamics(&rough.map(|it| (it.name.clone(), [it.damping, 0.0])).collect())?;
        Ok(self)
    }

    /// Gives joints another `[damping, friction]`, in the mechanism and in the texts.
    pub(crate) fn override_dynamics(
        &mut self,
        dynamics: &HashMap<String, [f64; 2]>,
    ) -> Result<(), Diagnostic> {
        if dynamics.is_empty() {
            return Ok(());
        }
        let before = self.in_text.clone();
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
        let edited = |text| {
            let edited = match self.format {
                Format::Urdf => urdf::with_dynamics(text, dynamics),
                Format::Mjcf => mjcf::with_dynamics(text, dynamics, before.joints()),
                Format::Sdf => sdf::with_dynamics(text, dynamics),
            };
            edited.map_err(|fault| fault.in_file(&self.path))
        };
        // In the other formats a joint can stand in an included file, so only the copy is edited.
        let verbatim = self.verbatim.as_deref().filter(|_| self.format == Format::Urdf);
        let verbatim = verbatim.map(|it| Ok((edited(&it.text)?, it.clone()))).transpose()?;
        self.text = edited(&self.text)?;
        self.verbatim =
            verbatim.map(|(text, it)| Verbatim { text, cleaned: self.text.clone(), ..it }.into());
        Ok(())
    }
}
