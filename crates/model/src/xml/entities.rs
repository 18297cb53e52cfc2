//! The entities that a DOCTYPE declares, which quick-xml leaves to its caller.

use std::collections::HashMap;
use std::sync::LazyLock;

use quick_xml::escape::unescape;
use regex::Regex;

use crate::Diagnostic;
use crate::diagnostic::quoted;
use crate::limits::{MAX_ENTITY_BYTES, MAX_NESTING};

/// What matters in a DOCTYPE. Comments are matched so that nothing inside them is.
const DECLARATION: &str = r#"(?sx) <!-- .*? -->
    | <!ENTITY \s* (?<name> \S+ ) \s+ (?<value> "[^"]*" | '[^']*' )
    | (?<external> <!ENTITY )
    | (?<defaults> <!ATTLIST [^>]* ["'] )"#;

#[derive(Default)]
pub(super) struct Entities {
    declared: HashMap<String, String>,
    expanded_bytes: usize,
}

impl Entities {
    /// Takes the entities from the inside of a `<!DOCTYPE ...>`.
    pub(super) fn declare(&mut self, doctype: &str) -> Result<(), Diagnostic> {
        static PATTERN: LazyLock<Regex> = LazyLock::new(|| Regex::new(DECLARATION).expect("valid"));
        for found in PATTERN.captures_iter(doctype) {
            if let Some(value) = found.name("value") {
                let unquoted = &doctype[value.start() + 1..value.end() - 1];
                self.declared.entry(found["name"].into()).or_insert_with(|| unquoted.into());
            } else if found.name("external").is_some() {
                let message = "the DOCTYPE has an external or parameter entity, which is not read";
                let fix = "paste the text in, or use <xacro:include> in a .xacro file";
                return Err(Diagnostic::new(message, fix));
            } else if found.name("defaults").is_some() {
                let message = "the DOCTYPE gives attributes defaults, which some importers ignore";
                let fix = "write the values on the elements, and remove the <!ATTLIST>";
                return Err(Diagnostic::new(message, fix));
            }
        }
        Ok(())
    }

    /// The text of `&name;`, met inside `depth` other entities. It may hold markup and references.
    pub(super) fn text_of(&mut self, name: &str, depth: usize) -> Result<String, Diagnostic> {
        let Some(text) = self.declared.get(name) else {
            let message = format!("{} is not a known entity", quoted(&format!("&{name};")));
            return Err(Diagnostic::new(message, "write the character itself, or `&amp;` for `&`"));
        };
        self.expanded_bytes += text.len() + name.len();
        if self.expanded_bytes > MAX_ENTITY_BYTES || depth >= MAX_NESTING {
            let limit = format!("{} MiB or {MAX_NESTING} levels", MAX_ENTITY_BYTES >> 20);
            let fix = format!("see whether the entity {} repeats or contains itself", quoted(name));
            return Err(Diagnostic::new(format!("entities expand past the limit of {limit}"), fix));
        }
        Ok(text.clone())
    }

    /// An attribute's value, with references replaced. quick-xml's own would refuse a bare `&`.
    pub(super) fn expand(&mut self, raw: &str, depth: usize) -> Result<String, Diagnostic> {
        let raw = raw.replace(['\n', '\t'], " ");
        let mut pieces = raw.split('&');
        let mut value = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let reference = piece.split_once(';').filter(|(name, _)| !name.contains(' '));
            let (name, after) = reference.unwrap_or(("amp", piece));
            value += &character(name).map_or_else(
                || self.text_of(name, depth).and_then(|text| self.expand(&text, depth + 1)),
                Ok,
            )?;
            value += after;
        }
        Ok(value)
    }
}

/// What `&name;` stands for, if it needs no declaration: `&lt;` or `&#233;`, say.
pub(super) fn character(name: &str) -> Option<String> {
    unescape(&format!("&{name};")).ok().map(String::from)
}
