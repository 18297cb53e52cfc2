//! Takes features out of the cleaned copy.

use crate::Feature;
use crate::xml::Element;

pub(crate) fn omit(element: &mut Element, feature: Feature) {
    let tags: &[&str] = match (feature, element.name.as_str()) {
        (Feature::Armature, "joint") => &["drake:rotor_inertia"],
        (Feature::Springs, "dynamics") => &["spring_stiffness"],
        (Feature::EffortLimits, "limit") => &["effort"],
        (Feature::Mimic, "joint" | "axis") => &["mimic", "drake:mimic"],
        (Feature::GravityCompensation, "link") => &["gravity"],
        _ => &[],
    };
    element.children.retain(|child| !tags.contains(&child.name.as_str()));
    element.children.iter_mut().for_each(|child| omit(child, feature));
}
