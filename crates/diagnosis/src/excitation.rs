//! Chooses the states and efforts at which an engine is probed.

use std::sync::Arc;

use model::mechanism::Joint;
use model::{Feature, Input, Mechanism, Motion, State, Targets};
use nalgebra::{DMatrix, DVector, UnitQuaternion, Vector3};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::candidate::CandidateDynamics;
use crate::envelope::{allowed_speeds, usable_effort};
use crate::gearing::Gearing;
use crate::mobility::Mobility;
use crate::sample::{Sample, sign};

/// The sizes of a sample's numbers, for one kind of dof.
struct Sizes {
    /// Positions lie within this of zero, or of the nearest position that the limits allow.
    reach: f64,
    top_speed: f64,
    /// Comparable to what gravity does, so that neither drowns the other.
    top_acceleration: f64,
}

const TURN: Sizes = Sizes { reach: 2.5, top_speed: 2.5, top_acceleration: 24.0 };
const SLIDE: Sizes = Sizes { reach: 0.3, top_speed: 1.0, top_acceleration: 8.0 };

/// Motion adds up along a chain, so each joint of a longer one than this gets a share of it.
const LONG_CHAIN: f64 = 12.0;

/// An effort limit under this share of what a sample asks for is an exporter's placeholder. Within
/// it, the efforts would be too weak to show what the links weigh.
const WEAKEST_SHARE: f64 = 0.01;

/// An effort exceeds breakaway by at least this share of the friction, so that engines which
/// model friction as a soft constraint are sliding fully too.
pub(crate) const BREAKAWAY_MARGIN: f64 = 0.3;

/// Samples take turns among this many sets of targets, which tell a servo from a spring. At the
/// last of each turn, every drive that has a clamp saturates.
const TURN_LENGTH: usize = 3;
/// Otherwise a drive stays under this share of its clamp, so that no step crosses it.
pub(crate) const UNSATURATED: f64 = 0.8;

/// In motion, a servo asks for no more than this many times a sample's top acceleration.
const SERVO_REACH: f64 = 2.0;

/// Draws samples from a seed.
pub(crate) struct Exciter {
    random: ChaCha8Rng,
    speed_caps: Vec<f64>,
    leaders_at_zero: bool,
}

