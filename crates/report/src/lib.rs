//! Plots, the HTML report and the files that CI systems read.
//!
//! Everything is drawn from [`results::Results`] and the trajectory tables alone, so a report can
//! be redrawn or merged without an engine. Names from users' files stay text in every format.

mod ci;
mod folder;
mod outcome;
mod page;
mod plot;
mod reason;
mod tables;
mod terminal;
mod text;
mod view;

pub use ci::annotations;
pub use folder::{ReportFolder, read_file, write_atomically};
pub use plot::{Sweep, SweepPoint};
pub use tables::{CsvWriter, Tables, load_tables};
pub use terminal::verdict_table;
