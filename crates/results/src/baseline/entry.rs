//! What a baseline keeps of a scenario and of a run.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use backend::{Cause, Precision};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::inputs::Inputs;
use super::{identity, rounded};
use crate::record::{
    Check, CheckKind, Constraint, Enforcement, Finding, MotionRecord, Run, ScenarioRecord,
};
use crate::run::{first_method, is_first_method};
use crate::{Trace, Unit, Verdict};

/// Among the metrics, the value of a model check that failed. That of one which passed is round-off.
pub(super) const MODEL_RESIDUAL: &str = "model_residual";

/// Among the metrics, how many times its tolerance the worst failed check past the horizon is.
pub(super) const RESTARTED_EXCESS: &str = "restarted_excess";

/// Runs of earlier revisions are stored as those revisions stored them.
fn keeps_sizes(method: u32) -> bool {
    method >= 3
}

fn is_double(precision: &Precision) -> bool {
    *precision == Precision::F64
}

/// A scenario with the runs that were blessed on these inputs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct BlessedScenario {
    pub(super) name: String,
    /// The folder or suite that it came with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) collection: Option<String>,
    /// The fingerprint: every number that the physics depends on. Most are left out where they are zero.
    pub(super) inputs: Inputs,
    /// By engine.
    pub(super) runs: Vec<BlessedRun>,
}

/// An accepted run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct BlessedRun {
    /// With its options sorted, and without `python` and `timeout`.
    pub(super) engine: String,
    pub(super) engine_version: String,
    /// The revision of the harness's method. Absent means 1. It needs format 2.
    #[serde(default = "first_method", skip_serializing_if = "is_first_method")]
    pub(super) method: u32,
    /// What the engine computes in. Absent means double, or a revision before 3. It needs format 3.
    #[serde(default, skip_serializing_if = "is_double")]
    pub(super) precision: Precision,
    pub(super) verdict: Verdict,
    /// Whether the engine could not be given the model check. It needs format 4.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) model_unchecked: bool,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(super) failed_checks: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) findings: Vec<BlessedFinding>,
    /// What the engine honours of the robot's file. It needs format 2.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(with = "BTreeMap<String, Enforcement>")]
    pub(super) honours: BTreeMap<Constraint, Enforcement>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) metrics: BTreeMap<String, f64>,
    /// For each motion, rows of a time and then the positions in the order of their names.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) samples: BTreeMap<String, Vec<Vec<f64>>>,
}

/// An accepted finding.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct BlessedFinding {
    pub(super) cause: Cause,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    joint: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    link: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    observed: Option<f64>,
    /// What was observed, with its unit. It needs format 3.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) quantity: Option<String>,
    /// How far that is from what the file declares. It needs format 3.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    off_by: Option<f64>,
}

impl BlessedFinding {
    pub(super) fn new(finding: &Finding, method: u32) -> Self {
        let quantity = finding.quantity.clone().filter(|_| keeps_sizes(method));
        let values = finding.observed.zip(finding.declared).filter(|_| quantity.is_some());
        Self {
            cause: finding.cause,
            joint: finding.joint.clone(),
            link: finding.link.clone(),
            observed: finding.observed.map(|observed| rounded(observed, 4)),
            off_by: values.map(|(observed, declared)| rounded(observed - declared, 4)),
            quantity,
        }
    }

    fn key(&self) -> (Cause, &Option<String>, &Option<String>) {
        (self.cause, &self.joint, &self.link)
    }

    /// Whether the two are the same fault, of whatever size.
    pub(super) fn is(&self, other: &Self) -> bool {
        self.key() == other.key()
    }

    /// Larger for a worse fault, and NaN for one without a value. A cap is worse the lower it is.
    pub(super) fn size(&self) -> f64 {
        let observed = self.observed.filter(|_| self.quantity.is_some()).unwrap_or(f64::NAN).abs();
        match (self.off_by, self.cause) {
            (Some(off_by), _) => off_by.abs(),
            (None, Cause::SpeedCap | Cause::Effort) => observed.recip(),
            (None, _) => observed,
        }
    }

    /// Such as `0.0808 (off by 0.0008)`.
    pub(super) fn value(&self) -> String {
        let off_by = self.off_by.map(|off_by| format!(" (off by {off_by:?})")).unwrap_or_default();
        format!("{:?}{off_by}", self.observed.unwrap_or_default())
    }
}

impl fmt::Display for BlessedFinding {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.joint, &self.link) {
            (Some(joint), _) => write!(out, "{} on joint `{joint}`", self.cause),
            (None, Some(link)) => write!(out, "{} on link `{link}`", self.cause),
            (None, None) => write!(out, "{}", self.cause),
        }
    }
}

