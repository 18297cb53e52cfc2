//! Plots, the HTML report and the files that CI systems read.
//!
//! Everything is drawn from [`results::Results`] and the trajectory tables alone, so a report can
//! be redrawn or merged without an engine. Names from users' files stay text in every format.

mod ci;
mod folder;
mod outcome;
mod reason;
mod tables;
mod terminal;
mod text;

pub use ci::annotations;
pub use folder::{ReportFolder, write_atomically};
pub use tables::{CsvWriter, Tables, load_tables};
pub use terminal::verdict_table;
