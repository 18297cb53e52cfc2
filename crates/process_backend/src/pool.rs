//! The children of one engine under one set of options, and what their failures mean.

use std::io;
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use backend::{EngineError, Options};

use crate::child::{Child, MAX_MEBIBYTES, Silence};
use crate::group::Group;
use crate::notice::{self, Progress};
use crate::protocol::{self, BadReply, Greeting, Refusal, Request};
use crate::socket::Socket;
use crate::{Result, embedded};

/// After this many hangs an engine is not started again.
const MAX_HANGS: u32 = 3;
/// For one reply, where neither the user nor the adapter says.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);
const DEFAULT_EXIT_TIMEOUT: Duration = Duration::from_secs(2);

/// How an adapter is started.
pub(crate) trait Launcher: Send + Sync {
    /// The command, given the folder that holds the embedded files.
    fn command(&self, options: &Options, embedded: &Path) -> Result<Command>;

    /// What to do when the command cannot be run.
    fn fix(&self, options: &Options) -> String;

    /// Whether an adapter that died at once, printing this, found no engine.
    fn lacks_engine(&self, _printed: &str) -> bool {
        false
    }

    /// What to tell a user whose engine has this version, or has not lived to say which.
    fn caution(&self, _options: &Options, _version: Option<&str>) -> Option<String> {
        None
    }
}

/// Where an engine's adapters come from.
#[derive(Clone)]
pub(crate) enum Source {
    Launched(Arc<dyn Launcher>),
    /// There is just one, which runs already. The first to need its socket takes it.
    #[cfg_attr(not(unix), expect(dead_code))]
    Connected(Arc<Mutex<Option<Socket>>>),
}

pub(crate) struct Pool {
    name: String,
    source: Source,
    options: Options,
    /// The user's own.
    timeout: Option<Duration>,
    greeting: OnceLock<Result<Greeting, EngineError>>,
    shared: Mutex<Shared>,
}

#[derive(Default)]
struct Shared {
    idle: Vec<Child>,
    hangs: u32,
    slowest_reply: Duration,
}

impl Pool {
    pub(crate) fn new(
        name: String,
        source: Source,
        options: Options,
        timeout: Option<Duration>,
    ) -> Self {
        let (greeting, shared) = Default::default();
        Self { name, source, options, timeout, greeting, shared }
    }

    pub(crate) fn options(&self) -> &Options {
        &self.options
    }

    /// What the first child said of itself. That child then serves the first run.
    pub(crate) fn greeting(&self) -> Result<&Greeting> {
        let greeting = self.greeting.get_or_init(|| {
            let (child, greeting) = self.start()?;
            self.give_back(child);
            self.caution(Some(&greeting)).inspect(|caution| notice::give(caution));
            Ok(greeting)
        });
        greeting.as_ref().map_err(Clone::clone)
    }

    /// The time for one reply if the user gives none. Until the adapter has greeted, ours.
    pub(crate) fn default_timeout(&self) -> Duration {
        match (self.greeted().and_then(|greeting| greeting.timeout), &self.source) {
            (Some(declared), _) => declared.0,
            (None, Source::Launched(_)) => DEFAULT_TIMEOUT,
            (None, Source::Connected(_)) => Duration::MAX,
        }
    }

    fn greeted(&self) -> Option<&Greeting> {
        self.greeting.get()?.as_ref().ok()
    }

    fn caution(&self, greeting: Option<&Greeting>) -> Option<String> {
        let Source::Launched(launcher) = &self.source else { return None };
        launcher.caution(&self.options, greeting.map(|it| it.description.version.as_str()))
    }

    /// An idle child, or else a new one.
    pub(crate) fn take(&self) -> Result<Child> {
        let mut shared = self.shared();
        if shared.hangs >= MAX_HANGS {
            let name = &self.name;
            if cfg!(not(unix)) {
                let message = format!("engine `{name}` runs in a child process, which needs Unix");
                return Err(EngineError::Missing { message, fix: "use WSL, or `rapier`".into() });
            }
            return Err(EngineError::Failed(format!(
                "the `{name}` adapter was not started again, having hung {MAX_HANGS} times"
            )));
        }
        while let Some(mut child) = shared.idle.pop() {
            if child.check_alive().is_ok() {
                child.forget_printing();
                return Ok(child);
            }
        }
        drop(shared);
        Ok(self.start()?.0)
    }

    pub(crate) fn give_back(&self, child: Child) {
        self.shared().idle.push(child);
    }

    fn start(&self) -> Result<(Child, Greeting)> {
        match &self.source {
            Source::Launched(launcher) => self.launch(&**launcher),
            Source::Connected(socket) => {
                self.connect(socket.lock().unwrap_or_else(PoisonError::into_inner).take())
            }
        }
    }

    fn connect(&self, socket: Option<Socket>) -> Result<(Child, Greeting)> {
        let failed = |why: String| EngineError::Failed(format!("engine `{}` {why}", self.name));
        let socket = socket.ok_or_else(|| failed("is in use, or has failed before".into()))?;
        let child = socket.try_clone().and_then(|requests| Child::over(requests, socket));
        let mut child = child.map_err(|error| failed(format!("has no socket: {error}")))?;
        let describe = Request::describe(&self.options);
        self.ask(&mut child, &describe, protocol::parse_greeting).map(|greeting| (child, greeting))
    }

