//! What is wrong or doubtful in a robot file, as far as shows without simulating it.

mod extent;
mod forms;
mod geometry;
mod joints;
mod masses;
mod meshes;

use std::collections::HashSet;

use crate::diagnostic::quoted;
use crate::mechanism::Link;
use crate::{Diagnostic, RobotFile};
pub(crate) use forms::Form;
pub(crate) use geometry::{centre_fault, inertia_fault, size_fault};
pub(crate) use meshes::Meshes;

/// What linting a file gives.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct Lint {
    /// Everything that is doubtful in the file, by line. A good file gives nothing.
    pub warnings: Vec<Diagnostic>,
    /// What could not be checked, for no fault of the file.
    pub unchecked: Vec<Diagnostic>,
}

impl RobotFile {
    /// Its warnings and remarks, the forms that importers misread, and faults of its masses,
    /// limits and meshes.
    pub fn lint(&self) -> Lint {
        let mut meshes = Meshes::of(self);
        let (mut found, mut mistrusted) = (Vec::new(), HashSet::new());
        for (index, link) in self.mechanism.parts().links().iter().enumerate() {
            let form = Form::of(&self.mechanism, index, &mut meshes);
            let of_size = form.as_ref().and_then(|form| geometry::size_fault(link, form));
            let is_misplaced = form.as_ref().is_some_and(|it| centre_fault(link, it).is_some());
            let body = self.mechanism.placement(index).0;
            mistrusted.extend((of_size.is_some() || is_misplaced).then_some(body));
            let of_mass = || masses::fault(&self.mechanism, index);
            let of_shape = || geometry::fault(&self.mechanism, index, form.as_ref());
            found.extend(of_size.or_else(of_mass).or_else(of_shape));
        }
        found.extend(masses::body_faults(&self.mechanism, &mistrusted));
        found.extend(joints::faults(self, &mistrusted));
        found.extend(self.misread_forms());
        let Lint { warnings, unchecked } = meshes.finish();
        found.extend(warnings);
        Lint { warnings: self.with_notes(found), unchecked }
    }

    /// The part of that which the first release had, and which opens no other file.
    pub(crate) fn lint_masses(&self) -> Vec<Diagnostic> {
        let links = 0..self.mechanism.parts().links().len();
        let mut found = masses::body_faults(&self.mechanism, &HashSet::new());
        found.extend(links.filter_map(|link| masses::fault(&self.mechanism, link)));
        self.with_notes(found)
    }

    fn with_notes(&self, found: Vec<Diagnostic>) -> Vec<Diagnostic> {
        let mut all: Vec<Diagnostic> = self.warnings.iter().chain(&self.remarks).cloned().collect();
        all.extend(found.into_iter().map(|fault| fault.or_in_file(&self.path)));
        all.sort_by_key(|fault| fault.line.unwrap_or(u32::MAX));
        all
    }

    /// Those that reading forgave without a word.
    fn misread_forms(&self) -> impl Iterator<Item = Diagnostic> {
        self.mends().into_iter().filter(|mend| !mend.is_noted).take(1000).map(|mend| {
            let owner = match (&mend.joint, &mend.link) {
                (Some(joint), _) => format!("joint {}", quoted(joint)),
                (_, Some(link)) => format!("link {}", quoted(link)),
                _ => "the file".into(),
            };
            let message =
                format!("{owner} has {}, which some importers refuse or misread", mend.form);
            Diagnostic::new(message, mend.fix).at_line(mend.line)
        })
    }
}

fn about(link: &Link, what: &str, fix: &str) -> Diagnostic {
    link.source.fault(format!("link {} {what}", quoted(&link.name)), fix)
}

/// A long path loses its start, since its end tells the meshes apart.
fn mesh_name(path: &str) -> String {
    match path.char_indices().nth_back(70) {
        Some((start, _)) => quoted(&format!("…{}", &path[start..])),
        None => quoted(path),
    }
}

/// A number to three digits.
fn rounded(value: f64) -> String {
    crate::spelled(value, 3)
}
