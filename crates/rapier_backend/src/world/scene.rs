//! A robot in Rapier's sets, before any state is given to it.

use std::collections::HashMap;

use backend::{Advice, Setup};
use model::mechanism::Joint;
use model::{Feature, Mechanism, Targets};

use super::connection::{Connection, Dof};
use super::motors::Motor;
use super::rapier::prelude::{
    BroadPhaseBvh, ColliderSet, GenericJoint, ImpulseJointSet, IntegrationParameters,
    IslandManager, MultibodyJointSet, NarrowPhase, PhysicsWorld, RigidBodyHandle, RigidBodySet,
    Vector,
};
use super::simulation::RapierSimulation;
use crate::Loaded;
use crate::settings::{Joints, Settings};

/// The parts of a Rapier world that hold the robot.
#[derive(Default)]
pub(crate) struct Sets {
    pub(crate) bodies: RigidBodySet,
    pub(crate) colliders: ColliderSet,
    pub(crate) impulse_joints: ImpulseJointSet,
    pub(crate) multibody_joints: MultibodyJointSet,
    islands: IslandManager,
    broad_phase: BroadPhaseBvh,
    narrow_phase: NarrowPhase,
}

impl Sets {
    /// A world of its own around a copy of these.
    pub(super) fn to_world(&self, gravity: Vector, solver: IntegrationParameters) -> PhysicsWorld {
        PhysicsWorld {
            gravity,
            integration_parameters: solver,
            bodies: self.bodies.clone(),
            colliders: self.colliders.clone(),
            impulse_joints: self.impulse_joints.clone(),
            multibody_joints: self.multibody_joints.clone(),
            islands: self.islands.clone(),
            broad_phase: self.broad_phase.clone(),
            narrow_phase: self.narrow_phase.clone(),
            ..PhysicsWorld::default()
        }
    }

    /// Takes one step at rest, in which nothing moves. Rapier's first step links a multibody anew
    /// for each joint that was inserted, and every reset would pay for that again.
    fn settle(&mut self, parameters: IntegrationParameters) {
        let mut world =
            self.to_world(Vector::ZERO, IntegrationParameters { dt: 1e-9, ..parameters });
        world.step();
        if world.quarantine().is_empty() {
            (self.bodies, self.colliders, self.islands) =
                (world.bodies, world.colliders, world.islands);
            (self.impulse_joints, self.multibody_joints) =
                (world.impulse_joints, world.multibody_joints);
            (self.broad_phase, self.narrow_phase) = (world.broad_phase, world.narrow_phase);
        }
    }
}

/// Actuators that an importer has made.
pub(crate) trait Actuators: Send {
    /// Whether the effort of the joint with this index goes through one of them.
    fn carry_effort_of(&self, joint: usize) -> bool;

    fn command(&self, world: &mut PhysicsWorld, targets: &Targets, efforts: &[f64]);
}

/// What a profile builds, and what every reset starts from.
#[derive(Default)]
pub(crate) struct Scene {
    pub(crate) sets: Sets,
    pub(crate) joints: Joints,
    pub(crate) connections: Vec<Connection>,
    pub(super) motors: Vec<Motor>,
    /// An MJCF file's own, if it was imported.
    pub(crate) actuators: Option<Box<dyn Actuators>>,
    /// The root link's body, if the base floats.
    pub(crate) free_base: Option<RigidBodyHandle>,
    /// The root link's origin in its body's frame.
    pub(super) base_origin: Vector,
    pub(super) parameters: IntegrationParameters,
    /// Whether some constraint disturbs another, so that one pass does not solve them.
    pub(super) coupled: bool,
    pub(crate) setup: Setup,
    pub(crate) advice: Vec<Advice>,
}

impl Scene {
    /// An empty scene, with Rapier's defaults.
    pub(crate) fn new(joints: Joints) -> Self {
        Self { joints, ..Self::default() }
    }

    pub(super) fn connect(
        &mut self,
        parent: RigidBodyHandle,
        child: RigidBodyHandle,
        joint: GenericJoint,
        dof: Option<Dof>,
    ) {
        match self.joints {
            Joints::Multibody => _ = self.sets.multibody_joints.insert(parent, child, joint, true),
            Joints::Impulse => _ = self.sets.impulse_joints.insert(parent, child, joint, true),
        }
        self.connections.push(Connection::new(parent, child, &joint, dof));
    }

    /// Applies the remedies that the settings ask for, and fits the features of `joints`.
    pub(crate) fn into_simulation(
        mut self,
        mechanism: &Mechanism,
        joints: &[Joint],
        settings: &Settings,
    ) -> Loaded {
        self.sort_parents_first();
        self.apply_remedies(mechanism, settings);
        // Rapier would do this in the first step, which is too late for the forces on that step.
        for (_, body) in self.sets.bodies.iter_mut() {
            body.recompute_mass_properties_from_colliders(&self.sets.colliders);
        }
        // Stops, springs and couplings can all move a robot from zero, so none may act in that step.
        // The importer of MJCF has fitted them all already.
        let is_bare = !mechanism.has(Feature::PositionLimits) && self.actuators.is_none();
        if self.joints == Joints::Multibody && is_bare {
            self.sets.settle(self.parameters);
        }
        if self.joints == Joints::Multibody {
            self.fit(joints, settings)?;
        }
        self.set_passes(joints, settings);
        Ok(Box::new(RapierSimulation::new(self, mechanism.coordinates())))
    }

    fn sort_parents_first(&mut self) {
        let parents: HashMap<_, _> =
            self.connections.iter().map(|joint| (joint.child, joint.parent)).collect();
        self.connections.sort_by_cached_key(|joint| {
            std::iter::successors(Some(&joint.child), |body| parents.get(body)).count()
        });
    }
}
