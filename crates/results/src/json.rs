//! Reads and writes the JSON files that have a format version.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use model::Diagnostic;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::ser::{CompactFormatter, Formatter};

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
    newest: u32,
    kind: &str,
    fix: &str,
) -> Result<T, Diagnostic> {
    let refuse = |message: String, fix: &str| Diagnostic::new(message, fix).in_file(path);
    fs::metadata(path).map_err(|error| refuse(format!("cannot read {kind}: {error}"), fix))?;
    let text = model::read_text_up_to(path, MAX_BYTES)?;
    let malformed = |kind: &str, error: serde_json::Error| {
        let (refusal, line) = match text.lines().position(|line| line.starts_with("<<<<<<<")) {
            Some(index) => {
                let fix = "take either side, run again and bless";
                (refuse("a merge conflict is left here".into(), fix), index + 1)
            }
            None => (refuse(format!("this is not {kind}: {error}"), fix), error.line()),
        };
        refusal.at_line(u32::try_from(line).ok())
    };
    let Versioned { format } = serde_json::from_str(&text).map_err(|it| malformed(kind, it))?;
    if !(1..=newest).contains(&format) {
        let known = format!("this version of the harness reads up to format {newest}");
        return Err(refuse(format!("this is format {format}, and {known}"), "upgrade the harness"));
    }
    serde_json::from_str(&text).map_err(|it| malformed(&format!("{kind} of format {format}"), it))
}

/// Indented, with each list of numbers on one line, so that a diff shows what changed and no more.
pub(crate) fn diffable(value: &impl Serialize) -> String {
    let mut out = serde_json::Serializer::with_formatter(Vec::new(), Diffable::default());
    value.serialize(&mut out).expect("every key is a string");
    String::from_utf8(out.into_inner()).expect("JSON is UTF-8") + "\n"
}

#[derive(Default)]
struct Diffable {
    depth: usize,
    /// Whether the entry that is about to begin is the first. Its type decides what precedes it.
    pending: Option<bool>,
    /// Whether the entries of the innermost list or object have lines of their own.
    tall: bool,
}

impl Diffable {
    fn begin<W: Write + ?Sized>(&mut self, out: &mut W, mark: char) -> io::Result<()> {
        if self.pending.take().is_some() {
            self.tall = true;
            write!(out, "\n{}", "  ".repeat(self.depth))?;
        }
        if mark != '"' {
            (self.depth, self.tall) = (self.depth + 1, false);
        }
        write!(out, "{mark}")
    }

    fn end<W: Write + ?Sized>(&mut self, out: &mut W, mark: char) -> io::Result<()> {
        self.depth -= 1;
        if std::mem::replace(&mut self.tall, true) {
            write!(out, "\n{}", "  ".repeat(self.depth))?;
        }
        write!(out, "{mark}")
    }
}

impl Formatter for Diffable {
    fn begin_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.begin(out, '[')
    }

    fn end_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.end(out, ']')
    }

    fn begin_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.begin(out, '{')
    }

    fn end_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.end(out, '}')
    }

    fn begin_string<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.begin(out, '"')
    }

    fn begin_array_value<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.pending = Some(first);
        CompactFormatter.begin_array_value(out, first)
    }

    fn begin_object_key<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.begin_array_value(out, first)
    }

    fn begin_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b": ")
    }

    fn write_f64<W: Write + ?Sized>(&mut self, out: &mut W, value: f64) -> io::Result<()> {
        out.write_all(if self.pending.take() == Some(false) { b" " } else { b"" })?;
        CompactFormatter.write_f64(out, value)
    }
}