    fn launch(&self, launcher: &dyn Launcher) -> Result<(Child, Greeting)> {
        let name = &self.name;
        let no_room = |error: io::Error| {
            let what = format!("a temporary folder for the `{name}` adapter");
            EngineError::Failed(format!("cannot prepare {what}: {error}"))
        };
        let group = Group::new().map_err(no_room)?;
        let folder = group.scratch().join("adapters");
        embedded::unpack(&folder).map_err(no_room)?;
        let command = launcher.command(&self.options, &folder)?;
        let program = command.get_program().display().to_string();
        let missing = |message| EngineError::Missing { message, fix: launcher.fix(&self.options) };
        let mut child = Child::spawn(group, command).map_err(|error| {
            missing(format!("engine `{name}`: cannot run `{program}`: {error}"))
        })?;
        match self.ask(&mut child, &Request::describe(&self.options), protocol::parse_greeting) {
            Ok(greeting) => Ok((child, greeting)),
            Err(EngineError::Failed(text)) if launcher.lacks_engine(&text) => {
                let reason = text.lines().last().unwrap_or_default().trim();
                Err(missing(format!("engine `{name}` is not in `{program}` ({reason})")))
            }
            Err(error) => Err(error),
        }
    }

    /// One request and its reply. After [`EngineError::Failed`] the child is dead.
    pub(crate) fn ask<T>(
        &self,
        child: &mut Child,
        request: &Request<'_>,
        parse: impl FnOnce(&[u8]) -> Result<T, BadReply>,
    ) -> Result<T> {
        let (op, patience, start) = (request.op(), self.patience(), Instant::now());
        let mut progress = Progress::new(&self.name);
        let problem = match child.exchange(&request.to_line(), patience, &mut progress).map(parse) {
            Ok(Ok(reply)) => {
                let slowest = &mut self.shared().slowest_reply;
                *slowest = start.elapsed().max(*slowest);
                return Ok(reply);
            }
            Ok(Err(BadReply::Refused(Refusal::Unsupported, reason))) => {
                return Err(EngineError::Unsupported(reason));
            }
            Ok(Err(BadReply::Refused(Refusal::Options, reason))) => {
                return Err(EngineError::BadSpec {
                    message: format!("engine `{}`: {reason}", self.name),
                    fix: "`harness engines` lists the options of each engine".into(),
                });
            }
            Ok(Err(BadReply::Misused { message, fix })) => {
                let message = format!("engine `{}`: {message}", self.name);
                return Err(EngineError::BadSpec { message, fix });
            }
            Ok(Err(BadReply::Import(fault))) => {
                return Err(match request {
                    Request::Load(load) if load.is_as_written() => EngineError::Import(fault),
                    _ => EngineError::Unsupported(fault.message),
                });
            }
            Ok(Err(BadReply::Refused(_, reason))) => {
                format!("could not do `{op}`: {reason}")
            }
            Ok(Err(BadReply::Invalid(what))) => format!("answered `{op}` with {what}"),
            Err(silence) => {
                self.shared().hangs += u32::from(matches!(silence, Silence::TimedOut));
                explain(&silence, op, patience)
            }
        };
        let printed = child.last_words();
        let doing = progress.doing().map(|doing| format!("its last word was: {doing}"));
        let asides = doing.into_iter().chain(self.caution(self.greeted()));
        let problem = asides.fold(problem, |text, aside| format!("{text}\n  {aside}"));
        let heading = if printed.is_empty() { "" } else { "\n  the end of its standard error:" };
        Err(EngineError::Failed(format!("the `{}` adapter {problem}{heading}{printed}", self.name)))
    }

    /// An engine that has hung once gets far less time, though still more than it has ever needed.
    fn patience(&self) -> Duration {
        let (timeout, shared) = (self.timeout.unwrap_or(self.default_timeout()), self.shared());
        let short = (4 * shared.slowest_reply).clamp(timeout / 10, timeout);
        if shared.hangs == 0 { timeout } else { short }
    }

    fn shared(&self) -> MutexGuard<'_, Shared> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Idle children get a moment to exit by themselves, which is when some engines save their caches.
impl Drop for Pool {
    fn drop(&mut self) {
        let declared = self.greeted().and_then(|greeting| greeting.exit_timeout);
        let deadline = Instant::now() + declared.map_or(DEFAULT_EXIT_TIMEOUT, |time| time.0);
        let idle = &mut self.shared().idle;
        idle.iter().for_each(Child::dismiss);
        while !idle.iter_mut().all(Child::has_ended) && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(2));
        }
    }
}

fn explain(silence: &Silence, op: &str, patience: Duration) -> String {
    match silence {
        Silence::Ended(status) => format!("died during `{op}` ({status})"),
        Silence::ClosedStream => format!("closed its standard output during `{op}`"),
        Silence::TimedOut => format!(
            "hung: no answer to `{op}` within {:.1} s. If it is only slow, give it longer with the \
             option `timeout=SECONDS`",
            patience.as_secs_f64()
        ),
        Silence::FloodedOutput => format!(
            "flooded its standard output during `{op}`; a reply is one line of at most \
             {MAX_MEBIBYTES} MiB"
        ),
        Silence::FloodedErrors => {
            format!("flooded its standard error with over {MAX_MEBIBYTES} MiB during `{op}`")
        }
    }
}
