//! A robot as an engine might be simulating it: the file's parameters, and those no file declares.

use analytic::multibody::Dynamics;
use model::{BodyTree, Joint, JointKind, Layout, Link, MassProperties, Robot, Wrench};
use nalgebra::{Isometry3, Vector3};

use crate::Subject;
use crate::design::Sample;
use crate::kinematics::{BodyMotion, add_load, base_freedoms, body_motions};

/// What an engine may add at a joint that moves.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Drive {
    /// Resists with this times the speed squared.
    pub quadratic_damping: f64,
    pub armature: f64,
    /// Multiplies the effort.
    pub gain: f64,
    /// Clamps the effort, before the gain.
    pub effort_limit: f64,
    /// Whether friction is at full strength from rest.
    pub grips: bool,
}

/// What an engine may do to a free base.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct BaseDrive {
    /// Viscous, on the linear and on the angular velocity.
    pub damping: [f64; 2],
    /// Multiply the force and the torque.
    pub gains: [f64; 2],
    /// Where the force acts, in the root link's frame.
    pub force_point: Vector3<f64>,
}

/// A link's damping `[a, b, c, d]`: a force −m v (a + b‖v‖) and a torque −I ω (c + d‖ω‖).
pub(crate) type Drag = [f64; 4];

/// Every parameter that diagnosis can name.
#[derive(Debug, Clone)]
pub(crate) struct Plant {
    /// Without names or shapes, so that it is cheap to copy.
    pub robot: Robot,
    pub floating_base: bool,
    pub gravity: Vector3<f64>,
    /// One for each of the robot's joints, fixed ones included.
    pub drives: Vec<Drive>,
    pub base: BaseDrive,
    /// One for each link.
    pub drags: Vec<Drag>,
}

impl Plant {
    /// What the file and the scenario declare.
    pub(crate) fn declared(subject: &Subject) -> Self {
        let robot = &subject.model.urdf.robot;
        let bare_link = |link: &Link| Link { inertial: link.inertial, ..Link::default() };
        let bare_joint = |joint: &Joint| Joint { name: String::new(), mimics: None, ..*joint };
        let drive = Drive {
            quadratic_damping: 0.0,
            armature: 0.0,
            gain: 1.0,
            effort_limit: f64::INFINITY,
            grips: true,
        };
        Self {
            robot: Robot {
                name: String::new(),
                links: robot.links.iter().map(bare_link).collect(),
                joints: robot.joints.iter().map(bare_joint).collect(),
            },
            floating_base: subject.model.floating_base,
            gravity: subject.conditions.gravity,
            drives: vec![drive; robot.joints.len()],
            base: BaseDrive { damping: [0.0; 2], gains: [1.0; 2], force_point: Vector3::zeros() },
            drags: vec![Drag::default(); robot.links.len()],
        }
    }

    /// A link's mass in the link's own frame.
    pub(crate) fn link_mass(&self, link: usize) -> MassProperties {
        self.robot.links[link].inertial.as_ref().map(MassProperties::from).unwrap_or_default()
    }

    /// Whether a link has the same mass and damping in another plant.
    pub(crate) fn has_link_of(&self, other: &Self, link: usize) -> bool {
        self.robot.links[link].inertial == other.robot.links[link].inertial
            && self.drags[link] == other.drags[link]
    }

    /// Whether a joint has the same losses and efforts in another plant.
    pub(crate) fn has_drive_of(&self, other: &Self, joint: usize) -> bool {
        let losses =
            |plant: &Self| (plant.robot.joints[joint].damping, plant.robot.joints[joint].friction);
        losses(self) == losses(other) && self.drives[joint] == other.drives[joint]
    }

    /// Whether a link has a part in the motion: it has an inertial, and is not welded to the world.
    pub(crate) fn is_felt(&self, link: usize) -> bool {
        let carrier = |link: usize| link.checked_sub(1).map(|joint| &self.robot.joints[joint]);
        let mut carriers = std::iter::successors(carrier(link), |joint| carrier(joint.parent));
        self.robot.links[link].inertial.is_some()
            && (self.floating_base || carriers.any(|joint| joint.kind != JointKind::Fixed))
    }

