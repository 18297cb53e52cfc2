//! Chooses the states and efforts at which an engine is probed.

use model::{Input, Joint, JointKind, Layout, Robot, State};
use nalgebra::{DMatrix, DVector, UnitQuaternion, Vector3};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::kinematics::{base_freedoms, set_velocity, velocities};
use crate::plant::Mechanism;

/// A state, what drives it and how it accelerates: as intended, or as an engine showed.
#[derive(Debug, Clone)]
pub(crate) struct Sample {
    pub state: State,
    pub input: Input,
    /// Generalised: a free base's linear and angular ones, then the joints'.
    pub accelerations: Vec<f64>,
    /// The direction in which each joint slides: 1, −1, or 0 if it sticks or turns round.
    pub sliding: Vec<f64>,
}

impl Sample {
    /// Without any input yet, and with every joint sliding in one direction, or none.
    pub(crate) fn unaccelerated(state: State, sliding: f64) -> Self {
        let (joints, freedoms) = (state.positions.len(), velocities(&state).count());
        Self {
            state,
            input: Input::zero(joints),
            accelerations: vec![0.0; freedoms],
            sliding: vec![sliding; joints],
        }
    }

    pub(crate) fn at_rest(&self) -> bool {
        velocities(&self.state).all(|velocity| velocity == 0.0)
    }
}

/// The sizes of a sample's numbers, for one kind of freedom.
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
pub(crate) struct Designer {
    random: ChaCha8Rng,
    speed_caps: Vec<f64>,
}

impl Designer {
    /// Designers of different streams draw different samples from one seed.
    pub(crate) fn new(seed: u64, stream: u64) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        random.set_stream(stream);
        Self { random, speed_caps: Vec::new() }
    }

    /// Keeps each freedom well under a speed.
    pub(crate) fn under(self, speed_caps: &[f64]) -> Self {
        Self { speed_caps: speed_caps.to_vec(), ..self }
    }

    /// `pairs` samples at rest and as many in motion, each with the input under which the
    /// mechanism accelerates every freedom. `None` if its mass matrix is singular.
    pub(crate) fn samples(
        &mut self,
        mechanism: &mut Mechanism,
        pairs: usize,
    ) -> Option<Vec<Sample>> {
        // A sound robot can still have singular poses, as a gimbal has.
        const TRIES: usize = 4;
        (0..2 * pairs)
            .map(|index| (0..TRIES).find_map(|_| self.sample(mechanism, index >= pairs)))
            .collect()
    }

    fn sample(&mut self, mechanism: &mut Mechanism, moving: bool) -> Option<Sample> {
        let state = self.state(mechanism, moving);
        let mobility = mobility(mass_matrix(mechanism, &state))?;
        let first_joint = base_freedoms(&state);
        let mut accelerations = Vec::with_capacity(mobility.len());
        for sizes in [&SLIDE, &TURN].into_iter().filter(|_| state.base.is_some()) {
            accelerations.extend(self.vector(sizes.top_acceleration).iter());
        }
        let mut sliding = Vec::with_capacity(state.velocities.len());
        for (slot, joint) in mechanism.plant.robot.moving_joints().enumerate() {
            let freedom = first_joint + slot;
            let past_breakaway = BREAKAWAY_MARGIN * joint.friction.max(0.0) * mobility[freedom];
            let mut acceleration = self.signed(sizes(joint).top_acceleration);
            acceleration += past_breakaway.copysign(acceleration);
            let direction = if moving { state.velocities[slot] } else { acceleration }.signum();
            // Friction is only smooth while the joint does not turn round.
            accelerations.push(if joint.friction > 0.0 {
                acceleration.copysign(direction)
            } else {
                acceleration
            });
            sliding.push(direction);
        }
        let input = Input::zero(sliding.len());
        let mut sample = Sample { state, input, accelerations, sliding };
        sample.input = input_for(mechanism, &sample);
        Some(sample)
    }

    fn state(&mut self, mechanism: &Mechanism, moving: bool) -> State {
        let mut state = State::zero(mechanism.layout());
        if let Some(base) = &mut state.base {
            base.position = self.vector(SLIDE.reach);
            base.orientation = UnitQuaternion::from_scaled_axis(self.vector(TURN.reach));
        }
        let robot = &mechanism.plant.robot;
        state.positions = robot.moving_joints().map(|joint| self.position(joint)).collect();
        for (freedom, top) in top_speeds(robot, state.layout()).enumerate().filter(|_| moving) {
            // Half, since a cap may be on the length of a vector.
            let allowed = self.speed_caps.get(freedom).map_or(top, |cap| top.min(cap / 2.0));
            set_velocity(&mut state, freedom, self.signed(allowed));
        }
        state
    }

    /// Within the joint's limits, since those are the poses that its owner cares about.
    fn position(&mut self, joint: &Joint) -> f64 {
        let usable = |[lower, upper]: &[f64; 2]| lower < upper;
        let [lower, upper] = joint.position_limits.filter(usable).unwrap_or([f64::MIN, f64::MAX]);
        let (middle, reach) = (0_f64.clamp(lower, upper), sizes(joint).reach);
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

fn sizes(joint: &Joint) -> &'static Sizes {
    if joint.kind == JointKind::Prismatic { &SLIDE } else { &TURN }
}

/// The highest speed that a sample gives each freedom.
pub(crate) fn top_speeds(robot: &Robot, layout: Layout) -> impl Iterator<Item = f64> {
    let base = [[SLIDE.top_speed; 3], [TURN.top_speed; 3]].into_iter().flatten();
    base.filter(move |_| layout.floating_base)
        .chain(robot.moving_joints().map(|joint| sizes(joint).top_speed))
}

/// The mass matrix, rotors included.
pub(crate) fn mass_matrix(mechanism: &mut Mechanism, state: &State) -> DMatrix<f64> {
    let rotors = mechanism.moving.iter().map(|&joint| mechanism.plant.drives[joint].armature);
    let rotors: Vec<f64> = std::iter::repeat_n(0.0, base_freedoms(state)).chain(rotors).collect();
    mechanism.dynamics.mass_matrix(state) + DMatrix::from_diagonal(&DVector::from_vec(rotors))
}

/// The diagonal of the mass matrix's inverse, unless the matrix is singular to round-off.
pub(crate) fn mobility(mass_matrix: DMatrix<f64>) -> Option<DVector<f64>> {
    let masses = mass_matrix.diagonal();
    let mobility = mass_matrix.cholesky()?.inverse().diagonal();
    mobility.component_mul(&masses).iter().all(|&condition| condition < 1e12).then_some(mobility)
}

/// The input that gives an undriven sample its accelerations.
pub(crate) fn input_for(mechanism: &mut Mechanism, undriven: &Sample) -> Input {
    let needed = mechanism.imbalance(undriven);
    let (base, efforts) = needed.split_at(base_freedoms(&undriven.state));
    let mut input = Input { efforts: efforts.to_vec(), ..Input::zero(0) };
    if let Some((force, torque)) = base.split_at_checked(3) {
        input.base_wrench.force = Vector3::from_column_slice(force);
        input.base_wrench.torque = Vector3::from_column_slice(torque);
    }
    input
}
