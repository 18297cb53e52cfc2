//! Plants faults in real engines, and counts how many are found and named.

mod case;
mod faults;
mod many;
mod planted;
mod tally;

pub use case::{Case, Outcome, Specimen};
pub use many::{ManyFaults, ManyOutcome};
pub use tally::Tally;
