//! The articulated-body algorithm, in three passes that can be repeated apart.
//!
//! [`Articulated::load`] finds the force that each body needs if no joint accelerates,
//! [`Articulated::factor`] the inertia felt at each joint, and [`Articulated::solve`] what the
//! efforts add. Each body's terms are in the world's axes about its own origin, so a light body
//! far from the base loses no digits.

use model::{BodyTree, Motion, State, Wrench};

use super::kinematics::Kinematics;
use super::spatial::{Inertia, Mobility, Spatial, Symmetric, Vec3};

/// An inertia this small beside the terms that it was summed from is round-off.
const SINGULAR_RATIO: f64 = 256.0 * f64::EPSILON;

/// The mass matrix is not positive definite at this joint or, with `None`, at the base.
pub(super) struct Singular(pub Option<usize>);

/// What is given at a joint, and what is found.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Drive {
    /// Whether the acceleration is given, and not found.
    pub locked: bool,
    /// Added to the joint's diagonal entry of the mass matrix.
    pub armature: f64,
    pub effort: f64,
    pub acceleration: f64,
    /// Found for a locked joint: the effort that it needs on top of `effort`.
    pub reaction: f64,
}

/// A body alone, at the loaded state.
#[derive(Debug, Clone, Copy, Default)]
struct Rigid {
    moment: Vec3,
    inertia: Symmetric,
    /// With no joint accelerating, and less gravity.
    acceleration: Spatial,
    /// The force that this takes.
    bias: Spatial,
}

/// A body with all that it carries.
#[derive(Debug, Clone, Copy, Default)]
struct Subtree {
    inertia: Inertia,
    /// The sizes of the masses and of the moments of inertia that were summed.
    mass_scale: f64,
    moment_scale: f64,
    /// The force for a unit acceleration of the joint, and its part along the joint.
    response: Spatial,
    pivot: f64,
    inverse_pivot: f64,
}

#[derive(Debug, Clone)]
pub(super) struct Articulated {
    pub kinematics: Kinematics,
    /// One for each joint.
    pub drives: Vec<Drive>,
    /// Found by [`Self::solve`], less gravity.
    pub base_acceleration: Spatial,
    rigids: Vec<Rigid>,
    subtrees: Vec<Subtree>,
    /// Each body's own mass and moment scale.
    scales: Vec<(f64, f64)>,
    base_mobility: Mobility,
    /// Forces on the way to the base, then accelerations on the way back.
    sweep: Vec<Spatial>,
}

impl Articulated {
    pub(super) fn new(tree: &BodyTree, floating_base: bool) -> Self {
        let bodies = tree.bodies.len();
        let scales = tree.bodies.iter().map(|body| {
            let own = &body.mass_properties;
            let mass = own.mass.abs();
            (mass, own.inertia.norm() + mass * own.center_of_mass.norm_squared())
        });
        Self {
            kinematics: Kinematics::new(tree, floating_base),
            drives: vec![Drive::default(); tree.joints.len()],
            base_acceleration: Spatial::default(),
            rigids: vec![Rigid::default(); bodies],
            subtrees: vec![Subtree::default(); bodies],
            scales: scales.collect(),
            base_mobility: Mobility::default(),
            sweep: vec![Spatial::default(); bodies],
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
            let bias = Spatial {
                angular: inertia.times(&acceleration.angular)
                    + moment.cross(&acceleration.linear)
                    + spin.cross(&inertia.times(spin)),
                linear: acceleration.linear * segment.mass
                    + acceleration.angular.cross(&moment)
                    + spin.cross(&spin.cross(&moment)),
            };
            self.rigids[index] = Rigid { moment, inertia, acceleration, bias };
        }
        if *floating_base {
            self.rigids[0].bias +=
                Spatial { angular: -base_wrench.torque, linear: -base_wrench.force };
        }
    }

    /// Forgets the loaded state's forces, so that [`Self::solve`] multiplies by M⁻¹.
    pub(super) fn unload(&mut self) {
        self.rigids.iter_mut().for_each(|rigid| rigid.bias = Spatial::default());
    }

