//! Runs the real binary in a temporary folder, and reads what it leaves.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use harness::results::{Results, Run};
use tempfile::TempDir;

/// A file of the repository, such as `urdf/pendulum.urdf`.
pub(crate) fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize().unwrap().join(path)
}

/// The folder of public robots that `HARNESS_ROBOTS` names.
pub(crate) fn public_robots() -> PathBuf {
    let folder = std::env::var_os("HARNESS_ROBOTS").expect("HARNESS_ROBOTS names a folder");
    PathBuf::from(folder).canonicalize().unwrap()
}

/// A file of the folder `public` beside that one, which holds robots in several formats.
pub(crate) fn public_file(name: &str) -> PathBuf {
    public_robots().with_file_name("public").join(name)
}

/// The Python of an environment with these packages, which is installed once and then kept.
pub(crate) fn python_with(packages: &[&str]) -> PathBuf {
    let name = packages[0].replace("==", "-");
    kept_python(&name, |folder| {
        let mut create = Command::new("python3");
        create.args(["-m", "venv"]).arg(folder);
        let mut fill = Command::new(folder.join("bin/python"));
        fill.args(["-m", "pip", "install"]).args(packages);
        vec![create, fill]
    })
}

/// Likewise for an environment that some commands make in a folder.
pub(crate) fn kept_python(name: &str, commands: impl FnOnce(&Path) -> Vec<Command>) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    if !folder.join("complete").exists() {
        for mut command in commands(&folder) {
            Outcome::from(command.output().unwrap()).exits(0);
        }
        fs::write(folder.join("complete"), "").unwrap();
    }
    folder.join("bin/python")
}

/// An empty working folder.
pub(crate) struct Sandbox(TempDir);

impl Sandbox {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub(crate) fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    pub(crate) fn write(&self, relative: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub(crate) fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative))
            .unwrap_or_else(|error| panic!("{relative}: {error}"))
    }

    /// Copies files of the repository to the same paths here.
    pub(crate) fn copy(&self, files: &[&str]) {
        files.iter().for_each(|file| self.write(file, fs::read(repository(file)).unwrap()));
    }

    /// Replaces text that must be there.
    pub(crate) fn edit(&self, relative: &str, old: &str, new: &str) {
        let text = self.read(relative);
        assert!(text.contains(old), "{relative} has no {old}");
        self.write(relative, text.replace(old, new));
    }

    /// Any program, set to run here, as it would outside CI.
    pub(crate) fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.0.path())
            .env_remove("GITHUB_ACTIONS")
            .env_remove("CI")
            .env_remove("TF_BUILD");
        command
    }

    /// The harness, set to run here.
    pub(crate) fn command(&self) -> Command {
        self.program(env!("CARGO_BIN_EXE_harness"))
    }

    pub(crate) fn harness(
        &self,
        arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
    ) -> Outcome {
        self.command().args(arguments).output().unwrap().into()
    }

    /// Any program, set to run here in a network namespace of its own.
    pub(crate) fn isolated(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.program(repository(".ci/offline"));
        command.arg(program);
        command
    }

    /// The harness, where an engine can neither download nor announce itself.
    pub(crate) fn offline(&self, arguments: &[&str]) -> Outcome {
        self.isolated(env!("CARGO_BIN_EXE_harness")).args(arguments).output().unwrap().into()
    }

    /// Likewise runs `ENGINE_NAME.py` of `tests/data/engines`, which must pass.
    pub(crate) fn offline_script(&self, engine: &str, name: &str) {
        // This fails if the engine is missing, so nothing is installed below.
        self.offline(&["engines", "verify", &format!("{engine}:no=such")]).exits(2);
        let mut command = self.isolated(process_backend::install(engine, &mut |_| ()).unwrap());
        command.arg("-B").arg(repository(&format!("tests/data/engines/{engine}_{name}.py")));
        command.env("PYTHONPATH", repository("crates/process_backend/adapters"));
        Outcome::from(command.env("OMP_NUM_THREADS", "1").output().unwrap()).exits(0);
    }

    /// What a script of `tests/data/engines` prints, in the Python of an engine that is installed.
    pub(crate) fn bare_script(&self, engine: &str, name: &str, arguments: &[PathBuf]) -> String {
        // This fails if the engine is missing, so nothing is installed below.
        self.harness(["simulate", "box_simple", "--engine", engine]).exits(0);
        let mut python = self.program(process_backend::install(engine, &mut |_| ()).unwrap());
        python.arg("-B").arg(repository(&format!("tests/data/engines/{name}.py"))).args(arguments);
        Outcome::from(python.output().unwrap()).exits(0).stdout
    }

    /// The results in the default output folder.
    pub(crate) fn results(&self) -> Results {
        self.results_in("reports")
    }

    pub(crate) fn results_in(&self, folder: &str) -> Results {
        serde_json::from_str(&self.read(&format!("{folder}/results.json"))).unwrap()
    }

    /// One run of [`Self::results`].
    pub(crate) fn run(&self, scenario: &str, engine: &str) -> Run {
        let mut runs = self.results().runs.into_iter();
        let run = runs.find(|run| run.scenario == scenario && run.engine == engine);
        run.unwrap_or_else(|| panic!("no run of {scenario} in {engine}"))
    }
}

/// How a command ended, and what it printed.
#[derive(Debug)]
pub(crate) struct Outcome {
    /// `None` if a signal ended it.
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

impl Outcome {
    #[track_caller]
    pub(crate) fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Standard output has each of these.
    #[track_caller]
    pub(crate) fn prints(self, parts: &[&str]) -> Self {
        parts
            .iter()
            .for_each(|part| assert!(self.stdout.contains(part), "no {part} in\n{}", self.stdout));
        self
    }

    /// Standard error has each of these.
    #[track_caller]
    pub(crate) fn complains(self, parts: &[&str]) -> Self {
        parts
            .iter()
            .for_each(|part| assert!(self.stderr.contains(part), "no {part} in\n{}", self.stderr));
        self
    }
}

/// The names of a run's causes, in order.
pub(crate) fn causes(run: &Run) -> Vec<&'static str> {
    run.findings.iter().map(|finding| finding.cause.name()).collect()
}

/// One column of a CSV file without quoted fields.
pub(crate) fn column(csv: &str, name: &str) -> Vec<f64> {
    let mut rows = csv.lines().map(|line| line.split(','));
    let index = rows.next().unwrap().position(|header| header == name);
    let index = index.unwrap_or_else(|| panic!("no column {name}"));
    rows.map(|mut row| row.nth(index).unwrap().parse().unwrap()).collect()
}
