//! Spatial algebra in the world's axes, where going from body to body only shifts the origin.

use std::ops::{AddAssign, Mul};

use nalgebra::{Matrix3, Vector3};

pub(super) type Vec3 = Vector3<f64>;

/// An acceleration of a body's origin, or a force with its torque about that origin.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Spatial {
    pub angular: Vec3,
    pub linear: Vec3,
}

impl Spatial {
    #[inline]
    pub(super) fn dot(&self, other: &Self) -> f64 {
        self.angular.dot(&other.angular) + self.linear.dot(&other.linear)
    }

    /// This motion, at a point `offset` further on the same rigid body.
    #[inline]
    pub(super) fn motion_at(&self, offset: &Vec3) -> Self {
        Self { angular: self.angular, linear: self.linear + self.angular.cross(offset) }
    }

    /// This force, which acts at `offset`, about the point from which that is measured.
    #[inline]
    pub(super) fn force_from(&self, offset: &Vec3) -> Self {
        Self { angular: self.angular + offset.cross(&self.linear), linear: self.linear }
    }
}

impl AddAssign for Spatial {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.angular += other.angular;
        self.linear += other.linear;
    }
}

impl Mul<f64> for Spatial {
    type Output = Self;

    #[inline]
    fn mul(self, factor: f64) -> Self {
        Self { angular: self.angular * factor, linear: self.linear * factor }
    }
}

/// A 3×3 matrix, by its columns.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Columns(pub [Vec3; 3]);

impl Columns {
    #[inline]
    pub(super) fn times(&self, v: &Vec3) -> Vec3 {
        self.0[0] * v.x + self.0[1] * v.y + self.0[2] * v.z
    }

    #[inline]
    pub(super) fn transpose_times(&self, v: &Vec3) -> Vec3 {
        Vec3::new(self.0[0].dot(v), self.0[1].dot(v), self.0[2].dot(v))
    }

    #[inline]
    fn from_fn(column: impl Fn(usize) -> Vec3) -> Self {
        Self([column(0), column(1), column(2)])
    }

    #[inline]
    pub(super) fn compose(&self, other: &Self) -> Self {
        Self::from_fn(|j| self.times(&other.0[j]))
    }
}

impl From<Matrix3<f64>> for Columns {
    #[inline]
    fn from(matrix: Matrix3<f64>) -> Self {
        Self(matrix.data.0.map(Vec3::from))
    }
}

/// A symmetric 3×3 matrix: xx, yy, zz, xy, xz, yz.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Symmetric([f64; 6]);

impl Symmetric {
    #[inline(always)]
    pub(super) fn from_fn(entry: impl Fn(usize, usize) -> f64) -> Self {
        Self([entry(0, 0), entry(1, 1), entry(2, 2), entry(0, 1), entry(0, 2), entry(1, 2)])
    }

    #[inline(always)]
    fn at(&self, row: usize, column: usize) -> f64 {
        self.0[if row == column { row } else { row + column + 2 }]
    }

    #[inline(always)]
    fn column(&self, j: usize) -> Vec3 {
        Vec3::new(self.at(0, j), self.at(1, j), self.at(2, j))
    }

    #[inline]
    pub(super) fn times(&self, v: &Vec3) -> Vec3 {
        self.column(0) * v.x + self.column(1) * v.y + self.column(2) * v.z
    }

    /// R S Rᵀ.
    #[inline]
    pub(super) fn rotated(&self, rotation: &Columns) -> Self {
        let half = Columns::from_fn(|j| rotation.times(&self.column(j))).0;
        let r = &rotation.0;
        Self::from_fn(|i, j| half[0][i] * r[0][j] + half[1][i] * r[1][j] + half[2][i] * r[2][j])
    }

    /// The inverse by L D Lᵀ, unless an eigenvalue is below about `floor`.
    fn inverse(&self, floor: f64) -> Option<Self> {
        let [xx, yy, zz, xy, xz, yz] = self.0;
        let (l10, l20) = (xy / xx, xz / xx);
        let d1 = yy - l10 * xy;
        let l21 = (yz - l20 * xy) / d1;
        let d2 = zz - l20 * xz - l21 * l21 * d1;
        let rows = [[1.0, 0.0, 0.0], [-l10, 1.0, 0.0], [l10 * l21 - l20, -l21, 1.0]];
        let weights = [1.0 / xx, 1.0 / d1, 1.0 / d2];
        let inverse =
            Self::from_fn(|i, j| (0..3).map(|k| rows[k][i] * rows[k][j] * weights[k]).sum());
        // Small pivots alone would miss a null direction that lies close to an axis.
        let trace = inverse.0[0] + inverse.0[1] + inverse.0[2];
        let singular = xx <= floor || d1 <= floor || d2 <= floor || trace * floor >= 1.0;
        (!singular).then_some(inverse)
    }
}

