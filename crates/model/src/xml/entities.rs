//! `&name;` references, and the entities that a DOCTYPE declares.

use std::collections::HashMap;
use std::rc::Rc;

use quick_xml::escape::resolve_xml_entity;

use crate::Diagnostic;
use crate::diagnostic::quoted;
use crate::limits::{MAX_ENTITY_BYTES, MAX_NESTING};

/// What a reference stands for.
pub(super) enum Replacement {
    Character(char),
    /// Text that may hold markup and further references.
    Entity(Rc<str>),
}

#[derive(Default)]
pub(super) struct Entities {
    declared: HashMap<String, Rc<str>>,
    expanded_bytes: usize,
}

impl Entities {
    /// Takes the entities from the inside of a `<!DOCTYPE ...>`.
    pub(super) fn declare(&mut self, doctype: &str) -> Result<(), Diagnostic> {
        let mut rest = doctype;
        while let Some((_, declaration)) = rest.split_once("<!") {
            rest = declaration;
            if let Some(comment) = declaration.strip_prefix("--") {
                rest = comment.split_once("-->").map_or("", |(_, after)| after);
            } else if let Some(entity) = declaration.strip_prefix("ENTITY") {
                let (name, value, after) = split_entity(entity).ok_or_else(|| {
                    Diagnostic::new(
                        "the DOCTYPE has an entity that is not plain text in quotes; \
                         external and parameter entities are never read",
                        "paste the text in, or use <xacro:include> in a .xacro file",
                    )
                })?;
                self.declared.entry(name.into()).or_insert_with(|| value.into());
                rest = after;
            } else if declaration.starts_with("ATTLIST")
                && declaration.split('>').next().is_some_and(|list| list.contains(['"', '\'']))
            {
                return Err(Diagnostic::new(
                    "the DOCTYPE gives attributes default values, which only some importers apply",
                    "write the values on the elements, and remove the <!ATTLIST>",
                ));
            }
        }
        Ok(())
    }

    /// What `&name;` stands for, inside `depth` other entities.
    pub(super) fn resolve(&mut self, name: &str, depth: usize) -> Result<Replacement, Diagnostic> {
        if let Some(letter) = character(name) {
            return Ok(Replacement::Character(letter));
        }
        let text = self.declared.get(name).ok_or_else(|| {
            Diagnostic::new(
                format!("{} is not a known entity", quoted(&format!("&{name};"))),
                "write the character itself, or `&amp;` for an ampersand",
            )
        })?;
        self.expanded_bytes += text.len() + name.len();
        if self.expanded_bytes > MAX_ENTITY_BYTES || depth >= MAX_NESTING {
            return Err(Diagnostic::new(
                format!(
                    "entities expand past the limit of {} MiB or {MAX_NESTING} levels",
                    MAX_ENTITY_BYTES >> 20
                ),
                format!("see whether the entity {} repeats or contains itself", quoted(name)),
            ));
        }
        Ok(Replacement::Entity(Rc::clone(text)))
    }

    /// An attribute's value, with references replaced and line breaks as spaces.
    pub(super) fn expand(&mut self, raw: &str, depth: usize) -> Result<String, Diagnostic> {
        let raw = raw.replace(['\n', '\t'], " ");
        let mut pieces = raw.split('&');
        let mut value = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            match piece.split_once(';').filter(|(name, _)| !name.contains(' ')) {
                Some((name, after)) => {
                    match self.resolve(name, depth)? {
                        Replacement::Character(letter) => value.push(letter),
                        Replacement::Entity(text) => value += &self.expand(&text, depth + 1)?,
                    }
                    value += after;
                }
                None => value.extend(["&", piece]),
            }
        }
        Ok(value)
    }
}

/// The name, the value and what follows, from ` name "value"> ...`.
fn split_entity(declaration: &str) -> Option<(&str, &str, &str)> {
    let (name, rest) = declaration.trim_start().split_once(char::is_whitespace)?;
    let rest = rest.trim_start();
    let quote = rest.chars().next().filter(|letter| matches!(letter, '"' | '\''))?;
    let (value, after) = rest[1..].split_once(quote)?;
    Some((name, value, after))
}

fn character(name: &str) -> Option<char> {
    let code = match (name.strip_prefix("#x"), name.strip_prefix('#')) {
        (Some(hex), _) => u32::from_str_radix(hex, 16).ok()?,
        (None, Some(decimal)) => decimal.parse().ok()?,
        (None, None) => return resolve_xml_entity(name)?.chars().next(),
    };
    char::from_u32(code).filter(|&letter| super::is_xml_char(letter))
}
