//! Between the model's nalgebra types in f64 and Rapier's glam types in its own precision.

use nalgebra::{Isometry3, UnitQuaternion, Vector3};

use super::rapier::prelude::{Pose, Real, Rotation, Vector};

#[allow(clippy::unnecessary_cast, reason = "needed in one precision only")]
pub(super) fn real(value: f64) -> Real {
    value as Real
}

#[allow(clippy::useless_conversion, reason = "needed in one precision only")]
pub(super) fn widen(value: Real) -> f64 {
    value.into()
}

pub(super) fn vector(value: &Vector3<f64>) -> Vector {
    Vector::new(real(value.x), real(value.y), real(value.z))
}

pub(super) fn rotation(value: &UnitQuaternion<f64>) -> Rotation {
    Rotation::from_xyzw(real(value.i), real(value.j), real(value.k), real(value.w))
}

pub(super) fn pose(value: &Isometry3<f64>) -> Pose {
    Pose::from_parts(vector(&value.translation.vector), rotation(&value.rotation))
}
