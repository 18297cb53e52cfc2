//! Inertia tensors in the form that Rapier can hold.

use nalgebra::{Matrix3, Rotation3, UnitQuaternion, Vector3};

/// A tensor as its principal moments and axes. A moment may be zero or negative.
#[derive(Debug, Clone, Copy)]
pub(crate) struct PrincipalInertia {
    pub(crate) moments: Vector3<f64>,
    pub(crate) body_from_principal: UnitQuaternion<f64>,
}

impl PrincipalInertia {
    pub(crate) fn of(tensor: &Matrix3<f64>) -> Self {
        let eigen = tensor.symmetric_eigen();
        let mut axes = eigen.eigenvectors;
        if axes.determinant() < 0.0 {
            axes.column_mut(2).neg_mut();
        }
        let rotation =
            UnitQuaternion::from_rotation_matrix(&Rotation3::from_matrix_unchecked(axes));
        Self {
            moments: eigen.eigenvalues,
            body_from_principal: UnitQuaternion::new_normalize(rotation.into_inner()),
        }
    }

    /// What to add to every moment so that a multibody link keeps this tensor, if it needs any.
    ///
    /// Rapier stores the inverse tensor and inverts it by cofactors at each step. For moments
    /// a ≤ b ≤ c that magnifies round-off by bc/a², and with a = 0 it loses the tensor altogether.
    pub(crate) fn padding(&self, epsilon: f64) -> Option<f64> {
        /// The share of its digits that a tensor may lose before it is worth an extra link.
        const DIGITS_LOST: f64 = 0.4;
        let mut sizes: [f64; 3] = self.moments.abs().into();
        sizes.sort_by(f64::total_cmp);
        let [a, b, c] = sizes;
        let fragile = c > 0.0 && b * c * epsilon.powf(DIGITS_LOST) >= a * a;
        fragile.then_some(2.0 * c)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn principal_axes_give_the_tensor_back() {
        let shapes = [
            [2.0, 1.0, 1.0],
            [1.0, 1.0, 0.0],
            [3.0, 2.0, -0.5],
            [1.0, 1.0 + 1e-9, 1.0 - 1e-7],
            [3e-9, 2e-9, 1.5e-9],
            [0.0; 3],
        ];
        let mut worst: f64 = 0.0;
        for moments in shapes.map(Vector3::from) {
            for turn in 0..2000 {
                let size = 10_f64.powi(-(turn % 16));
                let [roll, pitch, yaw] = [1.0, 2.3, 3.7].map(|rate| (rate * f64::from(turn)).sin());
                let axes = Rotation3::from_euler_angles(roll * size, pitch * size, yaw * size);
                let tensor = axes * Matrix3::from_diagonal(&moments) * axes.transpose();
                let principal = PrincipalInertia::of(&tensor);
                let axes = principal.body_from_principal.to_rotation_matrix();
                let back = axes * Matrix3::from_diagonal(&principal.moments) * axes.transpose();
                worst = worst.max((back - tensor).amax() / moments.amax().max(f64::MIN_POSITIVE));
            }
        }
        assert!(worst < 32.0 * f64::EPSILON, "{worst:e}");
    }
}
