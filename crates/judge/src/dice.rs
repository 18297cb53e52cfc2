//! The seeded numbers that generated motions are made of.

use model::mechanism::Joint;
use model::{BaseState, Mechanism, Motion, State};
use nalgebra::{UnitQuaternion, Vector3};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use sha2::{Digest, Sha256};

/// A slide moves by this many metres where a hinge turns by a radian.
const METRES_PER_RADIAN: f64 = 0.1;

#[derive(Clone, Copy)]
pub(crate) struct Dice<'a> {
    pub(crate) mechanism: &'a Mechanism,
    pub(crate) seed: u64,
}

impl Dice<'_> {
    pub(crate) fn floats(&self) -> bool {
        self.mechanism.coordinates().floating_base()
    }

    /// At rest, within the limits and near their middle.
    pub(crate) fn pose(&self, motion: &str) -> State {
        let purpose = format!("{motion} position");
        let position = |joint: &Joint| {
            let reach = length_scale(joint);
            let [low, high] = joint.range().unwrap_or([-reach, reach]);
            let room = (0.25 * (high - low)).min(reach);
            let middle = 0.0_f64.max(low + 1.5 * room).min(high - 1.5 * room);
            rounded(middle + self.draw(&purpose, &joint.name) * room)
        };
        let positions: Vec<f64> = self.mechanism.joints().iter().map(position).collect();
        let base = self.floats().then(|| {
            let rpy = self.vector(&purpose, 1.0);
            let orientation = UnitQuaternion::from_euler_angles(rpy.x, rpy.y, rpy.z);
            BaseState { position: Vector3::z(), orientation, ..BaseState::default() }
        });
        let mut pose = State { base, velocities: vec![0.0; positions.len()], positions };
        self.mechanism.couple(&mut pose);
        pose
    }

    /// A generalised vector.
    pub(crate) fn draws(&self, purpose: &str, size: f64) -> Vec<f64> {
        let mut draws = Vec::new();
        if self.floats() {
            draws.extend(&self.vector(&format!("{purpose} along"), 0.5 * size));
            draws.extend(&self.vector(&format!("{purpose} about"), 0.5 * size));
        }
        draws.extend(self.joint_draws(purpose, size));
        draws
    }

    pub(crate) fn joint_draws(&self, purpose: &str, size: f64) -> Vec<f64> {
        let draw =
            |joint: &Joint| rounded(size * length_scale(joint) * self.draw(purpose, &joint.name));
        let mut draws: Vec<f64> = self.mechanism.joints().iter().map(draw).collect();
        for (follower, coupling) in self.mechanism.followers() {
            draws[follower] = coupling.multiplier * draws[coupling.leader];
        }
        draws
    }

    pub(crate) fn vector(&self, purpose: &str, size: f64) -> Vector3<f64> {
        ["base x", "base y", "base z"].map(|axis| rounded(size * self.draw(purpose, axis))).into()
    }

    /// From 0.5 to 1 in size, so that nothing is left out, with either sign. It goes by the name,
    /// so that reordering a file or adding a joint leaves the other joints' draws as they are.
    pub(crate) fn draw(&self, purpose: &str, name: &str) -> f64 {
        let key = Sha256::digest(format!("{} {purpose}\0{name}", self.seed));
        let thousandths: i32 = ChaCha8Rng::from_seed(key.into()).random_range(-500..500);
        f64::from(thousandths + if thousandths < 0 { -500 } else { 500 }) / 1000.0
    }
}

pub(crate) fn length_scale(joint: &Joint) -> f64 {
    if joint.motion() == Motion::Slide { METRES_PER_RADIAN } else { 1.0 }
}

/// To nine digits, which read well in a file and hide the last bits in which machines differ.
pub(crate) fn rounded(value: f64) -> f64 {
    format!("{value:.8e}").parse().unwrap_or(value)
}
