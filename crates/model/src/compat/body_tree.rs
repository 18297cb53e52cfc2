//! The released form of a [`Mechanism`].

use nalgebra::{Isometry3, UnitVector3};

use super::Robot;
use crate::mechanism::{Builder, Joint, JointType, Link};
use crate::{BaseState, Inertial, MassProperties, Mechanism, Motion, State};

/// Links that move as one. Its frame is that of the first.
#[derive(Debug, Clone, PartialEq)]
pub struct Body {
    /// The name of its first link.
    pub name: String,
    /// Of all its links together.
    pub mass_properties: MassProperties,
    /// Each link's index in [`Robot::links`], and its pose in the body.
    pub links: Vec<(usize, Isometry3<f64>)>,
}

/// A joint that moves.
#[derive(Debug, Clone, PartialEq)]
pub struct BodyJoint {
    /// The name in the file.
    pub name: String,
    /// Whether it turns or slides.
    pub motion: Motion,
    /// The parent's index in [`BodyTree::bodies`].
    pub parent: usize,
    /// The child body's frame when the joint's position is zero.
    pub parent_from_joint: Isometry3<f64>,
    /// In the child body's frame.
    pub axis: UnitVector3<f64>,
    /// Viscous damping, in N·m·s/rad or N·s/m.
    pub damping: f64,
    /// Coulomb friction, in N·m or N.
    pub friction: f64,
}

impl BodyJoint {
    /// The child body's pose in its parent at a joint position.
    pub fn parent_from_child(&self, position: f64) -> Isometry3<f64> {
        Joint::from(self).parent_from_child(position)
    }
}

/// `bodies[0]` is the base, and `joints[i]` moves `bodies[i + 1]`.
///
/// The joints are [`Robot::moving_joints`], in the same order.
#[derive(Debug, Clone, PartialEq)]
pub struct BodyTree {
    /// A parent comes before its children.
    pub bodies: Vec<Body>,
    /// One for each body but the base.
    pub joints: Vec<BodyJoint>,
}

impl From<&BodyJoint> for Joint {
    fn from(joint: &BodyJoint) -> Self {
        let slides = joint.motion == Motion::Slide;
        let kind = if slides { JointType::Prismatic } else { JointType::Continuous };
        Self {
            parent_from_joint: joint.parent_from_joint,
            damping: joint.damping,
            friction: joint.friction,
            ..Self::new(&joint.name, kind, joint.parent, joint.axis)
        }
    }
}

impl From<&Robot> for BodyTree {
    fn from(robot: &Robot) -> Self {
        let mechanism = Builder::from(robot).build();
        let bodies = mechanism.bodies().iter().map(|body| Body {
            name: body.name.clone(),
            mass_properties: body.mass_properties,
            links: body.links.iter().map(|&link| (link, mechanism.placement(link).1)).collect(),
        });
        let joints = mechanism.joints().iter().map(|joint| BodyJoint {
            name: joint.name.clone(),
            motion: joint.motion(),
            parent: joint.parent,
            parent_from_joint: joint.parent_from_joint,
            axis: joint.axis,
            damping: joint.damping,
            friction: joint.friction,
        });
        Self { bodies: bodies.collect(), joints: joints.collect() }
    }
}

impl BodyTree {
    /// The mechanism that has a link for each of these bodies.
    pub fn to_mechanism(&self, floating_base: bool) -> Mechanism {
        let mut links = self.bodies.iter().map(|body| {
            let MassProperties { mass, center_of_mass, inertia } = body.mass_properties;
            let link_from_inertial = center_of_mass.into();
            Link::new(&body.name, Some(Inertial { mass, link_from_inertial, tensor: inertia }))
        });
        let mut parts = Builder::new("", links.next().unwrap_or_default());
        parts.floating_base = floating_base;
        for (joint, child) in self.joints.iter().zip(links) {
            parts.attach(joint.into(), child);
        }
        parts.build()
    }

    /// Each body's pose in the world.
    pub fn poses(&self, world_from_base: Isometry3<f64>, positions: &[f64]) -> Vec<Isometry3<f64>> {
        let Isometry3 { translation, rotation: orientation } = world_from_base;
        let base = BaseState { position: translation.vector, orientation, ..BaseState::default() };
        let state = State { base: Some(base), positions: positions.into(), velocities: Vec::new() };
        self.to_mechanism(true).poses(&state)
    }
}
