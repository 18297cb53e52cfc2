//! A robot in an engine, with the sizes of push that keep one limit from hiding another.
//!
//! The model only sizes the probes. What they show is read from the engine's motion.

use analytic::multibody::Dynamics;
use backend::{Probe, Simulation};
use model::mechanism::{Coupling, Joint};
use model::{Conditions, Feature, Input, Mechanism, State, States, Targets};
use nalgebra::Vector3;

use crate::dice::{Dice, length_scale};
use crate::{Result, Settings};

/// The speed that no joint is meant to pass, in rad/s. Engines' own caps are far above it.
const TOP_SPEED: f64 = 5.0;

/// A brief probe is over before damping, friction or a stop can matter.
pub(super) const BRIEF_STEPS: usize = 4;
const BRIEF_TIMESTEPS: [f64; 6] = [1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9];

/// A long probe gives a soft stop or coupling the time to act, in s.
pub(super) const LONG_DURATION: f64 = 0.1;
const LONG_TIMESTEP: f64 = 1e-3;
const MOST_LONG_STEPS: usize = 10_000;

/// A step and a number of them.
pub(super) type Pace = (f64, usize);

pub(super) struct Rig<'a> {
    pub(super) mechanism: &'a Mechanism,
    simulation: Box<dyn Simulation>,
    /// Well inside every joint's range, if the couplings allow that.
    pub(super) rest: State,
    /// Without friction, clamps, couplings, springs or servos.
    loose: Dynamics,
    /// No mode is damped faster than this, in 1/s.
    damping_rate: f64,
    timestep: f64,
}

impl<'a> Rig<'a> {
    pub(super) fn new(
        mechanism: &'a Mechanism,
        simulation: Box<dyn Simulation>,
        settings: &Settings,
    ) -> Self {
        let (rest, timestep) = (rest(mechanism, settings.seed), settings.timestep);
        let loose = frictionless(&mechanism.edited(|parts| parts.remove(Feature::Mimic)));
        let mut rig = Self { mechanism, simulation, rest, loose, damping_rate: 0.0, timestep };
        for (index, joint) in mechanism.joints().iter().enumerate() {
            // A servo's damping acts inside the effort limit, and so blurs that limit sooner.
            let damping = joint.damping + 10.0 * joint.kd;
            if damping > 0.0 {
                rig.damping_rate += damping * rig.response(index)[index];
            }
        }
        rig
    }

    /// The states after each step under held efforts, without gravity. Any spring or servo is
    /// balanced at the start, and a probe in which a drive is too weak for that is lost.
    pub(super) fn run(
        &mut self,
        (timestep, steps): Pace,
        start: &State,
        efforts: &[(usize, f64)],
    ) -> Result<Vec<State>> {
        let mut input = Input::zero(start.positions.len());
        efforts.iter().for_each(|&(joint, effort)| input.efforts[joint] = effort);
        // In a brief probe a spring pulls alike in every run.
        let sprung = self.mechanism.joints().iter().zip(&start.positions).zip(&mut input.efforts);
        for ((joint, at), effort) in
            sprung.filter(|it| it.0.0.stiffness != 0.0 && steps > BRIEF_STEPS)
        {
            let balanced = *effort + joint.stiffness * (at - joint.spring_position);
            *effort = if joint.clamped(balanced) == balanced { balanced } else { f64::NAN };
        }
        if self.mechanism.takes_targets() {
            let along = Targets::new(start.positions.clone(), start.velocities.clone());
            self.simulation.aim(&self.mechanism.aiming(along))?;
        }
        let mut states = States::of(&start.coordinates());
        if start.values().chain(input.efforts.iter().copied()).all(f64::is_finite) {
            let conditions = Conditions { gravity: Vector3::zeros(), timestep };
            let probe = Probe { conditions, state: start.clone(), input, steps };
            self.simulation.probe(&[probe], &mut states)?;
        }
        // What is missing or has diverged is NaN, which satisfies no comparison.
        let lost = vec![f64::NAN; start.positions.len()];
        let lost = State { base: None, positions: lost.clone(), velocities: lost };
        let state = |step| {
            let state = (step < states.len()).then(|| states.state(step));
            state.filter(|it| it.values().all(f64::is_finite)).unwrap_or_else(|| lost.clone())
        };
        Ok((0..steps).map(state).collect())
    }

    /// A brief probe of at most this duration, as far as an engine's clock can count.
    pub(super) fn brief(&self, longest: f64) -> Pace {
        let longest = longest.min(0.02 / self.damping_rate) / BRIEF_STEPS as f64;
        let [.., shortest] = BRIEF_TIMESTEPS;
        (BRIEF_TIMESTEPS.into_iter().find(|step| *step <= longest).unwrap_or(shortest), BRIEF_STEPS)
    }

    /// Where damping is stiff it takes the user's step, which the engine must bear anyway.
    pub(super) fn long(&self) -> Pace {
        let is_stiff = self.damping_rate * LONG_TIMESTEP > 1.0;
        let timestep = if is_stiff { self.timestep.min(LONG_TIMESTEP) } else { LONG_TIMESTEP };
        (timestep, ((LONG_DURATION / timestep).round() as usize).min(MOST_LONG_STEPS))
    }

