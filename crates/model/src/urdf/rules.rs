//! What the grammar cannot say: the rules and the defaults of particular elements.

use nalgebra::{Quaternion, UnitQuaternion, Vector3, Vector4};

use super::clean::Cleaner;
use super::grammar::GEOMETRY;
use crate::diagnostic::quoted;
use crate::numbers::{self, UNLIMITED};
use crate::xml::Element;
use crate::{Diagnostic, nearest};

/// An axis or a quaternion that is this near to unit length was only rounded.
const ROUNDING: f64 = 1e-4;

/// Checks and completes an element whose attributes and children are clean.
pub(super) fn apply(cleaner: &mut Cleaner<'_>, element: &mut Element) -> Result<(), Diagnostic> {
    match element.name.as_str() {
        "origin" => {
            doubt_degrees(cleaner, element);
            return quaternion(cleaner, element);
        }
        "geometry" => return geometry(cleaner, element),
        "joint" => return joint(cleaner, element),
        "inertial" => return require(cleaner, element, &["mass", "inertia"]),
        "visual" | "collision" => return require(cleaner, element, &["geometry"]),
        "inertia" => products_of_inertia(cleaner, element),
        "link" => link(element),
        "material" if element.get("name").is_none() => {
            element.set("name", format!("material_{}", element.line.unwrap_or_default()));
        }
        // urdfdom refuses a <dynamics> that has neither.
        "dynamics" if element.get("damping").or(element.get("friction")).is_none() => {
            element.set("damping", "0");
        }
        _ => {}
    }
    Ok(())
}

fn require(cleaner: &Cleaner<'_>, element: &Element, children: &[&str]) -> Result<(), Diagnostic> {
    let Some(absent) = children.iter().find(|name| element.child(name).is_none()) else {
        return Ok(());
    };
    let fix = match *absent {
        "mass" => "add <mass value=\"...\"/>, or remove the <inertial> of a massless link".into(),
        "inertia" => "add <inertia ixx=\"...\" .../>, with zeros for a point mass".into(),
        "geometry" => "add one".into(),
        _ => format!("add <{absent} link=\"...\"/>"),
    };
    let message = format!("<{}> of {} has no <{absent}>", element.name, cleaner.owner);
    Err(element.fault(message, fix))
}

fn doubt_degrees(cleaner: &mut Cleaner<'_>, origin: &Element) {
    let rpy = origin.get("rpy").unwrap_or_default();
    if numbers::cleaned(rpy).any(|angle| angle.abs() >= 10.0 && angle % 5.0 == 0.0) {
        cleaner.notes.warn(origin.fault(
            format!("`rpy` in <origin> of {} is `{rpy}`, which looks like degrees", cleaner.owner),
            "write radians, as it is read: 90° is 1.5707963267948966",
        ));
    }
}

/// Turns the quaternion of URDF 1.1 into `rpy`, which urdf-rs would round near a pitch of 90°.
fn quaternion(cleaner: &mut Cleaner<'_>, origin: &mut Element) -> Result<(), Diagnostic> {
    let Some(text) = origin.remove("quat_xyzw") else { return Ok(()) };
    let subject = format!("`quat_xyzw` in <origin> of {}", cleaner.owner);
    if cleaner.minor_version < 1 {
        cleaner.notes.warn(origin.fault(
            format!("{subject} is ignored, because URDF 1.0 does not have it"),
            "write <robot version=\"1.1\">, or give the rotation as `rpy`",
        ));
        return Ok(());
    }
    if origin.get("rpy").is_some() {
        return Err(origin.fault(format!("{subject} stands beside an `rpy`"), "keep one"));
    }
    let xyzw = Vector4::from_iterator(numbers::cleaned(&text));
    let fix = "write a unit quaternion; `0 0 0 1` is no rotation";
    let rotation = UnitQuaternion::try_new(Quaternion::from(xyzw), 1e-9)
        .ok_or_else(|| origin.fault(format!("{subject} is zero"), fix))?;
    if (xyzw.norm() - 1.0).abs() > ROUNDING {
        let message = format!("{subject} has length {:.4}, and is scaled to 1", xyzw.norm());
        cleaner.notes.warn(origin.fault(message, fix));
    }
    origin.set("rpy", numbers::spell(&numbers::rpy_of(&rotation)));
    Ok(())
}

fn products_of_inertia(cleaner: &mut Cleaner<'_>, inertia: &mut Element) {
    let absent: Vec<&str> =
        ["ixy", "ixz", "iyz"].into_iter().filter(|name| inertia.get(name).is_none()).collect();
    if !absent.is_empty() {
        let (owner, names) = (&cleaner.owner, absent.join(", "));
        cleaner.notes.warn(inertia.fault(
            format!("<inertia> of {owner} lacks {names}: read as 0, but other importers refuse it"),
            "give all six of ixx, ixy, ixz, iyy, iyz and izz",
        ));
    }
    absent.into_iter().for_each(|name| inertia.set(name, "0"));
}

