//! The inertia that an importer could compute from a link's collision shapes.

use std::f64::consts::PI;

use model::{Geometry, Link, MassProperties, Shape, ShapeRole};
use nalgebra::{Isometry3, Matrix3, Vector3};

fn collisions(link: &Link) -> impl Iterator<Item = &Shape> {
    link.shapes.iter().filter(|shape| shape.role == ShapeRole::Collision)
}

/// The collision shapes as solids of a density, in the link's frame. `None` if one is a mesh.
pub(super) fn solid(link: &Link, density: f64) -> Option<MassProperties> {
    collisions(link).try_fold(MassProperties::default(), |sum, shape| {
        let (volume, moments) = volume_and_moments(&shape.geometry)?;
        let inertia = Matrix3::from_diagonal(&(density * moments));
        let part =
            MassProperties { mass: density * volume, center_of_mass: Vector3::zeros(), inertia };
        Some(sum.welded_to(&part.transformed(&shape.link_from_shape)))
    })
}

/// At unit density.
fn volume_and_moments(geometry: &Geometry) -> Option<(f64, Vector3<f64>)> {
    let round = |radius: f64, length: f64, capped: bool| {
        let tube = PI * radius * radius * length;
        let ball = if capped { 4.0 / 3.0 * PI * radius.powi(3) } else { 0.0 };
        let along = (tube / 2.0 + 0.4 * ball) * radius * radius;
        let across = tube * (3.0 * radius * radius + length * length) / 12.0
            + ball * (0.4 * radius * radius + length * length / 4.0 + 0.375 * length * radius);
        (tube + ball, Vector3::new(across, across, along))
    };
    match *geometry {
        Geometry::Box { size } => Some((size.product(), box_moments(size.product(), &size))),
        Geometry::Cylinder { radius, length } => Some(round(radius, length, false)),
        Geometry::Capsule { radius, length } => Some(round(radius, length, true)),
        Geometry::Sphere { radius } => Some(round(radius, 0.0, true)),
        Geometry::Mesh { .. } => None,
    }
}

fn box_moments(mass: f64, size: &Vector3<f64>) -> Vector3<f64> {
    size.map(|side| mass * (size.norm_squared() - side * side) / 12.0)
}

/// The tensor of a mass that fills the box around the collision shapes, in the inertial frame.
/// `None` if there is no shape, or one is a mesh.
pub(super) fn bounding_box_tensor(
    link: &Link,
    mass: f64,
    link_from_inertial: &Isometry3<f64>,
    margin: f64,
) -> Option<Matrix3<f64>> {
    let mut bounds: Option<(Vector3<f64>, Vector3<f64>)> = None;
    for shape in collisions(link) {
        let half = match shape.geometry {
            Geometry::Box { size } => size / 2.0,
            Geometry::Cylinder { radius, length } => Vector3::new(radius, radius, length / 2.0),
            Geometry::Capsule { radius, length } => {
                Vector3::new(radius, radius, length / 2.0 + radius)
            }
            Geometry::Sphere { radius } => Vector3::repeat(radius),
            Geometry::Mesh { .. } => return None,
        };
        let pose = link_from_inertial.inv_mul(&shape.link_from_shape);
        let reach = pose.rotation.to_rotation_matrix().matrix().abs() * half;
        let (low, high) = (pose.translation.vector - reach, pose.translation.vector + reach);
        bounds = Some(bounds.map_or((low, high), |old| (old.0.inf(&low), old.1.sup(&high))));
    }
    let (low, high) = bounds?;
    Some(Matrix3::from_diagonal(&box_moments(mass, &(high - low).add_scalar(2.0 * margin))))
}

/// A tensor's principal axes, as columns, and its moments about them.
pub(super) fn principal(tensor: &Matrix3<f64>) -> (Matrix3<f64>, Vector3<f64>) {
    let diagonal = *tensor == Matrix3::from_diagonal(&tensor.diagonal());
    match (!diagonal).then(|| tensor.try_symmetric_eigen(f64::EPSILON, 100)).flatten() {
        Some(eigen) => (eigen.eigenvectors, eigen.eigenvalues),
        None => (Matrix3::identity(), tensor.diagonal()),
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    #[test]
    fn round_shapes_have_their_textbook_moments() {
        let moments =
            |geometry| volume_and_moments(&geometry).map(|(volume, moments)| moments / volume);
        let sphere = moments(Geometry::Sphere { radius: 2.0 });
        assert_relative_eq!(sphere.unwrap(), Vector3::repeat(1.6));
        let rod = moments(Geometry::Cylinder { radius: 0.01, length: 0.5 }).unwrap();
        assert_relative_eq!(rod, Vector3::new(0.020858333333333336, 0.020858333333333336, 5e-5));
        // By direct integration, for a radius of 1 and a length of 2.
        let capsule = moments(Geometry::Capsule { radius: 1.0, length: 2.0 }).unwrap();
        assert_relative_eq!(capsule, Vector3::new(1.21, 1.21, 0.46), epsilon = 1e-14);
    }
}
