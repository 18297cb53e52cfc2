//! An engine's motion beside the truth: its checks, metrics and table.

use std::collections::BTreeMap;

use backend::Precision;
use model::States;
use results::record::{Check, CheckKind};
use results::{Problem, Table, Trace};

use crate::allowance::Profile;
use crate::distance::{self, Quantity, Sizes};
use crate::limits::Limit;
use crate::obedience::Obeyed;
use crate::restarts::Restarts;
use crate::truth::ROUND_OFF_SPREAD;
use crate::{Experiment, ReferenceMotion};

/// How many positions a baseline keeps of a motion.
const BASELINE_SAMPLES: usize = 3;

/// Up to the horizon, a difference in a double's last bit grows by less than this.
const LARGEST_AMPLIFICATION: f64 = 1e4;

/// What an engine did in one motion.
pub struct EngineMotion<'a> {
    /// What the engine was asked to do.
    pub(crate) experiment: &'a Experiment,
    /// What it is held to: that, or the same with the declared efforts in force.
    pub(crate) reference: &'a ReferenceMotion,
    pub(crate) profile: Profile,
    pub(crate) states: States,
    /// At each sample.
    pub(crate) errors: Vec<Sizes>,
    pub(crate) limits: Vec<Limit>,
    /// The last sample at which positions are compared with the truth.
    pub(crate) horizon: usize,
    pub(crate) obeyed: Obeyed,
    pub(crate) restarts: Option<Restarts>,
}

impl ReferenceMotion {
    /// Holds a trajectory to this motion. It has a state for each row of [`Self::table`], and
    /// one that ends early fails.
    ///
    /// # Panics
    /// If the states are those of another robot.
    pub fn compare(&self, states: States, precision: Precision) -> EngineMotion<'_> {
        self.hold(states, Profile { precision, stock: false })
    }

    pub(crate) fn hold(&self, states: States, profile: Profile) -> EngineMotion<'_> {
        let motion = EngineMotion::new(self.experiment(), self, states, profile, Obeyed::default());
        if motion.passed() { motion } else { motion.as_obeying_limits().unwrap_or(motion) }
    }
}

impl<'a> EngineMotion<'a> {
    pub(crate) fn new(
        experiment: &'a Experiment,
        reference: &'a ReferenceMotion,
        states: States,
        profile: Profile,
        obeyed: Obeyed,
    ) -> Self {
        let (errors, mut limits) = (reference.errors(&states), reference.limits(profile));
        let mut horizon = match experiment.scenario.tolerance.position {
            Some(_) => experiment.last_sample(),
            None => reference.derived_horizon(profile),
        };
        if let Some(last) = obeyed.last_free_sample() {
            horizon = horizon.min(last);
            limits.iter_mut().for_each(|limit| limit.last_sample = limit.last_sample.min(last));
            limits.retain(|_| last > 0);
        }
        let restarts = None;
        let mut motion = Self {
            experiment,
            reference,
            profile,
            states,
            errors,
            limits,
            horizon,
            obeyed,
            restarts,
        };
        if motion.passed() {
            motion.restarts = Restarts::of(&motion);
        }
        motion
    }

    /// The sample at which the state stopped being finite.
    pub(crate) fn diverged_at(&self) -> Option<usize> {
        (self.errors.last() == Some(&Sizes::INFINITE)).then(|| self.errors.len() - 1)
    }

    /// Whether the engine stood quite still from one sample to the next, while the truth moved.
    pub(crate) fn froze(&self) -> bool {
        let truth = &self.reference.truth;
        let stands = |states: &States, sample: usize| {
            let (before, after) = (states.row(sample - 1), states.row(sample));
            distance::between(truth.experiment.mechanism(), before, after).position()
                <= f64::EPSILON
        };
        (1..self.states.len())
            .any(|sample| stands(&self.states, sample) && !stands(&truth.solution.states, sample))
    }

