//! The accepted differences between two robot files, and what has changed of them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Baseline, Blessing, GateOptions, rounded};
use crate::Effect;
use crate::diff::{self, Aspect, Diff, Difference, Quantity, Value};
use crate::record::{Change, ChangeKind, ProjectList, Results};

/// The digits that a baseline keeps, and the share by which a value may move without a change.
const DIGITS: usize = 7;
const NOISE: f64 = 1e-5;
const SAME: &str = "the same in both";

/// A pair of files as it was accepted.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct BlessedPair {
    name: String,
    /// Relative differences up to this size were passed over.
    tolerance: f64,
    /// What each of A's joints and actuators is in B.
    mapping: BTreeMap<String, Partner>,
    differences: Vec<BlessedDifference>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Partner {
    b: String,
    /// Its places in A and in B, its sign or scale, and its offset.
    by: [f64; 4],
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct BlessedDifference {
    quantity: Quantity,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    aspect: Option<Aspect>,
    /// Such as ``joint `knee` ``.
    of: String,
    a: Value,
    b: Value,
}

impl BlessedPair {
    fn new(diff: &Diff) -> Self {
        let partner = |b: &String, [in_a, in_b]: [usize; 2], scale: f64, offset: f64| {
            let offset = (offset / NOISE).round() * NOISE;
            Partner {
                b: b.clone(),
                by: [in_a as f64, in_b as f64, scale, offset].map(|it| rounded(it, DIGITS)),
            }
        };
        let joints = diff.joints.iter().map(|it| {
            (
                format!("joint `{}`", it.a),
                partner(&it.b, [it.index_a, it.index_b], it.sign.into(), it.offset),
            )
        });
        let actuators = diff.actuators.iter().map(|it| {
            (
                format!("actuator `{}`", it.a),
                partner(&it.b, [it.index_a, it.index_b], it.scale, it.offset),
            )
        });
        let mut differences: Vec<_> = diff.differences.iter().map(BlessedDifference::new).collect();
        differences.sort_by(|one, other| one.key().cmp(&other.key()));
        let mapping = joints.chain(actuators).collect();
        Self { name: diff.name.clone(), tolerance: diff.tolerance, mapping, differences }
    }

    fn has_vanished(&self, results: &Results) -> bool {
        results.whole_lists.contains(&ProjectList::Pairs)
            && results.diffs.iter().all(|it| it.name != self.name)
    }

    /// What has changed from this to a newer comparison.
    fn changes(&self, diff: &Diff, options: &GateOptions) -> Vec<Change> {
        let mut changes = Vec::new();
        let mut note = |effect, what: String, [old, new]: [String; 2], reason: &str, line| {
            let change = options.change(effect, ChangeKind::Pair, what, old, new);
            changes.push(Change {
                scenario: diff.name.clone(),
                reason: reason.into(),
                line,
                ..change
            });
        };
        let unless_strict = |effect| if options.strict { Effect::Worse } else { effect };
        let mut blessed: BTreeMap<_, _> =
            self.differences.iter().map(|it| (it.key(), it)).collect();
        let found: Vec<_> = diff.differences.iter().map(BlessedDifference::new).collect();
        for (new, difference) in found.iter().zip(&diff.differences) {
            let old = blessed.remove(&new.key());
            let (effect, reason) = match old {
                Some(old) if old.a.is_near(&new.a, NOISE) && old.b.is_near(&new.b, NOISE) => {
                    continue;
                }
                Some(old) if new.gap() < old.gap() * (1.0 - NOISE) => {
                    (unless_strict(Effect::Better), "the two files have come closer")
                }
                Some(_) => (Effect::Worse, "a known difference between the two files has changed"),
                None => (Effect::Worse, "this difference between the two files is new"),
            };
            let in_b = difference.place_b.as_ref().filter(|place| place.file == diff.b.file);
            let values = [old.map_or(SAME.into(), BlessedDifference::to_string), new.to_string()];
            note(effect, new.subject(), values, reason, in_b.and_then(|place| place.line));
        }
        for old in blessed.into_values() {
            let values = [old.to_string(), SAME.into()];
            let (effect, reason) = match diff.tolerance > self.tolerance {
                true => (Effect::Note, "this difference is gone, or hidden by the wider tolerance"),
                false => (Effect::Better, "this difference is gone"),
            };
            note(unless_strict(effect), old.subject(), values, reason, None);
        }
        if diff.tolerance != self.tolerance {
            let values = [self.tolerance, diff.tolerance].map(|it| format!("{it:e}"));
            note(unless_strict(Effect::Note), "tolerance".into(), values, "", None);
        }
        let new = Self::new(diff).mapping;
        for part in self.mapping.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
            let both = [&self.mapping, &new].map(|mapping| mapping.get(part));
            if !both[0].zip(both[1]).is_some_and(|(old, new)| old.is_near(new)) {
                let values = both.map(|it| it.map_or("none".into(), Partner::to_string));
                let reason = "a policy that goes from one file to the other needs the new mapping";
                note(
                    unless_strict(Effect::Note),
                    format!("partner of {part}"),
                    values,
                    reason,
                    None,
                );
            }
        }
        changes
    }
}

