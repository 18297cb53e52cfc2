//! A mechanism, with the file that it came from.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use nalgebra::Vector3;

use crate::diagnostic::listed;
use crate::mechanism::{Builder, Declared, Joint};
use crate::{Diagnostic, Disk, Feature, Mechanism, Verbatim, mjcf, read_text, sdf, xml};

/// The format of a robot file. Only readers and engines' own importers need to know it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// URDF, or xacro that expands to it.
    Urdf,
    /// MuJoCo's format.
    Mjcf,
    /// SDFormat, of Gazebo and Drake.
    Sdf,
}

impl Format {
    /// Every format.
    pub const ALL: &[Self] = &[Self::Urdf, Self::Mjcf, Self::Sdf];

    /// As people write it, such as `URDF`. The protocol has it in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Urdf => "URDF",
            Self::Mjcf => "MJCF",
            Self::Sdf => "SDF",
        }
    }

    /// The format that a file's root element stands for. `None` if it is no robot file at all.
    pub fn of_file(path: &Path) -> Option<Self> {
        Self::with_root(&xml::root_name(&read_text(path, &Disk).ok()?)?)
    }

    /// Whether what a file declares of a feature acts only once it is enforced.
    pub(crate) fn waits_for(self, feature: Feature) -> bool {
        self == Self::Urdf || Feature::BEYOND_REFERENCE.contains(&feature)
    }

    pub(crate) fn with_root(element: &str) -> Option<Self> {
        match element {
            "robot" => Some(Self::Urdf),
            "mujoco" => Some(Self::Mjcf),
            "sdf" => Some(Self::Sdf),
            _ => None,
        }
    }
}

