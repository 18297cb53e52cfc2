//! Finds the fewest changes to the declared model that account for an engine's accelerations.

mod candidates;
mod change;
mod evidence;
mod hypothesis;
mod inertials;
mod kind;
mod least_squares;
mod search;
mod shapes;
mod simplify;

pub(crate) use candidates::MISTAKES;
pub(crate) use change::{Change, Scope};
pub(crate) use evidence::Evidence;
pub(crate) use hypothesis::{Fit, Fitter};
pub(crate) use kind::{ImporterMistake, Kind, Site};
pub(crate) use search::search;
pub(crate) use simplify::{Explanation, explain, keep_what_stands_out};
