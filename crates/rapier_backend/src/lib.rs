//! The Rapier physics engine as a backend, in process.
