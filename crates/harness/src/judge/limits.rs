//! The tolerances of a trajectory, each with its reason.

use backend::Precision;
use model::Motion;

use super::Standard;
use super::distance::{Quantity, Sizes};
use super::trajectory::ROUND_OFF_SPREAD;
use super::yardstick::{MARGIN, WIDEST_SHARE};

/// The most that one quantity may differ from the truth, from the start to a sample.
#[derive(Debug, Clone)]
pub(crate) struct Limit {
    pub(crate) name: &'static str,
    pub(crate) quantity: Quantity,
    /// In the quantity's unit.
    pub(crate) tolerance: f64,
    /// What errors are shown as a share of, if they are.
    pub(crate) relative_to: Option<f64>,
    pub(crate) last_sample: usize,
    pub(crate) set_by_user: bool,
    pub(crate) reason: String,
}

impl Limit {
    /// The largest error that this limit covers. A motion that ends early is infinitely far.
    pub(crate) fn largest(&self, errors: &[Sizes]) -> f64 {
        let covered = errors.get(..=self.last_sample);
        covered.map_or(f64::INFINITY, |errors| Sizes::peak(errors)[self.quantity])
    }

    /// An error in the unit that the report shows.
    pub(crate) fn shown(&self, error: f64) -> f64 {
        error / self.relative_to.unwrap_or(1.0)
    }

    /// The table's column for this error.
    pub(crate) fn column(&self) -> String {
        format!("{}_error", self.name)
    }
}

impl Standard {
    /// Everything that a trajectory is held to, for an engine of this precision.
    pub(crate) fn limits(&self, precision: Precision) -> Vec<Limit> {
        let asked = self.experiment().scenario.tolerance;
        let mut limits = Vec::new();
        for (asked, quantity_of) in [
            (asked.position, Quantity::position as fn(Motion) -> Quantity),
            (asked.velocity, Quantity::velocity),
        ] {
            for motion in [Motion::Turn, Motion::Slide] {
                let present = self.truth.freedoms.iter().any(|freedom| freedom.motion == motion);
                let moves = self.yardstick.range[Quantity::position(motion)] > 0.0;
                limits.extend(match asked {
                    Some(tolerance) => present.then(|| self.asked(quantity_of(motion), tolerance)),
                    None => moves.then(|| self.derived(quantity_of(motion), precision)),
                });
            }
        }
        limits.extend(self.energy_limits(precision));
        if asked.position.is_none() && self.yardstick.still.contains(&true) {
            limits.push(self.still_limit(precision));
        }
        if asked.position.is_some() {
            // The user's own limit stands in for those that the step is too coarse to derive.
            limits.retain(|limit| limit.last_sample > 0);
        }
        limits
    }

    /// The last sample at which positions are compared.
    pub(crate) fn horizon(&self) -> usize {
        match self.experiment().scenario.tolerance.position {
            Some(_) => self.experiment().last_sample(),
            None => self.yardstick.horizon,
        }
    }

    /// What energy errors are a share of, in J: the largest kinetic energy, if anything moves.
    pub(crate) fn energy_scale(&self) -> Option<f64> {
        let kinetic = self.truth.peak_kinetic_energy;
        (self.yardstick.range.position() > 0.0 && kinetic > 0.0).then_some(kinetic)
    }

    fn energy_limits(&self, precision: Precision) -> impl Iterator<Item = Limit> {
        let asked = self.experiment().scenario.tolerance;
        let relative = self.energy_scale().and_then(|scale| {
            let limit = match (asked.energy, asked.energy_joules) {
                (Some(share), _) => self.asked(Quantity::Energy, share * scale),
                (None, None) => self.derived(Quantity::Energy, precision),
                (None, Some(_)) => return None,
            };
            let reason =
                format!("{} Relative to the largest kinetic energy, {scale:.3e} J.", limit.reason);
            Some(Limit { relative_to: Some(scale), reason, ..limit })
        });
        let absolute = asked
            .energy_joules
            .map(|joules| Limit { name: "energy_joules", ..self.asked(Quantity::Energy, joules) });
        relative.into_iter().chain(absolute)
    }

    fn asked(&self, quantity: Quantity, tolerance: f64) -> Limit {
        let mut reason = "Set under [tolerance], for the whole duration.".to_owned();
        if !self.name.is_empty() {
            reason += &format!(" {}.", self.experiment().scenario.description);
        }
        Limit {
            name: quantity.name(),
            quantity,
            tolerance,
            relative_to: None,
            last_sample: self.experiment().last_sample(),
            set_by_user: true,
            reason,
        }
    }

    fn derived(&self, quantity: Quantity, precision: Precision) -> Limit {
        let horizon = self.yardstick.horizon;
        let textbook = self.yardstick.errors[quantity];
        let floor = self.floor(quantity, horizon, precision);
        let unit = quantity.unit();
        let mut reason = format!(
            "{MARGIN} times the largest error of textbook semi-implicit Euler on the exact model \
             at this step ({textbook:.3e} {unit}), plus {floor:.1e} {unit} for round-off and the \
             reference's own error."
        );
        if horizon < self.experiment().last_sample() {
            reason += &format!(
                " The comparison ends at {} s, where the position tolerance would pass {}% of the \
                 motion's range.",
                self.experiment().time_of(horizon),
                100.0 * WIDEST_SHARE
            );
        }
        Limit {
            last_sample: horizon,
            set_by_user: false,
            reason,
            ..self.asked(quantity, MARGIN * textbook + floor)
        }
    }

    fn still_limit(&self, precision: Precision) -> Limit {
        let horizon = self.yardstick.horizon;
        let round_off = self.round_off(Quantity::Still, self.experiment().last_sample(), precision);
        Limit {
            set_by_user: false,
            reason: "A coordinate that stays still in truth is held to round-off, and the \
                     reference's own error, throughout."
                .into(),
            ..self
                .asked(Quantity::Still, round_off + self.truth.own_error(Quantity::Still, horizon))
        }
    }

    fn floor(&self, quantity: Quantity, sample: usize, precision: Precision) -> f64 {
        self.round_off(quantity, sample, precision)
            + MARGIN * self.truth.own_error(quantity, sample)
    }

    /// Of the state in every step, and of the geometry that keeps a still hinge in balance.
    fn round_off(&self, quantity: Quantity, sample: usize, precision: Precision) -> f64 {
        let time = self.experiment().time_of(sample);
        let acceleration = ROUND_OFF_SPREAD * precision.epsilon() * self.yardstick.imbalance;
        let of_geometry = match quantity {
            Quantity::Angle | Quantity::Still => 0.5 * acceleration * time * time,
            Quantity::AngularVelocity => acceleration * time,
            Quantity::Length | Quantity::LinearVelocity | Quantity::Energy => 0.0,
        };
        self.truth.round_off(quantity, sample, precision) + of_geometry
    }
}
