//! Runs the `harness` command in a process of its own, from an empty folder.
//!
//! This program holds the whole command, so it starts itself and needs no second build.

use std::ffi::OsStr;
use std::process::{Command, ExitCode};
use std::time::Instant;
use std::{env, fs};

use tempfile::TempDir;
use walkdir::WalkDir;

use crate::Result;

const ACT_AS_HARNESS: &str = "BENCHMARK_ACTS_AS_HARNESS";
const STATUS_FILE: &str = "status";

/// Does what the `harness` binary does, if this process was started for that.
pub(crate) fn act_as_harness() -> Option<ExitCode> {
    env::var_os(ACT_AS_HARNESS)?;
    let code = harness::Harness::new().main();
    let _ = fs::read("/proc/self/status").and_then(|status| fs::write(STATUS_FILE, status));
    Some(code)
}

/// A command that has ended and written its report.
pub(crate) struct Finished {
    /// From before the process starts until it is gone.
    pub(crate) seconds: f64,
    pub(crate) code: i32,
    folder: TempDir,
    printed: String,
}

/// Runs `harness WORDS... INPUTS...`.
pub(crate) fn harness(words: &str, inputs: &[&OsStr]) -> Result<Finished> {
    let folder = TempDir::new()?;
    let mut command = Command::new(env::current_exe()?);
    command.args(words.split(' ')).args(inputs).env(ACT_AS_HARNESS, "1").current_dir(&folder);
    let start = Instant::now();
    let output = command.output()?;
    let seconds = start.elapsed().as_secs_f64();
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let has_finished = words == "diff" || folder.path().join("reports/index.html").exists();
    match output.status.code().filter(|_| has_finished) {
        Some(code) => Ok(Finished { seconds, code, folder, printed }),
        None => Err(format!("`harness {words}` wrote no report\n{printed}").into()),
    }
}

impl Finished {
    /// A run that stopped early would look fast.
    pub(crate) fn judged(self) -> Result<Self> {
        if self.code > 1 {
            return Err(format!("`harness` exited with {}\n{}", self.code, self.printed).into());
        }
        Ok(self)
    }

    /// The most memory that it had resident, in bytes.
    pub(crate) fn peak_memory(&self) -> Result<f64> {
        let status = fs::read_to_string(self.folder.path().join(STATUS_FILE)).unwrap_or_default();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
        Ok(1024.0 * peak.ok_or("memory is measured on Linux only")?.trim().parse::<f64>()?)
    }

    /// In bytes.
    pub(crate) fn largest_plot(&self) -> Result<f64> {
        let mut sizes = Vec::new();
        for entry in WalkDir::new(&self.folder) {
            let entry = entry?;
            if entry.path().extension().is_some_and(|ending| ending == "svg") {
                sizes.push(entry.metadata()?.len());
            }
        }
        Ok(sizes.into_iter().max().ok_or("the report has no plot")? as f64)
    }
}
