//! Where a workflow gets the harness from.

use std::{env, fs};

use super::origin::public;

/// A git repository, and the commit to take.
pub(super) struct Source {
    pub(super) url: String,
    pub(super) commit: Option<String>,
}

impl Source {
    /// From `URL` or `URL#COMMIT`.
    pub(super) fn parse(text: &str) -> Self {
        let (url, commit) = text.split_once('#').map_or((text, None), |it| (it.0, Some(it.1)));
        Self { url: url.into(), commit: commit.map(Into::into) }
    }

    /// What `cargo install --git` was given, or else the origin of the clone that it was built in.
    pub(super) fn of_this_program() -> Option<Self> {
        let Self { url, commit } = Self::parse(&receipt().unwrap_or(env!("HARNESS_ORIGIN").into()));
        Some(Self { url: public(&url)?, commit })
    }
}

/// Cargo lists each program as `"harness 0.1.0 (git+URL#COMMIT)"`.
fn receipt() -> Option<String> {
    let list = env::current_exe().ok()?.parent()?.with_file_name(".crates.toml");
    let list: toml::Table = fs::read_to_string(list).ok()?.parse().ok()?;
    let entry = list.get("v1")?.as_table()?.keys().find(|key| key.starts_with("harness "))?;
    Some(entry.split_once("(git+")?.1.strip_suffix(')')?.into())
}
