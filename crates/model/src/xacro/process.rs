//! Child processes that are stopped once an expansion has had its time.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::process::{Child, Command, Output, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use crate::limits::{MAX_FILE_BYTES, MAX_XACRO_SECONDS};

/// Past this the reader hangs up, which ends the writer.
const MOST_OUTPUT: u64 = 2 * MAX_FILE_BYTES as u64;

/// A child that is killed when this is dropped.
struct Running {
    child: Child,
    deadline: Instant,
}

impl Running {
    fn start(command: &mut Command, errors: Stdio) -> io::Result<Self> {
        let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(errors).spawn()?;
        Ok(Self { child, deadline: Instant::now() + Duration::from_secs(MAX_XACRO_SECONDS) })
    }

    fn receive<T>(&self, from: &Receiver<T>) -> io::Result<T> {
        let left = self.deadline.saturating_duration_since(Instant::now());
        from.recv_timeout(left).map_err(|error| match error {
            RecvTimeoutError::Timeout => ErrorKind::TimedOut.into(),
            RecvTimeoutError::Disconnected => ErrorKind::UnexpectedEof.into(),
        })
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Both fail only if it is gone.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Runs a command to its end.
pub(super) fn run(command: &mut Command, input: Vec<u8>) -> io::Result<Output> {
    let mut running = Running::start(command, Stdio::piped())?;
    if let Some(mut stdin) = running.child.stdin.take() {
        thread::spawn(move || stdin.write_all(&input));
    }
    let streams = [drain(running.child.stdout.take()), drain(running.child.stderr.take())];
    let [stdout, stderr] = streams.map(|stream| running.receive(&stream));
    Ok(Output { stdout: stdout?, stderr: stderr?, status: running.child.wait()? })
}

fn drain(stream: Option<impl Read + Send + 'static>) -> Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        let _ = stream.map(|it| it.take(MOST_OUTPUT).read_to_end(&mut bytes));
        sender.send(bytes)
    });
    receiver
}

/// A child that asks in lines, and waits for each answer.
pub(super) struct Dialogue {
    running: Running,
    lines: Receiver<String>,
}

impl Dialogue {
    pub(super) fn start(command: &mut Command) -> io::Result<Self> {
        let mut running = Running::start(command, Stdio::null())?;
        let stdout = running.child.stdout.take().ok_or(ErrorKind::BrokenPipe)?;
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            let lines = BufReader::new(stdout.take(MOST_OUTPUT)).lines();
            lines.map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Ok(Self { running, lines })
    }

    pub(super) fn hear(&self) -> io::Result<String> {
        self.running.receive(&self.lines)
    }

    pub(super) fn say(&mut self, line: &serde_json::Value) -> io::Result<()> {
        let stdin = self.running.child.stdin.as_mut().ok_or(ErrorKind::BrokenPipe)?;
        stdin.write_all(format!("{line}\n").as_bytes())
    }
}
