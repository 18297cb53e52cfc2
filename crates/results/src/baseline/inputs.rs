//! The fingerprint of a scenario's inputs, and what each edit of them means.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::frames::{self, Reframing};
use super::rounded;
use crate::record::{InputKey, Part, Quantity};

const DIGITS: usize = 12;

/// Numbers are the same if they are this near, relative to the largest of their list. Turning an
/// inertia into a link's frame gives other last bits on another machine.
const NEARNESS: f64 = 1e-10;

/// A list longer than this is shown by the entry that differs.
const LONGEST_SHOWN: usize = 6;

/// Earlier revisions left out an origin or a limit of zero, and lost a limit whose other end is open.
const FIRST_METHOD_WITH_EVERY_LIMIT: u32 = 3;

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

/// The inputs that have changed, by what they mean for the comparison.
#[derive(Default)]
pub(super) struct Edits<'a> {
    /// Those that make it another robot or another motion.
    pub(super) physical: Vec<Edit<'a>>,
    /// Those of massless frames, which leave every body and every joint where it was.
    pub(super) frames: Vec<Edit<'a>>,
    /// Whether a free base has a new frame among those, which the generated motions start from.
    pub(super) base_frame_moved: bool,
    /// Those of collision shapes and contact settings.
    pub(super) contacts: Vec<Edit<'a>>,
    pub(super) tolerances: Vec<Edit<'a>>,
}

impl Inputs {
    pub(super) fn new(exact: &BTreeMap<InputKey, Vec<f64>>) -> Self {
        let tidy = |key: &InputKey, values: &[f64]| {
            let negligible = if is_range(key) { 0.0 } else { 1e-3 * NEARNESS * largest(values) };
            let tidy =
                |value: &f64| if value.abs() < negligible { 0.0 } else { rounded(*value, DIGITS) };
            values.iter().map(tidy).collect()
        };
        Self(exact.iter().map(|(key, values)| (key.clone(), tidy(key, values))).collect())
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&InputKey, &[f64])> {
        self.0.iter().map(|(key, values)| (key, values.as_slice()))
    }

    pub(super) fn get(&self, part: Part, quantity: Quantity) -> Option<&[f64]> {
        self.0.get(&InputKey::new(part, quantity)).map(Vec::as_slice)
    }

    /// Whether they are of a robot under `check`. Every scenario has a duration of its own.
    pub(super) fn are_of_a_check(&self) -> bool {
        self.get(Part::Scenario, Quantity::Duration).is_none()
    }

    pub(super) fn has_mass(&self, part: &Part) -> bool {
        [Quantity::Mass, Quantity::Inertia]
            .into_iter()
            .any(|it| self.get(part.clone(), it).is_some())
    }

    /// `methods` are the revisions that recorded the two. What only one of them records is no edit.
    pub(super) fn edits<'a>(&'a self, new: &'a Self, methods: [u32; 2]) -> Edits<'a> {
        let mut edits = Edits::default();
        let is_of_a_frame = |edit: &Edit| match edit.key.quantity() {
            Quantity::Origin { .. } | Quantity::Axes | Quantity::HangsFrom(_) => true,
            Quantity::CenterOfMass => ![self, new].iter().any(|it| it.has_mass(edit.key.part())),
            _ => false,
        };
        let differences = self.differences(new, methods);
        let reframing = differences.iter().any(is_of_a_frame).then(|| frames::compare(self, new));
        edits.base_frame_moved = reframing == Some(Reframing::NewBaseFrame);
        for edit in differences {
            let list = match edit.key.quantity() {
                Quantity::CollisionShapes | Quantity::ContactSettings => &mut edits.contacts,
                Quantity::Tolerance(_) => &mut edits.tolerances,
                _ if is_of_a_frame(&edit) && reframing != Some(Reframing::OtherRobot) => {
                    &mut edits.frames
                }
                _ => &mut edits.physical,
            };
            list.push(edit);
        }
        edits
    }

    pub(super) fn differences<'a>(&'a self, new: &'a Self, methods: [u32; 2]) -> Vec<Edit<'a>> {
        let (earlier, revised) = (methods[0].min(methods[1]), methods[0] != methods[1]);
        let has_every_limit = earlier >= FIRST_METHOD_WITH_EVERY_LIMIT;
        let keys: BTreeSet<&InputKey> = self.0.keys().chain(new.0.keys()).collect();
        let edit = |key: &'a InputKey| {
            let [old, new] =
                [self, new].map(|inputs| inputs.0.get(key).map_or(&[][..], Vec::as_slice));
            let size = largest(old).max(largest(new));
            if revised && key.quantity().first_method() > earlier || size == 0.0 && !has_every_limit
            {
                return None;
            }
            let differs = |(old, new): (&f64, &f64)| {
                let each_alone = is_range(key) && has_every_limit;
                (old - new).abs()
                    > NEARNESS * if each_alone { largest(&[*old, *new]) } else { size }
            };
            let differing = old.iter().zip(new).position(differs);
            let at = differing.or((old.len() != new.len()).then(|| old.len().min(new.len())))?;
            Some(Edit { key, old: shown(key, old, at), new: shown(key, new, at) })
        };
        keys.into_iter().filter_map(edit).collect()
    }
}

/// One end of a range can be infinite, which says nothing of the other's size.
fn is_range(key: &InputKey) -> bool {
    *key.quantity() == Quantity::PositionLimits
}

fn largest(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |largest, value| value.abs().max(largest))
}

fn shown(key: &InputKey, values: &[f64], differing: usize) -> String {
    let open = |value: &f64| if value.abs() > 1e308 { value * f64::INFINITY } else { *value };
    match &values.iter().map(open).collect::<Vec<_>>()[..] {
        [] if key.quantity().is_recorded_at_zero() => "none".into(),
        [] => "none, or zero".into(),
        [only] => format!("{only:?}"),
        values if values.len() <= LONGEST_SHOWN => format!("{values:?}"),
        values => match values.get(differing) {
            Some(value) => format!("{value:?} as number {} of {}", differing + 1, values.len()),
            None => format!("{} numbers", values.len()),
        },
    }
}
