//! A joint of either kind, as the backend keeps track of it.

use model::Motion;

use super::rapier::prelude::{
    GenericJoint, JointAxis, Pose, RigidBodyHandle, RigidBodySet, Vector,
};

/// The one freedom of a joint that moves: along or about the x axis of the joint's frame.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Dof {
    /// The joint's place in states and inputs.
    pub(crate) index: usize,
    pub(crate) motion: Motion,
    /// The joint's position where Rapier's coordinate is zero: MJCF's `ref`, as it is imported.
    pub(crate) zero: f64,
}

impl Dof {
    /// As Rapier names it. As a number, it is the freedom's place in a joint's coordinates.
    pub(super) fn axis(self) -> JointAxis {
        match self.motion {
            Motion::Turn => JointAxis::AngX,
            Motion::Slide => JointAxis::LinX,
        }
    }
}

/// A joint between two of Rapier's bodies.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Connection {
    pub(super) parent: RigidBodyHandle,
    pub(super) child: RigidBodyHandle,
    pub(super) parent_from_joint: Pose,
    pub(super) child_from_joint: Pose,
    /// `None` for a weld.
    pub(crate) dof: Option<Dof>,
}

impl Connection {
    pub(crate) fn new(
        parent: RigidBodyHandle,
        child: RigidBodyHandle,
        joint: &GenericJoint,
        dof: Option<Dof>,
    ) -> Self {
        let (parent_from_joint, child_from_joint) = (joint.local_frame1, joint.local_frame2);
        Self { parent, child, parent_from_joint, child_from_joint, dof }
    }

    /// The joint's axis in the world.
    pub(super) fn axis(&self, bodies: &RigidBodySet) -> Vector {
        *bodies[self.parent].rotation() * self.parent_from_joint.rotation * Vector::X
    }

    /// The joint's origin in the world, as the child carries it.
    pub(super) fn anchor(&self, bodies: &RigidBodySet) -> Vector {
        bodies[self.child].position() * self.child_from_joint.translation
    }
}

/// The joints that move, each with its degree of freedom.
pub(super) fn moving(connections: &[Connection]) -> impl Iterator<Item = (&Connection, Dof)> {
    connections.iter().filter_map(|connection| Some((connection, connection.dof?)))
}
