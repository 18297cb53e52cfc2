//! A robot as an engine might be simulating it: the file's parameters, and those no file declares.

use analytic::multibody::Dynamics;
use model::mechanism::{Builder, Link};
use model::{Input, MassProperties, Mechanism, Motion, Wrench};
use nalgebra::Vector3;

use crate::Examination;
use crate::kinematics::{BodyMotion, add_load, body_motions};
use crate::sample::Sample;

/// What an engine may add at a joint that moves.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Drive {
    /// Resists with this times the speed squared.
    pub quadratic_damping: f64,
    /// Multiplies the effort.
    pub gain: f64,
    /// Clamps the effort, before the gain.
    pub effort_limit: f64,
    /// Friction for each unit of a [`Load`](crate::joint_load::Load), of either sort.
    pub load_friction: [f64; 2],
    /// Whether friction is at full strength from rest.
    pub grips: bool,
    /// The speed from which friction is whole. Under it, friction is in proportion to the speed.
    pub creep_speed: f64,
    /// Multiplies the motion that the joint gives its child, and the load that it feels.
    pub axis_length: f64,
    /// What an added spring pushes with at the declared `spring_position`.
    pub preload: f64,
    /// Is added to the servo's target.
    pub target_offset: f64,
    /// Whether the servo heeds its target velocity.
    pub tracks_velocity: bool,
    /// Whether the effort is added after the declared clamp.
    pub bypasses_clamp: bool,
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
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct CandidateModel {
    /// Without names or shapes, so that it is cheap to copy.
    pub parts: Builder,
    pub gravity: Vector3<f64>,
    /// One for each of the robot's joints, fixed ones included.
    pub drives: Vec<Drive>,
    pub base: BaseDrive,
    /// One for each link.
    pub drags: Vec<Drag>,
}

impl CandidateModel {
    /// What the file and the scenario declare.
    pub(crate) fn declared(exam: &Examination) -> Self {
        let mut parts = exam.mechanism.parts().clone();
        parts.name.clear();
        parts.declarations.clear();
        for link in parts.links_mut() {
            let compensation = link.gravity_compensation;
            *link = Link::new("", link.inertial);
            link.gravity_compensation = compensation;
        }
        for joint in parts.joints_mut() {
            (joint.name, joint.source) = Default::default();
        }
        let drive = Drive {
            quadratic_damping: 0.0,
            gain: 1.0,
            effort_limit: f64::INFINITY,
            load_friction: [0.0; 2],
            grips: true,
            creep_speed: 0.0,
            axis_length: 1.0,
            preload: 0.0,
            target_offset: 0.0,
            tracks_velocity: true,
            bypasses_clamp: false,
        };
        Self {
            gravity: exam.conditions.gravity,
            drives: vec![drive; parts.joints().len()],
            base: BaseDrive { damping: [0.0; 2], gains: [1.0; 2], force_point: Vector3::zeros() },
            drags: vec![Drag::default(); parts.links().len()],
            parts,
        }
    }

    /// A link's mass in the link's own frame.
    pub(crate) fn link_mass(&self, link: usize) -> MassProperties {
        self.parts.links()[link].mass_properties()
    }

    /// Whether a link has the same mass, weight and damping in another model.
    pub(crate) fn has_link_of(&self, other: &Self, link: usize) -> bool {
        let [own, others] = [self, other].map(|model| &model.parts.links()[link]);
        (own.inertial, own.gravity_compensation) == (others.inertial, others.gravity_compensation)
            && self.drags[link] == other.drags[link]
    }

    /// Whether a joint has the same losses, spring and drive in another model.
    pub(crate) fn has_drive_of(&self, other: &Self, joint: usize) -> bool {
        let losses = |model: &Self| {
            let joint = &model.parts.joints()[joint];
            let passive = [
                joint.damping,
                joint.friction,
                joint.armature,
                joint.stiffness,
                joint.spring_position,
            ];
            (passive, joint.kp, joint.kd, joint.effort_clamp)
        };
        losses(self) == losses(other) && self.drives[joint] == other.drives[joint]
    }

    /// Whether any axis is longer or shorter than 1.
    fn has_scaled_axes(&self) -> bool {
        self.drives.iter().any(|drive| drive.axis_length != 1.0)
    }

    /// Whether any joint's friction grows with its load, and so depends on every other part.
    pub(crate) fn has_load_friction(&self) -> bool {
        self.drives.iter().any(|drive| drive.load_friction != [0.0; 2])
    }

    /// Whether a link has a part in the motion: it has an inertial, and is not welded to the world.
    pub(crate) fn is_felt(&self, link: usize) -> bool {
        let carrier = |link: usize| link.checked_sub(1).map(|joint| &self.parts.joints()[joint]);
        let mut carriers = std::iter::successors(carrier(link), |joint| carrier(joint.parent));
        self.parts.links()[link].inertial.is_some()
            && (self.parts.floating_base || carriers.any(|joint| joint.moves()))
    }

