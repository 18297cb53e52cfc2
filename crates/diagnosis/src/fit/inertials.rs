//! What each kind of change does to a link's `<inertial>`.

use model::mechanism::Link;
use model::{Inertial, MassProperties, PrincipalInertia, ShapeRole};
use nalgebra::{Matrix3, UnitQuaternion, Vector3};

use super::{ImporterMistake, Kind, shapes};

pub(super) fn changed_inertial(
    kind: Kind,
    values: &[f64],
    mut inertial: Inertial,
    link: &Link,
) -> Inertial {
    let Inertial { mass, link_from_inertial: frame, tensor } = &mut inertial;
    let symmetric = |v: &[f64]| Matrix3::new(v[0], v[3], v[4], v[3], v[1], v[5], v[4], v[5], v[2]);
    match kind {
        Kind::Mistake(mistake) => return mistaken(mistake, inertial, link),
        Kind::BoundingBox => {
            *tensor = shapes::bounding_box_tensor(link, *mass, frame, values[0]).unwrap_or(*tensor)
        }
        Kind::DefaultMass if link.inertial.is_none() => {
            *mass += values[0];
            *tensor += Matrix3::identity() * values[1];
        }
        Kind::ShapeMass => {
            let solid = link.solid(ShapeRole::Collision, values[0]);
            if let Some(solid) = solid.filter(|_| values[0] != 0.0) {
                let sum = MassProperties::from(&inertial).welded_to(&solid);
                let link_from_inertial = sum.center_of_mass.into();
                return Inertial { mass: sum.mass, link_from_inertial, tensor: sum.inertia };
            }
        }
        Kind::Mass => *mass += values[0],
        Kind::Density if *mass != 0.0 => {
            *mass *= 1.0 + values[0];
            *tensor *= 1.0 + values[0];
        }
        Kind::Center => frame.translation.vector += Vector3::from_column_slice(values),
        Kind::InertiaScale => *tensor *= 1.0 + values[0],
        Kind::Moments => {
            *tensor +=
                PrincipalInertia::of(tensor).tensor_with(&Vector3::from_column_slice(values));
        }
        Kind::Tensor => *tensor += symmetric(values),
        Kind::WholeInertial => {
            *tensor += symmetric(&values[4..]);
            *mass += values[0];
            frame.translation.vector += Vector3::from_column_slice(&values[1..4]);
        }
        _ => {}
    }
    inertial
}

fn mistaken(mistake: ImporterMistake, mut inertial: Inertial, link: &Link) -> Inertial {
    let Inertial { mass, link_from_inertial: frame, tensor } = &mut inertial;
    let diagonal = Matrix3::from_diagonal(&tensor.diagonal());
    match mistake {
        ImporterMistake::RotationIgnored => frame.rotation = UnitQuaternion::identity(),
        ImporterMistake::ProductsDropped => *tensor = diagonal,
        ImporterMistake::ProductsNegated => *tensor = 2.0 * diagonal - *tensor,
        ImporterMistake::CenterIgnored => frame.translation.vector = Vector3::zeros(),
        ImporterMistake::FromShape => {
            let solid = link.solid(ShapeRole::Collision, 1.0);
            if let Some(solid) = solid.filter(|solid| solid.mass > 0.0) {
                *tensor = solid.transformed(&frame.inverse()).inertia * (*mass / solid.mass);
            }
        }
        ImporterMistake::AxesPermuted(order) => {
            let principal @ PrincipalInertia { moments, .. } = PrincipalInertia::of(tensor);
            *tensor +=
                principal.tensor_with(&(Vector3::from(order.map(|axis| moments[axis])) - moments));
        }
    }
    inertial
}