    /// Each joint's acceleration for a unit of effort on one, if none is coupled.
    pub(super) fn response(&mut self, joint: usize) -> Vec<f64> {
        response(&mut self.loose, &self.rest, joint)
    }

    /// The inertia that an effort on a leader meets, with its followers.
    pub(super) fn coupled_inertia(&self, leader: usize) -> f64 {
        1.0 / response(&mut frictionless(self.mechanism), &self.rest, leader)[leader]
    }

    /// How far each joint moves when this one moves by 1.
    pub(super) fn gearing(&self, joint: usize) -> Vec<f64> {
        let own = coupling(self.mechanism, joint);
        let ratio = |other| match coupling(self.mechanism, other) {
            other if other.leader == own.leader => other.multiplier / own.multiplier,
            _ => 0.0,
        };
        (0..self.rest.positions.len()).map(ratio).collect()
    }

    /// The pose at rest, but with a joint moved by a distance and moving at a speed.
    pub(super) fn start(&self, joint: usize, distance: f64, speed: f64) -> State {
        let (mut start, own) = (self.rest.clone(), coupling(self.mechanism, joint));
        start.positions[own.leader] += distance / own.multiplier;
        start.velocities[own.leader] = speed / own.multiplier;
        self.mechanism.couple(&mut start);
        start
    }

    /// What damping and friction take from a joint at a speed, with those that are geared to it.
    pub(super) fn losses(&self, joint: usize, speed: f64) -> f64 {
        let geared = self.mechanism.joints().iter().zip(self.gearing(joint));
        geared
            .map(|(it, ratio)| ratio.abs() * (it.damping * ratio.abs() * speed + it.friction))
            .sum()
    }

    /// The largest multiple of these speeds that passes no speed limit.
    pub(super) fn speed_room(&self, speeds: &[f64]) -> f64 {
        self.largest_multiple(speeds, |joint, _| {
            let limit = joint.velocity_limit.filter(|limit| *limit > 0.0);
            limit.unwrap_or(f64::INFINITY).min(TOP_SPEED * length_scale(joint))
        })
    }

    /// The largest multiple of these distances that reaches no stop from rest, either way.
    pub(super) fn travel_room(&self, distances: &[f64]) -> f64 {
        self.largest_multiple(distances, |joint, at| {
            let room = joint.range().map(|[lower, upper]| (at - lower).min(upper - at));
            room.filter(|room| *room > 0.0).unwrap_or(f64::INFINITY).min(length_scale(joint))
        })
    }

    pub(super) fn is_within_stops(&self, state: &State) -> bool {
        let mut joints = self.mechanism.joints().iter().zip(&state.positions);
        joints.all(|(joint, at)| joint.stops.is_none_or(|[low, high]| (low..=high).contains(at)))
    }

    fn largest_multiple(&self, values: &[f64], room: impl Fn(&Joint, f64) -> f64) -> f64 {
        let joints = self.mechanism.joints().iter().zip(&self.rest.positions).zip(values);
        joints.map(|((joint, &at), value)| room(joint, at) / value.abs()).fold(f64::MAX, f64::min)
    }
}

/// A joint that follows none follows itself.
fn coupling(mechanism: &Mechanism, joint: usize) -> Coupling {
    mechanism.joints()[joint].coupling.unwrap_or(Coupling::new(joint, 1.0, 0.0))
}

/// A drawn pose, with each leader moved to where its followers too are inside their ranges.
fn rest(mechanism: &Mechanism, seed: u64) -> State {
    let (joints, mut rest) = (mechanism.joints(), Dice { mechanism, seed }.pose("honours"));
    let open = [f64::NEG_INFINITY, f64::INFINITY];
    let mut ranges: Vec<_> = joints.iter().map(|joint| joint.range().unwrap_or(open)).collect();
    for (follower, Coupling { leader, multiplier, offset, .. }) in mechanism.followers() {
        if multiplier != 0.0 {
            let [a, b] = ranges[follower].map(|end| (end - offset) / multiplier);
            ranges[leader] = [ranges[leader][0].max(a.min(b)), ranges[leader][1].min(a.max(b))];
        }
    }
    for ((position, [low, high]), joint) in rest.positions.iter_mut().zip(ranges).zip(joints) {
        let margin = (0.25 * (high - low)).min(length_scale(joint));
        *position = position.max(low + margin).min(high - margin);
    }
    mechanism.couple(&mut rest);
    rest
}

fn frictionless(mechanism: &Mechanism) -> Dynamics {
    Dynamics::of(&mechanism.edited(|parts| {
        [Feature::EffortLimits, Feature::Springs, Feature::Servos, Feature::GeneralActuators]
            .into_iter()
            .for_each(|feature| parts.remove(feature));
        parts.joints_mut().iter_mut().for_each(|joint| joint.friction = 0.0);
    }))
}

fn response(dynamics: &mut Dynamics, rest: &State, joint: usize) -> Vec<f64> {
    let mut input = Input::zero(rest.positions.len());
    input.efforts[joint] = 1.0;
    let accelerations = dynamics.forward(&Vector3::zeros(), rest, &input);
    let of_joints = |all: &[f64]| all[rest.coordinates().joint_dofs()].to_vec();
    accelerations.map_or_else(|_| vec![f64::NAN; rest.positions.len()], of_joints)
}
