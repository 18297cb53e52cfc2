//! One motion, solved once for every engine.

use std::sync::OnceLock;

use analytic::ReferenceError;
use backend::Simulation;
use model::States;
use model::scenario::Scenario;
use results::Table;

use crate::allowance::Sensitivity;
use crate::distance::Sizes;
use crate::error_bound::IntegratorErrorBound;
use crate::truth::Truth;
use crate::{Experiment, Refusal, Result};

/// What every engine is held to in one motion.
pub struct ReferenceMotion {
    /// Empty for a scenario's only motion.
    pub(crate) name: String,
    pub(crate) truth: Truth,
    pub(crate) bound: IntegratorErrorBound,
    pub(crate) sensitivity: Sensitivity,
    /// Where the harness and not a user set the scenario's tolerance: how many times as wide an
    /// engine's allowances may make it.
    pub(crate) widening: Option<f64>,
    /// The same motion within the declared efforts, if it leaves them.
    pub(crate) clamped: OnceLock<Option<Box<Self>>>,
}

impl ReferenceMotion {
    pub(crate) fn new(name: String, scenario: Scenario) -> Result<Self, Refusal> {
        let experiment = Experiment::new(scenario)?;
        Self::solve(name, experiment.clone(), None)
            .map_err(|error| Refusal::of_reference(&error, &experiment.scenario))
    }

    /// A stretch of a motion is given the `range` of the whole.
    pub(crate) fn solve(
        name: String,
        experiment: Experiment,
        range: Option<Sizes>,
    ) -> Result<Self, ReferenceError> {
        let truth = Truth::new(experiment)?;
        let bound = IntegratorErrorBound::new(&truth, range)?;
        let (sensitivity, widening, clamped) = Default::default();
        Ok(Self { name, truth, bound, sensitivity, widening, clamped })
    }

    /// The same motion, of an edited scenario.
    pub(crate) fn edited(&self, edit: impl FnOnce(&mut Scenario)) -> Result<Self, Refusal> {
        let mut scenario = self.experiment().scenario.clone();
        edit(&mut scenario);
        Self::new(self.name.clone(), scenario)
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

    /// The textbook schemes' largest errors, past the horizon too.
    pub(crate) fn textbook_errors_throughout(&self) -> Sizes {
        let peaks = self.bound.motions.iter().map(|(_, states)| Sizes::peak(&self.errors(states)));
        peaks.fold(Sizes::default(), Sizes::max)
    }

    pub(crate) fn errors(&self, states: &States) -> Vec<Sizes> {
        self.truth.errors(states, &self.bound.still)
    }
}

/// A cell's value. Two threads may both compute it, since one that waited could be the very thread
/// that rayon needs for the other's work.
pub(crate) fn cached<T>(cell: &OnceLock<T>, compute: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = compute();
        cell.get_or_init(|| value)
    })
}
