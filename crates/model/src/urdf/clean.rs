//! Holds each element to the grammar, and rewrites it in the one form that every importer reads.

use std::mem;

use super::grammar::{self, Attribute, Kind, OnFault, Tag};
use super::rules;
use crate::diagnostic::{listed, quoted};
use crate::limits::MAX_MAGNITUDE;
use crate::notes::Notes;
use crate::numbers;
use crate::xml::Element;
use crate::{Diagnostic, nearest};

/// Where the cleaning of a file stands.
pub(super) struct Cleaner<'a> {
    pub notes: &'a mut Notes,
    /// The minor part of the URDF version, whose major part is 1.
    pub minor_version: u32,
    /// The link or joint being cleaned, as in ``link `arm` ``.
    pub owner: String,
}

impl Cleaner<'_> {
    pub(super) fn clean(&mut self, element: &mut Element, tag: &Tag) -> Result<(), Diagnostic> {
        if let ("link" | "joint", Some(name)) = (tag.name, element.get("name")) {
            self.owner = format!("{} {}", tag.name, quoted(name));
        }
        self.require_attributes(element, tag)?;
        self.clean_attributes(element, tag)?;
        self.clean_children(element, tag)?;
        let text = mem::take(&mut element.text);
        if !text.is_empty() {
            let message = format!("the text {} in {} is ignored", quoted(&text), self.place(tag));
            let note = element.fault(message, "remove it; URDF keeps its values in attributes");
            if text.contains(|letter: char| letter.is_ascii_digit()) {
                self.notes.warn(note);
            } else {
                self.notes.remark(note);
            }
        }
        rules::apply(self, element)
    }

    /// An element as messages name it, such as ``<mass> of link `arm` ``.
    fn place(&self, tag: &Tag) -> String {
        match (tag.name, self.owner.as_str()) {
            (name, "") => format!("<{name}>"),
            ("link" | "joint", owner) => owner.into(),
            (name, owner) => format!("<{name}> of {owner}"),
        }
    }

    fn require_attributes(&self, element: &Element, tag: &Tag) -> Result<(), Diagnostic> {
        let absent = |known: &&Attribute| known.required && element.get(known.name).is_none();
        let Some(&Attribute { name, .. }) = tag.attributes.iter().find(absent) else {
            return Ok(());
        };
        let typed = element.attributes.iter().map(|pair| pair.0.as_str());
        let fix = match nearest(name, typed.filter(|typed| tag.attribute(typed).is_none())) {
            Some(typed) => format!("write `{name}` in place of `{typed}`"),
            None => format!("write <{} {name}=\"...\">", tag.name),
        };
        Err(element.fault(format!("{} has no attribute `{name}`", self.place(tag)), fix))
    }

    fn clean_attributes(&mut self, element: &mut Element, tag: &Tag) -> Result<(), Diagnostic> {
        // A default namespace would hide every element from an importer that minds namespaces.
        element.remove("xmlns");
        for (name, value) in mem::take(&mut element.attributes) {
            let value = match tag.attribute(&name) {
                Some(known) => self.clean_value(element, tag, known, value)?,
                None if self.keeps_unknown(element, tag, &name, false) => value,
                None => continue,
            };
            element.attributes.push((name, value));
        }
        Ok(())
    }

    fn clean_value(
        &mut self,
        element: &Element,
        tag: &Tag,
        attribute: &Attribute,
        text: String,
    ) -> Result<String, Diagnostic> {
        let said = || format!("`{}` in {} is {}", attribute.name, self.place(tag), quoted(&text));
        let refuse = |fix: &str| element.fault(said(), fix);
        let count = match attribute.kind {
            Kind::Name if text.trim().is_empty() => return Err(refuse("give a name")),
            Kind::Name | Kind::Text => return Ok(text),
            Kind::Numbers(count) => count,
            Kind::Amount | Kind::Bound => 1,
        };
        let mut values = numbers::parse(&text, count).map_err(|fix| refuse(&fix))?;
        if attribute.kind == Kind::Bound {
            values[0] = values[0].clamp(-numbers::UNLIMITED, numbers::UNLIMITED);
        } else if values.iter().any(|value| value.abs() > MAX_MAGNITUDE) {
            return Err(refuse(&format!(
                "write a finite number, at most {MAX_MAGNITUDE:e} in size"
            )));
        } else if attribute.kind == Kind::Amount && values[0] < 0.0 {
            return Err(refuse("it cannot be negative: write zero or more"));
        }
        let clean = numbers::spell(&values);
        if text.contains(',') {
            let message = format!("{}, with commas that other importers refuse or misread", said());
            self.notes.warn(element.fault(message, format!("write `{clean}`, as it is read here")));
        }
        Ok(clean)
    }

    fn clean_children(&mut self, element: &mut Element, tag: &Tag) -> Result<(), Diagnostic> {
        let is_weld =
            tag.name == "joint" && matches!(element.get("type"), Some("fixed" | "floating"));
        for mut child in mem::take(&mut element.children) {
            if tag.name == "robot" {
                self.owner.clear();
            }
            let Some(known) = tag.child(&child.name) else {
                if self.keeps_unknown(&child, tag, &child.name, true) {
                    element.children.push(child);
                }
                continue;
            };
            let unused = is_weld && matches!(known.name, "axis" | "limit" | "dynamics");
            let cleaned = self.clean(&mut child, known);
            match cleaned.and_then(|()| self.is_new(element, &child, known)) {
                Ok(true) => element.children.push(child),
                Ok(false) => {}
                Err(fault) if known.on_fault == OnFault::Fail && !unused => return Err(fault),
                Err(mut fault) => {
                    fault.message += &format!(", so the <{}> is left out", known.name);
                    match known.on_fault {
                        OnFault::Warn => self.notes.warn(fault),
                        OnFault::Fail | OnFault::Remark => self.notes.remark(fault),
                    }
                }
            }
        }
        Ok(())
    }

    /// Whether a child adds to its parent: not if it repeats another, nor if it contradicts one.
    fn is_new(&mut self, parent: &Element, child: &Element, tag: &Tag) -> Result<bool, Diagnostic> {
        let Some(first) = (!tag.repeats).then(|| parent.child(tag.name)).flatten() else {
            return Ok(true);
        };
        let twice = format!("{} is given twice", self.place(tag));
        let fix =
            format!("keep either this one or that of line {}", first.line.unwrap_or_default());
        if !first.says_the_same_as(child) {
            return Err(child.fault(format!("{twice}, with different values"), fix));
        }
        self.notes.warn(child.fault(format!("{twice}, which some importers refuse"), fix));
        Ok(false)
    }

    /// Reports a name that URDF does not have in this place. One that looks like a slip is taken
    /// out, since importers differ on what they make of it; any other may be an extension.
    fn keeps_unknown(&mut self, at: &Element, tag: &Tag, name: &str, is_element: bool) -> bool {
        if grammar::is_extension(name) {
            return true;
        }
        let what = if is_element { format!("<{name}>") } else { format!("the attribute `{name}`") };
        let Some(fix) = slip(tag, name, is_element) else {
            let message = format!("{what} in <{}> is not URDF, and is ignored", tag.name);
            self.notes.remark(at.fault(message, "remove it, unless a tool of yours reads it"));
            return true;
        };
        let message = format!("{what} in {} is ignored, so it has no effect", self.place(tag));
        let warning = at.fault(message, fix);
        let essential = ["link", "joint", "parent", "child", "mass", "inertia"];
        if is_element && nearest(name, essential).is_some() {
            self.notes.lost_element = Some(warning.clone());
        }
        self.notes.warn(warning);
        false
    }
}

