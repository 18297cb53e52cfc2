//! Holds the parts of a model that bear on its motion to SDF's elements and attributes.

use super::frames::FRAMES;
use super::plugins;
use crate::diagnostic::quoted;
use crate::notes::Notes;
use crate::xml::Element;
use crate::{Diagnostic, nearest};

/// An element, its attributes, the children that it has at most once, and its other children.
const RULES: &[(&str, &str, &str, &str)] = &[
    (
        "model",
        "name canonical_link placement_frame",
        "static pose",
        "link joint frame model include plugin gripper self_collide allow_auto_disable \
         enable_wind model_state",
    ),
    (
        "link",
        "name",
        "pose inertial gravity kinematic velocity_decay",
        "collision visual sensor projector audio_sink audio_source battery light frame \
         particle_emitter self_collide enable_wind must_be_base_link",
    ),
    ("inertial", "auto", "pose mass inertia density fluid_added_mass", "auto_inertia_params frame"),
    ("inertia", "", "ixx ixy ixz iyy iyz izz", ""),
    (
        "joint",
        "name type",
        "parent child pose axis",
        "axis2 physics sensor frame gearbox_ratio gearbox_reference_body thread_pitch \
         screw_thread_pitch",
    ),
    ("axis", "", "xyz dynamics limit mimic initial_position", ""),
    ("xyz", "expressed_in", "", ""),
    ("dynamics", "", "damping friction spring_reference spring_stiffness", ""),
    ("limit", "", "lower upper effort velocity", "stiffness dissipation"),
    ("mimic", "joint axis", "multiplier offset reference", ""),
    ("frame", "name attached_to", "pose", ""),
    ("pose", "relative_to degrees rotation_format", "", ""),
    ("include", "merge", "uri name static pose placement_frame", "plugin model_state"),
];

/// Real files keep all sorts of things in these, which importers pass over.
const ROOMY: [&str; 3] = ["model", "link", "joint"];

/// The extensions that are known to exert a force, or to change what another element says.
const ACTING_EXTENSIONS: [&str; 6] = [
    "drake:joint",
    "drake:ball_constraint",
    "drake:linear_bushing_rpy",
    "drake:linear_spring_damper",
    "drake:tendon_constraint",
    "experimental:params",
];

pub(super) fn check(element: &Element, notes: &mut Notes) -> Result<(), Diagnostic> {
    let rule = RULES.iter().find(|rule| rule.0 == element.name);
    let Some(&(tag, attributes, single, repeated)) = rule else {
        return check_attributes(element, "");
    };
    check_attributes(element, attributes)?;
    let known = || single.split_whitespace().chain(repeated.split_whitespace());
    for child in &element.children {
        let name = child.name.as_str();
        let is_single = single.split_whitespace().any(|it| it == name);
        if ACTING_EXTENSIONS.contains(&name) {
            let fix = "remove it from a copy of the file, to check the robot without it";
            return Err(child.fault(format!("<{name}> is not supported"), fix));
        } else if name == "plugin" {
            plugins::check(child)?;
        } else if is_single && element.child(name).is_some_and(|it| !same(it, child)) {
            return Err(child.fault(format!("this <{tag}> has two different <{name}>"), "keep one"));
        } else if is_single || (tag == "model" && FRAMES.contains(&name)) {
            check(child, notes)?;
        } else if !name.contains(':') && !known().any(|it| it == name) {
            let matters = |it: &&str| single.contains(it) || matches!(*it, "link" | "joint");
            let message = format!("<{name}> is no element of <{tag}> in SDF");
            match nearest(name, known()).filter(|it| matters(it) || !ROOMY.contains(&tag)) {
                Some(meant) => return Err(child.fault(message, format!("did you mean <{meant}>?"))),
                None if ROOMY.contains(&tag) && !belongs_elsewhere(name) => {
                    notes
                        .warn(child.fault(format!("{message}, so it is passed over"), "remove it"));
                }
                None => return Err(misplaced(child, tag)),
            }
        }
    }
    Ok(())
}

fn same(one: &Element, other: &Element) -> bool {
    let texts = |it| Element::descendants(it).map(|it| &it.text);
    std::ptr::eq(one, other) || (one.says_the_same_as(other) && texts(one).eq(texts(other)))
}

/// Whether an element would bear on the motion, were it in its place. `origin` is URDF's.
fn belongs_elsewhere(name: &str) -> bool {
    let names = |rule: &(&'static str, _, &'static str, _)| rule.2.split(' ').chain([rule.0]);
    name == "origin" || RULES.iter().flat_map(names).any(|it| it == name)
}

fn misplaced(child: &Element, tag: &str) -> Diagnostic {
    let name = child.name.as_str();
    let home = RULES.iter().find(|rule| rule.2.split(' ').any(|it| it == name));
    let fix = match (name, home) {
        ("origin", _) => "write <pose>x y z roll pitch yaw</pose>".into(),
        (_, Some((home, ..))) => format!("move it into <{home}>"),
        _ => "move it to where SDFormat's specification has it, or remove it".into(),
    };
    child.fault(format!("<{name}> is no element of <{tag}> in SDF"), fix)
}

fn check_attributes(element: &Element, known: &str) -> Result<(), Diagnostic> {
    let is_known = |name: &str| {
        name.contains(':') || name == "xmlns" || known.split_whitespace().any(|it| it == name)
    };
    let Some((name, _)) = element.attributes.iter().find(|(name, _)| !is_known(name)) else {
        return Ok(());
    };
    let fix = match nearest(name, known.split_whitespace()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => "remove it; SDF writes a value as an element's text, as in <mass>2</mass>".into(),
    };
    Err(element.fault(format!("<{}> has no attribute {}", element.name, quoted(name)), fix))
}
