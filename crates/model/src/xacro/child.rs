//! Running an expansion in a child process, where its memory and its time can be capped.

use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;
use std::process::{self, Command, Output, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{env, thread};

use super::expand::{Expansion, Job};
use super::meter::Failure;
use crate::Diagnostic;
use crate::limits::{MAX_FILE_BYTES, MAX_XACRO_BYTES, MAX_XACRO_SECONDS};

/// Set in the environment of a child that is to expand one file.
const WORKER_VARIABLE: &str = "HARNESS_XACRO_WORKER";

static ISOLATED: AtomicBool = AtomicBool::new(false);

/// Makes this program expand xacro in child processes of itself. Call it first in `main`: in such
/// a child it does the work and never returns.
///
/// A xacro file is a program. Its macros and includes are always held to the limits, but only a
/// child process can hold its expressions to [`MAX_XACRO_BYTES`] and [`MAX_XACRO_SECONDS`].
pub fn isolate_xacro() {
    if env::var_os(WORKER_VARIABLE).is_none() {
        return ISOLATED.store(true, Ordering::Relaxed);
    }
    cap_resources();
    let served = serde_json::from_reader(io::stdin().lock())
        .and_then(|job: Job| serde_json::to_vec(&job.run()))
        .map_err(io::Error::from)
        .and_then(|reply| io::stdout().write_all(&reply).and(io::stdout().flush()));
    process::exit(i32::from(served.is_err()));
}

fn cap_resources() {
    #[cfg(unix)]
    for (resource, most) in [
        (rlimit::Resource::DATA, MAX_XACRO_BYTES as u64),
        (rlimit::Resource::CPU, MAX_XACRO_SECONDS),
        (rlimit::Resource::CORE, 0),
    ] {
        // This fails only where a lower cap is in force already.
        let _ = resource.set(most, most);
    }
}

pub(super) fn expand(
    text: &str,
    path: &Path,
    arguments: &[(String, String)],
) -> Result<Expansion, Failure> {
    let unable = |error: io::Error| {
        let fix = "check that the temporary folder can be written to";
        let fault = Diagnostic::new(format!("xacro cannot be expanded: {error}"), fix);
        Failure::Unable(fault.in_file(path))
    };
    let staging = crate::Scratch::new().map_err(unable)?;
    let job = Job {
        text: text.into(),
        path: path.into(),
        arguments: arguments.to_vec(),
        staging: staging.path().into(),
    };
    if !ISOLATED.load(Ordering::Relaxed) {
        return job.run();
    }
    let request = serde_json::to_vec(&job).map_err(|error| unable(error.into()))?;
    let mut command = Command::new(env::current_exe().map_err(unable)?);
    let reply = match run(command.env(WORKER_VARIABLE, "1"), request) {
        Ok(output) => serde_json::from_slice(&output.stdout).ok(),
        Err(error) if error.kind() == ErrorKind::TimedOut => None,
        Err(error) => return Err(unable(error)),
    };
    reply.unwrap_or_else(|| {
        let message = format!(
            "the xacro expands past the limit of {} MiB of memory or {MAX_XACRO_SECONDS} s",
            MAX_XACRO_BYTES >> 20
        );
        let fix = "look for a property, a block or an expression that repeats or calls itself";
        Err(Failure::Refused(Diagnostic::new(message, fix).in_file(path)))
    })
}

/// Runs a command to its end, and stops it if it takes too long.
pub(super) fn run(command: &mut Command, input: Vec<u8>) -> io::Result<Output> {
    let deadline = Instant::now() + Duration::from_secs(MAX_XACRO_SECONDS);
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn()?;
    if let Some(mut stdin) = child.stdin.take() {
        thread::spawn(move || stdin.write_all(&input));
    }
    let streams = [drain(child.stdout.take()), drain(child.stderr.take())];
    let left = || deadline.saturating_duration_since(Instant::now());
    match streams.map(|stream| stream.recv_timeout(left())) {
        [Ok(stdout), Ok(stderr)] => Ok(Output { status: child.wait()?, stdout, stderr }),
        _ => {
            child.kill()?;
            child.wait()?;
            Err(ErrorKind::TimedOut.into())
        }
    }
}

/// Reads a stream on a thread of its own. Past the size limit it hangs up, which ends the writer.
fn drain(stream: Option<impl Read + Send + 'static>) -> Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        let _ = stream.map(|it| it.take(2 * MAX_FILE_BYTES as u64).read_to_end(&mut bytes));
        sender.send(bytes)
    });
    receiver
}
