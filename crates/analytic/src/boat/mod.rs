//! The sailboat.
