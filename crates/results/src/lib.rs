//! What a run leaves behind: results, trajectory tables and baselines.

mod baseline;
mod document;
mod gate;
mod json;
mod merge;
mod run;
mod scenario;
mod selection;
mod table;

pub use baseline::{Baseline, Blessing, GateOptions};
pub use document::{ExitCode, Results};
pub use gate::{Change, Effect, Gate};
pub use run::{Check, Finding, Problem, Run, RunError, Trace, Verdict};
pub use scenario::{
    BoatScene, Coordinate, Figure, FigureBody, FigureJoint, FigureShape, Motion, Pose,
    ScenarioRecord, Unit,
};
pub use selection::{Selected, Selection, Shard};
pub use table::Table;
