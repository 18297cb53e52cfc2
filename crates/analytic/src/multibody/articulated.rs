//! The articulated-body algorithm.
//!
//! [`Articulated::load`] finds the force that each body needs if no joint accelerates.
//! [`Articulated::sweep`] finds what the efforts add, and can be repeated with other joints locked.
//! Each body's terms are in the world's axes about its own origin, so a light body far from the
//! base loses no digits.

use std::collections::BTreeMap;

use model::mechanism::Coupling;
use model::{Mechanism, Motion, State, Wrench};

use super::kinematics::Kinematics;
use super::spatial::{Inertia, Spatial, Symmetric, Vec3};

/// An inertia this small beside the terms that it was summed from is round-off.
const SINGULAR_RATIO: f64 = 256.0 * f64::EPSILON;

/// The mass matrix is not positive definite at this joint or, with `None`, at the base.
pub(super) struct Singular(pub Option<usize>);

/// What is given at a joint, and what is found.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Drive {
    /// Whether the acceleration is given, and not found.
    pub locked: bool,
    /// Whether it is locked only because it leads or follows another joint.
    pub coupled: bool,
    /// What an implicit step adds to the joint's diagonal entry of the mass matrix.
    pub implicit_inertia: f64,
    pub effort: f64,
    pub acceleration: f64,
    /// Found for a locked joint: the effort that it needs on top of `effort`.
    pub reaction: f64,
}

/// The size of the masses and of the moments of inertia in a sum, before any cancel.
#[derive(Debug, Clone, Copy, Default)]
struct Scale {
    mass: f64,
    moment: f64,
}

/// A body alone, at the loaded state.
#[derive(Debug, Clone, Copy, Default)]
struct Rigid {
    scale: Scale,
    moment: Vec3,
    inertia: Symmetric,
    /// With no joint accelerating, and less gravity.
    acceleration: Spatial,
    /// The force that this takes.
    bias: Spatial,
    /// The acceleration that the solve adds to that.
    gained: Spatial,
    /// How what is found at its joint depends on the acceleration that the parent gains.
    feedback: Spatial,
}

/// A body with all that it carries: it takes `force`, and `inertia` times what it gains.
#[derive(Debug, Clone, Copy, Default)]
struct Subtree {
    inertia: Inertia,
    force: Spatial,
    scale: Scale,
}

#[derive(Debug, Clone)]
pub(super) struct Articulated {
    pub kinematics: Kinematics,
    /// One for each joint.
    pub drives: Vec<Drive>,
    /// Each joint that leads, first, and its followers, each with its multiplier.
    pub trains: Vec<Vec<(usize, f64)>>,
    rigids: Vec<Rigid>,
    subtrees: Vec<Subtree>,
}

impl Articulated {
    pub(super) fn new(mechanism: &Mechanism) -> Self {
        let rigids = mechanism.bodies().iter().map(|body| {
            let own = &body.mass_properties;
            let mass = own.mass.abs();
            let moment = own.inertia.norm() + mass * own.center_of_mass.norm_squared();
            Rigid { scale: Scale { mass, moment }, ..Rigid::default() }
        });
        let mut trains = BTreeMap::new();
        for (follower, Coupling { leader, multiplier, .. }) in mechanism.followers() {
            trains
                .entry(leader)
                .or_insert_with(|| vec![(leader, 1.0)])
                .push((follower, multiplier));
        }
        Self {
            trains: trains.into_values().collect(),
            kinematics: Kinematics::new(mechanism),
            drives: vec![Drive::default(); mechanism.joints().len()],
            rigids: rigids.collect(),
            subtrees: vec![Subtree::default(); mechanism.bodies().len()],
        }
    }

    /// Takes a state. A floating robot is seen from a frame that falls freely.
    pub(super) fn load(&mut self, gravity: &Vec3, state: &State, base_wrench: &Wrench) {
        self.kinematics.place(state);
        let Kinematics { floating_base, segments, frames } = &self.kinematics;
        self.rigids[0].acceleration.linear = if *floating_base { Vec3::zeros() } else { -gravity };
        for index in usize::from(!floating_base)..segments.len() {
            let (segment, frame) = (&segments[index], &frames[index]);
            let mut acceleration = self.rigids[segment.parent].acceleration;
            if index > 0 {
                let carried = &frames[segment.parent].angular_velocity;
                let swept = carried.cross(frame.axis()) * state.velocities[index - 1];
                acceleration = acceleration.motion_at(&frame.offset);
                acceleration.linear += carried.cross(&carried.cross(&frame.offset));
                match segment.motion {
                    Motion::Turn => acceleration.angular += swept,
                    Motion::Slide => acceleration.linear += swept * 2.0,
                }
            }
            let spin = &frame.angular_velocity;
            let moment = frame.world_from_segment.times(&segment.moment);
            let inertia = segment.inertia.rotated(&frame.world_from_segment);
            let mut bias = Spatial {
                angular: inertia.times(&acceleration.angular)
                    + moment.cross(&acceleration.linear)
                    + spin.cross(&inertia.times(spin)),
                linear: acceleration.linear * segment.mass
                    + acceleration.angular.cross(&moment)
                    + spin.cross(&spin.cross(&moment)),
            };
            if let Some((mass, moment)) = &segment.weightless {
                bias += Spatial {
                    angular: frame.world_from_segment.times(moment).cross(gravity),
                    linear: gravity * *mass,
                };
            }
            let rigid = &mut self.rigids[index];
            *rigid = Rigid { moment, inertia, acceleration, bias, ..*rigid };
        }
        if *floating_base {
            self.rigids[0].bias +=
                Spatial { angular: -base_wrench.torque, linear: -base_wrench.force };
        }
    }

