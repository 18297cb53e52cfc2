//! What has become of the faults that a baseline knows: grown, mended, or only explained otherwise.

use std::cmp::Ordering;

use backend::Cause;

use super::compare::Comparison;
use super::entry::{BlessedFinding, BlessedRun, MODEL_RESIDUAL, RESTARTED_EXCESS};
use super::motion::NOISE_MARGIN;
use crate::record::{ChangeKind as Kind, Check, CheckKind};
use crate::{Effect, Verdict};

/// A finding's value has changed once it moves by this share: a fit is less sure than a measurement.
const FIT_MARGIN: f64 = 0.1;

/// The model check's states follow the order of the file's joints, and other states give the same
/// fault a residual up to three times as large. So it takes this factor to outweigh an unchanged motion.
const SPREAD_OF_PROBES: f64 = 4.0;

/// Past the horizon, chaos takes the engine through other states on each machine.
const SPREAD_OF_CHAOS: f64 = 2.0;

const SAME_MOTION: &str = "the engine moves as it did, and only the explanation has changed";

/// How an engine behaves, beside its blessed run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Behaviour {
    /// The inputs differ, or one of the two did not run.
    Unknown,
    Same,
    Changed,
}

/// Such a fault is seen in an experiment of its own, and the sampled motions need not show it.
fn is_seen_apart(cause: Cause) -> bool {
    use Cause::{Import, Nondeterminism, Sleep, SpeedCap, State};
    matches!(cause, Import | Nondeterminism | Sleep | SpeedCap | State)
}

