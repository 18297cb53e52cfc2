//! Where the cleaned copy of a file differs from the file, as edits that its user can make.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use super::root;
use crate::diagnostic::{line_at, quoted};
use crate::notes::Notes;
use crate::numbers::{UNLIMITED, spell};
use crate::xml::{self, Element};
use crate::{Diagnostic, Format, RobotFile, Verbatim};

/// What reading a file forgave, and an importer may not.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mend {
    /// Its line in the user's file, if it has one.
    pub line: Option<u32>,
    /// The joint that it is in.
    pub joint: Option<String>,
    /// The link that it is in.
    pub link: Option<String>,
    /// Whether it is in a `<visual>` or a `<material>`, which are only for show.
    pub cosmetic: bool,
    /// The edit, such as ``write `<axis xyz="0 0 1"/>` ``.
    pub fix: String,
}

/// Forms of XML that leave no trace in the tree, each with its fix.
const SYNTAX: [(&str, &str); 4] = [
    (r"(?s).(?<at><\?xml\s)", "move the XML declaration to the very start of the file"),
    (r"(?<at><!ENTITY)", "write each entity's text where it is used, and remove the DOCTYPE"),
    (r"<!--(?:[^-]|-[^-])*(?<at>--)[^>]", "take the `--` out of the comment"),
    (r#"="[^"<]*(?<at>&)[^;"]*""#, "write `&amp;` for `&`"),
];

/// Some importers read a line into a buffer of this many bytes.
const LINE_BUFFER: usize = 8192;

impl RobotFile {
    /// The edits that turn the [file as written](Self::verbatim) into its cleaned `text`, as far as
    /// an importer can tell them apart.
    pub fn mends(&self) -> Vec<Mend> {
        let verbatim = self.verbatim().filter(|_| self.format == Format::Urdf);
        let Some(verbatim) = verbatim else { return Vec::new() };
        let text = if verbatim.expanded { &verbatim.text } else { &self.written };
        let Ok(written) = xml::parse(text) else { return Vec::new() };
        let (mut cleaned, mut notes) = (written.clone(), Notes::default());
        if root::clean(&mut cleaned, &self.path, &mut notes).is_err() {
            return Vec::new();
        }
        let notes = [notes.warnings, notes.remarks].concat();
        let mut comparison = Comparison { text, notes, mends: of_syntax(text, verbatim) };
        comparison.compare(&written, &cleaned, &Mend::anywhere(None, ""));
        let mut mends = comparison.mends;
        if verbatim.expanded {
            for mend in &mut mends {
                mend.line = self.line_of(mend.joint.as_deref(), mend.link.as_deref());
            }
        }
        mends
    }

    /// The line that declares the joint of this name, or else the link.
    pub fn line_of(&self, joint: Option<&str>, link: Option<&str>) -> Option<u32> {
        let parts = self.mechanism.parts();
        let of_joint =
            parts.joints().iter().find(|it| Some(&*it.name) == joint).map(|it| &it.source);
        let of_link = parts.links().iter().find(|it| Some(&*it.name) == link).map(|it| &it.source);
        of_joint.or(of_link)?.line
    }
}

impl Mend {
    fn anywhere(line: Option<u32>, fix: &str) -> Self {
        Self { line, joint: None, link: None, cosmetic: false, fix: fix.into() }
    }

    /// The place of an element that stands here.
    fn inside(&self, element: &Element) -> Self {
        let named =
            |tag: &str| element.get("name").filter(|_| element.name == tag).map(String::from);
        Self {
            line: element.line,
            joint: self.joint.clone().or_else(|| named("joint")),
            link: self.link.clone().or_else(|| named("link")),
            cosmetic: self.cosmetic || matches!(&*element.name, "visual" | "material"),
            fix: String::new(),
        }
    }
}

fn of_syntax(text: &str, verbatim: &Verbatim) -> Vec<Mend> {
    let at = |offset, fix| Mend::anywhere(Some(line_at(text, offset)), fix);
    let found = SYNTAX.iter().filter_map(|(pattern, fix)| {
        Some(at(Regex::new(pattern).expect("valid").captures(text)?.name("at")?.start(), fix))
    });
    let long_line = (1..).zip(text.lines()).find(|(_, line)| line.len() >= LINE_BUFFER);
    let long_line =
        long_line.map(|(line, _)| Mend::anywhere(Some(line), "break the line between elements"));
    let encoding =
        (verbatim.encoding != "UTF-8").then(|| Mend::anywhere(None, "save the file as UTF-8"));
    let line_ends = (verbatim.text.contains('\r') && !verbatim.text.contains('\n'))
        .then(|| Mend::anywhere(None, "end each line with LF or CR LF, not with CR alone"));
    encoding.into_iter().chain(line_ends).chain(found).chain(long_line).collect()
}

struct Comparison<'a> {
    text: &'a str,
    /// What cleaning said, which has the fix for what it took out.
    notes: Vec<Diagnostic>,
    mends: Vec<Mend>,
}

