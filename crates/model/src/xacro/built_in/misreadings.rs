//! The forms for which xacro-rs 0.2 is known to give another result than ROS's xacro, with no error.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use crate::Diagnostic;
use crate::diagnostic::{line_at, listed, quoted};
use crate::xml::Element;

/// A pattern in an expression without its strings, what it is, and what to write instead.
const EXPRESSIONS: [(&str, &str, &str); 5] = [
    (
        r"(^|[-+*/(,<>=\[]|\b(if|else|and|or|not))\s*-\s*([\w.]|\[[^\]]*\]|\(([^()]|\([^()]*\))*\))+\s*\*\*",
        "a minus sign before a power",
        "write -(a**2)",
    ),
    (r"\$\([^)]*\)\s*\*\*", "a power of `$(...)`, which may be negative", "put it in brackets"),
    ("%", "`%`", "write a - b*floor(a/b)"),
    (r"\b(int|round)\s*\(", "`int` and `round`", "use `floor` or `ceil`"),
    (
        r"([<>]|[=!]=)=?\s*[-\w.*/+']+\s*([<>]|[=!]=)",
        "a chain of comparisons",
        "join them with `and`",
    ),
];

/// Python writes `l${2*1.0}` as `l2.0`, and xacro-rs as `l2`.
const DECIMAL_IN_NAME: &str = r"[[:alpha:]_]\$\{[^}'\[]*(\d\.\d|\.\d)[^}']*\}";

/// PyYAML keeps to YAML 1.1, where these are booleans, octal, base 60, digit groups and merges.
const OLD_YAML: &str = r"(?m)(^[^#\n]*?(: |\[|,) *|^ *(- +)?)(?<at>(?i:yes|no|on|off)|-?0\d+|-?\d+(:\d+)+|-?\d+(_\d+)+(\.\d*)?|<<) *($|[#,\]}]|:( |$))";

pub(super) fn unsupported(what: &str, fix: &str) -> Diagnostic {
    Diagnostic::new(format!("the built-in xacro does not support {what}"), fix)
}

pub(super) fn texts(element: &Element) -> impl Iterator<Item = &str> {
    element.attributes.iter().map(|pair| pair.1.as_str()).chain([element.text.as_str()])
}

pub(super) fn is_call(element: &Element) -> bool {
    let directives = ["property", "macro", "if", "unless", "include", "insert_block", "arg"];
    element.name.strip_prefix("xacro:").is_some_and(|name| !directives.contains(&name))
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("valid")
}

pub(super) fn in_yaml(text: &str) -> Option<Diagnostic> {
    let found = regex(OLD_YAML).captures(text)?.name("at")?;
    let what = format!("{} in YAML", quoted(found.as_str()));
    let fault = unsupported(&what, "write `true`, `false` and plain numbers, and quote text");
    Some(fault.at_line(line_at(text, found.start())))
}

/// Each `${...}` of a text, with `'` for each string in it.
fn expressions(text: &str) -> impl Iterator<Item = String> {
    static STRING: LazyLock<Regex> = LazyLock::new(|| regex(r#"'[^']*'|"[^"]*""#));
    let inside = text.split("${").skip(1).filter_map(|rest| rest.split('}').next());
    inside.map(|expression| STRING.replace_all(expression, "'").into())
}

fn in_text(text: &str) -> Option<Diagnostic> {
    static PATTERNS: LazyLock<[Regex; 5]> = LazyLock::new(|| EXPRESSIONS.map(|it| regex(it.0)));
    static DECIMAL: LazyLock<Regex> = LazyLock::new(|| regex(DECIMAL_IN_NAME));
    let found = expressions(text).find_map(|it| PATTERNS.iter().position(|re| re.is_match(&it)));
    match found.map(|index| EXPRESSIONS[index]) {
        Some((_, what, fix)) => Some(unsupported(what, fix)),
        None => (text.contains("${") && DECIMAL.is_match(text))
            .then(|| unsupported("arithmetic with decimals inside a name", "use whole numbers")),
    }
}

fn mentions(text: &str, name: &str) -> bool {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    expressions(text).any(|it| it.split(|letter| !is_word(letter)).any(|word| word == name))
}

/// What the files have defined so far.
#[derive(Default)]
pub(super) struct Definitions {
    /// Each macro's parameters, over all its definitions.
    macros: HashMap<String, Vec<String>>,
    redefines_pi: bool,
}

impl Definitions {
    /// Takes in the next element.
    pub(super) fn check(&mut self, element: &Element, in_macro: bool) -> Option<Diagnostic> {
        let name = element.get("name").unwrap_or_default();
        let of_directive = match element.name.strip_prefix("xacro:") {
            Some("macro") => self.define(name, element.get("params").unwrap_or_default(), in_macro),
            Some("include") => (element.get("ns").or(element.get("optional")))
                .map(|_| unsupported("an include with `ns` or `optional`", "use a plain include")),
            Some("property") => {
                self.redefines_pi |= name == "pi";
                None
            }
            Some(called) => self.unknown_parameter(called, element),
            None => None,
        };
        let converts = |text: &str| mentions(text, "radians") || mentions(text, "degrees");
        let with_pi = (self.redefines_pi && texts(element).any(converts)).then(|| {
            let what = "`radians` or `degrees` beside a property named `pi`";
            unsupported(what, "remove the property: `pi` is built in")
        });
        of_directive.or(with_pi).or_else(|| texts(element).find_map(in_text))
    }

    fn define(&mut self, name: &str, parameters: &str, in_macro: bool) -> Option<Diagnostic> {
        if in_macro && self.macros.contains_key(name) {
            let what = format!("redefining the macro {} inside another", quoted(name));
            return Some(unsupported(&what, "rename one of the two"));
        }
        let (known, mut earlier) = (self.macros.entry(name.into()).or_default(), Vec::new());
        for word in parameters.split_whitespace().take(1000) {
            if word.contains("${") && earlier.iter().any(|&it| mentions(word, it)) {
                let what = "a default that names another parameter";
                return Some(unsupported(what, "pass the value in each call"));
            }
            earlier.extend(word.split([':', '=']).next());
        }
        known.extend(earlier.into_iter().map(String::from));
        None
    }

    fn unknown_parameter(&self, called: &str, call: &Element) -> Option<Diagnostic> {
        let known = self.macros.get(called)?;
        let mut given = call.attributes.iter().map(|pair| &pair.0);
        let unknown = given.find(|it| !it.starts_with("xmlns") && !known.contains(it))?;
        Some(Diagnostic::new(
            format!("the macro {} has no parameter {}", quoted(called), quoted(unknown)),
            format!("its parameters are {}", listed(known.iter().map(String::as_str))),
        ))
    }
}