/// Takes a body's acceleration to the force that it needs: torque = `rotational` α + `coupling`ᵀ a,
/// and force = `coupling` α + `translational` a.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Inertia {
    rotational: Symmetric,
    coupling: Columns,
    translational: Symmetric,
}

impl Inertia {
    /// Of a rigid body, from its mass, mass times centre of mass, and inertia about the origin.
    #[inline]
    pub(super) fn rigid(mass: f64, moment: &Vec3, rotational: Symmetric) -> Self {
        let coupling = Columns([
            Vec3::new(0.0, -moment.z, moment.y),
            Vec3::new(moment.z, 0.0, -moment.x),
            Vec3::new(-moment.y, moment.x, 0.0),
        ]);
        Self { rotational, coupling, translational: Symmetric([mass, mass, mass, 0.0, 0.0, 0.0]) }
    }

    /// The force for a unit angular acceleration about an axis.
    #[inline]
    pub(super) fn turning(&self, axis: &Vec3) -> Spatial {
        Spatial { angular: self.rotational.times(axis), linear: self.coupling.times(axis) }
    }

    /// The force for a unit acceleration along an axis.
    #[inline]
    pub(super) fn sliding(&self, axis: &Vec3) -> Spatial {
        Spatial {
            angular: self.coupling.transpose_times(axis),
            linear: self.translational.times(axis),
        }
    }

    /// This less `weight` u uᵀ: what is felt through a joint that gives way.
    #[inline]
    pub(super) fn released(&self, u: &Spatial, weight: f64) -> Self {
        let w = *u * weight;
        Self {
            rotational: Symmetric::from_fn(|i, j| {
                self.rotational.at(i, j) - u.angular[i] * w.angular[j]
            }),
            coupling: Columns::from_fn(|j| self.coupling.0[j] - u.linear * w.angular[j]),
            translational: Symmetric::from_fn(|i, j| {
                self.translational.at(i, j) - u.linear[i] * w.linear[j]
            }),
        }
    }

    /// Adds an inertia whose origin lies at `offset`.
    #[inline]
    pub(super) fn add_from(&mut self, other: &Self, offset: &Vec3) {
        let lever = Columns::from_fn(|j| offset.cross(&other.translational.column(j))).0;
        let shifted = Columns::from_fn(|j| {
            other.coupling.0[j] + Vec3::new(lever[0][j], lever[1][j], lever[2][j])
        });
        let before = Columns::from_fn(|j| offset.cross(&other.coupling.0[j])).0;
        let after = Columns::from_fn(|j| offset.cross(&shifted.0[j])).0;
        self.rotational = Symmetric::from_fn(|i, j| {
            self.rotational.at(i, j) + other.rotational.at(i, j) + before[j][i] + after[i][j]
        });
        self.coupling = Columns::from_fn(|j| self.coupling.0[j] + shifted.0[j]);
        self.translational =
            Symmetric::from_fn(|i, j| self.translational.at(i, j) + other.translational.at(i, j));
    }

    /// What a force gives, unless a mass or a moment of inertia is below about its floor.
    pub(super) fn acceleration(
        &self,
        force: &Spatial,
        mass_floor: f64,
        moment_floor: f64,
    ) -> Option<Spatial> {
        let lightness = self.translational.inverse(mass_floor)?;
        let drift = Columns::from_fn(|j| lightness.times(&self.coupling.0[j]));
        let central = Symmetric::from_fn(|i, j| {
            self.rotational.at(i, j) - self.coupling.0[i].dot(&drift.0[j])
        });
        let torque = force.angular - drift.transpose_times(&force.linear);
        let angular = central.inverse(moment_floor)?.times(&torque);
        Some(Spatial { angular, linear: lightness.times(&force.linear) - drift.times(&angular) })
    }
}