fn geometry(cleaner: &Cleaner<'_>, geometry: &mut Element) -> Result<(), Diagnostic> {
    geometry.children.retain(|child| GEOMETRY.child(&child.name).is_some());
    if geometry.children.len() == 1 {
        return Ok(());
    }
    Err(geometry.fault(
        format!("<geometry> of {} holds {} known shapes", cleaner.owner, geometry.children.len()),
        "give it one <box>, <cylinder>, <capsule>, <sphere> or <mesh>",
    ))
}

/// urdf-rs refuses `<visual>`s that an `<inertial>` stands between.
fn link(link: &mut Element) {
    link.children.sort_by_key(|child| child.name != "inertial");
}

fn joint(cleaner: &mut Cleaner<'_>, joint: &mut Element) -> Result<(), Diagnostic> {
    let kind = joint_type(cleaner, joint)?;
    joint.set("type", kind);
    require(cleaner, joint, &["parent", "child"])?;
    if !matches!(kind, "fixed" | "floating") {
        axis(cleaner, joint)?;
    }
    limit(cleaner, joint, matches!(kind, "revolute" | "prismatic"));
    Ok(())
}

fn joint_type(cleaner: &mut Cleaner<'_>, joint: &Element) -> Result<&'static str, Diagnostic> {
    const SUPPORTED: [&str; 5] = ["revolute", "continuous", "prismatic", "fixed", "floating"];
    let typed = joint.get("type").unwrap_or_default();
    let said = format!("{} has the type {}", cleaner.owner, quoted(typed));
    let lowercase = typed.trim().to_lowercase();
    if let Some(kind) = SUPPORTED.into_iter().find(|&kind| kind == lowercase) {
        if kind != typed {
            let message = format!("{said}, which other importers refuse");
            cleaner.notes.warn(joint.fault(message, format!("write `{kind}`, as it is read here")));
        }
        return Ok(kind);
    }
    let fix = match lowercase.as_str() {
        "planar" => {
            "use two prismatic joints and a continuous one, with empty links between".into()
        }
        "spherical" | "ball" => "use three continuous joints, with empty links between".into(),
        _ => match nearest(&lowercase, SUPPORTED) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!("use one of {}", SUPPORTED.join(", ")),
        },
    };
    Err(joint.fault(format!("{said}, which is not supported"), fix))
}

fn axis(cleaner: &mut Cleaner<'_>, joint: &Element) -> Result<(), Diagnostic> {
    let Some(axis) = joint.child("axis") else { return Ok(()) };
    let direction = Vector3::from_iterator(numbers::cleaned(axis.get("xyz").unwrap_or_default()));
    let (owner, length) = (&cleaner.owner, direction.norm());
    if length < 1e-12 {
        let message = format!("the axis of {owner} is zero, so it has no direction");
        return Err(axis.fault(message, "give a unit vector, such as `0 0 1`"));
    }
    let note = axis.fault(
        format!(
            "the axis of {owner} has length {}: it is scaled to 1 here, \
             but an engine that does not scale it moves the joint wrongly",
            length as f32
        ),
        format!("write `{}`", numbers::spell((direction / length).as_slice())),
    );
    match (length - 1.0).abs() {
        ..1e-6 => {}
        ..ROUNDING => cleaner.notes.remark(note),
        _ => cleaner.notes.warn(note),
    }
    Ok(())
}

/// Fills in what importers insist on, with bounds that bind nothing.
fn limit(cleaner: &mut Cleaner<'_>, joint: &mut Element, has_range: bool) {
    let absent = joint.child("limit").is_none();
    if absent && !has_range {
        return;
    }
    let owner = &cleaner.owner;
    let limit = joint.child_or_new("limit");
    if absent {
        cleaner.notes.warn(limit.fault(
            format!("{owner} has no <limit>: read as unlimited, but other importers refuse it"),
            "add <limit lower upper effort velocity>, or make a hinge `continuous`",
        ));
    }
    let open_range = has_range && (absent || cleaner.minor_version >= 2);
    let range = [("lower", -UNLIMITED), ("upper", UNLIMITED)].into_iter().filter(|_| open_range);
    for (name, bound) in range.chain([("effort", UNLIMITED), ("velocity", UNLIMITED)]) {
        if limit.get(name).is_none() {
            limit.set(name, numbers::spell(&[bound]));
        }
    }
    for name in ["effort", "velocity"] {
        if limit.get(name).is_some_and(|value| value.starts_with('-')) {
            limit.set(name, numbers::spell(&[UNLIMITED]));
            cleaner.notes.remark(limit.fault(
                format!("the {name} limit of {owner} is negative: read as none, but some importers refuse it"),
                format!("give the joint's real `{name}`"),
            ));
        }
    }
    let [lower, upper] = ["lower", "upper"]
        .map(|name| limit.get(name).and_then(|text| text.parse().ok()).unwrap_or(0.0));
    if has_range && lower >= upper {
        cleaner.notes.remark(limit.fault(
            format!(
                "the limits of {owner}, {lower} to {upper}, leave it no room: \
                 some engines lock such a joint and others free it"
            ),
            "give a `lower` below `upper`, or make a hinge `continuous`",
        ));
    }
}
