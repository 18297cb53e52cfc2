//! `harness explain`: what a cause means, and what to do about it.

use anstyle::Style;
use backend::Cause;
use model::did_you_mean;
use results::ExitCode;

use crate::console;
use crate::failure::Failure;

const WIDTH: usize = 80;
const BOLD: Style = Style::new().bold();

#[derive(clap::Args)]
pub(super) struct Args {
    /// The cause of a finding, such as `damping` [default: list them all]
    cause: Option<String>,
}

pub(super) fn run(args: Args) -> Result<ExitCode, Failure> {
    let text = match args.cause {
        Some(typed) => section(named(&typed)?),
        None => list(),
    };
    console::print(text).map(|()| ExitCode::Passed)
}

fn named(typed: &str) -> Result<Cause, Failure> {
    Cause::named(&typed.to_lowercase().replace(['_', ' '], "-")).ok_or_else(|| {
        let names: Vec<&str> = Cause::ALL.iter().map(|cause| cause.name()).collect();
        let guess = did_you_mean(typed, names.iter().copied());
        let fix = format!("{guess}The causes are {}", names.join(", "));
        Failure::usage(format!("there is no cause `{typed}`"), fix)
    })
}

fn list() -> String {
    let row = |&cause: &Cause| {
        format!("{BOLD}{cause:16}{BOLD:#}{}\n", wrapped(diagnosis::explain(cause).summary, 16))
    };
    Cause::ALL.iter().map(row).collect::<String>()
        + "\nFor more on one, run `harness explain CAUSE`.\n"
}

fn section(cause: Cause) -> String {
    let explanation = diagnosis::explain(cause);
    let line = |line: &str| match line.strip_prefix("- ") {
        Some(item) => format!("  - {}\n", wrapped(item, 4)),
        None => wrapped(line, 0) + "\n",
    };
    format!(
        "{BOLD}{cause}{BOLD:#}\n\n{}\n{}\n{BOLD}Fix:{BOLD:#} {}\n",
        line(explanation.summary),
        explanation.details.lines().map(line).collect::<String>(),
        wrapped(explanation.advice, 5),
    )
}

/// Text that starts at a column, broken into lines that all do.
fn wrapped(text: &str, indent: usize) -> String {
    let options = textwrap::Options::new(WIDTH - indent)
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::wrap(text, options).join(&format!("\n{:indent$}", ""))
}
