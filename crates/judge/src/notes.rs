//! What a user should know of a motion that passes.

use crate::EngineMotion;
use crate::distance::{Quantity, Sizes};
use crate::limits::Limit;

/// A drift of energy past this share of the largest kinetic energy has changed the kind of motion.
const NOTABLE_DRIFT: f64 = 0.5;

impl EngineMotion<'_> {
    pub(crate) fn notes(&self) -> Vec<String> {
        if !self.passed() {
            return Vec::new();
        }
        let excused = self.limits.iter().find_map(|limit| self.leeway_note(limit));
        self.obeyed
            .notes(self.experiment)
            .into_iter()
            .chain(excused)
            .chain(self.drift_note())
            .collect()
    }

    /// If a limit is met only by its leeway.
    fn leeway_note(&self, limit: &Limit) -> Option<String> {
        let largest = limit.largest(&self.errors);
        (largest > limit.tolerance - limit.leeway).then(|| {
            format!(
                "The {} error{} is {largest:.1e} {}. It passes, because it could be caused by {}.",
                limit.kind.name().replace('_', " "),
                self.place(),
                limit.quantity.unit(),
                self.reference.excused(self.profile)
            )
        })
    }

    /// Restarts forgive a drift that a correct scheme has too, however much it adds up to.
    fn drift_note(&self) -> Option<String> {
        let free = self.experiment.conserves_energy() && self.obeyed.last_free_sample().is_none();
        self.restarts.as_ref().filter(|_| free)?;
        let joules = Sizes::peak(&self.errors)[Quantity::Energy];
        let share = joules / self.reference.energy_scale()?;
        (share > NOTABLE_DRIFT).then(|| {
            format!(
                "Past the horizon{}, the energy drifts by {joules:.1e} J, which is {:.0}% of the \
                 largest kinetic energy. Each stretch is as accurate as a textbook integrator, but \
                 a run this long needs a finer step or a better integrator.",
                self.place(),
                100.0 * share
            )
        })
    }
}
