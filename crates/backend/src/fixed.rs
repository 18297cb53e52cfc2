//! What an engine brings itself, and cannot be told.

use model::{Conditions, Input, State, States, Targets};
use nalgebra::Vector3;
use serde::Deserialize;

use crate::{Advice, EngineError, Probe, Setup, Simulation};

/// A step that went through a decimal text or a reciprocal is still the same step.
const SAME: f64 = 1e-12;

/// What the harness cannot change of an engine. By default there is nothing.
#[derive(Debug, Clone, Copy, PartialEq, Default, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Fixed {
    /// The user's own code builds the model. A robot that it is given only names the joints.
    pub model: bool,
    /// The only gravity that it has, in the world frame, in m/s².
    pub gravity: Option<[f64; 3]>,
    /// The only step that it takes, in s.
    pub timestep: Option<f64>,
}

impl Fixed {
    /// These conditions, as far as the engine can have them.
    pub(crate) fn nearest(&self, wanted: Conditions) -> Conditions {
        Conditions {
            gravity: self.gravity.map_or(wanted.gravity, Vector3::from),
            timestep: self.timestep.unwrap_or(wanted.timestep),
        }
    }

    fn admit(&self, asked: &Conditions) -> Result<(), EngineError> {
        let is_other = |own: &[f64; 3]| {
            (asked.gravity - Vector3::from(*own)).norm() > SAME * asked.gravity.norm()
        };
        if let Some(own) = self.gravity.filter(is_other) {
            let [own, asked] = [own, asked.gravity.into()].map(|it| it.map(|part| part as f32));
            let reason = format!("its gravity is fixed at {own:?} m/s², and this needs {asked:?}");
            return Err(EngineError::Unsupported(reason));
        }
        match self.timestep.filter(|own| (asked.timestep - own).abs() > SAME * own) {
            Some(own) => Err(EngineError::Unsupported(format!(
                "its step is fixed at {own} s, and this needs {} s",
                asked.timestep
            ))),
            None => Ok(()),
        }
    }

    /// The simulation, refusing any other gravity or step before the engine sees it.
    pub(crate) fn guard(self, inner: Box<dyn Simulation>) -> Box<dyn Simulation> {
        match (self.gravity, self.timestep) {
            (None, None) => inner,
            _ => Box::new(Guarded { inner, fixed: self }),
        }
    }
}

struct Guarded {
    inner: Box<dyn Simulation>,
    fixed: Fixed,
}

impl Simulation for Guarded {
    fn reset(&mut self, conditions: &Conditions, state: &State) -> Result<(), EngineError> {
        self.fixed.admit(conditions)?;
        self.inner.reset(conditions, state)
    }

    fn probe(&mut self, probes: &[Probe], states: &mut States) -> Result<(), EngineError> {
        probes.iter().try_for_each(|probe| self.fixed.admit(&probe.conditions))?;
        self.inner.probe(probes, states)
    }

    fn step(&mut self, input: &Input, count: usize, out: &mut States) -> Result<(), EngineError> {
        self.inner.step(input, count, out)
    }

    fn aim(&mut self, targets: &Targets) -> Result<(), EngineError> {
        self.inner.aim(targets)
    }

    fn setup(&self) -> Setup {
        self.inner.setup()
    }

    fn advice(&self) -> Vec<Advice> {
        self.inner.advice()
    }
}
