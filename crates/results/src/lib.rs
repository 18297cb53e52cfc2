//! What a run leaves behind: results, trajectory tables and baselines.

mod document;
mod gate;
mod run;
mod scenario;
mod selection;
mod table;

pub use document::{ExitCode, Results};
pub use gate::{Change, Effect, Gate};
pub use run::{Check, Finding, Problem, Run, RunError, Trace, Verdict};
pub use scenario::{
    BoatScene, Coordinate, Figure, FigureBody, FigureJoint, FigureShape, Motion, Pose,
    ScenarioRecord, Unit,
};
pub use selection::{Selected, Selection, Shard};
pub use table::Table;
