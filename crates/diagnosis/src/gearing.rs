//! Couplings between dofs. Whatever force holds a follower to its leader does no work, so it drops
//! out of the forces that are taken to the leader.

use model::Mechanism;

/// Each follower's dof, its leader's, and the multiplier.
#[derive(Debug, Clone)]
pub(crate) struct Gearing(pub Vec<(usize, usize, f64)>);

impl Gearing {
    pub(crate) fn of(mechanism: &Mechanism) -> Self {
        let first = mechanism.coordinates().joint_dofs().start;
        Self(
            mechanism
                .followers()
                .map(|(slot, it)| (first + slot, first + it.leader, it.multiplier))
                .collect(),
        )
    }

    /// Takes each follower's force to its leader.
    pub(crate) fn fold(&self, forces: &mut [f64]) {
        for &(follower, leader, multiplier) in &self.0 {
            forces[leader] += multiplier * std::mem::take(&mut forces[follower]);
        }
    }

    /// Likewise for bounds on forces.
    pub(crate) fn fold_sizes(&self, sizes: &mut [f64]) {
        for &(follower, leader, multiplier) in &self.0 {
            let size = std::mem::take(&mut sizes[follower]);
            sizes[leader] += if multiplier == 0.0 { 0.0 } else { multiplier.abs() * size };
        }
    }

    /// Gives each follower the rate that follows from its leader's.
    pub(crate) fn follow(&self, rates: &mut [f64]) {
        for &(follower, leader, multiplier) in &self.0 {
            rates[follower] = multiplier * rates[leader];
        }
    }
}
