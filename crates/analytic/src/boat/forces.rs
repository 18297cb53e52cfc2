//! The net force and torque of the sail and the rudder.

use std::ops::{Add, Mul};

use model::{BoatInputs, BoatParameters, BoatScenario, PlanarState, TorqueLaw};
use nalgebra::Vector2;

use super::medium::Coefficients;
use super::{Degrees, Global, MediumForceComputation, Radians, Relative, Vector};

/// What the air and the water do to a boat.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct ForceAndTorque {
    /// In N.
    pub force: Vector<Relative>,
    /// About the centre of mass, counter-clockwise, in N·m.
    pub torque: f64,
}

impl Add for ForceAndTorque {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { force: self.force + other.force, torque: self.torque + other.torque }
    }
}

impl Mul<f64> for ForceAndTorque {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self { force: self.force * factor, torque: self.torque * factor }
    }
}

/// [`ForceAndTorque`] as plain numbers, for an engine or a table.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Load {
    /// In the relative frame, in N.
    pub force: Vector2<f64>,
    /// About the centre of mass, counter-clockwise, in N·m.
    pub torque: f64,
}

/// How a fluid meets a foil.
#[derive(Debug, Clone, Copy)]
pub(super) struct Flow {
    pub apparent_velocity: Vector<Relative>,
    pub orientation: Degrees,
}

impl Flow {
    /// The flows over the sail and the rudder.
    pub(super) fn over_foils(state: &PlanarState, inputs: &BoatInputs) -> [Self; 2] {
        let flow = |fluid: Vector2<f64>, degrees| Self {
            apparent_velocity: Vector::<Global>::from(fluid - state.velocity)
                .to_relative(Radians(state.heading)),
            orientation: Degrees(degrees),
        };
        [flow(inputs.wind, inputs.sail_deg), flow(inputs.current, inputs.rudder_deg)]
    }

    pub(super) fn attack(self) -> Degrees {
        MediumForceComputation::angle_of_attack(self.apparent_velocity, self.orientation)
    }
}

/// The sail or the rudder, where it is mounted.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Foil {
    pub name: &'static str,
    pub medium: MediumForceComputation,
    /// From the pivot to the centre of effort, in m.
    pub dist: f64,
    pub torque_law: TorqueLaw,
}

impl Foil {
    pub(super) fn load(&self, flow: Flow) -> ForceAndTorque {
        let attack = flow.attack();
        self.load_with(flow, attack, self.medium.coefficients(attack))
    }

    /// For a caller that has read the tables itself.
    pub(super) fn load_with(
        &self,
        flow: Flow,
        attack: Degrees,
        at: Coefficients,
    ) -> ForceAndTorque {
        let force = self.medium.force(flow.apparent_velocity, at).total();
        let torque = match self.torque_law {
            TorqueLaw::SineOfAttack => force.norm() * self.dist * attack.sin_cos().0,
            TorqueLaw::CrossProduct => self.dist * Vector::unit(flow.orientation).cross(force),
        };
        ForceAndTorque { force, torque }
    }
}

/// A boat's force law alone, for when something else integrates the motion.
#[derive(Debug, Clone, PartialEq)]
pub struct Forces {
    /// The sail, then the rudder.
    pub(super) foils: [Foil; 2],
}

impl Forces {
    /// Those of a scenario's boat.
    pub fn new(scenario: &BoatScenario) -> Self {
        Self::of(&scenario.parameters, scenario.torque_law)
    }

    pub(super) fn of(parameters: &BoatParameters, torque_law: TorqueLaw) -> Self {
        let in_air = MediumForceComputation {
            density: parameters.air_density,
            lift_coeffs: Some(parameters.sail_lift_coeffs.clone()),
            drag_coeffs: parameters.sail_drag_coeffs.clone(),
            areas: parameters.sail_areas.clone(),
        };
        let in_water = MediumForceComputation {
            density: parameters.water_density,
            lift_coeffs: None,
            drag_coeffs: parameters.rudder_drag_coeffs.clone(),
            areas: parameters.rudder_areas.clone(),
        };
        let sail = Foil { name: "sail", medium: in_air, dist: parameters.sail_dist, torque_law };
        let rudder =
            Foil { name: "rudder", medium: in_water, dist: parameters.rudder_dist, torque_law };
        Self { foils: [sail, rudder] }
    }

    /// The net force and torque in a state.
    pub fn at(&self, state: &PlanarState, inputs: &BoatInputs) -> Load {
        let ForceAndTorque { force, torque } = self.net(Flow::over_foils(state, inputs));
        Load { force: force.into(), torque }
    }

    pub(super) fn net(&self, [air, water]: [Flow; 2]) -> ForceAndTorque {
        let [sail, rudder] = &self.foils;
        sail.load(air) + rudder.load(water)
    }
}
