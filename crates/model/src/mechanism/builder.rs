//! A mechanism's parts, as declared.

use nalgebra::{Isometry3, Vector3};

use super::{Actuator, Declaration, Joint, JointType, Link};

/// A tree of links that can be edited, with its welds. `joints()[i]` carries `links()[i + 1]`.
///
/// Readers list links depth first, with siblings in the order of the file.
#[derive(Debug, Clone, PartialEq)]
pub struct Builder {
    /// The name in the file.
    pub name: String,
    /// Whether the root link is free. If not, it is fixed at the world's origin.
    pub floating_base: bool,
    /// Where a free root link starts, unless a scenario says otherwise.
    pub world_from_root: Isometry3<f64>,
    /// What acts only once it is [enforced](Self::enforce).
    pub declarations: Vec<Declaration>,
    links: Vec<Link>,
    joints: Vec<Joint>,
    pub(super) actuators: Vec<Actuator>,
}

impl Builder {
    /// One link, fixed to the world.
    pub fn new(name: impl Into<String>, root: Link) -> Self {
        let (floating_base, world_from_root, declarations, joints, actuators) = Default::default();
        Self {
            name: name.into(),
            floating_base,
            world_from_root,
            declarations,
            links: vec![root],
            joints,
            actuators,
        }
    }

    /// Hangs a link from an earlier one, and gives its index.
    pub fn attach(&mut self, joint: Joint, child: Link) -> usize {
        self.joints.push(joint);
        self.links.push(child);
        self.joints.len()
    }

    /// As [`Self::attach`], for a joint that is not at its child's origin. The joint's own pose and
    /// axis are those of an implied link, to which the child is welded.
    pub fn attach_offset(
        &mut self,
        joint: Joint,
        joint_from_child: Isometry3<f64>,
        child: Link,
    ) -> usize {
        if joint_from_child == Isometry3::identity() {
            return self.attach(joint, child);
        }
        let (name, source) = (format!("{} weld", joint.name), joint.source.clone());
        let carrier = Link::implied_by(&joint);
        let carrier = self.attach(joint, carrier);
        let weld = Joint::new(&name, JointType::Fixed, carrier, Vector3::z_axis());
        self.attach(Joint { parent_from_joint: joint_from_child, source, ..weld }, child)
    }

    /// In the order of the file.
    pub fn actuators(&self) -> &[Actuator] {
        &self.actuators
    }

    /// The root first, and a parent before its children.
    pub fn links(&self) -> &[Link] {
        &self.links
    }

    /// Every joint, welds included.
    pub fn joints(&self) -> &[Joint] {
        &self.joints
    }

    /// The links, to edit.
    pub fn links_mut(&mut self) -> &mut [Link] {
        &mut self.links
    }

    /// The joints, to edit.
    pub fn joints_mut(&mut self) -> &mut [Joint] {
        &mut self.joints
    }
}