impl BlessedRun {
    pub(super) fn new(run: &Run, scenario: &ScenarioRecord) -> Self {
        let mut findings: Vec<_> =
            run.findings.iter().map(|finding| BlessedFinding::new(finding, run.method)).collect();
        findings.sort_by(|a, b| a.key().cmp(&b.key()));
        let samples = run.traces.iter().filter_map(|trace| {
            let motion = scenario.motions.iter().find(|motion| motion.name == trace.motion)?;
            Some((motion_key(trace), samples(trace, motion)))
        });
        Self {
            engine: identity(&run.engine),
            engine_version: run.engine_version.clone(),
            method: run.method,
            precision: if keeps_sizes(run.method) { run.precision } else { Precision::F64 },
            verdict: run.verdict,
            model_unchecked: !run.not_done.is_empty()
                && run.checks.iter().all(|check| check.kind != CheckKind::Model),
            failed_checks: run.checks.iter().filter(|check| !check.passed).map(check_key).collect(),
            findings,
            honours: run.honours.iter().map(|(key, it)| (key.clone(), it.status)).collect(),
            metrics: errors(run)
                .chain(sizes_of_faults(run))
                .map(|(name, value)| (name.into(), rounded(value, 4)))
                .collect(),
            samples: samples.collect(),
        }
    }

    /// The oldest format of a baseline that can hold it.
    pub(super) fn oldest_format(&self) -> u32 {
        if self.model_unchecked {
            4
        } else if !is_double(&self.precision)
            || self.findings.iter().any(|finding| finding.quantity.is_some())
        {
            3
        } else if is_first_method(&self.method) && self.honours.is_empty() {
            1
        } else {
            2
        }
    }
}

/// The errors, but for the energy's in joules, which says what its relative one does.
fn errors(run: &Run) -> impl Iterator<Item = (&str, f64)> {
    let metrics = run.metrics.iter().map(|(name, value)| (name.as_str(), *value));
    metrics.filter(|(name, _)| name.ends_with("_error") && *name != "energy_joules_error")
}

fn sizes_of_faults<'a>(run: &Run) -> impl Iterator<Item = (&'a str, f64)> {
    let failed = |kind| run.checks.iter().filter(move |check| check.kind == kind && !check.passed);
    let residual = failed(CheckKind::Model).find_map(|check| check.value);
    // How far an engine gets once it diverges is chance.
    let diverges = failed(CheckKind::Bounded).chain(failed(CheckKind::Finite)).next().is_some();
    let excesses = failed(CheckKind::Restarted).filter_map(|it| Some(it.value? / it.tolerance));
    let excess = excesses.reduce(f64::max).filter(|excess| excess.is_finite() && !diverges);
    let sizes = [(MODEL_RESIDUAL, residual), (RESTARTED_EXCESS, excess)].into_iter();
    sizes.filter_map(|(name, size)| Some((name, size?))).filter(|_| keeps_sizes(run.method))
}

pub(super) fn motion_key(trace: &Trace) -> String {
    if trace.motion.is_empty() { "scenario".into() } else { trace.motion.clone() }
}

fn check_key(check: &Check) -> String {
    let Check { kind, motion, .. } = check;
    motion.as_ref().map_or(kind.to_string(), |motion| format!("{motion}.{kind}"))
}

/// Sorted by name and with one sign of the quaternion, so that neither the order of a file nor an
/// engine's convention shows; and with no digit that is only noise.
fn samples(trace: &Trace, motion: &MotionRecord) -> Vec<Vec<f64>> {
    let decimals = (2.0 - trace.sample_noise.log10()).clamp(1.0, 15.0) as usize;
    let row = |row: &Vec<f64>| {
        let (time, values) = row.split_first()?;
        let mut named: Vec<_> = motion.coordinates.iter().zip(values).collect();
        let scalar_part = named.iter().find(|(coordinate, _)| coordinate.unit == Unit::Quaternion);
        let sign = scalar_part.map_or(1.0, |(_, value)| value.signum());
        named.sort_by_key(|(coordinate, _)| &coordinate.position);
        let positions = named.into_iter().map(|(coordinate, &value)| {
            let value = if coordinate.unit == Unit::Quaternion { sign * value } else { value };
            format!("{value:.decimals$}").parse().unwrap_or(value) + 0.0
        });
        Some(std::iter::once(*time).chain(positions).collect())
    };
    trace.samples.iter().filter_map(row).collect()
}
