//! Experiments for what no parameter of a smooth model can express.

pub(crate) mod creep;
pub(crate) mod delay;
pub(crate) mod positions;
pub(crate) mod replay;
pub(crate) mod sleep;
pub(crate) mod speed_cap;
