//! From a tree to text that any XML parser reads.

use std::collections::BTreeSet;
use std::io;

use quick_xml::Writer;
use quick_xml::escape::{escape, partial_escape};
use quick_xml::events::{BytesText, Event};

use super::{Element, is_xml_char};

/// Some importers read a line into a buffer of fixed size, so lines are broken past this.
const LONG_LINE: usize = 1000;

impl Element {
    /// The document that has this element for its root, one element to a line.
    pub(crate) fn to_document(&self) -> String {
        let mut out = Writer::new_with_indent(Vec::new(), ' ', 2);
        self.write(&mut out).expect("writing to memory cannot fail");
        let root = String::from_utf8_lossy(out.get_ref()).replace(|c| !is_xml_char(c), "\u{fffd}");
        format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{root}\n")
    }

    /// Its start tag, which closes itself if `closed`.
    pub(crate) fn tag(&self, closed: bool) -> String {
        let spelled = |(name, value): &(String, String)| format!(" {name}=\"{}\"", escape(value));
        let attributes: String = self.attributes.iter().map(spelled).collect();
        format!("<{}{attributes}{}>", self.name, if closed { "/" } else { "" })
    }

    /// Declares on this element every prefix that is used inside it.
    pub(crate) fn declare_prefixes(&mut self) {
        let names = self.descendants().flat_map(|element| {
            element.attributes.iter().map(|pair| &pair.0).chain([&element.name])
        });
        let prefixes: BTreeSet<&str> =
            names.filter_map(|name| Some(name.split_once(':')?.0)).collect();
        let undeclared: Vec<(String, String)> = prefixes
            .into_iter()
            .filter(|prefix| !matches!(*prefix, "xml" | "xmlns"))
            .map(|prefix| (format!("xmlns:{prefix}"), format!("urn:undeclared:{prefix}")))
            .filter(|(declaration, _)| self.get(declaration).is_none())
            .collect();
        self.attributes.extend(undeclared);
    }

    fn write(&self, out: &mut Writer<Vec<u8>>) -> io::Result<()> {
        let width: usize = self.attributes.iter().map(|it| it.0.len() + it.1.len()).sum();
        let tag = self.attributes.iter().fold(out.create_element(&self.name), |tag, it| {
            if width > LONG_LINE { tag.new_line() } else { tag }.with_attribute((&*it.0, &*it.1))
        });
        if self.children.is_empty() && self.text.is_empty() {
            return tag.write_empty().map(drop);
        }
        let content = |out: &mut Writer<_>| {
            self.children.iter().try_for_each(|child| child.write(out))?;
            if self.text.is_empty() {
                return Ok(());
            }
            // Text goes last, since in xacro it may use what the children define.
            let gap = if self.children.is_empty() { "" } else { "\n" };
            let text = wrapped(&format!("{gap}{}", partial_escape(&self.text)));
            out.write_event(Event::Text(BytesText::from_escaped(text)))
        };
        tag.write_inner_content(content).map(drop)
    }
}

/// A text with a line break for the first space past [`LONG_LINE`] of each line.
fn wrapped(text: &str) -> String {
    let mut width = 0;
    let wrap = |letter| {
        let letter = if letter == ' ' && width > LONG_LINE { '\n' } else { letter };
        width = if letter == '\n' { 0 } else { width + letter.len_utf8() };
        letter
    };
    text.chars().map(wrap).collect()
}
