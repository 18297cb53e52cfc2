//! The terminal. Data goes to standard output; progress, warnings and errors to standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::LazyLock;

use anstyle::{AnsiColor, Style};
use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use report::inert;

use crate::failure::Failure;

/// The bars that are drawn, which make way for each message.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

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
    let _ = BARS.suspend(|| {
        writeln!(anstream::stderr().lock(), "{style}{label}:{style:#} {}", inert(text))
    });
}

/// A bar that shows only on a terminal, and never in a CI log.
pub(crate) fn progress(length: usize) -> ProgressBar {
    if std::env::var_os("CI").is_some() {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {wide_msg}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    BARS.add(
        ProgressBar::new(length as u64).with_style(style).with_finish(ProgressFinish::AndClear),
    )
}
