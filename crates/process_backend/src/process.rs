//! A command as a backend.

use std::env;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use backend::{Backend, Description, EngineError, Fixed, OptionHelp, Options, Simulation};
use model::{Feature, Format, RobotFile, Verbatim};

use crate::Result;
use crate::pool::{Launcher, Pool, Source};
use crate::simulation::ProcessSimulation;

/// An engine behind a command that speaks the protocol.
///
/// A child is started when no idle one is at hand, serves run after run, and is ended once the
/// backend and its simulations are dropped.
pub struct ProcessBackend {
    name: String,
    source: Source,
    /// The options that are handled here, besides `timeout`.
    launch_options: Vec<OptionHelp>,
    pools: Mutex<Vec<Arc<Pool>>>,
}

impl ProcessBackend {
    /// The engine `name`, whose adapter is `command` (a program and its arguments) run in
    /// `working_folder`. If it is in Python, it can import `harness_adapter`.
    pub fn new(name: impl Into<String>, command: Vec<String>, working_folder: PathBuf) -> Self {
        let name = name.into();
        let launcher = Registered { name: name.clone(), command, working_folder };
        Self::launched_by(name, Arc::new(launcher), Vec::new())
    }

    /// The engine `name`, whose adapter runs already at the other end of a socket. It takes one
    /// robot at a time, and has no time limit unless `timeout` gives one.
    #[cfg(unix)]
    pub fn connected(name: impl Into<String>, socket: std::os::unix::net::UnixStream) -> Self {
        let source = Source::Connected(Arc::new(Mutex::new(Some(socket))));
        Self { name: name.into(), source, launch_options: Vec::new(), pools: Mutex::default() }
    }

    pub(crate) fn launched_by(
        name: String,
        launcher: Arc<dyn Launcher>,
        launch_options: Vec<OptionHelp>,
    ) -> Self {
        Self { name, source: Source::Launched(launcher), launch_options, pools: Mutex::default() }
    }

    fn pool(&self, options: &Options) -> Result<Arc<Pool>> {
        let mut pools = self.pools.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(pool) = pools.iter().find(|pool| pool.options() == options) {
            return Ok(Arc::clone(pool));
        }
        let (source, timeout) = (self.source.clone(), self.timeout(options)?);
        let pool = Arc::new(Pool::new(self.name.clone(), source, options.clone(), timeout));
        pools.push(Arc::clone(&pool));
        Ok(pool)
    }

    fn timeout(&self, options: &Options) -> Result<Option<Duration>> {
        let Some(text) = options.get("timeout") else { return Ok(None) };
        let timeout =
            text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        timeout.filter(|timeout| !timeout.is_zero()).map(Some).ok_or_else(|| EngineError::BadSpec {
            message: format!("engine `{}`: `timeout` cannot be `{text}`", self.name),
            fix: "give a positive number of seconds, as in `timeout=300`".into(),
        })
    }
}

impl Backend for ProcessBackend {
    fn name(&self) -> &str {
        &self.name
    }

    fn describe(&self, options: &Options) -> Result<Description> {
        let pool = self.pool(options)?;
        let mut description = pool.greeting()?.description.clone();
        description.options.extend(self.launch_options.iter().cloned());
        let help = match pool.default_timeout() {
            Duration::MAX => "seconds to wait for one reply; no limit by default".into(),
            time => format!("seconds to wait for one reply; {} by default", time.as_secs_f64()),
        };
        description.options.push(OptionHelp { name: "timeout".into(), help, ..Default::default() });
        Ok(description)
    }

    fn formats(&self, options: &Options) -> Vec<Format> {
        let listed = self.pool(options).ok().and_then(|pool| pool.greeting().ok()?.formats.clone());
        let listed = listed.unwrap_or_else(|| vec!["urdf".into()]);
        Format::ALL
            .iter()
            .copied()
            .filter(|it| listed.contains(&it.name().to_lowercase()))
            .collect()
    }

    fn features(&self, options: &Options) -> Vec<Feature> {
        let listed = self.pool(options).and_then(|pool| Ok(pool.greeting()?.features.clone()));
        let listed = listed.unwrap_or_default();
        let is_listed = |feature: &Feature| listed.iter().any(|name| name == feature.name());
        Feature::ALL.iter().copied().filter(is_listed).collect()
    }

    fn fixed(&self, options: &Options) -> Fixed {
        self.pool(options).and_then(|pool| Ok(pool.greeting()?.fixed)).unwrap_or_default()
    }

    fn loads_in_turn(&self) -> bool {
        matches!(self.source, Source::Connected(_))
    }

    fn build(&self, options: &Options, robot: &RobotFile) -> Result<Box<dyn Simulation>> {
        Ok(Box::new(ProcessSimulation::load(self.pool(options)?, robot, None)?))
    }

    fn import(
        &self,
        options: &Options,
        robot: &RobotFile,
        file: &Verbatim,
    ) -> Option<Result<Box<dyn Simulation>>> {
        let pool = self.pool(options).ok()?;
        pool.greeting().ok()?.as_written.then(|| {
            Ok(Box::new(ProcessSimulation::load(Arc::clone(&pool), robot, Some(file))?) as _)
        })
    }
}

/// A user's own command.
struct Registered {
    name: String,
    command: Vec<String>,
    working_folder: PathBuf,
}

impl Launcher for Registered {
    fn command(&self, options: &Options, embedded: &Path) -> Result<Command> {
        let [program, arguments @ ..] = &self.command[..] else {
            let message = format!("engine `{}` has an empty command", self.name);
            return Err(EngineError::BadSpec { message, fix: self.fix(options) });
        };
        // The folder of a bare file name is the empty path, which no process can start in.
        let folder = Path::new(".").join(&self.working_folder);
        let mut command = Command::new(locate(program, &folder));
        command.args(arguments).current_dir(folder);
        let mut python_path = env::var_os("PYTHONPATH").unwrap_or_default();
        python_path.push(if python_path.is_empty() { "" } else { ":" });
        python_path.push(embedded);
        command.env("PYTHONPATH", python_path);
        Ok(command)
    }

    fn fix(&self, _: &Options) -> String {
        let name = &self.name;
        format!("install the program, or correct `command` under [adapters.{name}] in harness.toml")
    }
}

/// A bare name is left to the `PATH`, and a path is taken from a folder. Links are not followed:
/// a virtual environment's Python is one.
pub(crate) fn locate(program: &str, folder: &Path) -> PathBuf {
    let absolute = program.contains('/').then(|| path::absolute(folder.join(program)).ok());
    absolute.flatten().unwrap_or_else(|| program.into())
}
