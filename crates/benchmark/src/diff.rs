//! `diff`, from the start of the process to its verdict.

use std::fs;

use model::RobotFile;
use tempfile::NamedTempFile;

use crate::Result;
use crate::program::harness;
use crate::robots::Robots;
use crate::scaling::chain;
use crate::table::{self, Row, Target};
use crate::timing::race;

const QUADRATIC: Target = Target::Cost(100.0);

pub(crate) fn diff(robots: &Robots) -> Result<Vec<Row>> {
    let humanoid = &robots.humanoid;
    let times =
        (0..5).map(|_| against_a_heavier_copy(&humanoid.file)).collect::<Result<Vec<_>>>()?;
    let time = times.into_iter().fold(f64::INFINITY, f64::min);
    let mut rows = vec![Row::alone("`diff`", humanoid.name, time, Some(0.3), table::time)];
    for (subject, limbs) in [("a chain", [1, 1]), ("equal limbs of 6 joints", [50, 5])] {
        let (large, small) = (chain(300 / limbs[0], limbs[0])?, chain(30 / limbs[1], limbs[1])?);
        let times = race(3, || against_a_heavier_copy(&large), || against_a_heavier_copy(&small))?;
        rows.push(Row::pair("`diff`, 300 joints / 30", subject, times, QUADRATIC));
    }
    Ok(rows)
}

/// The copy has no name in common, and each of its bodies differs.
fn against_a_heavier_copy(robot: &RobotFile) -> Result<f64> {
    let copy = robot.mechanism.edited(|parts| {
        parts
            .joints_mut()
            .iter_mut()
            .zip(0..)
            .for_each(|(joint, at)| joint.name = format!("axis {at} of B"));
        parts
            .links_mut()
            .iter_mut()
            .flat_map(|link| &mut link.inertial)
            .for_each(|it| it.mass *= 1.1);
    });
    let files = [NamedTempFile::with_suffix(".urdf")?, NamedTempFile::with_suffix(".urdf")?];
    fs::write(&files[0], &robot.text)?;
    fs::write(&files[1], RobotFile::from(copy).text)?;
    match harness("diff", &files.each_ref().map(|file| file.path().as_ref()))? {
        finished if finished.code == 1 => Ok(finished.seconds),
        finished => Err(format!("`diff` ended with {}", finished.code).into()),
    }
}
