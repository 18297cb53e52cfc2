//! Experiments for what no parameter of a smooth model can express.

pub(crate) mod creep;
pub(crate) mod delay;
pub(crate) mod positions;
pub(crate) mod replay;
pub(crate) mod sleep;
pub(crate) mod speed_cap;

use backend::Simulation;
use model::State;

use crate::Examination;
use crate::wording::Wording;

/// What experiments are done with.
pub(crate) struct Bench<'a> {
    pub exam: &'a Examination<'a>,
    pub simulation: &'a mut dyn Simulation,
    pub wording: Wording<'a>,
    /// At rest.
    pub pose: &'a State,
}
