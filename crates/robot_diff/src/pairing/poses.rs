//! The poses worth trying for B's body in A's. Each lays some feature of one exactly on the other's.

use std::f64::consts::PI;

use model::PrincipalInertia;
use nalgebra::{
    Isometry3, Matrix3, Point3, Rotation3, Translation3, Unit, UnitQuaternion, Vector3,
};

use crate::tree::Node;

/// Something of a body, in A's frame and in B's.
pub(super) type Both<T> = [T; 2];

/// A line that both bodies have.
#[derive(Clone, Copy)]
pub(super) struct Line {
    pub points: Both<Point3<f64>>,
    pub directions: Both<Vector3<f64>>,
}

/// What two bodies are believed to have in common.
#[derive(Default)]
pub(super) struct Features {
    pub centres: Option<Both<Point3<f64>>>,
    pub inertias: Option<Both<Matrix3<f64>>>,
    /// The axes of children that may pair.
    pub lines: Vec<Line>,
    pub directions: Vec<Both<Vector3<f64>>>,
    /// Whole poses that something else suggests.
    pub poses: Vec<Isometry3<f64>>,
}

impl Features {
    pub(super) fn of_masses(bodies: Both<&Node>) -> Self {
        let weigh = bodies.iter().all(|body| body.mass.mass > 0.0);
        Self {
            centres: weigh.then(|| bodies.map(|body| body.mass.center_of_mass.into())),
            inertias: weigh.then(|| bodies.map(|body| body.mass.inertia)),
            ..Self::default()
        }
    }

    /// The poses that lay one line on the other, and differ by a turn about it and a shift along it.
    pub(super) fn about(&self, Line { points, directions }: Line) -> Vec<Isometry3<f64>> {
        let axis = Unit::new_normalize(directions[0]);
        let laid = onto(&directions[1], &axis);
        let across = |vector: Vector3<f64>| vector - *axis * vector.dot(&axis);
        let turn_for = |[own, other]: Both<Vector3<f64>>| {
            let (own, other) = (across(own), across(laid * other));
            let shown = own.norm().min(other.norm()) > 1e-12;
            shown.then(|| other.cross(&own).dot(&axis).atan2(other.dot(&own)))
        };
        let arms = |marks: Both<Point3<f64>>| [marks[0] - points[0], marks[1] - points[1]];
        let shift_for = |[own, other]: Both<Vector3<f64>>| (own - laid * other).dot(&axis);

        // Each turn, with the shift that the same feature asks for.
        let mut turns = vec![(0.0, 0.0)];
        let mut add = |vectors, shift| turns.extend(turn_for(vectors).map(|turn| (turn, shift)));
        self.directions.iter().for_each(|&directions| add(directions, 0.0));
        self.centres.into_iter().for_each(|centres| add(arms(centres), 0.0));
        if let Some(inertias) = self.inertias {
            add(
                [0, 1].map(|side| (inertias[side] * directions[side]) / inertias[side].norm()),
                0.0,
            );
            let [own, other] = [0, 1].map(|side| widest(&inertias[side], &directions[side]));
            [other, -other].into_iter().for_each(|other| add([own, other], 0.0));
        }
        let side = perpendicular(&axis);
        for pose in &self.poses {
            add([side, pose.inverse() * side], (pose * points[1] - points[0]).dot(&axis));
        }
        for line in &self.lines {
            let arms = arms(line.points);
            [line.directions, arms].into_iter().for_each(|it| add(it, shift_for(arms)));
        }
        let first = self.lines.first().map(|line| line.points);
        let shifts: Vec<f64> =
            self.centres.into_iter().chain(first).map(arms).map(shift_for).collect();
        let mut tried: Vec<(f64, f64)> = Vec::new();
        for (turn, own_shift) in turns {
            for shift in shifts.iter().copied().chain([own_shift]) {
                if !tried.iter().any(|it| (it.0 - turn).abs() + (it.1 - shift).abs() < 1e-12) {
                    tried.push((turn, shift));
                }
            }
        }
        let pose = |(turn, shift): (f64, f64)| {
            let rotation = UnitQuaternion::from_axis_angle(&axis, turn) * laid;
            Isometry3::from_parts(
                (points[0] + *axis * shift - rotation * points[1]).into(),
                rotation,
            )
        };
        tried.into_iter().map(pose).collect()
    }

    /// The poses that keep a direction, wherever they put the line.
    pub(super) fn along(&self, own: Line) -> Vec<Isometry3<f64>> {
        let marks = self.centres.into_iter().chain(self.lines.iter().take(2).map(|it| it.points));
        let lines = marks.chain([own.points]).map(|points| Line { points, ..own });
        lines.flat_map(|line| self.about(line)).collect()
    }

    /// The poses that the body's own joint has no say in.
    pub(super) fn anywhere(&self, most_lines: usize) -> Vec<Isometry3<f64>> {
        let mut poses = self.poses.clone();
        if let (Some(centres), Some(inertias)) = (self.centres, self.inertias) {
            let [own, other] = inertias.map(|it| principal_axes(&it));
            let flips = [Vector3::zeros(), Vector3::x(), Vector3::y(), Vector3::z()];
            let turns = flips.map(|axis| own * UnitQuaternion::new(axis * PI) * other.inverse());
            let kept = self.poses.iter().take(1).map(|pose| pose.rotation);
            let centred = |turn| Translation3::from(centres[0] - turn * centres[1]) * turn;
            poses.extend(turns.into_iter().chain(kept).map(centred));
        }
        poses.extend(self.lines.iter().take(most_lines).flat_map(|&line| self.along(line)));
        poses
    }
}

/// A pose after a further turn about a line of A's body.
pub(super) fn turned(
    pose: &Isometry3<f64>,
    axis: &Unit<Vector3<f64>>,
    angle: f64,
) -> Isometry3<f64> {
    UnitQuaternion::from_axis_angle(axis, angle) * pose
}

/// A rotation that takes one direction to another, to round-off even where they are opposite.
fn onto(from: &Vector3<f64>, to: &Unit<Vector3<f64>>) -> UnitQuaternion<f64> {
    let normal = from.cross(to);
    let axis = (normal - **to * normal.dot(to)).try_normalize(1e-14).unwrap_or(perpendicular(to));
    UnitQuaternion::new(axis * normal.norm().atan2(from.dot(to)))
}

fn perpendicular(axis: &Vector3<f64>) -> Vector3<f64> {
    Vector3::ith(axis.iamin(), 1.0).cross(axis).normalize()
}

/// Of the directions across an axis, the one about which a body has the most inertia.
fn widest(inertia: &Matrix3<f64>, axis: &Vector3<f64>) -> Vector3<f64> {
    let (x, y) = (perpendicular(axis), axis.cross(&perpendicular(axis)));
    let [xx, yy, xy] = [(x, x), (y, y), (x, y)].map(|(row, column)| row.dot(&(inertia * column)));
    let angle = (2.0 * xy).atan2(xx - yy) / 2.0;
    x * angle.cos() + y * angle.sin()
}

/// From the least moment to the largest.
fn principal_axes(inertia: &Matrix3<f64>) -> UnitQuaternion<f64> {
    let PrincipalInertia { moments, body_from_principal, .. } = PrincipalInertia::of(inertia);
    let mut order = [0, 1, 2];
    order.sort_by(|&one, &other| moments[one].total_cmp(&moments[other]));
    let [x, y, _] = order.map(|axis| body_from_principal * Vector3::ith(axis, 1.0));
    Rotation3::from_basis_unchecked(&[x, y, x.cross(&y)]).into()
}
