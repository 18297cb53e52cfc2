//! What a URDF declares beyond rigid bodies: `<mimic>`, and the vendors' own elements, each read as
//! its vendor reads it.

use std::collections::HashMap;

use crate::mechanism::{Builder, Declaration, Declared, Joint, Source};
use crate::xml::Element;

/// In the order of the file. One that names no joint that moves, or no link, is passed over.
pub(super) fn read(root: &Element, parts: &Builder) -> Vec<Declaration> {
    let joints = by_name(root, "joint", |joint| joint.get("name"));
    let transmissions = by_name(root, "transmission", |it| it.child("joint")?.get("name"));
    let gazebo = Gazebo(by_name(root, "gazebo", |gazebo| gazebo.get("reference")));
    let moving = parts.joints().iter().enumerate().filter(|(_, joint)| joint.moves());
    let of_joints = moving.flat_map(|(part, joint)| {
        let mimic = named(&joints, &joint.name).find_map(mimic);
        // Of several actuators on one joint, Drake counts the last.
        let rotor = named(&transmissions, &joint.name).rev().find_map(|it| rotor(it, joint));
        [mimic, rotor, gazebo.spring(joint)].map(|found| Some((part, found?)))
    });
    let mut declarations: Vec<_> = (of_joints.flatten().chain(gazebo.weightless(parts)))
        .map(|(part, (declared, at))| {
            let source = Source { line: at.line, ..parts.links()[0].source.clone() };
            Declaration { declared, part, source }
        })
        .collect();
    declarations.sort_by_key(|declaration| declaration.source.line);
    declarations
}

type Found<'a> = (Declared, &'a Element);
type Index<'a> = HashMap<&'a str, Vec<&'a Element>>;

/// The root's children of one tag, by the name of the part that each is about.
fn by_name<'a>(root: &'a Element, tag: &str, name: fn(&Element) -> Option<&str>) -> Index<'a> {
    let mut index = Index::new();
    for element in root.children_named(tag) {
        name(element).into_iter().for_each(|name| index.entry(name).or_default().push(element));
    }
    index
}

fn named<'a>(index: &Index<'a>, name: &str) -> impl DoubleEndedIterator<Item = &'a Element> {
    index.get(name).into_iter().flatten().copied()
}

fn number(text: &str) -> f64 {
    text.trim().parse().unwrap_or(f64::NAN)
}

fn mimic(joint: &Element) -> Option<Found<'_>> {
    let mimic = joint.child("mimic")?;
    let multiplier = mimic.get("multiplier").map_or(1.0, number);
    let offset = mimic.get("offset").map_or(0.0, number);
    Some((Declared::Mimic { leader: mimic.get("joint")?.into(), multiplier, offset }, mimic))
}

/// Drake takes no account of `<mechanicalReduction>`. It skips every other type of transmission,
/// and one whose joint may exert no effort.
fn rotor<'a>(transmission: &'a Element, joint: &Joint) -> Option<Found<'a>> {
    let kind = transmission.child("type").map(|it| &*it.text).or(transmission.get("type"))?;
    if !kind.contains("SimpleTransmission") || joint.effort_limit == Some(0.0) {
        return None;
    }
    let actuator = transmission.child("actuator")?;
    let value = |element: &Element| element.get("value").map_or(f64::NAN, number);
    let (rotor, gears) =
        (actuator.child("drake:rotor_inertia")?, actuator.child("drake:gear_ratio"));
    let inertia = value(rotor) * gears.map_or(1.0, value).powi(2);
    let faulty_gears = gears.filter(|gears| !value(gears).is_finite());
    (inertia != 0.0).then_some((Declared::Armature(inertia), faulty_gears.unwrap_or(rotor)))
}

/// The `<gazebo>` elements. Those about one part add up, and a later setting replaces an earlier.
struct Gazebo<'a>(Index<'a>);

impl<'a> Gazebo<'a> {
    fn setting(&self, part: &str, name: &str) -> Option<&'a Element> {
        named(&self.0, part).flat_map(|gazebo| &gazebo.children).rfind(|it| it.name == name)
    }

    fn spring(&self, joint: &Joint) -> Option<Found<'a>> {
        let spring = self.setting(&joint.name, "springStiffness")?;
        let rest = self.setting(&joint.name, "springReference");
        let (stiffness, position) = (number(value(spring)), rest.map(value).map_or(0.0, number));
        let at = rest.filter(|_| stiffness >= 0.0 && !position.is_finite()).unwrap_or(spring);
        (stiffness != 0.0).then_some((Declared::Spring { stiffness, position }, at))
    }

    /// Gazebo merges welded links unless it is told not to, so a switch on one is for them all.
    fn weightless(&self, parts: &Builder) -> Vec<(usize, Found<'a>)> {
        let mut merged_into = vec![0];
        for (joint, child) in parts.joints().iter().zip(1..) {
            let kept = ["preserveFixedJoint", "disableFixedJointLumping"].iter().any(|name| {
                self.setting(&joint.name, name).is_some_and(|it| says(it, &["true", "yes", "1"]))
            });
            merged_into.push(if joint.moves() || kept { child } else { merged_into[joint.parent] });
        }
        let mut switches = HashMap::new();
        // SDF's own `<gravity>` is passed through, and gives way to `<turnGravityOff>`.
        for (name, off_if_false) in [("gravity", true), ("turnGravityOff", false)] {
            for (link, &merged) in parts.links().iter().zip(&merged_into) {
                if let Some(switch) = self.setting(&link.name, name) {
                    let off = says(switch, &["false", "no", "0"]) == off_if_false;
                    switches.insert(merged, off.then_some(switch));
                }
            }
        }
        let heavy = parts.links().iter().enumerate().filter(|(_, link)| link.inertial.is_some());
        let switch = |link: usize| *switches.get(&merged_into[link])?;
        heavy.filter_map(|(link, _)| Some((link, (Declared::GravityOff, switch(link)?)))).collect()
    }
}

/// Gazebo takes a value from the attribute `value`, or else from the text.
fn value(element: &Element) -> &str {
    element.get("value").unwrap_or(&element.text)
}

fn says(element: &Element, words: &[&str]) -> bool {
    words.iter().any(|word| value(element).trim().eq_ignore_ascii_case(word))
}
