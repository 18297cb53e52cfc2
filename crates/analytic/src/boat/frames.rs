//! Vectors that know their frame, and angles that know their unit.

use std::marker::PhantomData;
use std::ops::{Add, Mul, Sub};

use nalgebra::Vector2;

/// The frame of the chart: x east, y north.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Global;

/// The frame of the boat: x to the bow, y to port.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Relative;

/// An angle in degrees, counter-clockwise. Tables, the sail and the rudder use these.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd, Default)]
pub struct Degrees(pub f64);

/// An angle in radians, counter-clockwise. The heading uses these.
///
/// Neither unit passes for the other:
///
/// ```compile_fail,E0308
/// use analytic::boat::{Degrees, Global, Vector};
/// Vector::<Global>::new(0.0, -6.0).to_relative(Degrees(90.0));
/// ```
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd, Default)]
pub struct Radians(pub f64);

impl From<Degrees> for Radians {
    fn from(angle: Degrees) -> Self {
        Self(angle.0.to_radians())
    }
}

impl From<Radians> for Degrees {
    fn from(angle: Radians) -> Self {
        Self(angle.0.to_degrees())
    }
}

impl Degrees {
    /// The same direction in [−180°, 180°), without rounding.
    #[must_use]
    pub fn wrapped(self) -> Self {
        let within_a_turn = if self.0.abs() < 360.0 { self.0 } else { self.0 % 360.0 };
        Self(match within_a_turn {
            180.0.. => within_a_turn - 360.0,
            ..-180.0 => within_a_turn + 360.0,
            _ => within_a_turn,
        })
    }

    /// Exact at multiples of 90°, so that a centred rudder gives no torque at all.
    pub(super) fn sin_cos(self) -> (f64, f64) {
        let quarters = (self.0 / 90.0).round();
        let (sin, cos) = (self.0 - 90.0 * quarters).to_radians().sin_cos();
        match (quarters as i64).rem_euclid(4) {
            0 => (sin, cos),
            1 => (cos, -sin),
            2 => (-sin, -cos),
            _ => (-cos, sin),
        }
    }
}

/// A vector in the plane, in the axes of [`Global`] or [`Relative`].
///
/// ```
/// use analytic::boat::{Degrees, Global, Relative, Vector};
///
/// let northerly = Vector::<Global>::new(0.0, -6.0);
/// let boat_velocity = Vector::<Relative>::new(2.0, 0.0);
/// let apparent = northerly.to_relative(Degrees(90.0).into()) - boat_velocity;
/// assert_eq!(apparent.x, -8.0);
/// ```
///
/// Without the conversion, that does not compile:
///
/// ```compile_fail,E0308
/// use analytic::boat::{Global, Relative, Vector};
///
/// let northerly = Vector::<Global>::new(0.0, -6.0);
/// let boat_velocity = Vector::<Relative>::new(2.0, 0.0);
/// let apparent = northerly - boat_velocity;
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Vector<Frame> {
    /// East, or to the bow.
    pub x: f64,
    /// North, or to port.
    pub y: f64,
    frame: PhantomData<Frame>,
}

impl<Frame: Copy> Vector<Frame> {
    /// No length.
    pub const ZERO: Self = Self::new(0.0, 0.0);

    /// From its components.
    pub const fn new(x: f64, y: f64) -> Self {
        Self { x, y, frame: PhantomData }
    }

    /// Its length.
    pub fn norm(self) -> f64 {
        self.dot(self).sqrt()
    }

    /// Counter-clockwise from the frame's x axis.
    pub fn direction(self) -> Degrees {
        Radians(self.y.atan2(self.x)).into()
    }

    pub(super) fn unit(direction: Degrees) -> Self {
        let (sin, cos) = direction.sin_cos();
        Self::new(cos, sin)
    }

    pub(super) fn dot(self, other: Self) -> f64 {
        self.x * other.x + self.y * other.y
    }

    /// Positive when `other` points to the left of `self`.
    pub(super) fn cross(self, other: Self) -> f64 {
        self.x * other.y - self.y * other.x
    }

    pub(super) fn turned_left(self) -> Self {
        Self::new(-self.y, self.x)
    }

    fn turned<Other: Copy>(self, angle: f64) -> Vector<Other> {
        let (sin, cos) = angle.sin_cos();
        Vector::new(cos * self.x - sin * self.y, sin * self.x + cos * self.y)
    }
}

impl Vector<Global> {
    /// The same vector in the axes of a boat on this heading.
    pub fn to_relative(self, heading: Radians) -> Vector<Relative> {
        self.turned(-heading.0)
    }
}

impl Vector<Relative> {
    /// The same vector in the chart's axes, for a boat on this heading.
    pub fn to_global(self, heading: Radians) -> Vector<Global> {
        self.turned(heading.0)
    }
}

impl<Frame: Copy> From<Vector2<f64>> for Vector<Frame> {
    fn from(vector: Vector2<f64>) -> Self {
        Self::new(vector.x, vector.y)
    }
}

impl<Frame> From<Vector<Frame>> for Vector2<f64> {
    fn from(vector: Vector<Frame>) -> Self {
        Self::new(vector.x, vector.y)
    }
}

impl<Frame: Copy> Add for Vector<Frame> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl<Frame: Copy> Sub for Vector<Frame> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl<Frame: Copy> Mul<f64> for Vector<Frame> {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}
