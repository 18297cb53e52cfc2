//! Process groups that cannot outlive this process.

use std::io;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use model::Scratch;

/// Leads the group, and waits on a pipe that only this process holds open. The kernel closes the
/// pipe however this process ends, so the group is killed even when no code of ours gets to run.
const WATCHDOG: &str = r#"trap '' HUP INT TERM; read -r _; rm -rf -- "$1"; kill -s KILL 0"#;

static WATCHDOGS: Mutex<Vec<Weak<Mutex<Child>>>> = Mutex::new(Vec::new());

/// Kills every adapter and installer that this process has started, with whatever they started.
///
/// They end with this process in any case. Call this to have them gone before it exits.
pub fn kill_children() {
    let watchdogs = WATCHDOGS.lock().unwrap_or_else(PoisonError::into_inner);
    watchdogs.iter().filter_map(Weak::upgrade).for_each(|watchdog| release(&watchdog));
}

fn release(watchdog: &Mutex<Child>) {
    // Waiting closes the pipe first. It fails only if the watchdog is gone already.
    let _ = watchdog.lock().unwrap_or_else(PoisonError::into_inner).wait();
}

fn start_watchdog(scratch: &Path) -> io::Result<Child> {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", WATCHDOG, "harness-watchdog"]).arg(scratch).env("PATH", "/usr/bin:/bin");
    in_group(command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()), 0).spawn()
}

/// The group 0 is a new one.
fn in_group(command: &mut Command, _id: i32) -> &mut Command {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, _id);
    command
}

/// A process group with a scratch folder. Dropping it kills the one and removes the other.
pub(crate) struct Group {
    watchdog: Arc<Mutex<Child>>,
    id: i32,
    scratch: Scratch,
}

impl Group {
    pub(crate) fn new() -> io::Result<Self> {
        let scratch = Scratch::new()?;
        let watchdog = start_watchdog(scratch.path())?;
        let id = watchdog.id().cast_signed();
        let watchdog = Arc::new(Mutex::new(watchdog));
        let mut watchdogs = WATCHDOGS.lock().unwrap_or_else(PoisonError::into_inner);
        watchdogs.retain(|earlier| earlier.strong_count() > 0);
        watchdogs.push(Arc::downgrade(&watchdog));
        Ok(Self { watchdog, id, scratch })
    }

    pub(crate) fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    /// Starts a command in the group, with its temporary files in the scratch folder.
    pub(crate) fn spawn(&self, mut command: Command) -> io::Result<Child> {
        in_group(command.env("TMPDIR", self.scratch()), self.id).spawn()
    }

    pub(crate) fn kill(&self) {
        release(&self.watchdog);
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.kill();
    }
}
