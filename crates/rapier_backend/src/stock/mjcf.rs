//! The robot as `rapier3d-mjcf` imports it, driven through the file's own actuators.

use std::path::Path;

use backend::{Cause, EngineError, ImportFault};
use model::{Feature, Mechanism, RobotFile, Targets};
use rapier3d::prelude::{InteractionGroups, MultibodyJointHandle, PhysicsWorld, Pose};
use rapier3d_mjcf::{MjcfLoaderOptions, MjcfMultibodyOptions, MjcfRobot, MjcfRobotHandles};

use crate::overrides::{COLLIDERS, CONTACTS, FIXED_ROOT, LIMITS};
use crate::settings::{Joints, Settings};
use crate::single::world::{Actuators, Connection, Dof, Scene};
use crate::{Loaded, features};

pub(super) fn load(robot: &RobotFile, text: &str, settings: &Settings) -> Loaded {
    if settings.joints == Joints::Impulse {
        let why = "only multibody joints take an MJCF file's rotors, springs and couplings";
        return Err(EngineError::Unsupported(format!("{why}; leave out `joints=impulse`")));
    }
    let mechanism = &robot.mechanism;
    let mut by_hand = features::set_by_hand(robot, settings)?;
    let mut scene = Scene::new(settings.joints);
    let options = loader_options(&mut scene, robot, settings);
    // The folder is for includes and meshes. The text has none of the first, and the importer is
    // built without a reader for the second.
    let (mut imported, file) =
        MjcfRobot::from_str(text, options, Path::new("")).map_err(super::refusal)?;
    scene.advice = super::mjcf_advice::advice(settings, !file.tendons.is_empty());
    if settings.fixes(Cause::Coupling) {
        imported.joint_couplings.clear();
    }
    let links = mechanism.parts().links();
    let root = imported.body_name_to_idx.get(&links[0].name).copied();
    if let Some(root) = root.filter(|_| robot.free_as_written) {
        let origin_from_world: Pose = imported.bodies[root].body.position().inverse();
        imported.append_transform(&origin_from_world);
    }
    let dofs = dofs(&imported, mechanism)?;
    let (joints, body_indices) = (imported.joints.clone(), imported.body_name_to_idx.clone());

    let mut options = MjcfMultibodyOptions::default();
    if !robot.in_text.has(Feature::PositionLimits)
        && joints.iter().any(|it| !it.joint.limit_axes.is_empty())
    {
        options |= MjcfMultibodyOptions::SKIP_JOINT_LIMITS;
        LIMITS.record(&mut scene.setup, "none");
    }
    let sets = &mut scene.sets;
    let mut handles = imported.insert_using_multibody_joints(
        &mut sets.bodies,
        &mut sets.colliders,
        &mut sets.multibody_joints,
        &mut sets.impulse_joints,
        options,
    );
    let inserted = joints.iter().zip(&handles.joints).zip(dofs);
    scene.connections.extend(
        inserted.map(|((it, ends), dof)| Connection::new(ends.link1, ends.link2, &it.joint, dof)),
    );
    let body_of = |name: &str| Some(handles.bodies[*body_indices.get(name)?].as_ref()?.body);
    if mechanism.coordinates().floating_base() {
        let name = &links[0].name;
        scene.free_base = Some(body_of(name).ok_or_else(|| lost("body", name))?);
    }
    if settings.fixes(Cause::Inertia) {
        super::set_declared_masses(&mut scene, links, body_of);
    }

    let own = |name: &Option<String>| {
        mechanism.actuators().iter().position(|it| Some(&it.name) == name.as_ref())
    };
    // Only the cleaned copy names every actuator. If the robot has them all, their order serves.
    let has_all = handles.actuators.len() == mechanism.actuators().len();
    let roles = handles.actuators.iter_mut().enumerate().map(|(place, handle)| {
        let index = if has_all { Some(place) } else { own(&handle.actuator.name) };
        let role = index.and_then(|index| Role::of(mechanism, index, settings));
        handle.joint = handle.joint.filter(|_| role.is_some());
        role
    });
    let roles = roles.collect();
    for (index, joint) in by_hand.iter_mut().enumerate() {
        if replaces_drives(settings) && mechanism.actuator_of(index).is_some() {
            let whole = &mechanism.joints()[index];
            (joint.kp, joint.kd, joint.effort_clamp) = (whole.kp, whole.kd, whole.effort_clamp);
        }
    }
    scene.actuators = Some(Box::new(Imported { mechanism: mechanism.clone(), handles, roles }));
    scene.into_simulation(mechanism, &by_hand, settings)
}

