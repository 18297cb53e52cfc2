//! From text to a tree, within the limits.

use quick_xml::errors::{Error, IllFormedError};
use quick_xml::events::attributes::AttrError;
use quick_xml::events::{BytesStart, Event};
use quick_xml::reader::Reader;

use super::entities::{Entities, Replacement};
use super::{Element, is_xml_char};
use crate::Diagnostic;
use crate::diagnostic::quoted;
use crate::files::too_large;
use crate::limits::{MAX_FILE_BYTES, MAX_NESTING, MAX_XML_NODES};

/// Attributes are looked up one by one, which is only quick while they are few.
const MAX_ATTRIBUTES: usize = 256;

/// The root element of a document.
pub(crate) fn parse(text: &str) -> Result<Element, Diagnostic> {
    if text.len() > MAX_FILE_BYTES {
        return Err(too_large());
    }
    let mut tree = Builder { line: 1, ..Builder::default() };
    let text = text.trim_start_matches('\u{feff}');
    tree.read(text, 0).map_err(|fault| fault.at_line(tree.line))?;
    if let Some(open) = tree.open.last() {
        let name = &open.name;
        return Err(open.fault(
            format!("the file ends before this <{name}> is closed"),
            format!("add </{name}>, and check that the file is complete"),
        ));
    }
    tree.root.ok_or_else(|| {
        Diagnostic::new("the file is empty: it has no XML element", "give it a <robot> element")
    })
}

#[derive(Default)]
struct Builder {
    open: Vec<Element>,
    root: Option<Element>,
    entities: Entities,
    nodes: usize,
    line: u32,
}

impl Builder {
    /// Reads the document itself, or at a `depth` above zero the text of an entity.
    fn read(&mut self, text: &str, depth: usize) -> Result<(), Diagnostic> {
        let mut reader = Reader::from_str(text);
        let config = reader.config_mut();
        config.allow_dangling_amp = true;
        config.allow_unmatched_ends = true;
        config.check_end_names = false;
        loop {
            let start = reader.buffer_position() as usize;
            match reader.read_event().map_err(|error| malformed(&error))? {
                Event::Start(tag) => self.start(&tag, depth)?,
                Event::Empty(tag) => {
                    self.start(&tag, depth)?;
                    self.end(&utf8(tag.name().0))?;
                }
                Event::End(tag) => self.end(&utf8(&tag))?,
                Event::Text(text) => self.text(&utf8(&text))?,
                Event::CData(text) => self.text(&utf8(&text))?,
                Event::GeneralRef(name) => match self.entities.resolve(&utf8(&name), depth)? {
                    Replacement::Character(letter) => self.text(&letter.to_string())?,
                    Replacement::Entity(text) => self.read(&text, depth + 1)?,
                },
                Event::DocType(doctype) => self.entities.declare(&utf8(&doctype))?,
                Event::Comment(_) | Event::Decl(_) | Event::PI(_) => {}
                Event::Eof => return Ok(()),
            }
            if depth == 0 {
                let passed = text.as_bytes().get(start..reader.buffer_position() as usize);
                self.line += line_breaks(passed.unwrap_or_default());
            }
        }
    }

    fn start(&mut self, tag: &BytesStart<'_>, depth: usize) -> Result<(), Diagnostic> {
        let name = checked_name(tag.name().0)?;
        if name.starts_with("xmlns:") || name.starts_with("xml:") {
            return Err(Diagnostic::new(
                format!("<{name}> has a reserved prefix"),
                "remove the prefix",
            ));
        }
        if let Some(root) = &self.root {
            return Err(Diagnostic::new(
                format!("<{name}> stands after the end of the root element <{}>", root.name),
                "keep one root element, and put everything inside it",
            ));
        }
        let mut element = Element { name, line: Some(self.line), ..Element::default() };
        for attribute in tag.attributes().with_checks(false).take(MAX_ATTRIBUTES + 1) {
            let attribute = attribute.map_err(|error| bad_attribute(&element.name, &error))?;
            let name = checked_name(attribute.key.0)?;
            if element.get(&name).is_some() {
                return Err(Diagnostic::new(
                    format!("<{}> has the attribute `{name}` twice", element.name),
                    "keep one",
                ));
            }
            let value = self.entities.expand(&utf8(&attribute.value), depth)?;
            check_characters(&value)?;
            element.attributes.push((name, value));
        }
        element.attributes.shrink_to_fit();
        self.nodes += 1 + element.attributes.len();
        self.open.push(element);
        self.check_limits()
    }

