//! Edits a file's text where it differs from its cleaned tree, one attribute at a time.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use nalgebra::Vector3;
use quick_xml::escape::escape;
use regex::Regex;

use super::inertia::NewInertial;
use crate::numbers::{self, spell};
use crate::urdf::mends::{LINE_BUFFER, same_value, splits_visuals, with_aside};
use crate::xml::{self, Element};

/// Bytes of a text, and what takes their place.
type Edit = (Range<usize>, String);

/// An edit inside one that came before it is passed over.
fn apply(text: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut edited, mut done) = (String::new(), 0);
    for (range, new) in edits {
        if range.start >= done {
            edited.extend([&text[done..range.start], &new]);
            done = range.end;
        }
    }
    edited + &text[done..]
}

/// A move takes other edits with it, so it comes after them.
fn with_visuals_together(text: String) -> String {
    let Ok(root) = xml::parse(text.trim_end_matches('\u{1a}')) else { return text };
    let mut edits = Vec::new();
    for link in root.children_named("link").filter(|link| splits_visuals(link)) {
        let places: Vec<_> = link.children.iter().filter_map(Element::whole_span).collect();
        let mut sorted: Vec<_> = link.children.iter().filter(|it| it.span.is_some()).collect();
        sorted.sort_by_key(|it| (it.name != "inertial", it.name != "visual"));
        let texts = sorted.iter().filter_map(|it| Some(text[it.whole_span()?].to_owned()));
        edits.extend(places.into_iter().zip(texts));
    }
    apply(&text, edits)
}

pub(super) struct Editor<'a> {
    text: &'a str,
    line_feeds: Vec<usize>,
    inertials: HashMap<String, NewInertial>,
    edits: Vec<Edit>,
    changes: Vec<(Option<u32>, String)>,
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("valid")
}

impl<'a> Editor<'a> {
    pub(super) fn new(text: &'a str, inertials: HashMap<String, NewInertial>) -> Self {
        let line_feeds = text.match_indices('\n').map(|(at, _)| at).collect();
        Self { text, line_feeds, inertials, edits: Vec::new(), changes: Vec::new() }
    }

    /// The new text, and each change by its line in the old one.
    pub(super) fn mend(
        mut self,
        written: &Element,
        cleaned: &Element,
    ) -> (String, Vec<(Option<u32>, String)>) {
        self.mend_syntax();
        self.visit(written, cleaned, "");
        self.changes.sort_by_key(|change| change.0);
        (with_visuals_together(apply(self.text, self.edits)), self.changes)
    }

    fn note(&mut self, offset: usize, what: &str) {
        let line = 1 + self.line_feeds.partition_point(|&at| at < offset);
        self.changes.push((u32::try_from(line).ok(), what.into()));
    }

    fn edit(&mut self, range: Range<usize>, new: String, what: &str) {
        self.note(range.start, what);
        self.edits.push((range, new));
    }

