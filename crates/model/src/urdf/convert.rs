//! From a cleaned file, through urdf-rs, to a mechanism's parts.

use std::path::Path;
use std::sync::Arc;

use nalgebra::{Isometry3, Matrix3, UnitQuaternion, UnitVector3, Vector3};

use super::{clean, contact, declarations, grammar, tree};
use crate::mechanism::{Builder, Joint, JointType, Link, Source};
use crate::numbers::UNLIMITED;
use crate::xml::Element;
use crate::{Diagnostic, Geometry, Inertial, Shape, ShapeRole};

/// The values come from urdf-rs. The elements add the lines, and tell absent from zero.
pub(super) fn parts(
    root: &Element,
    path: &Path,
    floating_base: bool,
) -> Result<Builder, Diagnostic> {
    let links: Vec<&Element> = root.children_named("link").collect();
    let joints: Vec<&Element> = root.children_named("joint").collect();
    let places = tree::arrange(&links, &joints)?;
    let text = clean::without_extensions(root, &grammar::ROBOT).to_document();
    let parsed = urdf_rs::read_from_string(&text).map_err(|error| {
        root.fault(format!("urdf-rs refuses the file: {error}"), "compare it with the URDF format")
    })?;
    let file = Some(Arc::<Path>::from(path));
    let source = |element: &Element| Source { file: file.clone(), line: element.line };
    let link = |at: usize| Link { source: source(links[at]), ..link(&parsed.links[at], links[at]) };
    let mut parts = Builder::new(&parsed.name, link(places[0].link));
    for (child, (at, parent)) in places.iter().filter_map(|at| Some((at.link, at.carrier?))) {
        let joint = joint(&parsed.joints[at], joints[at], parent);
        parts.attach(Joint { source: source(joints[at]), ..joint }, link(child));
    }
    parts.floating_base = floating_base;
    parts.declarations = declarations::read(root, &parts);
    contact::read(root, &mut parts);
    Ok(parts)
}

fn pose(origin: &urdf_rs::Pose) -> Isometry3<f64> {
    let [roll, pitch, yaw] = *origin.rpy;
    Isometry3::from_parts(origin.xyz.0.into(), UnitQuaternion::from_euler_angles(roll, pitch, yaw))
}

fn link(link: &urdf_rs::Link, element: &Element) -> Link {
    let urdf_rs::Inertia { ixx, ixy, ixz, iyy, iyz, izz } = link.inertial.inertia;
    let collisions =
        link.collision.iter().map(|it| shape(ShapeRole::Collision, &it.origin, &it.geometry));
    let visuals = link.visual.iter().map(|it| shape(ShapeRole::Visual, &it.origin, &it.geometry));
    Link {
        name: link.name.clone(),
        inertial: element.child("inertial").map(|_| Inertial {
            mass: link.inertial.mass.value,
            link_from_inertial: pose(&link.inertial.origin),
            tensor: Matrix3::new(ixx, ixy, ixz, ixy, iyy, iyz, ixz, iyz, izz),
        }),
        shapes: collisions.chain(visuals).collect(),
        ..Link::default()
    }
}

fn shape(role: ShapeRole, origin: &urdf_rs::Pose, geometry: &urdf_rs::Geometry) -> Shape {
    let geometry = match *geometry {
        urdf_rs::Geometry::Box { size } => Geometry::Box { size: size.0.into() },
        urdf_rs::Geometry::Cylinder { radius, length } => Geometry::Cylinder { radius, length },
        urdf_rs::Geometry::Capsule { radius, length } => Geometry::Capsule { radius, length },
        urdf_rs::Geometry::Sphere { radius } => Geometry::Sphere { radius },
        urdf_rs::Geometry::Mesh { ref filename, scale } => Geometry::Mesh {
            filename: filename.clone(),
            scale: scale.map_or([1.0; 3], |scale| scale.0).into(),
        },
    };
    Shape { role, link_from_shape: pose(origin), geometry }
}

fn joint(joint: &urdf_rs::Joint, element: &Element, parent: usize) -> Joint {
    let kind = match joint.joint_type {
        urdf_rs::JointType::Revolute => JointType::Revolute,
        urdf_rs::JointType::Continuous => JointType::Continuous,
        urdf_rs::JointType::Prismatic => JointType::Prismatic,
        // Cleaning has refused every other type.
        _ => JointType::Fixed,
    };
    let (axis, axis_length) = UnitVector3::try_new_and_get(joint.axis.xyz.0.into(), 0.0)
        .unwrap_or((Vector3::x_axis(), 1.0));
    let dynamics = joint.dynamics.clone().unwrap_or_default();
    let declares = |name| element.child("limit").is_some_and(|limit| limit.get(name).is_some());
    let cap = |name, value| (declares(name) && (0.0..UNLIMITED).contains(&value)).then_some(value);
    let range = [joint.limit.lower, joint.limit.upper]
        .map(|bound| if bound.abs() < UNLIMITED { bound } else { bound * f64::INFINITY });
    let has_range = matches!(kind, JointType::Revolute | JointType::Prismatic)
        && (declares("lower") || declares("upper"))
        && range.iter().any(|bound| bound.is_finite());
    Joint {
        axis_length,
        damping: dynamics.damping,
        friction: dynamics.friction,
        position_limits: has_range.then_some(range),
        effort_limit: cap("effort", joint.limit.effort),
        velocity_limit: cap("velocity", joint.limit.velocity),

        parent_from_joint: pose(&joint.origin),
        ..Joint::new(&joint.name, kind, parent, axis)
    }
}
