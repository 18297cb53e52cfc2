//! What is wrong or doubtful in a user's input.

use std::fmt;
use std::path::PathBuf;

/// A fault in a user's input: where it is, what it is and how to fix it.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The file at fault, as the user named it.
    pub file: Option<PathBuf>,
    /// The line in that file, from 1.
    pub line: Option<u32>,
    /// What is wrong, and why it matters.
    pub message: String,
    /// What to do about it.
    pub fix: String,
}

impl Diagnostic {
    /// A fault that has no place yet.
    pub fn new(message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { file: None, line: None, message: message.into(), fix: fix.into() }
    }

    /// Places the fault in a file.
    #[must_use]
    pub fn in_file(mut self, file: impl Into<PathBuf>) -> Self {
        self.file = Some(file.into());
        self
    }

    /// Likewise, unless it has its place in an included file.
    #[must_use]
    pub(crate) fn or_in_file(self, file: impl Into<PathBuf>) -> Self {
        if self.file.is_some() { self } else { self.in_file(file) }
    }

    /// Places the fault on a line.
    #[must_use]
    pub fn at_line(mut self, line: impl Into<Option<u32>>) -> Self {
        self.line = line.into();
        self
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(out, "{}:{line}: ", file.display())?,
            (Some(file), None) => write!(out, "{}: ", file.display())?,
            (None, Some(line)) => write!(out, "line {line}: ")?,
            (None, None) => {}
        }
        write!(out, "{}\n  fix: {}", self.message, self.fix)
    }
}

impl std::error::Error for Diagnostic {}

/// The known word that `typed` is most likely a misspelling of, if any is close.
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let allowed_edits = (typed.chars().count() / 3).clamp(1, 3);
    known
        .into_iter()
        .filter(|word| word.len().abs_diff(typed.len()) <= 4 * allowed_edits)
        .map(|word| (strsim::osa_distance(&typed, &word.to_lowercase()), word))
        .filter(|&(edits, _)| edits <= allowed_edits)
        .min_by_key(|&(edits, _)| edits)
        .map(|(_, word)| word)
}

/// A question to start a fix with, such as "did you mean `knee`? ". Empty if no word is close.
pub fn did_you_mean<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    nearest(typed, known).map_or(String::new(), |meant| format!("did you mean `{meant}`? "))
}

/// A user's text in backticks for a message: cut short, and with control characters spelt out.
pub(crate) fn quoted(text: &str) -> String {
    const SHOWN: usize = 80;
    let mut shown = String::new();
    for letter in text.chars().take(SHOWN) {
        if letter.is_control() {
            shown.extend(letter.escape_default());
        } else {
            shown.push(letter);
        }
    }
    format!("`{shown}{}`", if text.chars().nth(SHOWN).is_some() { "…" } else { "" })
}

/// The first few of some names, for a message.
pub(crate) fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut names = names.into_iter();
    let shown = names.by_ref().take(16).map(quoted).collect::<Vec<_>>().join(", ");
    match names.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// The line, from 1, that holds a byte of a text.
pub(crate) fn line_at(text: &str, offset: usize) -> u32 {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count() as u32
}
