//! The tolerances of a trajectory, each with its reason.

use backend::Precision;
use model::Motion;
use results::record::CheckKind;

use crate::ReferenceMotion;
use crate::distance::{Quantity, Sizes};
use crate::error_bound::{MARGIN, WIDEST_SHARE};
use crate::truth::ROUND_OFF_SPREAD;

/// The most that one quantity may differ from the truth, from the start to a sample.
#[derive(Debug, Clone)]
pub(crate) struct Limit {
    pub(crate) kind: CheckKind,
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
        format!("{}_error", self.kind)
    }
}

impl ReferenceMotion {
    /// Everything that a trajectory is held to, for an engine of this precision.
    pub(crate) fn limits(&self, precision: Precision) -> Vec<Limit> {
        let asked = self.experiment().scenario.tolerance;
        let mut limits = Vec::new();
        for (asked, quantity_of) in [
            (asked.position, Quantity::position as fn(Motion) -> Quantity),
            (asked.velocity, Quantity::velocity),
        ] {
            for motion in [Motion::Turn, Motion::Slide] {
                let present = self.experiment().mechanism().motions().any(|own| own == motion);
                let moves = self.bound.range[Quantity::position(motion)] > 0.0;
                limits.extend(match asked {
                    Some(tolerance) => present.then(|| self.asked(quantity_of(motion), tolerance)),
                    None => moves.then(|| self.derived(quantity_of(motion), precision)),
                });
            }
        }
        limits.extend(self.energy_limits(precision));
        if asked.position.is_none() && self.bound.still.contains(&true) {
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
            None => self.bound.horizon,
        }
    }

    /// What energy errors are a share of, in J: the largest kinetic energy, if anything moves.
    pub(crate) fn energy_scale(&self) -> Option<f64> {
        let kinetic = self.truth.peak_kinetic_energy;
        (self.bound.range.position() > 0.0 && kinetic > 0.0).then_some(kinetic)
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
        let absolute = asked.energy_joules.map(|joules| Limit {
            kind: CheckKind::EnergyJoules,
            ..self.asked(Quantity::Energy, joules)
        });
        relative.into_iter().chain(absolute)
    }

    fn asked(&self, quantity: Quantity, tolerance: f64) -> Limit {
        let mut reason = "Set under [tolerance], for the whole duration.".to_owned();
        if !self.name.is_empty() {
            reason += &format!(" {}.", self.experiment().scenario.description);
        }
        Limit {
            kind: quantity.check(),
            quantity,
            tolerance,
            relative_to: None,
            last_sample: self.experiment().last_sample(),
            set_by_user: true,
            reason,
        }
    }

    fn derived(&self, quantity: Quantity, precision: Precision) -> Limit {
        let horizon = self.bound.horizon;
        let textbook = self.bound.errors[quantity];
        let floor = self.round_off(quantity, horizon, precision)
            + MARGIN * self.truth.own_error(quantity, horizon);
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
        let tolerance = MARGIN * textbook + floor;
        Limit {
            last_sample: horizon,
            set_by_user: false,
            reason,
            ..self.asked(quantity, tolerance)
        }
    }

    fn still_limit(&self, precision: Precision) -> Limit {
        let horizon = self.bound.horizon;
        let round_off = self.round_off(Quantity::Still, self.experiment().last_sample(), precision);
        let tolerance = round_off + self.truth.own_error(Quantity::Still, horizon);
        let reason = "A coordinate that stays still in truth is held to round-off, and the \
                     reference's own error, throughout.";
        Limit {
            set_by_user: false,
            reason: reason.into(),
            ..self.asked(Quantity::Still, tolerance)
        }
    }

    /// Of the state in every step, and of the geometry that keeps a still hinge in balance.
    fn round_off(&self, quantity: Quantity, sample: usize, precision: Precision) -> f64 {
        let time = self.experiment().time_of(sample);
        let acceleration = ROUND_OFF_SPREAD * precision.epsilon() * self.bound.imbalance;
        let of_geometry = match quantity {
            Quantity::Angle | Quantity::Still => 0.5 * acceleration * time * time,
            Quantity::AngularVelocity => acceleration * time,
            Quantity::Length | Quantity::LinearVelocity | Quantity::Energy => 0.0,
        };
        self.truth.round_off(quantity, sample, precision) + of_geometry
    }
}
