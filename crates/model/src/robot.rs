//! A robot as its URDF declares it.

use nalgebra::{Isometry3, Matrix3, UnitVector3, Vector3};

/// A tree of links, in depth-first order with siblings in the order of the file.
///
/// `links[0]` is the root, and `joints[i]` carries `links[i + 1]`.
#[derive(Debug, Clone, PartialEq)]
pub struct Robot {
    /// The name in the file.
    pub name: String,
    /// Every link; a parent comes before its children.
    pub links: Vec<Link>,
    /// Every joint, fixed ones included.
    pub joints: Vec<Joint>,
}

impl Robot {
    /// The joints that move, in the order that states and efforts list them.
    pub fn moving_joints(&self) -> impl Iterator<Item = &Joint> {
        self.joints.iter().filter(|joint| joint.kind != JointKind::Fixed)
    }
}

/// A rigid part of a robot.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Link {
    /// The name in the file.
    pub name: String,
    /// `None` when the file gives no `<inertial>`, which means no mass.
    pub inertial: Option<Inertial>,
    /// Its collision and visual shapes, which have no part in the dynamics.
    pub shapes: Vec<Shape>,
    /// Where the file declares it.
    pub line: Option<u32>,
}

/// A link's `<inertial>`, as written.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Inertial {
    /// In kg.
    pub mass: f64,
    /// The inertial frame, whose origin is the centre of mass.
    pub link_from_inertial: Isometry3<f64>,
    /// About the centre of mass, in the inertial frame's axes, in kg·m².
    pub tensor: Matrix3<f64>,
}

/// A `<collision>` or a `<visual>`.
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
    /// A `<collision>`.
    Collision,
    /// A `<visual>`.
    Visual,
}

/// The form of a shape, centred on its frame. Lengths are in m.
#[derive(Debug, Clone, PartialEq)]
#[expect(missing_docs, reason = "the fields are URDF's attributes")]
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

/// How a joint lets its child move.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum JointKind {
    /// Turns about its axis, and declares limits.
    Revolute,
    /// Turns about its axis without limit.
    Continuous,
    /// Slides along its axis.
    Prismatic,
    /// Welds the child to the parent.
    Fixed,
}

/// A connection between two links.
#[derive(Debug, Clone, PartialEq)]
pub struct Joint {
    /// The name in the file.
    pub name: String,
    /// How the child may move.
    pub kind: JointKind,
    /// The parent's index in [`Robot::links`].
    pub parent: usize,
    /// The child link's frame when the joint's position is zero.
    pub parent_from_joint: Isometry3<f64>,
    /// In the child link's frame.
    pub axis: UnitVector3<f64>,
    /// Viscous damping, in N·m·s/rad or N·s/m.
    pub damping: f64,
    /// Coulomb friction, in N·m or N.
    pub friction: f64,
    /// The lower and upper position. No comparison enforces them.
    pub position_limits: Option<[f64; 2]>,
    /// The declared largest effort.
    pub effort_limit: Option<f64>,
    /// The declared largest speed.
    pub velocity_limit: Option<f64>,
    /// The joint that this one declares it mimics. It moves independently all the same.
    pub mimics: Option<String>,
    /// Where the file declares it.
    pub line: Option<u32>,
}

impl Joint {
    /// A joint without damping, friction or limits.
    pub fn new(
        name: impl Into<String>,
        kind: JointKind,
        parent: usize,
        parent_from_joint: Isometry3<f64>,
        axis: UnitVector3<f64>,
    ) -> Self {
        Self {
            name: name.into(),
            kind,
            parent,
            parent_from_joint,
            axis,
            damping: 0.0,
            friction: 0.0,
            position_limits: None,
            effort_limit: None,
            velocity_limit: None,
            mimics: None,
            line: None,
        }
    }
}
