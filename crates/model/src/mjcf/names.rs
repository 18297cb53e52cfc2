//! A name for every body, joint and actuator.
//!
//! One that has none is called by its kind and by MuJoCo's index for it, as in `joint_3`.

use std::collections::HashSet;

use super::attributes::Attributes;
use crate::diagnostic::quoted;
use crate::mechanism::Source;
use crate::xml::Element;
use crate::{Diagnostic, did_you_mean};

pub(super) const WORLD: &str = "world";

/// Writes the missing names into the document, and tells whether an importer needs one of them.
pub(super) fn complete(root: &mut Element) -> Result<bool, Diagnostic> {
    let is_nameless = |it: &Element| Attributes(it).text("name").is_none();
    let is_free = |it: &Element| it.name == "freejoint" || it.get("type") == Some("free");
    let needed =
        root.descendants().filter(|it| matches!(&*it.name, "body" | "frame")).any(|body| {
            let mut joints = body.children.iter().filter(|it| it.name.ends_with("joint"));
            joints.any(|joint| is_nameless(if is_free(joint) { body } else { joint }))
        });
    let (mut bodies, mut joints, mut actuators) = (Vec::new(), Vec::new(), Vec::new());
    let mut pending = Vec::new();
    for section in &mut root.children {
        match section.name.as_str() {
            "worldbody" => members(&mut section.children, &mut pending),
            "actuator" => actuators.extend(section.children.iter_mut().map(|it| Part::of(it).0)),
            _ => {}
        }
    }
    pending.retain(|member| member.name == "body");
    pending.reverse();
    while let Some(body) = pending.pop() {
        let (body, children) = Part::of(body);
        bodies.push(body);
        let mut inside = Vec::new();
        members(children, &mut inside);
        let (children, rest): (Vec<_>, Vec<_>) =
            inside.into_iter().partition(|it| it.name == "body");
        joints.extend(
            rest.into_iter().filter(|it| it.name.ends_with("joint")).map(|it| Part::of(it).0),
        );
        pending.extend(children.into_iter().rev());
    }
    name_all("body", &[WORLD], bodies)?;
    name_all("joint", &[], joints)?;
    name_all("actuator", &[], actuators)?;
    Ok(needed)
}

/// What a body holds, inside its frames too.
fn members<'a>(children: &'a mut [Element], found: &mut Vec<&'a mut Element>) {
    for child in children {
        if child.name == "frame" { members(&mut child.children, found) } else { found.push(child) }
    }
}

/// An element without its children, so that both can be edited at once.
struct Part<'a> {
    name: Option<String>,
    source: Source,
    attributes: &'a mut Vec<(String, String)>,
}

impl<'a> Part<'a> {
    fn of(element: &'a mut Element) -> (Self, &'a mut [Element]) {
        let (name, source) = (Attributes(element).text("name").map(Into::into), element.source());
        (Self { name, source, attributes: &mut element.attributes }, &mut element.children)
    }
}

fn name_all(kind: &str, first: &[&str], parts: Vec<Part<'_>>) -> Result<(), Diagnostic> {
    let mut taken: HashSet<String> = first.iter().map(|&name| name.into()).collect();
    for Part { name, source, .. } in &parts {
        if let Some(name) = name.as_ref().filter(|&name| !taken.insert(name.clone())) {
            let message = format!("there is already a {kind} named {}", quoted(name));
            return Err(source.fault(message, "give each a name of its own"));
        }
    }
    for (index, part) in (first.len()..).zip(parts).filter(|(_, part)| part.name.is_none()) {
        let mut name = format!("{kind}_{index}");
        while taken.contains(&name) {
            name.push('_');
        }
        part.attributes.retain(|(attribute, _)| attribute != "name");
        part.attributes.insert(0, ("name".into(), name));
    }
    Ok(())
}

/// The fault of an element that names what is not there.
pub(super) fn unknown<'a>(
    element: &Element,
    kind: &str,
    name: &str,
    known: impl Iterator<Item = &'a str>,
) -> Diagnostic {
    let mut known: Vec<&str> = known.collect();
    known.sort_unstable();
    let message =
        format!("<{}> names the {kind} {}, but there is none", element.name, quoted(name));
    let fix = "correct the name. If another file defines it, name the file that includes both";
    element.fault(message, did_you_mean(name, known) + fix)
}
