//! URDF files.
//!
//! A file is read into an XML tree, held to the grammar of URDF and rewritten in one clean form.
//! urdf-rs then reads that form.

mod clean;
mod contact;
mod convert;
mod declarations;
mod dynamics;
mod grammar;
mod mends;
mod repair;
mod root;
mod rules;
mod tree;
mod write;

use std::path::Path;

use crate::notes::Notes;
use crate::reading::Reading;
use crate::xml::Element;
use crate::{Diagnostic, Feature, Format, Mechanism, RobotFile, packages};

pub(crate) use dynamics::with_dynamics;
pub use mends::Mend;
pub use repair::{InertiaFromShape, Repair};

pub(crate) fn read(
    mut root: Element,
    path: &Path,
    notes: &mut Notes,
) -> Result<Reading, Diagnostic> {
    let floating_base = root::clean(&mut root, path, notes)?;
    let parts = convert::parts(&root, path, floating_base)?;
    let meshes = packages::meshes(&parts, path, &mut notes.notices);
    Ok(Reading { meshes, ..Reading::new(parts, root) })
}

impl RobotFile {
    /// Its cleaned `text` if that is URDF, and otherwise as much of its mechanism as URDF can say.
    pub fn as_urdf(&self) -> std::borrow::Cow<'_, str> {
        match self.format {
            Format::Urdf => (&self.text).into(),
            _ => write::robot(self.mechanism.parts()).to_document().into(),
        }
    }
}

impl From<Mechanism> for RobotFile {
    /// Writes a mechanism as URDF, so that engines' own importers can read it too.
    fn from(mechanism: Mechanism) -> Self {
        let parts = mechanism.parts();
        let path = format!("{}.urdf", parts.name);
        let meshes = packages::meshes(parts, path.as_ref(), &mut Vec::new());
        let reading = Reading { meshes, ..Reading::new(parts.clone(), write::robot(parts)) };
        let file = reading.into_file(Format::Urdf, path.as_ref());
        let beyond = [
            Feature::Armature,
            Feature::Springs,
            Feature::Servos,
            Feature::EffortLimits,
            Feature::GravityCompensation,
            Feature::GeneralActuators,
        ];
        let enforced = mechanism.features().filter(|it| !beyond.contains(it)).collect();
        Self { written: file.text.clone(), mechanism, enforced, ..file.without(&beyond) }
    }
}
