//! What a finer step does to an engine's error, and which textbook scheme it follows.

use analytic::recurrence::Scheme;
use backend::{EngineError, Simulation};
use model::States;

use crate::distance::{self, Quantity, Sizes};
use crate::experiment::affordable_steps;
use crate::textbook::Textbook;
use crate::truth::ROUND_OFF_SPREAD;
use crate::{EngineMotion, Result};

/// The order and the scheme show as well in this many steps as in millions.
const MOST_STEPS: usize = 100_000;

/// The order decides no verdict, so on a large robot it gets one in this many of a check's steps.
const SHARE_OF_A_CHECK: usize = 32;
const FEWEST_STEPS: usize = 20;

/// A scheme is tried for this many samples before it is tried for all.
const SCREENING_SAMPLES: usize = 32;

/// An engine follows a scheme if it is this much nearer to it than to the truth.
const NEARNESS: f64 = 1e-3;

/// Where round-off hides that, this much will do.
const NEARNESS_IN_ROUND_OFF: f64 = 0.1;

impl EngineMotion<'_> {
    /// The power of the step at which the position error falls when the step is halved.
    /// `None` where the error is not finite, or is lost in round-off or the reference's own.
    pub(crate) fn order(&self, simulation: &mut dyn Simulation) -> Result<Option<f64>> {
        let truth = &self.reference.truth;
        let affordable = affordable_steps(truth.experiment.mechanism()) / SHARE_OF_A_CHECK;
        let last =
            self.window().min(affordable.max(FEWEST_STEPS).div_ceil(truth.experiment.stride()));
        let noise = ROUND_OFF_SPREAD * truth.likely_round_off(2 * last, self.profile.precision)
            + truth.own_error(Quantity::Angle, last);
        let coarse = self.position_error(last);
        if !coarse.is_finite() || coarse <= noise {
            return Ok(None);
        }
        let halved = match self.experiment.record(simulation, last, 2) {
            Err(EngineError::Unsupported(_)) => return Ok(None),
            other => other?,
        };
        let fine = self.distance(&halved, &truth.solution.states, last);
        Ok((fine.is_finite() && fine > noise).then(|| (coarse / fine).log2()))
    }

    /// The textbook scheme that the engine follows, and its largest distance from it in rad or m.
    pub(crate) fn scheme(&self) -> Option<(Scheme, f64)> {
        let experiment = self.reference.experiment();
        let last = self.window();
        let error = self.position_error(last);
        let round_off =
            self.reference.truth.round_off(Quantity::Still, last, self.profile.precision);
        let near = (NEARNESS * error).max(round_off.min(NEARNESS_IN_ROUND_OFF * error));
        let noise =
            ROUND_OFF_SPREAD * self.reference.truth.likely_round_off(last, self.profile.precision);
        if !error.is_finite() || error <= noise {
            return None;
        }
        let distance_from = |scheme: Scheme| {
            let known = self.reference.bound.motions.iter().find(|known| known.0 == scheme);
            if let Some((_, states)) = known {
                return self.distance(&self.states, states, last);
            }
            let up_to = |last| {
                let states = Textbook::new(experiment, scheme).record(experiment, last);
                self.distance(&self.states, &states, last)
            };
            let early = last.min(SCREENING_SAMPLES);
            let plausible = NEARNESS_IN_ROUND_OFF * self.position_error(early) + round_off;
            if up_to(early) <= plausible { up_to(last) } else { f64::INFINITY }
        };
        Scheme::distinct_on(Scheme::ALL, experiment.mechanism())
            .into_iter()
            .map(|scheme| (scheme, distance_from(scheme)))
            .filter(|&(_, distance)| distance <= near)
            .min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// The last sample that the order and the scheme are judged up to.
    fn window(&self) -> usize {
        let longest = MOST_STEPS.div_ceil(self.reference.experiment().stride());
        self.reference.bound.horizon.min(self.horizon).min(longest)
    }

    fn position_error(&self, last: usize) -> f64 {
        self.errors.get(..=last).map_or(f64::INFINITY, |errors| Sizes::peak(errors).position())
    }

    /// The largest difference in any position up to a sample.
    fn distance(&self, a: &States, b: &States, last: usize) -> f64 {
        if a.len().min(b.len()) <= last {
            return f64::INFINITY;
        }
        let mechanism = self.reference.experiment().mechanism();
        let rows = a.rows().zip(b.rows()).take(last + 1);
        rows.map(|(a, b)| distance::between(mechanism, a, b).position()).fold(0.0, f64::max)
    }
}
