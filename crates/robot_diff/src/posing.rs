//! Puts both robots into the same poses, with their bases held.

use model::{Conditions, Feature, Mechanism, State};
use nalgebra::Vector3;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::mount::span;
use crate::pairing::Pairing;

/// Both robots on a fixed base and without their drives, under the same gravity.
pub(crate) struct Held<'a> {
    pub pairing: &'a Pairing<'a>,
    pub mechanisms: [Mechanism; 2],
    /// In each one's base, in m/s².
    pub gravities: [Vector3<f64>; 2],
}

impl<'a> Held<'a> {
    pub(crate) fn new(pairing: &'a Pairing<'a>) -> Self {
        let mechanisms = pairing.trees.each_ref().map(|tree| {
            tree.robot.mechanism.edited(|parts| {
                parts.floating_base = false;
                Feature::OF_A_DRIVE.iter().for_each(|&feature| parts.remove(feature));
            })
        });
        let gravity = -pairing.trees[0].up() * Conditions::DEFAULT_GRAVITY.norm();
        let gravities = [gravity, pairing.matches[0].a_from_b.inverse() * gravity];
        Self { pairing, mechanisms, gravities }
    }

    /// Always the same poses at rest, each within this share of A's ranges about their middles.
    pub(crate) fn poses(&self, share: f64) -> impl Iterator<Item = [State; 2]> {
        let mut random = ChaCha8Rng::seed_from_u64(0);
        std::iter::repeat_with(move || {
            let [mut a, mut b] = self.mechanisms.each_ref().map(Mechanism::initial_state);
            for ([node, _], _) in self.pairing.joints() {
                let reach = if node.slides() { span(node) } else { std::f64::consts::PI };
                let [lower, upper] =
                    node.joint.range().unwrap_or([f64::NEG_INFINITY, f64::INFINITY]);
                let middle = node.joint.initial_position.clamp(lower, upper);
                let (lower, upper) = (lower.max(middle - reach), upper.min(middle + reach));
                a.positions[node.index()] =
                    (lower + upper + share * (upper - lower) * random.random_range(-1.0..1.0))
                        / 2.0;
            }
            self.mechanisms[0].couple(&mut a);
            for ([own, other], mount) in self.pairing.joints() {
                b.positions[other.index()] = mount.sign * (a.positions[own.index()] - mount.zero);
            }
            [a, b]
        })
    }
}
