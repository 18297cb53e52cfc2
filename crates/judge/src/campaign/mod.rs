//! Plants faults in real engines, and counts how many are found and named.

mod case;
mod faults;
mod planted;
mod tally;

pub use case::{Case, Outcome, Specimen};
pub use tally::Tally;
