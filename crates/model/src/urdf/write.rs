//! From a mechanism's parts to URDF.

use nalgebra::Isometry3;

use crate::mechanism::{Builder, Declared, Joint, JointType, Link};
use crate::numbers::{UNLIMITED, rpy_of, spell};
use crate::xml::Element;
use crate::{Geometry, Inertial, Shape, ShapeRole};

pub(super) fn robot(robot: &Builder) -> Element {
    let joints = robot.joints().iter().zip(robot.links().iter().skip(1));
    Element::new("robot")
        .with("name", if robot.name.is_empty() { "robot" } else { &robot.name })
        .holding(robot.links().iter().map(link))
        .holding(joints.enumerate().map(|(index, (it, child))| {
            joint(it, &robot.links()[it.parent], child).holding(mimic(robot, index))
        }))
}

/// The coupling in force, or else the one that is declared.
fn mimic(robot: &Builder, joint: usize) -> Option<Element> {
    let in_force = robot.joints()[joint]
        .coupling
        .map(|it| (&robot.joints()[it.leader].name, it.multiplier, it.offset));
    let declared = robot.declarations.iter().find_map(|it| match &it.declared {
        Declared::Mimic { leader, multiplier, offset } if it.part == joint => {
            Some((leader, *multiplier, *offset))
        }
        _ => None,
    });
    let (leader, multiplier, offset) = in_force.or(declared)?;
    Some(numeric("mimic", [("multiplier", multiplier), ("offset", offset)]).with("joint", leader))
}

fn numeric<const N: usize>(name: &str, attributes: [(&str, f64); N]) -> Element {
    let add = |element: Element, (name, value)| element.with(name, spell(&[value]));
    attributes.into_iter().fold(Element::new(name), add)
}

fn origin(pose: &Isometry3<f64>) -> Element {
    Element::new("origin")
        .with("xyz", spell(pose.translation.vector.as_slice()))
        .with("rpy", spell(&rpy_of(&pose.rotation)))
}

fn link(link: &Link) -> Element {
    Element::new("link")
        .with("name", &link.name)
        .holding(link.inertial.as_ref().map(inertial))
        .holding(link.shapes.iter().map(shape))
}

fn inertial(inertial: &Inertial) -> Element {
    let entries = [("ixx", 0), ("ixy", 3), ("ixz", 6), ("iyy", 4), ("iyz", 7), ("izz", 8)];
    Element::new("inertial").holding([
        origin(&inertial.link_from_inertial),
        numeric("mass", [("value", inertial.mass)]),
        numeric("inertia", entries.map(|(name, index)| (name, inertial.tensor[index]))),
    ])
}

fn shape(shape: &Shape) -> Element {
    let rod = |name, radius, length| numeric(name, [("radius", radius), ("length", length)]);
    let geometry = match &shape.geometry {
        Geometry::Box { size } => Element::new("box").with("size", spell(size.as_slice())),
        Geometry::Cylinder { radius, length } => rod("cylinder", *radius, *length),
        Geometry::Capsule { radius, length } => rod("capsule", *radius, *length),
        Geometry::Sphere { radius } => numeric("sphere", [("radius", *radius)]),
        Geometry::Mesh { filename, scale } => {
            Element::new("mesh").with("filename", filename).with("scale", spell(scale.as_slice()))
        }
    };
    Element::new(if shape.role == ShapeRole::Collision { "collision" } else { "visual" })
        .holding([origin(&shape.link_from_shape), Element::new("geometry").holding([geometry])])
}

fn joint(joint: &Joint, parent: &Link, child: &Link) -> Element {
    let kind = match joint.kind {
        JointType::Revolute => "revolute",
        JointType::Continuous => "continuous",
        JointType::Prismatic => "prismatic",
        JointType::Fixed => "fixed",
    };
    let resists = joint.damping != 0.0 || joint.friction != 0.0;
    let dynamics = [("damping", joint.damping), ("friction", joint.friction)];
    Element::new("joint")
        .with("name", &joint.name)
        .with("type", kind)
        .holding([
            Element::new("parent").with("link", &parent.name),
            Element::new("child").with("link", &child.name),
            origin(&joint.parent_from_joint),
            Element::new("axis").with("xyz", spell(joint.axis.as_slice())),
        ])
        .holding(limit(joint))
        .holding(resists.then(|| numeric("dynamics", dynamics)))
}

fn limit(joint: &Joint) -> Option<Element> {
    let [effort, velocity] = [("effort", joint.effort_limit), ("velocity", joint.velocity_limit)]
        .map(|(name, cap)| (name, cap.unwrap_or(UNLIMITED).min(UNLIMITED)));
    if matches!(joint.kind, JointType::Revolute | JointType::Prismatic) {
        let range = joint.position_limits.unwrap_or([-UNLIMITED, UNLIMITED]);
        let [lower, upper] = range.map(|bound| bound.clamp(-UNLIMITED, UNLIMITED));
        return Some(numeric("limit", [("lower", lower), ("upper", upper), effort, velocity]));
    }
    joint.effort_limit.or(joint.velocity_limit).map(|_| numeric("limit", [effort, velocity]))
}
