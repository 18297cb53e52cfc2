//! The `${...}` expressions of a xacro file, looked at without evaluating them.

use std::path::Path;

/// The words and the signs of each expression in a text. A string is the single token `'`.
pub(super) fn tokenize(text: &str) -> impl Iterator<Item = Vec<&str>> {
    text.split("${").skip(1).map(|rest| {
        let mut rest = rest.split('}').next().unwrap_or_default().trim_start();
        let mut tokens = Vec::new();
        while let Some(first) = rest.chars().next() {
            let length = match first {
                '\'' | '"' => rest[1..].find(first).map_or(rest.len(), |inside| inside + 2),
                _ if is_word(first) => rest.find(|it| !is_word(it)).unwrap_or(rest.len()),
                _ if ["**", "<=", ">=", "==", "!="].iter().any(|it| rest.starts_with(it)) => 2,
                _ => first.len_utf8(),
            };
            tokens.push(if matches!(first, '\'' | '"') { "'" } else { &rest[..length] });
            rest = rest[length..].trim_start();
        }
        tokens
    })
}

fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '.')
}

/// The names that the expressions in a text use.
pub(super) fn names(text: &str) -> impl Iterator<Item = String> {
    let words = tokenize(text).flatten().filter_map(|token| token.split('.').next());
    words
        .filter(|word| word.starts_with(|it: char| it.is_alphabetic() || it == '_'))
        .map(Into::into)
}

/// What xacro-rs would evaluate to another number than Python does, and what to write instead.
pub(super) fn misread(tokens: &[&str]) -> Option<(&'static str, &'static str)> {
    let negates_power = |at: usize| {
        let is_sign = at == 0 || !ends_operand(tokens[at - 1]);
        tokens[at] == "-" && is_sign && after_operand(&tokens[at + 1..]) == Some("**")
    };
    let is_comparison = |token: &&&str| matches!(**token, "<" | ">" | "<=" | ">=" | "==" | "!=");
    let mut clauses = tokens.split(|token| is_keyword(token) || matches!(*token, "," | "(" | ")"));
    if (0..tokens.len()).any(negates_power) {
        Some(("a minus sign before a power", "write -(a**2)"))
    } else if tokens.contains(&"%") {
        Some(("`%`", "write a - b*floor(a/b)"))
    } else if tokens.windows(2).any(|pair| matches!(pair, ["int" | "round", "("])) {
        Some(("`int` and `round`", "use `floor` or `ceil`"))
    } else if clauses.any(|clause| clause.iter().filter(is_comparison).count() > 1) {
        Some(("a chain of comparisons", "join them with `and`"))
    } else {
        None
    }
}

fn is_keyword(token: &str) -> bool {
    matches!(token, "and" | "or" | "not" | "if" | "else")
}

fn ends_operand(token: &str) -> bool {
    matches!(token, ")" | "]" | "'") || (token.starts_with(is_word) && !is_keyword(token))
}

/// The operator that follows the first operand, with its calls and indices.
fn after_operand<'a>(tokens: &[&'a str]) -> Option<&'a str> {
    let mut depth = 0;
    tokens.iter().take(1000).copied().find(|&token| {
        depth += i32::from(matches!(token, "(" | "[")) - i32::from(matches!(token, ")" | "]"));
        depth < 0 || (depth == 0 && !ends_operand(token))
    })
}

/// Starts the relative paths in `load_yaml('...')` from a file's folder, as ROS's xacro does.
pub(super) fn anchor_yaml_paths(text: &str, folder: &Path) -> String {
    const CALL: &str = "load_yaml('";
    let mut pieces = text.split(CALL);
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |anchored, rest| {
        let folder = if rest.starts_with('$') { Path::new("") } else { folder };
        format!("{anchored}{CALL}{}", folder.join(rest).display())
    })
}
