//! Installs a bundled engine into a private environment.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use model::did_you_mean;

use crate::bundled::{Bundled, ENGINES, Environment, XACRO};
use crate::group::Group;
use crate::tail::excerpt;

const CONDA_TOOLS: [&str; 3] = ["micromamba", "mamba", "conda"];

/// Why an engine was not installed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum InstallError {
    /// There is no such engine to install.
    #[error("{message}\n  fix: {fix}")]
    Unknown {
        /// What is wrong.
        message: String,
        /// What to write instead.
        fix: String,
    },
    /// A tool is missing or failed, or the cache cannot be written.
    #[error("{message}\n  fix: {fix}")]
    Failed {
        /// What went wrong.
        message: String,
        /// What to do about it.
        fix: String,
    },
}

/// Installs a bundled engine or ROS's `xacro` at its pinned version, unless that is done, and gives
/// its Python.
///
/// It goes under `HARNESS_CACHE`, or else the user's cache folder. `progress` gets each line that
/// the installer prints. It is safe to interrupt, to repeat and to run twice at once.
///
/// # Errors
/// If there is no such engine, no tool to install it with, or the tool fails.
pub fn install(name: &str, progress: &mut dyn FnMut(&str)) -> Result<PathBuf, InstallError> {
    let engine = find(name)?;
    if cfg!(not(unix)) {
        let message = format!("the harness installs {name} only on Unix");
        let fix = "use WSL; for xacro, `pip install xacro` will do".into();
        return Err(InstallError::Failed { message, fix });
    }
    let environment = engine.environment().ok_or_else(|| cache_error("there is no home folder"))?;
    if !environment.is_complete() {
        let unwritable = |error| cache_error(&format!("{}: {error}", environment.0.display()));
        let _lock = lock(&environment.0, progress).map_err(unwritable)?;
        if !environment.is_complete() {
            let steps = steps(engine, &environment)?;
            clear(&environment.0).map_err(unwritable)?;
            progress(&format!("installing {name} in {}", environment.0.display()));
            steps.into_iter().try_for_each(|step| run(step, name, progress))?;
            let pins: String = engine.pins().all().flat_map(|pin| [pin, "\n"]).collect();
            fs::write(environment.receipt(), pins).map_err(unwritable)?;
        }
    }
    Ok(environment.interpreter())
}

fn find(name: &str) -> Result<Bundled, InstallError> {
    let known = || ENGINES.into_iter().chain([XACRO.name]);
    let found = known().find(|engine| *engine == name);
    found.map(|name| Bundled { name }).ok_or_else(|| InstallError::Unknown {
        message: format!("`{name}` is not an engine that the harness installs"),
        fix: format!(
            "{}it installs {}, and xacro",
            did_you_mean(name, known()),
            ENGINES.join(", ")
        ),
    })
}

fn cache_error(problem: &str) -> InstallError {
    InstallError::Failed {
        message: format!("cannot write to the cache: {problem}"),
        fix: "set HARNESS_CACHE to a folder that you can write to".into(),
    }
}

/// The system frees the lock when its holder ends, however it ends.
fn lock(folder: &Path, progress: &mut dyn FnMut(&str)) -> io::Result<File> {
    folder.parent().map(fs::create_dir_all).transpose()?;
    let file = File::create(folder.with_extension("lock"))?;
    if let Err(TryLockError::WouldBlock) = file.try_lock() {
        progress("waiting for another installation of this engine to end");
        file.lock()?;
    }
    Ok(file)
}

/// Removes whatever an interrupted installation left.
fn clear(folder: &Path) -> io::Result<()> {
    if folder.exists() { fs::remove_dir_all(folder) } else { Ok(()) }
}

fn steps(engine: Bundled, environment: &Environment) -> Result<Vec<Command>, InstallError> {
    let (mut create, python);
    let of_conda_forge = engine.pins().of_conda_forge();
    if of_conda_forge.is_empty() {
        let (program, version) = find_python(engine)?;
        (create, python) = (Command::new(program), Some(version));
        create.args(["-I", "-m", "venv"]).arg(&environment.0);
    } else {
        (create, python) = (Command::new(find_conda(engine)?), None);
        create.args(["create", "--yes", "--override-channels", "--channel", "conda-forge"]);
        create.arg("--prefix").arg(&environment.0).args(of_conda_forge);
    }
    let (mut fill, of_pypi) = (environment.python(), engine.pins().of_pypi(python));
    fill.args(["-I", "-u", "-m", "pip", "install", "--no-input", "--disable-pip-version-check"]);
    fill.args(&of_pypi);
    Ok(if of_pypi.is_empty() { vec![create] } else { vec![create, fill] })
}

/// What a program on the `PATH` prints, if it is there and succeeds.
fn output_of(program: &str, arguments: &[&str]) -> Option<String> {
    let output = Command::new(program).args(arguments).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// Its program and its version.
fn find_python(engine: Bundled) -> Result<(String, &'static str), InstallError> {
    let version_of = |program: &str| {
        output_of(program, &["-I", "-c", "import sys; print('%d.%d' % sys.version_info[:2])"])
    };
    let (wanted, default) = (engine.pins().python_versions(), version_of("python3"));
    let found = wanted.iter().find_map(|&version| {
        if default.as_deref() == Some(version) {
            return Some(("python3".to_owned(), version));
        }
        Some((format!("python{version}"), version)).filter(|found| version_of(&found.0).is_some())
    });
    found.ok_or_else(|| {
        let present = match default {
            Some(version) => format!("`python3` is {version}"),
            None => "there is no `python3` on the PATH".into(),
        };
        let name = engine.name;
        InstallError::Failed {
            message: format!("{name} needs Python {}, and {present}", wanted.join(" or ")),
            fix: format!(
                "put one of these on the PATH, or use your own {name} with `{name}:python=PATH`"
            ),
        }
    })
}

fn find_conda(Bundled { name, .. }: Bundled) -> Result<&'static str, InstallError> {
    let found = CONDA_TOOLS.into_iter().find(|tool| output_of(tool, &["--version"]).is_some());
    let tools = CONDA_TOOLS.join(", ");
    found.ok_or_else(|| InstallError::Failed {
        message: format!(
            "{name} needs packages from conda-forge, and none of {tools} is on the PATH"
        ),
        fix: format!("install micromamba, or use your own {name} with `{name}:python=PATH`"),
    })
}

fn run(command: Command, name: &str, progress: &mut dyn FnMut(&str)) -> Result<(), InstallError> {
    let program = command.get_program().display().to_string();
    relay(command, progress).map_err(|error| InstallError::Failed {
        message: format!("{name} was not installed: `{program}` failed ({error})"),
        fix: format!("mend what it reports above, then run `harness engines install {name}` again"),
    })
}

fn relay(mut command: Command, progress: &mut dyn FnMut(&str)) -> io::Result<()> {
    let group = Group::new()?;
    let (printed, writer) = io::pipe()?;
    command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    let mut process = group.spawn(command)?;
    for line in BufReader::new(printed).split(b'\n').map_while(Result::ok) {
        progress(&excerpt(&String::from_utf8_lossy(&line), 1000));
    }
    let status = process.wait()?;
    if status.success() { Ok(()) } else { Err(io::Error::other(status.to_string())) }
}
