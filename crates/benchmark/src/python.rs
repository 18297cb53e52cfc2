//! The other sides that are written in Python.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::{env, fs, io};

use serde::de::DeserializeOwned;

use crate::Result;

const SCRIPTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/python");

/// A Python with Pinocchio and SciPy, which is set up beside this program the first time.
pub(crate) fn with_pinocchio() -> Result<PathBuf> {
    let folder = env::current_exe()?.with_file_name("benchmark-python");
    let (python, receipt) = (folder.join("bin/python"), folder.join("requirements.txt"));
    let pins = Path::new(SCRIPTS).join("requirements.txt");
    if !python.exists() || fs::read(&receipt).ok() != Some(fs::read(&pins)?) {
        eprintln!("installing Pinocchio and SciPy in {}", folder.display());
        succeed(Command::new("python3").args(["-m", "venv", "--clear"]).arg(&folder))?;
        let mut install = Command::new(&python);
        succeed(install.args(["-m", "pip", "install", "-r"]).arg(&pins).stdout(io::stderr()))?;
        fs::copy(pins, receipt)?;
    }
    Ok(python)
}

/// The very Python that the harness runs an engine in, installed if need be.
pub(crate) fn with_engine(name: &str) -> Result<PathBuf> {
    Ok(process_backend::install(name, &mut |line| eprintln!("{line}"))?)
}

/// Runs one of our scripts. NumPy starts faster without threads, and none of them has use for any.
pub(crate) fn script(python: &Path, name: &str) -> Command {
    let mut command = Command::new(python);
    command.arg(Path::new(SCRIPTS).join(name)).env("OPENBLAS_NUM_THREADS", "1");
    command
}

/// Runs a command to its end. What it prints to a pipe is shown only if it fails.
pub(crate) fn succeed(command: &mut Command) -> Result<()> {
    let output = command.output().map_err(|error| format!("cannot run {command:?}: {error}"))?;
    if output.status.success() {
        return Ok(());
    }
    Err(format!("{command:?} failed\n{}", String::from_utf8_lossy(&output.stderr)).into())
}

/// A script that stays up between rounds and times itself, so that it pays nothing for being asked.
pub(crate) struct Rival {
    child: Child,
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
}

impl Rival {
    /// Hands a script its job, and gives its answer, before any round is timed.
    pub(crate) fn start<T: DeserializeOwned>(
        mut script: Command,
        job: &serde_json::Value,
    ) -> Result<(Self, T)> {
        let mut child = script.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let requests = child.stdin.take().expect("it is piped");
        let replies = BufReader::new(child.stdout.take().expect("it is piped"));
        let mut rival = Self { child, requests, replies };
        let answer = rival.ask(&job.to_string())?;
        Ok((rival, answer))
    }

    /// The time of one more round, in s.
    pub(crate) fn round(&mut self) -> Result<f64> {
        self.ask("")
    }

    fn ask<T: DeserializeOwned>(&mut self, request: &str) -> Result<T> {
        writeln!(self.requests, "{request}")?;
        let mut reply = String::new();
        if self.replies.read_line(&mut reply)? == 0 {
            return Err("a Python script stopped; it gives its reason above".into());
        }
        Ok(serde_json::from_str(&reply)?)
    }
}

impl Drop for Rival {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