impl Exciter {
    /// Exciters of different streams draw different samples from one seed.
    pub(crate) fn new(seed: u64, stream: u64) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        random.set_stream(stream);
        Self { random, speed_caps: Vec::new(), leaders_at_zero: false }
    }

    /// Keeps each dof well under a speed. One whose speed is 0 is not accelerated either.
    pub(crate) fn under(self, speed_caps: &[f64]) -> Self {
        Self { speed_caps: speed_caps.to_vec(), ..self }
    }

    /// Keeps to poses that every multiplier agrees on.
    pub(crate) fn with_leaders_at_zero(self) -> Self {
        Self { leaders_at_zero: true, ..self }
    }

    /// `pairs` samples at rest and as many in motion, each with the input under which the
    /// candidate accelerates every dof. `None` if its mass matrix is singular.
    pub(crate) fn samples(
        &mut self,
        candidate: &mut CandidateDynamics,
        pairs: usize,
    ) -> Option<Vec<Sample>> {
        // A sound robot can still have singular poses, as a gimbal has.
        const TRIES: usize = 4;
        let targets = [(); TURN_LENGTH].map(|()| self.targets(&candidate.mechanism));
        let mut draw = |index: usize| {
            let turn = index % TURN_LENGTH;
            let mut attempt = |moving| {
                self.sample(candidate, moving, targets[turn].clone(), turn + 1 == TURN_LENGTH)
            };
            // A clamped drive may be too weak to start its joint against friction.
            let at_rest = (0..TRIES).filter(|_| index < pairs).find_map(|_| attempt(false));
            at_rest.or_else(|| (0..TRIES).find_map(|_| attempt(true)))
        };
        (0..2 * pairs).map(&mut draw).collect()
    }

    fn targets(&mut self, mechanism: &Mechanism) -> Option<Arc<Targets>> {
        mechanism.takes_targets().then(|| {
            let State { positions, velocities, .. } = self.state(mechanism, true);
            mechanism.aiming(Targets::new(positions, velocities)).into()
        })
    }

    fn sample(
        &mut self,
        candidate: &mut CandidateDynamics,
        moving: bool,
        targets: Option<Arc<Targets>>,
        saturated: bool,
    ) -> Option<Sample> {
        let state = self.state(&candidate.mechanism, moving);
        let masses = candidate.dynamics.mass_matrix(&state).diagonal();
        let mobility = Mobility::at(&candidate.mechanism, &state, &masses)?;
        let first_joint = state.coordinates().joint_dofs().start;
        let of_base = candidate.mechanism.motions().take(first_joint);
        let mut accelerations: Vec<f64> =
            of_base.map(|motion| self.signed(sizes(motion).top_acceleration)).collect();
        let gearing = Gearing::of(&candidate.mechanism);
        let breakaway = breakaway(&candidate.mechanism, &gearing, &mobility.diagonal);
        let share = chain_share(&candidate.mechanism);
        for (slot, joint) in candidate.mechanism.joints().iter().enumerate() {
            let past_breakaway = breakaway[first_joint + slot];
            let mut acceleration = self.signed(share * sizes(joint.motion()).top_acceleration);
            acceleration += past_breakaway.copysign(acceleration);
            // Friction is only smooth while the joint does not turn round.
            let onward = moving && past_breakaway > 0.0;
            accelerations.push(if onward {
                acceleration.copysign(state.velocities[slot])
            } else {
                acceleration
            });
        }
        let targets = targets.map(|far| {
            if moving {
                within_reach(&candidate.mechanism, &state, &mobility, &far).into()
            } else {
                far
            }
        });
        let mut sample =
            Sample { targets, accelerations, ..Sample::unaccelerated(&candidate.mechanism, state) };
        self.drive(candidate, &mut sample);
        self.heed_effort_limits(candidate, &mut sample, &mobility, &breakaway);
        // Efforts that only strain a coupling. Without them, it would hold even if it were ignored.
        for &(follower, leader, multiplier) in &gearing.0 {
            let motion = candidate.mechanism.joints()[follower - first_joint].motion();
            let strain = self.signed(sizes(motion).top_acceleration) / mobility.diagonal[follower];
            sample.input.efforts[follower - first_joint] += strain;
            sample.input.efforts[leader - first_joint] -= multiplier * strain;
        }
        if candidate.mechanism.has(Feature::EffortLimits) {
            self.heed_clamps(candidate, &mut sample, saturated, &breakaway)?;
        }
        Some(sample)
    }

    /// Sets the input that gives a sample its accelerations.
    fn drive(&self, candidate: &mut CandidateDynamics, sample: &mut Sample) {
        for (acceleration, &cap) in sample.accelerations.iter_mut().zip(&self.speed_caps) {
            *acceleration *= f64::from(cap > 0.0);
        }
        Gearing::of(&candidate.mechanism).follow(&mut sample.accelerations);
        slide(sample);
        sample.input = Input::zero(sample.sliding.len());
        sample.input = candidate.input_for(sample);
    }

    /// Weakens all efforts alike, which brings the motion nearer to a free fall, until they are
    /// within the limits that the file declares and the model does not enforce.
    fn heed_effort_limits(
        &self,
        candidate: &mut CandidateDynamics,
        sample: &mut Sample,
        mobility: &Mobility,
        breakaway: &[f64],
    ) {
        // Friction and couplings each undo a little of a round.
        const ROUNDS: usize = 4;
        let (mechanism, mut kept) = (candidate.mechanism.clone(), 1.0);
        for _ in 0..ROUNDS {
            let CandidateDynamics { dynamics, model, .. } = candidate;
            let rigid =
                dynamics.inverse(&model.gravity, &sample.state, &sample.accelerations).to_vec();
            let dofs = mechanism.coordinates().joint_dofs();
            let share_for = |(slot, dof): (usize, usize)| {
                let joint = &mechanism.joints()[slot];
                let limit = usable_effort(joint).filter(|_| joint.effort_clamp.is_none())?;
                let demand = candidate.demand(slot, sample);
                let room = UNSATURATED * limit - (demand - rigid[dof]).abs();
                (demand.abs() > 0.9 * limit).then(|| room / rigid[dof].abs())
            };
            let shares = dofs.clone().enumerate().filter_map(share_for);
            let shares = shares.filter(|share| kept * share > WEAKEST_SHARE);
            let Some(share) = shares.min_by(f64::total_cmp) else { return };
            kept *= share;
            for (acceleration, driven) in
                sample.accelerations.iter_mut().zip(&mobility.times(&rigid))
            {
                *acceleration -= (1.0 - share) * driven;
            }
            for (slot, dof) in dofs.enumerate().filter(|&(_, dof)| breakaway[dof] > 0.0) {
                let (acceleration, velocity) =
                    (&mut sample.accelerations[dof], &mut sample.state.velocities[slot]);
                *acceleration = acceleration.abs().max(breakaway[dof]).copysign(*acceleration);
                *velocity = velocity.copysign(*acceleration);
            }
            mechanism.couple(&mut sample.state);
            self.drive(candidate, sample);
        }
    }

    /// Puts each drive well inside its clamp, or well past it, and finds the accelerations anew.
    /// `None` if friction then holds a joint.
    fn heed_clamps(
        &mut self,
        candidate: &mut CandidateDynamics,
        sample: &mut Sample,
        saturated: bool,
        breakaway: &[f64],
    ) -> Option<()> {
        let mut demands = Vec::new();
        for (slot, joint) in candidate.mechanism.joints().iter().enumerate() {
            let demand = candidate.demand(slot, sample);
            let share = self.random.random_range(0.5..UNSATURATED) + f64::from(saturated);
            let limit =
                joint.effort_clamp.filter(|limit| saturated || demand.abs() > UNSATURATED * limit);
            // A clamp at zero lets nothing through, whatever is asked.
            demands.push(
                limit
                    .filter(|&limit| limit > 0.0)
                    .map_or(demand, |limit| (share * limit).copysign(demand)),
            );
        }
        accelerate(candidate, sample, &demands)?;
        let first_joint = sample.state.coordinates().joint_dofs().start;
        let rubbing = (0..demands.len()).filter(|slot| breakaway[first_joint + slot] > 0.0);
        if sample.at_rest() {
            let slides = |dof: usize| sample.accelerations[dof].abs() >= breakaway[dof];
            return rubbing.map(|slot| first_joint + slot).all(slides).then_some(());
        }
        for slot in rubbing {
            sample.state.velocities[slot] =
                sample.state.velocities[slot].copysign(sample.accelerations[first_joint + slot]);
        }
        candidate.mechanism.couple(&mut sample.state);
        accelerate(candidate, sample, &demands)
    }

    fn state(&mut self, mechanism: &Mechanism, moving: bool) -> State {
        let mut state = mechanism.coordinates().zero_state();
        if let Some(base) = &mut state.base {
            base.position = self.vector(SLIDE.reach);
            base.orientation = UnitQuaternion::from_scaled_axis(self.vector(TURN.reach));
        }
        state.positions = mechanism.joints().iter().map(|joint| self.position(joint)).collect();
        let tops = top_speeds(mechanism, &self.speed_caps);
        for (velocity, top) in state.generalized_velocities_mut().zip(tops).filter(|_| moving) {
            *velocity = self.signed(top);
        }
        for (_, coupling) in mechanism.followers().filter(|_| self.leaders_at_zero) {
            state.positions[coupling.leader] = 0.0;
        }
        mechanism.couple(&mut state);
        state
    }

    /// Within the joint's limits, since those are the poses that its owner cares about.
    fn position(&mut self, joint: &Joint) -> f64 {
        let [lower, upper] = joint.range().unwrap_or([f64::MIN, f64::MAX]);
        let (middle, reach) = (0_f64.clamp(lower, upper), sizes(joint.motion()).reach);
        let (lower, upper) = (lower.max(middle - reach), upper.min(middle + reach));
        lower + (upper - lower) * self.random.random_range(0.05..0.95)
    }

    /// Of either sign, and never near zero.
    fn signed(&mut self, top: f64) -> f64 {
        let size = top * self.random.random_range(0.2..1.0);
        if self.random.random() { size } else { -size }
    }

    fn vector(&mut self, top: f64) -> Vector3<f64> {
        Vector3::from_fn(|_, _| self.signed(top))
    }
}

