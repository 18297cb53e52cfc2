//! What the readers of a scenario's tables share: placing faults, following paths, merging inputs.

use std::path::{Path, PathBuf};

use toml::Spanned;

use super::field::{Fault, Field};
use crate::diagnostic::{line_at, listed, quoted};
use crate::files::folder_of;
use crate::limits::MAX_INPUT_VALUES;
use crate::toml_file::key_at;
use crate::{Diagnostic, Files, Schedule, nearest, read_text};

pub(super) enum Refusal {
    /// Of one value in the scenario file.
    Value(Fault),
    /// Of the scenario as a whole, or of another file.
    Placed(Diagnostic),
}

impl From<Fault> for Refusal {
    fn from(fault: Fault) -> Self {
        Self::Value(fault)
    }
}

impl From<Diagnostic> for Refusal {
    fn from(fault: Diagnostic) -> Self {
        Self::Placed(fault)
    }
}

pub(super) struct Reader<'a> {
    pub path: &'a Path,
    pub text: &'a str,
    pub files: &'a dyn Files,
    pub warnings: Vec<Diagnostic>,
}

impl Reader<'_> {
    pub(super) fn warn(&mut self, fault: Fault) {
        self.warnings.push(self.place(fault));
    }

    pub(super) fn place(&self, Fault { offset, predicate, fix }: Fault) -> Diagnostic {
        let key = key_at(self.text, offset).map_or("this value".into(), |key| quoted(&key));
        Diagnostic::new(format!("{key} {predicate}"), fix)
            .in_file(self.path)
            .at_line(line_at(self.text, offset))
    }

    /// Reads the file that a value names. One that cannot be opened is that value's fault.
    pub(super) fn follow<Form, T>(
        &self,
        field: &Field<Form>,
        read: impl FnOnce(&Path) -> Result<T, Diagnostic>,
    ) -> Result<(PathBuf, T), Refusal> {
        let path = folder_of(self.path).join(field.text()?.replace('\\', "/"));
        match read(&path) {
            Ok(content) => Ok((path, content)),
            Err(fault) => Err(match read_text(&path, self.files) {
                Ok(_) => fault.into(),
                Err(Diagnostic { message, fix, .. }) => {
                    let fix = format!("{fix} (a path here starts from the scenario's folder)");
                    field.fault(format!("names {}, but {message}", path.display()), fix).into()
                }
            }),
        }
    }
}

/// The fault of a table that is named for no `part` of the robot.
pub(super) fn unknown<'a>(
    name: &Spanned<String>,
    part: &str,
    known: impl Iterator<Item = &'a str> + Clone,
) -> Fault {
    let fix = match nearest(name.get_ref(), known.clone()) {
        Some(meant) => format!("did you mean {}?", quoted(meant)),
        None if known.clone().next().is_none() => format!("remove it: the robot has no {part}s"),
        None => format!("the {part}s are {}", listed(known)),
    };
    Fault { offset: name.span().start, predicate: format!("names no {part} of the robot"), fix }
}

/// The times at which a schedule changes, and zero.
pub(super) fn times<T>(schedule: &Schedule<T>) -> impl Iterator<Item = f64> {
    schedule.rows().iter().map(|row| row.0)
}

/// One schedule of `width` inputs, which changes at each of the times.
pub(super) fn merge<T>(
    times: impl Iterator<Item = f64>,
    width: usize,
    at: impl Fn(f64) -> T,
) -> Result<Schedule<T>, Diagnostic> {
    let mut times: Vec<f64> = times.collect();
    times.sort_by(f64::total_cmp);
    times.dedup();
    let fits = times.len().saturating_mul(width) <= MAX_INPUT_VALUES;
    let rows = fits.then(|| times.iter().map(|&time| (time, at(time))).collect());
    rows.and_then(Schedule::from_rows).ok_or_else(|| {
        let changes = times.len();
        Diagnostic::new(
            format!(
                "{width} inputs at {changes} times pass the limit of {MAX_INPUT_VALUES} values"
            ),
            "give fewer rows, or the same times to every input",
        )
    })
}
