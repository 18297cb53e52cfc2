//! Where each body is and how it moves, and the sums that follow from that.

use model::{Mechanism, Motion, State};
use nalgebra::{Matrix3, Vector3};

use super::spatial::{Columns, Spatial, Symmetric, Vec3};

/// The energy of the bodies that can move, in J.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Energy {
    /// Of their motion, and their rotors'.
    pub kinetic: f64,
    /// Of their springs, and of their weight, which has none at the world's origin.
    pub potential: f64,
}

impl Energy {
    /// Kinetic plus potential.
    pub fn total(&self) -> f64 {
        self.kinetic + self.potential
    }
}

/// The momentum of the bodies that can move, in the world frame.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Momentum {
    /// In kg·m/s.
    pub linear: Vector3<f64>,
    /// About their centre of mass, in kg·m²/s.
    pub angular: Vector3<f64>,
}

/// A body with the joint that carries it, in a frame turned so that the joint's axis is z.
#[derive(Debug, Clone)]
pub(super) struct Segment {
    pub parent: usize,
    pub motion: Motion,
    parent_from_joint: Columns,
    origin_in_parent: Vec3,
    /// Of the joint's rotor.
    pub armature: f64,
    pub mass: f64,
    /// Mass times centre of mass.
    pub moment: Vec3,
    /// About the origin.
    pub inertia: Symmetric,
    /// The mass whose weight is taken away, and that times its centre.
    pub weightless: Option<(f64, Vec3)>,
}

/// Where a segment is and how it moves, in the world's axes.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Frame {
    pub world_from_segment: Columns,
    /// From the parent's origin to this one.
    pub offset: Vec3,
    pub angular_velocity: Vec3,
    /// Of the origin, from the base's. Only [`Kinematics::track`] sets this and the next.
    position: Vec3,
    velocity: Vec3,
}

impl Frame {
    pub(super) fn axis(&self) -> &Vec3 {
        &self.world_from_segment.0[2]
    }
}

/// Segments and their frames, in the order of [`Mechanism::bodies`].
#[derive(Debug, Clone)]
pub(super) struct Kinematics {
    pub floating_base: bool,
    pub segments: Vec<Segment>,
    pub frames: Vec<Frame>,
}

/// A rotation whose third column is `axis`; exact if that is a coordinate axis.
fn basis_around(axis: &Vec3) -> Matrix3<f64> {
    let x = Vec3::ith(axis.iamin(), 1.0).cross(axis).normalize();
    Matrix3::from_columns(&[x, axis.cross(&x), *axis])
}

impl Kinematics {
    pub(super) fn new(mechanism: &Mechanism) -> Self {
        let mut body_from_segment = vec![Matrix3::identity()];
        body_from_segment.extend(mechanism.joints().iter().map(|joint| basis_around(&joint.axis)));
        let segment = |index: usize| {
            let (basis, own) =
                (&body_from_segment[index], &mechanism.bodies()[index].mass_properties);
            let light = &mechanism.bodies()[index].weightless;
            let joint = index.checked_sub(1).map(|joint| &mechanism.joints()[joint]);
            let parent = joint.map_or(0, |joint| joint.parent);
            let pose = joint.map(|joint| joint.parent_from_joint).unwrap_or_default();
            let into_parent = body_from_segment[parent].transpose();
            let inertia = basis.transpose() * own.inertia_about(&Vec3::zeros()) * basis;
            Segment {
                parent,
                motion: joint.map_or(Motion::Turn, |joint| joint.motion()),
                parent_from_joint: (into_parent * pose.rotation.to_rotation_matrix() * basis)
                    .into(),
                origin_in_parent: into_parent * pose.translation.vector,
                armature: joint.map_or(0.0, |joint| joint.armature),
                mass: own.mass,
                moment: basis.transpose() * own.center_of_mass * own.mass,
                inertia: Symmetric::from_fn(|row, column| inertia[(row, column)]),
                weightless: (light.mass != 0.0)
                    .then(|| (light.mass, basis.transpose() * light.center_of_mass * light.mass)),
            }
        };
        let segments: Vec<_> = (0..mechanism.bodies().len()).map(segment).collect();
        let floating_base = mechanism.coordinates().floating_base();
        Self { floating_base, frames: vec![Frame::default(); segments.len()], segments }
    }

