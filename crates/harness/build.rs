//! Embeds the built-in suite, so that the binary works from any folder, and notes where it came from.

#[path = "src/cli/init/origin.rs"]
mod origin;

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    // Read as it runs, since a build folder can be copied to another checkout.
    let crate_folder = folder_in("CARGO_MANIFEST_DIR")?;
    let mut table = String::from("&[\n");
    for folder in ["scenarios", "urdf"] {
        // `suite/` links to the workspace's folders, which is how they get into the packaged
        // crate. A checkout without symbolic links still has the originals.
        let linked = crate_folder.join("suite").join(folder);
        let source = if linked.is_dir() { linked } else { crate_folder.join("../..").join(folder) };
        println!("cargo::rerun-if-changed={}", source.display());
        let mut files = fs::read_dir(&source)?.collect::<io::Result<Vec<_>>>()?;
        files.sort_by_key(fs::DirEntry::file_name);
        for file in files.iter().filter(|file| file.path().is_file()) {
            let name = format!("{folder}/{}", file.file_name().display());
            writeln!(table, "({name:?}, include_bytes!({:?})),", file.path())
                .map_err(io::Error::other)?;
        }
    }
    println!("cargo::rustc-env=HARNESS_ORIGIN={}", origin(&crate_folder).unwrap_or_default());
    fs::write(folder_in("OUT_DIR")?.join("suite.rs"), table + "]")
}

/// The address of the clone that holds this crate, for the workflow that `init` writes.
fn origin(folder: &Path) -> Option<String> {
    let git = |arguments: &[&str]| {
        let output = Command::new("git").args(arguments).current_dir(folder).output().ok()?;
        String::from_utf8(output.stdout).ok().filter(|_| output.status.success())
    };
    git(&["ls-files", "--error-unmatch", "Cargo.toml"])?;
    origin::public(git(&["config", "remote.origin.url"])?.trim())
}

fn folder_in(variable: &str) -> io::Result<PathBuf> {
    let unset = || io::Error::other(format!("{variable} is not set"));
    env::var_os(variable).map(PathBuf::from).ok_or_else(unset)
}