/// The fix, if an unknown name is a misspelt or misplaced part of URDF.
fn slip(tag: &Tag, name: &str, is_element: bool) -> Option<String> {
    let attributes = || tag.attributes.iter().map(|known| known.name);
    let overlaps =
        |known: &&str| name.contains(known) || (name.len() > 2 && known.starts_with(name));
    let attribute = nearest(name, attributes())
        .or_else(|| attributes().find(overlaps).filter(|_| tag.children.is_empty()));
    let child = nearest(name, tag.children.iter().map(|known| known.name));
    match (is_element, attribute, child) {
        (false, Some(meant), _) => Some(format!("did you mean `{meant}`?")),
        (true, _, Some(meant)) => Some(format!("did you mean <{meant}>?")),
        (true, Some(meant), None) => Some(format!("write <{} {meant}=\"...\">", tag.name)),
        (false, None, Some(meant)) => Some(format!("write it as an element, <{meant}>")),
        _ if is_element && name == "pose" => Some("that is SDF: write <origin xyz rpy>".into()),
        _ if is_element && matches!(name, "include" | "macro" | "property") => {
            Some(format!("write <xacro:{name}>"))
        }
        _ if matches!(name, "name" | "type") || tag.name == "axis" => None,
        // No extension adds to these, and whatever was meant would change the dynamics.
        _ if matches!(tag.name, "origin" | "mass" | "inertia") => {
            Some(format!("<{}> has {}, in SI units", tag.name, listed(attributes())))
        }
        _ => {
            let home = tag.home_of(name).or_else(|| grammar::ROBOT.home_of(name))?;
            let meant =
                if name == "origin" { "joint>, <inertial> or <collision" } else { home.name };
            Some(format!("URDF has `{name}` in <{meant}>: move it there, or remove it"))
        }
    }
}

/// A cleaned element without its extensions, which urdf-rs may take for parts of URDF.
pub(super) fn without_extensions(element: &Element, tag: &Tag) -> Element {
    let attributes = element.attributes.iter().filter(|pair| tag.attribute(&pair.0).is_some());
    let known = |child: &Element| Some(without_extensions(child, tag.child(&child.name)?));
    Element { attributes: attributes.cloned().collect(), ..Element::new(tag.name) }
        .holding(element.children.iter().filter_map(known))
}
