//! Whole commands, from the start of the process to the finished report.

use std::ffi::OsStr;

use crate::program::harness;
use crate::robots::{HUMANOID, Robot, Robots};
use crate::table::{self, Row, Target};
use crate::timing::{race, seconds};
use crate::{Result, python};

pub(crate) fn startup(robots: &Robots) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for engine in ["mujoco", "pybullet"] {
        rows.extend(robots.each(|robot| check_against_start(engine, robot))?);
    }
    Ok(rows)
}

fn check_against_start(engine: &str, robot: &Robot) -> Result<Row> {
    let file = robot.bare_file()?;
    let mut start = python::script(&python::with_engine(engine)?, &format!("{engine}_start.py"));
    start.arg(file.path());
    let words = format!("check --engine {engine}");
    let check = || Ok(harness(&words, &[robot.file.path.as_ref()])?.judged()?.seconds);
    let times = race(7, check, || seconds(|| python::succeed(&mut start)))?;
    let measurement = format!("`{words}` / starting it and loading the robot");
    Ok(Row::pair(&measurement, robot.name, times, Target::Cost(2.0)))
}

pub(crate) fn diagnosis(robot: &Robot) -> Result<Row> {
    let check = |engine: &str, code: i32| {
        let run = harness(&format!("check --engine {engine}"), &[robot.file.path.as_ref()])?;
        (run.code == code)
            .then_some(run.seconds)
            .ok_or(format!("{engine} gave {}", run.code).into())
    };
    let times = race(5, || check("rapier:stock", 1), || check("rapier", 0))?;
    let measurement = "`check` with a diagnosis, in stock Rapier / one that passes, in matched";
    Ok(Row::pair(measurement, robot.name, times, Target::Cost(2.5)))
}

/// A folder may hold robots that are refused, so any exit code will do.
pub(crate) fn threads(robots: &Robots) -> Result<Vec<Row>> {
    let check = |jobs: usize| {
        Ok(harness(&format!("check --jobs {jobs}"), &[robots.folder.as_ref()])?.seconds)
    };
    let times = race(2, || check(2), || check(1))?;
    let subject = format!("all {} robots", robots.files()?.len());
    Ok(vec![Row::pair("`check --jobs 2` / `--jobs 1`", &subject, times, Target::Speedup(1.7))])
}

pub(crate) fn everyday(robots: &Robots) -> Result<Vec<Row>> {
    let mut rows = vec![command("run", &[], "the built-in suite", None)?];
    rows.extend(robots.each(|robot| {
        let limit = (robot.name == HUMANOID).then_some(2.0);
        command("check --engine rapier", &[robot.file.path.as_ref()], robot.name, limit)
    })?);
    Ok(rows)
}

/// The faster of two runs. An exit code other than 0 is shown, since it changes the work done.
fn command(words: &str, inputs: &[&OsStr], subject: &str, limit: Option<f64>) -> Result<Row> {
    let (first, second) = (harness(words, inputs)?, harness(words, inputs)?);
    let first = if limit.is_some() { first.judged()? } else { first };
    let subject = match first.code {
        0 => subject.into(),
        code => format!("{subject} (exit code {code})"),
    };
    let time = first.seconds.min(second.seconds);
    Ok(Row::alone(&format!("`{words}`"), &subject, time, limit, table::time))
}