    /// What a joint's effort and its servo each ask for, before the declared clamp.
    fn demands(&self, joint: usize, slot: usize, sample: &Sample) -> [f64; 2] {
        let (declared, drive, state) =
            (&self.parts.joints()[joint], &self.drives[joint], &sample.state);
        let servo = sample.targets.as_ref().map_or(0.0, |targets| {
            let velocity = if drive.tracks_velocity { targets.velocities[slot] } else { 0.0 };
            declared.kp * (targets.positions[slot] + drive.target_offset - state.positions[slot])
                + declared.kd * (velocity - state.velocities[slot])
        });
        let limit = drive.effort_limit.abs();
        [drive.gain * sample.input.efforts[slot].min(limit).max(-limit), servo]
    }

    /// The effort that a joint loses to its own damping, friction and spring, less what it is given.
    fn joint_imbalance(&self, joint: usize, slot: usize, sample: &Sample) -> f64 {
        let (declared, drive) = (&self.parts.joints()[joint], &self.drives[joint]);
        let velocity = sample.state.velocities[slot];
        let friction = if drive.grips || !sample.at_rest() { declared.friction } else { 0.0 };
        let friction = if velocity.abs() < drive.creep_speed {
            friction * velocity.abs() / drive.creep_speed
        } else {
            friction
        };
        let [effort, servo] = self.demands(joint, slot, sample);
        let given = if drive.bypasses_clamp {
            effort + declared.clamped(servo)
        } else {
            declared.clamped(effort + servo)
        };
        let stretch = sample.state.positions[slot] - declared.spring_position;
        (declared.damping + drive.quadratic_damping * velocity.abs()) * velocity
            + friction * sample.sliding[slot]
            + (declared.stiffness * stretch - drive.preload)
            - given
    }

    /// Likewise for a free base.
    fn base_imbalance(&self, base: &BodyMotion, sample: &Sample) -> Wrench {
        let BaseDrive { damping, gains, force_point } = self.base;
        let force = gains[0] * sample.input.base_wrench.force;
        let torque = gains[1] * sample.input.base_wrench.torque
            + (base.world_from_body.rotation * force_point).cross(&force);
        let force = damping[0] * base.velocity - force;
        Wrench { force, torque: damping[1] * base.spin - torque }
    }
}

/// A model that is ready for its forces to be worked out.
pub(crate) struct CandidateDynamics {
    pub model: CandidateModel,
    pub mechanism: Mechanism,
    pub dynamics: Dynamics,
    /// For each joint that moves, its index among all joints.
    pub moving: Vec<usize>,
}

impl CandidateDynamics {
    pub(crate) fn new(model: CandidateModel) -> Self {
        let mechanism = model.parts.clone().build();
        let moving = mechanism.bodies()[1..].iter().map(|body| body.links[0] - 1).collect();
        Self { model, dynamics: Dynamics::of(&mechanism), mechanism, moving }
    }

    /// The input that would give an undriven sample its accelerations, if nothing were clamped.
    pub(crate) fn input_for(&mut self, undriven: &Sample) -> Input {
        let mut input = self.mechanism.coordinates().input(&self.imbalance(undriven));
        for (slot, joint) in self.mechanism.joints().iter().enumerate() {
            if !self.model.drives[self.moving[slot]].bypasses_clamp {
                let servo = self.demand(slot, undriven);
                input.efforts[slot] += joint.clamped(servo) - servo;
            }
        }
        input
    }

    /// What the drive of a joint that moves asks for.
    pub(crate) fn demand(&self, slot: usize, sample: &Sample) -> f64 {
        self.model.demands(self.moving[slot], slot, sample).iter().sum()
    }

    pub(crate) fn motions(&self, sample: &Sample) -> Vec<BodyMotion> {
        body_motions(&self.mechanism, &sample.state, &sample.accelerations)
    }

    /// The generalised forces that a sample's motion needs, less those that it is given.
    ///
    /// They are zero if this model is the one that moved so, but for what holds followers.
    pub(crate) fn imbalance(&mut self, sample: &Sample) -> Vec<f64> {
        let first_joint = sample.state.coordinates().joint_dofs().start;
        let mut forces = self.loads(self.along_axes(sample).as_ref().unwrap_or(sample));
        for (slot, &joint) in self.moving.iter().enumerate() {
            forces[first_joint + slot] *= self.model.drives[joint].axis_length;
            forces[first_joint + slot] += self.model.joint_imbalance(joint, slot, sample);
        }
        for (slot, friction) in self.load_frictions(sample).into_iter().flatten().enumerate() {
            forces[first_joint + slot] += friction * sample.sliding[slot];
        }
        if let Some(targets) = sample.targets.as_ref().filter(|it| !it.controls.is_empty()) {
            let general = self.mechanism.general_efforts(&sample.state, targets);
            forces[first_joint..]
                .iter_mut()
                .zip(general)
                .for_each(|(force, given)| *force -= given);
        }
        forces
    }

