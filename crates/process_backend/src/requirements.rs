//! What another machine must install to run a bundled engine as this one does.

use std::path::Path;
use std::process::Command;

use crate::bundled::{Bundled, ENGINES};

/// Prints Python's version, then `NAME==VERSION` for each package of its arguments that it has.
const LIST_VERSIONS: &str = "
import sys
from importlib import metadata
print('%d.%d' % sys.version_info[:2])
for name in sys.argv[1:]:
    try:
        print(name + '==' + metadata.version(name.split('[')[0]))
    except metadata.PackageNotFoundError:
        pass
";

/// What it takes to install a bundled engine.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Requirements {
    /// Whether it needs packages of conda-forge.
    pub conda: bool,
    /// Its packages of PyPI, each as `NAME==VERSION`.
    pub packages: Vec<String>,
    /// The version of the user's Python, such as `3.12`, if `packages` are as that has them.
    /// Otherwise they are the pinned ones.
    pub python: Option<String>,
}

impl Requirements {
    /// Of the engine of this name, if it is bundled. `python` is the user's own, to copy.
    pub fn of(name: &str, python: Option<&Path>) -> Option<Self> {
        let pins = Bundled { name: ENGINES.into_iter().find(|it| *it == name)? }.pins();
        let (conda, pinned) = (!pins.of_conda_forge().is_empty(), pins.of_pypi(None));
        let Some((python, packages)) = python.and_then(|it| installed(it, &pinned)) else {
            let packages = pinned.into_iter().map(String::from).collect();
            return Some(Self { conda, packages, python: None });
        };
        Some(Self { conda, packages, python: Some(python) })
    }
}

fn installed(python: &Path, pinned: &[&str]) -> Option<(String, Vec<String>)> {
    let mut names: Vec<&str> = pinned.iter().filter_map(|pin| pin.split("==").next()).collect();
    // That package is `mujoco` in earlier versions, and a part of it in later ones.
    if names.contains(&"mujoco-core") {
        names.insert(0, "mujoco");
    }
    let output =
        Command::new(python).args(["-I", "-c", LIST_VERSIONS]).args(names).output().ok()?;
    let printed = String::from_utf8(output.stdout).ok()?;
    let mut lines = printed.lines().map(String::from);
    let (version, packages) = (lines.next()?, lines.collect::<Vec<_>>());
    packages.iter().any(|it| !it.starts_with("numpy==")).then_some((version, packages))
}
