//! The readers, through the crate's public interface.

#![allow(
    clippy::disallowed_types,
    clippy::disallowed_methods,
    reason = "tests keep the released names working"
)]

mod declarations;
mod drives;
mod encodings;
mod fuzz;
mod limits;
mod lint;
mod mechanism;
mod meshes;
mod mjcf;
mod repair;
mod scenario;
mod sdf;
mod support;
mod tables;
mod urdf;
mod urdf_text;
mod verbatim;
mod xacro;
