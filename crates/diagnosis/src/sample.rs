//! One state at which an engine is probed.

use std::sync::Arc;

use backend::{Probe, Simulation};
use model::{Conditions, Input, Mechanism, State, Targets};
use nalgebra::Vector3;

use crate::Result;

/// A state, what drives it and how it accelerates: as intended, or as an engine showed.
#[derive(Debug, Clone)]
pub(crate) struct Sample {
    pub state: State,
    pub input: Input,
    /// `None` for a robot without servos.
    pub targets: Option<Arc<Targets>>,
    /// Generalised: a free base's linear and angular ones, then the joints'.
    pub accelerations: Vec<f64>,
    /// The direction in which each joint slides: 1, −1, or 0 if it sticks or turns round.
    pub sliding: Vec<f64>,
    /// How its gravity differs from the model's, where samples under two are fitted together.
    pub added_gravity: Vector3<f64>,
}

impl Sample {
    /// Without any input yet, and with the servos holding its pose.
    pub(crate) fn unaccelerated(mechanism: &Mechanism, state: State) -> Self {
        let (joints, dofs) = (state.positions.len(), state.coordinates().dofs());
        let (input, accelerations) = (Input::zero(joints), vec![0.0; dofs]);
        let targets = mechanism.takes_targets().then(|| mechanism.holding(&state.positions).into());
        let sliding = state.velocities.iter().copied().map(sign).collect();
        Self { state, input, targets, accelerations, sliding, added_gravity: Vector3::zeros() }
    }

    /// A few steps from it.
    pub(crate) fn probe(&self, conditions: Conditions, steps: usize) -> Probe {
        Probe { conditions, state: self.state.clone(), input: self.input.clone(), steps }
    }

    pub(crate) fn at_rest(&self) -> bool {
        self.state.generalized_velocities().all(|velocity| velocity == 0.0)
    }

    /// Gives an engine its targets.
    pub(crate) fn aim(&self, simulation: &mut dyn Simulation) -> Result<()> {
        self.targets.as_ref().map_or(Ok(()), |targets| simulation.aim(targets))
    }
}

/// 1, −1 or 0.
pub(crate) fn sign(value: f64) -> f64 {
    if value == 0.0 { 0.0 } else { value.signum() }
}
