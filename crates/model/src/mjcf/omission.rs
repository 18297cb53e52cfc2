//! Takes features out of the cleaned copy. Actuators stay, since a backend switches them off.

use crate::Feature;
use crate::xml::Element;

pub(crate) fn omit(element: &mut Element, feature: Feature) {
    match feature {
        Feature::Armature => zero(element, "armature"),
        Feature::Springs if matches!(&*element.name, "joint" | "fixed" | "tendon") => {
            zero(element, "stiffness")
        }
        Feature::GravityCompensation => zero(element, "gravcomp"),
        Feature::Mimic if element.name == "equality" => {
            element.children.iter_mut().for_each(|it| it.set("active", "false"));
        }
        _ => {}
    }
    element.children.iter_mut().for_each(|child| omit(child, feature));
}

fn zero(element: &mut Element, attribute: &str) {
    if element.get(attribute).is_some() {
        element.set(attribute, "0");
    }
}
