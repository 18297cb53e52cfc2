//! Reading a scenario file: the parts that robots and boats share.

use std::path::Path;

use super::field::{Fault, Field, Positive};
use super::format::{FORMAT, Header, ScenarioFile, ToleranceTable};
use super::reader::{Reader, Refusal};
use super::{Scenario, Subject, Tolerance, boat, robot};
use crate::limits::MAX_STEPS;
use crate::{Clock, Diagnostic, Disk, Files, parse_toml, read_text};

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
            Refusal::Placed(fault) => fault.or_in_file(path),
        })
    }
}

impl Reader<'_> {
    fn scenario(&mut self) -> Result<Scenario, Refusal> {
        self.check_format()?;
        let file: ScenarioFile = parse_toml(self.text, self.path)?;
        let clock = self.clock(&file.duration, &file.timestep)?;
        let tolerance = tolerance(&file.tolerance.unwrap_or_default())?;
        let subject = match (file.robot, file.boat) {
            (Some(table), None) => {
                Subject::Robot(robot::read(self, table, &file.gravity, clock)?.into())
            }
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
                let fix = "add a [robot] table with `file = \"...\"`, or a [boat] table";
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
}

fn tolerance(table: &ToleranceTable) -> Result<Tolerance, Fault> {
    let given = |field: &Option<Field<Positive>>| field.as_ref().map(Field::positive).transpose();
    let model = table.model.as_ref().map(|field| {
        let share = field.positive()?;
        Tolerance::checked_model(share).map_err(|fix| field.fault(format!("is {share:?}"), fix))
    });
    Ok(Tolerance {
        model: model.transpose()?,
        position: given(&table.position)?,
        velocity: given(&table.velocity)?,
        energy: given(&table.energy)?,
        energy_joules: given(&table.energy_joules)?,
    })
}
