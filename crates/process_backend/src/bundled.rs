//! The engines whose adapters are embedded, and where each is installed.

use std::env;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use backend::{Backend, EngineError, OptionHelp, Options};

use crate::pins::Pins;
use crate::pool::Launcher;
use crate::process::locate;
use crate::{ProcessBackend, Result, embedded};

/// Each has `NAME_adapter.py` and `NAME.pins.txt` in `adapters/`.
pub(crate) const ENGINES: [&str; 8] =
    ["pybullet", "gazebo", "mujoco", "drake", "physx", "newton", "genesis", "mjx"];

/// ROS's xacro, which is no engine and is installed like one.
pub(crate) const XACRO: Bundled = Bundled { name: "xacro" };

/// The Python of the private installation of ROS's xacro, if there is one.
pub fn installed_xacro() -> Option<PathBuf> {
    XACRO.environment().filter(Environment::is_complete).map(|it| it.interpreter())
}

/// Every engine whose adapter is embedded, whether installed or not. Nothing is started yet.
pub fn bundled() -> Vec<Arc<dyn Backend>> {
    let python = OptionHelp {
        name: "python".into(),
        help: "the Python of your own installation, in place of the private one".into(),
        ..Default::default()
    };
    let backend = |name: &'static str| -> Arc<dyn Backend> {
        let options = vec![python.clone()];
        Arc::new(ProcessBackend::launched_by(name.into(), Arc::new(Bundled { name }), options))
    };
    ENGINES.map(backend).into()
}

#[derive(Clone, Copy)]
pub(crate) struct Bundled {
    pub(crate) name: &'static str,
}

impl Bundled {
    pub(crate) fn pins(&self) -> Pins {
        let text = embedded::text(&format!("{}.pins.txt", self.name));
        Pins(text.expect("each bundled engine has pins"))
    }

    /// Named after the pins, so that harnesses with different pins can share a cache.
    pub(crate) fn environment(&self) -> Option<Environment> {
        let folder = format!("{}-{}", self.name, self.pins().tag());
        Some(Environment(cache_folder()?.join("engines").join(folder)))
    }
}

fn cache_folder() -> Option<PathBuf> {
    match env::var_os("HARNESS_CACHE").filter(|folder| !folder.is_empty()) {
        Some(folder) => path::absolute(folder).ok(),
        None => Some(dirs::cache_dir()?.join("physics-harness")),
    }
}

impl Launcher for Bundled {
    fn command(&self, options: &Options, embedded: &Path) -> Result<Command> {
        let installed = self.environment().filter(Environment::is_complete);
        let mut command = match (options.get("python"), installed) {
            (Some(python), _) => Command::new(locate(python, Path::new("."))),
            (None, Some(environment)) => environment.python(),
            (None, None) => {
                let message = format!("engine `{}` is not installed", self.name);
                return Err(EngineError::Missing { message, fix: self.fix(options) });
            }
        };
        // Engines drop log files where they run, but a user's loader has paths from here.
        if options.get("load").is_none() {
            command.current_dir(embedded);
        }
        // NumPy's threads only slow its start, and PyTorch's spin on the cores of other runs.
        command.env("OPENBLAS_NUM_THREADS", "1").env("OMP_NUM_THREADS", "1");
        command.arg(embedded.join(format!("{}_adapter.py", self.name)));
        Ok(command)
    }

    fn fix(&self, options: &Options) -> String {
        let name = self.name;
        match options.get("python") {
            Some(_) => format!(
                "name a Python that has {name}, or leave `python=` out and run \
                 `harness engines install {name}`"
            ),
            None => format!(
                "run `harness engines install {name}`, or use your own with `{name}:python=PATH`"
            ),
        }
    }

    fn lacks_engine(&self, printed: &str) -> bool {
        printed.lines().last().is_some_and(|line| line.trim().starts_with("ModuleNotFoundError"))
    }

    fn caution(&self, options: &Options, version: Option<&str>) -> Option<String> {
        let (name, pins) = (self.name, self.pins());
        let oldest = pins.oldest();
        match version {
            Some(version) => pins.is_before_oldest(version).then(|| {
                format!("{name} {version} is older than {oldest}, the oldest that the harness was tried with")
            }),
            None => options.get("python").map(|_| {
                format!("the oldest {name} that the harness was tried with is {oldest}")
            }),
        }
    }
}

/// The folder of an engine's private installation.
pub(crate) struct Environment(pub(crate) PathBuf);

impl Environment {
    /// Written last, so that an installation that was cut short does not count.
    pub(crate) fn receipt(&self) -> PathBuf {
        self.0.join("harness-pins.txt")
    }

    /// The interpreter is a link, which dangles once the Python that made it is removed.
    pub(crate) fn is_complete(&self) -> bool {
        self.receipt().exists() && self.interpreter().exists()
    }

    pub(crate) fn interpreter(&self) -> PathBuf {
        self.0.join("bin/python")
    }

    /// Its Python, blind to the user's other packages.
    pub(crate) fn python(&self) -> Command {
        let mut command = Command::new(self.interpreter());
        command.env_remove("PYTHONPATH").env_remove("PYTHONHOME").env("PYTHONNOUSERSITE", "1");
        command
    }
}