    /// The first sample at which a limit is broken beyond the reference's doubt.
    pub(crate) fn first_breach(&self, limit: &Limit) -> Option<usize> {
        self.errors.iter().take(limit.last_sample + 1).enumerate().position(|(sample, errors)| {
            let doubt = self.reference.truth.own_error(limit.quantity, sample);
            errors[limit.quantity] > limit.tolerance + if limit.set_by_user { doubt } else { 0.0 }
        })
    }

    /// Why the motion decides nothing, if it does not.
    pub(crate) fn undecidable(&self) -> Option<Problem> {
        let problem =
            |message, fix: &str| Problem { message, fix: fix.into(), ..Problem::default() };
        if self.obeyed.last_free_sample() == Some(0) {
            let message = "nothing can be compared: from its first step the engine holds a joint \
                           to its declared speed limit, which the reference leaves out";
            return Some(problem(
                message.into(),
                "start more slowly, or raise the limit in the file",
            ));
        }
        if self.limits.iter().any(|limit| self.first_breach(limit).is_some()) {
            return None;
        }
        self.limits.iter().filter(|limit| limit.set_by_user).find_map(|limit| {
            let doubt = self.reference.truth.own_error(limit.quantity, limit.last_sample);
            let (name, unit) = (&limit.kind, limit.quantity.unit());
            (limit.largest(&self.errors) + doubt > limit.tolerance).then(|| {
                let message = format!(
                    "the reference cannot decide the {name} tolerance of {:.1e} {unit}: its own \
                     error may reach {doubt:.1e} {unit}",
                    limit.tolerance
                );
                problem(
                    message,
                    "widen the tolerance, or shorten the duration if the motion is chaotic",
                )
            })
        })
    }

    /// Each error beside its tolerance.
    pub fn checks(&self) -> Vec<Check> {
        let check = |kind, reason: &str, sample| {
            let mut check = Check::new(kind);
            check.motion = Some(self.reference.name.clone()).filter(|name| !name.is_empty());
            check.horizon = Some(self.reference.experiment().time_of(sample));
            check.reason = reason.into();
            check
        };
        let within = |limit: &Limit| {
            let largest = limit.largest(&self.errors);
            let measured = limit.last_sample > 0 && largest.is_finite();
            let mut check = check(limit.kind.clone(), &limit.reason, limit.last_sample);
            check.passed = measured && largest <= limit.tolerance;
            check.value = measured.then(|| limit.shown(largest)).filter(|value| value.is_finite());
            (check.tolerance, check.column) = (limit.shown(limit.tolerance), Some(limit.column()));
            check.unit =
                if limit.relative_to.is_some() { "" } else { limit.quantity.unit() }.into();
            check
        };
        let reason = "Every state must be a finite number, past the horizon too.";
        let finite = self.diverged_at().map(|sample| check(CheckKind::Finite, reason, sample));
        let bounded = self.bounded(check(CheckKind::Bounded, "", self.experiment.last_sample()));
        let restarted = self.restarts.iter().map(|restarts| {
            restarts.measured(check(CheckKind::Restarted, &restarts.reason, restarts.last_sample))
        });
        self.limits.iter().map(within).chain(restarted).chain(bounded).chain(finite).collect()
    }

    /// Such as `` in the `driven` motion``. Empty for a scenario's only motion.
    pub(crate) fn place(&self) -> String {
        match self.reference.name.as_str() {
            "" => String::new(),
            name => format!(" in the `{name}` motion"),
        }
    }

    /// Whether every check passes.
    pub fn passed(&self) -> bool {
        self.checks().iter().all(|check| check.passed)
    }

