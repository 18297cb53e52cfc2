//! One running adapter: a line goes in and a line comes back, within limits of time and size.

use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::net::Shutdown;
use std::process::{self, Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use crate::group::Group;
use crate::notice::Progress;
use crate::protocol::parse_progress;
use crate::socket::{self, Socket};
use crate::tail::Tail;

/// The longest reply, and the most that an adapter may print while it works on one request.
pub(crate) const MAX_MEBIBYTES: usize = 64;
const MAX_BYTES: usize = MAX_MEBIBYTES << 20;
/// The most that may come on standard output before the first reply.
const MAX_BANNER_BYTES: usize = 1 << 20;
/// How long a read or a write blocks before the child's health is looked at.
const PULSE: Duration = Duration::from_millis(50);

/// Why no line came back.
#[derive(Debug)]
pub(crate) enum Silence {
    Ended(ExitStatus),
    ClosedStream,
    TimedOut,
    FloodedOutput,
    FloodedErrors,
}

pub(crate) struct Child {
    /// `None` for an adapter that was running already, and only lends its socket.
    spawned: Option<Spawned>,
    // Sockets, because the standard library gives pipes no timeouts.
    requests: Socket,
    replies: BufReader<Socket>,
    line: Vec<u8>,
    has_replied: bool,
}

struct Spawned {
    process: process::Child,
    group: Group,
    errors: Tail,
}

/// What one exchange may use up.
struct Budget<'a, 'b> {
    start: Instant,
    timeout: Duration,
    printed_before: usize,
    progress: &'a mut Progress<'b>,
}

impl Child {
    pub(crate) fn spawn(group: Group, mut command: Command) -> io::Result<Self> {
        let (requests, stdin) = socket::pair()?;
        let (replies, stdout) = socket::pair()?;
        let (errors, stderr) = io::pipe()?;
        command.stdin(stdin).stdout(stdout);
        // Python then unbuffers C's printing too, which a kill would otherwise lose.
        command.stderr(Stdio::from(stderr)).env("PYTHONUNBUFFERED", "1");
        let mut child = Self::over(requests, replies)?;
        child.spawned =
            Some(Spawned { errors: Tail::follow(errors)?, process: group.spawn(command)?, group });
        Ok(child)
    }

    pub(crate) fn over(requests: Socket, replies: Socket) -> io::Result<Self> {
        requests.set_write_timeout(Some(PULSE))?;
        replies.set_read_timeout(Some(PULSE))?;
        let replies = BufReader::with_capacity(1 << 16, replies);
        Ok(Self { spawned: None, requests, replies, line: Vec::new(), has_replied: false })
    }

    /// Sends a line and waits for the one that answers it.
    pub(crate) fn exchange(
        &mut self,
        request: &[u8],
        timeout: Duration,
        progress: &mut Progress<'_>,
    ) -> Result<&[u8], Silence> {
        let (start, printed_before) = (Instant::now(), self.printed());
        let mut budget = Budget { start, timeout, printed_before, progress };
        self.write(request, &mut budget)?;
        let mut banner_bytes = 0;
        loop {
            self.read_line(&mut budget)?;
            if let Some(doing) = parse_progress(&self.line) {
                budget.progress.set(doing);
                self.check_budget(&mut budget)?;
                continue;
            }
            if self.has_replied || self.line.trim_ascii_start().starts_with(b"{") {
                self.has_replied = true;
                return Ok(&self.line);
            }
            // Engines greet when they are imported, before an adapter can take the stream over.
            self.spawned.iter().for_each(|it| it.errors.add(&self.line));
            banner_bytes += self.line.len();
            if banner_bytes > MAX_BANNER_BYTES {
                return Err(Silence::FloodedOutput);
            }
        }
    }

    fn write(&mut self, mut rest: &[u8], budget: &mut Budget<'_, '_>) -> Result<(), Silence> {
        while !rest.is_empty() {
            match self.requests.write(rest) {
                Ok(length) => rest = &rest[length..],
                Err(error) if is_pause(&error) => self.check_alive()?,
                // What it wrote before it stopped reading says more than a broken pipe does.
                Err(_) => break,
            }
            if !rest.is_empty() {
                self.check_budget(budget)?;
            }
        }
        Ok(())
    }

    fn read_line(&mut self, budget: &mut Budget<'_, '_>) -> Result<(), Silence> {
        self.line.clear();
        loop {
            match self.replies.fill_buf() {
                Ok(mut arrived @ [_, ..]) => {
                    let length = arrived.read_until(b'\n', &mut self.line).unwrap_or_default();
                    self.replies.consume(length);
                }
                Err(error) if is_pause(&error) => self.check_alive()?,
                Ok([]) | Err(_) => return Err(self.why_closed()),
            }
            if self.line.len() > MAX_BYTES {
                return Err(Silence::FloodedOutput);
            }
            if self.line.ends_with(b"\n") && self.has_replied {
                return Ok(());
            }
            self.check_budget(budget)?;
            if self.line.ends_with(b"\n") {
                return Ok(());
            }
        }
    }

    fn printed(&self) -> usize {
        self.spawned.as_ref().map_or(0, |it| it.errors.total())
    }

    fn check_budget(&self, budget: &mut Budget<'_, '_>) -> Result<(), Silence> {
        budget.progress.mention_if_due();
        if self.printed() - budget.printed_before > MAX_BYTES {
            Err(Silence::FloodedErrors)
        } else if budget.start.elapsed() > budget.timeout {
            Err(Silence::TimedOut)
        } else {
            Ok(())
        }
    }

    /// A child's own children can hold its streams open after it has died.
    pub(crate) fn check_alive(&mut self) -> Result<(), Silence> {
        let status = self.spawned.as_mut().and_then(|it| it.process.try_wait().ok().flatten());
        status.map_or(Ok(()), |status| Err(Silence::Ended(status)))
    }

    /// A dying process closes its streams a moment before its status can be had.
    fn why_closed(&mut self) -> Silence {
        for _ in 0..200 {
            if let Err(ended) = self.check_alive() {
                return ended;
            }
            thread::sleep(Duration::from_millis(5));
        }
        Silence::ClosedStream
    }

    pub(crate) fn forget_printing(&self) {
        self.spawned.iter().for_each(|it| it.errors.clear());
    }

    /// Ends its input, which asks it to exit.
    pub(crate) fn dismiss(&self) {
        // This fails only if it is gone.
        let _ = self.requests.shutdown(Shutdown::Write);
    }

    /// Whether there is nothing left to wait for.
    pub(crate) fn has_ended(&mut self) -> bool {
        self.spawned.is_none() || self.check_alive().is_err()
    }

    /// Kills it, and gives the end of its standard error.
    pub(crate) fn last_words(&mut self) -> String {
        let Some(spawned) = &mut self.spawned else { return String::new() };
        spawned.kill();
        spawned.errors.last_lines()
    }
}

impl Spawned {
    fn kill(&mut self) {
        // Directly too, in case it has left the group. Both calls fail only if it is gone.
        let _ = self.process.kill();
        self.group.kill();
        let _ = self.process.wait();
    }
}

impl Drop for Spawned {
    fn drop(&mut self) {
        self.kill();
    }
}

fn is_pause(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted)
}
