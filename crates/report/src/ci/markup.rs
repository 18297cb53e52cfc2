//! The pieces of Markdown that summaries are made of.

use crate::outcome::Standing;
use crate::text::{self, one_line};

/// The bytes that each section may take. GitHub allows a comment 65,536 characters.
const SECTION_BYTES: usize = 10_000;
const LONGEST_SENTENCE: usize = 600;

/// As many entries as fit, and a count of the rest.
pub(crate) fn section(heading: &str, opening: &str, entries: Vec<String>) -> String {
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

/// A section that is one table.
pub(crate) fn table(heading: &str, headings: &[String], rows: &[impl AsRef<[String]>]) -> String {
    let line = |row: &[String]| {
        format!("|{}\n", row.iter().map(|cell| format!(" {} |", plain(cell))).collect::<String>())
    };
    let opening = format!("{}|{}\n", line(headings), "---|".repeat(headings.len()));
    section(heading, &opening, rows.iter().map(|row| line(row.as_ref())).collect())
}

pub(crate) fn mark(standing: Standing) -> &'static str {
    match standing {
        Standing::Pass => "✅",
        Standing::Known => "🟡",
        Standing::Fail | Standing::Worse | Standing::Edited => "❌",
        Standing::Error | Standing::Unsupported => "⚠️",
    }
}

/// A sentence whose `quoted` parts become code, and whose other parts stay text.
pub(crate) fn prose(words: &str) -> String {
    let line = text::shortened(&one_line(words), LONGEST_SENTENCE);
    let part = |(is_code, part)| if is_code { code(part) } else { plain(part) };
    text::quoted_parts(&line).into_iter().map(part).collect()
}

/// Code, or escaped text where a careless renderer could mistake the code for markup.
pub(crate) fn code(words: &str) -> String {
    let line = text::shortened(words, LONGEST_SENTENCE);
    if line.contains(['`', '<']) { plain(&line) } else { format!("`{line}`") }
}

/// Text that starts no markup, link, emoji or mention.
pub(crate) fn plain(words: &str) -> String {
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
