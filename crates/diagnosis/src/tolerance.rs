//! How small a step must be, and how far a correct engine can then be from the model.

use backend::Precision;
use model::Motion;
use nalgebra::{DMatrix, DVector};

use crate::candidate::CandidateDynamics;
use crate::envelope::usable_speed;
use crate::gearing::Gearing;
use crate::mobility::Mobility;
use crate::richardson::{Halvings, Pace};
use crate::sample::Sample;

/// The roundings that a force goes through, each of up to ε, as a multiple that covers them.
const ROUNDINGS: f64 = 32.0;
/// Likewise for a velocity or a position, which is converted, and added to in each of a few substeps.
pub(crate) const STATE_ROUNDINGS: f64 = 8.0;
/// The model tolerance is a share of the net force along a dof, which can be this small a share of
/// the sum of the sizes of its forces.
pub(crate) const NET_SHARE: f64 = 1.0 / 30.0;
/// No probe takes a longer step, in s, however slow the robot.
const LONGEST_STEP: f64 = 0.01;

/// The share of a time scale at which truncation falls under 1e-9.
const FINE_SHARE: f64 = 0.005;
/// The share at which it is 1e-4.
const COARSE_SHARE: f64 = 0.1;

/// Engines turn a free body by a series below about 1e-3 rad a step, and exactly above it. No
/// extrapolation can cross that seam, so fine halvings stay under this, in rad.
const SMALL_TURN: f64 = 9e-4;

/// The longest of the halvings, as a share of the model's shortest time scale.
///
/// Truncation grows as its fourth power, and the round-off of a velocity as its inverse. At rest
/// there is no velocity to round.
fn step_share(precision: Precision, at_rest: bool) -> f64 {
    if precision == Precision::F32 && !at_rest { COARSE_SHARE } else { FINE_SHARE }
}

/// The sizes of things at one sample, for each dof.
pub(crate) struct Scales {
    pub mass_matrix: DMatrix<f64>,
    /// `None` at a singular pose.
    pub mobility: Option<Mobility>,
    /// The sum of the sizes of the forces that act along each dof.
    pub forces: DVector<f64>,
    /// The same with each lever longer by its distance from the world's origin, since an engine
    /// may round positions in the world frame.
    rounded_forces: DVector<f64>,
    /// The inverse of the shortest time scale of the joints' damping, springs and clamps, in 1/s.
    joint_rate: f64,
    /// Likewise of the forces that turn with the pose, which act as springs. It is an upper bound.
    spring_rate: f64,
    /// Likewise of the change of pose.
    motion_rate: f64,
    /// Likewise of reaching a declared speed limit.
    limit_rate: f64,
    /// In rad/s.
    base_spin: f64,
    /// The largest speed of any dof or body, in rad/s or m/s.
    pub speed: f64,
    /// The largest position, in rad or m, and at least the 1 of a unit quaternion.
    pub extent: f64,
}

impl Scales {
    /// The rate that steps must be short beside, in 1/s.
    pub(crate) fn rate(&self, precision: Precision) -> f64 {
        let Self { joint_rate, spring_rate, motion_rate, limit_rate, speed, base_spin, .. } = *self;
        largest(match precision {
            Precision::F64 => {
                [joint_rate, spring_rate, 2.0 * speed, FINE_SHARE / SMALL_TURN * base_spin, 0.0]
            }
            // Here every bit of the step counts. Those springs are loaded only as the pose changes,
            // so their term in h⁴ has the square of each rate, as long as their series converges.
            Precision::F32 => [
                joint_rate,
                (spring_rate * motion_rate).sqrt(),
                spring_rate / 4.0,
                2.0 * speed,
                limit_rate,
            ],
        })
    }

