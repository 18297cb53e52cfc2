//! Measures the harness beside the alternatives, and prints the figures of `docs/performance.md`.

mod bare_rapier;
mod commands;
mod diff;
mod program;
mod python;
mod reference;
mod robots;
mod scaling;
mod stepping;
mod table;
mod timing;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, ValueEnum};

use crate::robots::Robots;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Measures the harness beside the alternatives. A missed target shows in the table, not in the
/// exit code.
#[derive(Parser)]
struct Args {
    /// A folder of robots that holds ur5.urdf, solo12.urdf and unitree_g1.urdf
    robots: PathBuf,
    /// The sections to measure [default: all]
    #[arg(long, value_name = "SECTION,...", value_delimiter = ',')]
    only: Vec<Section>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Section {
    /// Forward dynamics against Pinocchio
    Dynamics,
    /// The reference motion against SciPy over Pinocchio
    Reference,
    /// Stepping and recording Rapier against a bare loop
    Rapier,
    /// Stepping and recording MuJoCo against a bare loop
    Mujoco,
    /// `check` against starting an engine and loading the robot
    Startup,
    /// `check` with a diagnosis against one that passes
    Diagnosis,
    /// `check` on the folder with two threads against one
    Threads,
    /// Ten times the links, the steps and the robots
    Scaling,
    /// Memory and plots of a million steps
    Memory,
    /// The time that everyday commands take
    Commands,
    /// `diff` of two humanoids, and of ten times the joints
    Diff,
}

fn main() -> ExitCode {
    if let Some(code) = program::act_as_harness() {
        return code;
    }
    let Args { robots, only } = Args::parse();
    let outcome = measure(&robots, if only.is_empty() { Section::value_variants() } else { &only });
    process_backend::kill_children();
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn measure(folder: &Path, sections: &[Section]) -> Result<()> {
    if cfg!(debug_assertions) {
        eprintln!("warning: this build is not the one that users get; add --release");
    }
    let robots = Robots::read(folder)?;
    println!("{}", table::HEADER);
    for section in sections {
        let rows = match section {
            Section::Dynamics => robots.each(reference::forward_dynamics),
            Section::Reference => robots.each(reference::motion),
            Section::Rapier => stepping::rapier(&robots),
            Section::Mujoco => robots.each(stepping::mujoco),
            Section::Startup => commands::startup(&robots),
            Section::Diagnosis => robots.each(commands::diagnosis),
            Section::Threads => commands::threads(&robots),
            Section::Scaling => scaling::tenfold(&robots),
            Section::Memory => scaling::million_steps(&robots),
            Section::Commands => commands::everyday(&robots),
            Section::Diff => diff::diff(&robots),
        };
        rows?.iter().for_each(|row| println!("{row}"));
    }
    Ok(())
}
