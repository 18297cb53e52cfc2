//! The files of `adapters/`, which travel inside the binary.

use std::path::Path;
use std::{fs, io};

const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/adapters.rs"));

/// The text of one file.
pub(crate) fn text(name: &str) -> Option<&'static str> {
    FILES.iter().find(|file| file.0 == name).map(|file| file.1)
}

/// Writes every file into a folder.
pub(crate) fn unpack(folder: &Path) -> io::Result<()> {
    FILES.iter().try_for_each(|(name, text)| {
        let file = folder.join(name);
        fs::create_dir_all(file.parent().unwrap_or(folder))?;
        fs::write(file, text)
    })
}
