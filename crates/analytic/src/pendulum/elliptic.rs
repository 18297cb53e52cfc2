//! The exact motion without friction or drive.
//!
//! With φ the angle from hanging and ω the natural frequency, φ̈ = −ω² sin φ conserves
//! k² = sin²(φ/2) + (φ̇ / 2ω)², the energy as a share of what reaches the top.

use std::f64::consts::TAU;

use super::jacobi::{Jacobi, quarter_period};
use super::{Pendulum, PendulumState};

/// The kind of motion that a pendulum's energy allows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Regime {
    /// Hanging, balanced upright, or still with no torque from gravity.
    AtRest,
    /// To and fro.
    Swinging,
    /// With just the energy to reach the top, which takes for ever.
    Separatrix,
    /// Round and round. Without a torque from gravity, at a constant rate.
    OverTheTop,
}

/// φ as a function of the phase u.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Orbit {
    /// φ = u.
    Uniform,
    /// sin(φ/2) = k sn(u, k).
    Swinging { modulus: f64, complement: f64 },
    /// sin(φ/2) = tanh u.
    Separatrix,
    /// φ/2 = am(u, 1/k).
    OverTheTop { complement: f64, quarter: f64 },
}

impl Orbit {
    /// φ and dφ/du.
    fn at(self, phase: f64) -> (f64, f64) {
        match self {
            Self::Uniform => (phase, 1.0),
            Self::Swinging { modulus, complement } => {
                let Jacobi { sn, cn, dn } = Jacobi::new(phase, complement);
                (2.0 * (modulus * sn).atan2(dn), 2.0 * modulus * cn)
            }
            Self::Separatrix => (2.0 * phase.sinh().atan(), 2.0 / phase.cosh()),
            Self::OverTheTop { complement, quarter } => {
                let turns = (phase / (2.0 * quarter)).round();
                let Jacobi { sn, cn, dn } = Jacobi::new(phase - 2.0 * quarter * turns, complement);
                (TAU * turns + 2.0 * sn.atan2(cn), 2.0 * dn)
            }
        }
    }
}

/// A pendulum's motion from any state, in Jacobi's elliptic functions.
///
/// It keeps its accuracy however near the top the pendulum turns back or passes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct EllipticSolution {
    initial: PendulumState,
    orbit: Orbit,
    initial_phase: f64,
    /// du/dt, in 1/s.
    phase_rate: f64,
    /// φ at time zero.
    initial_swing: f64,
}

impl EllipticSolution {
    /// The motion from a state at time zero. `None` if the pendulum has damping or friction.
    pub fn new(pendulum: &Pendulum, initial: PendulumState) -> Option<Self> {
        (pendulum.damping == 0.0 && pendulum.friction == 0.0).then(|| {
            let (orbit, initial_phase, phase_rate) = find_orbit(pendulum, initial);
            let initial_swing = orbit.at(initial_phase).0;
            Self { initial, orbit, initial_phase, phase_rate, initial_swing }
        })
    }

    /// Which kind of motion it is.
    pub fn regime(&self) -> Regime {
        match self.orbit {
            Orbit::Uniform if self.phase_rate == 0.0 => Regime::AtRest,
            Orbit::Swinging { .. } => Regime::Swinging,
            Orbit::Separatrix => Regime::Separatrix,
            Orbit::Uniform | Orbit::OverTheTop { .. } => Regime::OverTheTop,
        }
    }

    /// Of one swing there and back, or of one turn, in s. `None` at rest and on the separatrix.
    pub fn period(&self) -> Option<f64> {
        let phase = match self.orbit {
            Orbit::Uniform => TAU,
            Orbit::Swinging { complement, .. } => 4.0 * quarter_period(complement),
            Orbit::Separatrix => return None,
            Orbit::OverTheTop { quarter, .. } => 2.0 * quarter,
        };
        (self.phase_rate != 0.0).then(|| phase / self.phase_rate.abs())
    }

    /// The state at a time in s, which may be negative. The angle is not wrapped.
    pub fn at(&self, time: f64) -> PendulumState {
        if time == 0.0 {
            return self.initial;
        }
        let (swing, slope) = self.orbit.at(self.initial_phase + self.phase_rate * time);
        PendulumState {
            angle: self.initial.angle + (swing - self.initial_swing),
            rate: slope * self.phase_rate,
        }
    }
}

/// The orbit through a state, the phase there, and the phase's rate.
fn find_orbit(pendulum: &Pendulum, state: PendulumState) -> (Orbit, f64, f64) {
    let frequency = pendulum.natural_frequency();
    let (sin, cos) = half_angle_from_hanging(pendulum, state.angle);
    let speed = state.rate / (2.0 * frequency);
    if !speed.is_finite() || (speed == 0.0 && (sin == 0.0 || cos == 0.0)) {
        return (Orbit::Uniform, 0.0, state.rate);
    }
    let modulus = sin.hypot(speed);
    // √|1 − k²|, as factors that neither cancel near the top nor underflow.
    let shortfall = cos - speed.abs();
    let gap = shortfall.abs().sqrt() * (cos + speed.abs()).sqrt();
    if shortfall > 0.0 {
        let complement = gap.min(1.0);
        let phase = Jacobi { sn: sin / modulus, cn: speed / modulus, dn: cos }.argument();
        // Swinging back is swinging forth with time reversed.
        (Orbit::Swinging { modulus, complement }, phase, frequency.copysign(speed))
    } else if shortfall == 0.0 {
        (Orbit::Separatrix, (sin / cos).asinh(), frequency.copysign(speed))
    } else {
        let complement = (gap / modulus).min(1.0);
        let phase = Jacobi { sn: sin, cn: cos, dn: speed.abs() / modulus }.argument();
        let orbit = Orbit::OverTheTop { complement, quarter: quarter_period(complement) };
        (orbit, phase, (modulus * frequency).copysign(speed))
    }
}

/// sin(φ/2) and cos(φ/2) for φ in [−π, π], each to full relative accuracy.
fn half_angle_from_hanging(pendulum: &Pendulum, angle: f64) -> (f64, f64) {
    let tilt = pendulum.tilt(angle);
    let (sin, cos) = (-tilt.sin_angle(), -tilt.cos_angle());
    let larger = (0.5 * (1.0 + cos.abs())).sqrt();
    let smaller = 0.5 * sin.abs() / larger;
    if cos >= 0.0 { (smaller.copysign(sin), larger) } else { (larger.copysign(sin), smaller) }
}
