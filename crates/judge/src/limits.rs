//! The tolerances of a trajectory, each with its reason.

use model::Motion;
use results::record::CheckKind;

use crate::ReferenceMotion;
use crate::allowance::Profile;
use crate::distance::{Quantity, Sizes};
use crate::error_bound::{MARGIN, WIDEST_SHARE};

/// The most that one quantity may differ from the truth, from the start to a sample.
#[derive(Debug, Clone)]
pub(crate) struct Limit {
    pub(crate) kind: CheckKind,
    pub(crate) quantity: Quantity,
    /// In the quantity's unit.
    pub(crate) tolerance: f64,
    /// The part of it that is for differences that do not matter.
    pub(crate) leeway: f64,
    /// What errors are shown as a share of, if they are.
    pub(crate) relative_to: Option<f64>,
    pub(crate) last_sample: usize,
    pub(crate) set_by_user: bool,
    pub(crate) reason: String,
}

impl Limit {
    fn new(quantity: Quantity, tolerance: f64, last_sample: usize, reason: String) -> Self {
        let (kind, leeway, relative_to, set_by_user) = (quantity.check(), 0.0, None, false);
        Self { kind, quantity, tolerance, leeway, relative_to, last_sample, set_by_user, reason }
    }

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
    /// Everything that a trajectory is held to, for an engine of this profile.
    pub(crate) fn limits(&self, profile: Profile) -> Vec<Limit> {
        let horizon = self.derived_horizon(profile);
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
                    Some(tolerance) => {
                        present.then(|| self.asked(quantity_of(motion), tolerance, profile))
                    }
                    None => moves.then(|| self.derived(quantity_of(motion), profile, horizon)),
                });
            }
        }
        limits.extend(self.energy_limits(profile, horizon));
        for limit in limits.iter_mut().filter(|it| it.last_sample < self.experiment().last_sample())
        {
            limit.reason += &format!(
                " The comparison ends at {} s, where the position tolerance would exceed {}% of the \
                 motion's range.",
                self.experiment().time_of(horizon),
                100.0 * WIDEST_SHARE
            );
        }
        if asked.position.is_none() && self.bound.still.contains(&true) {
            limits.push(self.still_limit(profile));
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

    fn energy_limits(&self, profile: Profile, horizon: usize) -> impl Iterator<Item = Limit> {
        let asked = self.experiment().scenario.tolerance;
        let relative = self.energy_scale().and_then(|scale| {
            let limit = match (asked.energy, asked.energy_joules) {
                (Some(share), _) => self.asked(Quantity::Energy, share * scale, profile),
                (None, None) => self.derived(Quantity::Energy, profile, horizon),
                (None, Some(_)) => return None,
            };
            let reason =
                format!("{} Relative to the largest kinetic energy, {scale:.3e} J.", limit.reason);
            Some(Limit { relative_to: Some(scale), reason, ..limit })
        });
        let absolute = asked.energy_joules.map(|joules| Limit {
            kind: CheckKind::EnergyJoules,
            ..self.asked(Quantity::Energy, joules, profile)
        });
        relative.into_iter().chain(absolute)
    }

    fn asked(&self, quantity: Quantity, tolerance: f64, profile: Profile) -> Limit {
        let last_sample = self.experiment().last_sample();
        let mut reason = "Set under [tolerance], for the whole duration.".to_owned();
        if !self.name.is_empty() {
            reason += &format!(" {}.", self.experiment().scenario.description);
        }
        let mut limit =
            Limit { set_by_user: true, ..Limit::new(quantity, tolerance, last_sample, reason) };
        if let Some(widening) = self.widening {
            let most = (widening - 1.0) * tolerance;
            limit.tolerance += self.round_off(quantity, last_sample, profile).min(most);
            self.add_leeway(&mut limit, profile, most);
        }
        limit
    }

    /// From the start to a sample inside the horizon.
    pub(crate) fn derived(&self, quantity: Quantity, profile: Profile, last: usize) -> Limit {
        let (textbook, scheme) = self.bound.worst(quantity, last);
        let floor =
            self.round_off(quantity, last, profile) + MARGIN * self.truth.own_error(quantity, last);
        let source = match scheme {
            Some(scheme) => format!("that of {scheme}"),
            None if textbook > 0.0 => "that of a velocity which is half a step late".into(),
            None => "as all are exact here".into(),
        };
        let unit = quantity.unit();
        let reason = format!(
            "{MARGIN} times the largest error of any textbook integrator on the exact model at this step \
             ({textbook:.3e} {unit}, {source}), plus {floor:.1e} {unit} for round-off and the \
             reference's own error."
        );
        let mut limit = Limit::new(quantity, MARGIN * textbook + floor, last, reason);
        self.add_leeway(&mut limit, profile, f64::INFINITY);
        limit
    }

    fn still_limit(&self, profile: Profile) -> Limit {
        let last = self.still_horizon(profile);
        let tolerance = self.round_off(Quantity::Still, last, profile)
            + self.truth.own_error(Quantity::Still, self.bound.horizon);
        let reason = "A coordinate that stays still in truth is held to round-off and the \
                      reference's own error.";
        let mut limit = Limit::new(Quantity::Still, tolerance, last, reason.into());
        self.add_leeway(&mut limit, profile, f64::INFINITY);
        limit
    }

    fn add_leeway(&self, limit: &mut Limit, profile: Profile, most: f64) {
        limit.leeway = self.leeway(limit.quantity, limit.last_sample, profile).min(most);
        if limit.leeway > 0.0 {
            let (leeway, unit) = (limit.leeway, limit.quantity.unit());
            limit.tolerance += leeway;
            limit.reason +=
                &format!(" Another {leeway:.1e} {unit} is for {}.", self.excused(profile));
        }
    }
}
