//! How one joint sits between its two bodies in B, seen in A's frames.

use std::f64::consts::TAU;

use nalgebra::{Isometry3, Vector3};

use crate::tree::Node;

/// The same joint in both files: q_b = `sign` · (q_a − `zero`).
pub(crate) struct Mount {
    pub sign: f64,
    /// A's position where B's is zero.
    pub zero: f64,
    /// Between the two axes, in the parent and in the child. Each is a chord of the unit sphere.
    pub tilts: [f64; 2],
    /// B's axis in the parent and in the child, with A's sign and in the axes of A's joint.
    pub directions: [Vector3<f64>; 2],
    /// From A's joint to B's, in the parent and in the child, in those axes and in m.
    pub shifts: [Vector3<f64>; 2],
    /// How much further along its axis a hinge holds its child in B, in m.
    pub axial_shift: f64,
    /// How far a slide's child is turned about the axis in B, in rad.
    pub twist: f64,
    /// What those lengths are judged against, in m.
    pub length: f64,
}

impl Mount {
    /// `parent` and `child` take coordinates in B's bodies to coordinates in A's.
    pub(crate) fn of(
        [a, b]: [&Node; 2],
        sign: f64,
        parent: &Isometry3<f64>,
        child: &Isometry3<f64>,
        parent_length: f64,
    ) -> Self {
        let axis = *a.joint.axis;
        let held = a.joint.parent_from_joint.inv_mul(&(parent * b.joint.parent_from_joint));
        let moved = held * child.inverse();
        let directions = [held, *child].map(|frame| frame * (sign * *b.joint.axis));
        let turn = 2.0 * moved.rotation.vector().dot(&directions[1]).atan2(moved.rotation.w);
        let (turn, along) =
            (turn - TAU * (turn / TAU).round(), moved.translation.vector.dot(&axis));
        let across = |frame: Isometry3<f64>| {
            frame.translation.vector - axis * frame.translation.vector.dot(&axis)
        };
        let (zero, shifts, axial_shift, twist) = match (a.slides(), b.slides()) {
            (false, false) => (turn, [across(held), across(*child)], along, 0.0),
            (true, true) => (along, [across(moved), Vector3::zeros()], 0.0, turn),
            _ => (0.0, [Vector3::zeros(); 2], 0.0, 0.0),
        };
        let tilts = directions.map(|direction| (direction - axis).norm());
        let length = parent_length.max(a.length).max(b.length);
        let mut mount = Self { sign, zero, tilts, directions, shifts, axial_shift, twist, length };
        if let Some(wanted) = zeros_by_terms([a, b], sign).next().filter(|_| !a.slides()) {
            mount.zero += TAU * ((wanted - zero) / TAU).round();
        }
        mount
    }

    pub(crate) fn tilt(&self) -> f64 {
        self.tilts[0].max(self.tilts[1])
    }

    /// How far the axes lie apart, as a share of the bodies' size.
    pub(crate) fn gap(&self) -> f64 {
        self.beyond_tilt(self.shifts[0].norm().max(self.shifts[1].norm()))
    }

    /// Likewise for the shift along them.
    pub(crate) fn axial_gap(&self) -> f64 {
        self.beyond_tilt(self.axial_shift.abs())
    }

    /// A turn about any point of the bodies moves the others too, which is no second difference.
    fn beyond_tilt(&self, distance: f64) -> f64 {
        (distance / self.length - 3.0 * (self.tilt() + self.twist.abs())).max(0.0)
    }

    /// One of B's positions as A counts it.
    pub(crate) fn in_a(&self, position: f64) -> f64 {
        self.zero + self.sign * position
    }

    /// One of B's ranges as A counts it.
    pub(crate) fn range_in_a(&self, range: [f64; 2]) -> [f64; 2] {
        let [one, other] = range.map(|end| self.in_a(end));
        [one.min(other), one.max(other)]
    }
}

/// The pose of B's child in A's at which a joint has this zero, if it is mounted alike in both.
pub(crate) fn child_at([a, b]: [&Node; 2], parent: &Isometry3<f64>, zero: f64) -> Isometry3<f64> {
    a.joint.parent_from_child(zero).inv_mul(&(parent * b.joint.parent_from_joint))
}

/// Likewise, the pose of B's parent in A's.
pub(crate) fn parent_at([a, b]: [&Node; 2], child: &Isometry3<f64>, zero: f64) -> Isometry3<f64> {
    a.joint.parent_from_child(zero) * child * b.joint.parent_from_joint.inverse()
}

/// The zeros at which the two joints' limits would meet, and at which their springs would.
pub(crate) fn zeros_by_terms([a, b]: [&Node; 2], sign: f64) -> impl Iterator<Item = f64> {
    let (a, b) = (&a.joint, &b.joint);
    let limits = a.range().zip(b.range()).map(|(a, b)| {
        let ends = if sign > 0.0 { [a[0] - b[0], a[1] - b[1]] } else { [a[0] + b[1], a[1] + b[0]] };
        [(ends[0] + ends[1]) / 2.0, ends[0], ends[1]]
    });
    let springs = a.stiffness != 0.0 && b.stiffness != 0.0;
    let springs = springs.then_some(a.spring_position - sign * b.spring_position);
    limits.into_iter().flatten().chain(springs).filter(|zero| zero.is_finite())
}

/// What a joint's positions are judged against: its range, and at least a radian or its body's size.
pub(crate) fn span(node: &Node) -> f64 {
    let width = node.joint.range().map(|[lower, upper]| upper - lower).filter(|it| it.is_finite());
    width.unwrap_or(0.0).max(if node.slides() { node.length } else { 1.0 })
}

/// The larger distance between the ends of two ranges. Two open ends are no distance apart.
pub(crate) fn distance(one: [f64; 2], other: [f64; 2]) -> f64 {
    let apart =
        |end: usize| if one[end] == other[end] { 0.0 } else { (one[end] - other[end]).abs() };
    apart(0).max(apart(1))
}

/// How far two values are apart, as a share of the larger.
pub(crate) fn relative(one: f64, other: f64) -> f64 {
    if one == other { 0.0 } else { ((one - other).abs() / one.abs().max(other.abs())).min(1.0) }
}