/// Targets on the way from a state to far ones. An effort must cancel most of a far target's pull,
/// and an engine that solves its servos last then changes the speed wildly within each step.
fn within_reach(
    mechanism: &Mechanism,
    state: &State,
    mobility: &Mobility,
    far: &Targets,
) -> Targets {
    let (mut near, idle) = (far.clone(), Input::zero(state.positions.len()));
    for ((slot, joint), dof) in
        mechanism.joints().iter().enumerate().zip(state.coordinates().joint_dofs())
    {
        let pull = mechanism.demand(slot, state, &idle, far).abs() * mobility.diagonal[dof];
        let share = SERVO_REACH * sizes(joint.motion()).top_acceleration / pull;
        // A clamp is tested by a servo that asks for more.
        if share < 1.0 && joint.effort_clamp.is_none() {
            near.positions[slot] =
                state.positions[slot] + share * (far.positions[slot] - state.positions[slot]);
            near.velocities[slot] =
                state.velocities[slot] + share * (far.velocities[slot] - state.velocities[slot]);
        }
    }
    near
}

/// For each dof, the acceleration at which it is past breakaway by the margin, with its followers.
fn breakaway(mechanism: &Mechanism, gearing: &Gearing, mobility: &DVector<f64>) -> Vec<f64> {
    let base = std::iter::repeat_n(0.0, mechanism.coordinates().joint_dofs().start);
    let frictions = base.chain(mechanism.joints().iter().map(|joint| joint.friction.max(0.0)));
    let mut least: Vec<f64> = frictions
        .zip(mobility)
        .map(|(friction, mobility)| BREAKAWAY_MARGIN * friction * mobility)
        .collect();
    for &(follower, leader, multiplier) in &gearing.0 {
        let own = std::mem::take(&mut least[follower]);
        least[leader] += if multiplier == 0.0 { 0.0 } else { own / multiplier.abs() };
    }
    least
}

