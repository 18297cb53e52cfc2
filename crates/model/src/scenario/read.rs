//! Reading a scenario file: the parts that robots and boats share.

use std::path::{Path, PathBuf};

use super::field::{Fault, Field, Positive};
use super::format::{FORMAT, Header, ScenarioFile, ToleranceTable};
use super::{boat, robot};
use crate::diagnostic::{line_at, quoted};
use crate::files::folder_of;
use crate::limits::{MAX_INPUT_VALUES, MAX_STEPS};
use crate::toml_file::key_at;
use crate::{
    Clock, Diagnostic, Disk, Files, Scenario, Schedule, Subject, Tolerance, parse_toml, read_text,
};

impl Scenario {
    /// Reads a scenario file and the files that it names. Its name is the file's stem.
    ///
    /// # Errors
    /// If one of the files cannot be read, or has a key or a value that is unknown or impossible.
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        Self::read_with(path, &Disk)
    }

    /// Like [`Self::read`], from any source of files.
    ///
    /// # Errors
    /// As for [`Self::read`].
    pub fn read_with(path: &Path, files: &dyn Files) -> Result<Self, Diagnostic> {
        let text = read_text(path, files)?;
        let mut reader = Reader { path, text: &text, files, warnings: Vec::new() };
        reader.scenario().map_err(|refusal| match refusal {
            Refusal::Value(fault) => reader.place(fault),
            Refusal::Placed(fault) if fault.file.is_none() => fault.in_file(path),
            Refusal::Placed(fault) => fault,
        })
    }
}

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
    path: &'a Path,
    text: &'a str,
    pub files: &'a dyn Files,
    pub warnings: Vec<Diagnostic>,
}

impl Reader<'_> {
    fn scenario(&mut self) -> Result<Scenario, Refusal> {
        self.check_format()?;
        let file: ScenarioFile = parse_toml(self.text, self.path)?;
        let clock = self.clock(&file.duration, &file.timestep)?;
        let tolerance = tolerance(&file.tolerance.unwrap_or_default())?;
        let subject = match (file.robot, file.boat) {
            (Some(table), None) => Subject::Robot(robot::read(self, table, &file.gravity)?.into()),
            (None, Some(table)) => {
                if let Some(gravity) = &file.gravity {
                    self.warn(gravity.fault("has no effect on a boat", "remove it"));
                }
                Subject::Boat(boat::read(self, table, clock)?.into())
            }
            (Some(_), Some(_)) => {
                let message = "the scenario has both [robot] and [boat]";
                return Err(Diagnostic::new(message, "give each a file of its own").into());
            }
            (None, None) => {
                let fix = "add a [robot] table with `urdf = \"...\"`, or a [boat] table";
                return Err(Diagnostic::new("the scenario has nothing to move", fix).into());
            }
        };
        Ok(Scenario {
            name: self.path.file_stem().unwrap_or_default().to_string_lossy().into(),
            path: self.path.into(),
            description: file.description,
            clock,
            subject,
            tolerance,
            warnings: std::mem::take(&mut self.warnings),
        })
    }

    fn check_format(&self) -> Result<(), Refusal> {
        let Some(format) = parse_toml::<Header>(self.text, self.path)?.format else {
            return Ok(());
        };
        let fix = match *format.get_ref() {
            FORMAT => return Ok(()),
            0 => format!("write `format = {FORMAT}`"),
            _ => "the file is for a newer harness: upgrade".into(),
        };
        let predicate = format!("is {format}, but this version reads format {FORMAT}");
        Err(Fault { offset: format.span().start, predicate, fix }.into())
    }

    fn clock(
        &mut self,
        duration: &Field<Positive>,
        timestep: &Field<Positive>,
    ) -> Result<Clock, Fault> {
        let (seconds, step) = (duration.positive()?, timestep.positive()?);
        let exact = seconds / step;
        let steps = exact.round();
        if steps > MAX_STEPS as f64 {
            return Err(duration.fault(
                format!("is {exact:.3e} steps of {step:?} s, past the limit of {MAX_STEPS} steps"),
                "shorten the duration or lengthen the timestep",
            ));
        }
        if exact < 1.0 - 1e-9 {
            return Err(duration.fault(
                format!("is {seconds:?} s, less than one timestep of {step:?} s"),
                "lengthen the duration or shorten the timestep; both are in seconds",
            ));
        }
        let clock = Clock::new(step, steps as usize);
        if (exact - steps).abs() > 1e-6 {
            let rounded = clock.duration();
            self.warn(duration.fault(
                format!("is not a whole number of steps, and is rounded to {rounded:?} s"),
                "make it a multiple of the timestep",
            ));
        }
        Ok(clock)
    }

    pub(super) fn warn(&mut self, fault: Fault) {
        self.warnings.push(self.place(fault));
    }

    fn place(&self, Fault { offset, predicate, fix }: Fault) -> Diagnostic {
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

fn tolerance(table: &ToleranceTable) -> Result<Tolerance, Fault> {
    let given = |field: &Option<Field<Positive>>| field.as_ref().map(Field::positive).transpose();
    Ok(Tolerance {
        position: given(&table.position)?,
        velocity: given(&table.velocity)?,
        energy: given(&table.energy)?,
        energy_joules: given(&table.energy_joules)?,
    })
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
