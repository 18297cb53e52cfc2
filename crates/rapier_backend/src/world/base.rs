//! The state of a free base. Rapier's velocities are of the centre of mass, ours of the origin.

use model::BaseState;

use super::convert::{pose, vector, widen};
use super::multibody::Slot;
use super::rapier::prelude::{PhysicsWorld, RigidBodyHandle, Vector};

/// The root link's body.
#[derive(Debug, Clone, Copy)]
pub(super) struct FreeBase {
    pub(super) body: RigidBodyHandle,
    /// The root link's origin in the body's frame.
    pub(super) origin: Vector,
    /// If the body is a multibody's root, whose own velocities lag a step.
    pub(super) slot: Option<Slot>,
}

impl FreeBase {
    /// From the link's origin to the centre of mass, in the world frame.
    pub(super) fn arm(&self, world: &PhysicsWorld) -> Vector {
        let body = &world.bodies[self.body];
        *body.rotation() * (body.local_center_of_mass() - self.origin)
    }

    pub(super) fn write(&self, world: &mut PhysicsWorld, state: &BaseState) {
        let world_from_body = pose(&state.world_from_base()).prepend_translation(-self.origin);
        world.bodies[self.body].set_position(world_from_body, true);
        let angvel = vector(&state.angular_velocity);
        let linvel = vector(&state.velocity) + angvel.cross(self.arm(world));
        world.bodies[self.body].set_linvel(linvel, true);
        world.bodies[self.body].set_angvel(angvel, true);
        if let Some(slot) = self.slot {
            let multibody = slot.multibody_mut(&mut world.multibody_joints);
            let root = [linvel.to_array(), angvel.to_array()];
            multibody
                .generalized_velocity_mut()
                .rows_mut(0, 6)
                .copy_from_slice(root.as_flattened());
        }
    }

    /// In the order of [`BaseState::COLUMNS`].
    pub(super) fn read(&self, world: &PhysicsWorld) -> [f64; BaseState::COLUMNS.len()] {
        let body = &world.bodies[self.body];
        let (linvel, w) = match self.slot.filter(|_| !body.is_sleeping()) {
            Some(slot) => {
                let all = slot.multibody(&world.multibody_joints).generalized_velocity();
                (Vector::new(all[0], all[1], all[2]), Vector::new(all[3], all[4], all[5]))
            }
            None => (body.linvel(), body.angvel()),
        };
        let (p, q) = (body.position() * self.origin, body.rotation().normalize());
        let v = linvel - w.cross(self.arm(world));
        [p.x, p.y, p.z, q.w, q.x, q.y, q.z, v.x, v.y, v.z, w.x, w.y, w.z].map(widen)
    }
}
