//! Mass, centre of mass and inertia.

use nalgebra::{Isometry3, Matrix3, Point3, Rotation3, UnitQuaternion, Vector3};

/// A link's mass, in the frame that its file gives it in.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Inertial {
    /// In kg.
    pub mass: f64,
    /// The inertial frame, whose origin is the centre of mass.
    pub link_from_inertial: Isometry3<f64>,
    /// About the centre of mass, in the inertial frame's axes, in kg·m².
    pub tensor: Matrix3<f64>,
}

/// Mass, centre of mass and inertia, in the frame of whatever holds them.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct MassProperties {
    /// In kg.
    pub mass: f64,
    /// In m.
    pub center_of_mass: Vector3<f64>,
    /// About the centre of mass, in kg·m².
    pub inertia: Matrix3<f64>,
}

impl MassProperties {
    /// The same mass, seen from another frame.
    #[must_use]
    pub fn transformed(&self, new_from_old: &Isometry3<f64>) -> Self {
        let rotation = new_from_old.rotation.to_rotation_matrix().into_inner();
        Self {
            mass: self.mass,
            center_of_mass: (new_from_old * Point3::from(self.center_of_mass)).coords,
            inertia: rotation * self.inertia * rotation.transpose(),
        }
    }

    /// An ellipsoid with these half axes and a density of 1.
    pub(crate) fn of_ellipsoid(radii: &Vector3<f64>) -> Self {
        let mass = 4.0 / 3.0 * std::f64::consts::PI * radii.product();
        let moments = radii.map(|radius| mass * (radii.norm_squared() - radius * radius) / 5.0);
        Self { mass, inertia: Matrix3::from_diagonal(&moments), ..Self::default() }
    }

    /// A mass with this [spread](Self::spread).
    pub(crate) fn with_spread(
        mass: f64,
        center_of_mass: Vector3<f64>,
        spread: &Matrix3<f64>,
    ) -> Self {
        Self {
            mass,
            center_of_mass,
            inertia: mass * (Matrix3::identity() * spread.trace() - spread),
        }
    }

    /// The covariance of the mass's position, in m².
    pub(crate) fn spread(&self) -> Matrix3<f64> {
        (Matrix3::identity() * self.inertia.trace() / 2.0 - self.inertia) / self.mass
    }

    /// The same shape at another density.
    pub(crate) fn scaled(&self, factor: f64) -> Self {
        Self { mass: factor * self.mass, inertia: factor * self.inertia, ..*self }
    }

    /// The inertia about any point, by the parallel-axis theorem.
    pub fn inertia_about(&self, point: &Vector3<f64>) -> Matrix3<f64> {
        let arm = self.center_of_mass - point;
        self.inertia + self.mass * (Matrix3::identity() * arm.dot(&arm) - arm * arm.transpose())
    }

    /// Two masses in one frame, welded together.
    #[must_use]
    pub fn welded_to(&self, other: &Self) -> Self {
        let mass = self.mass + other.mass;
        let share = if mass == 0.0 { 0.0 } else { other.mass / mass };
        let center_of_mass = self.center_of_mass.lerp(&other.center_of_mass, share);
        let inertia = self.inertia_about(&center_of_mass) + other.inertia_about(&center_of_mass);
        Self { mass, center_of_mass, inertia }
    }
}

impl From<&Inertial> for MassProperties {
    /// In the link's frame.
    fn from(inertial: &Inertial) -> Self {
        Self { mass: inertial.mass, center_of_mass: Vector3::zeros(), inertia: inertial.tensor }
            .transformed(&inertial.link_from_inertial)
    }
}

impl From<MassProperties> for Inertial {
    /// In the link's axes.
    fn from(MassProperties { mass, center_of_mass, inertia }: MassProperties) -> Self {
        let tensor = (inertia + inertia.transpose()) / 2.0;
        Self { mass, link_from_inertial: center_of_mass.into(), tensor }
    }
}

/// An inertia tensor as its principal moments and axes.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct PrincipalInertia {
    /// In no particular order, in kg·m². Those of an impossible tensor may be negative.
    pub moments: Vector3<f64>,
    /// Takes the principal axes to the tensor's own. A diagonal tensor keeps its axes.
    pub body_from_principal: UnitQuaternion<f64>,
}

impl PrincipalInertia {
    /// Of a symmetric tensor.
    pub fn of(tensor: &Matrix3<f64>) -> Self {
        let diagonal = *tensor == Matrix3::from_diagonal(&tensor.diagonal());
        // Without a bound on the iterations, a tensor that holds a NaN would never finish.
        let eigen = (!diagonal).then(|| tensor.try_symmetric_eigen(f64::EPSILON, 1000)).flatten();
        let (mut axes, moments) = eigen.map_or((Matrix3::identity(), tensor.diagonal()), |it| {
            (it.eigenvectors, it.eigenvalues)
        });
        if axes.determinant() < 0.0 {
            axes.column_mut(2).neg_mut();
        }
        let rotation = UnitQuaternion::from(Rotation3::from_matrix_unchecked(axes));
        Self { moments, body_from_principal: UnitQuaternion::new_normalize(*rotation) }
    }

    /// The tensor that has these moments about the same axes.
    pub fn tensor_with(&self, moments: &Vector3<f64>) -> Matrix3<f64> {
        let axes = self.body_from_principal.to_rotation_matrix();
        axes * Matrix3::from_diagonal(moments) * axes.transpose()
    }
}
