//! From quick-xml's events to a tree, within the limits.

use std::error::Error;
use std::ops::Range;

use quick_xml::events::attributes::AttrError;
use quick_xml::events::{BytesStart, Event};

use super::entities::{Entities, character};
use super::{Element, is_xml_char};
use crate::Diagnostic;
use crate::diagnostic::quoted;
use crate::files::too_large;
use crate::limits::{MAX_FILE_BYTES, MAX_MJCF_NESTING, MAX_NESTING, MAX_XML_NODES};

/// Attributes are looked up one by one, which is only quick while they are few.
const MAX_ATTRIBUTES: usize = 256;

/// The root element of a document.
pub(crate) fn parse(text: &str) -> Result<Element, Diagnostic> {
    if text.len() > MAX_FILE_BYTES {
        return Err(too_large(MAX_FILE_BYTES as u64));
    }
    let document = text.trim_start_matches('\u{feff}');
    let mut tree = Builder { line: 1, skipped: text.len() - document.len(), ..Builder::default() };
    tree.read(document, 0).map_err(|fault| fault.at_line(tree.line))?;
    if let Some(open @ Element { name, .. }) = tree.open.last() {
        let fix = format!("add </{name}>, and check that the file is complete");
        return Err(open.fault(format!("the file ends before this <{name}> is closed"), fix));
    }
    let empty = "the file is empty: it has no XML element";
    tree.root.ok_or_else(|| Diagnostic::new(empty, "give it a <robot> element"))
}

#[derive(Default)]
struct Builder {
    open: Vec<Element>,
    root: Option<Element>,
    entities: Entities,
    nodes: usize,
    line: u32,
    /// The bytes of the byte-order mark.
    skipped: usize,
}

impl Builder {
    /// Reads the document itself, or at a `depth` above zero the text of an entity.
    fn read(&mut self, text: &str, depth: usize) -> Result<(), Diagnostic> {
        let mut reader = quick_xml::Reader::from_str(text);
        reader.config_mut().allow_dangling_amp = true;
        reader.config_mut().expand_empty_elements = true;
        loop {
            let start = reader.buffer_position() as usize;
            match reader.read_event().map_err(|error| self.malformed(&error))? {
                Event::Start(tag) => {
                    let span =
                        self.skipped + start..self.skipped + reader.buffer_position() as usize;
                    self.start(&tag, span, depth)?;
                }
                Event::End(_) => self.end(self.skipped + reader.buffer_position() as usize),
                Event::Text(text) => self.text(&text)?,
                Event::CData(text) => self.text(&text)?,
                Event::GeneralRef(name) if let Some(it) = character(&name) => self.text(&it)?,
                Event::GeneralRef(name) => {
                    let text = self.entities.text_of(&name, depth)?;
                    self.read(&text, depth + 1)?;
                }
                Event::DocType(doctype) => self.entities.declare(&doctype)?,
                Event::Eof => return Ok(()),
                _ => {}
            }
            if depth == 0 {
                let passed = text.get(start..reader.buffer_position() as usize);
                self.line += passed.unwrap_or_default().matches('\n').count() as u32;
            }
        }
    }

    fn start(
        &mut self,
        tag: &BytesStart<'_>,
        span: Range<usize>,
        depth: usize,
    ) -> Result<(), Diagnostic> {
        let name = checked_name(tag.name().0, &["xml", "xmlns"])?;
        if let Some(root) = &self.root {
            let message = format!("<{name}> stands after the end of the root, <{}>", root.name);
            return Err(Diagnostic::new(message, "put everything inside one root element"));
        }
        let mut attributes = Vec::new();
        for attribute in tag.attributes().take(MAX_ATTRIBUTES + 1) {
            let attribute = attribute.map_err(|error| bad_attribute(tag, &error))?;
            let value = self.entities.expand(&attribute.value, depth)?;
            check_characters(&value)?;
            attributes.push((checked_name(attribute.key.0, &[])?, value));
        }
        attributes.shrink_to_fit();
        self.nodes += 1 + attributes.len();
        let is_mjcf = self.open.first().is_some_and(|root| root.name.starts_with("mujoco"));
        let deepest = if is_mjcf { MAX_MJCF_NESTING } else { MAX_NESTING };
        let passed = if self.open.len() >= deepest {
            format!("elements are nested deeper than the limit of {deepest}")
        } else if self.nodes > MAX_XML_NODES {
            format!("the file passes the limit of {MAX_XML_NODES} elements and attributes")
        } else if attributes.len() > MAX_ATTRIBUTES {
            format!("this element passes the limit of {MAX_ATTRIBUTES} attributes")
        } else {
            let (line, span) = (Some(self.line), (depth == 0).then_some(span));
            self.open.push(Element { name, attributes, line, span, ..Element::default() });
            return Ok(());
        };
        Err(Diagnostic::new(passed, "look for tags that are repeated or never closed"))
    }