    /// Forgets the loaded state's forces, so that a solve multiplies by M⁻¹.
    pub(super) fn unload(&mut self) {
        self.rigids.iter_mut().for_each(|rigid| rigid.bias = Spatial::default());
    }

    /// Finds the base's acceleration, and each drive's acceleration or reaction, with no regard to
    /// couplings. Unless `loaded`, the state's forces are left out.
    pub(super) fn sweep(&mut self, loaded: bool) -> Result<(), Singular> {
        self.gather(loaded)?;
        if self.kinematics.floating_base {
            let Subtree { inertia, force, scale } = &self.subtrees[0];
            self.rigids[0].gained = inertia
                .acceleration(
                    &(*force * -1.0),
                    SINGULAR_RATIO * scale.mass,
                    SINGULAR_RATIO * scale.moment,
                )
                .ok_or(Singular(None))?;
        }
        self.spread();
        Ok(())
    }

    /// Less gravity.
    pub(super) fn base_acceleration(&self) -> &Spatial {
        &self.rigids[0].gained
    }

    /// The inertia at a joint that counts as none, in the last sweep.
    pub(super) fn round_off(&self, joint: usize) -> f64 {
        let Scale { mass, moment } = self.subtrees[joint + 1].scale;
        let turns = self.kinematics.segments[joint + 1].motion == Motion::Turn;
        SINGULAR_RATIO * if turns { moment } else { mass }
    }

    /// From the leaves to the base: what each joint does if its parent gains no acceleration.
    fn gather(&mut self, loaded: bool) -> Result<(), Singular> {
        let Kinematics { floating_base, segments, frames } = &self.kinematics;
        for ((subtree, rigid), segment) in self.subtrees.iter_mut().zip(&self.rigids).zip(segments)
        {
            let inertia = Inertia::rigid(segment.mass, &rigid.moment, rigid.inertia);
            let force = if loaded { rigid.bias } else { Spatial::default() };
            *subtree = Subtree { inertia, force, scale: rigid.scale };
        }
        for (joint, drive) in self.drives.iter_mut().enumerate().rev() {
            let (segment, frame) = (&segments[joint + 1], &frames[joint + 1]);
            let (inner, outer) = self.subtrees.split_at_mut(joint + 1);
            let (parent, own) = (&mut inner[segment.parent], &outer[0]);
            let (response, scale) = match segment.motion {
                Motion::Turn => (own.inertia.turning(frame.axis()), own.scale.moment),
                Motion::Slide => (own.inertia.sliding(frame.axis()), own.scale.mass),
            };
            let felt = along(segment.motion, &response).dot(frame.axis()) + segment.armature;
            // A coupled joint may move nothing by itself. Its gear train is checked as a whole.
            if felt <= SINGULAR_RATIO * scale && !drive.coupled {
                return Err(Singular(Some(joint)));
            }
            let pivot = felt + drive.implicit_inertia;
            let spare = drive.effort - along(segment.motion, &own.force).dot(frame.axis());
            let give = if drive.locked { 0.0 } else { 1.0 / pivot };
            if drive.locked {
                drive.reaction = pivot * drive.acceleration - spare;
            } else {
                drive.acceleration = spare * give;
            }
            self.rigids[joint + 1].feedback = response * if drive.locked { 1.0 } else { -give };
            if segment.parent > 0 || *floating_base {
                let mut force = own.force;
                force += response * drive.acceleration;
                parent.force += force.force_from(&frame.offset);
                parent.inertia.add_from(&own.inertia.released(&response, give), &frame.offset);
                parent.scale.mass += own.scale.mass;
                parent.scale.moment +=
                    own.scale.moment + own.scale.mass * frame.offset.norm_squared();
            }
        }
        Ok(())
    }

    /// From the base to the leaves: what the parent's acceleration changes at each joint.
    fn spread(&mut self) {
        let Kinematics { segments, frames, .. } = &self.kinematics;
        for (joint, drive) in self.drives.iter_mut().enumerate() {
            let (segment, frame) = (&segments[joint + 1], &frames[joint + 1]);
            let mut gained = self.rigids[segment.parent].gained.motion_at(&frame.offset);
            let own = &mut self.rigids[joint + 1];
            let found = if drive.locked { &mut drive.reaction } else { &mut drive.acceleration };
            *found += own.feedback.dot(&gained);
            match segment.motion {
                Motion::Turn => gained.angular += frame.axis() * drive.acceleration,
                Motion::Slide => gained.linear += frame.axis() * drive.acceleration,
            }
            own.gained = gained;
        }
    }
}

/// The half of a force that a joint of this kind feels.
#[inline]
fn along(motion: Motion, force: &Spatial) -> &Vec3 {
    match motion {
        Motion::Turn => &force.angular,
        Motion::Slide => &force.linear,
    }
}