    pub(super) fn assert_fits(&self, state: &State) {
        assert!(
            state.base.is_some() == self.floating_base
                && state.positions.len() + 1 == self.segments.len(),
            "a state of another robot"
        );
    }

    /// Sets each frame's rotation, offset and angular velocity.
    pub(super) fn place(&mut self, state: &State) {
        self.assert_fits(state);
        let base = state.base.unwrap_or_default();
        self.frames[0].world_from_segment =
            base.orientation.to_rotation_matrix().into_inner().into();
        self.frames[0].angular_velocity = base.angular_velocity;
        for (joint, segment) in self.segments[1..].iter().enumerate() {
            let (position, velocity) = (state.positions[joint], state.velocities[joint]);
            let turns = segment.motion == Motion::Turn;
            let (sin, cos) = if turns { position.sin_cos() } else { (0.0, 1.0) };
            let parent = &self.frames[segment.parent];
            let [x, y, z] = parent.world_from_segment.compose(&segment.parent_from_joint).0;
            let mut offset = parent.world_from_segment.times(&segment.origin_in_parent);
            let mut angular_velocity = parent.angular_velocity;
            if turns {
                angular_velocity += z * velocity;
            } else {
                offset += z * position;
            }
            let frame = &mut self.frames[joint + 1];
            frame.world_from_segment = Columns([x * cos + y * sin, y * cos - x * sin, z]);
            frame.offset = offset;
            frame.angular_velocity = angular_velocity;
        }
    }

    /// Sets everything in each frame, and sums over the bodies that can move.
    fn track(&mut self, state: &State) -> Totals {
        self.place(state);
        self.frames[0].velocity = state.base.unwrap_or_default().velocity;
        let mut totals = Totals::default();
        if self.floating_base {
            totals.add(&self.segments[0], &self.frames[0]);
        }
        for (joint, segment) in self.segments[1..].iter().enumerate() {
            let Frame { position, velocity, angular_velocity, .. } = self.frames[segment.parent];
            let frame = &mut self.frames[joint + 1];
            frame.position = position + frame.offset;
            frame.velocity = velocity + angular_velocity.cross(&frame.offset);
            if segment.motion == Motion::Slide {
                frame.velocity += frame.axis() * state.velocities[joint];
            }
            totals.add(segment, frame);
            totals.kinetic += 0.5 * segment.armature * state.velocities[joint].powi(2);
        }
        totals
    }

    pub(super) fn energy(&mut self, gravity: &Vec3, state: &State) -> Energy {
        let Totals { mass, moment, kinetic, weightless, .. } = self.track(state);
        let (mass, moment) = (mass - weightless.0, moment - weightless.1);
        let base_position = state.base.unwrap_or_default().position;
        Energy { kinetic, potential: -gravity.dot(&(moment + base_position * mass)) }
    }

    pub(super) fn momentum(&mut self, state: &State) -> Momentum {
        let Totals { mass, moment, momentum, .. } = self.track(state);
        let center = if mass == 0.0 { Vec3::zeros() } else { moment / mass };
        Momentum { linear: momentum.linear, angular: momentum.force_from(&-center).angular }
    }
}

/// Sums over bodies, about the base's origin.
#[derive(Default)]
struct Totals {
    mass: f64,
    moment: Vec3,
    momentum: Spatial,
    kinetic: f64,
    weightless: (f64, Vec3),
}

impl Totals {
    #[inline]
    fn add(&mut self, segment: &Segment, frame: &Frame) {
        let Frame { world_from_segment: rotation, angular_velocity, position, velocity, .. } =
            frame;
        let moment = rotation.times(&segment.moment);
        let spin = segment.inertia.times(&rotation.transpose_times(angular_velocity));
        let momentum = Spatial {
            angular: rotation.times(&spin) + moment.cross(velocity),
            linear: velocity * segment.mass + angular_velocity.cross(&moment),
        };
        if let Some((mass, moment)) = &segment.weightless {
            self.weightless.0 += mass;
            self.weightless.1 += rotation.times(moment) + position * *mass;
        }
        self.mass += segment.mass;
        self.moment += moment + position * segment.mass;
        self.momentum += momentum.force_from(position);
        self.kinetic +=
            0.5 * momentum.dot(&Spatial { angular: *angular_velocity, linear: *velocity });
    }
}
