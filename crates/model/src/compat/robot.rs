//! The released form of a mechanism's parts.

use nalgebra::{Isometry3, UnitVector3};

use crate::mechanism::{self, Builder, Declaration, Declared, JointType, Source};
use crate::{Inertial, Shape};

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

impl From<&Robot> for Builder {
    fn from(robot: &Robot) -> Self {
        let mut links = robot.links.iter().cloned().map(|Link { name, inertial, shapes, line }| {
            mechanism::Link {
                name,
                inertial,
                shapes,
                source: Source { file: None, line },
                ..Default::default()
            }
        });
        let mut parts = Self::new(&robot.name, links.next().unwrap_or_default());
        for (joint, child) in robot.joints.iter().zip(links) {
            parts.declarations.extend(joint.mimics.clone().map(|leader| Declaration {
                declared: Declared::Mimic { leader, multiplier: 1.0, offset: 0.0 },
                part: parts.joints().len(),
                source: Source { file: None, line: joint.line },
            }));
            let kind = match joint.kind {
                JointKind::Revolute => JointType::Revolute,
                JointKind::Continuous => JointType::Continuous,
                JointKind::Prismatic => JointType::Prismatic,
                JointKind::Fixed => JointType::Fixed,
            };
            let joint = mechanism::Joint {
                parent_from_joint: joint.parent_from_joint,
                damping: joint.damping,
                friction: joint.friction,
                position_limits: joint.position_limits,
                effort_limit: joint.effort_limit,
                velocity_limit: joint.velocity_limit,
                source: Source { file: None, line: joint.line },
                ..mechanism::Joint::new(&joint.name, kind, joint.parent, joint.axis)
            };
            parts.attach(joint, child);
        }
        parts
    }
}

impl From<&Builder> for Robot {
    fn from(parts: &Builder) -> Self {
        let link = |link: &mechanism::Link| Link {
            name: link.name.clone(),
            inertial: link.inertial,
            shapes: link.shapes.clone(),
            line: link.source.line,
        };
        let joint = |(index, joint): (usize, &mechanism::Joint)| Joint {
            name: joint.name.clone(),
            kind: match joint.kind {
                JointType::Revolute => JointKind::Revolute,
                JointType::Continuous => JointKind::Continuous,
                JointType::Prismatic => JointKind::Prismatic,
                JointType::Fixed => JointKind::Fixed,
            },
            parent: joint.parent,
            parent_from_joint: joint.parent_from_joint,
            axis: joint.axis,
            damping: joint.damping,
            friction: joint.friction,
            position_limits: joint.position_limits,
            effort_limit: joint.effort_limit,
            velocity_limit: joint.velocity_limit,
            mimics: parts.declarations.iter().find_map(|it| match &it.declared {
                Declared::Mimic { leader, .. } if it.part == index => Some(leader.clone()),
                _ => None,
            }),
            line: joint.source.line,
        };
        Self {
            name: parts.name.clone(),
            links: parts.links().iter().map(link).collect(),
            joints: parts.joints().iter().enumerate().map(joint).collect(),
        }
    }
}
