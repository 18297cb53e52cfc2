//! What a statement about a change is made from, and made of.

use super::{Place, Quantity, Wording};
use crate::candidate::CandidateModel;
use crate::fit::{Change, Fitter};

/// One change, in the light of the others.
pub(super) struct Context<'a> {
    pub wording: &'a Wording<'a>,
    pub fitter: &'a Fitter<'a>,
    pub change: &'a Change,
    pub others: &'a [Change],
    /// The user's own model, which is all that a finding ever calls declared.
    pub declared: &'a CandidateModel,
    /// With this change and the others.
    pub after: CandidateModel,
    /// The joints or links that this change alters.
    pub places: Vec<usize>,
}

/// What a finding says.
pub(super) struct Statement {
    pub place: Place,
    pub message: String,
    pub quantity: Option<Quantity>,
}

pub(super) fn has(places: &[usize]) -> &'static str {
    if places.len() == 1 { "has" } else { "each have" }
}
