//! Checks from single steps which model an engine simulates, and names what differs.
//!
//! Both work from motion alone, so they serve any engine that can step.

mod candidate;
mod causes;
mod check;
mod compat;
mod diagnose;
mod examination;
mod excitation;
mod experiments;
mod fit;
mod gearing;
mod kinematics;
mod measurements;
mod richardson;
mod sample;
mod tolerance;
mod wording;

pub use causes::{Explanation, advice, explain};
#[allow(clippy::disallowed_types)]
pub use compat::{Subject, check_model, diagnose};
pub use examination::{Examination, FailedMotion};

type Result<T, E = backend::EngineError> = std::result::Result<T, E>;
