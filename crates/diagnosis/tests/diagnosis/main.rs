//! The model check and the diagnosis, on textbook engines with faults planted in them.

#![allow(
    clippy::disallowed_types,
    clippy::disallowed_methods,
    reason = "tests keep the released names working"
)]

mod causes;
mod drives;
mod engine;
mod experiments;
mod findings;
mod load_friction;
mod many;
mod model_check;
