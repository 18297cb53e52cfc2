//! How far a set of points reaches. It needs no closed surface.

use nalgebra::{Matrix3, Vector3};

use crate::PrincipalInertia;

/// The convex hull of some points, which is only ever asked about one direction at a time.
pub(super) struct Extent {
    points: Vec<Vector3<f64>>,
    /// The axes of the smallest box around them that was found.
    pub axes: [Vector3<f64>; 3],
}

impl Extent {
    pub(super) fn of(points: Vec<Vector3<f64>>) -> Self {
        let mean = points.iter().sum::<Vector3<f64>>() / points.len() as f64;
        let scatter: Matrix3<f64> =
            points.iter().map(|it| (it - mean) * (it - mean).transpose()).sum();
        let mut extent = Self { points, axes: axes_of(&Matrix3::identity()) };
        let upright = (extent.axes, extent.volume());
        extent.axes = axes_of(&scatter);
        if extent.volume() >= upright.1 {
            extent.axes = upright.0;
        }
        extent
    }

    /// The least and the greatest coordinate along a direction.
    pub(super) fn along(&self, direction: &Vector3<f64>) -> [f64; 2] {
        let coordinates = self.points.iter().map(|point| point.dot(direction));
        coordinates
            .fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], it| [low.min(it), high.max(it)])
    }

    fn sides(&self) -> Vector3<f64> {
        self.axes.map(|axis| self.along(&axis)).map(|[low, high]| high - low).into()
    }

    /// Of the box, and so at least that of anything inside the hull.
    pub(super) fn volume(&self) -> f64 {
        self.sides().product()
    }

    /// The box's longest side.
    pub(super) fn length(&self) -> f64 {
        self.sides().max()
    }

    fn centre(&self) -> Vector3<f64> {
        self.axes.iter().map(|axis| axis * self.along(axis).iter().sum::<f64>() / 2.0).sum()
    }

    /// At most a point's distance from the hull, and not above zero inside it.
    pub(super) fn distance_to(&self, point: &Vector3<f64>) -> f64 {
        let outward = (point - self.centre()).try_normalize(0.0);
        let beyond = |direction: Vector3<f64>| {
            let ([low, high], at) = (self.along(&direction), point.dot(&direction));
            (at - high).max(low - at)
        };
        self.axes.into_iter().chain(outward).map(beyond).fold(f64::NEG_INFINITY, f64::max)
    }
}

/// The principal axes of a symmetric tensor.
pub(super) fn axes_of(tensor: &Matrix3<f64>) -> [Vector3<f64>; 3] {
    let turn = PrincipalInertia::of(tensor).body_from_principal;
    [Vector3::x(), Vector3::y(), Vector3::z()].map(|axis| turn * axis)
}
