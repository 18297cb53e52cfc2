//! Links and joints.

use std::path::Path;
use std::sync::Arc;

use nalgebra::{Isometry3, Translation3, UnitQuaternion, UnitVector3};

use crate::{Diagnostic, Inertial, MassProperties, Shape, ShapeRole};

/// Where a part is declared.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct Source {
    /// As the user named it.
    pub file: Option<Arc<Path>>,
    /// From 1.
    pub line: Option<u32>,
}

impl Source {
    /// A fault of the part that is declared here.
    pub fn fault(&self, message: impl Into<String>, fix: impl Into<String>) -> Diagnostic {
        let file = self.file.as_deref().map(Into::into);
        Diagnostic { file, line: self.line, ..Diagnostic::new(message, fix) }
    }
}

/// A rigid part.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct Link {
    /// The name in the file.
    pub name: String,
    /// `None` when the file gives it no mass.
    pub inertial: Option<Inertial>,
    /// What it collides with and is drawn as.
    pub shapes: Vec<Shape>,
    /// What its file tells engines about its contacts, as sorted text. It has no part in the dynamics.
    pub contact_settings: Vec<String>,
    /// The share of its weight that is taken away, at its centre of mass. At 1 gravity is off for it.
    pub gravity_compensation: f64,
    /// Whether no file declares it, and it is there only to carry a joint.
    pub implied: bool,
    /// Where it is declared.
    pub source: Source,
}

impl Link {
    /// A link without shapes.
    pub fn new(name: impl Into<String>, inertial: Option<Inertial>) -> Self {
        Self { name: name.into(), inertial, ..Self::default() }
    }

    /// The massless link that a joint moves, where that is none of the file's.
    pub fn implied_by(joint: &Joint) -> Self {
        let (name, source) = (format!("{} frame", joint.name), joint.source.clone());
        Self { name, implied: true, source, ..Self::default() }
    }

    /// In its own frame.
    pub fn mass_properties(&self) -> MassProperties {
        self.inertial.as_ref().map(MassProperties::from).unwrap_or_default()
    }

    /// Its shapes of one role.
    pub fn shapes_for(&self, role: ShapeRole) -> impl Iterator<Item = &Shape> {
        self.shapes.iter().filter(move |shape| shape.role == role)
    }

    /// Those shapes as one solid of a density in kg/m³. `None` if one is a mesh.
    pub fn solid(&self, role: ShapeRole, density: f64) -> Option<MassProperties> {
        self.shapes_for(role).try_fold(MassProperties::default(), |sum, shape| {
            Some(sum.welded_to(&shape.solid(density)?))
        })
    }
}

/// What a degree of freedom does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Motion {
    /// About the axis, in rad.
    Turn,
    /// Along the axis, in m.
    Slide,
}

/// How a joint lets its child move.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum JointType {
    /// Turns about its axis, and may have position limits.
    Revolute,
    /// Turns about its axis without limit.
    Continuous,
    /// Slides along its axis.
    Prismatic,
    /// Welds the child to the parent.
    Fixed,
}

/// Holds a joint to `multiplier` · q + `offset`, where q is its leader's position. It does no work.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Coupling {
    /// The leader's index among the joints. In a `Mechanism`, a leader never follows another.
    pub leader: usize,
    /// In the follower's unit for each of the leader's.
    pub multiplier: f64,
    /// In the follower's unit.
    pub offset: f64,
}

impl Coupling {
    /// To the joint of this index.
    pub fn new(leader: usize, multiplier: f64, offset: f64) -> Self {
        Self { leader, multiplier, offset }
    }
}