impl Comparison<'_> {
    fn compare(&mut self, written: &Element, cleaned: &Element, around: &Mend) {
        let here = around.inside(written);
        let tag = written.span.clone().map_or("", |span| &self.text[span]);
        if !says_the_same(written, cleaned) || has_odd_spaces(tag) {
            self.add(&here, "write", &cleaned.tag(tag.ends_with("/>")));
        }
        let is_visual = |child: &Element| child.name == "visual";
        let groups = written.children.chunk_by(|a, b| is_visual(a) == is_visual(b));
        if written.child("inertial").is_some() && groups.filter(|it| is_visual(&it[0])).count() > 1
        {
            let fix = "put the <inertial> first, and each <visual> next to the others".into();
            self.mends.push(Mend { fix, cosmetic: true, ..here.clone() });
        }
        let start = |element: &Element| element.span.as_ref().map(|span| span.start);
        let kept: HashMap<usize, &Element> =
            cleaned.children.iter().filter_map(|child| Some((start(child)?, child))).collect();
        for child in &written.children {
            match start(child).map(|start| kept.get(&start)) {
                Some(Some(cleaned)) => self.compare(child, cleaned, &here),
                // A link goes only with its floating joint, whose fix says so.
                Some(None) if (&*written.name, &*child.name) != ("robot", "link") => {
                    self.remove(child, &here)
                }
                _ => {}
            }
        }
        for added in cleaned
            .children
            .iter()
            .filter(|it| written.child(&it.name).is_none() || it.name == "link")
        {
            if added.span.is_none() {
                self.add(&here, &format!("add to the <{}>", written.name), &added.tag(true));
            }
        }
    }

    fn add(&mut self, place: &Mend, verb: &str, tag: &str) {
        let unlimited = spell(&[UNLIMITED]);
        let aside = if tag.contains(&unlimited) {
            format!(", where {unlimited} is no limit")
        } else {
            String::new()
        };
        self.mends.push(Mend { fix: format!("{verb} `{tag}`{aside}"), ..place.clone() });
    }

    fn remove(&mut self, element: &Element, around: &Mend) {
        let names_it =
            |note: &&Diagnostic| note.line == element.line && note.message.contains(&element.name);
        let fix = match self.notes.iter().find(names_it) {
            Some(note) => format!("{}; {}", note.message, note.fix),
            None => format!("remove {}", quoted(&element.tag(false))),
        };
        self.mends.push(Mend { fix, ..around.inside(element) });
    }
}

/// Whether two elements have the same attributes, but for how finite numbers are spelled.
fn says_the_same(written: &Element, cleaned: &Element) -> bool {
    let numbers =
        |text: &str| text.split_whitespace().map(str::parse).collect::<Result<Vec<f64>, _>>().ok();
    let same = |(name, value): &(String, String)| match cleaned.get(name) {
        Some(clean) => {
            clean == value || numbers(value).is_some_and(|it| Some(it) == numbers(clean))
        }
        None => (&**name, &**value) == ("version", "1.0"),
    };
    written.attributes.iter().all(same)
        && cleaned.attributes.iter().all(|(name, _)| written.get(name).is_some())
}

/// XML reads a tab or a line end in a value as a space, and some importers do not.
fn has_odd_spaces(tag: &str) -> bool {
    static VALUE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""[^"]*"|'[^']*'"#).expect("valid"));
    VALUE.find_iter(tag).any(|value| value.as_str().contains(['\t', '\n']))
}
