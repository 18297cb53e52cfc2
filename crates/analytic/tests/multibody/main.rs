//! The multibody reference and the textbook recurrences.

mod dynamics;
mod trees;