fn loader_options(scene: &mut Scene, robot: &RobotFile, settings: &Settings) -> MjcfLoaderOptions {
    let mut options = MjcfLoaderOptions::default();
    if robot.free_as_written && !robot.mechanism.coordinates().floating_base() {
        options.make_roots_fixed = true;
        FIXED_ROOT.record(&mut scene.setup, true);
    }
    if settings.fixes(Cause::Inertia) {
        options.create_colliders_from_collision_shapes = false;
        COLLIDERS.record(&mut scene.setup, "none");
    } else {
        options.collider_blueprint.solver_groups = InteractionGroups::none();
        CONTACTS.record(&mut scene.setup, "none");
    }
    options
}

/// For each imported joint, which of the robot's moving joints it is.
fn dofs(imported: &MjcfRobot, mechanism: &Mechanism) -> Result<Vec<Option<Dof>>, EngineError> {
    let mut dofs = vec![None; imported.joints.len()];
    for (index, joint) in mechanism.joints().iter().enumerate() {
        let &at = imported
            .joint_name_to_idx
            .get(&joint.name)
            .ok_or_else(|| lost("joint", &joint.name))?;
        let coordinate = imported.qpos_dofs.iter().find(|it| it.joint == Some(at));
        let zero = coordinate.map_or(0.0, |it| it.reference.into());
        dofs[at] = Some(Dof { index, motion: joint.motion(), zero });
    }
    Ok(dofs)
}

fn lost(kind: &str, name: &str) -> EngineError {
    let mut fault = ImportFault::new(format!("Rapier's importer makes no {kind} `{name}`"));
    *(if kind == "joint" { &mut fault.joint } else { &mut fault.link }) = Some(name.into());
    EngineError::Import(fault.into())
}

/// Both remedies put a motor of the matched profile in place of the importer's.
fn replaces_drives(settings: &Settings) -> bool {
    settings.fixes(Cause::Servo) || settings.fixes(Cause::Effort)
}

/// What an actuator that acts is for. The first index is among the mechanism's actuators.
#[derive(Clone, Copy)]
enum Role {
    General(usize),
    Drive(usize, usize),
}

impl Role {
    fn of(mechanism: &Mechanism, index: usize, settings: &Settings) -> Option<Self> {
        let actuator = &mechanism.actuators()[index];
        let joint =
            actuator.driven_joint().filter(|&joint| mechanism.actuator_of(joint) == Some(index));
        let drive =
            joint.filter(|_| !replaces_drives(settings)).map(|joint| Self::Drive(index, joint));
        drive.or(actuator.is_general().then_some(Self::General(index)))
    }
}

struct Imported {
    mechanism: Mechanism,
    handles: MjcfRobotHandles<Option<MultibodyJointHandle>>,
    /// For each of the file's actuators.
    roles: Vec<Option<Role>>,
}

impl Actuators for Imported {
    fn carry_effort_of(&self, joint: usize) -> bool {
        self.roles.iter().any(|role| matches!(role, Some(Role::Drive(_, own)) if *own == joint))
    }

    fn command(&self, world: &mut PhysicsWorld, targets: &Targets, efforts: &[f64]) {
        let control = |role: &Option<Role>| match *role {
            None => 0.0,
            Some(Role::General(index)) => targets.control(index),
            Some(Role::Drive(index, joint)) => {
                let actuator = &self.mechanism.actuators()[index];
                let gear = actuator.gears[0].1;
                let [length, velocity] =
                    [&targets.positions, &targets.velocities].map(|it| gear * it[joint]);
                actuator.control_for(efforts[joint] / gear, length, velocity)
            }
        };
        let controls: Vec<f32> = self.roles.iter().map(|role| control(role) as f32).collect();
        self.handles.apply_controls_multibody(
            &mut world.bodies,
            &mut world.multibody_joints,
            &controls,
        );
    }
}
