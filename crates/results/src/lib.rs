//! What a run leaves behind: results, trajectory tables and baselines.

mod baseline;
mod compat;
pub mod diff;
mod document;
mod gate;
mod honour;
mod json;
mod keys;
mod merge;
pub mod record;
mod run;
mod scenario;
mod selection;
mod surface;
mod table;

pub use baseline::{Baseline, Blessing, GateOptions};
#[allow(clippy::disallowed_types)]
pub use compat::{Change, Check, Finding, Gate, Motion, Results, Run, ScenarioRecord};
pub use document::ExitCode;
pub use gate::Effect;
pub use run::{Problem, RunError, Trace, Verdict};
pub use scenario::{
    BoatScene, Coordinate, Figure, FigureBody, FigureJoint, FigureShape, Pose, Unit,
};
pub use selection::{Selected, Selection, Shard};
pub use table::Table;