impl Comparison<'_> {
    /// Gives whether a fault has grown. The errors of a motion can shrink meanwhile: a heavier
    /// finger moves more slowly.
    pub(super) fn faults(&mut self, old: &BlessedRun, motion: Behaviour, retuned: bool) -> bool {
        let residual = self.model_residual(old, motion);
        let residual_is_up = self.residuals(old).is_some_and(|(before, now)| now > before);
        let behaviour = if residual.is_eq() { motion } else { Behaviour::Changed };
        let unnamed =
            |finding: &&BlessedFinding| !self.new.findings.iter().any(|it| it.is(finding));
        let unnamed: Vec<&BlessedFinding> = old.findings.iter().filter(unnamed).collect();
        let mut grown = residual.is_gt() | (motion != Behaviour::Unknown && self.grows_late(old));
        for finding in &self.run.findings {
            let now = BlessedFinding::new(finding, self.run.method);
            // One that takes the place of another tells the same story in other words.
            let reworded = behaviour == Behaviour::Same
                && !(is_seen_apart(finding.cause) && unnamed.is_empty());
            let known = || old.findings.iter().filter(|known| known.is(&now));
            let alike = known().filter(|known| known.quantity == now.quantity);
            let change = match alike.max_by(|a, b| a.size().total_cmp(&b.size())) {
                // Its size cannot be compared, and the model as a whole is nearer than it was.
                None if known().next().is_some() && residual.is_lt() => continue,
                None => {
                    let effect = if reworded { Effect::Note } else { Effect::Worse };
                    self.note(effect, Kind::Finding, "finding", "none", &now)
                }
                Some(_) if behaviour == Behaviour::Unknown => continue,
                Some(known) => {
                    let effect = match now.size() / known.size() {
                        growth if growth.is_nan() || (growth - 1.0).abs() <= FIT_MARGIN => continue,
                        1.0.. if residual_is_up => Effect::Worse,
                        _ if reworded => Effect::Note,
                        1.0.. => Effect::Worse,
                        _ => Effect::Better,
                    };
                    grown |= effect == Effect::Worse;
                    let what = format!("{now}, {}", finding.quantity.as_deref().unwrap_or("size"));
                    self.note(effect, Kind::Finding, what, known.value(), now.value())
                }
            };
            let reason = if change.effect == Effect::Note { SAME_MOTION } else { &change.reason };
            (change.reason, change.line) = (format!("{}; {reason}", finding.message), finding.line);
        }
        let compared = behaviour != Behaviour::Unknown && !retuned;
        for finding in unnamed {
            if compared && self.is_mended(finding, old, behaviour, residual) {
                self.note(Effect::Better, Kind::Finding, "finding", finding, "gone");
            } else if self.run.verdict != Verdict::Unsupported {
                let change =
                    self.note(Effect::Note, Kind::Finding, "finding", finding, "not named again");
                let reason =
                    if behaviour == Behaviour::Same { SAME_MOTION } else { &change.reason };
                change.reason = format!("it may still be there; {reason}");
            }
        }
        grown
    }

    /// Not finding a cause again is no evidence. It must have been looked for, and what is left
    /// must be explained without it.
    fn is_mended(
        &self,
        finding: &BlessedFinding,
        old: &BlessedRun,
        behaviour: Behaviour,
        residual: Ordering,
    ) -> bool {
        if self.run.verdict == Verdict::Pass {
            // A run that passes is not diagnosed, and may never be slow or fast enough for these.
            return old.findings.len() == 1
                || !matches!(finding.cause, Cause::Sleep | Cause::SpeedCap);
        }
        let explained = self.new.findings.iter().all(|left| {
            left.cause != Cause::Unexplained && old.findings.iter().any(|known| known.is(left))
        });
        let shows = match finding.cause {
            Cause::Import => self.failed(CheckKind::Import).is_none(),
            Cause::Nondeterminism => self.failed(CheckKind::Reproducibility).is_none(),
            _ if behaviour == Behaviour::Same => false,
            cause if is_seen_apart(cause) => true,
            _ => residual.is_lt() || self.failed(CheckKind::Model).is_none(),
        };
        explained && shows
    }

    /// Whether a fault has grown that shows only past the samples.
    fn grows_late(&mut self, old: &BlessedRun) -> bool {
        let excesses = [old, &self.new].map(|run| run.metrics.get(RESTARTED_EXCESS).copied());
        let [Some(before), Some(now)] = excesses else { return false };
        let effect = match now / before {
            growth if growth > SPREAD_OF_CHAOS => Effect::Worse,
            growth if growth > SPREAD_OF_CHAOS.recip() => return false,
            _ if self.options.strict => Effect::Worse,
            _ => Effect::Better,
        };
        self.note(effect, Kind::Metric, RESTARTED_EXCESS, before, now);
        now > before
    }

    fn failed(&self, kind: CheckKind) -> Option<&Check> {
        self.run.checks.iter().find(|check| check.kind == kind && !check.passed)
    }

    /// The blessed value of a failed model check and today's, if they differ by more than noise.
    /// It measures a fault without naming it.
    fn residuals(&self, old: &BlessedRun) -> Option<(f64, f64)> {
        let before = *old.metrics.get(MODEL_RESIDUAL)?;
        let check = self.run.checks.iter().find(|check| check.kind == CheckKind::Model)?;
        let now = check.value.unwrap_or(f64::INFINITY);
        let round_off = if check.passed { 0.0 } else { check.tolerance };
        ((now - before).abs() > NOISE_MARGIN * before + round_off).then_some((before, now))
    }

    fn model_residual(&mut self, old: &BlessedRun, motion: Behaviour) -> Ordering {
        let telling = |&(before, now): &(f64, f64)| match motion {
            Behaviour::Unknown => false,
            Behaviour::Same => now.max(before) > SPREAD_OF_PROBES * now.min(before),
            Behaviour::Changed => true,
        };
        let Some((before, now)) = self.residuals(old).filter(telling) else {
            return Ordering::Equal;
        };
        // A wider tolerance can let a residual pass that has grown.
        if now > before || self.failed(CheckKind::Model).is_some() {
            let worse = now > before || self.options.strict;
            let effect = if worse { Effect::Worse } else { Effect::Better };
            let [before, now] = [before, now].map(|residual| model::spelled(residual, 4));
            self.note(effect, Kind::Metric, MODEL_RESIDUAL, before, now);
        }
        now.total_cmp(&before)
    }
}
