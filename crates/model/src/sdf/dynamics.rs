//! Gives joints of the cleaned copy another damping and friction.

use std::collections::HashMap;

use super::values::attribute;
use crate::xml::{self, Element};
use crate::{Diagnostic, numbers};

/// The cleaned copy with another `[damping, friction]` for some joints.
pub(crate) fn with_dynamics(
    text: &str,
    dynamics: &HashMap<String, [f64; 2]>,
) -> Result<String, Diagnostic> {
    let mut root = xml::parse(text)?;
    set_in(root.child_or_new("model"), "", dynamics);
    Ok(root.to_document())
}

fn set_in(model: &mut Element, scope: &str, dynamics: &HashMap<String, [f64; 2]>) {
    for member in &mut model.children {
        let name = format!("{scope}{}", attribute(member, "name").unwrap_or_default());
        match (member.name.as_str(), dynamics.get(&name)) {
            ("model", _) => set_in(member, &format!("{name}::"), dynamics),
            ("joint", Some(values)) => {
                let element = member.child_or_new("axis").child_or_new("dynamics");
                for (tag, &value) in ["damping", "friction"].into_iter().zip(values) {
                    element.child_or_new(tag).text = numbers::spell(&[value]);
                }
            }
            _ => {}
        }
    }
}