impl Partner {
    fn is_near(&self, other: &Self) -> bool {
        let near =
            |(own, theirs): (&f64, &f64)| (own - theirs).abs() <= 1.5 * NOISE * own.abs().max(1.0);
        self.b == other.b && self.by.iter().zip(&other.by).all(near)
    }
}

impl fmt::Display for Partner {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [in_a, in_b, scale, offset] = self.by;
        write!(out, "`{}` (index {in_a} to {in_b}, times {scale}, plus {offset})", self.b)
    }
}

impl BlessedDifference {
    fn new(difference: &Difference) -> Self {
        let Difference { quantity, aspect, actuator, joint, joint_b, .. } = difference;
        let of = match (actuator, joint, joint_b) {
            (Some(name), ..) if difference.place_a.is_none() => format!("B's actuator `{name}`"),
            (Some(name), ..) => format!("actuator `{name}`"),
            (_, Some(name), _) if quantity.is_of_a_body() => format!("the body on `{name}`"),
            (_, Some(name), _) => format!("joint `{name}`"),
            (_, _, Some(name)) => format!("B's joint `{name}`"),
            _ => "the base".into(),
        };
        Self {
            quantity: *quantity,
            aspect: *aspect,
            of,
            a: kept(&difference.a),
            b: kept(&difference.b),
        }
    }

    fn key(&self) -> (&str, Quantity, Option<Aspect>) {
        (&self.of, self.quantity, self.aspect)
    }

    fn subject(&self) -> String {
        format!("{} of {}", diff::words(self.quantity, self.aspect), self.of)
    }

    /// How far apart the two values are. NaN if they are not numbers of one kind.
    fn gap(&self) -> f64 {
        let (a, b) = (self.a.numbers(), self.b.numbers());
        let apart = a.iter().zip(&b).filter(|(a, b)| a != b).map(|(a, b)| a - b);
        if a.is_empty() || a.len() != b.len() { f64::NAN } else { apart.fold(0.0, f64::hypot) }
    }
}

impl fmt::Display for BlessedDifference {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [a, b] = [&self.a, &self.b].map(|value| match value {
            Value::Absent => "none".into(),
            Value::Text(words) => words.clone(),
            Value::Number(number) => number.to_string(),
            numbers => format!("{:?}", numbers.numbers()),
        });
        write!(out, "{a} in A and {b} in B")
    }
}

/// Without digits that another machine would round otherwise.
fn kept(value: &Value) -> Value {
    let largest = value.numbers().iter().fold(0.0, |largest, it| it.abs().max(largest));
    let part = |&it: &f64| if it.abs() < 1e-9 * largest { 0.0 } else { rounded(it, DIGITS) };
    match value {
        Value::Number(number) => Value::Number(rounded(*number, DIGITS)),
        Value::Range(ends) => Value::Range(ends.map(|end| end.map(|end| rounded(end, DIGITS)))),
        Value::Numbers(numbers) => Value::Numbers(numbers.iter().map(part).collect()),
        other => other.clone(),
    }
}

/// Whether two comparisons say the same but for noise.
pub(crate) fn are_alike(one: &Diff, other: &Diff) -> bool {
    BlessedPair::new(one).changes(other, &GateOptions::default()).is_empty()
}

impl Baseline {
    pub(super) fn gate_pairs(&self, results: &Results, options: &GateOptions) -> Vec<Change> {
        let of_pair = |name: &String, change| Change { scenario: name.clone(), ..change };
        let mut changes = Vec::new();
        for diff in &results.diffs {
            let count = diff.differences.len();
            let of_count = |effect, old: String| {
                of_pair(
                    &diff.name,
                    options.change(effect, ChangeKind::Pair, "differences", old, count),
                )
            };
            if let Some(blessed) = self.pairs.iter().find(|pair| pair.name == diff.name) {
                changes.extend((!diff.same).then(|| of_count(Effect::Known, count.to_string())));
                changes.extend(blessed.changes(diff, options));
            } else {
                let change =
                    of_count(if diff.same { Effect::Note } else { Effect::Worse }, "none".into());
                changes
                    .push(Change { reason: "this pair is not in the baseline".into(), ..change });
            }
        }
        for pair in self.pairs.iter().filter(|pair| pair.has_vanished(results)) {
            let change =
                options.change(Effect::Worse, ChangeKind::Vanished, "pair", "blessed", "vanished");
            let reason = "it was blessed, and harness.toml no longer lists it".into();
            changes.push(of_pair(&pair.name, Change { reason, ..change }));
        }
        changes
    }

    pub(super) fn accept_pairs(&mut self, results: &Results, blessing: &mut Blessing) {
        blessing.removed += self.pairs.extract_if(.., |pair| pair.has_vanished(results)).count();
        for diff in &results.diffs {
            match self.pairs.iter_mut().find(|pair| pair.name == diff.name) {
                Some(old) if old.changes(diff, &GateOptions::default()).is_empty() => {
                    blessing.unchanged += 1
                }
                Some(old) => {
                    (*old, blessing.updated) = (BlessedPair::new(diff), blessing.updated + 1)
                }
                None => {
                    self.pairs.push(BlessedPair::new(diff));
                    blessing.added += 1;
                }
            }
        }
        self.pairs.sort_by(|one, other| one.name.cmp(&other.name));
    }
}
