//! The pendulum: one rigid body on a fixed hinge.
//!
//! Nothing here uses the [multibody](crate::multibody) dynamics, so each checks the other.
//!
//! ```
//! use analytic::pendulum::{Cylinder, EllipticSolution, PendulumState, Regime};
//!
//! let pendulum = Cylinder { mass: 1.0, length: 0.5, radius: 0.01 }.pendulum(9.81);
//! // Zero is upright, so this is 60° from hanging.
//! let released = PendulumState { angle: 120_f64.to_radians(), rate: 0.0 };
//!
//! let exact = EllipticSolution::new(&pendulum, released).expect("it has no friction");
//! assert_eq!(exact.regime(), Regime::Swinging);
//! assert!((exact.period().expect("it swings") - 1.243149198889026).abs() < 1e-14);
//!
//! let stepped = (0..1000).fold(released, |state, _| pendulum.semi_implicit_euler(state, 0.0, 1e-3));
//! assert!((stepped.angle - exact.at(1.0).angle).abs() < 3e-3);
//! ```

mod cylinder;
mod dynamics;
mod elliptic;
mod integration;
mod jacobi;
mod rotor;
mod solve;

pub use cylinder::Cylinder;
pub use dynamics::{Pendulum, PendulumState};
pub use elliptic::{EllipticSolution, Regime};
pub use solve::trajectory;

pub use crate::compat::solve_pendulum as solve;
