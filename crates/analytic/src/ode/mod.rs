//! High-order integration of piecewise smooth motion, with located events and an error estimate.

mod dop853;
mod events;
mod integrator;
mod radau;
#[cfg(test)]
mod tests;

use integrator::Integrator;

use crate::{Result, Solution};

/// The error allowed in one step, relative to 1 + |y|.
const TOLERANCE: f64 = 1e-13;

/// The same for the second run, whose distance from the first is the error estimate.
const CHECK_TOLERANCE: f64 = 30.0 * TOLERANCE;

/// y' = f(y), where f is smooth between one [`System::restart`] and the next.
pub(crate) trait System {
    /// Chooses the piece that begins here, and may adjust the state. Returns when that piece ends
    /// by the clock, if it does.
    ///
    /// Called at time zero, at the time that it last returned, and just after a guard has gone
    /// negative. No guard may be negative once it returns.
    fn restart(&mut self, time: f64, y: &mut [f64]) -> Result<Option<f64>>;

    /// The present piece's f, which must carry on smoothly past its guards.
    fn derivative(&mut self, y: &[f64], rates: &mut [f64]) -> Result<()>;

    /// Pushes smooth values, as many at each call within a piece. The piece ends where one goes
    /// negative.
    fn guards(&mut self, y: &[f64], values: &mut Vec<f64>) -> Result<()>;

    /// Whether a component's error counts as a velocity's or as a position's.
    fn is_velocity(&self, index: usize) -> bool;

    /// Roughly how fast the fastest mode decays, in 1/s. The stiff method is chosen by this.
    fn decay_rate(&mut self, _y: &[f64]) -> f64 {
        0.0
    }

    /// A limit on the step, for guards that can vary faster than the state shows.
    fn longest_step(&self, _y: &[f64], _rates: &[f64]) -> f64 {
        f64::INFINITY
    }
}

/// Integrates from time zero, and hands the state at each of `times` to `record`.
///
/// A clone of the system runs alongside, at a looser tolerance and from a start that is off by one
/// tolerance. Its distance from the result grows with whatever amplifies errors, chaos included.
///
/// # Panics
/// Unless `times` are finite, at least zero and in order.
pub(crate) fn solve<S: System + Clone>(
    system: &mut S,
    initial: &[f64],
    times: &[f64],
    mut record: impl FnMut(&[f64]),
) -> Result<Solution<()>> {
    let end = times.last().copied().unwrap_or(0.0);
    assert!(
        times.is_sorted() && end.is_finite() && times.first().is_none_or(|&first| first >= 0.0),
        "times must be finite, at least zero and in order"
    );
    let is_velocity: Vec<_> = (0..initial.len()).map(|index| system.is_velocity(index)).collect();
    let nudged: Vec<_> = (initial.iter().zip([1.0, -0.7, 0.4].iter().cycle()))
        .map(|(value, share)| value * (1.0 + share * TOLERANCE))
        .collect();
    let mut twin = system.clone();
    let mut run = Integrator::new(system, initial, TOLERANCE, end, times.len())?;
    let mut check = Integrator::new(&mut twin, &nudged, CHECK_TOLERANCE, end, times.len())?;

    let mut errors = [Vec::with_capacity(times.len()), Vec::with_capacity(times.len())];
    let mut largest = [0.0_f64; 2];
    let (mut y, mut other) = (initial.to_vec(), nudged);
    for &time in times {
        run.state_at(time, &mut y)?;
        check.state_at(time, &mut other)?;
        record(&y);
        // Where a schedule cuts both runs into the same steps, they share their errors.
        let floor = run.summed_step_errors() + f64::EPSILON;
        for ((value, other), &is_velocity) in y.iter().zip(&other).zip(&is_velocity) {
            let error = (value - other).abs() + floor * (1.0 + value.abs());
            let largest = &mut largest[usize::from(is_velocity)];
            *largest = largest.max(error);
        }
        errors[0].push(largest[0]);
        errors[1].push(largest[1]);
    }
    let [position_errors, velocity_errors] = errors;
    let method = run.describe();
    Ok(Solution { states: (), position_errors, velocity_errors, method, warnings: Vec::new() })
}

/// A step to try.
#[derive(Clone, Copy)]
struct Attempt<'a> {
    y: &'a [f64],
    /// f(y).
    rates: &'a [f64],
    step: f64,
    tolerance: f64,
}

impl Attempt<'_> {
    /// The root mean square of errors, in units of the tolerance.
    fn norm(&self, errors: impl IntoIterator<Item = f64>) -> f64 {
        let scaled = errors.into_iter().zip(self.y).map(|(error, y)| error / (1.0 + y.abs()));
        let sum: f64 = scaled.map(|error| error * error).sum();
        (sum / self.y.len().max(1) as f64).sqrt() / self.tolerance
    }
}

/// A system, with a count of its evaluations.
struct Counted<'a, S> {
    system: &'a mut S,
    evaluations: usize,
}

impl<S: System> Counted<'_, S> {
    fn derivative(&mut self, y: &[f64], rates: &mut [f64]) -> Result<()> {
        self.evaluations += 1;
        self.system.derivative(y, rates)
    }

    fn guards(&mut self, y: &[f64], values: &mut Vec<f64>) -> Result<()> {
        self.evaluations += 1;
        self.system.guards(y, values)
    }
}

/// Adds multiples of vectors to `sum`.
fn add_scaled<'a>(sum: &mut [f64], terms: impl IntoIterator<Item = (f64, &'a Vec<f64>)>) {
    for (factor, vector) in terms.into_iter().filter(|term| term.0 != 0.0) {
        sum.iter_mut().zip(vector).for_each(|(sum, value)| *sum += factor * value);
    }
}

/// Sets `out` to `start` plus multiples of vectors, which are summed first to keep their digits.
fn combine<'a>(
    out: &mut [f64],
    start: &[f64],
    terms: impl IntoIterator<Item = (f64, &'a Vec<f64>)>,
) {
    out.fill(0.0);
    add_scaled(out, terms);
    out.iter_mut().zip(start).for_each(|(out, start)| *out += start);
}
