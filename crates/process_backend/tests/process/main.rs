//! The process backend against adapters in `sh`, and `verify` against planted faults.

mod failures;
mod planted;
mod serving;
mod support;
