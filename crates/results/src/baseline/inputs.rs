//! The fingerprint of a scenario's physical inputs.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::rounded;
use crate::record::InputKey;

const DIGITS: usize = 12;

/// Numbers are the same if they are this near, relative to the largest of their list. Turning an
/// inertia into a link's frame gives other last bits on another machine.
const NEARNESS: f64 = 1e-10;

/// A list longer than this is shown by the entry that differs.
const LONGEST_SHOWN: usize = 6;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(super) struct Inputs(
    #[schemars(with = "BTreeMap<String, Vec<f64>>")] BTreeMap<InputKey, Vec<f64>>,
);

/// An input that has changed, with its old and new values as text.
pub(super) struct Edit<'a> {
    pub(super) key: &'a InputKey,
    pub(super) old: String,
    pub(super) new: String,
}

impl Inputs {
    pub(super) fn new(exact: &BTreeMap<InputKey, Vec<f64>>) -> Self {
        let tidy = |values: &[f64]| {
            let negligible = 1e-3 * NEARNESS * largest(values);
            let tidy =
                |value: &f64| if value.abs() < negligible { 0.0 } else { rounded(*value, DIGITS) };
            values.iter().map(tidy).collect()
        };
        Self(exact.iter().map(|(key, values)| (key.clone(), tidy(values))).collect())
    }

    pub(super) fn edits<'a>(&'a self, new: &'a Self) -> Vec<Edit<'a>> {
        let keys: BTreeSet<&InputKey> = self.0.keys().chain(new.0.keys()).collect();
        let edit = |key: &'a InputKey| {
            let [old, new] =
                [self, new].map(|inputs| inputs.0.get(key).map_or(&[][..], Vec::as_slice));
            let near = NEARNESS * largest(old).max(largest(new));
            let differing = old.iter().zip(new).position(|(old, new)| (old - new).abs() > near);
            let at = differing.or((old.len() != new.len()).then(|| old.len().min(new.len())))?;
            Some(Edit { key, old: shown(old, at), new: shown(new, at) })
        };
        keys.into_iter().filter_map(edit).collect()
    }
}

fn largest(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |largest, value| value.abs().max(largest))
}

fn shown(values: &[f64], differing: usize) -> String {
    match values {
        [] => "none, or zero".into(),
        [only] => format!("{only:?}"),
        _ if values.len() <= LONGEST_SHOWN => format!("{values:?}"),
        _ => match values.get(differing) {
            Some(value) => format!("{value:?} as number {} of {}", differing + 1, values.len()),
            None => format!("{} numbers", values.len()),
        },
    }
}
