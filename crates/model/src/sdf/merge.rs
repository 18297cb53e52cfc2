//! `<include merge="true">`, which gives a model's members to the model that includes it.

use super::frames::{MODEL, Model};
use super::values::{attribute, name, relative_to, set_pose, switch};
use crate::Diagnostic;
use crate::xml::Element;

/// The members, with a frame that stands in for their model's. It is named as SDFormat names it.
pub(super) fn members(mut model: Element) -> Result<Vec<Element>, Diagnostic> {
    if switch(&model, "static")? == Some(true) {
        return Err(model.fault("a static model cannot be merged", "remove `merge`"));
    }
    let stand_in = format!("_merged__{}__model__", name(&model)?);
    let resolved = Model::resolve(&model)?;
    let mut frame = Element { line: model.line, file: model.file.clone(), ..Element::new("frame") };
    frame.set("name", &stand_in);
    frame.set("attached_to", resolved.canonical_link());
    set_pose(&mut frame, &resolved.placed_by(&model)?);
    frame.child_or_new("pose").set("relative_to", relative_to(&model).unwrap_or(MODEL));

    model.children.retain(|it| {
        matches!(&*it.name, "link" | "joint" | "frame" | "model" | "plugin")
            || it.name.contains(':')
    });
    for member in &mut model.children {
        match member.name.as_str() {
            "link" | "model" if relative_to(member).is_none() => {
                member.child_or_new("pose").set("relative_to", &stand_in);
            }
            "frame" if attribute(member, "attached_to").is_none() => {
                member.set("attached_to", &stand_in);
            }
            _ => {}
        }
        redirect(member, &stand_in);
    }
    model.children.insert(0, frame);
    Ok(model.children)
}

/// Points at the stand-in whatever names the merged model's frame.
fn redirect(element: &mut Element, stand_in: &str) {
    let names = element.attributes.iter_mut().map(|(_, value)| value).chain([&mut element.text]);
    names.filter(|name| *name == MODEL).for_each(|name| *name = stand_in.into());
    // Inside a nested model, only its own pose speaks of the frames around it.
    let is_model = element.name == "model";
    let inside = element.children.iter_mut().filter(|child| !is_model || child.name == "pose");
    inside.for_each(|child| redirect(child, stand_in));
}
