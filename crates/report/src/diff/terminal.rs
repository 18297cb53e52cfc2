//! A comparison on the terminal.

use anstyle::Style;
use results::diff::Diff;

use super::{Account, DIFFERENCES, Entry};
use crate::outcome::Standing;
use crate::terminal::{BOLD, DIM, GREEN, RED, aligned, style};
use crate::text::{self, one_line};

/// Among a project's verdicts, a pair shows no more than this.
const MOST_ENTRIES: usize = 5;

/// What differs, how much it matters, the mapping between the two files, and a verdict.
///
/// It is styled with ANSI codes, so print it through a stream that strips them where need be.
pub fn diff_summary(diff: &Diff) -> String {
    let account = Account::of(diff);
    let file =
        |(letter, file, held)| format!("{BOLD}{letter}{BOLD:#}  {} ({held})\n", one_line(file));
    let mut blocks = vec![account.files().map(file).concat()];
    if !account.entries.is_empty() {
        blocks.push(block(DIFFERENCES, account.entries.iter().map(entry)));
    }
    for (heading, sentences) in &account.sections {
        blocks.push(block(heading, sentences.iter().map(|it| format!("  {}\n", one_line(it)))));
    }
    for mapping in &account.mappings {
        let rows =
            mapping.rows.iter().map(|row| row.clone().map(|cell| (Style::new(), cell)).into());
        let table = aligned(mapping.headings.map(String::from).into(), rows);
        blocks.push(block(mapping.title, table.lines().map(|line| format!("  {line}\n"))));
    }
    let style = if diff.same { GREEN.bold() } else { RED };
    blocks.push(format!("{style}A and B are {}{style:#}\n", account.verdict()));
    text::without_runner_commands(&blocks.join("\n"))
}

pub(crate) fn pair_summary(diff: &Diff, standing: Standing) -> String {
    let (account, style) = (Account::of(diff), style(standing));
    let (word, name) = (standing.word(), text::name(&diff.name));
    let mut block = format!("{style}{word}{style:#} pair {name}: {}\n", account.verdict());
    if standing == Standing::Fail {
        block.extend(account.entries.iter().take(MOST_ENTRIES).map(entry));
        if let more @ 1.. = account.entries.len().saturating_sub(MOST_ENTRIES) {
            block += &format!("  {DIM}and {more} more in the report{DIM:#}\n");
        }
    }
    block
}

fn block(heading: &str, lines: impl Iterator<Item = String>) -> String {
    format!("{BOLD}{heading}{BOLD:#}\n{}", lines.collect::<String>())
}

fn entry(entry: &Entry) -> String {
    let details =
        entry.details().into_iter().map(|it| format!("    {DIM}{}{DIM:#}\n", one_line(&it)));
    format!("  {}: {}\n{}", one_line(&entry.subject), entry.change, details.collect::<String>())
}
