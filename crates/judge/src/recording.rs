//! Steps an engine, or the reference, through an experiment.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use backend::{EngineError, Simulation};
use model::scenario::RobotScenario;
use model::{Clock, Conditions, Input, States};

use crate::{Experiment, Refusal, Result};

/// The most numbers that one batch of steps brings back.
const BATCH_VALUES: usize = 65_536;

/// The most numbers that the reference solves for at once, which bounds memory on a long run.
const SOLVED_VALUES: usize = 2_500_000;

/// A reference error past this, in rad or m, is worth a warning.
const NOTABLE_ERROR: f64 = 1e-6;

impl Experiment {
    /// Resets the engine and takes the clock's steps. `visit` gets the number of steps taken and
    /// the state, from the initial one on. A state that is not finite is the last.
    pub(crate) fn drive(
        &self,
        simulation: &mut dyn Simulation,
        clock: Clock,
        mut visit: impl FnMut(usize, &[f64]) -> ControlFlow<()>,
    ) -> Result<()> {
        let RobotScenario { gravity, targets, .. } = self.setting();
        let (initial, first) = (self.start(), self.first_step());
        let takes_targets = self.mechanism().takes_targets();
        let conditions = Conditions { gravity: *gravity, timestep: clock.timestep() };
        simulation.reset(&conditions, initial)?;
        let mut next_input = self.system.controller(clock);
        let mut batch = States::of(&initial.coordinates());
        batch.push(initial);
        let longest_batch = (BATCH_VALUES / batch.coordinates().width().max(1)).max(1);
        let mut input = Input::zero(initial.positions.len());
        let mut step = 0;
        loop {
            for (row, step) in batch.rows().zip(step + 1 - batch.len()..) {
                if visit(step, row).is_break() || !row.iter().all(|value| value.is_finite()) {
                    return Ok(());
                }
            }
            if step == clock.steps() {
                return Ok(());
            }
            let mut held_until = next_input(first + step, batch.row(batch.len() - 1), &mut input);
            if takes_targets {
                simulation.aim(targets.at(clock.time(first + step)))?;
                let change = targets.next_change(clock.time(first + step));
                held_until =
                    change.map_or(held_until, |at| clock.first_step_from(at).min(held_until));
            }
            let count = ((held_until - first).min(clock.steps()) - step).min(longest_batch);
            batch.clear();
            simulation.step(&input, count, &mut batch)?;
            if batch.len() != count {
                let problem = format!("the engine gave {} states for {count} steps", batch.len());
                return Err(EngineError::Failed(problem));
            }
            step += count;
        }
    }

    /// The engine's states at the samples up to `last_sample`, taking `refinement` steps for each
    /// of the scenario's. It ends early with a state that is not finite, if there is one.
    pub(crate) fn record(
        &self,
        simulation: &mut dyn Simulation,
        last_sample: usize,
        refinement: usize,
    ) -> Result<States> {
        let timestep = self.clock().timestep() / refinement as f64;
        let clock = Clock::new(timestep, self.step_of(last_sample) * refinement);
        let stride = self.stride() * refinement;
        let mut states = States::of(&self.mechanism().coordinates());
        self.drive(simulation, clock, |step, row| {
            let diverged = || !row.iter().all(|value| value.is_finite());
            if step % stride == 0 || step == clock.steps() || diverged() {
                states.push_row(row.iter().copied());
            }
            ControlFlow::Continue(())
        })?;
        Ok(states)
    }

    /// Gives `visit` a table's row for every step of an engine, in bounded memory. The result is
    /// the time at which the state stopped being finite, if it did.
    ///
    /// # Errors
    /// If the engine fails.
    pub fn simulate(
        &self,
        simulation: &mut dyn Simulation,
        mut visit: impl FnMut(&[f64]) -> ControlFlow<()>,
    ) -> Result<Option<f64>> {
        let (mut tabulate, mut row, mut diverged_at) = (self.tabulator(), Vec::new(), None);
        self.drive(simulation, self.clock(), |step, state| {
            let time = self.clock().time(step);
            diverged_at = state.iter().any(|value| !value.is_finite()).then_some(time);
            tabulate(time, state, &mut row);
            visit(&row)
        })?;
        Ok(diverged_at)
    }

    /// Likewise for the true motion. The result is what a user should know of it.
    ///
    /// # Errors
    /// If the reference cannot follow the motion.
    pub fn simulate_reference(
        &self,
        mut visit: impl FnMut(&[f64]) -> ControlFlow<()>,
    ) -> Result<Vec<String>, Refusal> {
        let (clock, mut start) = (self.clock(), self.setting().initial.clone());
        let (mut tabulate, mut row) = (self.tabulator(), Vec::new());
        let stretch = (SOLVED_VALUES / start.coordinates().width().max(1)).max(1);
        // Each stretch starts as a sampled controller acts.
        let period = self.setting().control_period.and_then(|period| clock.steps_in(period));
        let stretch = stretch.next_multiple_of(period.unwrap_or(1));
        let (mut error, mut warnings) = (0.0, BTreeSet::new());
        'stretches: for first in (0..clock.steps()).step_by(stretch) {
            let (steps, since) = (first..=clock.steps().min(first + stretch), clock.time(first));
            let times: Vec<f64> = steps.clone().map(|step| clock.time(step) - since).collect();
            let solution = self.system.solve(since, &start, &times);
            let solution =
                solution.map_err(|error| Refusal::of_reference(&error, &self.scenario))?;
            for (step, state) in steps.zip(solution.states.rows()).skip(usize::from(first > 0)) {
                tabulate(clock.time(step), state, &mut row);
                if visit(&row).is_break() {
                    break 'stretches;
                }
            }
            start = solution.states.state(times.len() - 1);
            error += solution.position_errors[times.len() - 1];
            warnings.extend(solution.warnings);
        }
        let inexact =
            format!("by the end, the reference's own error may reach {error:.1e} rad or m");
        Ok(warnings.into_iter().chain((error > NOTABLE_ERROR).then_some(inexact)).collect())
    }
}
