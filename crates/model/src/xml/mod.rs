//! XML as a tree that remembers its lines, can be edited, and is written back well formed.
//!
//! The reader forgives what robot importers forgive: dashes in comments, a declaration that is not
//! first, and prefixes that no one declared.

mod entities;
mod read;
mod write;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use quick_xml::events::Event;

use crate::Diagnostic;
use crate::mechanism::Source;

pub(crate) use read::parse;

/// An element. A tree is never deeper than the [`limits`](crate::limits) allow, so
/// recursion over it is safe.
#[derive(Debug, Clone, Default)]
pub(crate) struct Element {
    /// With its prefix, if it has one.
    pub name: String,
    pub attributes: Vec<(String, String)>,
    pub children: Vec<Element>,
    /// All the text directly inside it, trimmed.
    pub text: String,
    pub line: Option<u32>,
    /// The file that the line is in, for readers that splice several files together.
    pub file: Option<Arc<Path>>,
    /// The bytes of its start tag in the text that was parsed. `None` if it did not stand there.
    pub span: Option<Range<usize>>,
    /// Where its end tag ends in that text.
    pub end: usize,
}

impl Element {
    pub(crate) fn new(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    pub(crate) fn with(mut self, attribute: &str, value: impl Into<String>) -> Self {
        self.set(attribute, value);
        self
    }

    pub(crate) fn holding(mut self, children: impl IntoIterator<Item = Self>) -> Self {
        self.children.extend(children);
        self
    }

    pub(crate) fn get(&self, attribute: &str) -> Option<&str> {
        self.attributes.iter().find(|pair| pair.0 == attribute).map(|pair| pair.1.as_str())
    }

    pub(crate) fn set(&mut self, attribute: &str, value: impl Into<String>) {
        match self.attributes.iter_mut().find(|pair| pair.0 == attribute) {
            Some(pair) => pair.1 = value.into(),
            None => self.attributes.push((attribute.into(), value.into())),
        }
    }

    pub(crate) fn remove(&mut self, attribute: &str) -> Option<String> {
        let index = self.attributes.iter().position(|pair| pair.0 == attribute)?;
        Some(self.attributes.remove(index).1)
    }

    pub(crate) fn children_named(&self, name: &str) -> impl Iterator<Item = &Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    pub(crate) fn child(&self, name: &str) -> Option<&Self> {
        self.children_named(name).next()
    }

    /// The first child of a name, which is added if there is none.
    pub(crate) fn child_or_new(&mut self, name: &str) -> &mut Self {
        let index = self.children.iter().position(|child| child.name == name);
        let index = index.unwrap_or_else(|| {
            self.children.push(Self { line: self.line, ..Self::new(name) });
            self.children.len() - 1
        });
        &mut self.children[index]
    }

    /// Itself and everything inside it, in the order of the file.
    pub(crate) fn descendants(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(next.children.iter().rev());
            Some(next)
        })
    }

    /// Whether two elements say the same, wherever they stand.
    pub(crate) fn says_the_same_as(&self, other: &Self) -> bool {
        self.name == other.name
            && self.attributes.len() == other.attributes.len()
            && self.attributes.iter().all(|(name, value)| other.get(name) == Some(value))
            && self.children.len() == other.children.len()
            && self.children.iter().zip(&other.children).all(|(a, b)| a.says_the_same_as(b))
    }

    /// Notes on it, and on everything inside it, which file it stands in.
    pub(crate) fn set_file(&mut self, file: &Arc<Path>) {
        self.file = Some(file.clone());
        self.children.iter_mut().for_each(|child| child.set_file(file));
    }

    /// The bytes from its start tag to its end tag.
    pub(crate) fn whole_span(&self) -> Option<Range<usize>> {
        self.span.as_ref().map(|span| span.start..self.end)
    }

    pub(crate) fn source(&self) -> Source {
        Source { file: self.file.clone(), line: self.line }
    }

    /// A fault on this element's line.
    pub(crate) fn fault(&self, message: impl Into<String>, fix: impl Into<String>) -> Diagnostic {
        self.source().fault(message, fix)
    }
}

/// The name of a document's root element, whatever is wrong further on.
pub(crate) fn root_name(text: &str) -> Option<String> {
    let mut reader = quick_xml::Reader::from_str(text);
    loop {
        match reader.read_event().ok()? {
            Event::Start(tag) | Event::Empty(tag) => return Some(tag.name().as_ref().into()),
            Event::Eof => return None,
            _ => {}
        }
    }
}

/// Whether XML can hold a character at all.
fn is_xml_char(letter: char) -> bool {
    matches!(letter, '\t' | '\n' | '\r' | ' '..='\u{fffd}' | '\u{10000}'..)
}