    /// The effort that a joint loses to its own damping, friction and rotor, less what it is given.
    fn joint_imbalance(&self, joint: usize, slot: usize, sample: &Sample) -> f64 {
        let (declared, drive) = (&self.robot.joints[joint], &self.drives[joint]);
        let velocity = sample.state.velocities[slot];
        let friction = if drive.grips || !sample.at_rest() { declared.friction } else { 0.0 };
        let limit = drive.effort_limit.abs();
        (declared.damping + drive.quadratic_damping * velocity.abs()) * velocity
            + friction * sample.sliding[slot]
            + drive.armature * sample.accelerations[base_freedoms(&sample.state) + slot]
            - drive.gain * sample.input.efforts[slot].min(limit).max(-limit)
    }

    /// Likewise for a free base.
    fn base_imbalance(&self, base: &BodyMotion, sample: &Sample) -> Wrench {
        let BaseDrive { damping, gains, force_point } = self.base;
        let force = gains[0] * sample.input.base_wrench.force;
        let torque = gains[1] * sample.input.base_wrench.torque
            + (base.world_from_body.rotation * force_point).cross(&force);
        Wrench {
            force: damping[0] * base.velocity - force,
            torque: damping[1] * base.spin - torque,
        }
    }
}

/// A plant that is ready for its forces to be worked out.
pub(crate) struct Mechanism {
    pub plant: Plant,
    pub tree: BodyTree,
    pub dynamics: Dynamics,
    /// For each joint that moves, its index among all joints.
    pub moving: Vec<usize>,
    /// For each link, its body and its pose in that body.
    placements: Vec<(usize, Isometry3<f64>)>,
}

impl Mechanism {
    pub(crate) fn new(plant: Plant) -> Self {
        let tree = BodyTree::from(&plant.robot);
        let mut placements = vec![(0, Isometry3::identity()); plant.robot.links.len()];
        for (index, body) in tree.bodies.iter().enumerate() {
            for &(link, body_from_link) in &body.links {
                placements[link] = (index, body_from_link);
            }
        }
        let moving = tree.bodies[1..].iter().map(|body| body.links[0].0 - 1).collect();
        let dynamics = Dynamics::new(&tree, plant.floating_base);
        Self { plant, tree, dynamics, moving, placements }
    }

    pub(crate) fn layout(&self) -> Layout {
        Layout { floating_base: self.plant.floating_base, joints: self.moving.len() }
    }

    pub(crate) fn motions(&self, sample: &Sample) -> Vec<BodyMotion> {
        body_motions(&self.tree, &sample.state, &sample.accelerations)
    }

    /// The generalised forces that a sample's motion needs, less those that it is given.
    ///
    /// They are zero if this plant is the one that moved so.
    pub(crate) fn imbalance(&mut self, sample: &Sample) -> Vec<f64> {
        let Self { plant, dynamics, .. } = self;
        let mut forces =
            dynamics.inverse(&plant.gravity, &sample.state, &sample.accelerations).to_vec();
        let plant = &self.plant;
        let first_joint = base_freedoms(&sample.state);
        for (slot, &joint) in self.moving.iter().enumerate() {
            forces[first_joint + slot] += plant.joint_imbalance(joint, slot, sample);
        }
        let drags = !sample.at_rest() && plant.drags.iter().any(|drag| *drag != Drag::default());
        if drags || plant.floating_base {
            let motions = self.motions(sample);
            add_load(
                &self.tree,
                &motions,
                0,
                &plant.base_imbalance(&motions[0], sample),
                &mut forces,
            );
            for (link, &(body, body_from_link)) in
                self.placements.iter().enumerate().filter(|_| drags)
            {
                let mass = plant.link_mass(link).transformed(&body_from_link);
                let load = drag_load(&mass, &plant.drags[link], &motions[body]);
                add_load(&self.tree, &motions, body, &load, &mut forces);
            }
        }
        forces
    }
}

