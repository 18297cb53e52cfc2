//! The inertia that an importer could compute from a link's collision shapes.

use model::ShapeRole;
use model::mechanism::Link;
use nalgebra::{Isometry3, Matrix3, Vector3};

/// The tensor of a mass that fills the box around the collision shapes, in the inertial frame.
/// `None` if there is no shape, or one is a mesh.
pub(super) fn bounding_box_tensor(
    link: &Link,
    mass: f64,
    link_from_inertial: &Isometry3<f64>,
    margin: f64,
) -> Option<Matrix3<f64>> {
    let mut bounds: Option<(Vector3<f64>, Vector3<f64>)> = None;
    for shape in link.shapes_for(ShapeRole::Collision) {
        let half = shape.geometry.bounds()? / 2.0;
        let pose = link_from_inertial.inv_mul(&shape.link_from_shape);
        let reach = pose.rotation.to_rotation_matrix().matrix().abs() * half;
        let (low, high) = (pose.translation.vector - reach, pose.translation.vector + reach);
        bounds = Some(bounds.map_or((low, high), |old| (old.0.inf(&low), old.1.sup(&high))));
    }
    let (low, high) = bounds?;
    let size = (high - low).add_scalar(2.0 * margin);
    let moments = size.map(|side| mass * (size.norm_squared() - side * side) / 12.0);
    Some(Matrix3::from_diagonal(&moments))
}
