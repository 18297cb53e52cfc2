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
    /// What is written there, such as `a tab or a line end in a value`.
    pub(crate) form: &'static str,
    /// Whether reading gives a warning or a remark on its line.
    pub(crate) is_noted: bool,
}

/// Forms of XML that leave no trace in the tree, each with its name and its fix.
const SYNTAX: [(&str, &str, &str); 4] = [
    (
        r"(?s).(?<at><\?xml\s)",
        "text before its XML declaration",
        "move the XML declaration to the very start of the file",
    ),
    (
        r"(?<at><!ENTITY)",
        "an entity",
        "write each entity's text where it is used, and remove the DOCTYPE",
    ),
    (r"<!--(?:[^-]|-[^-])*(?<at>--)[^>]", "`--` in a comment", "take the `--` out of the comment"),
    (r#"="[^"<]*(?<at>&)[^;"]*""#, "a bare `&`", "write `&amp;` for `&`"),
];

/// Some importers read a line into a buffer of this many bytes.
pub(super) const LINE_BUFFER: usize = 8192;

impl RobotFile {
    /// The edits that turn the [file as written](Self::verbatim) into its cleaned `text`, as far as
    /// an importer can tell them apart.
    pub fn mends(&self) -> Vec<Mend> {
        let verbatim = self.verbatim().filter(|_| self.format == Format::Urdf);
        let Some(verbatim) = verbatim else { return Vec::new() };
        let text = if verbatim.expanded { &verbatim.text } else { &self.written };
        let text = text.trim_start_matches('\u{feff}');
        let Ok(written) = xml::parse(text) else { return Vec::new() };
        let (mut cleaned, mut notes) = (written.clone(), Notes::default());
        if root::clean(&mut cleaned, &self.path, &mut notes).is_err() {
            return Vec::new();
        }
        let notes = [notes.warnings, notes.remarks].concat();
        let mut comparison = Comparison { text, notes, mends: of_syntax(text, verbatim) };
        comparison.compare(&written, &cleaned, &Mend::anywhere(None, "", ""));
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
    fn anywhere(line: Option<u32>, form: &'static str, fix: &str) -> Self {
        let (joint, link, cosmetic, is_noted) = Default::default();
        Self { line, joint, link, cosmetic, fix: fix.into(), form, is_noted }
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
            ..Self::anywhere(None, "", "")
        }
    }
}

fn of_syntax(text: &str, verbatim: &Verbatim) -> Vec<Mend> {
    let found = SYNTAX.iter().filter_map(|(pattern, form, fix)| {
        let at = Regex::new(pattern).expect("valid").captures(text)?.name("at")?.start();
        Some(Mend::anywhere(Some(line_at(text, at)), form, fix))
    });
    let long_line = (1..).zip(text.lines()).find(|(_, line)| line.len() >= LINE_BUFFER);
    let long_line = long_line.map(|(line, _)| {
        Mend::anywhere(Some(line), "a very long line", "break the line between elements")
    });
    let encoding = (verbatim.encoding != "UTF-8")
        .then(|| Mend::anywhere(None, "another encoding than UTF-8", "save the file as UTF-8"));
    let line_ends = verbatim.has_only_carriage_returns().then(|| {
        Mend::anywhere(None, "old line ends", "end each line with LF or CR LF, not with CR alone")
    });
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
        let form = difference(written, cleaned)
            .or(has_odd_spaces(tag).then_some("a tab or a line end in a value"));
        if let Some(form) = form {
            self.add(&here, form, "write", &cleaned.tag(tag.ends_with("/>")));
        }
        if splits_visuals(written) {
            let fix = "put the <inertial> first, and each <visual> next to the others".into();
            let form = "<visual> elements with others between them";
            self.mends.push(Mend { fix, form, cosmetic: true, ..here.clone() });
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
                let verb = format!("add to the <{}>", written.name);
                self.add(&here, "an element left out", &verb, &added.tag(true));
            }
        }
    }

    fn add(&mut self, place: &Mend, form: &'static str, verb: &str, tag: &str) {
        let is_noted = self.notes.iter().any(|note| note.line == place.line);
        let fix = with_aside(format!("{verb} `{tag}`"));
        self.mends.push(Mend { fix, form, is_noted, ..place.clone() });
    }

    fn remove(&mut self, element: &Element, around: &Mend) {
        let names_it =
            |note: &&Diagnostic| note.line == element.line && note.message.contains(&element.name);
        let note = self.notes.iter().find(names_it);
        let fix = match note {
            Some(note) => format!("{}; {}", note.message, note.fix),
            None => format!("remove {}", quoted(&element.tag(false))),
        };
        let (form, is_noted) = ("an element too many", note.is_some());
        self.mends.push(Mend { fix, form, is_noted, ..around.inside(element) });
    }
}

pub(super) fn with_aside(edit: String) -> String {
    let unlimited = spell(&[UNLIMITED]);
    if edit.contains(&unlimited) { format!("{edit}, where {unlimited} is no limit") } else { edit }
}

/// urdf-rs, and so Rapier, refuses that.
pub(super) fn splits_visuals(link: &Element) -> bool {
    let is_visual = |child: &Element| child.name == "visual";
    let groups = link.children.chunk_by(|a, b| is_visual(a) == is_visual(b));
    link.child("inertial").is_some() && groups.filter(|it| is_visual(&it[0])).count() > 1
}

/// Whether two values are the same, but for how finite numbers are spelled.
pub(super) fn same_value(written: &str, clean: &str) -> bool {
    let numbers =
        |text: &str| text.split_whitespace().map(str::parse).collect::<Result<Vec<f64>, _>>().ok();
    clean == written || numbers(written).is_some_and(|it| Some(it) == numbers(clean))
}

/// How an element's attributes differ from their clean form, if they do.
fn difference(written: &Element, cleaned: &Element) -> Option<&'static str> {
    let changed = |(name, value): &(String, String)| match (&**name, cleaned.get(name)) {
        (_, Some(clean)) => (!same_value(value, clean)).then_some("a value in an unusual form"),
        ("version", None) => (value != "1.0").then_some("a later version of URDF"),
        ("quat_xyzw", None) => Some("a rotation as a quaternion"),
        ("xmlns", None) => Some("a default namespace"),
        (_, None) => Some("an unknown attribute"),
    };
    let absent = cleaned.attributes.iter().find(|(name, _)| written.get(name).is_none());
    written.attributes.iter().find_map(changed).or(absent.map(|(name, _)| {
        if name.starts_with("xmlns:") { "an undeclared prefix" } else { "an attribute left out" }
    }))
}

/// XML reads a tab or a line end in a value as a space, and some importers do not.
fn has_odd_spaces(tag: &str) -> bool {
    static VALUE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""[^"]*"|'[^']*'"#).expect("valid"));
    VALUE.find_iter(tag).any(|value| value.as_str().contains(['\t', '\n']))
}
