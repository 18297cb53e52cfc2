//! The model check and the diagnosis, on textbook engines with faults planted in them.

mod causes;
mod engine;
mod findings;
mod model_check;
