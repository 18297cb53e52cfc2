//! Writes a scenario's damping and friction into the text of a URDF.

use std::collections::HashMap;

use crate::Diagnostic;
use crate::numbers::spell;
use crate::xml::{self, Element};

/// The text with another `[damping, friction]` for some joints, and with every line in its place.
pub(crate) fn with_dynamics(
    text: &str,
    dynamics: &HashMap<String, [f64; 2]>,
) -> Result<String, Diagnostic> {
    let root = xml::parse(text.trim_end_matches('\u{1a}'))?;
    if root.descendants().any(|element| element.span.is_none()) {
        // What an entity spells out has no place of its own to edit.
        return with_dynamics(&root.to_document(), dynamics);
    }
    let span_of = |element: &Element| element.span.clone().unwrap_or_default();
    let mut edited = text.to_owned();
    // From the end, so that no edit moves the place of the next.
    for joint in root.children.iter().rev().filter(|child| child.name == "joint") {
        let Some(&[damping, friction]) = joint.get("name").and_then(|name| dynamics.get(name))
        else {
            continue;
        };
        let tag = |element: Element, closed| {
            element
                .with("damping", spell(&[damping]))
                .with("friction", spell(&[friction]))
                .tag(closed)
        };
        for written in joint.children.iter().rev().filter(|child| child.name == "dynamics") {
            let span = span_of(written);
            let old = &text[span.clone()];
            let line_ends = "\n".repeat(old.matches('\n').count());
            edited.replace_range(span, &(tag(written.clone(), old.ends_with("/>")) + &line_ends));
        }
        if joint.child("dynamics").is_none() {
            let inside = span_of(joint).end;
            edited.insert_str(inside, &tag(Element::new("dynamics"), true));
        }
    }
    Ok(edited)
}
