//! What ten times the size costs.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use model::RobotFile;
use serde_json::json;
use tempfile::NamedTempFile;

use crate::Result;
use crate::program::{Finished, harness};
use crate::reference::Calls;
use crate::robots::Robots;
use crate::table::{self, Row, Target};
use crate::timing::race;

/// Ten times the time, and a fifth more for caches and noise. Quadratic growth would give 100.
const LINEAR: Target = Target::Cost(12.0);

const PENDULUM: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../urdf/pendulum.urdf");

pub(crate) fn tenfold(robots: &Robots) -> Result<Vec<Row>> {
    let (mut long, mut short) =
        (Calls::new(&chain(300, 1)?.mechanism), Calls::new(&chain(30, 1)?.mechanism));
    let links = race(10, || long.round(), || short.round())?;
    let swing = |steps| Ok(run(Path::new(PENDULUM), steps, 0.001)?.seconds);
    let steps = race(2, || swing(1_000_000), || swing(100_000))?;
    let arm = &robots.arm;
    let copies = race(1, || check_copies(&arm.file, 500), || check_copies(&arm.file, 50))?;
    Ok(vec![
        Row::pair("Forward dynamics, 300 links / 30", "a chain", links, LINEAR),
        Row::pair("`run`, 1,000,000 steps / 100,000", "a pendulum", steps, LINEAR),
        Row::pair("`check --engine rapier`, 500 robots / 50", arm.name, copies, LINEAR),
    ])
}

pub(crate) fn million_steps(robots: &Robots) -> Result<Vec<Row>> {
    let arm = &robots.arm;
    let mut rows = Vec::new();
    for (name, file, timestep) in
        [("a pendulum", Path::new(PENDULUM), 0.001), (arm.name, &arm.file.path, 1e-5)]
    {
        let finished = run(file, 1_000_000, timestep)?;
        let row = |what: &str, bytes, limit| {
            Row::alone(&format!("`run`, 1,000,000 steps: {what}"), name, bytes, limit, table::size)
        };
        rows.push(row("peak memory", finished.peak_memory()?, Some(200e6)));
        rows.push(row("largest plot", finished.largest_plot()?, None));
    }
    Ok(rows)
}

/// Judges Rapier on a robot that is let go with every joint at 2 rad.
fn run(file: &Path, steps: u32, timestep: f64) -> Result<Finished> {
    // A string in JSON is one in TOML too.
    let mut text = format!(
        "duration = {}\ntimestep = {timestep}\n[robot]\nurdf = {}\n",
        f64::from(steps) * timestep,
        json!(file)
    );
    for joint in RobotFile::read(file)?.mechanism.joints().iter() {
        writeln!(text, "joints.{}.position = 2.0", json!(joint.name))?;
    }
    let scenario = NamedTempFile::with_suffix(".toml")?;
    fs::write(&scenario, text)?;
    harness("run", &[scenario.path().as_ref()])?.judged()
}

fn check_copies(file: &RobotFile, count: usize) -> Result<f64> {
    let folder = tempfile::Builder::new().prefix("robots").tempdir()?;
    for index in 0..count {
        fs::write(folder.path().join(format!("{index}.urdf")), &file.text)?;
    }
    Ok(harness("check --engine rapier", &[folder.path().as_ref()])?.judged()?.seconds)
}

/// Limbs of links on hinges, each link turned against the last so that no axis is special.
pub(crate) fn chain(links: usize, limbs: usize) -> Result<RobotFile> {
    let mut text = String::from(r#"<robot name="chain"><link name="0"/>"#);
    for (last, child) in (0..links * limbs).zip(1..) {
        let (parent, x) =
            if last % links == 0 { (0, (last / links) as f64 / 10.0) } else { (last, 0.0) };
        write!(
            text,
            r#"<link name="{child}"><inertial><origin xyz="0.01 0.02 0.05"/><mass value="1"/>
            <inertia ixx="0.004" iyy="0.003" izz="0.002" ixy="0" ixz="0" iyz="0"/></inertial></link>
            <joint name="{child}" type="continuous"><parent link="{parent}"/><child link="{child}"/>
            <origin xyz="{x} 0 0.1" rpy="0.3 0.5 0.7"/><axis xyz="0 1 0"/></joint>"#
        )?;
    }
    Ok(RobotFile::parse(&(text + "</robot>"), Path::new("chain.urdf"))?)
}
