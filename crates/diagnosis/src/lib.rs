//! Checks from single steps which model an engine simulates, and names what differs.
//!
//! Both work from motion alone, so they serve any engine that can step.

mod candidate;
mod causes;
mod check;
mod compat;
mod diagnose;
mod envelope;
mod examination;
mod excitation;
mod experiments;
mod extremes;
mod fit;
mod gearing;
mod identify;
mod joint_load;
mod kinematics;
mod measurements;
mod mobility;
mod richardson;
mod sample;
mod tolerance;
mod wording;

pub use causes::{Explanation, advice, explain};
pub use check::ModelCheck;
#[allow(clippy::disallowed_types)]
pub use compat::{Subject, check_model, diagnose};
pub use examination::{Examination, FailedMotion};

type Result<T, E = backend::EngineError> = std::result::Result<T, E>;