    /// Factors the mass matrix, with the drives' locks and armatures.
    pub(super) fn factor(&mut self) -> Result<(), Singular> {
        let Kinematics { floating_base, segments, frames } = &self.kinematics;
        for (index, subtree) in self.subtrees.iter_mut().enumerate() {
            let rigid = &self.rigids[index];
            subtree.inertia = Inertia::rigid(segments[index].mass, &rigid.moment, rigid.inertia);
            (subtree.mass_scale, subtree.moment_scale) = self.scales[index];
        }
        for (joint, drive) in self.drives.iter().enumerate().rev() {
            let (segment, frame) = (&segments[joint + 1], &frames[joint + 1]);
            let (inner, outer) = self.subtrees.split_at_mut(joint + 1);
            let (parent, own) = (&mut inner[segment.parent], &mut outer[0]);
            let (response, scale) = match segment.motion {
                Motion::Turn => (own.inertia.turning(frame.axis()), own.moment_scale),
                Motion::Slide => (own.inertia.sliding(frame.axis()), own.mass_scale),
            };
            let pivot = along(segment.motion, &response).dot(frame.axis());
            if pivot <= SINGULAR_RATIO * scale {
                return Err(Singular(Some(joint)));
            }
            own.response = response;
            own.pivot = pivot + drive.armature;
            own.inverse_pivot = if drive.locked { 0.0 } else { 1.0 / own.pivot };
            if segment.parent > 0 || *floating_base {
                let felt = own.inertia.released(&response, own.inverse_pivot);
                parent.inertia.add_from(&felt, &frame.offset);
                parent.mass_scale += own.mass_scale;
                parent.moment_scale +=
                    own.moment_scale + own.mass_scale * frame.offset.norm_squared();
            }
        }
        if *floating_base {
            let Subtree { inertia, mass_scale, moment_scale, .. } = &self.subtrees[0];
            self.base_mobility = inertia
                .inverse(SINGULAR_RATIO * mass_scale, SINGULAR_RATIO * moment_scale)
                .ok_or(Singular(None))?;
        }
        Ok(())
    }

    /// Finds the base's acceleration, and each drive's acceleration or reaction.
    pub(super) fn solve(&mut self) {
        let Kinematics { floating_base, segments, frames } = &self.kinematics;
        for (force, rigid) in self.sweep.iter_mut().zip(&self.rigids) {
            *force = rigid.bias;
        }
        for (joint, drive) in self.drives.iter_mut().enumerate().rev() {
            let (segment, frame) = (&segments[joint + 1], &frames[joint + 1]);
            let (own, mut force) = (&self.subtrees[joint + 1], self.sweep[joint + 1]);
            let spare = drive.effort - along(segment.motion, &force).dot(frame.axis());
            if drive.locked {
                drive.reaction = own.pivot * drive.acceleration - spare;
            } else {
                drive.acceleration = spare * own.inverse_pivot;
            }
            force += own.response * drive.acceleration;
            self.sweep[segment.parent] += force.force_from(&frame.offset);
        }
        if *floating_base {
            self.base_acceleration = self.base_mobility.times(&(self.sweep[0] * -1.0));
        }
        self.sweep[0] = self.base_acceleration;
        for (joint, drive) in self.drives.iter_mut().enumerate() {
            let (segment, frame) = (&segments[joint + 1], &frames[joint + 1]);
            let own = &self.subtrees[joint + 1];
            let mut acceleration = self.sweep[segment.parent].motion_at(&frame.offset);
            let carrying = own.response.dot(&acceleration);
            if drive.locked {
                drive.reaction += carrying;
            } else {
                drive.acceleration -= carrying * own.inverse_pivot;
            }
            match segment.motion {
                Motion::Turn => acceleration.angular += frame.axis() * drive.acceleration,
                Motion::Slide => acceleration.linear += frame.axis() * drive.acceleration,
            }
            self.sweep[joint + 1] = acceleration;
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
