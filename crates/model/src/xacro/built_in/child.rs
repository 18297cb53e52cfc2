//! Running xacro-rs in a child process, where its memory and its time can be capped.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, process};

use super::expand_here;
use crate::xacro::sources::Seen;
use crate::xacro::{Attempt, Failure, Job, Limit};
use crate::{Diagnostic, Scratch};

/// Set in the environment of a child that is to expand one file.
const WORKER_VARIABLE: &str = "HARNESS_XACRO_WORKER";

static ISOLATED: AtomicBool = AtomicBool::new(false);

/// Makes this program run the built-in xacro in child processes of itself. Call it first in `main`:
/// in such a child it does the work and never returns.
///
/// A xacro file is a program. Its macros and includes are always held to the limits, but only a
/// child process can hold its expressions to [`MAX_XACRO_BYTES`](crate::limits::MAX_XACRO_BYTES)
/// and [`MAX_XACRO_SECONDS`](crate::limits::MAX_XACRO_SECONDS). ROS's xacro always runs in one.
pub fn isolate_xacro() {
    if env::var_os(WORKER_VARIABLE).is_none() {
        return ISOLATED.store(true, Ordering::Relaxed);
    }
    cap_resources();
    let served = serde_json::from_reader(io::stdin().lock())
        .and_then(|(job, staging): (Job, PathBuf)| serde_json::to_vec(&expand_here(&job, &staging)))
        .map_err(io::Error::from)
        .and_then(|reply| io::stdout().write_all(&reply).and(io::stdout().flush()));
    process::exit(i32::from(served.is_err()));
}

fn cap_resources() {
    #[cfg(unix)]
    for (resource, most) in [
        (rlimit::Resource::DATA, crate::limits::MAX_XACRO_BYTES as u64),
        (rlimit::Resource::CPU, crate::limits::MAX_XACRO_SECONDS),
        (rlimit::Resource::CORE, 0),
    ] {
        // This fails only where a lower cap is in force already.
        let _ = resource.set(most, most);
    }
}

pub(in crate::xacro) fn expand(job: &Job) -> Attempt {
    let attempt = Scratch::new().and_then(|staging| match ISOLATED.load(Ordering::Relaxed) {
        true => expand_in_child(job, staging.path()),
        false => Ok(expand_here(job, staging.path())),
    });
    attempt.unwrap_or_else(|error| {
        let failure = match error.kind() {
            ErrorKind::TimedOut | ErrorKind::OutOfMemory => {
                Failure::Refused(Limit::Resources.fault())
            }
            _ => Failure::Unable(Diagnostic::new(
                format!("xacro cannot be expanded: {error}"),
                "check that the temporary folder can be written to",
            )),
        };
        Attempt { text: Err(failure), seen: Seen::default() }
    })
}

fn expand_in_child(job: &Job, staging: &Path) -> io::Result<Attempt> {
    let request = serde_json::to_vec(&(job, staging))?;
    let mut command = Command::new(env::current_exe()?);
    let output = crate::xacro::process::run(command.env(WORKER_VARIABLE, "1"), request)?;
    serde_json::from_slice(&output.stdout).map_err(|_| ErrorKind::OutOfMemory.into())
}
