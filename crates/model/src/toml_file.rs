//! TOML files, with errors that name the line, the key and the fix.

use std::path::Path;

use serde::de::DeserializeOwned;
use toml::de::{DeTable, DeValue};
use toml_parser::Source;
use toml_parser::lexer::TokenKind;

use crate::diagnostic::{line_at, quoted};
use crate::limits::{MAX_NESTING, MAX_TOML_TOKENS};
use crate::{Diagnostic, nearest};

/// Reads TOML text into a type. `path` names the text in messages.
///
/// # Errors
/// If the text is not TOML or does not fit the type. Where the type denies unknown fields, the
/// fix names the nearest known one.
pub fn parse_toml<T: DeserializeOwned>(text: &str, path: &Path) -> Result<T, Diagnostic> {
    check_limits(text)
        .and_then(|()| toml::Deserializer::parse(text).map_err(|error| malformed(text, &error)))
        .and_then(|document| T::deserialize(document).map_err(|error| unfit(text, &error)))
        .map_err(|fault| fault.in_file(path))
}

/// The parser keeps every token before it looks at any, and recurses, so this goes first.
fn check_limits(text: &str) -> Result<(), Diagnostic> {
    // Each dot of a key opens a table, as each bracket does.
    let (mut depths, mut dots) = (Vec::new(), 0);
    for (count, token) in Source::new(text).lex().enumerate() {
        let depth = depths.last().unwrap_or(&0) + dots;
        match token.kind() {
            TokenKind::Dot => dots += 1,
            TokenKind::Comma | TokenKind::Newline => dots = 0,
            TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => {
                depths.push(depth + 1);
                dots = 0;
            }
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => drop(depths.pop()),
            _ => {}
        }
        let fault = if depth > MAX_NESTING {
            let message = format!("values are nested deeper than the limit of {MAX_NESTING}");
            Diagnostic::new(message, "look for brackets that are never closed")
        } else if count >= MAX_TOML_TOKENS {
            let message = format!("the file passes the limit of {MAX_TOML_TOKENS} tokens");
            Diagnostic::new(message, "give fewer rows")
        } else {
            continue;
        };
        return Err(fault.at_line(line_at(text, token.span().start())));
    }
    Ok(())
}

fn malformed(text: &str, error: &toml::de::Error) -> Diagnostic {
    if text.trim_start().starts_with('<') {
        let fix = "a robot file goes to `harness check`, or in a scenario's `[robot] urdf = ...`";
        return Diagnostic::new("this is XML, not TOML", fix);
    }
    let line = error.span().map(|span| line_at(text, span.start));
    let written = line.and_then(|line| text.lines().nth(line as usize - 1)).unwrap_or_default();
    let message = format!("{} is not valid TOML: {}", quoted(written.trim()), error.message());
    Diagnostic::new(message, syntax_fix(written, error.message())).at_line(line)
}

fn syntax_fix(line: &str, error: &str) -> &'static str {
    let value = line.split_once('=').map_or(line, |(_, value)| value).trim();
    let digit = |letter: char| letter.is_ascii_digit();
    let follows = |mark, pair: &[char]| pair[0] == mark && digit(pair[1]);
    let letters: Vec<char> = value.chars().take(1000).collect();
    if error.contains("duplicate") {
        "give each key and each table once"
    } else if line.contains(['“', '”', '‘', '’', '−', '–', '\u{a0}']) {
        "retype its quotes, minus signs and spaces as plain ASCII ones"
    } else if value.starts_with('"') && value.contains('\\') {
        "write a path with `/`, or in single quotes"
    } else if !value.starts_with(['[', '{', '"']) && letters.windows(2).any(|it| follows(',', it)) {
        "write a decimal point, not a comma; a list goes in [brackets]"
    } else if value
        .split([' ', ',', '[', ']', '-'])
        .any(|it| it.starts_with('.') || it.ends_with('.'))
    {
        "put a digit on both sides of a decimal point, as in 0.5 or 2.0"
    } else {
        "write `key = value`: numbers without units, text in \"quotes\", lists as [1.0, 2.0]"
    }
}

/// The key and the line come from the error's span. What was expected comes from serde's
/// words, since toml keeps nothing else of it.
fn unfit(text: &str, error: &toml::de::Error) -> Diagnostic {
    let span = error.span().filter(|span| span.end > 0);
    let key = span.as_ref().and_then(|span| key_at(text, span.start));
    let said = error.message();
    let (found, expected) = said.rsplit_once(", expected ").unwrap_or((said, "another value"));
    let place = if key.is_some() { "to that table" } else { "above the first [table]" };
    let (predicate, fix) = match found.split('`').collect::<Vec<_>>()[..] {
        ["unknown field ", it, ..] => (" is not a known key".into(), choice(it, expected)),
        ["unknown variant ", it, ..] => {
            (format!(" cannot be {}", quoted(it)), choice(it, expected))
        }
        ["missing field ", it, ..] => (format!(" has no `{it}`"), format!("add `{it}` {place}")),
        _ => (format!(": {found:.200}"), format!("write {}", in_words(expected))),
    };
    let message = key.as_deref().map_or("the file".into(), quoted) + &predicate;
    Diagnostic::new(message, fix).at_line(span.map(|span| line_at(text, span.start)))
}

/// What to write in place of `typed`, of the words that `expected` has in backticks.
fn choice(typed: &str, expected: &str) -> String {
    let known = || expected.split('`').skip(1).step_by(2);
    let shares_stem = |word: &&str| {
        typed.split('_').next() == word.split('_').next() || word.ends_with(&format!("_{typed}"))
    };
    match nearest(typed, known()).or_else(|| known().find(shares_stem)) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None if known().next().is_some() => format!("use {expected}"),
        None => "remove it".into(),
    }
}

fn in_words(rust_type: &str) -> &str {
    match rust_type {
        "f32" | "f64" => "a number, without quotes",
        "u8" | "u16" | "u32" | "u64" | "usize" => "a whole number that is not negative",
        "a string" | "path string" => "text in \"quotes\"",
        "a sequence" => "a list in [brackets]",
        "a boolean" => "true or false",
        _ if rust_type == "a map" || rust_type.starts_with("struct ") => "a [table] of keys",
        _ => rust_type,
    }
}

/// The dotted key that stands at an offset in the text, or whose value does.
pub(crate) fn key_at(text: &str, offset: usize) -> Option<String> {
    key_inside(&DeValue::Table(DeTable::parse(text).ok()?.into_inner()), offset)
}

/// Recursion is safe here, since the text has passed [`check_limits`].
fn key_inside(value: &DeValue<'_>, offset: usize) -> Option<String> {
    if let DeValue::Array(items) = value {
        return items.iter().find_map(|item| key_inside(item.get_ref(), offset));
    }
    value.as_table()?.iter().find_map(|(key, value)| {
        if key.span().contains(&offset) {
            return Some(key.to_string());
        }
        let deeper = key_inside(value.get_ref(), offset).map(|rest| format!("{key}.{rest}"));
        deeper.or_else(|| value.span().contains(&offset).then(|| key.to_string()))
    })
}
