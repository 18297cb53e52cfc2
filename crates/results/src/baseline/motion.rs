//! Whether an engine's motion and its errors have changed by more than noise.

use super::compare::Comparison;
use super::entry::{BlessedRun, motion_key};
use super::faults::Behaviour;
use crate::record::{ChangeKind as Kind, CheckKind};
use crate::{Effect, Trace, Verdict};

/// An error has changed once it moves by this share of itself, and by more than round-off can.
pub(super) const NOISE_MARGIN: f64 = 0.02;

/// Velocities and energies feel round-off more than positions do.
const DERIVED_NOISE: f64 = 10.0;

impl Comparison<'_> {
    /// The time and both values of the sample that has moved most, if round-off cannot explain it.
    pub(super) fn largest_move(&self, old: &BlessedRun, revised: bool) -> Option<(f64, f64, f64)> {
        let mut largest: Option<(f64, f64, f64)> = None;
        // Another revision generates other motions, and has another suite.
        let is_users = |trace: &Trace| trace.motion.is_empty() && !self.scenario.is_built_in();
        for trace in self.run.traces.iter().filter(|trace| !revised || is_users(trace)) {
            let key = motion_key(trace);
            let [before, now] =
                [old, &self.new].map(|run| run.samples.get(&key).map_or(&[][..], Vec::as_slice));
            let at_its_time = |row: &Vec<f64>| now.iter().find(|now| now.first() == row.first());
            for (before, now) in before.iter().filter_map(|row| Some((row, at_its_time(row)?))) {
                for (a, b) in
                    before.iter().zip(now).filter(|(a, b)| (*a - *b).abs() > trace.sample_noise)
                {
                    if largest.is_none_or(|(_, old, new)| (a - b).abs() > (old - new).abs()) {
                        largest = Some((now[0], *a, *b));
                    }
                }
            }
        }
        largest
    }

    /// Whether the engine leaves the true motion altogether at another time. Its samples end there.
    pub(super) fn strays_otherwise(&mut self, old: &BlessedRun) -> bool {
        let mut otherwise = false;
        for (motion, before) in &old.samples {
            let now = self.new.samples.get(motion).map_or(0, Vec::len);
            if now != before.len() {
                let sooner = now < before.len() || self.options.strict;
                let effect = if sooner { Effect::Worse } else { Effect::Note };
                let what = format!("samples of `{motion}` before the engine runs away");
                self.note(effect, Kind::Motion, what, before.len(), now);
                otherwise = true;
            }
        }
        otherwise
    }

    pub(super) fn metrics(&mut self, old: &BlessedRun, motion: Behaviour, fault_has_grown: bool) {
        let noise = self.run.traces.iter().map(|trace| trace.sample_noise).fold(0.0, f64::max);
        if motion == Behaviour::Same && self.fails_beyond_its_samples() {
            return;
        }
        let mended = old.verdict == Verdict::Fail && self.run.verdict == Verdict::Pass;
        for (name, &before) in old.metrics.iter().filter(|(name, _)| name.ends_with("_error")) {
            let Some(&now) = self.new.metrics.get(name) else { continue };
            let is_position = name.ends_with("position_error");
            let margin =
                NOISE_MARGIN * before + noise * if is_position { 1.0 } else { DERIVED_NOISE };
            if (now - before).abs() > margin {
                let effect = match (self.options.strict, now > before) {
                    // One error of a wrong model can be small by chance.
                    (false, false) if fault_has_grown => Effect::Note,
                    (false, false) => Effect::Better,
                    (false, true) if mended => Effect::Note,
                    _ => Effect::Worse,
                };
                let [before, now] = [before, now].map(|error| model::spelled(error, 4));
                let unit = self.run.unit_of(name).into();
                self.note(effect, Kind::Metric, name, before, now).unit = unit;
            }
        }
    }

    /// Past the samples, a failed run may be chaotic or diverging, so its errors are no evidence.
    fn fails_beyond_its_samples(&self) -> bool {
        let failed = self.run.checks.iter().filter(|check| !check.passed);
        failed.filter(|check| check.kind != CheckKind::Still).any(|check| {
            let motion = check.motion.as_deref().unwrap_or_default();
            let trace = self.run.traces.iter().find(|trace| trace.motion == motion);
            let sampled = trace.and_then(|trace| trace.samples.last()?.first().copied());
            check.horizon.is_some_and(|horizon| horizon > sampled.unwrap_or(0.0))
        })
    }
}