    pub(crate) fn at(candidate: &mut CandidateDynamics, sample: &Sample) -> Self {
        let mass_matrix = candidate.dynamics.mass_matrix(&sample.state);
        let stiffest_rate = candidate.dynamics.stiffest_rate(&sample.state).unwrap_or(0.0);
        let motions = candidate.motions(sample);
        let (mechanism, first_joint) =
            (&candidate.mechanism, sample.state.coordinates().joint_dofs().start);
        let mut forces =
            mass_matrix.abs() * DVector::from_column_slice(&sample.accelerations).abs();
        let mut far_levers = DVector::zeros(forces.len());
        for (index, (body, motion)) in mechanism.bodies().iter().zip(&motions).enumerate() {
            let mass = &body.mass_properties;
            let arm = motion.arm_to(mass);
            let center = motion.origin() + arm;
            let force = mass.mass.abs()
                * (motion.acceleration_at(&arm).norm() + candidate.model.gravity.norm());
            let torque =
                mass.inertia.norm() * (motion.spin_rate.norm() + motion.spin.norm_squared());
            let mut add = |dof: usize, kind: Motion, carrier: usize| match kind {
                Motion::Slide => forces[dof] += force,
                Motion::Turn => {
                    forces[dof] += torque + force * (center - motions[carrier].origin()).norm();
                    far_levers[dof] += force * center.norm();
                }
            };
            for joint in mechanism.carriers(index) {
                add(first_joint + joint, mechanism.joints()[joint].motion(), joint + 1);
            }
            (0..first_joint).zip(mechanism.motions()).for_each(|(dof, kind)| add(dof, kind, 0));
        }
        let mobility = Mobility::at(mechanism, &sample.state, &mass_matrix.diagonal());
        let spring_rate =
            mobility.as_ref().map_or(0.0, |it| it.diagonal.component_mul(&forces).max().sqrt());
        let (mut clamp_rate, mut limit_rate) = (0_f64, 0_f64);
        for (slot, joint) in mechanism.joints().iter().enumerate() {
            let (position, velocity) =
                (sample.state.positions[slot], sample.state.velocities[slot]);
            let losses = joint.friction.abs() + (joint.damping * velocity).abs();
            let spring = joint.stiffness.abs() * (position.abs() + joint.spring_position.abs());
            let servo = sample.targets.as_ref().map_or(0.0, |targets| {
                joint.kp.abs() * (position.abs() + targets.positions[slot].abs())
                    + joint.kd.abs() * (velocity.abs() + targets.velocities[slot].abs())
            });
            forces[first_joint + slot] +=
                losses + sample.input.efforts[slot].abs() + spring + servo;
            // A servo must not enter or leave its clamp within a probe.
            let change = (joint.kp * velocity).abs()
                + (joint.kd * sample.accelerations[first_joint + slot]).abs();
            clamp_rate = clamp_rate.max(
                joint.effort_clamp.filter(|&limit| limit > 0.0).map_or(0.0, |limit| change / limit),
            );
            let room =
                usable_speed(joint).map(|limit| limit - velocity.abs()).filter(|&it| it > 0.0);
            let gain = 2.5 * COARSE_SHARE * sample.accelerations[first_joint + slot].abs();
            limit_rate = limit_rate.max(room.map_or(0.0, |room| gain / room));
        }
        for (index, actuator) in mechanism.general_actuators() {
            let control = sample.targets.as_ref().map_or(0.0, |targets| targets.control(index));
            let [length, velocity] =
                [&sample.state.positions, &sample.state.velocities].map(|values| {
                    actuator.gears.iter().map(|&(at, gear)| (gear * values[at]).abs()).sum()
                });
            let terms = actuator.bias.iter().zip([1.0, length, velocity]);
            let force = terms
                .fold((actuator.gain * control).abs(), |sum, (bias, by)| sum + bias.abs() * by);
            actuator
                .gears
                .iter()
                .for_each(|&(at, gear)| forces[first_joint + at] += gear.abs() * force);
        }
        // A coupling shares out an error in either joint's forces by their inertias.
        for (follower, leader, multiplier) in Gearing::of(mechanism).0 {
            let geared = multiplier.abs() * mass_matrix[(follower, follower)];
            forces[leader] += multiplier.abs() * forces[follower];
            forces[follower] += forces[leader] * geared
                / (mass_matrix[(leader, leader)] + multiplier.abs() * geared);
        }
        let speeds = motions.iter().flat_map(|body| [body.spin.norm(), body.velocity.norm()]);
        let speed = largest(speeds.chain(sample.state.generalized_velocities()));
        let distances = motions.iter().map(|body| body.origin().norm());
        Self {
            mass_matrix,
            mobility,
            rounded_forces: &forces + far_levers,
            forces,
            joint_rate: largest([stiffest_rate, clamp_rate]),
            spring_rate,
            motion_rate: largest(
                motions.iter().map(|body| body.spin_rate.norm().sqrt()).chain([2.0 * speed]),
            ),
            limit_rate,
            base_spin: motions[0].spin.norm(),
            speed,
            extent: largest(distances.chain(sample.state.positions.iter().copied())).max(1.0),
        }
    }
}

