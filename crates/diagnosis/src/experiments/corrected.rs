//! An engine with a measured fault taken out of its probes, so that the fault hides no other.

use backend::{Probe, Simulation};
use model::{Conditions, Input, State, States, Targets};

use crate::Result;

/// Undoes one fault.
pub(crate) trait Correction {
    /// Each probe's first state and the state after each step, as they would be without the fault.
    /// `targets` are those that were last set.
    fn paths(
        &self,
        engine: &mut dyn Simulation,
        probes: &[Probe],
        targets: Option<&Targets>,
    ) -> Result<Vec<Vec<State>>>;
}

/// Only its probes are corrected. A whole motion is left as the user would get it.
pub(crate) struct Corrected<'a> {
    engine: &'a mut dyn Simulation,
    correction: Option<&'a dyn Correction>,
    targets: Option<Targets>,
}

impl<'a> Corrected<'a> {
    pub(crate) fn new(engine: &'a mut dyn Simulation, fault: Option<&'a impl Correction>) -> Self {
        Self { engine, correction: fault.map(|it| it as &dyn Correction), targets: None }
    }
}

impl Simulation for Corrected<'_> {
    fn reset(&mut self, conditions: &Conditions, state: &State) -> Result<()> {
        self.engine.reset(conditions, state)
    }

    fn aim(&mut self, targets: &Targets) -> Result<()> {
        self.targets = Some(targets.clone());
        self.engine.aim(targets)
    }

    fn step(&mut self, input: &Input, count: usize, states: &mut States) -> Result<()> {
        self.engine.step(input, count, states)
    }

    fn probe(&mut self, probes: &[Probe], states: &mut States) -> Result<()> {
        let Some(correction) = self.correction else { return self.engine.probe(probes, states) };
        let paths = correction.paths(self.engine, probes, self.targets.as_ref())?;
        paths.iter().flat_map(|path| &path[1..]).for_each(|state| states.push(state));
        Ok(())
    }
}
