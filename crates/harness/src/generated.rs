//! The scenario files that `check` leaves in its output folder, for a user to rerun or edit.
//!
//! Each names its robot by a relative path, which survives a move of the whole project.

use std::path::{Path, PathBuf};

use model::Diagnostic;
use report::ReportFolder;
use results::ScenarioRecord;

use crate::judge::Trial;

/// An output folder, and a file's path within it.
type Place<'a> = (&'a Path, &'a str);

/// Where a motion's file goes, within the output folder.
pub(crate) fn path(folder: &ReportFolder, robot: &str, motion: &str) -> String {
    folder.path_for(&format!("{robot}.{motion}"), "toml")
}

/// Writes a trial's motions, and notes their files in its record. `out` is where `folder` is.
pub(crate) fn save(
    trial: &Trial,
    record: &mut ScenarioRecord,
    folder: &ReportFolder,
    out: &Path,
) -> Result<(), Diagnostic> {
    for (standard, motion) in trial.motions.iter().zip(&mut record.motions) {
        let experiment = standard.experiment();
        let file = path(folder, &record.name, &motion.name);
        let urdf = seen_from((out, &file), &experiment.urdf.path);
        folder.write(&file, experiment.scenario.to_toml(&urdf))?;
        motion.scenario_file = Some(file);
    }
    Ok(())
}

/// A saved scenario's text for a new place, from which it still finds its robot.
pub(crate) fn moved(text: &str, old: Place<'_>, new: Place<'_>) -> String {
    let relocate = |line: &str| {
        let written = line.parse::<toml::Table>().ok()?.remove("urdf")?;
        let robot = folder_of(old).join(written.as_str()?);
        let path = robot.exists().then(|| seen_from(new, &robot))?;
        Some(format!("urdf = {}\n", toml::Value::from(path.to_str()?)))
    };
    text.split_inclusive('\n').map(|line| relocate(line).unwrap_or_else(|| line.into())).collect()
}

fn seen_from(place: Place<'_>, robot: &Path) -> PathBuf {
    let folder = robot.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let robot = real(folder).join(robot.file_name().unwrap_or_default());
    pathdiff::diff_paths(&robot, folder_of(place)).unwrap_or(robot)
}

fn folder_of((out, file): Place<'_>) -> PathBuf {
    real(out).join(Path::new(file).parent().unwrap_or(Path::new("")))
}

fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}
