//! Goes through a motion again, to see how fast it gets and whether it freezes.

use backend::Simulation;
use model::{Conditions, Input, State, States};

use crate::{FailedMotion, Result};

/// The most steps of a motion that are run again.
const MOST_STEPS: usize = 20_000;
/// Steps are taken in batches of up to this many, to stop soon after a motion freezes.
const BATCH: usize = 250;
/// A robot is frozen once its state has not changed by a bit for this many steps.
const STILL_STEPS: usize = 20;

/// The step in which a robot stopped dead.
pub(crate) struct Freeze {
    pub time: f64,
    pub conditions: Conditions,
    pub before: State,
    pub frozen: State,
    pub input: Input,
}

/// What a motion did, up to where it first froze.
pub(crate) struct Replay {
    /// For each dof.
    pub peak_speeds: Vec<f64>,
    pub freeze: Option<Freeze>,
}

pub(crate) fn replay(simulation: &mut dyn Simulation, motion: &FailedMotion) -> Result<Replay> {
    let FailedMotion { gravity, initial, inputs, clock, recorded } = *motion;
    let conditions = Conditions { gravity, timestep: clock.timestep() };
    let recorded = recorded.filter(|recorded| recorded.len() == clock.steps() + 1);
    if recorded.is_none() {
        simulation.reset(&conditions, initial)?;
    }
    let mut peak_speeds: Vec<f64> = initial.generalized_velocities().map(f64::abs).collect();
    let (mut before, mut last, mut changed_at) = (initial.clone(), initial.clone(), 0);
    let (mut states, mut step) = (States::of(&initial.coordinates()), 0);
    let steps = clock.steps().min(MOST_STEPS);
    while step < steps {
        let change =
            inputs.next_change(clock.time(step)).map_or(steps, |time| clock.first_step_from(time));
        let (input, count) =
            (inputs.at(clock.time(step)), change.min(steps).saturating_sub(step).clamp(1, BATCH));
        states.clear();
        match recorded {
            Some(recorded) => (step + 1..=step + count)
                .for_each(|row| states.push_row(recorded.row(row).iter().copied())),
            None => simulation.step(input, count, &mut states)?,
        }
        for index in 0..states.len() {
            let state = states.state(index);
            if !state.values().all(f64::is_finite) {
                return Ok(Replay { peak_speeds, freeze: None });
            }
            if state != last {
                let speeds = peak_speeds.iter_mut().zip(state.generalized_velocities());
                speeds.for_each(|(peak, speed)| *peak = peak.max(speed.abs()));
                (before, changed_at) = (std::mem::replace(&mut last, state), step + index + 1);
            }
        }
        step += count;
        if changed_at > 0 && step >= changed_at + STILL_STEPS {
            let input = inputs.at(clock.time(changed_at - 1)).clone();
            let freeze =
                Freeze { time: clock.time(changed_at), conditions, before, frozen: last, input };
            return Ok(Replay { peak_speeds, freeze: Some(freeze) });
        }
    }
    Ok(Replay { peak_speeds, freeze: None })
}
