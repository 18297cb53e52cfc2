//! The solid cylinder, hinged at one end.

use super::Pendulum;

/// A solid cylinder of even density.
///
/// Textbooks hang a point mass, but an engine reads a URDF's inertia, so only a body can match it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Cylinder {
    /// In kg.
    pub mass: f64,
    /// In m.
    pub length: f64,
    /// In m.
    pub radius: f64,
}

impl Cylinder {
    /// About its own axis, m r² / 2, in kg·m².
    pub fn axial_inertia(&self) -> f64 {
        0.5 * self.mass * self.radius.powi(2)
    }

    /// About a diameter through the centre of mass, m (3r² + L²) / 12, in kg·m².
    pub fn inertia_about_center(&self) -> f64 {
        self.mass * (3.0 * self.radius.powi(2) + self.length.powi(2)) / 12.0
    }

    /// About a diameter of one end, m (4L² + 3r²) / 12, in kg·m².
    pub fn inertia_about_pivot(&self) -> f64 {
        self.inertia_about_center() + self.mass * (0.5 * self.length).powi(2)
    }

    /// Hinged at one end without friction and upright at zero, under `gravity` m/s² downwards.
    pub fn pendulum(&self, gravity: f64) -> Pendulum {
        Pendulum::new(self.inertia_about_pivot(), self.mass * gravity * 0.5 * self.length, 0.0)
    }
}
