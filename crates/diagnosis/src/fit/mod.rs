//! Finds the fewest changes to the declared model that account for an engine's accelerations.

mod candidates;
mod change;
mod evidence;
mod hypothesis;
mod inertials;
mod kind;
mod least_squares;
mod possible;
mod regression;
mod rivals;
mod search;
mod shapes;
mod simplify;
mod weights;

pub(crate) use candidates::MISTAKES;
pub(crate) use change::{Change, Scope};
pub(crate) use evidence::Evidence;
pub(crate) use hypothesis::{Fit, Fitter};
pub(crate) use kind::{ImporterMistake, Kind, Site};
pub(crate) use regression::Regression;
pub(crate) use rivals::{Explanation, explain};
pub(crate) use search::search;
pub(crate) use simplify::keep_what_stands_out;
pub(crate) use weights::Weights;