    fn end(&mut self, offset: usize) {
        let mut element = self.open.pop().expect("quick-xml matches each end tag with a start");
        (element.text, element.end) = (element.text.trim().into(), offset);
        element.children.shrink_to_fit();
        match self.open.last_mut() {
            Some(parent) => parent.children.push(element),
            None => self.root = Some(element),
        }
    }

    fn text(&mut self, text: &str) -> Result<(), Diagnostic> {
        let words = text.trim_start();
        if let Some(parent) = self.open.last_mut() {
            parent.text += if parent.text.is_empty() { words } else { text };
        } else if let Some(stray) = words.lines().next().map(quoted) {
            self.line += text[..text.len() - words.len()].matches('\n').count() as u32;
            let message = format!("this is not XML: the text {stray} stands outside any element");
            let fix = "check that this is the file you meant, or put the text in <!-- -->";
            return Err(Diagnostic::new(message, fix));
        }
        check_characters(words)
    }

    fn malformed(&self, error: &quick_xml::Error) -> Diagnostic {
        let said = error.source().unwrap_or(error).to_string().replace(char::is_control, " ");
        let mut message = format!("the XML is malformed from here on: {said:.200}");
        let open = self.open.last().filter(|_| matches!(error, quick_xml::Error::IllFormed(_)));
        if let Some(Element { name, line: Some(line), .. }) = open {
            message += &format!("; the <{name}> of line {line} is still open");
        }
        Diagnostic::new(message, "look for a missing end tag, quote, `>`, `/>` or `-->`")
    }
}

fn check_characters(text: &str) -> Result<(), Diagnostic> {
    text.chars().find(|&letter| !is_xml_char(letter)).map_or(Ok(()), |letter| {
        let message = format!("XML cannot hold the character U+{:04X}", u32::from(letter));
        Err(Diagnostic::new(message, "remove it"))
    })
}

/// quick-xml takes any name, but the importers that get our text do not.
fn checked_name(name: &str, reserved_prefixes: &[&str]) -> Result<String, Diagnostic> {
    let starts = |c: char| c == '_' || (c.is_alphabetic() && !('\u{80}'..'\u{c0}').contains(&c));
    let continues = |c: char| starts(c) || matches!(c, '0'..='9' | '-' | '.');
    let is_word = |part: &str| part.starts_with(starts) && part.chars().all(continues);
    let fix = if name.len() > 256 || !name.splitn(2, ':').all(is_word) {
        "look for a stray or missing `<`, `>` or quote; in text, write `&lt;` for `<`"
    } else if name.split_once(':').is_some_and(|(prefix, _)| reserved_prefixes.contains(&prefix)) {
        "remove the prefix, which is reserved"
    } else {
        return Ok(name.into());
    };
    Err(Diagnostic::new(format!("{} is not a valid name in XML", quoted(name)), fix))
}

fn bad_attribute(tag: &BytesStart<'_>, error: &AttrError) -> Diagnostic {
    let word_at = |at: usize| quoted(tag[at..].split(['=', ' ']).next().unwrap_or_default());
    let what = match *error {
        AttrError::Duplicated(at, _) => &format!("the attribute {} twice", word_at(at)),
        AttrError::ExpectedEq(_) => "a word with no `=` after it",
        _ => "a value that is not in straight quotes",
    };
    let fix = "write each attribute once, as name=\"value\", and end the tag with `>` or `/>`";
    Diagnostic::new(format!("the XML is malformed: <{}> has {what}", tag.name().0), fix)
}
