//! What each kind of change does to a link's `<inertial>`.

use model::mechanism::Builder;
use model::{Inertial, MassProperties, PrincipalInertia, ShapeRole};
use nalgebra::{Matrix3, UnitQuaternion, Vector3};

use super::{ImporterMistake, Kind, shapes};

pub(super) fn changed_inertial(
    kind: Kind,
    values: &[f64],
    mut inertial: Inertial,
    file: &Builder,
    place: usize,
) -> Inertial {
    let link = &file.links()[place];
    let Inertial { mass, link_from_inertial: frame, tensor } = &mut inertial;
    let symmetric = |v: &[f64]| Matrix3::new(v[0], v[3], v[4], v[3], v[1], v[5], v[4], v[5], v[2]);
    match kind {
        Kind::Mistake(mistake) => return mistaken(mistake, inertial, file, place),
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
        Kind::BodyInertia if values.iter().any(|&value| value != 0.0) => {
            // The sizes are the declared link's, and at least those of a gram within a centimetre.
            let declared = link.mass_properties();
            let (center, weight) = (declared.center_of_mass, declared.mass.max(1e-3));
            let reach = (declared.inertia.norm() / weight + center.norm_squared()).sqrt().max(0.01);
            let old = MassProperties::from(&inertial);
            let mut new = MassProperties { mass: old.mass + weight * values[0], ..old };
            let moment = old.mass * (old.center_of_mass - center)
                + weight * reach * Vector3::from_column_slice(&values[1..4]);
            new.center_of_mass = if new.mass == 0.0 { center } else { center + moment / new.mass };
            let about_center =
                old.inertia_about(&center) + weight * reach * reach * symmetric(&values[4..]);
            let tensor = about_center - (new.inertia_about(&center) - new.inertia);
            return Inertial {
                mass: new.mass,
                link_from_inertial: new.center_of_mass.into(),
                tensor,
            };
        }
        _ => {}
    }
    inertial
}

fn mistaken(
    mistake: ImporterMistake,
    mut inertial: Inertial,
    file: &Builder,
    place: usize,
) -> Inertial {
    let link = &file.links()[place];
    let Inertial { mass, link_from_inertial: frame, tensor } = &mut inertial;
    let diagonal = Matrix3::from_diagonal(&tensor.diagonal());
    match mistake {
        ImporterMistake::RotationIgnored => frame.rotation = UnitQuaternion::identity(),
        ImporterMistake::ProductsDropped => *tensor = diagonal,
        ImporterMistake::ProductsNegated => *tensor = 2.0 * diagonal - *tensor,
        ImporterMistake::CenterIgnored => frame.translation.vector = Vector3::zeros(),
        ImporterMistake::WeldTurnIgnored => {
            let carrier = |link: usize| link.checked_sub(1).map(|joint| &file.joints()[joint]);
            let carriers = std::iter::successors(carrier(place), |joint| carrier(joint.parent));
            let turns = carriers
                .take_while(|joint| !joint.moves())
                .map(|weld| weld.parent_from_joint.rotation.inverse());
            frame.rotation =
                turns.fold(UnitQuaternion::identity(), |all, turn| all * turn) * frame.rotation;
        }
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
