//! Joint states in a multibody, whose reduced coordinates are the truth: its bodies only follow.

use model::State;

use super::connection::{Connection, moving};
use super::convert::{real, widen};
use super::rapier::prelude::{
    Multibody, MultibodyIndex, MultibodyJoint, MultibodyJointSet, PhysicsWorld, RigidBodyHandle,
    RigidBodySet,
};

/// Where a multibody keeps the joint that carries a body.
#[derive(Debug, Clone, Copy)]
pub(super) struct Slot {
    pub(super) multibody: MultibodyIndex,
    pub(super) link: usize,
    /// Of its first freedom in the generalised vectors. It holds once [`update_poses`] has run.
    pub(super) offset: usize,
}

impl Slot {
    pub(super) fn find(joints: &MultibodyJointSet, body: RigidBodyHandle) -> Option<Self> {
        let id = joints.rigid_body_link(body)?;
        let offset = joints[id.multibody].link(id.id)?.assembly_id();
        Some(Self { multibody: id.multibody, link: id.id, offset })
    }

    pub(super) fn of(joints: &MultibodyJointSet, body: RigidBodyHandle) -> Self {
        Self::find(joints, body).expect("the body was joined to a multibody")
    }

    pub(super) fn multibody(self, joints: &MultibodyJointSet) -> &Multibody {
        &joints[self.multibody]
    }

    pub(super) fn multibody_mut(self, joints: &mut MultibodyJointSet) -> &mut Multibody {
        joints.get_multibody_mut(self.multibody).expect("no multibody is ever removed")
    }

    fn joint(self, joints: &MultibodyJointSet) -> &MultibodyJoint {
        &self.multibody(joints).link(self.link).expect("no link is ever removed").joint
    }

    pub(super) fn joint_mut(self, joints: &mut MultibodyJointSet) -> &mut MultibodyJoint {
        &mut self.multibody_mut(joints).link_mut(self.link).expect("no link is ever removed").joint
    }
}

/// Places every link from its root's pose and the coordinates. Until the first call, a fixed root
/// counts six freedoms.
pub(super) fn update_poses(
    joints: &mut MultibodyJointSet,
    bodies: &mut RigidBodySet,
    connections: &[Connection],
) {
    for connection in connections {
        // Each multibody has exactly one link that follows its root.
        if let Some(slot) = Slot::find(joints, connection.child).filter(|slot| slot.link == 1) {
            let multibody = slot.multibody_mut(joints);
            multibody.forward_kinematics(bodies, true);
            multibody.update_rigid_bodies(bodies, true);
        }
    }
}

/// Sets the joints of a world whose coordinates are all zero, and whose base is in place.
pub(super) fn write(world: &mut PhysicsWorld, connections: &[Connection], state: &State) {
    let joints = &mut world.multibody_joints;
    for (connection, dof) in moving(connections) {
        let slot = Slot::of(joints, connection.child);
        slot.joint_mut(joints).apply_displacement(&[real(state.positions[dof.index] - dof.zero)]);
        slot.multibody_mut(joints).generalized_velocity_mut()[slot.offset] =
            real(state.velocities[dof.index]);
    }
    update_poses(joints, &mut world.bodies, connections);
}

pub(super) fn read(
    world: &PhysicsWorld,
    connections: &[Connection],
    positions: &mut [f64],
    velocities: &mut [f64],
) {
    let joints = &world.multibody_joints;
    for (connection, dof) in moving(connections) {
        let slot = Slot::of(joints, connection.child);
        positions[dof.index] = widen(slot.joint(joints).coords()[dof.axis() as usize]) + dof.zero;
        // A sleeping multibody stands still, but keeps the velocities that it fell asleep with.
        let asleep = world.bodies[connection.child].is_sleeping();
        let velocity = slot.multibody(joints).generalized_velocity()[slot.offset];
        velocities[dof.index] = if asleep { 0.0 } else { widen(velocity) };
    }
}
