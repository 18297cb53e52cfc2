//! What speaks against taking two parts for the same one.
//!
//! Each mismatch costs by the logarithm of its size, so one gross mismatch is cheaper than two
//! slight ones. The cheapest pairing is then the one that leaves the fewest differences.

use std::ops::{Add, AddAssign};

use model::mechanism::Joint;
use nalgebra::Isometry3;

use crate::mount::{Mount, distance, relative, span};
use crate::tree::Node;

/// Relative mismatches well under this are rounding, and cost next to nothing.
pub(super) const RESOLUTION: f64 = 1e-4;

/// Two choices whose evidence is nearer than this fit equally well.
pub(super) const TIE: f64 = 5e-3;

/// For a joint without a partner. Two of these cost more than any mismatch of one pair.
pub(super) const UNPAIRED: f64 = 6.0;

/// For breaking a pair that the user has forced.
pub(super) const DISOBEDIENCE: f64 = 1e6;

// Where a joint's axis or its body's mass could explain the same thing, the mass is blamed.
const AXIS: f64 = 2.0;
const ALONG_THE_AXIS: f64 = 1.5;
const TERM: f64 = 0.05;
const NAME: f64 = 0.01;

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Cost {
    /// From what the files say.
    pub evidence: f64,
    /// From what files usually share: frames, zeros and signs. It decides, but settles no doubt.
    pub habit: f64,
}

impl Cost {
    pub(super) fn of(evidence: f64) -> Self {
        Self { evidence, habit: 0.0 }
    }

    pub(super) fn total(self) -> f64 {
        self.evidence + self.habit
    }
}

impl Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { evidence: self.evidence + other.evidence, habit: self.habit + other.habit }
    }
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

/// 0 for no mismatch, a half for one of 1%, and 1 for one as large as the thing itself.
pub(super) fn loss(mismatch: f64) -> f64 {
    (mismatch.min(2.0) / RESOLUTION).powi(2).ln_1p() / RESOLUTION.powi(-2).ln()
}

/// Of two bodies' centres and inertias, with B's at a pose in A's.
pub(super) fn of_masses([a, b]: [&Node; 2], a_from_b: &Isometry3<f64>) -> Cost {
    let (own, other) = (a.mass, b.mass.transformed(a_from_b));
    if own.mass == 0.0 || other.mass == 0.0 {
        return Cost::of(if own.mass == other.mass { 0.0 } else { 2.0 });
    }
    let centre = (own.center_of_mass - other.center_of_mass).norm() / a.length.max(b.length);
    let sizes = [own.inertia.norm(), other.inertia.norm()];
    let shape = match sizes {
        [0.0, _] | [_, 0.0] => 0.0,
        [one, two] => (own.inertia / one - other.inertia / two).norm(),
    };
    let amounts = loss(relative(own.mass, other.mass)) + loss(relative(sizes[0], sizes[1]));
    Cost::of(loss(centre) + loss(shape) + amounts / 4.0)
}

/// Of where two joints' axes lie.
pub(super) fn of_axes(mount: &Mount) -> Cost {
    let turned = loss(mount.tilt().max(mount.twist.abs()));
    let moved = (AXIS * loss(mount.gap())).max(ALONG_THE_AXIS * loss(mount.axial_gap()));
    Cost { evidence: AXIS * turned + moved, habit: if mount.sign < 0.0 { TIE } else { 0.0 } }
}

/// Of two joints' limits and springs at a zero, and of that zero itself.
pub(super) fn of_zero([a, b]: [&Node; 2], mount: &Mount) -> Cost {
    let ranges = a.joint.range().zip(b.joint.range());
    let limits = ranges.map_or(0.0, |(own, other)| distance(own, mount.range_in_a(other)));
    let springs = match a.joint.stiffness != 0.0 && b.joint.stiffness != 0.0 {
        true => (a.joint.spring_position - mount.in_a(b.joint.spring_position)).abs(),
        false => 0.0,
    };
    let [limits, springs, zero] = [limits, springs, mount.zero.abs()].map(|it| loss(it / span(a)));
    Cost { evidence: limits + springs / 2.0, habit: 0.15 * zero }
}

/// Of all about two joints that no frame changes.
pub(super) fn of_joints([a, b]: [&Node; 2]) -> Cost {
    let terms = |it: &Joint| {
        let width = it.range().map(|[lower, upper]| upper - lower);
        let passive = [it.damping, it.friction, it.armature, it.stiffness].map(Some);
        passive.into_iter().chain([width, it.effort_limit, it.velocity_limit])
    };
    let both = terms(&a.joint).zip(terms(&b.joint)).filter_map(|(own, other)| own.zip(other));
    let terms: f64 = both.map(|(own, other)| loss(relative(own, other))).sum();
    let kind = if a.slides() == b.slides() { 0.0 } else { 2.0 * AXIS };
    let name = if are_namesakes(&a.joint.name, &b.joint.name) { 0.0 } else { NAME };
    let order = if a.bodies[0] == b.bodies[0] { 0.0 } else { TIE / 10.0 };
    Cost { evidence: TERM * terms + kind + name, habit: order }
}

/// As `left_knee_joint` and `robot/LeftKnee` are.
fn are_namesakes(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(|name| {
        name.to_lowercase().replace("joint", "").replace(|it: char| !it.is_alphanumeric(), "")
    });
    let (short, long) = if one.len() < other.len() { (one, other) } else { (other, one) };
    short == long || (short.len() > 3 && long.ends_with(&short))
}
