//! What CI systems read.

mod github;
mod junit;
mod markdown;
pub(crate) mod markup;

pub use github::github_annotations;
pub(crate) use junit::write_junit;
pub(crate) use markdown::summary;