/// The wrench that overcomes a link's damping, about its body's origin.
fn drag_load(mass: &MassProperties, drag: &Drag, body: &BodyMotion) -> Wrench {
    let arm = body.arm_to(mass);
    let velocity = body.velocity_at(&arm);
    let force = mass.mass * velocity * (drag[0] + drag[1] * velocity.norm());
    let torque = body.inertia_times(mass, &body.spin) * (drag[2] + drag[3] * body.spin.norm());
    Wrench { force, torque: torque + arm.cross(&force) }
}

/// The wrench that a link's motion needs, about its body's origin.
fn link_load(
    mass: &MassProperties,
    drag: &Drag,
    body: &BodyMotion,
    gravity: &Vector3<f64>,
) -> Wrench {
    let arm = body.arm_to(mass);
    let force = mass.mass * (body.acceleration_at(&arm) - gravity);
    let torque = body.inertia_times(mass, &body.spin_rate)
        + body.spin.cross(&body.inertia_times(mass, &body.spin));
    let drag =
        if *drag == Drag::default() { Wrench::default() } else { drag_load(mass, drag, body) };
    Wrench { force: force + drag.force, torque: torque + arm.cross(&force) + drag.torque }
}

/// The links and joints in which another plant differs from a mechanism of the same geometry.
pub(crate) struct Difference<'a> {
    own: &'a Mechanism,
    other: &'a Plant,
    /// Each with its mass in its body's frame: the mechanism's, then the other's.
    links: Vec<(usize, [MassProperties; 2])>,
    /// Indices among the joints that move.
    slots: Vec<usize>,
}

impl Mechanism {
    /// `None` if the other plant's bodies move differently, or fall differently.
    pub(crate) fn difference<'a>(&'a self, other: &'a Plant) -> Option<Difference<'a>> {
        let own = &self.plant;
        let mut joints = own.robot.joints.iter().zip(&other.robot.joints);
        let alike =
            joints.all(|(a, b)| a.parent_from_joint == b.parent_from_joint && a.axis == b.axis);
        if !alike || own.gravity != other.gravity {
            return None;
        }
        let in_body = |plant: &Plant, link: usize| {
            plant.link_mass(link).transformed(&self.placements[link].1)
        };
        let links = (0..own.drags.len())
            .filter(|&link| !own.has_link_of(other, link))
            .map(|link| (link, [in_body(own, link), in_body(other, link)]));
        let slots =
            (0..self.moving.len()).filter(|&slot| !own.has_drive_of(other, self.moving[slot]));
        Some(Difference { own: self, other, links: links.collect(), slots: slots.collect() })
    }
}

impl Difference<'_> {
    /// Adds the other plant's imbalance, less the mechanism's.
    pub(crate) fn add_imbalance(
        &self,
        sample: &Sample,
        motions: &[BodyMotion],
        forces: &mut [f64],
    ) {
        let (own, other) = (&self.own.plant, self.other);
        let mut add = |body: usize, old: Wrench, new: Wrench| {
            let load = Wrench { force: new.force - old.force, torque: new.torque - old.torque };
            add_load(&self.own.tree, motions, body, &load, forces);
        };
        for (link, [old, new]) in &self.links {
            let body = self.own.placements[*link].0;
            let load = |mass, plant: &Plant| {
                link_load(mass, &plant.drags[*link], &motions[body], &own.gravity)
            };
            add(body, load(old, own), load(new, other));
        }
        if own.base != other.base {
            add(
                0,
                own.base_imbalance(&motions[0], sample),
                other.base_imbalance(&motions[0], sample),
            );
        }
        for &slot in &self.slots {
            let imbalance =
                |plant: &Plant| plant.joint_imbalance(self.own.moving[slot], slot, sample);
            forces[base_freedoms(&sample.state) + slot] += imbalance(other) - imbalance(own);
        }
    }
}
