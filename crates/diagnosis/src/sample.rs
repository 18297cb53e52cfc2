//! One state at which an engine is probed.

use model::{Input, State};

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
        let (joints, dofs) = (state.positions.len(), state.coordinates().dofs());
        let (input, accelerations) = (Input::zero(joints), vec![0.0; dofs]);
        Self { state, input, accelerations, sliding: vec![sliding; joints] }
    }

    pub(crate) fn at_rest(&self) -> bool {
        self.state.generalized_velocities().all(|velocity| velocity == 0.0)
    }
}
