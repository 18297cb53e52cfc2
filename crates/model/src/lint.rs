//! What is wrong or doubtful in a robot file, as far as shows without simulating it.

use nalgebra::{Matrix3, Vector3};

use crate::diagnostic::quoted;
use crate::urdf::principal_moments;
use crate::{
    Body, BodyTree, Diagnostic, Geometry, Inertial, Link, MassProperties, Motion, Robot, Shape,
    ShapeRole, Urdf,
};

/// How many times larger or smaller than its solid shape's an inertia may be. A thin shell has
/// at most 3 times as much, and a motor in a light housing several times less.
const SHAPE_RATIO: f64 = 10.0;

/// How many times its own mass a moving body may carry.
const MASS_RATIO: f64 = 1000.0;

/// Everything that is doubtful in a robot file, by line: its warnings and remarks, and faults of
/// its masses and inertias. A good file gives nothing.
pub fn lint(urdf: &Urdf) -> Vec<Diagnostic> {
    let robot = &urdf.robot;
    let tree = BodyTree::from(robot);
    let carried = carried_masses(&tree);
    let mut found = Vec::new();
    for (index, body) in tree.bodies.iter().enumerate() {
        // With no joint, the root can only be meant as a free body.
        let moves = index > 0 || tree.joints.is_empty();
        let links = body.links.iter().map(|&(link, _)| &robot.links[link]);
        let whole = moves.then(|| body_fault(robot, &tree, index, carried[index])).flatten();
        let explained = usize::from(whole.is_some() && body.mass_properties.mass == 0.0);
        found.extend(whole);
        found.extend(links.skip(explained).filter_map(|link| link_fault(link, body, moves)));
    }
    let mut all: Vec<Diagnostic> = urdf.warnings.iter().chain(&urdf.remarks).cloned().collect();
    all.extend(found.into_iter().map(|fault| fault.in_file(&urdf.path)));
    all.sort_by_key(|fault| fault.line.unwrap_or(u32::MAX));
    all
}

/// For each body, the mass of all the bodies beyond it.
fn carried_masses(tree: &BodyTree) -> Vec<f64> {
    let mut carried = vec![0.0; tree.bodies.len()];
    for (index, joint) in tree.joints.iter().enumerate().rev() {
        carried[joint.parent] += carried[index + 1] + tree.bodies[index + 1].mass_properties.mass;
    }
    carried
}

fn about(link: &Link, what: &str, fix: &str) -> Diagnostic {
    Diagnostic::new(format!("link {} {what}", quoted(&link.name)), fix).at_line(link.line)
}

/// A fault of a moving body as a whole, placed on its first link.
fn body_fault(robot: &Robot, tree: &BodyTree, index: usize, carried: f64) -> Option<Diagnostic> {
    let body = &tree.bodies[index];
    let link = &robot.links[body.links[0].0];
    let MassProperties { mass, inertia, .. } = body.mass_properties;
    let slides = index > 0 && tree.joints[index - 1].motion == Motion::Slide;
    if mass == 0.0 {
        let lacks = if link.inertial.is_some() { "zero mass" } else { "no <inertial>" };
        let why = if carried == 0.0 {
            "nothing resists its motion, so its acceleration has no value"
        } else {
            "some engines refuse a massless link between joints, and others give it a mass"
        };
        let what = format!("moves but has {lacks}: {why}");
        Some(about(link, &what, "give it an <inertial> with its mass and inertia"))
    } else if inertia == Matrix3::zeros() && !slides {
        let what = "has mass but zero inertia: some engines refuse a point mass, \
                    and others lock its rotation or make up an inertia";
        Some(about(link, what, "give it the inertia of its shape, however small"))
    } else if carried > MASS_RATIO * mass {
        let what = format!(
            "has a mass of {mass:.3e} kg and carries {:.0} times as much: \
             at such a mass ratio iterative solvers let joints stretch and shake",
            carried / mass
        );
        Some(about(link, &what, "check that each mass is in kg, or make this link heavier"))
    } else {
        None
    }
}