    fn line_end(&self) -> &'static str {
        if self.line_feeds.first().is_some_and(|&at| self.text[..at].ends_with('\r')) {
            "\r\n"
        } else {
            "\n"
        }
    }

    fn mend_syntax(&mut self) {
        let text = self.text;
        let forms = r"(?s)<!--(?<comment>.*?)-->|<!\[CDATA\[.*?\]\]>|(?<declaration><\?xml\s.*?\?>)|<\?.*?\?>|&[#\w.-]+;|(?<ampersand>&)";
        for found in regex(forms).captures_iter(text) {
            if let Some(comment) = found
                .name("comment")
                .filter(|it| it.as_str().contains("--") || it.as_str().ends_with('-'))
            {
                let spaced = comment.as_str().replace("--", "- -").replace("--", "- -");
                let gap = if spaced.ends_with('-') { " " } else { "" };
                self.edit(comment.range(), spaced + gap, "the dashes in a comment are set apart");
            } else if let Some(ampersand) = found.name("ampersand") {
                self.edit(ampersand.range(), "&amp;".into(), "`&` is now `&amp;`");
            } else if let Some(declaration) = found.name("declaration") {
                self.mend_declaration(declaration.range());
            }
        }
        for line in regex("(?m)^.+$").find_iter(text).filter(|line| line.len() >= LINE_BUFFER) {
            let (between, end) = (regex(r">[ \t]*<"), self.line_end());
            let breaks: Vec<_> =
                between.find_iter(line.as_str()).map(|it| line.start() + it.start() + 1).collect();
            breaks
                .first()
                .into_iter()
                .for_each(|&at| self.note(at, "a long line is broken between its elements"));
            self.edits.extend(breaks.into_iter().map(|at| (at..at, end.into())));
        }
    }

    fn mend_declaration(&mut self, range: Range<usize>) {
        let (old, start) =
            (&self.text[range.clone()], if self.text.starts_with('\u{feff}') { 3 } else { 0 });
        let is_wrong = |name: &str| {
            !name.eq_ignore_ascii_case("utf-8") && (!self.text.is_ascii() || name.contains("16"))
        };
        let encoding =
            regex(r#"encoding\s*=\s*["']([^"']*)"#).captures(old).and_then(|it| it.get(1));
        let new = match encoding.filter(|it| is_wrong(it.as_str())) {
            Some(name) => apply(old, vec![(name.range(), "UTF-8".into())]),
            None => old.into(),
        };
        if range.start > start {
            self.edits.push((start..start, new + self.line_end()));
            self.edit(range, String::new(), "the XML declaration is moved to the start");
        } else if new != old {
            self.edit(range, new, "the XML declaration says UTF-8");
        }
    }

    /// `link` is the name of the one that the elements are in.
    fn visit(&mut self, written: &Element, cleaned: &Element, link: &str) {
        let link =
            if written.name == "link" { written.get("name").unwrap_or_default() } else { link };
        self.mend_tag(written, cleaned);
        if splits_visuals(written) {
            let what = "the link's <inertial> comes first, and its <visual> elements together";
            self.changes.push((written.line, what.into()));
        }
        let mut cleaned = Cow::Borrowed(cleaned);
        if let Some(new) = self.inertials.get(link).filter(|_| written.name == "inertial") {
            new.write_into(cleaned.to_mut());
        }
        let start = |element: &Element| element.span.as_ref().map(|span| span.start);
        let kept: HashMap<_, _> =
            cleaned.children.iter().filter_map(|it| Some((start(it)?, it))).collect();
        for (index, child) in written.children.iter().enumerate() {
            if let Some(clean) = start(child).and_then(|start| kept.get(&start)) {
                self.visit(child, clean, link);
            } else if let Some(span) = child.whole_span()
                && written.children[..index]
                    .iter()
                    .take(1000)
                    .any(|first| first.says_the_same_as(child))
            {
                self.edit(span, String::new(), &format!("a repeated <{}> is removed", child.name));
            }
        }
        let lost_one = written
            .children
            .iter()
            .any(|it| start(it).is_some_and(|at| !kept.contains_key(&at)) && it.name != "material");
        for added in cleaned.children.iter().filter(|it| it.span.is_none()) {
            // What is missing may only be misspelt.
            let is_missing =
                added.name == "link" || written.child(&added.name).is_none() && !lost_one;
            if let Some(span) = written.span.clone().filter(|_| is_missing) {
                let rest = &self.text[span.end..];
                let indent = &rest[..rest.len() - rest.trim_start().len()];
                let indent = &indent[indent.rfind(self.line_end()).unwrap_or(0)..];
                let tag = added.tag(true);
                self.edit(
                    span.end..span.end,
                    format!("{indent}{tag}"),
                    &with_aside(format!("`{tag}` is added")),
                );
            }
        }
    }

    fn mend_tag(&mut self, written: &Element, cleaned: &Element) {
        static ATTRIBUTE: LazyLock<Regex> =
            LazyLock::new(|| regex(r#"\s+([^\s=]+)\s*=\s*(?:"([^"]*)"|'([^']*)')"#));
        let Some(span) = written.span.clone() else { return };
        let (old, mut edits, mut end, mut has_slip) =
            (&self.text[span.clone()], Vec::new(), 1 + written.name.len(), false);
        let turned = written.get("rpy").is_none() && cleaned.get("rpy").is_some();
        for found in ATTRIBUTE.captures_iter(old) {
            let (whole, name) = (found.get_match(), &found[1]);
            let (Some(value), Some(read)) = (found.get(2).or(found.get(3)), written.get(name))
            else {
                continue;
            };
            end = whole.end();
            match (name, cleaned.get(name).map(|it| unit_axis(cleaned, it))) {
                (_, Some(new)) if !same_value(read, &new) => {
                    edits.push((value.range(), escape(&new).into()))
                }
                (_, Some(_)) if value.as_str().contains(['\t', '\n']) => {
                    edits.push((
                        value.range(),
                        value.as_str().split_whitespace().collect::<Vec<_>>().join(" "),
                    ));
                }
                (_, Some(_)) => {}
                ("version", None) if read == "1.0" => {}
                ("version" | "xmlns", None) => edits.push((whole.range(), String::new())),
                ("quat_xyzw", None) if turned => edits.push((whole.range(), String::new())),
                (_, None) => has_slip = true,
            }
        }
        let added = cleaned
            .attributes
            .iter()
            .filter(|it| written.get(&it.0).is_none() && (!has_slip || it.0 == "rpy"));
        edits.extend(
            added.map(|(name, value)| (end..end, format!(" {name}=\"{}\"", escape(value)))),
        );
        if !edits.is_empty() {
            let shown = |tag: &str| {
                tag.replace('\t', "\\t")
                    .split(['\r', '\n'])
                    .map(str::trim)
                    .filter(|it| !it.is_empty())
                    .collect::<Vec<_>>()
                    .join("\\n")
            };
            let what = format!("`{}` is now `{}`", shown(old), shown(&apply(old, edits.clone())));
            self.changes.push((written.line, with_aside(what)));
            let placed =
                |(range, new): Edit| (span.start + range.start..span.start + range.end, new);
            self.edits.extend(edits.into_iter().map(placed));
        }
    }
}

/// The cleaned copy keeps an axis's length, to show which engines do.
fn unit_axis(element: &Element, value: &str) -> String {
    let axis = (element.name == "axis" && element.get("xyz") == Some(value))
        .then(|| Vector3::from_iterator(numbers::cleaned(value)))
        .filter(|axis| axis.norm() > 0.0 && (axis.norm() - 1.0).abs() >= 1e-6);
    axis.map_or(value.into(), |axis| spell(axis.normalize().as_slice()))
}
