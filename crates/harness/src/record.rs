//! What the results keep of a scenario: enough to draw it, and to notice that it has changed.

use std::collections::BTreeMap;

use model::{Body, Geometry, Motion as Freedom, Robot, ShapeRole, Subject};
use nalgebra::{Isometry3, Rotation3, UnitQuaternion, Vector3};
use results::{
    BoatScene, Figure, FigureBody, FigureJoint, FigureShape, Motion, Pose, Problem, ScenarioRecord,
};

use crate::experiment::{Columns, Experiment};
use crate::fingerprint;
use crate::judge::{Standard, Trial};

/// The record of a trial, without its name, its description, or its files and their warnings.
pub(crate) fn describe(trial: &Trial) -> ScenarioRecord {
    let lead = trial.motions[0].experiment();
    let boat = match &lead.scenario.subject {
        Subject::Robot(_) => None,
        Subject::Boat(boat) => Some(BoatScene { inputs: fingerprint::weather(boat).collect() }),
    };
    ScenarioRecord {
        inputs: fingerprint::inputs(trial),
        warnings: trial.motions.iter().flat_map(caveats).collect(),
        figure: boat.is_none().then(|| figure(lead)),
        boat,
        lines: lines(&lead.urdf.robot),
        motions: trial.motions.iter().map(motion).collect(),
        ..ScenarioRecord::default()
    }
}

fn lines(robot: &Robot) -> BTreeMap<String, u32> {
    let links = robot.links.iter().map(|link| (format!("link `{}`", link.name), link.line));
    let joints = robot.joints.iter().map(|joint| (format!("joint `{}`", joint.name), joint.line));
    links.chain(joints).filter_map(|(part, line)| Some((part, line?))).collect()
}

fn motion(standard: &Standard) -> Motion {
    let experiment = standard.experiment();
    let solution = &standard.truth.solution;
    Motion {
        name: standard.name.clone(),
        timestep: experiment.clock().timestep(),
        duration: experiment.clock().duration(),
        method: solution.method.clone(),
        reference_error: solution.position_errors[standard.horizon()].min(f64::MAX),
        coordinates: Columns::new(experiment).coordinates(),
        ..Motion::default()
    }
}

/// What the comparison of a motion leaves out.
fn caveats(standard: &Standard) -> Vec<Problem> {
    let experiment = standard.experiment();
    let mut messages = standard.truth.solution.warnings.clone();
    let outside = joints_past_their_limits(standard);
    if !outside.is_empty() {
        messages.push(format!(
            "the motion leaves the position limits of {}, which no comparison enforces",
            outside.join(", ")
        ));
    }
    if experiment.stride() > 1 {
        messages.push(format!(
            "to bound memory, one step in {} is compared and saved; `harness simulate` gives all",
            experiment.stride()
        ));
    }
    let prefix =
        if standard.name.is_empty() { String::new() } else { format!("{}: ", standard.name) };
    let problem = |message| Problem { message: format!("{prefix}{message}"), ..Problem::default() };
    messages.into_iter().map(problem).collect()
}

fn joints_past_their_limits(standard: &Standard) -> Vec<String> {
    let states = &standard.truth.solution.states;
    let joints = standard.experiment().urdf.robot.moving_joints();
    joints
        .zip(states.layout().first_position()..)
        .filter(|&(joint, column)| {
            let limits = joint.position_limits.filter(|[low, high]| low < high);
            limits.is_some_and(|[low, high]| {
                states.rows().any(|row| !(low..=high).contains(&row[column]))
            })
        })
        .map(|(joint, _)| format!("`{}`", joint.name))
        .collect()
}

fn figure(experiment: &Experiment) -> Figure {
    let joints = experiment.tree.joints.iter().map(|joint| FigureJoint {
        column: format!("{}.position", joint.name),
        parent: joint.parent,
        parent_from_joint: pose(&joint.parent_from_joint),
        axis: joint.axis.into_inner().into(),
        slides: joint.motion == Freedom::Slide,
    });
    let bodies = experiment.tree.bodies.iter().zip(std::iter::once(None).chain(joints.map(Some)));
    let bodies = bodies.map(|(body, joint)| FigureBody {
        name: body.name.clone(),
        joint,
        center_of_mass: body.mass_properties.center_of_mass.into(),
        shapes: shapes(body, &experiment.urdf.robot),
    });
    Figure { bodies: bodies.collect() }
}

fn shapes(body: &Body, robot: &Robot) -> Vec<FigureShape> {
    let primitives = |role: ShapeRole| {
        let placed = body.links.iter().flat_map(|(link, body_from_link)| {
            let shapes = robot.links[*link].shapes.iter().filter(move |shape| shape.role == role);
            shapes.filter_map(move |shape| {
                bounds(&shape.geometry, body_from_link * shape.link_from_shape)
            })
        });
        Some(placed.collect::<Vec<_>>()).filter(|shapes| !shapes.is_empty())
    };
    primitives(ShapeRole::Visual)
        .or_else(|| primitives(ShapeRole::Collision))
        .unwrap_or_else(|| equivalent_box(body).into_iter().collect())
}

fn bounds(geometry: &Geometry, body_from_shape: Isometry3<f64>) -> Option<FigureShape> {
    let size = match *geometry {
        Geometry::Box { size } => size.into(),
        Geometry::Cylinder { radius, length } => [2.0 * radius, 2.0 * radius, length],
        Geometry::Capsule { radius, length } => [2.0 * radius, 2.0 * radius, length + 2.0 * radius],
        Geometry::Sphere { radius } => [2.0 * radius; 3],
        Geometry::Mesh { .. } => return None,
    };
    let round = !matches!(geometry, Geometry::Box { .. });
    Some(FigureShape { body_from_shape: pose(&body_from_shape), size, round })
}

/// The solid box that has a body's mass and inertia.
fn equivalent_box(body: &Body) -> Option<FigureShape> {
    let mass = &body.mass_properties;
    let principal = mass.inertia.try_symmetric_eigen(f64::EPSILON, 100)?;
    let moments = principal.eigenvalues;
    let size: Vector3<f64> =
        moments.map(|moment| (6.0 * (moments.sum() - 2.0 * moment) / mass.mass).abs().sqrt());
    let axes = principal.eigenvectors * principal.eigenvectors.determinant().signum();
    let rotation = UnitQuaternion::from_rotation_matrix(&Rotation3::from_matrix_unchecked(axes));
    let body_from_shape = pose(&Isometry3::from_parts(mass.center_of_mass.into(), rotation));
    let drawable = size.iter().chain(&body_from_shape).all(|value| value.is_finite());
    drawable.then(|| FigureShape { body_from_shape, size: size.into(), round: false })
}

fn pose(isometry: &Isometry3<f64>) -> Pose {
    let (at, turn) = (isometry.translation, isometry.rotation);
    [at.x, at.y, at.z, turn.w, turn.i, turn.j, turn.k]
}
