//! `<joint>`: its kind, its axis, and what acts on it.

use nalgebra::{Isometry3, UnitVector3, Vector3};

use super::frames::{Member, Model};
use super::values::{attribute, bound, invalid, number, numbers, size, vector};
use crate::diagnostic::quoted;
use crate::mechanism::{Declaration, Declared, Joint, JointType};
use crate::xml::Element;
use crate::{Diagnostic, did_you_mean};

const KINDS: [(&str, JointType); 4] = [
    ("revolute", JointType::Revolute),
    ("continuous", JointType::Continuous),
    ("prismatic", JointType::Prismatic),
    ("fixed", JointType::Fixed),
];

/// The kinds that are beyond us, each with the way on.
const REFUSED: [(&str, &str); 5] = [
    ("ball", "replace it by three revolute joints"),
    ("universal", "replace it by two revolute joints"),
    ("revolute2", "replace it by two revolute joints"),
    ("screw", "replace it by a revolute joint, and a prismatic one with <mimic>"),
    ("gearbox", "remove it, and give the driven joint a <mimic>"),
];

/// With its axis in the axes of `model_from_child`, and with no parent or pose yet.
pub(super) fn read(
    model: &Model<'_>,
    member: &Member<'_>,
    model_from_child: &Isometry3<f64>,
) -> Result<Joint, Diagnostic> {
    let (element, empty) = (member.element, Element::default());
    let mut joint = Joint::new(&member.name, kind(member)?, 0, Vector3::z_axis());
    joint.source = element.source();
    if !joint.moves() {
        return Ok(joint);
    }
    let axis = element.child("axis").unwrap_or(&empty);
    let direction = vector(axis, "xyz")?.unwrap_or(Vector3::z());
    let xyz = axis.child("xyz").unwrap_or(&empty);
    let model_from_axes = match attribute(xyz, "expressed_in") {
        Some(frame) => model.pose_of(&member.scope, frame, xyz)?,
        None => member.model_from_frame,
    };
    let in_child = model_from_child.rotation.inverse() * model_from_axes.rotation * direction;
    joint.axis = UnitVector3::try_new(in_child, 1e-6)
        .ok_or_else(|| invalid(xyz, "give it a direction, such as `0 0 1`"))?;
    joint.axis_length = direction.norm();
    joint.initial_position = number(axis, "initial_position")?.unwrap_or(0.0);

    let dynamics = axis.child("dynamics").unwrap_or(&empty);
    joint.damping = size(dynamics, "damping")?.unwrap_or(0.0);
    joint.friction = size(dynamics, "friction")?.unwrap_or(0.0);
    joint.stiffness = size(dynamics, "spring_stiffness")?.unwrap_or(0.0);
    let rest = number(dynamics, "spring_reference")?;
    joint.spring_position = rest.filter(|_| joint.stiffness != 0.0).unwrap_or(0.0);

    let limit = axis.child("limit").unwrap_or(&empty);
    let (lower, upper) = (bound(limit, "lower")?, bound(limit, "upper")?);
    if joint.kind != JointType::Continuous && lower.or(upper).is_some() {
        joint.position_limits =
            Some([lower.unwrap_or(-f64::INFINITY), upper.unwrap_or(f64::INFINITY)]);
    }
    // A negative one stands for none.
    joint.effort_limit = bound(limit, "effort")?.filter(|&it| it >= 0.0);
    joint.velocity_limit = bound(limit, "velocity")?.filter(|&it| it >= 0.0);
    joint.effort_clamp = joint.effort_limit;

    // Drake gives no actuator, and so no rotor, to a joint that may exert no effort.
    let rotor = size(element, "drake:rotor_inertia")?.filter(|_| joint.effort_limit != Some(0.0));
    joint.armature =
        rotor.unwrap_or(0.0) * number(element, "drake:gear_ratio")?.unwrap_or(1.0).powi(2);
    Ok(joint)
}

fn kind(joint: &Member<'_>) -> Result<JointType, Diagnostic> {
    let (typed, name) = (attribute(joint.element, "type").unwrap_or_default(), quoted(&joint.name));
    let lower = typed.to_lowercase();
    if let Some((_, fix)) = REFUSED.iter().find(|it| it.0 == lower) {
        let message = format!("joint {name} is a {lower} joint, which is not supported");
        return Err(joint.element.fault(message, *fix));
    }
    KINDS.iter().find(|it| it.0 == lower).map(|it| it.1).ok_or_else(|| {
        let guess = did_you_mean(typed, KINDS.map(|it| it.0));
        let message = format!("joint {name} cannot have the type {}", quoted(typed));
        joint.element.fault(message, guess + "write revolute, continuous, prismatic or fixed")
    })
}

/// Its `<mimic>`, or Drake's own form of that, for the joint of this index.
pub(super) fn mimic(joint: &Member<'_>, part: usize) -> Result<Option<Declaration>, Diagnostic> {
    let own = joint.element.child("axis").and_then(|axis| axis.child("mimic"));
    let Some(mimic) = own.or(joint.element.child("drake:mimic")) else { return Ok(None) };
    let value = |name: &str| match attribute(mimic, name) {
        Some(text) => {
            let element = Element { name: name.into(), text: text.into(), ..mimic.clone() };
            numbers(&element).map(|[value]| Some(value))
        }
        None => number(mimic, name),
    };
    let multiplier = value("multiplier")?.unwrap_or(1.0);
    let offset = value("offset")?.unwrap_or(0.0) - multiplier * value("reference")?.unwrap_or(0.0);
    let leader = format!("{}{}", joint.scope, attribute(mimic, "joint").unwrap_or_default());
    let declared = Declared::Mimic { leader, multiplier, offset };
    Ok(Some(Declaration { declared, part, source: mimic.source() }))
}
