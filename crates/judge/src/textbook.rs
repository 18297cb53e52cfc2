//! A textbook scheme on the exact model, driven just as an engine is.

use std::iter;

use analytic::recurrence::{Recurrence, Scheme};
use backend::Simulation;
use model::{Conditions, Input, Mechanism, State, States, Targets};

use crate::{Experiment, Result};

pub(crate) struct Textbook<'a> {
    mechanism: &'a Mechanism,
    scheme: Scheme,
    recurrence: Option<Recurrence>,
}

impl Textbook<'_> {
    /// A scheme's states at an experiment's samples, up to `last_sample`.
    pub(crate) fn record(experiment: &Experiment, scheme: Scheme, last_sample: usize) -> States {
        let mut textbook = Textbook { mechanism: experiment.mechanism(), scheme, recurrence: None };
        experiment.record(&mut textbook, last_sample, 1).expect("a recurrence never fails")
    }
}

impl Simulation for Textbook<'_> {
    fn reset(&mut self, conditions: &Conditions, state: &State) -> Result<()> {
        self.recurrence = Some(Recurrence::start(self.mechanism, self.scheme, conditions, state));
        Ok(())
    }

    fn aim(&mut self, targets: &Targets) -> Result<()> {
        self.recurrence.iter_mut().for_each(|recurrence| recurrence.aim(targets));
        Ok(())
    }

    fn step(&mut self, input: &Input, count: usize, states: &mut States) -> Result<()> {
        for _ in 0..count {
            match self.recurrence.as_mut().map(|recurrence| recurrence.step(input)) {
                Some(Ok(state)) => states.push(state),
                // It has diverged.
                _ => states.push_row(iter::repeat_n(f64::NAN, states.coordinates().width())),
            }
        }
        Ok(())
    }
}
