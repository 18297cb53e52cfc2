//! `summary.md`, small enough for a comment on a pull request.

use super::markup::{self, code, plain, prose, section};
use crate::diff::pair_markdown;
use crate::honours;
use crate::outcome::{Outcome, Outcomes};
use crate::reason::{SharedChange, Trouble, change_sentence, effect_word};
use crate::text::{self, counted, placed};

const MOST_MESSAGES: usize = 4;
const MOST_ENGINES: usize = 12;

pub(crate) fn summary(outcomes: &Outcomes) -> String {
    let mark = if outcomes.is_red() { "❌" } else { "✅" };
    let mut page = format!("## {mark} Physics validation\n\n{}.\n", outcomes.count_line());
    let problems =
        outcomes.results.problems.iter().map(|problem| {
            format!("- {}\n{}", prose(&placed(problem)), detail("Fix", &problem.fix))
        });
    page += &section("Incomplete", "", problems.collect());
    let changes = outcomes.shared_changes();
    page += &section("Against the baseline", "", changes.iter().map(change).collect());
    page += &section("Causes and fixes", "", outcomes.troubles().iter().map(trouble).collect());
    let pairs = outcomes.pairs.iter().map(|pair| pair_markdown(pair.diff, pair.standing));
    page += &section("Pairs of files", "", pairs.collect());
    let notes = outcomes.notes().into_iter().map(|it| entry(&text::name(it.engine), &it.messages));
    page + &matrix(outcomes) + &section("Notes", "", notes.collect()) + &honours(outcomes)
}

fn honours(outcomes: &Outcomes) -> String {
    let Some(table) = outcomes.honours() else { return String::new() };
    markup::table(honours::TITLE, &table.headings, &table.rows)
}

fn change(shared: &SharedChange) -> String {
    let change = shared.change;
    let (effect, what) = (effect_word(change), prose(&change_sentence(change)));
    let next = if change.next.is_empty() {
        String::new()
    } else {
        format!("  - Next: {}\n", code(&change.next))
    };
    format!(
        "- **{effect}**, {}: {what}\n{}{next}",
        plain(&shared.runs),
        detail("Reason", &change.reason)
    )
}

fn trouble(trouble: &Trouble) -> String {
    entry(&trouble.title(), &trouble.messages) + &detail("Fix", trouble.fix)
}

/// A title, and each message after the scenarios that have it.
fn entry(title: &str, messages: &[(String, Vec<&str>)]) -> String {
    let mut entry = format!("- **{}**\n", plain(title).trim_end());
    for (message, scenarios) in messages.iter().take(MOST_MESSAGES) {
        entry +=
            &format!("  - In {}: {}\n", plain(&text::some_names(scenarios, 3)), prose(message));
    }
    if let more @ 1.. = messages.len().saturating_sub(MOST_MESSAGES) {
        entry += &format!("  - And {more} more.\n");
    }
    entry
}

fn detail(label: &str, words: &str) -> String {
    if words.is_empty() { String::new() } else { format!("  - {label}: {}\n", prose(words)) }
}

fn matrix(outcomes: &Outcomes) -> String {
    let mut engines = outcomes.engines();
    let left_out = engines.split_off(engines.len().min(MOST_ENGINES)).len();
    let names: String =
        engines.iter().map(|engine| format!(" {} |", plain(&text::name(engine)))).collect();
    let opening = format!("| Scenario |{names}\n|---|{}\n", "---|".repeat(engines.len()));
    let row = |(scenario, runs): &(&str, Vec<&Outcome>)| {
        let find = |engine| runs.iter().find(|outcome| outcome.run.engine == engine);
        let cells =
            engines.iter().map(|&engine| find(engine).map(|it| cell(it)).unwrap_or_default());
        format!(
            "| {} | {} |\n",
            plain(&text::name(scenario)),
            cells.collect::<Vec<_>>().join(" | ")
        )
    };
    let mut matrix = section("Runs", &opening, outcomes.by_scenario().iter().map(row).collect());
    if left_out > 0 {
        matrix += &format!("\nAnd {} in `index.html`.\n", counted(left_out, "more engine"));
    }
    matrix
}

fn cell(outcome: &Outcome) -> String {
    let mark = markup::mark(outcome.standing);
    let verdict = match outcome.causes().as_str() {
        "" => format!("{mark} {}", outcome.standing.word()),
        causes => format!("{mark} {}: {}", outcome.standing.word(), plain(causes)),
    };
    match outcome.compared().as_str() {
        "" => verdict,
        compared => format!("{verdict} ({compared})"),
    }
}
