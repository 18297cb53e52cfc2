//! What each kind of change does to a link's `<inertial>`.

use model::{Inertial, Link, MassProperties};
use nalgebra::{Matrix3, UnitQuaternion, Vector3};

use super::{Kind, Story, shapes};

pub(super) fn changed_inertial(
    kind: Kind,
    values: &[f64],
    mut inertial: Inertial,
    link: &Link,
) -> Inertial {
    let Inertial { mass, link_from_inertial: frame, tensor } = &mut inertial;
    let symmetric = |v: &[f64]| Matrix3::new(v[0], v[3], v[4], v[3], v[1], v[5], v[4], v[5], v[2]);
    match kind {
        Kind::Story(story) => return retold(story, inertial, link),
        Kind::BoundingBox => {
            *tensor = shapes::bounding_box_tensor(link, *mass, frame, values[0]).unwrap_or(*tensor)
        }
        Kind::DefaultMass if link.inertial.is_none() => {
            *mass += values[0];
            *tensor += Matrix3::identity() * values[1];
        }
        Kind::ShapeMass => {
            let Some(solid) = shapes::solid(link, values[0]).filter(|_| values[0] != 0.0) else {
                return inertial;
            };
            let sum = MassProperties::from(&inertial).welded_to(&solid);
            return Inertial {
                mass: sum.mass,
                link_from_inertial: sum.center_of_mass.into(),
                tensor: sum.inertia,
            };
        }
        Kind::Mass => *mass += values[0],
        Kind::Density if *mass != 0.0 => {
            *mass *= 1.0 + values[0];
            *tensor *= 1.0 + values[0];
        }
        Kind::Center => frame.translation.vector += Vector3::from_column_slice(values),
        Kind::InertiaScale => *tensor *= 1.0 + values[0],
        Kind::Moments => {
            let axes = shapes::principal(tensor).0;
            *tensor += axes
                * Matrix3::from_diagonal(&Vector3::from_column_slice(values))
                * axes.transpose();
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

fn retold(story: Story, mut inertial: Inertial, link: &Link) -> Inertial {
    let Inertial { mass, link_from_inertial: frame, tensor } = &mut inertial;
    let diagonal = Matrix3::from_diagonal(&tensor.diagonal());
    match story {
        Story::RotationIgnored => frame.rotation = UnitQuaternion::identity(),
        Story::ProductsDropped => *tensor = diagonal,
        Story::ProductsNegated => *tensor = 2.0 * diagonal - *tensor,
        Story::CenterIgnored => frame.translation.vector = Vector3::zeros(),
        Story::FromShape => {
            if let Some(solid) = shapes::solid(link, 1.0).filter(|solid| solid.mass > 0.0) {
                *tensor = solid.transformed(&frame.inverse()).inertia * (*mass / solid.mass);
            }
        }
        Story::AxesPermuted(order) => {
            let (axes, moments) = shapes::principal(tensor);
            let gained = Vector3::from(order.map(|axis| moments[axis])) - moments;
            *tensor += axes * Matrix3::from_diagonal(&gained) * axes.transpose();
        }
    }
    inertial
}
