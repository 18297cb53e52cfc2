//! Reports drawn from made-up results.

#![allow(
    clippy::disallowed_types,
    clippy::disallowed_methods,
    reason = "tests keep the released names working"
)]

#[cfg(unix)]
mod browser;
#[cfg(unix)]
mod chromium;
mod fixture;
mod folder;
mod formats;
mod honours;
mod names;
mod plots;
