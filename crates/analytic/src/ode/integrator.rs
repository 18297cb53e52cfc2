//! Chooses steps and methods, stops at events, and bounds the work.

use super::dop853::Dop853;
use super::events::EventSearch;
use super::radau::Radau;
use super::{Attempt, Counted, Result, System};
use crate::ReferenceError;

/// In s. The step grows or shrinks from here within a few attempts.
const FIRST_STEP: f64 = 1e-4;

/// The choice between the methods is made anew after this many attempts.
const ATTEMPTS_PER_CHOICE: usize = 16;

/// The work allowed, as evaluations times the size of the state: some ten seconds' worth.
const WORK: usize = 200_000_000;

/// More evaluations for each time asked for and each change by the clock, since a long run is not
/// a hopeless one.
const EVALUATIONS_PER_TIME: usize = 200;

/// A motion that is integrated as far as it is asked for.
pub(super) struct Integrator<'a, S> {
    system: Counted<'a, S>,
    tolerance: f64,
    end_time: f64,
    allowed_evaluations: usize,
    explicit: Dop853,
    implicit: Radau,
    stiff: bool,
    events: EventSearch,
    last: Step,
    /// The state and its rates at `time`, which is where the last step or its event ended.
    time: f64,
    y: Vec<f64>,
    rates: Vec<f64>,
    piece_end: Option<f64>,
    restart_is_due: bool,
    next_step: f64,
    scratch: Vec<f64>,
    tally: Tally,
}

/// The step that was last accepted.
struct Step {
    start_time: f64,
    start: Vec<f64>,
    length: f64,
    can_interpolate: bool,
}

#[derive(Default)]
struct Tally {
    attempts: usize,
    stiff_steps: usize,
    events: usize,
    /// Of each step's error, in units of the tolerance.
    squared_errors: f64,
}

impl<'a, S: System> Integrator<'a, S> {
    /// At time zero. It will be asked for `times` states, none after `end_time`.
    pub(super) fn new(
        system: &'a mut S,
        initial: &[f64],
        tolerance: f64,
        end_time: f64,
        times: usize,
    ) -> Result<Self> {
        let size = initial.len();
        let last =
            Step { start_time: 0.0, start: initial.to_vec(), length: 0.0, can_interpolate: false };
        let mut integrator = Self {
            system: Counted { system, evaluations: 0 },
            tolerance,
            end_time,
            allowed_evaluations: WORK / (size + 4) + EVALUATIONS_PER_TIME * times,
            explicit: Dop853::new(size),
            implicit: Radau::new(size),
            stiff: false,
            events: EventSearch::default(),
            last,
            time: 0.0,
            y: initial.to_vec(),
            rates: vec![0.0; size],
            piece_end: None,
            restart_is_due: true,
            next_step: FIRST_STEP,
            scratch: vec![0.0; size],
            tally: Tally::default(),
        };
        integrator.restart()?;
        Ok(integrator)
    }

    /// Writes the state at a time, which is not before the one last asked for.
    pub(super) fn state_at(&mut self, time: f64, out: &mut [f64]) -> Result<()> {
        while self.time <= time {
            if self.restart_is_due {
                self.restart()?;
            }
            if self.time == time {
                out.copy_from_slice(&self.y);
                return Ok(());
            }
            self.step()?;
            self.stop_at_event()?;
        }
        self.prepare_interpolant()?;
        let fraction = (time - self.last.start_time) / self.last.length;
        interpolate(self.stiff, &self.explicit, &self.implicit, &self.last, fraction, out);
        Ok(())
    }

    /// The errors of the steps so far if none were amplified, relative to 1 + |y|.
    pub(super) fn summed_step_errors(&self) -> f64 {
        self.tally.squared_errors.sqrt() * self.tolerance
    }

    /// The method, in a few words.
    pub(super) fn describe(&self) -> String {
        let stiff = if self.tally.stiff_steps > 0 { " and Radau IIA" } else { "" };
        let events = match self.tally.events {
            0 => String::new(),
            1 => ", with 1 event located".into(),
            count => format!(", with {count} events located"),
        };
        format!("DOP853{stiff} at a tolerance of {:e}{events}", self.tolerance)
    }

    fn restart(&mut self) -> Result<()> {
        self.piece_end =
            self.system.system.restart(self.time, &mut self.y).map_err(|e| e.at(self.time))?;
        self.restart_is_due = false;
        self.implicit.forget();
        self.events.at_start().clear();
        self.system.guards(&self.y, self.events.at_start())?;
        self.system.derivative(&self.y, &mut self.rates)
    }