    /// How the bodies move, if any axis is not of unit length. A hinge's angle is still its position.
    fn along_axes(&self, sample: &Sample) -> Option<Sample> {
        let mut scaled = self.model.has_scaled_axes().then(|| sample.clone())?;
        let first_joint = sample.state.coordinates().joint_dofs().start;
        for (slot, &joint) in self.moving.iter().enumerate() {
            let length = self.model.drives[joint].axis_length;
            scaled.state.velocities[slot] *= length;
            scaled.accelerations[first_joint + slot] *= length;
            if self.mechanism.joints()[slot].motion() == Motion::Slide {
                scaled.state.positions[slot] *= length;
            }
        }
        Some(scaled)
    }

    /// What the bodies, the rotors and a free base's drive add to the imbalance.
    pub(crate) fn loads(&mut self, sample: &Sample) -> Vec<f64> {
        let model = &self.model;
        let mut forces = self
            .dynamics
            .inverse(&(model.gravity + sample.added_gravity), &sample.state, &sample.accelerations)
            .to_vec();
        let drags = !sample.at_rest() && model.drags.iter().any(|drag| *drag != Drag::default());
        if drags || model.parts.floating_base {
            let motions = self.motions(sample);
            let on_base = model.base_imbalance(&motions[0], sample);
            add_load(&self.mechanism, &motions, 0, &on_base, &mut forces);
            for link in (0..model.drags.len()).filter(|_| drags) {
                let &(body, body_from_link) = self.mechanism.placement(link);
                let mass = model.link_mass(link).transformed(&body_from_link);
                let load = drag_load(&mass, &model.drags[link], &motions[body]);
                add_load(&self.mechanism, &motions, body, &load, &mut forces);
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
pub(crate) fn link_load(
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

/// The links and joints in which another model differs from one of the same geometry.
pub(crate) struct Difference<'a> {
    own: &'a CandidateDynamics,
    other: &'a CandidateModel,
    /// Each with its mass in its body's frame: our own, then the other's.
    links: Vec<(usize, [MassProperties; 2])>,
    /// Indices among the joints that move.
    slots: Vec<usize>,
}

impl CandidateDynamics {
    /// `None` if the other model's bodies move differently, or fall differently.
    pub(crate) fn difference<'a>(&'a self, other: &'a CandidateModel) -> Option<Difference<'a>> {
        let own = &self.model;
        let mut joints = own.parts.joints().iter().zip(other.parts.joints());
        let alike =
            joints.all(|(a, b)| a.parent_from_joint == b.parent_from_joint && a.axis == b.axis);
        if !alike
            || own.gravity != other.gravity
            || [own, other].iter().any(|it| it.has_scaled_axes() || it.has_load_friction())
        {
            return None;
        }
        let in_body = |model: &CandidateModel, link: usize| {
            model.link_mass(link).transformed(&self.mechanism.placement(link).1)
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
    /// Adds the other model's imbalance, less our own.
    pub(crate) fn add_imbalance(&self, sample: &Sample, bodies: &[BodyMotion], forces: &mut [f64]) {
        let (own, other) = (&self.own.model, self.other);
        let mut add = |body: usize, old: Wrench, new: Wrench| {
            let load = Wrench { force: new.force - old.force, torque: new.torque - old.torque };
            add_load(&self.own.mechanism, bodies, body, &load, forces);
        };
        for (link, [old, new]) in &self.links {
            let body = self.own.mechanism.placement(*link).0;
            let load = |mass, model: &CandidateModel| {
                let gravity = (own.gravity + sample.added_gravity)
                    * (1.0 - model.parts.links()[*link].gravity_compensation);
                link_load(mass, &model.drags[*link], &bodies[body], &gravity)
            };
            add(body, load(old, own), load(new, other));
        }
        if own.base != other.base {
            let load = |model: &CandidateModel| model.base_imbalance(&bodies[0], sample);
            add(0, load(own), load(other));
        }
        for &slot in &self.slots {
            let (joint, dof) =
                (self.own.moving[slot], sample.state.coordinates().joint_dofs().start + slot);
            let imbalance = |model: &CandidateModel| {
                model.joint_imbalance(joint, slot, sample)
                    + model.parts.joints()[joint].armature * sample.accelerations[dof]
            };
            forces[dof] += imbalance(other) - imbalance(own);
        }
    }
}
