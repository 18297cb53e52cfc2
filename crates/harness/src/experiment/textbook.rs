//! A textbook scheme on the exact model, driven just as an engine is.

use std::iter;

use analytic::recurrence::{Recurrence, Scheme};
use backend::{EngineError, Simulation};
use model::{BodyTree, Conditions, Input, State, States};

use super::Experiment;

pub(crate) struct Textbook<'a> {
    tree: &'a BodyTree,
    scheme: Scheme,
    recurrence: Option<Recurrence>,
}

impl Textbook<'_> {
    /// A scheme's states at an experiment's samples, up to `last_sample`.
    pub(crate) fn record(experiment: &Experiment, scheme: Scheme, last_sample: usize) -> States {
        let mut textbook = Textbook { tree: &experiment.tree, scheme, recurrence: None };
        experiment.record(&mut textbook, last_sample, 1).expect("a recurrence never fails")
    }
}

impl Simulation for Textbook<'_> {
    fn reset(&mut self, conditions: &Conditions, state: &State) -> Result<(), EngineError> {
        self.recurrence = Some(Recurrence::new(self.tree, self.scheme, conditions, state));
        Ok(())
    }

    fn step(
        &mut self,
        input: &Input,
        count: usize,
        states: &mut States,
    ) -> Result<(), EngineError> {
        for _ in 0..count {
            match self.recurrence.as_mut().map(|recurrence| recurrence.step(input)) {
                Some(Ok(state)) => states.push(state),
                // It has diverged.
                _ => states.push_row(iter::repeat_n(f64::NAN, states.layout().width())),
            }
        }
        Ok(())
    }
}
