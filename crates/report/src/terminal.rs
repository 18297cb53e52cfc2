//! The verdict table.

use anstyle::{AnsiColor, Style};
use results::Effect;
use results::record::Results;
use unicode_width::UnicodeWidthStr;

use crate::coverage::Notes;
use crate::diff::pair_summary;
use crate::honours;
use crate::outcome::{Outcome, Outcomes, Standing, tightest};
use crate::reason::{Trouble, change_lines, effect_word, tolerance_used};
use crate::text::{self, one_line, placed};

pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const RED: Style = AnsiColor::Red.on_default().bold();
const YELLOW: Style = AnsiColor::Yellow.on_default();
pub(crate) const GREEN: Style = AnsiColor::Green.on_default();

const HEADINGS: [&str; 7] =
    ["scenario", "engine", "verdict", "compared", "position error", "worst check", "cause"];
const MOST_MESSAGES: usize = 4;
const MOST_NOTES: usize = 8;
const MOST_MESSAGE_LINES: usize = 20;
const LONGEST_LINE: usize = 1000;

type Row = Vec<(Style, String)>;

/// A row for each run, notes, what engines honour, causes and fixes, changes since the baseline, a count.
///
/// It is styled with ANSI codes, so print it through a stream that strips them where need be.
pub fn terminal_summary(results: &Results) -> String {
    let outcomes = Outcomes::new(results);
    let mut blocks = vec![table(&outcomes), notes(&outcomes), honours(&outcomes)];
    blocks.extend(outcomes.troubles().iter().map(trouble));
    blocks.push(outcomes.pairs.iter().map(|it| pair_summary(it.diff, it.standing)).collect());
    blocks.push(changes(&outcomes));
    blocks.extend(results.problems.iter().map(|problem| {
        format!("{RED}incomplete{RED:#} {}\n{}", indented(&placed(problem)), fix(&problem.fix))
    }));
    let style = if outcomes.is_red() { RED } else { GREEN.bold() };
    blocks.push(format!("{style}{}{style:#}\n", outcomes.count_line()));
    blocks.retain(|block| !block.is_empty());
    text::without_runner_commands(&blocks.join("\n"))
}

fn table(outcomes: &Outcomes) -> String {
    if outcomes.runs.is_empty() {
        return String::new();
    }
    aligned(HEADINGS.map(String::from).into(), outcomes.runs.iter().map(row))
}

fn notes(outcomes: &Outcomes) -> String {
    let block = |notes: &Notes| {
        let title = format!("notes on {}", text::name(notes.engine));
        format!("{YELLOW}{title}{YELLOW:#}\n{}", messages(&notes.messages, MOST_NOTES))
    };
    outcomes.notes().iter().map(block).collect()
}

fn honours(outcomes: &Outcomes) -> String {
    let Some(table) = outcomes.honours() else { return String::new() };
    let plain = |row: Vec<String>| row.into_iter().map(|cell| (Style::new(), cell)).collect();
    format!("{}:\n{}", honours::TITLE, aligned(table.headings, table.rows.into_iter().map(plain)))
}

pub(crate) fn aligned(headings: Vec<String>, body: impl Iterator<Item = Row>) -> String {
    let mut rows: Vec<Row> = vec![headings.into_iter().map(|heading| (BOLD, heading)).collect()];
    rows.extend(body);
    let width = |column: usize| rows.iter().map(|row| row[column].1.width()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    let line = |row: &Row| {
        let cells = row.iter().zip(&widths).map(|((style, cell), width)| {
            format!("{style}{cell}{style:#}{}", " ".repeat(width - cell.width() + 2))
        });
        format!("{}\n", cells.collect::<String>().trim_end())
    };
    rows.iter().map(line).collect()
}

fn row(outcome: &Outcome) -> Row {
    let tightest = tightest(&outcome.run.checks)
        .map(|check| format!("{} {}", text::name(check.kind.name()), tolerance_used(check)));
    let plain = Style::new();
    vec![
        (plain, text::name(&outcome.run.scenario)),
        (plain, text::name(&outcome.run.engine)),
        (style(outcome.standing), outcome.standing.word().into()),
        (plain, outcome.compared()),
        (plain, outcome.position_error()),
        (plain, tightest.unwrap_or_default()),
        (plain, outcome.causes()),
    ]
}

pub(crate) fn style(standing: Standing) -> Style {
    match standing {
        Standing::Pass => GREEN,
        Standing::Known | Standing::Unsupported => YELLOW,
        Standing::Worse | Standing::Edited | Standing::Fail | Standing::Error => RED,
    }
}

fn trouble(trouble: &Trouble) -> String {
    let style = style(trouble.standing);
    let (title, messages) = (trouble.title(), messages(&trouble.messages, MOST_MESSAGES));
    format!("{style}{title}{style:#}\n{messages}{}", fix(trouble.fix))
}

/// Each message after the scenarios that have it.
fn messages(messages: &[(String, Vec<&str>)], most: usize) -> String {
    let mut block = String::new();
    for (message, scenarios) in messages.iter().take(most) {
        let scenarios = text::some_names(scenarios, 2);
        block += &format!("  {DIM}in {scenarios}:{DIM:#} {}\n", indented(message));
    }
    if let more @ 1.. = messages.len().saturating_sub(most) {
        block += &format!("  {DIM}and {more} more in the report{DIM:#}\n");
    }
    block
}

fn fix(fix: &str) -> String {
    if fix.is_empty() { String::new() } else { format!("  {BOLD}fix:{BOLD:#} {}\n", indented(fix)) }
}

/// Keeps the lines of a message such as a traceback. Each stands behind a bar, so that none can
/// pass for a line of ours or for a command to a CI runner.
fn indented(message: &str) -> String {
    let mut lines: Vec<_> =
        message.lines().map(|line| text::shortened(line, LONGEST_LINE)).collect();
    if lines.len() > MOST_MESSAGE_LINES {
        let half = MOST_MESSAGE_LINES / 2;
        lines.splice(half..lines.len() - half, ["…".to_owned()]);
    }
    lines.join("\n    | ")
}

fn changes(outcomes: &Outcomes) -> String {
    let Some(gate) = &outcomes.results.gate else { return String::new() };
    let (baseline, changes) = (one_line(&gate.baseline), outcomes.shared_changes());
    if changes.is_empty() {
        return format!("No change against the baseline {baseline}\n");
    }
    let mut block = format!("{BOLD}Against the baseline {baseline}{BOLD:#}\n");
    for (index, shared) in changes.iter().enumerate() {
        let style = match shared.change.effect {
            Effect::Worse => RED,
            Effect::Better => GREEN,
            Effect::Known | Effect::Note => YELLOW,
        };
        let (effect, mut lines) = (effect_word(shared.change), change_lines(shared.change));
        // One command settles a run of changes, so it stands once, after the last.
        let next = &shared.change.next;
        if !next.is_empty() && changes.get(index + 1).is_some_and(|it| it.change.next == *next) {
            lines.pop();
        }
        block += &format!(
            "  {style}{effect:<6}{style:#} {}: {}\n",
            shared.runs,
            lines.join("\n         ")
        );
    }
    block
}
