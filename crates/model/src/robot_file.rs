//! A mechanism, with the file that it came from.

use std::collections::HashSet;
use std::path::PathBuf;

use crate::diagnostic::listed;
use crate::mechanism::{Builder, Declared, Joint};
use crate::{Diagnostic, Feature, Mechanism};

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
    /// What `text` itself says of that: a scenario can add rotors, springs and servos to it.
    pub in_text: Mechanism,
    /// The features whose declarations have been put in force.
    pub enforced: Vec<Feature>,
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
        self.edited(|parts| parts.floating_base = floating_base)
    }

    /// The same, with what the file declares of these features in force.
    ///
    /// # Errors
    /// As for [`Builder::enforce`].
    pub fn enforcing(mut self, features: &[Feature]) -> Result<Self, Diagnostic> {
        let note = mimic_note(self.mechanism.parts());
        for &feature in features {
            if self.enforced.contains(&feature) {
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
        self.enforced.retain(|feature| !features.contains(feature));
        self.edited(|parts| features.iter().for_each(|&feature| parts.remove(feature)))
    }

    /// The joints that move, each with only what an importer cannot take from the text.
    pub fn joints_beyond_text(&self) -> Vec<Joint> {
        let beyond = |(joint, written): (&Joint, &Joint)| {
            let mut joint = joint.clone();
            for (feature, same) in [
                (Feature::Armature, joint.armature == written.armature),
                (
                    Feature::Springs,
                    (joint.stiffness, joint.spring_position)
                        == (written.stiffness, written.spring_position),
                ),
                (Feature::EffortLimits, joint.effort_clamp == written.effort_clamp),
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
        self.mechanism.joints().iter().zip(self.in_text.joints()).map(beyond).collect()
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
fn unpowered_note(mechanism: &Mechanism) -> Option<Diagnostic> {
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
