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
    fs::create_dir_all(folder)?;
    FILES.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text))
}
