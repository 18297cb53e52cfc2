//! The shapes of links, which have no part in the dynamics.

use std::f64::consts::PI;

use nalgebra::{Isometry3, Matrix3, Vector3};

use crate::MassProperties;

/// A shape that a link collides with, or is drawn as.
#[derive(Debug, Clone, PartialEq)]
pub struct Shape {
    /// Which of the two it is.
    pub role: ShapeRole,
    /// Its pose in the link.
    pub link_from_shape: Isometry3<f64>,
    /// Its form and size.
    pub geometry: Geometry,
}

/// What a shape is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ShapeRole {
    /// Contacts.
    Collision,
    /// Drawing.
    Visual,
}

/// The form of a shape, centred on its frame. Lengths are in m.
#[derive(Debug, Clone, PartialEq)]
#[expect(missing_docs, reason = "the variants' comments name the fields")]
pub enum Geometry {
    /// A box with these full side lengths.
    Box { size: Vector3<f64> },
    /// A cylinder along z.
    Cylinder { radius: f64, length: f64 },
    /// A cylinder along z with a hemisphere added to each end.
    Capsule { radius: f64, length: f64 },
    /// A sphere.
    Sphere { radius: f64 },
    /// A mesh file, which is never read for the dynamics.
    Mesh { filename: String, scale: Vector3<f64> },
}

impl Geometry {
    /// The side lengths of the box around it, in m. `None` for a mesh.
    pub fn bounds(&self) -> Option<Vector3<f64>> {
        let round = |radius: f64, length: f64| Vector3::new(2.0 * radius, 2.0 * radius, length);
        match *self {
            Self::Box { size } => Some(size),
            Self::Cylinder { radius, length } => Some(round(radius, length)),
            Self::Capsule { radius, length } => Some(round(radius, length + 2.0 * radius)),
            Self::Sphere { radius } => Some(round(radius, 2.0 * radius)),
            Self::Mesh { .. } => None,
        }
    }
}

impl Shape {
    /// The shape as a solid of a density in kg/m³, in its link's frame. `None` for a mesh.
    pub fn solid(&self, density: f64) -> Option<MassProperties> {
        let round = |radius: f64, length: f64, capped: bool| {
            let tube = PI * radius * radius * length;
            let ball = if capped { 4.0 / 3.0 * PI * radius.powi(3) } else { 0.0 };
            let along = (tube / 2.0 + 0.4 * ball) * radius * radius;
            let across = tube * (3.0 * radius * radius + length * length) / 12.0
                + ball * (0.4 * radius * radius + length * length / 4.0 + 0.375 * length * radius);
            (tube + ball, Vector3::new(across, across, along))
        };
        let (volume, moments) = match self.geometry {
            Geometry::Box { size } => {
                let volume = size.product().abs();
                (volume, size.map(|side| volume * (size.norm_squared() - side * side) / 12.0))
            }
            Geometry::Cylinder { radius, length } => round(radius, length, false),
            Geometry::Capsule { radius, length } => round(radius, length, true),
            Geometry::Sphere { radius } => round(radius, 0.0, true),
            Geometry::Mesh { .. } => return None,
        };
        let inertia = Matrix3::from_diagonal(&(density * moments));
        let centred = MassProperties { mass: density * volume, inertia, ..Default::default() };
        Some(centred.transformed(&self.link_from_shape))
    }
}