    /// The largest errors up to the horizon. One that is not finite is left out.
    pub(crate) fn metrics(&self) -> BTreeMap<&'static str, f64> {
        let horizon = self.horizon;
        let Some(errors) = self.errors.get(..=horizon).filter(|_| horizon > 0) else {
            return BTreeMap::new();
        };
        let peak = Sizes::peak(errors);
        let energy = self.limits.iter().find(|limit| limit.quantity == Quantity::Energy);
        let joules = energy.map_or(peak[Quantity::Energy], |limit| limit.largest(&self.errors));
        let mut metrics = BTreeMap::from([
            ("position_error", peak.position()),
            ("velocity_error", peak.velocity()),
            ("energy_joules_error", joules),
        ]);
        metrics.extend(self.reference.energy_scale().map(|scale| ("energy_error", joules / scale)));
        metrics.extend(self.free_base_metrics());
        metrics.retain(|_, value| value.is_finite());
        metrics
    }

    /// A lone free body cannot be chaotic, so its figures cover the whole duration, as the
    /// published ones do. Momenta are relative to the largest that the truth has.
    fn free_base_metrics(&self) -> Vec<(&'static str, f64)> {
        let experiment = self.reference.experiment();
        if experiment.setting().initial.base.is_none() || !experiment.system.is_open_loop() {
            return Vec::new();
        }
        let alone = experiment.mechanism().joints().is_empty();
        let last = if alone { experiment.last_sample() } else { self.horizon };
        let mut dynamics = experiment.dynamics();
        let mut state = experiment.setting().initial.clone();
        let mut vectors = |row| {
            state.set_from_row(row);
            let momentum = dynamics.momentum(&state);
            [state.base.unwrap_or_default().position, momentum.linear, momentum.angular]
        };
        let (mut errors, mut sizes) = ([0.0_f64; 3], [0.0_f64; 3]);
        let rows = self.states.rows().zip(self.reference.truth.solution.states.rows());
        for (row, true_row) in rows.take(last + 1) {
            for (index, (got, want)) in vectors(row).iter().zip(vectors(true_row)).enumerate() {
                errors[index] = errors[index].max((got - want).norm());
                sizes[index] = sizes[index].max(want.norm());
            }
        }
        // A momentum that is zero but for round-off is no measure of an error.
        let negligible = f64::EPSILON.sqrt() * self.reference.truth.scale[Quantity::Energy];
        let relative = |index: usize| {
            if sizes[index] > negligible { errors[index] / sizes[index] } else { f64::NAN }
        };
        vec![
            ("base_position_error", errors[0]),
            ("linear_momentum_error", relative(1)),
            ("angular_momentum_error", relative(2)),
        ]
    }

    pub(crate) fn table(&self) -> Table {
        let experiment = self.experiment;
        let (mut tabulate, errors) =
            (experiment.tabulator(), self.limits.iter().map(Limit::column));
        let mut table = Table::new(experiment.columns().into_iter().chain(errors));
        let mut row = Vec::new();
        for (sample, (state, errors)) in self.states.rows().zip(&self.errors).enumerate() {
            tabulate(experiment.time_of(sample), state, &mut row);
            row.extend(self.limits.iter().map(|limit| limit.shown(errors[limit.quantity])));
            table.push(&row);
        }
        table
    }

    /// Samples come from inside the derived horizon, where chaos has not yet grown round-off, and
    /// from before the engine leaves the motion altogether.
    pub(crate) fn trace(&self, table: &Table) -> Trace {
        let ReferenceMotion { truth, bound, name, .. } = self.reference;
        let horizon = bound.horizon.max(1);
        let lost = |errors: &Sizes| errors.position() > 4.0 * truth.scale.position();
        let kept = self.errors.iter().position(lost).unwrap_or(self.errors.len());
        let sample = |part: usize| (part * horizon).div_ceil(BASELINE_SAMPLES);
        let mut samples: Vec<usize> = (1..=BASELINE_SAMPLES).map(sample).collect();
        samples.dedup();
        let coordinates = truth.experiment.system.coordinates();
        let row_of = |sample: usize| {
            let names = coordinates.iter().map(|coordinate| coordinate.position.as_str());
            let value = |name| table.column(name).and_then(|mut column| column.nth(sample));
            std::iter::once("time").chain(names).map(value).collect::<Option<Vec<f64>>>()
        };
        let amplified = LARGEST_AMPLIFICATION * truth.likely_round_off(horizon, Precision::F64);
        let own = ROUND_OFF_SPREAD * truth.likely_round_off(horizon, self.profile.precision);
        Trace {
            motion: name.clone(),
            table: String::new(),
            samples: samples.into_iter().filter(|&at| at < kept).filter_map(row_of).collect(),
            sample_noise: amplified.max(own),
        }
    }
}
