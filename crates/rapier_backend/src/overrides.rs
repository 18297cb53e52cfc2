//! The defaults of Rapier's that the backend changes, as the report lists them.

use std::fmt::Display;

use backend::{Override, Setup};

/// A default, and what it would do to a comparison.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Trap {
    setting: &'static str,
    default: &'static str,
    reason: &'static str,
}

impl Trap {
    /// Lists the default as changed, once however many bodies or joints it concerns.
    pub(crate) fn record(self, setup: &mut Setup, value: impl Display) {
        if setup.overrides.iter().all(|listed| listed.setting != self.setting) {
            setup.overrides.push(Override {
                setting: self.setting.into(),
                default: self.default.into(),
                value: value.to_string(),
                reason: self.reason.into(),
            });
        }
    }
}

pub(crate) const SUBSTEPS: Trap = Trap {
    setting: "num_solver_iterations",
    default: "4",
    reason: "They are substeps: the true step is the one asked for divided by their number",
};
pub(crate) const SOLVER_PASSES: Trap = Trap {
    setting: "num_internal_pgs_iterations",
    default: "1",
    reason: "One pass leaves coupled constraints unsolved, so joints give and friction creeps",
};
pub(crate) const STABILIZATION: Trap = Trap {
    setting: "num_internal_stabilization_iterations",
    default: "1",
    reason: "The pass drains energy from impulse joints",
};
pub(crate) const SOFTNESS: Trap = Trap {
    setting: "GenericJoint::softness",
    default: "1e6 Hz, critically damped",
    reason: "Joints and their friction would give way, the more the smaller the step",
};
pub(crate) const DAMPING: Trap = Trap {
    setting: "Multibody::damping",
    default: "0.1 on each angular freedom",
    reason: "It brakes every hinge, and a free base",
};
pub(crate) const FRICTION: Trap = Trap {
    setting: "Multibody::frictions",
    default: "0",
    reason: "The declared friction would be missing",
};
pub(crate) const MOTORS: Trap = Trap {
    setting: "GenericJoint::motors",
    default: "none",
    reason: "Impulse joints have no other damping or friction",
};
pub(crate) const MOTOR_MODEL: Trap = Trap {
    setting: "JointMotor::model",
    default: "AccelerationBased",
    reason: "It multiplies a servo's gains by the inertia about its joint",
};
pub(crate) const COUPLING_PASSES: Trap = Trap {
    setting: "num_internal_stabilization_iterations",
    default: "1",
    reason: "One pass leaves the correction of a coupling's drift in the velocities",
};
pub(crate) const SLEEP: Trap = Trap {
    setting: "can_sleep",
    default: "true",
    reason: "Bodies that stay slow for half a second are frozen",
};
pub(crate) const LINEAR_CAP: Trap = Trap {
    setting: "normalized_max_linear_velocity",
    default: "400 m/s",
    reason: "It silently caps bodies outside a multibody",
};
pub(crate) const ANGULAR_CAP: Trap = Trap {
    setting: "allow_fast_rotation",
    default: "false",
    reason: "Bodies outside a multibody are silently capped at π/4 rad a step",
};
pub(crate) const INERTIA: Trap = Trap {
    setting: "MassProperties",
    default: "with_inertia_matrix",
    reason: "It mistakes the axes of discs and of small tensors, and drops negative moments",
};
pub(crate) const COLLIDERS: Trap = Trap {
    setting: "colliders",
    default: "one for each collision shape",
    reason: "They add their density to the mass and, even at 0, have the tensor diagonalised again",
};
pub(crate) const ROOT_FRAME: Trap = Trap {
    setting: "frame of a free multibody's root",
    default: "the link's origin",
    reason: "Rapier moves the root's origin at the velocity of its centre of mass",
};
pub(crate) const MOUNTS: Trap = Trap {
    setting: "parent of a hinge",
    default: "the parent link",
    reason: "Rapier's Coriolis matrix has a false term unless a hinge is at its parent's centre of mass",
};
pub(crate) const SQUEEZE: Trap = Trap {
    setting: "squeeze_empty_fixed_links",
    default: "true",
    reason: "What is welded to an empty root link is fixed to the world, without the joint's origin",
};
pub(crate) const FIXED_ROOT: Trap =
    Trap { setting: "make_roots_fixed", default: "false", reason: "The base is fixed in this run" };
pub(crate) const CONTACTS: Trap = Trap {
    setting: "collision_groups",
    default: "all",
    reason: "Contacts are outside the comparison",
};
pub(crate) const LIMITS: Trap = Trap {
    setting: "limit_axes",
    default: "as declared",
    reason: "Position limits are outside the comparison",
};
