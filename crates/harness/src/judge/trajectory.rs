//! An engine's motion beside the truth: its checks, metrics and table.

use std::collections::BTreeMap;

use backend::{EngineError, Precision, Simulation};
use model::States;
use results::{Check, Table, Trace};

use super::Standard;
use super::distance::{self, Quantity, Sizes};
use super::limits::Limit;
use crate::experiment::Columns;

/// How many positions a baseline keeps of a motion.
const BASELINE_SAMPLES: usize = 3;

/// Up to the horizon, a difference in a double's last bit grows by less than this.
const LARGEST_AMPLIFICATION: f64 = 1e4;

/// How many times its likely size round-off can be, at a stretch.
pub(crate) const ROUND_OFF_SPREAD: f64 = 8.0;

/// What an engine did in one motion.
pub(crate) struct Attempt<'a> {
    pub(crate) standard: &'a Standard,
    pub(crate) precision: Precision,
    pub(crate) states: States,
    /// At each sample.
    pub(crate) errors: Vec<Sizes>,
    pub(crate) limits: Vec<Limit>,
}

impl<'a> Attempt<'a> {
    pub(crate) fn new(
        standard: &'a Standard,
        simulation: &mut dyn Simulation,
        precision: Precision,
    ) -> Result<Self, EngineError> {
        let experiment = standard.experiment();
        let states = experiment.record(simulation, experiment.last_sample(), 1)?;
        let errors = standard.errors(&states);
        Ok(Self { standard, precision, states, errors, limits: standard.limits(precision) })
    }

    /// The sample at which the state stopped being finite.
    pub(crate) fn diverged_at(&self) -> Option<usize> {
        (self.errors.last() == Some(&Sizes::INFINITE)).then(|| self.errors.len() - 1)
    }

    /// Whether the engine stood quite still from one sample to the next, while the truth moved.
    pub(crate) fn froze(&self) -> bool {
        let truth = &self.standard.truth;
        let stands = |states: &States, sample: usize| {
            distance::between(&truth.freedoms, states.row(sample - 1), states.row(sample))
                .position()
                <= f64::EPSILON
        };
        (1..self.states.len())
            .any(|sample| stands(&self.states, sample) && !stands(&truth.solution.states, sample))
    }

    /// The first sample at which a limit is broken beyond the reference's doubt.
    pub(crate) fn first_breach(&self, limit: &Limit) -> Option<usize> {
        self.errors.iter().take(limit.last_sample + 1).enumerate().position(|(sample, errors)| {
            let doubt = self.standard.truth.own_error(limit.quantity, sample);
            errors[limit.quantity] > limit.tolerance + if limit.set_by_user { doubt } else { 0.0 }
        })
    }

    /// Why the reference is too inexact to decide a limit that the user set, if it is.
    pub(crate) fn undecidable(&self) -> Option<String> {
        if self.limits.iter().any(|limit| self.first_breach(limit).is_some()) {
            return None;
        }
        self.limits.iter().filter(|limit| limit.set_by_user).find_map(|limit| {
            let doubt = self.standard.truth.own_error(limit.quantity, limit.last_sample);
            let (name, unit) = (limit.name, limit.quantity.unit());
            (limit.largest(&self.errors) + doubt > limit.tolerance).then(|| {
                format!(
                    "the reference cannot decide the {name} tolerance of {:.1e} {unit}: its own \
                     error may reach {doubt:.1e} {unit}",
                    limit.tolerance
                )
            })
        })
    }

    pub(crate) fn checks(&self) -> Vec<Check> {
        let experiment = self.standard.experiment();
        let motion = Some(self.standard.name.clone()).filter(|name| !name.is_empty());
        let within = |limit: &Limit| {
            let largest = limit.largest(&self.errors);
            let measured = limit.last_sample > 0 && largest.is_finite();
            Check {
                name: limit.name.into(),
                motion: motion.clone(),
                passed: measured && largest <= limit.tolerance,
                value: measured.then(|| limit.shown(largest)).filter(|value| value.is_finite()),
                tolerance: limit.shown(limit.tolerance),
                unit: if limit.relative_to.is_some() { "" } else { limit.quantity.unit() }.into(),
                reason: limit.reason.clone(),
                horizon: Some(experiment.time_of(limit.last_sample)),
                column: Some(limit.column()),
            }
        };
        let finite = self.diverged_at().map(|sample| Check {
            name: "finite".into(),
            motion: motion.clone(),
            reason: "Every state must be a finite number, past the horizon too.".into(),
            horizon: Some(experiment.time_of(sample)),
            ..Check::default()
        });
        self.limits.iter().map(within).chain(finite).collect()
    }

