//! A boat that a simulator steers and steps.

use model::{BoatParameters, PlanarState, TorqueLaw};

use super::forces::Flow;
use super::parameters::validate;
use super::warnings::Warnings;
use super::{
    Degrees, ForceAndTorque, Forces, Global, MediumForceComputation, ParameterError, Radians,
    Relative, Vector,
};

/// Position, velocity and acceleration, linear and angular, in one frame.
///
/// In the [`Relative`] frame the position and the heading are zero, and the rest are the global
/// vectors in the boat's axes. So the acceleration is F/m, with no ω × v.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Kinematics<Frame> {
    /// Of the centre of mass, in m.
    pub position: Vector<Frame>,
    /// In m/s.
    pub velocity: Vector<Frame>,
    /// During the last step, in m/s².
    pub acceleration: Vector<Frame>,
    /// Of the bow, counter-clockwise from the frame's x axis, not wrapped.
    pub heading: Radians,
    /// In rad/s.
    pub yaw_rate: f64,
    /// During the last step, in rad/s².
    pub yaw_acceleration: f64,
}

/// A sailboat: its parameters, its helm and its motion. The [module](super) has an example.
#[derive(Debug, Clone, PartialEq)]
pub struct BoatState {
    /// From the pivot to the sail's centre of effort, counter-clockwise from the bow.
    pub sail_orientation: Degrees,
    /// Likewise for the rudder, which is centred at 180°.
    pub rudder_orientation: Degrees,
    timestep: f64,
    pub(super) mass: f64,
    inertia: f64,
    forces: Forces,
    global: Kinematics<Global>,
    warnings: Warnings,
}

impl BoatState {
    /// At rest at the origin and heading east, with the sail and the rudder trailing aft.
    ///
    /// For an inertia that is a 3×3 tensor, see [`yaw_inertia`](super::yaw_inertia).
    ///
    /// # Errors
    /// Unless every number is finite; the step, the mass and the inertia are positive; and no
    /// density, distance, area or drag coefficient is negative.
    pub fn new(parameters: &BoatParameters) -> Result<Self, ParameterError> {
        validate(parameters)?;
        Ok(Self {
            sail_orientation: Degrees(180.0),
            rudder_orientation: Degrees(180.0),
            timestep: parameters.timestep,
            mass: parameters.mass,
            inertia: parameters.inertia,
            forces: Forces::of(parameters, TorqueLaw::default()),
            global: Kinematics::default(),
            warnings: Warnings::default(),
        })
    }

    /// The same boat under another torque law.
    #[must_use]
    pub fn with_torque_law(mut self, torque_law: TorqueLaw) -> Self {
        self.forces.foils.iter_mut().for_each(|foil| foil.torque_law = torque_law);
        self
    }

    /// The same boat with another pose and velocity, and no step taken.
    #[must_use]
    pub fn with_state(mut self, state: &PlanarState) -> Self {
        self.global = Kinematics {
            position: state.position.into(),
            velocity: state.velocity.into(),
            heading: Radians(state.heading),
            yaw_rate: state.yaw_rate,
            ..Kinematics::default()
        };
        self
    }

    /// The sail in air.
    pub fn sail(&self) -> &MediumForceComputation {
        &self.forces.foils[0].medium
    }

    /// The rudder in water.
    pub fn rudder(&self) -> &MediumForceComputation {
        &self.forces.foils[1].medium
    }

    /// The motion on the chart.
    pub fn global(&self) -> Kinematics<Global> {
        self.global
    }

    /// The motion in the boat's own axes.
    pub fn relative(&self) -> Kinematics<Relative> {
        let Kinematics { velocity, acceleration, heading, yaw_rate, yaw_acceleration, .. } =
            self.global;
        Kinematics {
            position: Vector::ZERO,
            velocity: velocity.to_relative(heading),
            acceleration: acceleration.to_relative(heading),
            heading: Radians(0.0),
            yaw_rate,
            yaw_acceleration,
        }
    }

    /// The sum over the sail and the rudder.
    ///
    /// The arguments are the true wind and the current in the boat's axes, in m/s. The boat's own
    /// velocity is taken off here.
    pub fn compute_net_force_and_torque(
        &self,
        rel_wind_vel: Vector<Relative>,
        rel_water_vel: Vector<Relative>,
    ) -> ForceAndTorque {
        self.forces.net(self.flows(rel_wind_vel, rel_water_vel))
    }

    /// Advances by one `timestep` of semi-implicit Euler, in a wind and a current in m/s.
    pub fn step(&mut self, wind: Vector<Global>, current: Vector<Global>) {
        let heading = self.global.heading;
        let flows = self.flows(wind.to_relative(heading), current.to_relative(heading));
        for (foil, flow) in self.forces.foils.iter().zip(flows) {
            self.warnings.check_tables(foil, flow);
        }
        let ForceAndTorque { force, torque } = self.forces.net(flows);

        let motion = &mut self.global;
        motion.acceleration = force.to_global(heading) * self.mass.recip();
        motion.velocity = motion.velocity + motion.acceleration * self.timestep;
        motion.position = motion.position + motion.velocity * self.timestep;
        motion.yaw_acceleration = torque / self.inertia;
        motion.yaw_rate += motion.yaw_acceleration * self.timestep;
        motion.heading.0 += motion.yaw_rate * self.timestep;
    }

    /// One message for each table that a step has read beyond its ends.
    pub fn warnings(&self) -> &[String] {
        self.warnings.messages()
    }

    fn flows(&self, wind: Vector<Relative>, current: Vector<Relative>) -> [Flow; 2] {
        let velocity = self.global.velocity.to_relative(self.global.heading);
        [
            Flow { apparent_velocity: wind - velocity, orientation: self.sail_orientation },
            Flow { apparent_velocity: current - velocity, orientation: self.rudder_orientation },
        ]
    }
}