fn link_fault(link: &Link, body: &Body, moves: bool) -> Option<Diagnostic> {
    let Some(inertial) = &link.inertial else {
        let is_solid = link.shapes.iter().any(|shape| shape.role == ShapeRole::Collision);
        let what = "has a collision shape but no <inertial>: it is massless by the file, \
                    but some engines give it a mass of their own";
        return (moves && is_solid).then(|| about(link, what, "give it an <inertial>"));
    };
    if !moves && body.mass_properties.mass == 0.0 {
        return None;
    }
    if inertial.mass == 0.0 && inertial.tensor != Matrix3::zeros() {
        let what = "has inertia but zero mass, as no body can: some engines drop that inertia \
                    and others keep it";
        return Some(about(link, what, "give it a mass, or remove its <inertial>"));
    }
    let ratio = ratio_to_shape(link, inertial)?;
    let (factor, than) = if ratio > 1.0 { (ratio, "larger") } else { (ratio.recip(), "smaller") };
    let what = format!(
        "has an inertia {factor:.0} times {than} than that of its shape as a solid of its mass: \
         it will not turn as it looks, and engines that compute inertia from the shape will differ"
    );
    let fix = "check that the inertia is in kg·m², about the centre of mass, and no placeholder";
    (factor > SHAPE_RATIO).then(|| about(link, &what, fix))
}

/// A link's largest principal moment over that of its shapes, in whichever role comes nearer.
///
/// A mesh may be the link's real form, so there is no ratio for a link whose collisions have one.
fn ratio_to_shape(link: &Link, inertial: &Inertial) -> Option<f64> {
    let declared = principal_moments(&inertial.tensor)[2];
    let of_role = |role| link.shapes.iter().filter(move |shape| shape.role == role);
    let ratio = |role| {
        let solids: Option<Vec<MassProperties>> = of_role(role).map(solid).collect();
        let whole = solids?.into_iter().reduce(|whole, part| whole.welded_to(&part))?;
        let ratio = declared * whole.mass / (principal_moments(&whole.inertia)[2] * inertial.mass);
        (ratio.is_finite() && ratio > 0.0).then_some(ratio)
    };
    let by_collisions = ratio(ShapeRole::Collision);
    if by_collisions.is_none() && of_role(ShapeRole::Collision).next().is_some() {
        return None;
    }
    let ratios = by_collisions.into_iter().chain(ratio(ShapeRole::Visual));
    ratios.min_by(|a, b| a.ln().abs().total_cmp(&b.ln().abs()))
}

/// A primitive shape of unit density, in its link's frame.
fn solid(shape: &Shape) -> Option<MassProperties> {
    use std::f64::consts::PI;
    // The volume, and the mean square of each coordinate over it.
    let rod = |radius: f64, length: f64| {
        let across = radius.powi(2) / 4.0;
        (PI * radius.powi(2) * length, Vector3::new(across, across, length.powi(2) / 12.0))
    };
    let (volume, spread) = match shape.geometry {
        Geometry::Box { size } => (size.product().abs(), size.component_mul(&size) / 12.0),
        Geometry::Cylinder { radius, length } => rod(radius, length),
        // The cylinder of the same volume is near enough for a factor of ten.
        Geometry::Capsule { radius, length } => rod(radius, length + 4.0 / 3.0 * radius),
        Geometry::Sphere { radius } => {
            (4.0 / 3.0 * PI * radius.powi(3), Vector3::repeat(radius.powi(2) / 5.0))
        }
        Geometry::Mesh { .. } => return None,
    };
    let inertia = Matrix3::from_diagonal(&spread.map(|own| volume * (spread.sum() - own)));
    let centred = MassProperties { mass: volume, center_of_mass: Vector3::zeros(), inertia };
    Some(centred.transformed(&shape.link_from_shape))
}
