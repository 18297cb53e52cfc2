//! The scenario files that `check` leaves in its output folder, for a user to rerun or edit.
//!
//! Each names its robot by a relative path, which survives a move of the whole project.

use std::path::{Path, PathBuf};

use judge::Trial;
use model::Diagnostic;
use report::ReportFolder;
use results::record::ScenarioRecord;

use crate::item::{self, real};

/// An output folder, and a file's path within it.
type Place<'a> = (&'a Path, &'a str);

/// The output folder that is being written, and where it is.
pub(crate) struct Output<'a> {
    pub(crate) folder: ReportFolder,
    pub(crate) path: &'a Path,
}

impl Output<'_> {
    /// Writes a trial's motions, and notes their files in its record.
    pub(crate) fn save(
        &self,
        trial: &Trial,
        record: &mut ScenarioRecord,
    ) -> Result<(), Diagnostic> {
        for (reference, motion) in trial.motions().iter().zip(&mut record.motions) {
            let scenario = reference.experiment().scenario();
            let file = self.file_for(&record.name, &motion.name);
            let robot = seen_from((self.path, &file), &scenario.path);
            self.folder.write(&file, scenario.to_toml(&robot))?;
            motion.scenario_file = Some(file);
        }
        Ok(())
    }

    /// Brings a record's files over from another output folder.
    pub(crate) fn carry(&self, record: &mut ScenarioRecord, from: &Path) -> Result<(), Diagnostic> {
        for motion in &mut record.motions {
            let Some(old) = motion.scenario_file.take() else { continue };
            let Ok(bytes) = report::read_file(from, &old) else { continue };
            let file = self.file_for(&record.name, &motion.name);
            let text = moved(&String::from_utf8_lossy(&bytes), (from, &old), (self.path, &file));
            self.folder.write(&file, text)?;
            motion.scenario_file = Some(file);
        }
        Ok(())
    }

    fn file_for(&self, robot: &str, motion: &str) -> String {
        self.folder.path_for(&format!("{robot}.{motion}"), "toml")
    }
}

/// A saved scenario's text for a new place, from which it still finds its robot.
fn moved(text: &str, old: Place<'_>, new: Place<'_>) -> String {
    let relocate = |line: &str| {
        let mut entry = line.parse::<toml::Table>().ok()?.into_iter();
        let (key, written) = entry.find(|(key, _)| key == "urdf" || key == "file")?;
        let robot = folder_of(old).join(written.as_str()?);
        let path = robot.exists().then(|| seen_from(new, &robot))?;
        Some(format!("{key} = {}\n", toml::Value::from(path.to_str()?)))
    };
    text.split_inclusive('\n').map(|line| relocate(line).unwrap_or_else(|| line.into())).collect()
}

fn seen_from(place: Place<'_>, robot: &Path) -> PathBuf {
    let robot = real(item::folder_of(robot)).join(robot.file_name().unwrap_or_default());
    pathdiff::diff_paths(&robot, folder_of(place)).unwrap_or(robot)
}

fn folder_of((out, file): Place<'_>) -> PathBuf {
    real(out).join(Path::new(file).parent().unwrap_or(Path::new("")))
}
