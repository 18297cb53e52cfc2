//! Embeds the built-in suite, so that the binary works from any folder.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let crate_folder = Path::new(env!("CARGO_MANIFEST_DIR"));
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
    let out = env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("OUT_DIR is not set"))?;
    fs::write(Path::new(&out).join("suite.rs"), table + "]")
}
