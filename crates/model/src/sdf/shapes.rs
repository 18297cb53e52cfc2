//! `<collision>` and `<visual>`: their forms, and the solids that automatic inertia makes of them.

use std::f64::consts::PI;

use nalgebra::{Isometry3, Matrix3, Vector3};

use super::frames::{Member, Model};
use super::values::{number, pose, relative_to, vector};
use crate::xml::Element;
use crate::{Diagnostic, Geometry, MassProperties, Shape, ShapeRole};

/// A link's shapes. One that cannot be read is left out, since it has no part in the motion.
pub(super) fn of_link(model: &Model<'_>, link: &Member<'_>) -> Vec<Shape> {
    let shape = |element: &Element| {
        let role = match element.name.as_str() {
            "collision" => ShapeRole::Collision,
            "visual" => ShapeRole::Visual,
            _ => return None,
        };
        let link_from_shape = link_from_shape(model, link, element).ok()?;
        Some(Shape { role, link_from_shape, geometry: geometry(form(element)?).ok()?? })
    };
    link.element.children.iter().filter_map(shape).collect()
}

/// A collision as a solid with a density of 1, in its link's frame. `None` if it is no primitive.
pub(super) fn solid(
    model: &Model<'_>,
    link: &Member<'_>,
    collision: &Element,
) -> Result<Option<MassProperties>, Diagnostic> {
    let Some(form) = form(collision) else { return Ok(None) };
    let Some(geometry) = geometry(form)? else { return Ok(None) };
    let Some(size) = geometry.bounds() else { return Ok(None) };
    if size.min() <= 0.0 {
        let message = format!("this <{}> has no volume to take an inertia from", form.name);
        return Err(form.fault(message, "give it sizes above zero"));
    }
    let centred = match form.name.as_str() {
        "ellipsoid" => Some(MassProperties::of_ellipsoid(&(size / 2.0))),
        "cone" => Some(cone(size.x / 2.0, size.z)),
        _ => Shape { role: ShapeRole::Collision, link_from_shape: Isometry3::identity(), geometry }
            .solid(1.0),
    };
    let link_from_shape = link_from_shape(model, link, collision)?;
    Ok(centred.map(|centred| centred.transformed(&link_from_shape)))
}

/// Its frame is half way up, and its tip points along z.
fn cone(radius: f64, length: f64) -> MassProperties {
    let mass = PI * radius * radius * length / 3.0;
    let across = 3.0 / 20.0 * radius * radius + 3.0 / 80.0 * length * length;
    let moments = mass * Vector3::new(across, across, 0.3 * radius * radius);
    let center_of_mass = Vector3::new(0.0, 0.0, -length / 4.0);
    MassProperties { mass, center_of_mass, inertia: Matrix3::from_diagonal(&moments) }
}

fn link_from_shape(
    model: &Model<'_>,
    link: &Member<'_>,
    shape: &Element,
) -> Result<Isometry3<f64>, Diagnostic> {
    let Some(frame) = relative_to(shape) else { return pose(shape) };
    Ok(link.model_from_frame.inverse() * model.pose_of(&link.scope, frame, shape)? * pose(shape)?)
}

fn form(shape: &Element) -> Option<&Element> {
    shape.child("geometry")?.children.first()
}

/// An ellipsoid is the box around it, and a cone the cylinder. The defaults are SDFormat's.
fn geometry(form: &Element) -> Result<Option<Geometry>, Diagnostic> {
    let three = |name| Ok(vector(form, name)?.unwrap_or(Vector3::repeat(1.0)));
    let (radius, length) = (number(form, "radius")?, number(form, "length")?.unwrap_or(1.0));
    Ok(Some(match form.name.as_str() {
        "box" => Geometry::Box { size: three("size")? },
        "ellipsoid" => Geometry::Box { size: 2.0 * three("radii")? },
        "sphere" => Geometry::Sphere { radius: radius.unwrap_or(1.0) },
        "cylinder" | "cone" => Geometry::Cylinder { radius: radius.unwrap_or(1.0), length },
        "capsule" => Geometry::Capsule { radius: radius.unwrap_or(0.5), length },
        "mesh" if let Some(uri) = form.child("uri") => {
            Geometry::Mesh { filename: uri.text.clone(), scale: three("scale")? }
        }
        _ => return Ok(None),
    }))
}
