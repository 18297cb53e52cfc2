//! A mechanism's parts, as declared.

use super::{Declaration, Joint, Link};

/// A tree of links that can be edited, with its welds. `joints()[i]` carries `links()[i + 1]`.
///
/// Readers list links depth first, with siblings in the order of the file.
#[derive(Debug, Clone, PartialEq)]
pub struct Builder {
    /// The name in the file.
    pub name: String,
    /// Whether the root link is free. If not, it is fixed at the world's origin.
    pub floating_base: bool,
    /// What acts only once it is [enforced](Self::enforce).
    pub declarations: Vec<Declaration>,
    links: Vec<Link>,
    joints: Vec<Joint>,
}

impl Builder {
    /// One link, fixed to the world.
    pub fn new(name: impl Into<String>, root: Link) -> Self {
        let (declarations, joints) = Default::default();
        Self { name: name.into(), floating_base: false, declarations, links: vec![root], joints }
    }

    /// Hangs a link from an earlier one, and gives its index.
    pub fn attach(&mut self, joint: Joint, child: Link) -> usize {
        self.joints.push(joint);
        self.links.push(child);
        self.joints.len()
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