/// A robot file that has been read and checked.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct RobotFile {
    /// The file, as the user named it.
    pub path: PathBuf,
    /// What it describes.
    pub mechanism: Mechanism,
    /// What `text` itself says of that: a scenario can add rotors, springs and servos to it.
    pub in_text: Mechanism,
    /// The features whose declarations have been put in force.
    pub enforced: Vec<Feature>,
    /// The format of `text`.
    pub format: Format,
    /// The file as the user wrote it.
    pub written: String,
    /// The cleaned copy, which any importer of its format can read: one well-formed document in
    /// UTF-8, in short lines, with any xacro expanded and any includes in their places, and with its
    /// physics and its extensions as written.
    pub text: String,
    /// Each mesh that the text names.
    pub meshes: Vec<Mesh>,
    /// The files that it includes, and those that its xacro loads.
    pub included: Vec<PathBuf>,
    /// The name of the model that was taken, where the file holds several.
    pub model: Option<String>,
    /// In m/s², if the file states it.
    pub gravity: Option<Vector3<f64>>,
    /// In s, if the file states it.
    pub timestep: Option<f64>,
    /// What is doubtful in it.
    pub warnings: Vec<Diagnostic>,
    /// What is untidy in it but cannot change the dynamics, which only linting reports.
    pub remarks: Vec<Diagnostic>,
    /// What depends on the machine that read it: which xacro expanded it, and which folder a
    /// package came from. These are no faults of the file.
    pub notices: Vec<Diagnostic>,
    /// The arguments that its xacro was expanded with.
    pub xacro_args: Vec<(String, String)>,
    /// The names of the arguments that its xacro asks for. `None` if it is no xacro.
    pub xacro_parameters: Option<Vec<String>>,
    /// The joints whose damping or friction a scenario has changed from the file's.
    pub overridden_joints: Vec<String>,
    /// Whether the file itself leaves the root link free.
    pub free_as_written: bool,
    /// The features that the file puts in force, and that have been left out.
    pub(crate) left_out: Vec<Feature>,
    /// Why no importer can be given the file as written, if none can.
    pub(crate) only_cleaned: Option<&'static str>,
    pub(crate) verbatim: Option<Arc<Verbatim>>,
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
    /// A URDF of which nothing more is known.
    pub(crate) fn new(path: PathBuf, mechanism: Mechanism, text: String) -> Self {
        Self {
            path,
            free_as_written: mechanism.coordinates().floating_base(),
            left_out: Vec::new(),
            enforced: mechanism.features().collect(),
            in_text: mechanism.clone(),
            mechanism,
            format: Format::Urdf,
            written: String::new(),
            text,
            meshes: Vec::new(),
            included: Vec::new(),
            model: None,
            gravity: None,
            timestep: None,
            warnings: Vec::new(),
            remarks: Vec::new(),
            notices: Vec::new(),
            xacro_args: Vec::new(),
            xacro_parameters: None,
            overridden_joints: Vec::new(),
            only_cleaned: None,
            verbatim: None,
        }
    }

    /// The same, with the root link free or fixed.
    #[must_use]
    pub fn with_floating_base(self, floating_base: bool) -> Self {
        self.edited(|parts| parts.floating_base = floating_base)
    }

    /// The same, with what the file declares of these features in force.
    ///
    /// # Errors
    /// As for [`Builder::enforce`].
    pub fn enforcing(mut self, features: &[Feature]) -> Result<Self, Diagnostic> {
        let note = mimic_note(self.mechanism.parts());
        for &feature in features {
            if self.enforced.contains(&feature) || !self.format.waits_for(feature) {
                continue;
            }
            for mechanism in [&mut self.mechanism, &mut self.in_text] {
                let mut parts = mechanism.parts().clone();
                parts.enforce(feature)?;
                *mechanism = parts.build();
            }
            self.enforced.push(feature);
            match feature {
                Feature::Mimic => self.warnings.retain(|warning| Some(warning) != note.as_ref()),
                Feature::EffortLimits => self.warnings.extend(unpowered_note(&self.mechanism)),
                _ => {}
            }
        }
        Ok(self)
    }

    /// The same, with these features left out.
    #[must_use]
    pub fn without(mut self, features: &[Feature]) -> Self {
        let (left_out, kept): (Vec<_>, _) =
            self.enforced.iter().partition(|it| features.contains(it));
        self.enforced = kept;
        let format = self.format;
        for feature in left_out.into_iter().filter(|&it| !format.waits_for(it)) {
            self.left_out.push(feature);
            self.omit_from_text(feature);
        }
        self.edited(|parts| features.iter().for_each(|&feature| parts.remove(feature)))
    }

    /// The joints that move, each with only what an importer cannot take from the text.
    pub fn joints_beyond_text(&self) -> Vec<Joint> {
        let beyond = |(index, (joint, written)): (usize, (&Joint, &Joint))| {
            let mut joint = joint.clone();
            // An actuator of the file stands for the whole of a joint's drive, or for none of it.
            let by_actuator = self.mechanism.actuator_of(index).is_some();
            let replaced =
                !by_actuator && self.in_text.actuators().iter().any(|it| it.drives(index));
            for (feature, same) in [
                (Feature::Armature, joint.armature == written.armature),
                (
                    Feature::Springs,
                    (joint.stiffness, joint.spring_position)
                        == (written.stiffness, written.spring_position),
                ),
                (Feature::Servos, by_actuator),
                (Feature::EffortLimits, !replaced && joint.effort_clamp == written.effort_clamp),
                (Feature::Mimic, joint.coupling == written.coupling),
                (Feature::SpeedLimits, joint.speed_cap == written.speed_cap),
                (Feature::PositionLimits, joint.stops == written.stops),
            ] {
                if same {
                    feature.remove_from(&mut joint);
                }
            }
            joint
        };
        self.mechanism.joints().iter().zip(self.in_text.joints()).enumerate().map(beyond).collect()
    }

    /// The included file that declares a joint or else a link, if the file itself does not.
    pub fn included_file_of(&self, joint: Option<&str>, link: Option<&str>) -> Option<&Path> {
        let parts = self.mechanism.parts();
        let of_joint =
            parts.joints().iter().find(|it| Some(&*it.name) == joint).map(|it| &it.source);
        let of_link =
            || parts.links().iter().find(|it| Some(&*it.name) == link).map(|it| &it.source);
        of_joint
            .or_else(of_link)?
            .file
            .as_deref()
            .filter(|&file| self.included.iter().any(|it| it == file))
    }

    /// An importer would keep what its format puts in force.
    fn omit_from_text(&mut self, feature: Feature) {
        let Ok(mut root) = xml::parse(&self.text) else { return };
        let before = root.to_document();
        match self.format {
            Format::Urdf => {}
            Format::Mjcf => mjcf::omit(&mut root, feature),
            Format::Sdf => sdf::omit(&mut root, feature),
        }
        let text = root.to_document();
        if text != before {
            (self.text, self.only_cleaned) = (text, Some("a feature had to be left out of it"));
        }
    }

    fn edited(self, edit: impl Fn(&mut Builder)) -> Self {
        Self {
            mechanism: self.mechanism.edited(&edit),
            in_text: self.in_text.edited(&edit),
            ..self
        }
    }
}

/// Exporters write `effort="0"` where no one gave them a limit.
pub(crate) fn unpowered_note(mechanism: &Mechanism) -> Option<Diagnostic> {
    let unpowered = || mechanism.joints().iter().filter(|joint| joint.effort_clamp == Some(0.0));
    let names = listed(unpowered().map(|joint| joint.name.as_str()));
    Some(unpowered().next()?.source.fault(
        format!("joints with an effort limit of 0 ({names}) get no effort and no servo force"),
        "if they have motors, give each its real `effort` in <limit>",
    ))
}

/// The one warning for a robot whose mimic joints are not in force.
pub(crate) fn mimic_note(parts: &Builder) -> Option<Diagnostic> {
    let joints: HashSet<&String> = parts.joints().iter().map(|joint| &joint.name).collect();
    // One without a leader has a warning of its own.
    let mimics = || {
        parts.declarations.iter().filter(
            |it| matches!(&it.declared, Declared::Mimic { leader, .. } if joints.contains(leader)),
        )
    };
    let names = listed(mimics().map(|it| parts.joints()[it.part].name.as_str()));
    Some(mimics().next()?.source.fault(
        format!("the robot has mimic joints ({names}), which move independently here"),
        "include them with `--enforce mimic`, or `enforce = [\"mimic\"]` in a scenario's [robot]",
    ))
}
