//! From a tree to text that any XML parser reads.

use std::collections::BTreeSet;

use super::{Element, is_xml_char};

/// Some importers read a line into a buffer of fixed size, so lines are broken past this.
const LONG_LINE: usize = 1000;

impl Element {
    /// The document that has this element for its root, one element to a line.
    pub(crate) fn to_document(&self) -> String {
        let mut out = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
        self.write(0, &mut out);
        out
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

    fn write(&self, depth: usize, out: &mut String) {
        let indent = "  ".repeat(depth);
        let mut line_start = out.len();
        out.extend([&indent, "<", &self.name]);
        for (name, value) in &self.attributes {
            if out.len() - line_start + value.len() > LONG_LINE {
                out.push('\n');
                line_start = out.len();
            }
            out.extend([" ", name, "=\""]);
            value.chars().for_each(|letter| escape(letter, true, out));
            out.push('"');
        }
        if self.children.is_empty() && self.text.is_empty() {
            return out.push_str("/>\n");
        }
        out.push('>');
        if !self.children.is_empty() {
            out.push('\n');
            self.children.iter().for_each(|child| child.write(depth + 1, out));
            line_start = out.len();
            out.push_str(&indent);
        }
        // Text goes last, since in xacro it may use what the children define.
        for letter in self.text.chars() {
            if letter == '\n' || (letter == ' ' && out.len() - line_start > LONG_LINE) {
                out.push('\n');
                line_start = out.len();
            } else {
                escape(letter, false, out);
            }
        }
        out.extend(["</", &self.name, ">\n"]);
    }
}

fn escape(letter: char, in_attribute: bool, out: &mut String) {
    match letter {
        '&' => out.push_str("&amp;"),
        '<' => out.push_str("&lt;"),
        '>' => out.push_str("&gt;"),
        '"' if in_attribute => out.push_str("&quot;"),
        '\t' | '\n' | '\r' if in_attribute => out.push_str(&format!("&#{};", u32::from(letter))),
        _ if is_xml_char(letter) => out.push(letter),
        _ => out.push(char::REPLACEMENT_CHARACTER),
    }
}
