//! Chooses the states and efforts at which an engine is probed.

use std::sync::Arc;

use model::mechanism::Joint;
use model::{Feature, Input, Mechanism, Motion, State, Targets};
use nalgebra::{DMatrix, DVector, UnitQuaternion, Vector3};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::candidate::CandidateDynamics;
use crate::gearing::Gearing;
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

/// An effort exceeds breakaway by at least this share of the friction, so that engines which
/// model friction as a soft constraint are sliding fully too.
pub(crate) const BREAKAWAY_MARGIN: f64 = 0.3;

/// Samples take turns among this many sets of targets, which tell a servo from a spring. At the
/// last of each turn, every drive that has a clamp saturates.
const TURN_LENGTH: usize = 3;
/// Otherwise a drive stays under this share of its clamp, so that no step crosses it.
pub(crate) const UNSATURATED: f64 = 0.8;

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

    /// Keeps each dof well under a speed.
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
        mechanism.has(Feature::Servos).then(|| {
            let State { positions, velocities, .. } = self.state(mechanism, true);
            Targets::new(positions, velocities).into()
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
        let mobility = mobility(candidate.dynamics.mass_matrix(&state))?;
        let first_joint = state.coordinates().joint_dofs().start;
        let of_base = candidate.mechanism.motions().take(first_joint);
        let mut accelerations: Vec<f64> =
            of_base.map(|motion| self.signed(sizes(motion).top_acceleration)).collect();
        let gearing = Gearing::of(&candidate.mechanism);
        let breakaway = breakaway(&candidate.mechanism, &gearing, &mobility);
        for (slot, joint) in candidate.mechanism.joints().iter().enumerate() {
            let past_breakaway = breakaway[first_joint + slot];
            let mut acceleration = self.signed(sizes(joint.motion()).top_acceleration);
            acceleration += past_breakaway.copysign(acceleration);
            // Friction is only smooth while the joint does not turn round.
            let onward = moving && past_breakaway > 0.0;
            accelerations.push(if onward {
                acceleration.copysign(state.velocities[slot])
            } else {
                acceleration
            });
        }
        gearing.follow(&mut accelerations);
        let input = Input::zero(state.positions.len());
        let mut sample = Sample { state, input, targets, accelerations, sliding: Vec::new() };
        slide(&mut sample);
        sample.input = candidate.input_for(&sample);
        // Efforts that only strain a coupling. Without them, it would hold even if it were ignored.
        for &(follower, leader, multiplier) in &gearing.0 {
            let motion = candidate.mechanism.joints()[follower - first_joint].motion();
            let strain = self.signed(sizes(motion).top_acceleration) / mobility[follower];
            sample.input.efforts[follower - first_joint] += strain;
            sample.input.efforts[leader - first_joint] -= multiplier * strain;
        }
        if candidate.mechanism.has(Feature::EffortLimits) {
            self.heed_clamps(candidate, &mut sample, saturated, &breakaway)?;
        }
        Some(sample)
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
        let speeds = state.generalized_velocities_mut().zip(top_speeds(mechanism));
        for (dof, (velocity, top)) in speeds.enumerate().filter(|_| moving) {
            // Half, since a cap may be on the length of a vector.
            let allowed = self.speed_caps.get(dof).map_or(top, |cap| top.min(cap / 2.0));
            *velocity = self.signed(allowed);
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

/// The highest speed that a sample gives each dof.
pub(crate) fn top_speeds(mechanism: &Mechanism) -> impl Iterator<Item = f64> {
    mechanism.motions().map(|motion| sizes(motion).top_speed)
}

/// The diagonal of the mass matrix's inverse, unless the matrix is singular to round-off.
pub(crate) fn mobility(mass_matrix: DMatrix<f64>) -> Option<DVector<f64>> {
    let masses = mass_matrix.diagonal();
    let mobility = mass_matrix.cholesky()?.inverse().diagonal();
    mobility.component_mul(&masses).iter().all(|&condition| condition < 1e12).then_some(mobility)
}
