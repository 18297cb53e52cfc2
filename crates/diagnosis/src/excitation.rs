//! Chooses the states and efforts at which an engine is probed.

use model::mechanism::Joint;
use model::{Input, Mechanism, Motion, State};
use nalgebra::{DMatrix, DVector, UnitQuaternion, Vector3};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::candidate::CandidateDynamics;
use crate::sample::Sample;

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

/// Draws samples from a seed.
pub(crate) struct Exciter {
    random: ChaCha8Rng,
    speed_caps: Vec<f64>,
}

impl Exciter {
    /// Exciters of different streams draw different samples from one seed.
    pub(crate) fn new(seed: u64, stream: u64) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        random.set_stream(stream);
        Self { random, speed_caps: Vec::new() }
    }

    /// Keeps each dof well under a speed.
    pub(crate) fn under(self, speed_caps: &[f64]) -> Self {
        Self { speed_caps: speed_caps.to_vec(), ..self }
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
        (0..2 * pairs)
            .map(|index| (0..TRIES).find_map(|_| self.sample(candidate, index >= pairs)))
            .collect()
    }

    fn sample(&mut self, candidate: &mut CandidateDynamics, moving: bool) -> Option<Sample> {
        let state = self.state(&candidate.mechanism, moving);
        let mobility = mobility(candidate.dynamics.mass_matrix(&state))?;
        let first_joint = state.coordinates().joint_dofs().start;
        let of_base = candidate.mechanism.motions().take(first_joint);
        let mut accelerations: Vec<f64> =
            of_base.map(|motion| self.signed(sizes(motion).top_acceleration)).collect();
        let mut sliding = Vec::with_capacity(state.velocities.len());
        for (slot, joint) in candidate.mechanism.joints().iter().enumerate() {
            let dof = first_joint + slot;
            let past_breakaway = BREAKAWAY_MARGIN * joint.friction.max(0.0) * mobility[dof];
            let mut acceleration = self.signed(sizes(joint.motion()).top_acceleration);
            acceleration += past_breakaway.copysign(acceleration);
            let direction = if moving { state.velocities[slot] } else { acceleration }.signum();
            // Friction is only smooth while the joint does not turn round.
            let rubs = joint.friction > 0.0;
            accelerations.push(if rubs { acceleration.copysign(direction) } else { acceleration });
            sliding.push(direction);
        }
        let input = Input::zero(sliding.len());
        let mut sample = Sample { state, input, accelerations, sliding };
        sample.input = candidate.input_for(&sample);
        Some(sample)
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
