//! A sailboat: a rigid body in the plane, pushed by a sail and slowed by a rudder.
//!
//! - [`BoatState`] is the boat for a simulator to steer and step.
//! - [`Forces`] is its force law alone, for when a physics engine integrates the motion.
//! - [`solve`] gives the true motion of a scenario; [`DeadRun`] and [`Coasting`] are closed forms.
//!
//! The [`Global`] frame has x east and y north, and the [`Relative`] frame has x to the bow and y
//! to port. Angles and torques are counter-clockwise. A wind or a current points where the fluid
//! goes. The model has no keel, hull drag or yaw damping.
//!
//! ```
//! use analytic::boat::{BoatParameters, BoatState, DeadRun, Degrees, LookupTable, Vector};
//!
//! let mut boat = BoatState::new(&BoatParameters {
//!     timestep: 0.01,
//!     mass: 1500.0,
//!     inertia: 500.0,
//!     air_density: 1.225,
//!     water_density: 1027.0,
//!     sail_lift_coeffs: LookupTable::new([[0.0, 0.0], [15.0, 1.2], [90.0, 0.0], [180.0, 0.0]])?,
//!     sail_drag_coeffs: LookupTable::new([[0.0, 0.1], [90.0, 1.8], [180.0, 0.1]])?,
//!     sail_areas: LookupTable::new([[0.0, 20.0], [180.0, 20.0]])?,
//!     rudder_drag_coeffs: LookupTable::new([[0.0, 0.2], [90.0, 1.2], [180.0, 0.2]])?,
//!     rudder_areas: LookupTable::new([[0.0, 0.4], [180.0, 0.4]])?,
//!     sail_dist: 0.5,
//!     rudder_dist: 1.0,
//! })?;
//!
//! // A minute before a westerly of 10 m/s.
//! boat.sail_orientation = Degrees(0.0);
//! for _ in 0..6000 {
//!     boat.step(Vector::new(10.0, 0.0), Vector::ZERO);
//! }
//!
//! let exact = DeadRun::new(&boat, 10.0, 0.0)?.at(60.0);
//! assert!((boat.global().position.x - exact.distance).abs() < 0.02);
//! assert!((boat.relative().velocity.x - exact.speed).abs() < 1e-4);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod closed_forms;
mod forces;
mod frames;
mod medium;
mod parameters;
mod sectors;
mod solve;
mod state;
mod warnings;

pub use closed_forms::{Coasting, DeadRun, Progress};
pub use forces::{ForceAndTorque, Forces, Load};
pub use frames::{Degrees, Global, Radians, Relative, Vector};
pub use medium::{LiftAndDrag, MediumForceComputation};
pub use model::{
    BoatInputs, BoatParameters, BoatScenario, LookupTable, PlanarState, Schedule, TableError,
    TorqueLaw,
};
pub use parameters::{ParameterError, yaw_inertia};
pub use solve::solve;
pub use state::{BoatState, Kinematics};
