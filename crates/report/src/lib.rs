//! Plots, the HTML report and the files that CI systems read.
//!
//! Everything is drawn from [`results::record::Results`] and the trajectory tables alone, so a
//! report can be redrawn or merged without an engine. Users' names stay text in every format.

mod ci;
mod compat;
mod coverage;
mod diff;
mod folder;
mod gaps;
mod honours;
mod outcome;
mod page;
mod pair;
mod plot;
mod reason;
mod survey;
mod tables;
mod terminal;
mod text;
mod view;

pub use ci::github_annotations;
pub use compat::{annotations, load_tables, verdict_table};
pub use diff::{diff_markdown, diff_summary};
pub use folder::{ReportFolder, read_file, write_atomically};
pub use plot::{StepAdvice, Sweep, SweepPoint};
pub use survey::survey_table;
pub use tables::{CsvWriter, Tables, read_tables};
pub use terminal::terminal_summary;
pub use text::inert;
