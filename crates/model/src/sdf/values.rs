//! Numbers, switches and poses, which SDF writes as the text of elements.

use nalgebra::{Isometry3, Quaternion, UnitQuaternion, Vector3};

use crate::diagnostic::quoted;
use crate::limits::MAX_MAGNITUDE;
use crate::xml::Element;
use crate::{Diagnostic, numbers};

pub(super) fn invalid(element: &Element, fix: impl Into<String>) -> Diagnostic {
    element.fault(format!("<{}> cannot be {}", element.name, quoted(&element.text)), fix)
}

/// An empty attribute counts as absent.
pub(super) fn attribute<'a>(element: &'a Element, name: &str) -> Option<&'a str> {
    element.get(name).map(str::trim).filter(|text| !text.is_empty())
}

pub(super) fn name(element: &Element) -> Result<&str, Diagnostic> {
    let nameless = || element.fault(format!("<{}> has no name", element.name), "give it `name`");
    attribute(element, "name").ok_or_else(nameless)
}

/// The child of this name, which must have some text.
pub(super) fn required<'a>(parent: &'a Element, name: &str) -> Result<&'a Element, Diagnostic> {
    parent.child(name).filter(|child| !child.text.is_empty()).ok_or_else(|| {
        parent.fault(format!("this <{}> has no <{name}>", parent.name), format!("give it <{name}>"))
    })
}

fn unbounded<const N: usize>(element: &Element) -> Result<[f64; N], Diagnostic> {
    if element.text.contains(',') {
        let fix = "write a decimal point, not a comma, and only spaces between numbers";
        return Err(invalid(element, fix));
    }
    let values = numbers::parse(&element.text, N).map_err(|fix| invalid(element, fix))?;
    Ok(std::array::from_fn(|index| values[index]))
}

pub(super) fn numbers<const N: usize>(element: &Element) -> Result<[f64; N], Diagnostic> {
    let values = unbounded(element)?;
    if values.iter().any(|value| value.abs() > MAX_MAGNITUDE) {
        return Err(invalid(element, format!("keep it under the limit of {MAX_MAGNITUDE:e}")));
    }
    Ok(values)
}

/// The number in a child, if there is that child.
pub(super) fn number(parent: &Element, name: &str) -> Result<Option<f64>, Diagnostic> {
    parent.child(name).map(|child| numbers(child).map(|[value]| value)).transpose()
}

/// Likewise, for a quantity that cannot be negative.
pub(super) fn size(parent: &Element, name: &str) -> Result<Option<f64>, Diagnostic> {
    match (number(parent, name)?, parent.child(name)) {
        (Some(..0.0), Some(child)) => Err(invalid(child, "make it zero or more")),
        (value, _) => Ok(value),
    }
}

/// Likewise, for a limit. One so large that it stands for none is `None`.
pub(super) fn bound(parent: &Element, name: &str) -> Result<Option<f64>, Diagnostic> {
    let value = parent.child(name).map(unbounded).transpose()?;
    Ok(value.map(|[value]| value).filter(|value| value.abs() < numbers::UNLIMITED))
}

pub(super) fn vector(parent: &Element, name: &str) -> Result<Option<Vector3<f64>>, Diagnostic> {
    parent.child(name).map(|child| numbers(child).map(Vector3::from)).transpose()
}

fn boolean(element: &Element, what: &str, text: &str) -> Result<bool, Diagnostic> {
    match text.to_lowercase().as_str() {
        "true" | "1" => Ok(true),
        "false" | "0" => Ok(false),
        _ => {
            Err(element.fault(format!("{what} cannot be {}", quoted(text)), "write true or false"))
        }
    }
}

/// The switch in a child, if there is that child.
pub(super) fn switch(parent: &Element, name: &str) -> Result<Option<bool>, Diagnostic> {
    parent.child(name).map(|child| boolean(child, &format!("<{name}>"), &child.text)).transpose()
}

/// The switch in an attribute, which is off by default.
pub(super) fn flag(element: &Element, name: &str) -> Result<bool, Diagnostic> {
    attribute(element, name).map_or(Ok(false), |text| boolean(element, &format!("`{name}`"), text))
}

/// The frame that an element's `<pose>` names.
pub(super) fn relative_to(holder: &Element) -> Option<&str> {
    attribute(holder.child("pose")?, "relative_to")
}

/// An element's `<pose>`, whatever that is relative to.
pub(super) fn pose(holder: &Element) -> Result<Isometry3<f64>, Diagnostic> {
    let Some(pose) = holder.child("pose").filter(|pose| !pose.text.is_empty()) else {
        return Ok(Isometry3::identity());
    };
    let (position, rotation) = match (attribute(pose, "rotation_format"), flag(pose, "degrees")?) {
        (None | Some("euler_rpy"), degrees) => {
            let [x, y, z, angles @ ..] = numbers::<6>(pose)?;
            let [roll, pitch, yaw] = if degrees { angles.map(f64::to_radians) } else { angles };
            ([x, y, z], UnitQuaternion::from_euler_angles(roll, pitch, yaw))
        }
        (Some("quat_xyzw"), false) => {
            let [x, y, z, i, j, k, w] = numbers(pose)?;
            let rotation = Quaternion::new(w, i, j, k);
            // Any more than rounding, and there is no telling where the frame is meant to be.
            if (rotation.norm() - 1.0).abs() > 0.01 {
                let fix =
                    "give it a quaternion of length 1: with any other, SDFormat misplaces frames";
                return Err(invalid(pose, fix));
            }
            ([x, y, z], UnitQuaternion::new_normalize(rotation))
        }
        (Some("quat_xyzw"), true) => {
            return Err(pose.fault("a quaternion has no `degrees`", "remove that attribute"));
        }
        (Some(other), _) => {
            let message = format!("`rotation_format` cannot be {}", quoted(other));
            return Err(pose.fault(message, "write `euler_rpy` or `quat_xyzw`"));
        }
    };
    Ok(Isometry3::from_parts(position.into(), rotation))
}

/// Replaces an element's `<pose>`, in a form that every version reads.
pub(super) fn set_pose(holder: &mut Element, pose: &Isometry3<f64>) {
    let values = [pose.translation.vector.into(), numbers::rpy_of(&pose.rotation)];
    let element = holder.child_or_new("pose");
    element.attributes.clear();
    element.text = numbers::spell(values.as_flattened());
}
