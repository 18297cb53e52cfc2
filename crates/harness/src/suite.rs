//! The built-in suite: the workspace's `scenarios/` and `urdf/`, embedded.

use std::io;
use std::path::Path;

use model::scenario::Scenario;
use model::{Diagnostic, Files};

const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/suite.rs"));

/// The names of the built-in scenarios, in order.
pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    FILES.iter().filter_map(|(path, _)| path.strip_prefix("scenarios/")?.strip_suffix(".toml"))
}

pub(crate) fn read(name: &str) -> Result<Scenario, Diagnostic> {
    Scenario::read_with(Path::new(&format!("scenarios/{name}.toml")), &Embedded)
}

struct Embedded;

impl Files for Embedded {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        // A scenario reaches its robot through `..`, so only the last folder counts.
        let file = FILES.iter().find(|(name, _)| path.ends_with(name));
        file.map(|(_, bytes)| bytes.to_vec()).ok_or_else(|| io::ErrorKind::NotFound.into())
    }
}
