//! What a URDF declares beyond rigid bodies: `<mimic>`, and the vendors' own elements.

use std::collections::HashMap;

use crate::mechanism::{Builder, Declaration, Declared, Source};
use crate::xml::Element;

/// In the order of the file. One that names no joint that moves, or no link, is passed over, as
/// its vendor does.
pub(super) fn read(root: &Element, parts: &Builder) -> Vec<Declaration> {
    let joints = parts.joints().iter().enumerate().filter(|(_, joint)| joint.moves());
    let joints: HashMap<&str, usize> = joints.map(|(at, joint)| (&*joint.name, at)).collect();
    let links: HashMap<&str, usize> =
        parts.links().iter().map(|link| &*link.name).zip(0..).collect();
    let mut declarations = Vec::new();
    for element in &root.children {
        let reference = element.get("reference");
        let found = match element.name.as_str() {
            "joint" => vec![(&joints, element.get("name"), mimic(element))],
            "transmission" => vec![(
                &joints,
                element.child("joint").and_then(|it| it.get("name")),
                rotor(element),
            )],
            "gazebo" => vec![
                (&joints, reference, spring(element)),
                (&links, reference, gravity_off(element)),
            ],
            _ => continue,
        };
        declarations.extend(found.into_iter().filter_map(|(indices, name, found)| {
            let ((declared, at), &part) = (found?, indices.get(name?)?);
            let source = Source { line: at.line, ..parts.links()[0].source.clone() };
            Some(Declaration { declared, part, source })
        }));
    }
    declarations
}

type Found<'a> = Option<(Declared, &'a Element)>;

fn number(text: Option<&str>, default: f64) -> f64 {
    text.map_or(default, |text| text.trim().parse().unwrap_or(f64::NAN))
}

fn mimic(joint: &Element) -> Found<'_> {
    let mimic = joint.child("mimic")?;
    let (multiplier, offset) =
        (number(mimic.get("multiplier"), 1.0), number(mimic.get("offset"), 0.0));
    Some((Declared::Mimic { leader: mimic.get("joint")?.into(), multiplier, offset }, mimic))
}

/// Drake's. It takes no account of `<mechanicalReduction>`.
fn rotor(transmission: &Element) -> Found<'_> {
    let actuator = transmission.child("actuator")?;
    let rotor = actuator.child("drake:rotor_inertia")?;
    let ratio = number(actuator.child("drake:gear_ratio").and_then(|it| it.get("value")), 1.0);
    Some((Declared::Armature(number(rotor.get("value"), f64::NAN) * ratio * ratio), rotor))
}

/// Gazebo takes a value from the attribute `value`, or else from the text.
fn value(element: &Element) -> &str {
    element.get("value").unwrap_or(&element.text)
}

fn spring(gazebo: &Element) -> Found<'_> {
    let spring = gazebo.child("springStiffness")?;
    let position = number(gazebo.child("springReference").map(value), 0.0);
    Some((Declared::Spring { stiffness: number(Some(value(spring)), 0.0), position }, spring))
}

fn gravity_off(gazebo: &Element) -> Found<'_> {
    let switch = gazebo.child("turnGravityOff")?;
    let off = ["true", "yes", "1"].contains(&value(switch).trim().to_lowercase().as_str());
    off.then_some((Declared::GravityOff, switch))
}
