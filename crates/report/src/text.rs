//! Users' words and our numbers, made fit to show.

pub(crate) use model::spelled as rounded;
use results::Problem;
use results::record::Run;

/// The most characters of a name that a table, a title or a legend shows.
const LONGEST_NAME: usize = 60;

/// Whether a character could move a cursor, reorder a line or make XML ill-formed.
pub(crate) fn is_unprintable(character: char) -> bool {
    character.is_control()
        || matches!(
            character,
            '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}'
        )
}

/// One line, with each unprintable character spelled out as `\u{1b}`.
pub(crate) fn printable(text: &str) -> String {
    spell_out(text, is_unprintable)
}

/// Text that cannot move a terminal's cursor or command a CI runner. It keeps its line breaks.
///
/// ```
/// let text = report::inert("\u{1b}[2J\r\n ::error::a ##[error]b ##vso[c\n");
/// assert_eq!(text, "\\u{1b}[2J\n' ::error::a # #[error]b # #vso[c\n");
/// ```
pub fn inert(text: impl std::fmt::Display) -> String {
    let text = text.to_string().replace("\r\n", "\n");
    without_runner_commands(&spell_out(&text, |c| c != '\n' && is_unprintable(c)))
}

/// CI runners obey a line of the log that starts with `::`, or that holds `##[` or `##vso[`.
pub(crate) fn without_runner_commands(log: &str) -> String {
    let line = |line: &str| {
        let quote = if line.trim_start().starts_with("::") { "'" } else { "" };
        format!("{quote}{}", line.replace("##[", "# #[").replace("##vso[", "# #vso["))
    };
    log.split_inclusive('\n').map(line).collect()
}

/// Writes the chosen characters as `\u{1b}`.
pub(crate) fn spell_out(text: &str, chosen: impl Fn(char) -> bool) -> String {
    let mut line = String::with_capacity(text.len());
    for character in text.chars() {
        if chosen(character) {
            line.extend(character.escape_unicode());
        } else {
            line.push(character);
        }
    }
    line
}

/// A message as one printable line, its line breaks turned into spaces.
pub(crate) fn one_line(text: &str) -> String {
    printable(&text.lines().map(str::trim).collect::<Vec<_>>().join(" "))
}

/// A printable line of bounded length. It loses its middle, since long names differ at their ends.
pub(crate) fn shortened(text: &str, most: usize) -> String {
    let characters: Vec<char> = printable(text).chars().collect();
    if characters.len() <= most {
        return characters.into_iter().collect();
    }
    let (head, tail) = (most / 2, most.saturating_sub(1) / 2);
    characters[..head].iter().chain(&['…']).chain(&characters[characters.len() - tail..]).collect()
}

/// A name, printable and short enough for a table.
pub(crate) fn name(text: &str) -> String {
    shortened(text, LONGEST_NAME)
}

/// The first few names, and how many more there are.
pub(crate) fn some_names(names: &[&str], most: usize) -> String {
    let shown: Vec<String> = names.iter().take(most).map(|text| name(text)).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// The parts of a sentence, each with whether it stood in backticks. Unpaired ones stay text.
pub(crate) fn quoted_parts(line: &str) -> Vec<(bool, &str)> {
    if line.matches('`').count() % 2 == 1 || line.contains("``") {
        return vec![(false, line)];
    }
    [false, true].into_iter().cycle().zip(line.split('`')).collect()
}

/// A measurement, to three significant digits.
pub(crate) fn number(value: f64) -> String {
    rounded(value, 3)
}

/// A measurement with its unit, if it has one.
pub(crate) fn quantity(value: f64, unit: &str) -> String {
    format!("{} {}", number(value), printable(unit)).trim_end().into()
}

/// `f32` or `f64`.
pub(crate) fn precision(run: &Run) -> String {
    format!("{:?}", run.precision).to_lowercase()
}

/// Such as `1 run` or `2 runs`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A problem's message, after its file and line.
pub(crate) fn placed(problem: &Problem) -> String {
    match (&problem.file, problem.line) {
        (Some(file), Some(line)) => format!("{file}:{line}: {}", problem.message),
        (Some(file), None) => format!("{file}: {}", problem.message),
        (None, _) => problem.message.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_three_digits() {
        let values = [2.744e-3, 1.0649, 0.0, -12345.6, 0.099_99, 1e-12, f64::MAX];
        let shown = ["0.00274", "1.06", "0", "-12300", "0.1", "1e-12", "inf"];
        assert_eq!(values.map(number), shown);
    }

    #[test]
    fn long_names_keep_both_ends() {
        assert_eq!(shortened("abcdefghij", 5), "ab…ij");
        assert_eq!(shortened("abcde", 5), "abcde");
    }
}
