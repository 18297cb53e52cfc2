//! A textbook scheme on the exact model, driven just as an engine is.

use std::iter;

use analytic::recurrence::{Recurrence, Scheme};
use backend::Simulation;
use model::{Conditions, Input, Mechanism, State, States, Targets};
use nalgebra::Vector3;

use crate::{Experiment, Result};

pub(crate) struct Textbook {
    pub(crate) mechanism: Mechanism,
    /// Gravity is this many times what is asked for.
    pub(crate) gravity_factor: f64,
    /// With this, each state is rounded to single precision, in this unit.
    pub(crate) rounding_unit: Option<f64>,
    /// After each step, a free base's spin about each axis grows by this share of itself.
    pub(crate) spin_bias: Vector3<f64>,
    scheme: Scheme,
    recurrence: Option<Recurrence>,
}

impl Textbook {
    pub(crate) fn new(experiment: &Experiment, scheme: Scheme) -> Self {
        Self::of(experiment.mechanism(), scheme)
    }

    pub(crate) fn of(mechanism: &Mechanism, scheme: Scheme) -> Self {
        Self {
            mechanism: mechanism.clone(),
            gravity_factor: 1.0,
            rounding_unit: None,
            spin_bias: Vector3::zeros(),
            scheme,
            recurrence: None,
        }
    }

    fn round(&mut self) {
        let Some(state) = self.recurrence.as_mut().map(Recurrence::state_mut) else { return };
        if let Some(base) = &mut state.base {
            base.angular_velocity += base.angular_velocity.component_mul(&self.spin_bias);
        }
        if let Some(unit) = self.rounding_unit {
            let row = state.values().map(|value| f64::from((value / unit) as f32) * unit);
            state.set_from_row(&row.collect::<Vec<_>>());
        }
    }

    /// Its states at an experiment's samples, up to `last_sample`.
    pub(crate) fn record(mut self, experiment: &Experiment, last_sample: usize) -> States {
        experiment.record(&mut self, last_sample, 1).expect("a recurrence never fails")
    }
}

impl Simulation for Textbook {
    fn reset(&mut self, conditions: &Conditions, state: &State) -> Result<()> {
        let felt = Conditions { gravity: conditions.gravity * self.gravity_factor, ..*conditions };
        self.recurrence = Some(Recurrence::start(&self.mechanism, self.scheme, &felt, state));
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
            self.round();
        }
        Ok(())
    }
}