    /// Takes one step, shortening it until it is accurate.
    fn step(&mut self) -> Result<()> {
        let stop = self.piece_end.map_or(self.end_time, |end| end.min(self.end_time));
        let longest = self.system.system.longest_step(&self.y, &self.rates);
        let (mut most_growth, mut failure) = (4.0, None);
        loop {
            self.check_work()?;
            self.choose_method();
            let wanted = self.next_step.min(longest);
            let end_time =
                if self.time + 1.01 * wanted >= stop { stop } else { self.time + wanted };
            if end_time < stop && wanted <= (4.0 * f64::EPSILON * self.time).max(1e-30) {
                return Err(failure.unwrap_or_else(|| {
                    self.give_up("the motion is too violent there for any step to follow")
                }));
            }
            // A trial that strays into a singular pose says nothing about the true motion.
            let step = end_time - self.time;
            let (outcome, order) = self.attempt(step);
            let error = outcome.map_err(|error| failure = Some(error)).unwrap_or(f64::INFINITY);
            let factor = (0.85 * error.powf(-1.0 / order)).max(0.2).min(most_growth);
            if error <= 1.0 && self.scratch.iter().all(|value| value.is_finite()) {
                // A step that was cut short by the clock is no reason to slow down.
                let least = if end_time == stop { wanted.min(self.next_step) } else { 0.0 };
                self.next_step = (step * factor).max(least);
                return self.accept(end_time, error);
            }
            self.next_step = step.min(wanted) * if error > 1.0 { factor } else { 0.2 };
            most_growth = 1.0;
        }
    }

    /// Leaves the state after a step in `scratch`. Returns the error and its order.
    fn attempt(&mut self, step: f64) -> (Result<f64>, f64) {
        let Self { system, scratch, .. } = self;
        let attempt = Attempt { y: &self.y, rates: &self.rates, step, tolerance: self.tolerance };
        self.tally.attempts += 1;
        if self.stiff {
            (self.implicit.attempt(system, attempt, scratch), Radau::ERROR_ORDER)
        } else {
            (self.explicit.attempt(system, attempt, scratch), Dop853::ERROR_ORDER)
        }
    }

    fn accept(&mut self, end_time: f64, error: f64) -> Result<()> {
        std::mem::swap(&mut self.last.start, &mut self.y);
        std::mem::swap(&mut self.y, &mut self.scratch);
        self.last.start_time = self.time;
        self.last.length = end_time - self.time;
        self.last.can_interpolate = self.stiff;
        self.time = end_time;
        self.tally.squared_errors += error * error;
        if self.stiff {
            self.tally.stiff_steps += 1;
            self.implicit.carry_on(self.last.length);
        }
        if self.piece_end == Some(end_time) {
            self.restart_is_due = true;
            self.allowed_evaluations += EVALUATIONS_PER_TIME;
        }
        self.system.derivative(&self.y, &mut self.rates)
    }

    /// Cuts the last step short at its first event.
    fn stop_at_event(&mut self) -> Result<()> {
        if self.events.at_start().is_empty() {
            return Ok(());
        }
        self.prepare_interpolant()?;
        let Self { system, explicit, implicit, last, scratch, stiff, .. } = self;
        let resolution = f64::EPSILON * last.start_time / last.length;
        let event =
            self.events.first_event(resolution, &mut |fraction, values: &mut Vec<f64>| {
                interpolate(*stiff, explicit, implicit, last, fraction, scratch);
                values.clear();
                system.guards(scratch, values)
            })?;
        if let Some(fraction) = event {
            interpolate(*stiff, explicit, implicit, last, fraction, &mut self.y);
            self.time = self.time.min(last.start_time + fraction * last.length);
            self.restart_is_due = true;
            self.tally.events += 1;
        }
        Ok(())
    }

    fn prepare_interpolant(&mut self) -> Result<()> {
        let Step { start, length, can_interpolate, .. } = &mut self.last;
        if !std::mem::replace(can_interpolate, true) {
            self.explicit.prepare_interpolant(&mut self.system, start, *length, &self.rates)?;
        }
        Ok(())
    }

    /// Goes implicit when a decaying mode holds the step down, and enough of the run is left.
    fn choose_method(&mut self) {
        if self.tally.attempts % ATTEMPTS_PER_CHOICE != ATTEMPTS_PER_CHOICE - 1 {
            return;
        }
        let steps_left = (self.end_time - self.time) / self.next_step;
        let pays = self.stiff || steps_left > 4.0 * Radau::cost(self.y.len()) as f64;
        let stiff = pays && self.system.system.decay_rate(&self.y) * self.next_step > 0.7;
        if stiff != self.stiff {
            self.implicit.forget();
        }
        self.stiff = stiff;
    }

    /// Gives up when the work is spent, and sooner if it is clear that it will be.
    fn check_work(&self) -> Result<()> {
        let share = (0.1 + 10.0 * self.time / self.end_time).min(1.0);
        if self.system.evaluations as f64 <= share * self.allowed_evaluations as f64 {
            return Ok(());
        }
        Err(self.give_up(&format!(
            "its steps are down to {:.1e} s, too short to reach {} s; look for a nearly massless \
             body under a large force, or shorten the run",
            self.last.length, self.end_time
        )))
    }

    fn give_up(&self, reason: &str) -> ReferenceError {
        ReferenceError::Inaccurate { time: self.time, reason: reason.into() }
    }
}

/// The state at a fraction of the last step, by the method that took it.
fn interpolate(
    stiff: bool,
    explicit: &Dop853,
    implicit: &Radau,
    last: &Step,
    fraction: f64,
    out: &mut [f64],
) {
    if stiff {
        implicit.interpolate(&last.start, fraction, out);
    } else {
        explicit.interpolate(&last.start, fraction, out);
    }
}
