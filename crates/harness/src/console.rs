//! The terminal. Data goes to standard output; progress, warnings and errors to standard error.

use std::fmt::Display;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use results::Problem;

use crate::failure::Failure;

/// Writes data. A reader that has seen enough and closed the pipe does not change the outcome.
pub(crate) fn print(text: impl Display) -> Result<(), Failure> {
    let mut out = anstream::stdout().lock();
    written(write!(out, "{text}").and_then(|()| out.flush()))
}

/// What the result of writing to standard output means for a command.
pub(crate) fn written(result: io::Result<()>) -> Result<(), Failure> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
            note("standard output was closed, so the rest is not printed");
            Ok(())
        }
        Err(error) => Err(Failure::incomplete(format!("cannot write to standard output: {error}"))),
        Ok(()) => Ok(()),
    }
}

pub(crate) fn note(text: impl Display) {
    labelled("note", AnsiColor::Cyan, text);
}

pub(crate) fn warning(text: impl Display) {
    labelled("warning", AnsiColor::Yellow, text);
}

pub(crate) fn error(text: impl Display) {
    labelled("error", AnsiColor::Red, text);
}

fn labelled(label: &str, color: AnsiColor, text: impl Display) {
    let style = Style::new().bold().fg_color(Some(color.into()));
    // There is nowhere left to report a closed standard error.
    let _ = writeln!(anstream::stderr().lock(), "{style}{label}:{style:#} {}", inert(text));
}

/// Text from users' files cannot move the cursor, or begin a line with a CI system's command.
pub(crate) fn inert(text: impl Display) -> String {
    let printable =
        |c: char| if c.is_control() && c != '\n' { char::REPLACEMENT_CHARACTER } else { c };
    let text: String = text.to_string().replace("\r\n", "\n").chars().map(printable).collect();
    let lines = text.split('\n').map(|line| {
        let guard = if line.trim_start().starts_with("::") { "| " } else { "" };
        format!("{guard}{}", line.replace("##[", "## ["))
    });
    lines.collect::<Vec<_>>().join("\n")
}

/// A problem as a diagnostic prints: its place, what it is and the fix.
pub(crate) fn describe(problem: &Problem) -> String {
    let place = match (&problem.file, problem.line) {
        (Some(file), Some(line)) => format!("{file}:{line}: "),
        (Some(file), None) => format!("{file}: "),
        (None, _) => String::new(),
    };
    let fix =
        if problem.fix.is_empty() { String::new() } else { format!("\n  fix: {}", problem.fix) };
    format!("{place}{}{fix}", problem.message)
}

/// A bar that shows only on a terminal, and never in a CI log.
pub(crate) fn progress(length: usize) -> ProgressBar {
    if std::env::var_os("CI").is_some() {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {wide_msg}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(length as u64).with_style(style).with_finish(ProgressFinish::AndClear)
}
