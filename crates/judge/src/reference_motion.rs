//! One motion, solved once for every engine.

use backend::Simulation;
use model::States;
use model::scenario::Scenario;
use results::Table;

use crate::distance::{Quantity, Sizes};
use crate::error_bound::IntegratorErrorBound;
use crate::truth::Truth;
use crate::{Experiment, Refusal, Result};

/// What every engine is held to in one motion.
pub struct ReferenceMotion {
    /// Empty for a scenario's only motion.
    pub(crate) name: String,
    pub(crate) truth: Truth,
    pub(crate) bound: IntegratorErrorBound,
}

impl ReferenceMotion {
    pub(crate) fn new(name: String, scenario: Scenario) -> Result<Self, Refusal> {
        let experiment = Experiment::new(scenario)?;
        let refused = |error| Refusal::of_reference(&error, &experiment.scenario);
        let truth = Truth::new(experiment.clone()).map_err(refused)?;
        Ok(Self { name, bound: IntegratorErrorBound::new(&truth).map_err(refused)?, truth })
    }

    /// What moves, and how it is driven.
    pub fn experiment(&self) -> &Experiment {
        &self.truth.experiment
    }

    /// Steps an engine through the motion, and gives its states at the samples.
    ///
    /// # Errors
    /// If the engine fails.
    pub fn record(&self, simulation: &mut dyn Simulation) -> Result<States> {
        self.experiment().record(simulation, self.experiment().last_sample(), 1)
    }

    /// The true motion at the samples, whose times are the first column.
    pub fn table(&self) -> Table {
        let mut tabulate = self.experiment().tabulator();
        let mut table = Table::new(self.experiment().columns());
        let mut row = Vec::new();
        for (sample, state) in self.truth.solution.states.rows().enumerate() {
            tabulate(self.experiment().time_of(sample), state, &mut row);
            table.push(&row);
        }
        table
    }

    /// The textbook schemes' largest errors, past the horizon too: of any velocity, in rad/s or
    /// m/s, and of the energy, as a share of the largest kinetic energy.
    pub(crate) fn textbook_errors_throughout(&self) -> (f64, f64) {
        let peaks = self.bound.motions.iter().map(|(_, states)| Sizes::peak(&self.errors(states)));
        let worst = peaks.fold(Sizes::default(), Sizes::max);
        (worst.velocity(), worst[Quantity::Energy] / self.truth.peak_kinetic_energy)
    }

    pub(crate) fn errors(&self, states: &States) -> Vec<Sizes> {
        self.truth.errors(states, &self.bound.still)
    }
}