/// The largest size among some numbers, and NaN if any is.
pub(crate) fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().map(f64::abs).max_by(f64::total_cmp).unwrap_or(0.0)
}

/// How far a correct engine can be from the model, at a given pace.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ProbeTolerance {
    pub precision: Precision,
    pub pace: Pace,
    /// The fastest rate of any sample, in 1/s.
    rate: f64,
}

impl ProbeTolerance {
    /// With steps that suit motions of up to this rate, and efforts that come `delay` steps late.
    pub(crate) fn new(precision: Precision, rate: f64, delay: usize) -> Self {
        // A late step is measured further from the sample, so all steps must be shorter.
        let rate = rate * (1.0 + delay as f64 / 2.0);
        let halvings =
            |at_rest| Halvings::up_to((step_share(precision, at_rest) / rate).min(LONGEST_STEP));
        let pace = Pace { at_rest: halvings(true), moving: halvings(false), delay };
        Self { precision, pace, rate }
    }

    /// For samples in motion at a higher rate, which need show only a gross difference. They share
    /// steps with ours where they can, since some engines pay for each distinct step.
    pub(crate) fn coarse(&self, rate: f64) -> Self {
        let rate = rate * (1.0 + self.pace.delay as f64 / 2.0);
        let moving = Halvings::up_to(COARSE_SHARE / rate).min(self.pace.moving);
        Self { pace: Pace { moving, ..self.pace }, rate, ..*self }
    }

    /// What a single shortest step leaves, with no extrapolation, relative to the forces.
    pub(crate) fn of_one_step(&self) -> f64 {
        4.0 * self.pace.at_rest.shortest() * self.rate + ROUNDINGS * self.precision.epsilon()
    }

    /// What extrapolation leaves, relative to the forces.
    ///
    /// Implicit damping, measured in the second step, leaves 5/64 of this; other schemes less.
    fn truncation(&self, at_rest: bool) -> f64 {
        let halvings = if at_rest { self.pace.at_rest } else { self.pace.moving };
        (halvings.longest() * self.rate).max(FINE_SHARE).powi(4)
    }

    /// The error allowed at rest, relative to the forces.
    pub(crate) fn relative(&self) -> f64 {
        self.truncation(true) + ROUNDINGS * self.precision.epsilon()
    }

    /// Whether the steps are short enough for a wrong model to show.
    pub(crate) fn is_telling(&self) -> bool {
        self.relative() < 1e-3
    }

    /// The error allowed in the force along each dof.
    pub(crate) fn of_forces(&self, sample: &Sample, scales: &Scales) -> DVector<f64> {
        self.of_forces_alone(sample, scales)
            + self.of_accelerations(sample, scales) * scales.mass_matrix.abs().column_sum()
    }

    /// The part of that which is in the engine's forces, and not in how they are measured.
    pub(crate) fn of_forces_alone(&self, sample: &Sample, scales: &Scales) -> DVector<f64> {
        self.truncation(sample.at_rest()) * &scales.forces
            + ROUNDINGS * self.precision.epsilon() * &scales.rounded_forces
    }

    /// What rounding the velocities does to each measured acceleration.
    pub(crate) fn of_accelerations(&self, sample: &Sample, scales: &Scales) -> f64 {
        self.blur(sample, scales.speed)
    }

    /// The error allowed in a velocity, or in the rate at which a position changes.
    pub(crate) fn of_velocities(&self, sample: &Sample, scales: &Scales) -> f64 {
        let gained = largest(sample.accelerations.iter().copied()) / self.rate;
        self.truncation(sample.at_rest()) * (scales.speed + gained)
            + self.blur(sample, scales.extent)
    }

    /// The error allowed in the rate at which a position changes over one whole step. It is wide,
    /// and only tells that the step began where it should and moved on from there.
    pub(crate) fn of_first_rate(
        &self,
        sample: &Sample,
        scales: &Scales,
        dof: usize,
        speed: f64,
    ) -> f64 {
        let step = self.pace.halvings(sample).longest();
        0.25 * speed.abs()
            + 0.01 * scales.speed
            + 2.0 * step * sample.accelerations[dof].abs()
            + STATE_ROUNDINGS * self.precision.epsilon() * scales.extent / step
    }

    /// What rounding a quantity of some size does to its measured rate of change.
    fn blur(&self, sample: &Sample, size: f64) -> f64 {
        STATE_ROUNDINGS * self.precision.epsilon() * size * self.pace.halvings(sample).error_gain()
    }
}
