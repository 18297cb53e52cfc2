//! The multibody reference.