/// A connection between a parent and a child. Units are N·m and rad, or N and m where it slides.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Joint {
    /// The name in the file.
    pub name: String,
    /// How the child may move.
    pub kind: JointType,
    /// The parent's index: among the links in a `Builder`, among the bodies in a `Mechanism`.
    pub parent: usize,
    /// The child's pose in its parent when the joint's position is zero.
    pub parent_from_joint: Isometry3<f64>,
    /// In the child's frame.
    pub axis: UnitVector3<f64>,
    /// The length that the file gives the axis. It acts on nothing, but some importers keep it.
    pub axis_length: f64,
    /// Its position in the pose that the file draws, where a scenario starts it by default.
    pub initial_position: f64,
    /// Viscous damping, in N·m·s/rad.
    pub damping: f64,
    /// Coulomb friction, in N·m.
    pub friction: f64,
    /// A rotor's inertia, in kg·m². It adds to this joint's diagonal term of the mass matrix alone.
    pub armature: f64,
    /// Of a passive spring, in N·m/rad.
    pub stiffness: f64,
    /// Where that spring is at rest.
    pub spring_position: f64,
    /// The servo's gain on the error of position, in N·m/rad.
    pub kp: f64,
    /// The servo's gain on the error of velocity, in N·m·s/rad.
    pub kd: f64,
    /// Clamps the whole drive: the effort and the servo together.
    pub effort_clamp: Option<f64>,
    /// Clamps the sum of its actuators. See [`Builder::set_actuators`](super::Builder::set_actuators).
    pub actuator_range: Option<[f64; 2]>,
    /// Holds it to another joint.
    pub coupling: Option<Coupling>,
    /// Where an engine is asked to stop it. The reference has no stops.
    pub stops: Option<[f64; 2]>,
    /// The speed that an engine is asked to keep it under. The reference has no such cap.
    pub speed_cap: Option<f64>,
    /// The declared lower and upper position. These three act only through the fields above.
    pub position_limits: Option<[f64; 2]>,
    /// The declared largest effort.
    pub effort_limit: Option<f64>,
    /// The declared largest speed.
    pub velocity_limit: Option<f64>,
    /// Where it is declared.
    pub source: Source,
}

impl Joint {
    /// A joint at its parent's origin, with nothing that resists or limits it.
    pub fn new(name: &str, kind: JointType, parent: usize, axis: UnitVector3<f64>) -> Self {
        Self {
            name: name.into(),
            kind,
            parent,
            parent_from_joint: Isometry3::identity(),
            axis,
            axis_length: 1.0,
            initial_position: 0.0,
            damping: 0.0,
            friction: 0.0,
            armature: 0.0,
            stiffness: 0.0,
            spring_position: 0.0,
            kp: 0.0,
            kd: 0.0,
            effort_clamp: None,
            actuator_range: None,
            coupling: None,
            stops: None,
            speed_cap: None,
            position_limits: None,
            effort_limit: None,
            velocity_limit: None,
            source: Source::default(),
        }
    }

    /// Whether it is no weld.
    #[inline]
    pub fn moves(&self) -> bool {
        self.kind != JointType::Fixed
    }

    /// What it does, if it moves.
    #[inline]
    pub fn motion(&self) -> Motion {
        if self.kind == JointType::Prismatic { Motion::Slide } else { Motion::Turn }
    }

    /// Whether it has a gain.
    #[inline]
    pub fn has_servo(&self) -> bool {
        self.kp != 0.0 || self.kd != 0.0
    }

    /// An effort, within the clamp.
    #[inline]
    pub fn clamped(&self, effort: f64) -> f64 {
        self.effort_clamp.map_or(effort, |limit| effort.min(limit).max(-limit))
    }

    /// The position limits, if they leave it any room.
    pub fn range(&self) -> Option<[f64; 2]> {
        self.position_limits.filter(|[lower, upper]| lower < upper)
    }

    /// The child's pose in its parent at a joint position.
    #[inline]
    pub fn parent_from_child(&self, position: f64) -> Isometry3<f64> {
        match self.motion() {
            Motion::Turn => {
                self.parent_from_joint * UnitQuaternion::from_axis_angle(&self.axis, position)
            }
            Motion::Slide => self.parent_from_joint * Translation3::from(*self.axis * position),
        }
    }
}
