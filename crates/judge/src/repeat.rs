//! Whether the same run gives the same bits.

use backend::{Cause, Description, Simulation};
use results::record::{Check, CheckKind, Finding};

use crate::experiment::affordable_steps;
use crate::{EngineMotion, Result};

/// A run is repeated for at most this many steps.
const MOST_STEPS: usize = 20_000;

/// Where a repeat first left the run that it repeats.
pub(crate) struct Departure {
    /// In s.
    time: f64,
    /// The largest difference of any number of any state.
    size: f64,
}

/// The two repeats of a run. `None` is one that gave the same bits.
pub(crate) struct Repeats {
    pub(crate) after_reset: Option<Departure>,
    pub(crate) after_loading: Option<Departure>,
}

impl EngineMotion<'_> {
    pub(crate) fn repeat(&self, simulation: &mut dyn Simulation) -> Result<Option<Departure>> {
        let experiment = self.experiment;
        let steps = MOST_STEPS.min(affordable_steps(experiment.mechanism()));
        let last = experiment.last_sample().min(steps.div_ceil(experiment.stride()));
        let again = experiment.record(simulation, last, 1)?;
        let mut departure: Option<Departure> = None;
        for (sample, (first, second)) in self.states.rows().zip(again.rows()).enumerate() {
            // NaNs differ in their bits for no reason that concerns us, as do the two zeros.
            let differing =
                first.iter().zip(second).filter(|(a, b)| a != b && !(a.is_nan() && b.is_nan()));
            for (a, b) in differing {
                let time = experiment.time_of(sample);
                let departure = departure.get_or_insert(Departure { time, size: 0.0 });
                let size = (a - b).abs();
                departure.size =
                    departure.size.max(if size.is_nan() { f64::INFINITY } else { size });
            }
        }
        Ok(departure)
    }
}

impl Repeats {
    pub(crate) fn check(&self) -> Check {
        let departures = self.after_reset.iter().chain(&self.after_loading);
        let size = departures.map(|departure| departure.size).fold(0.0, f64::max);
        let mut check = Check::new(CheckKind::Reproducibility);
        (check.passed, check.value) = (size == 0.0, size.is_finite().then_some(size));
        check.reason =
            "A run after a reset, and one after loading the robot again, must give the same bits."
                .into();
        check
    }

    pub(crate) fn finding(&self, description: &Description) -> Option<Finding> {
        let (which, Departure { time, size }) = match (&self.after_reset, &self.after_loading) {
            (None, None) => return None,
            (Some(departure), None) => {
                ("a run after a reset, unlike one after loading again,", departure)
            }
            (None, Some(departure)) => ("a run after loading the robot again", departure),
            (Some(departure), Some(_)) => ("a second run", departure),
        };
        let message =
            format!("{which} differs from the first from {time} s on, by up to {size:.1e}");
        let cause = Cause::Nondeterminism;
        Some(Finding::new(cause, message, diagnosis::advice(description, cause)))
    }
}
