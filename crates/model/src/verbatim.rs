//! The user's file as an engine's own importer gets it.

use crate::RobotFile;
use crate::files::Decoded;

/// A robot file, character for character. Only two things change it: xacro is expanded, and a
/// scenario's damping and friction are written into a URDF's joints.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verbatim {
    /// With its byte-order mark and its own line ends.
    pub text: String,
    /// What the file is saved in, such as `UTF-8`, `UTF-16LE` or `windows-1252`.
    pub encoding: &'static str,
    /// Whether it is what xacro made of the file, so that its lines are not the user's.
    pub expanded: bool,
    /// The [`RobotFile::text`] that goes with it.
    pub(crate) cleaned: String,
}

impl Verbatim {
    /// Whether its lines end as on the old Mac OS.
    pub(crate) fn has_only_carriage_returns(&self) -> bool {
        self.text.contains('\r') && !self.text.contains('\n')
    }
}

impl RobotFile {
    /// The file as written. `None` if the robot came from no file, its `text` has been replaced,
    /// or [it cannot stand alone](Self::why_not_verbatim).
    pub fn verbatim(&self) -> Option<&Verbatim> {
        self.verbatim.as_deref().filter(|verbatim| verbatim.cleaned == self.text)
    }

    /// Why an importer gets the cleaned copy alone, where the file itself is the reason.
    pub fn why_not_verbatim(&self) -> Option<&str> {
        self.only_cleaned
    }

    pub(crate) fn with_verbatim(self, Decoded { text, encoding }: Decoded, expanded: bool) -> Self {
        let verbatim = Verbatim { text, encoding, expanded, cleaned: self.text.clone() };
        Self { verbatim: self.only_cleaned.is_none().then(|| verbatim.into()), ..self }
    }
}
