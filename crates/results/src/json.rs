//! Reads and writes the JSON files that have a format version.

use std::fs;
use std::path::Path;

use model::limits::MAX_FILE_BYTES;
use model::{Diagnostic, Disk};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Results grow with the number of runs, so they may be far larger than any input.
const MAX_BYTES: u64 = 1 << 30;

/// Read first, since a newer format may have parts that this version would call mistakes.
#[derive(Deserialize)]
struct Versioned {
    format: u32,
}

/// `kind` says what the file should be, and `fix` how to get a good one.
pub(crate) fn read<T: DeserializeOwned>(
    path: &Path,
    format: u32,
    kind: &str,
    fix: &str,
) -> Result<T, Diagnostic> {
    let refuse = |message: String, fix: &str| Diagnostic::new(message, fix).in_file(path);
    let text = match fs::metadata(path) {
        Err(error) => return Err(refuse(format!("cannot read {kind}: {error}"), fix)),
        Ok(file) if (MAX_FILE_BYTES as u64..MAX_BYTES).contains(&file.len()) => {
            fs::read_to_string(path)
                .map_err(|error| refuse(format!("cannot read {kind}: {error}"), fix))?
        }
        Ok(_) => model::read_text(path, &Disk)?,
    };
    let malformed = |error: serde_json::Error| {
        let conflict = text.lines().position(|line| line.starts_with("<<<<<<<"));
        match conflict {
            Some(index) => refuse(
                "a merge conflict is left here".into(),
                "take either side, run again and bless",
            )
            .at_line(u32::try_from(index + 1).ok()),
            None => refuse(format!("this is not {kind}: {error}"), fix)
                .at_line(u32::try_from(error.line()).ok()),
        }
    };
    let found = serde_json::from_str::<Versioned>(&text).map_err(malformed)?.format;
    if found != format {
        let message = format!(
            "this is format {found}, and this version of the harness reads format {format}"
        );
        return Err(refuse(message, "upgrade the harness"));
    }
    serde_json::from_str(&text).map_err(malformed)
}

/// Indented, with each list of numbers on one line, so that a diff shows what changed and no more.
pub(crate) fn diffable(value: &impl Serialize) -> String {
    let pretty = serde_json::to_string_pretty(value).expect("every key is a string");
    let is_number =
        |line: &str| line.trim_start().starts_with(|c: char| c == '-' || c.is_ascii_digit());
    let mut text = String::new();
    let mut after_number = false;
    for line in pretty.lines() {
        match (after_number, is_number(line)) {
            (true, true) => text.push(' '),
            (false, false) if !text.is_empty() => text.push('\n'),
            _ => {}
        }
        text += if after_number || is_number(line) { line.trim_start() } else { line };
        after_number = is_number(line);
    }
    text + "\n"
}
