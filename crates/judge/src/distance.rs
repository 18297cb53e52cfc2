//! How far apart two trajectories are. Lengths and angles are never mixed.

use std::ops::{Index, IndexMut};

use model::{Mechanism, Motion};
use results::record::CheckKind;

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
    pub(crate) const COUNT: usize = Self::Still as usize + 1;
    pub(crate) const ALL: [Self; Self::COUNT] = [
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

    pub(crate) fn check(self) -> CheckKind {
        use CheckKind::{Angle, AngularVelocity, Energy, Length, LinearVelocity, Still};
        [Angle, Length, AngularVelocity, LinearVelocity, Energy, Still][self as usize].clone()
    }

    pub(crate) fn unit(self) -> &'static str {
        ["rad", "m", "rad/s", "m/s", "J", "rad or m"][self as usize]
    }
}

/// One number, never negative or NaN, for each [`Quantity`].
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(crate) struct Sizes([f64; Quantity::COUNT]);

impl Sizes {
    pub(crate) const INFINITE: Self = Self([f64::INFINITY; Quantity::COUNT]);

    /// Raises one to the size of a value, where that is larger. NaN counts as infinite.
    pub(crate) fn raise(&mut self, quantity: Quantity, value: f64) {
        let size = if value.is_nan() { f64::INFINITY } else { value.abs() };
        self[quantity] = self[quantity].max(size);
    }

    #[must_use]
    pub(crate) fn max(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index].max(other.0[index])))
    }

    #[must_use]
    pub(crate) fn times(self, factor: f64) -> Self {
        Self(self.0.map(|size| factor * size))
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

/// The largest differences in position and velocity between two of a mechanism's rows.
pub(crate) fn between(mechanism: &Mechanism, a: &[f64], b: &[f64]) -> Sizes {
    let (coordinates, mut sizes) = (mechanism.coordinates(), Sizes::default());
    for (dof, (motion, moved)) in mechanism.motions().zip(coordinates.difference(b, a)).enumerate()
    {
        let column = coordinates.velocity_column(dof);
        sizes.raise(Quantity::position(motion), moved);
        sizes.raise(Quantity::velocity(motion), a[column] - b[column]);
    }
    sizes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nan_is_infinitely_far() {
        let mut sizes = Sizes::default();
        sizes.raise(Quantity::Angle, f64::NAN);
        sizes.raise(Quantity::Angle, 1.0);
        assert_eq!(sizes.position(), f64::INFINITY);
    }
}
