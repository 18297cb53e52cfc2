//! What a baseline keeps of a scenario and of a run.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use backend::Cause;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::inputs::Inputs;
use super::{identity, rounded};
use crate::record::{Check, Constraint, Enforcement, Finding, MotionRecord, Run, ScenarioRecord};
use crate::run::{first_method, is_first_method};
use crate::{Trace, Unit, Verdict};

/// A scenario with the runs that were blessed on these inputs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct BlessedScenario {
    pub(super) name: String,
    /// The folder or suite that it came with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) collection: Option<String>,
    /// The fingerprint: every number that the physics depends on, but for those that are zero.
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
    pub(super) verdict: Verdict,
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
}

impl BlessedFinding {
    /// What makes two findings the same one.
    pub(super) fn key(&self) -> (Cause, &Option<String>, &Option<String>) {
        (self.cause, &self.joint, &self.link)
    }
}

impl From<&Finding> for BlessedFinding {
    fn from(finding: &Finding) -> Self {
        Self {
            cause: finding.cause,
            joint: finding.joint.clone(),
            link: finding.link.clone(),
            observed: finding.observed.map(|observed| rounded(observed, 4)),
        }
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
        let mut findings: Vec<BlessedFinding> = run.findings.iter().map(Into::into).collect();
        findings.sort_by(|a, b| a.key().cmp(&b.key()));
        let samples = run.traces.iter().filter_map(|trace| {
            let motion = scenario.motions.iter().find(|motion| motion.name == trace.motion)?;
            Some((motion_key(trace), samples(trace, motion)))
        });
        Self {
            engine: identity(&run.engine),
            engine_version: run.engine_version.clone(),
            method: run.method,
            verdict: run.verdict,
            failed_checks: run.checks.iter().filter(|check| !check.passed).map(check_key).collect(),
            findings,
            honours: run.honours.iter().map(|(key, it)| (key.clone(), it.status)).collect(),
            metrics: gated_metrics(run)
                .map(|(name, value)| (name.into(), rounded(value, 4)))
                .collect(),
            samples: samples.collect(),
        }
    }
}

/// The errors, but for the energy's in joules, which says what its relative one does.
fn gated_metrics(run: &Run) -> impl Iterator<Item = (&str, f64)> {
    let metrics = run.metrics.iter().map(|(name, value)| (name.as_str(), *value));
    metrics.filter(|(name, _)| name.ends_with("_error") && *name != "energy_joules_error")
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