    fn check_limits(&self) -> Result<(), Diagnostic> {
        let passed = if self.open.len() > MAX_NESTING {
            format!("elements are nested deeper than the limit of {MAX_NESTING}")
        } else if self.nodes > MAX_XML_NODES {
            format!("the file passes the limit of {MAX_XML_NODES} elements and attributes")
        } else if self.open.last().is_some_and(|last| last.attributes.len() > MAX_ATTRIBUTES) {
            format!("this element passes the limit of {MAX_ATTRIBUTES} attributes")
        } else {
            return Ok(());
        };
        Err(Diagnostic::new(passed, "look for tags that are repeated or never closed"))
    }

    fn end(&mut self, name: &str) -> Result<(), Diagnostic> {
        let closing = quoted(&format!("</{name}>"));
        let mut element = self.open.pop().ok_or_else(|| {
            Diagnostic::new(format!("{closing} closes nothing"), "remove it, or open the element")
        })?;
        if element.name != name {
            let (open, line) = (&element.name, element.line.unwrap_or_default());
            return Err(Diagnostic::new(
                format!("{closing} comes while the <{open}> of line {line} is still open"),
                format!("close that element first, with </{open}> or by ending its tag in `/>`"),
            ));
        }
        element.text = element.text.trim().into();
        element.children.shrink_to_fit();
        match self.open.last_mut() {
            Some(parent) => parent.children.push(element),
            None => self.root = Some(element),
        }
        Ok(())
    }

    fn text(&mut self, text: &str) -> Result<(), Diagnostic> {
        let words = text.trim_start();
        match self.open.last_mut() {
            Some(parent) if parent.text.is_empty() => parent.text += words,
            Some(parent) => parent.text += text,
            None if words.is_empty() => {}
            None => {
                self.line += line_breaks(&text.as_bytes()[..text.len() - words.len()]);
                let first_line = quoted(words.lines().next().unwrap_or_default());
                return Err(Diagnostic::new(
                    format!("this is not XML: the text {first_line} stands outside any element"),
                    "check that this is the file you meant, or put the text in a <!-- comment -->",
                ));
            }
        }
        check_characters(words)
    }
}

fn utf8(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    String::from_utf8_lossy(bytes)
}

fn line_breaks(bytes: &[u8]) -> u32 {
    bytes.iter().filter(|&&byte| byte == b'\n').count() as u32
}

fn check_characters(text: &str) -> Result<(), Diagnostic> {
    text.chars().find(|&letter| !is_xml_char(letter)).map_or(Ok(()), |letter| {
        let message = format!("XML cannot hold the character U+{:04X}", u32::from(letter));
        Err(Diagnostic::new(message, "remove it"))
    })
}

fn checked_name(bytes: &[u8]) -> Result<String, Diagnostic> {
    let starts = |c: char| c == '_' || (c.is_alphabetic() && !('\u{80}'..'\u{c0}').contains(&c));
    let continues = |c: char| starts(c) || matches!(c, '0'..='9' | '-' | '.');
    let name = utf8(bytes);
    let valid =
        name.splitn(2, ':').all(|part| part.starts_with(starts) && part.chars().all(continues));
    if valid && name.len() <= 256 {
        return Ok(name.into());
    }
    Err(Diagnostic::new(
        format!("{} is not a valid name for an XML element or attribute", quoted(&name)),
        "look for a stray or missing `<`, `>` or quote; in text, write `&lt;` for `<`",
    ))
}

fn bad_attribute(tag: &str, error: &AttrError) -> Diagnostic {
    let what = match error {
        AttrError::ExpectedEq(_) => "has a word with no `=` after it",
        _ => "has a value that is not in straight quotes",
    };
    Diagnostic::new(
        format!("the XML is malformed: <{tag}> {what}"),
        "write each attribute as name=\"value\", and end the tag with `>` or `/>`",
    )
}

fn malformed(error: &Error) -> Diagnostic {
    let what = match error {
        Error::Syntax(error) => error.to_string(),
        Error::IllFormed(IllFormedError::MissingDoctypeName) => "the DOCTYPE has no name".into(),
        other => other.to_string(),
    };
    Diagnostic::new(
        format!("the XML is malformed from here on: {what}"),
        "look for a missing quote, `>` or `-->`, and check that the file is complete",
    )
}
