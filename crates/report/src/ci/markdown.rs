//! `summary.md`, small enough for a comment on a pull request.

use crate::honours;
use crate::outcome::{Outcome, Outcomes, Standing};
use crate::reason::{SharedChange, Trouble, change_sentence, effect_word};
use crate::text::{self, counted, one_line, placed};

/// The bytes that each section may take. GitHub allows a comment 65,536 characters.
const SECTION_BYTES: usize = 12_000;
const LONGEST_SENTENCE: usize = 600;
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
    page + &matrix(outcomes) + &honours(outcomes)
}

fn honours(outcomes: &Outcomes) -> String {
    let Some(table) = outcomes.honours() else { return String::new() };
    let line = |row: &Vec<String>| {
        format!("|{}\n", row.iter().map(|cell| format!(" {} |", plain(cell))).collect::<String>())
    };
    let opening = format!("{}|{}\n", line(&table.headings), "---|".repeat(table.headings.len()));
    section(honours::TITLE, &opening, table.rows.iter().map(line).collect())
}

/// As many entries as fit, and a count of the rest.
fn section(heading: &str, opening: &str, entries: Vec<String>) -> String {
    if entries.is_empty() {
        return String::new();
    }
    let mut body = opening.to_owned();
    for (index, entry) in entries.iter().enumerate() {
        if body.len() + entry.len() > SECTION_BYTES {
            body += &format!("\nAnd {} more in `index.html`.\n", entries.len() - index);
            break;
        }
        body += entry;
    }
    format!("\n### {heading}\n\n{body}")
}

fn change(shared: &SharedChange) -> String {
    let change = shared.change;
    let (effect, what) = (effect_word(change.effect), prose(&change_sentence(change)));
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
    let mut entry = format!("- **{}**\n", plain(&trouble.title()).trim_end());
    for (message, scenarios) in trouble.messages.iter().take(MOST_MESSAGES) {
        entry +=
            &format!("  - In {}: {}\n", plain(&text::some_names(scenarios, 3)), prose(message));
    }
    if let more @ 1.. = trouble.messages.len().saturating_sub(MOST_MESSAGES) {
        entry += &format!("  - And {more} more.\n");
    }
    entry + &detail("Fix", trouble.fix)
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
    let mark = match outcome.standing {
        Standing::Pass => "✅",
        Standing::Known => "🟡",
        Standing::Fail | Standing::Worse => "❌",
        Standing::Error | Standing::Unsupported => "⚠️",
    };
    match outcome.causes().as_str() {
        "" => format!("{mark} {}", outcome.standing.word()),
        causes => format!("{mark} {}: {}", outcome.standing.word(), plain(causes)),
    }
}

/// A sentence whose `quoted` parts become code, and whose other parts stay text.
fn prose(words: &str) -> String {
    let line = text::shortened(&one_line(words), LONGEST_SENTENCE);
    let part = |(is_code, part)| if is_code { code(part) } else { plain(part) };
    text::quoted_parts(&line).into_iter().map(part).collect()
}

/// Code, or escaped text where a careless renderer could mistake the code for markup.
fn code(words: &str) -> String {
    let line = text::shortened(words, LONGEST_SENTENCE);
    if line.contains(['`', '<']) { plain(&line) } else { format!("`{line}`") }
}

/// Text that starts no markup, link, emoji or mention.
fn plain(words: &str) -> String {
    let characters: Vec<char> = text::printable(words).chars().collect();
    let is_letter = |index: usize| characters.get(index).is_some_and(|c| c.is_alphanumeric());
    let mut out = String::new();
    for (index, &character) in characters.iter().enumerate() {
        match character {
            '<' => out += "&lt;",
            '>' => out += "&gt;",
            '&' => out += "&amp;",
            '_' if index > 0 && is_letter(index - 1) && is_letter(index + 1) => out.push('_'),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => out.extend(['\\', character]),
            // GitHub finds mentions and bare links after it has undone escapes. A word joiner,
            // which does not show, stops it.
            '@' | '#' => out.extend([character, '\u{2060}']),
            ':' if characters.get(index + 1) == Some(&'/') => out += ":\u{2060}",
            '.' if out.ends_with("www") => out += "\u{2060}.",
            _ => out.push(character),
        }
    }
    out
}
