//! Embeds every file of `adapters/` as a table of names and texts.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=adapters");
    let mut rows = Vec::new();
    for package in ["", "harness_engines/"] {
        for entry in fs::read_dir(format!("adapters/{package}"))? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            if entry.path().is_file() && !name.starts_with('.') {
                let name = format!("{package}{name}");
                let path =
                    format!(r#"concat!(env!("CARGO_MANIFEST_DIR"), "/adapters/", {name:?})"#);
                rows.push(format!("({name:?}, include_str!({path})),"));
            }
        }
    }
    rows.sort();
    let folder = env::var_os("OUT_DIR").expect("Cargo sets it");
    fs::write(Path::new(&folder).join("adapters.rs"), format!("&[{}]", rows.concat()))
}
