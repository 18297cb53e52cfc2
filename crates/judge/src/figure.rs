//! What the report's player draws of a robot.

use model::mechanism::Body;
use model::{Geometry, Mechanism, Motion, PrincipalInertia, Shape, ShapeRole};
use nalgebra::{Isometry3, Vector3};
use results::{Figure, FigureBody, FigureJoint, FigureShape, Pose};

pub(crate) fn of(mechanism: &Mechanism) -> Figure {
    let joints = mechanism.joints().iter().map(|joint| FigureJoint {
        column: format!("{}.position", joint.name),
        parent: joint.parent,
        parent_from_joint: pose(&joint.parent_from_joint),
        axis: joint.axis.into_inner().into(),
        slides: joint.motion() == Motion::Slide,
    });
    let bodies = mechanism.bodies().iter().zip(std::iter::once(None).chain(joints.map(Some)));
    let bodies = bodies.map(|(body, joint)| FigureBody {
        name: body.name.clone(),
        joint,
        center_of_mass: body.mass_properties.center_of_mass.into(),
        shapes: shapes(body, mechanism),
    });
    Figure { bodies: bodies.collect() }
}

fn shapes(body: &Body, mechanism: &Mechanism) -> Vec<FigureShape> {
    let primitives = |role: ShapeRole| {
        let placed = body.links.iter().flat_map(|&link| {
            let shapes = mechanism.parts().links()[link].shapes_for(role);
            shapes.filter_map(move |shape| bounds(shape, &mechanism.placement(link).1))
        });
        Some(placed.collect::<Vec<_>>()).filter(|shapes| !shapes.is_empty())
    };
    primitives(ShapeRole::Visual)
        .or_else(|| primitives(ShapeRole::Collision))
        .unwrap_or_else(|| equivalent_box(body).into_iter().collect())
}

fn bounds(shape: &Shape, body_from_link: &Isometry3<f64>) -> Option<FigureShape> {
    Some(FigureShape {
        body_from_shape: pose(&(body_from_link * shape.link_from_shape)),
        size: shape.geometry.bounds()?.into(),
        round: !matches!(shape.geometry, Geometry::Box { .. }),
    })
}

/// The solid box that has a body's mass and inertia.
fn equivalent_box(body: &Body) -> Option<FigureShape> {
    let mass = &body.mass_properties;
    let PrincipalInertia { moments, body_from_principal: rotation, .. } =
        PrincipalInertia::of(&mass.inertia);
    let size: Vector3<f64> =
        moments.map(|moment| (6.0 * (moments.sum() - 2.0 * moment) / mass.mass).abs().sqrt());

    let body_from_shape = pose(&Isometry3::from_parts(mass.center_of_mass.into(), rotation));
    let drawable = size.iter().chain(&body_from_shape).all(|value| value.is_finite());
    drawable.then(|| FigureShape { body_from_shape, size: size.into(), round: false })
}

fn pose(isometry: &Isometry3<f64>) -> Pose {
    let (at, turn) = (isometry.translation, isometry.rotation);
    [at.x, at.y, at.z, turn.w, turn.i, turn.j, turn.k]
}