    pub(crate) fn passed(&self) -> bool {
        self.checks().iter().all(|check| check.passed)
    }

    /// The largest errors up to the horizon. One that is not finite is left out.
    pub(crate) fn metrics(&self) -> BTreeMap<&'static str, f64> {
        let horizon = self.standard.horizon();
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
        metrics.extend(self.standard.energy_scale().map(|scale| ("energy_error", joules / scale)));
        metrics.extend(self.free_base_metrics());
        metrics.retain(|_, value| value.is_finite());
        metrics
    }

    /// A lone free body cannot be chaotic, so its figures cover the whole duration, as the
    /// published ones do. Momenta are relative to the largest that the truth has.
    fn free_base_metrics(&self) -> Vec<(&'static str, f64)> {
        let experiment = self.standard.experiment();
        if experiment.initial.base.is_none() || experiment.is_boat() {
            return Vec::new();
        }
        let alone = experiment.tree.joints.is_empty();
        let last = if alone { experiment.last_sample() } else { self.standard.horizon() };
        let mut dynamics = experiment.dynamics();
        let mut state = experiment.initial.clone();
        let mut vectors = |row| {
            state.set_from_row(row);
            let momentum = dynamics.momentum(&state);
            [state.base.unwrap_or_default().position, momentum.linear, momentum.angular]
        };
        let (mut errors, mut sizes) = ([0.0_f64; 3], [0.0_f64; 3]);
        let rows = self.states.rows().zip(self.standard.truth.solution.states.rows());
        for (row, true_row) in rows.take(last + 1) {
            for (index, (got, want)) in vectors(row).iter().zip(vectors(true_row)).enumerate() {
                errors[index] = errors[index].max((got - want).norm());
                sizes[index] = sizes[index].max(want.norm());
            }
        }
        // A momentum that is zero but for round-off is no measure of an error.
        let negligible = f64::EPSILON.sqrt() * self.standard.truth.scale[Quantity::Energy];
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
        let experiment = self.standard.experiment();
        let mut columns = Columns::new(experiment);
        let mut table =
            Table::new(columns.names().into_iter().chain(self.limits.iter().map(Limit::column)));
        let mut row = Vec::new();
        for (sample, (state, errors)) in self.states.rows().zip(&self.errors).enumerate() {
            columns.fill(experiment.time_of(sample), state, &mut row);
            row.extend(self.limits.iter().map(|limit| limit.shown(errors[limit.quantity])));
            table.push(&row);
        }
        table
    }

    /// Samples come from inside the derived horizon, where chaos has not yet grown round-off, and
    /// from before the engine leaves the motion altogether.
    pub(crate) fn trace(&self, table: &Table) -> Trace {
        let Standard { truth, yardstick, name, .. } = self.standard;
        let horizon = yardstick.horizon.max(1);
        let lost = |errors: &Sizes| errors.position() > 4.0 * truth.scale.position();
        let kept = self.errors.iter().position(lost).unwrap_or(self.errors.len());
        let mut samples: Vec<usize> = (1..=BASELINE_SAMPLES)
            .map(|part| (part * horizon).div_ceil(BASELINE_SAMPLES))
            .collect();
        samples.dedup();
        let coordinates = Columns::new(&truth.experiment).coordinates();
        let row_of = |sample: usize| {
            let names = coordinates.iter().map(|coordinate| coordinate.position.as_str());
            let value = |name| table.column(name).and_then(|mut column| column.nth(sample));
            std::iter::once("time").chain(names).map(value).collect::<Option<Vec<f64>>>()
        };
        let amplified = LARGEST_AMPLIFICATION * truth.likely_round_off(horizon, Precision::F64);
        let own = ROUND_OFF_SPREAD * truth.likely_round_off(horizon, self.precision);
        Trace {
            motion: name.clone(),
            table: String::new(),
            samples: samples.into_iter().filter(|&at| at < kept).filter_map(row_of).collect(),
            sample_noise: amplified.max(own),
        }
    }
}
