//! Judges physics engines against an exact reference. It returns results, and prints nothing.
//!
//! ```
#![doc = include_str!("../examples/judge_a_robot.rs")]
//! ```
//!
//! One distance between two trajectories would mix a wrong model, the integrator's error and chaos.
//! So single steps judge the model, the trajectory is judged only as far as a textbook integrator
//! stays near the truth, and the order and the scheme are measured apart.
//!
//! [`Trial::judge`] does it all. Its two halves are there too: [`ReferenceMotion::record`] steps an
//! engine, and [`ReferenceMotion::compare`] takes a trajectory from anywhere.

mod allowance;
mod bounded;
pub mod campaign;
mod conventions;
mod convergence;
mod declared;
mod dice;
mod distance;
mod engine_motion;
mod error_bound;
mod experiment;
mod figure;
mod findings;
mod finer_step;
mod fingerprint;
mod honours;
mod import;
mod limits;
mod motions;
mod notes;
mod obedience;
mod order;
mod panics;
mod recording;
mod reference_motion;
mod refusal;
mod repeat;
mod restarts;
mod scenario_record;
mod solver;
mod stability;
mod step_grid;
mod stiffness;
mod sweep;
mod system;
mod textbook;
mod trial;
mod truth;

pub use conventions::verify_conventions;
pub use convergence::Convergence;
pub use engine_motion::EngineMotion;
pub use experiment::Experiment;
pub use motions::Settings;
pub use reference_motion::ReferenceMotion;
pub use refusal::Refusal;
pub use stability::{ControlRate, Equilibrium, Stability, StableUpTo};
pub use stiffness::stiffness_warning;
pub use sweep::{LargestStep, Point};
pub use trial::{Judged, Trial};

type Result<T, E = backend::EngineError> = std::result::Result<T, E>;
