//! What describes a sailboat and the weather that it sails in.
//!
//! The global frame has x east and y north. The relative frame has x to the bow and y to port.

use nalgebra::Vector2;

use crate::{LookupTable, Schedule};

/// The twelve parameters of a sailboat. Tables are against the angle of attack in degrees.
#[derive(Debug, Clone, PartialEq)]
pub struct BoatParameters {
    /// In s.
    pub timestep: f64,
    /// In kg.
    pub mass: f64,
    /// About the yaw axis, in kg·m².
    pub inertia: f64,
    /// In kg/m³.
    pub air_density: f64,
    /// In kg/m³.
    pub water_density: f64,
    /// The sail's lift coefficient.
    pub sail_lift_coeffs: LookupTable,
    /// The sail's drag coefficient.
    pub sail_drag_coeffs: LookupTable,
    /// The sail's area, in m².
    pub sail_areas: LookupTable,
    /// The rudder's drag coefficient.
    pub rudder_drag_coeffs: LookupTable,
    /// The rudder's area, in m².
    pub rudder_areas: LookupTable,
    /// From the centre of mass to the sail's centre of effort, in m.
    pub sail_dist: f64,
    /// From the centre of mass to the rudder's centre of effort, in m.
    pub rudder_dist: f64,
}

/// How a foil's force becomes a torque about the centre of mass.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum TorqueLaw {
    /// |lift + drag| · dist · sin α, which equals r × F for pure drag.
    #[default]
    SineOfAttack,
    /// r × F.
    CrossProduct,
}

/// A rigid body's pose and velocity in the plane, in the global frame.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct PlanarState {
    /// In m.
    pub position: Vector2<f64>,
    /// Counter-clockwise from east, in rad, not wrapped.
    pub heading: f64,
    /// In m/s.
    pub velocity: Vector2<f64>,
    /// Counter-clockwise, in rad/s.
    pub yaw_rate: f64,
}

/// The weather and the helm at one time.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct BoatInputs {
    /// Where the air goes, in the global frame, in m/s.
    pub wind: Vector2<f64>,
    /// Where the water goes, in the global frame, in m/s.
    pub current: Vector2<f64>,
    /// From the pivot to the sail's centre of effort, counter-clockwise from the bow.
    pub sail_deg: f64,
    /// Likewise for the rudder, which is centred at 180.
    pub rudder_deg: f64,
}

/// A boat, its start and its weather.
#[derive(Debug, Clone)]
pub struct BoatScenario {
    /// The boat itself.
    pub parameters: BoatParameters,
    /// How forces become a torque.
    pub torque_law: TorqueLaw,
    /// The state at time zero.
    pub initial: PlanarState,
    /// The weather and the helm.
    pub inputs: Schedule<BoatInputs>,
}