/// Sets the directions of sliding from the velocities or, at rest, from the accelerations.
fn slide(sample: &mut Sample) {
    let of_joints = &sample.accelerations[sample.state.coordinates().joint_dofs()];
    let rates = if sample.at_rest() { of_joints } else { &sample.state.velocities };
    sample.sliding = rates.iter().copied().map(sign).collect();
}

/// Sets the efforts at which the drives ask for `demands`, and the accelerations that result.
fn accelerate(
    candidate: &mut CandidateDynamics,
    sample: &mut Sample,
    demands: &[f64],
) -> Option<()> {
    for (slot, demand) in demands.iter().enumerate() {
        sample.input.efforts[slot] += demand - candidate.demand(slot, sample);
    }
    let CandidateDynamics { dynamics, model, .. } = candidate;
    sample.targets.iter().for_each(|targets| dynamics.aim(targets));
    sample.accelerations =
        dynamics.forward(&model.gravity, &sample.state, &sample.input).ok()?.to_vec();
    slide(sample);
    Some(())
}

fn sizes(motion: Motion) -> &'static Sizes {
    if motion == Motion::Slide { &SLIDE } else { &TURN }
}

/// The share of the usual speeds and accelerations that each joint gets.
fn chain_share(mechanism: &Mechanism) -> f64 {
    let mut depths = vec![0.0_f64];
    mechanism.joints().iter().for_each(|joint| depths.push(depths[joint.parent] + 1.0));
    LONG_CHAIN / depths.into_iter().fold(LONG_CHAIN, f64::max)
}

/// The highest speed that a sample gives each dof, in an engine with these `caps`.
pub(crate) fn top_speeds(mechanism: &Mechanism, caps: &[f64]) -> Vec<f64> {
    let (share, coordinates) = (chain_share(mechanism), mechanism.coordinates());
    let wanted = mechanism.motions().enumerate().map(|(dof, motion)| {
        let top = sizes(motion).top_speed;
        let Some(joint) = coordinates.joint_of(dof).map(|slot| &mechanism.joints()[slot]) else {
            return top;
        };
        // Damping must leave most of the effort for accelerating.
        let against_damping = usable_effort(joint).map(|limit| 0.25 * limit / joint.damping);
        against_damping.filter(|&speed| speed > WEAKEST_SHARE * top).unwrap_or(top).min(share * top)
    });
    allowed_speeds(mechanism, wanted, caps)
}

/// The diagonal of the mass matrix's inverse, unless the matrix is singular to round-off.
pub(crate) fn mobility(mass_matrix: DMatrix<f64>) -> Option<DVector<f64>> {
    let masses = mass_matrix.diagonal();
    let mobility = mass_matrix.cholesky()?.inverse().diagonal();
    mobility.component_mul(&masses).iter().all(|&condition| condition < 1e12).then_some(mobility)
}
