//! Whether a motion stays within physical bounds, which no chaos excuses it from.

use model::Motion;
use results::record::Check;

use crate::EngineMotion;
use crate::distance::{Quantity, Sizes};

/// No step's error makes a speed this many times the fastest true one, but by diverging.
const BOUND: f64 = 10.0;

impl EngineMotion<'_> {
    /// Fills in the check. `None` where the tolerances of the whole motion say more.
    pub(crate) fn bounded(&self, mut check: Check) -> Option<Check> {
        let value = self.excursions().fold(0.0, f64::max).min(f64::MAX);
        (check.passed, check.value, check.tolerance) = (value <= BOUND, Some(value), BOUND);
        check.reason = format!(
            "Past the horizon too, no velocity may be off by {BOUND} times the fastest true one (at \
             least 1 rad/s or m/s), and no position by the distance that this covers in the run."
        );
        (!check.passed || self.horizon < self.experiment.last_sample()).then_some(check)
    }

    /// The first sample at which the state is finite, and beyond the bounds.
    pub(crate) fn unbounded_at(&self) -> Option<usize> {
        self.excursions().position(|excursion| excursion > BOUND)
    }

    /// For each finite sample, its largest error as a multiple of the fastest true speed, or of the
    /// distance that this covers in the whole motion.
    fn excursions(&self) -> impl Iterator<Item = f64> {
        let (scale, seconds) = (self.reference.truth.scale, self.experiment.clock().duration());
        let excursion = move |errors: &Sizes| {
            let of = |motion| {
                let (position, velocity) = (Quantity::position(motion), Quantity::velocity(motion));
                errors[velocity].max(errors[position] / seconds.max(1.0)) / scale[velocity].max(1.0)
            };
            of(Motion::Turn).max(of(Motion::Slide))
        };
        self.errors.iter().filter(|errors| **errors != Sizes::INFINITE).map(excursion)
    }
}
