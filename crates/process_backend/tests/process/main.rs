//! The process backend against adapters in `sh`, and `verify` against planted faults.

#![allow(
    clippy::disallowed_types,
    clippy::disallowed_methods,
    reason = "tests keep the released names working"
)]

mod failures;
mod planted;
mod serving;
mod slow_starters;
mod support;
