//! How far apart two trajectories are. Lengths and angles are never mixed.

use std::ops::{Index, IndexMut};

use model::{BodyTree, Layout, Motion};
use nalgebra::Quaternion;

/// Something in which two states can differ.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Quantity {
    Angle,
    Length,
    AngularVelocity,
    LinearVelocity,
    /// In J.
    Energy,
    /// The position of a coordinate that the truth leaves where it is.
    Still,
}

impl Quantity {
    pub(crate) const ALL: [Self; 6] = [
        Self::Angle,
        Self::Length,
        Self::AngularVelocity,
        Self::LinearVelocity,
        Self::Energy,
        Self::Still,
    ];

    pub(crate) fn position(motion: Motion) -> Self {
        if motion == Motion::Turn { Self::Angle } else { Self::Length }
    }

    pub(crate) fn velocity(motion: Motion) -> Self {
        if motion == Motion::Turn { Self::AngularVelocity } else { Self::LinearVelocity }
    }

    pub(crate) fn name(self) -> &'static str {
        ["angle", "length", "angular_velocity", "linear_velocity", "energy", "still"][self as usize]
    }

    pub(crate) fn unit(self) -> &'static str {
        ["rad", "m", "rad/s", "m/s", "J", "rad or m"][self as usize]
    }
}

/// One number, never negative or NaN, for each [`Quantity`].
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(crate) struct Sizes([f64; Quantity::ALL.len()]);

impl Sizes {
    pub(crate) const INFINITE: Self = Self([f64::INFINITY; Quantity::ALL.len()]);

    /// Raises one to the size of a value, where that is larger. NaN counts as infinite.
    pub(crate) fn raise(&mut self, quantity: Quantity, value: f64) {
        let size = if value.is_nan() { f64::INFINITY } else { value.abs() };
        self[quantity] = self[quantity].max(size);
    }

    #[must_use]
    pub(crate) fn max(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index].max(other.0[index])))
    }

    /// The largest of each over several.
    pub(crate) fn peak(sizes: &[Self]) -> Self {
        sizes.iter().copied().fold(Self::default(), Self::max)
    }

    /// Of any position, in rad or m.
    pub(crate) fn position(&self) -> f64 {
        self[Quantity::Angle].max(self[Quantity::Length])
    }

    /// Of any velocity, in rad/s or m/s.
    pub(crate) fn velocity(&self) -> f64 {
        self[Quantity::AngularVelocity].max(self[Quantity::LinearVelocity])
    }
}

impl Index<Quantity> for Sizes {
    type Output = f64;

    fn index(&self, quantity: Quantity) -> &f64 {
        &self.0[quantity as usize]
    }
}

impl IndexMut<Quantity> for Sizes {
    fn index_mut(&mut self, quantity: Quantity) -> &mut f64 {
        &mut self.0[quantity as usize]
    }
}

/// One way in which a robot can move.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Freedom {
    pub(crate) motion: Motion,
    /// Its position's index in a row. A free base's turn about a world axis has none.
    pub(crate) position: Option<usize>,
    /// Its velocity's index in a row.
    pub(crate) velocity: usize,
}

/// Where a free base's quaternion, velocity and angular velocity begin in a row.
const QUATERNION: usize = 3;
const VELOCITY: usize = 7;
const ANGULAR_VELOCITY: usize = 10;

/// A free base's three turns and three slides, if there is one, and then the joints.
pub(crate) fn freedoms(tree: &BodyTree, layout: Layout) -> Vec<Freedom> {
    let axes = 0..if layout.floating_base { 3 } else { 0 };
    let turns = axes.clone().map(|axis| Freedom {
        motion: Motion::Turn,
        position: None,
        velocity: ANGULAR_VELOCITY + axis,
    });
    let slides = axes.map(|axis| Freedom {
        motion: Motion::Slide,
        position: Some(axis),
        velocity: VELOCITY + axis,
    });
    let joints = tree.joints.iter().enumerate().map(|(index, joint)| Freedom {
        motion: joint.motion,
        position: Some(layout.first_position() + index),
        velocity: layout.first_velocity() + index,
    });
    turns.chain(slides).chain(joints).collect()
}

/// The difference in position of each freedom between two rows.
pub(crate) fn displacements<'a>(
    freedoms: &'a [Freedom],
    a: &'a [f64],
    b: &'a [f64],
) -> impl Iterator<Item = f64> + 'a {
    let floating = freedoms.first().is_some_and(|freedom| freedom.position.is_none());
    let turn = if floating { turn_between(a, b) } else { [0.0; 3] };
    freedoms.iter().enumerate().map(move |(index, freedom)| match freedom.position {
        Some(column) => a[column] - b[column],
        None => turn[index],
    })
}

/// The largest differences in position and velocity between two rows.
pub(crate) fn between(freedoms: &[Freedom], a: &[f64], b: &[f64]) -> Sizes {
    let mut sizes = Sizes::default();
    for (freedom, displacement) in freedoms.iter().zip(displacements(freedoms, a, b)) {
        sizes.raise(Quantity::position(freedom.motion), displacement);
        sizes.raise(Quantity::velocity(freedom.motion), a[freedom.velocity] - b[freedom.velocity]);
    }
    sizes
}

/// The rotation vector, in the world frame, that takes `b`'s base to `a`'s the short way.
fn turn_between(a: &[f64], b: &[f64]) -> [f64; 3] {
    let orientation = |row: &[f64]| {
        let part = &row[QUATERNION..];
        Quaternion::new(part[0], part[1], part[2], part[3]).normalize()
    };
    let turn = orientation(a) * orientation(b).conjugate();
    let sine = turn.imag().norm();
    let angle_per_sine = if sine == 0.0 { 2.0 } else { 2.0 * sine.atan2(turn.w.abs()) / sine };
    (turn.imag() * angle_per_sine.copysign(turn.w)).into()
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use model::BaseState;
    use nalgebra::{UnitQuaternion, Vector3};

    use super::*;

    fn turned(angle: f64) -> [f64; 13] {
        let orientation = UnitQuaternion::from_axis_angle(&Vector3::y_axis(), angle);
        BaseState { orientation, ..BaseState::default() }.to_row()
    }

    #[test]
    fn a_whole_turn_more_is_the_same_orientation() {
        let turn = turn_between(&turned(0.5 + std::f64::consts::TAU), &turned(0.2));
        assert_abs_diff_eq!(Vector3::from(turn), Vector3::y() * 0.3, epsilon = 1e-14);
    }

    #[test]
    fn nan_is_infinitely_far() {
        let mut sizes = Sizes::default();
        sizes.raise(Quantity::Angle, f64::NAN);
        sizes.raise(Quantity::Angle, 1.0);
        assert_eq!(sizes.position(), f64::INFINITY);
    }
}
