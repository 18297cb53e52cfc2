//! Steps an engine through an experiment.

use std::ops::ControlFlow;

use analytic::boat::Forces;
use backend::{EngineError, Simulation};
use model::{BaseState, Clock, Conditions, Input, States, Subject};

use super::{Experiment, boat};

/// The most numbers that one batch of steps brings back.
const BATCH_VALUES: usize = 65_536;

impl Experiment {
    /// Resets the engine and takes the clock's steps. `visit` gets the number of steps taken and
    /// the state, from the initial one on. A state that is not finite is the last.
    pub(crate) fn drive(
        &self,
        simulation: &mut dyn Simulation,
        clock: Clock,
        mut visit: impl FnMut(usize, &[f64]) -> ControlFlow<()>,
    ) -> Result<(), EngineError> {
        let conditions = Conditions { gravity: self.gravity, timestep: clock.timestep() };
        simulation.reset(&conditions, &self.initial)?;
        let mut next_input = self.inputs(clock);
        let mut batch = States::new(self.initial.layout());
        batch.push(&self.initial);
        let longest_batch = (BATCH_VALUES / batch.layout().width().max(1)).max(1);
        let mut input = Input::zero(self.tree.joints.len());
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
            let held_until = next_input(step, batch.row(batch.len() - 1), &mut input);
            let count = (held_until.min(clock.steps()) - step).min(longest_batch);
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
    ) -> Result<States, EngineError> {
        let timestep = self.clock().timestep() / refinement as f64;
        let clock = Clock::new(timestep, self.step_of(last_sample) * refinement);
        let stride = self.stride() * refinement;
        let mut states = States::new(self.initial.layout());
        self.drive(simulation, clock, |step, row| {
            let diverged = || !row.iter().all(|value| value.is_finite());
            if step % stride == 0 || step == clock.steps() || diverged() {
                states.push_row(row.iter().copied());
            }
            ControlFlow::Continue(())
        })?;
        Ok(states)
    }

    fn inputs(&self, clock: Clock) -> Box<InputAt<'_>> {
        match &self.scenario.subject {
            Subject::Robot(robot) => Box::new(move |step, _, input| {
                let time = clock.time(step);
                input.clone_from(robot.inputs.at(time));
                robot.inputs.next_change(time).map_or(usize::MAX, |at| clock.first_step_from(at))
            }),
            Subject::Boat(scenario) => {
                let forces = Forces::new(scenario);
                Box::new(move |step, row, input| {
                    let base = row.first_chunk().map(BaseState::from_row).unwrap_or_default();
                    let state = boat::flattened(&base, 0.0);
                    let load = forces.at(&state, scenario.inputs.at(clock.time(step)));
                    input.base_wrench = boat::world_wrench(&load, state.heading);
                    step + 1
                })
            }
        }
    }
}

/// Sets the input for a step from the state before it, and gives the step at which it may change.
type InputAt<'a> = dyn FnMut(usize, &[f64], &mut Input) -> usize + 'a;
