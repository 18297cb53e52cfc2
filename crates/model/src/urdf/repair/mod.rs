//! A copy of a URDF with the forms that importers misread written plainly, and all else as it is.
//!
//! Only what has one meaning is changed. A misspelt tag stays, since removing it would hide it.

mod editor;
mod inertia;

use super::root;
use crate::notes::Notes;
use crate::{Diagnostic, Format, RobotFile, xml};
use editor::Editor;
pub use inertia::InertiaFromShape;

/// A repaired copy of a file.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Repair {
    /// To be saved as UTF-8.
    pub text: String,
    /// Each change, with its line in the original where it has one.
    pub changes: Vec<(Option<u32>, String)>,
    /// The doubted inertias that no shape could replace.
    pub left: Vec<Diagnostic>,
}

impl RobotFile {
    /// A copy that importers read as the harness does.
    ///
    /// # Errors
    /// If the file is no URDF, or a link that is named has no closed shape to take an inertia from.
    pub fn repaired(&self, inertia: &InertiaFromShape) -> Result<Repair, Diagnostic> {
        let refuse = |message: &str, fix| Diagnostic::new(message, fix).in_file(&self.path);
        let verbatim = self.verbatim().filter(|_| self.format == Format::Urdf);
        let verbatim = verbatim
            .ok_or_else(|| refuse("only a URDF can be repaired", "edit this file by hand"))?;
        let (inertials, left) = inertia::from_shapes(self, inertia)?;
        let text = match verbatim.has_only_carriage_returns() {
            true => verbatim.text.replace('\r', "\n"),
            false => verbatim.text.clone(),
        };
        let written =
            xml::parse(text.trim_end_matches('\u{1a}')).map_err(|it| it.in_file(&self.path))?;
        let mut cleaned = written.clone();
        root::clean(&mut cleaned, &self.path, &mut Notes::default())?;
        let mut whole = Vec::new();
        if verbatim.expanded {
            whole.push("the xacro is expanded".to_owned());
        }
        if text != verbatim.text {
            whole.push("each line ends with LF, not with CR alone".into());
        }
        let is_recoded = verbatim.encoding != "UTF-8";
        if is_recoded {
            whole.push(format!("it is saved as UTF-8, not {}", verbatim.encoding));
        }
        let (text, edits) = Editor::new(&text, inertials).mend(&written, &cleaned);
        let edits =
            edits.into_iter().map(|(line, what)| (line.filter(|_| !verbatim.expanded), what));
        let changes = whole.into_iter().map(|what| (None, what)).chain(edits).collect();
        let text = if is_recoded { text.trim_start_matches('\u{feff}').into() } else { text };
        Ok(Repair { text, changes, left })
    }
}
