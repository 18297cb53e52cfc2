//! The readers, through the crate's public interface.

mod fuzz;
mod limits;
mod lint;
mod scenario;
mod support;
mod tables;
mod urdf;
mod urdf_text;
mod xacro;
