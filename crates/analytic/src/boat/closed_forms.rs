//! The two motions along a straight line that have a closed form.
//!
//! In both, the sail and the rudder are at an angle of attack of zero, so there is no torque.

use super::parameters::require;
use super::{BoatState, Degrees, ParameterError};

/// How far a boat has come along its heading, and how fast it goes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Progress {
    /// In m.
    pub distance: f64,
    /// In m/s.
    pub speed: f64,
}

/// ½ ρ A C_D / m at α = 0, of the sail and of the rudder, in 1/m.
fn drag_per_mass(boat: &BoatState) -> Result<[f64; 2], ParameterError> {
    let lift = boat.sail().coefficients(Degrees(0.0)).lift;
    require(lift == 0.0, "sail_lift_coeffs", "zero at 0° for the boat to go straight", lift)?;
    Ok([boat.sail(), boat.rudder()].map(|foil| {
        let at = foil.coefficients(Degrees(0.0));
        0.5 * foil.density * at.area * at.drag / boat.mass
    }))
}

/// ln(1 + k x) / k, which tends to x as k vanishes.
fn log_growth(k: f64, x: f64) -> f64 {
    if k == 0.0 { x } else { (k * x).ln_1p() / k }
}

/// Coasting in still air and water, with the sail and the rudder at 180°: u̇ = −(a + b) u².
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Coasting {
    drag: f64,
    initial_speed: f64,
}

impl Coasting {
    /// From a speed ahead, in m/s. Only the boat's parameters count, not its state or its helm.
    ///
    /// # Errors
    /// If the speed is negative, or the sail has lift at 0°.
    pub fn new(boat: &BoatState, initial_speed: f64) -> Result<Self, ParameterError> {
        require(initial_speed >= 0.0, "initial_speed", "finite and not negative", initial_speed)?;
        let [a, b] = drag_per_mass(boat)?;
        Ok(Self { drag: a + b, initial_speed })
    }

    /// After `time` seconds: u = u₀ / (1 + (a + b) u₀ t), and its integral.
    pub fn at(&self, time: f64) -> Progress {
        let unhindered = self.initial_speed * time;
        Progress {
            distance: log_growth(self.drag, unhindered),
            speed: self.initial_speed / (1.0 + self.drag * unhindered),
        }
    }
}

/// Running before a wind W over still water, with the sail at 0° and the rudder at 180°:
/// u̇ = a (W − u)² − b u².
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct DeadRun {
    terminal_speed: f64,
    /// With d = u − `terminal_speed`, the equation is ḋ = −`decay_rate` d − `curvature` d².
    decay_rate: f64,
    curvature: f64,
    initial_excess: f64,
}

impl DeadRun {
    /// From the wind's speed and the boat's, in m/s. Only the boat's parameters count, not its
    /// state or its helm.
    ///
    /// # Errors
    /// Unless 0 ≤ `initial_speed` ≤ `wind_speed`, and the sail has no lift at 0°.
    pub fn new(
        boat: &BoatState,
        wind_speed: f64,
        initial_speed: f64,
    ) -> Result<Self, ParameterError> {
        require(wind_speed >= 0.0, "wind_speed", "finite and not negative", wind_speed)?;
        let is_running = (0.0..=wind_speed).contains(&initial_speed);
        require(is_running, "initial_speed", "between zero and the wind's speed", initial_speed)?;
        let [a, b] = drag_per_mass(boat)?;
        let balance = wind_speed * a.sqrt() / (a.sqrt() + b.sqrt());
        let terminal_speed = if a + b == 0.0 { initial_speed } else { balance };
        Ok(Self {
            terminal_speed,
            decay_rate: 2.0 * wind_speed * (a * b).sqrt(),
            curvature: b - a,
            initial_excess: initial_speed - terminal_speed,
        })
    }

    /// The speed that it tends to, W √a / (√a + √b), in m/s.
    pub fn terminal_speed(&self) -> f64 {
        self.terminal_speed
    }

    /// After `time` seconds.
    pub fn at(&self, time: f64) -> Progress {
        let exponent = -self.decay_rate * time;
        let decayed_time =
            if exponent == 0.0 { time } else { -exponent.exp_m1() / self.decay_rate };
        // What the excess speed would add to the distance if the equation were linear.
        let linear_gain = self.initial_excess * decayed_time;
        Progress {
            distance: self.terminal_speed * time + log_growth(self.curvature, linear_gain),
            speed: self.terminal_speed
                + self.initial_excess * exponent.exp() / (1.0 + self.curvature * linear_gain),
        }
    }
}
