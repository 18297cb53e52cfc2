//! Reports drawn from made-up results.

#[cfg(unix)]
mod browser;
#[cfg(unix)]
mod chromium;
mod fixture;
mod folder;
mod formats;
mod names;
mod plots;
