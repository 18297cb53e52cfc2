//! The schemes, and their names.

use std::fmt;

use model::Mechanism;
use model::mechanism::Joint;

/// Which velocity the damping force of a step is taken at.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Damping {
    /// The one before the step. Unstable once the step times the damping rate passes 2.
    Explicit,
    /// The one after it: (M + hB) a = τ.
    Implicit,
    /// The one after a trial step without friction, whose impulse then meets M and not M + hB.
    ImplicitBeforeFriction,
}

/// How far a free base turns in a step h, at an angular speed ω.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Turn {
    /// By hω.
    Exponential,
    /// By 2·atan(hω/2), which is what adding the quaternion's rate and normalising gives.
    Cayley,
}

/// A way to take one step, with the input held over it.
///
/// The Runge–Kutta schemes, explicit Euler among them, take friction from the sign of each stage's
/// velocity, so they chatter where the true motion sticks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Scheme {
    /// Steps the velocities, and then the positions with the new velocities. A free base's are
    /// those of its origin in the world frame. Friction is a bounded impulse, so it sticks exactly.
    SemiImplicitEuler {
        /// How it treats the joints' damping.
        damping: Damping,
        /// How it turns a free base.
        turn: Turn,
    },
    /// Semi-implicit Euler with implicit damping, whose Coriolis and gyroscopic forces are taken at
    /// the velocities that a trial step without friction ends with. A free base is stepped at its
    /// centre of mass, and turns by hω.
    ImplicitCoriolis,
    /// Steps the positions with the old velocities.
    ExplicitEuler,
    /// The explicit midpoint rule.
    Midpoint,
    /// Kutta's method of order 3.
    RungeKutta3,
    /// The classical method of order 4.
    RungeKutta4,
    /// Semi-implicit Euler whose damping is implicit, and each servo's kd too while it does not
    /// saturate. The schemes above take servos and springs at the start of the step.
    #[non_exhaustive]
    ImplicitDrives {
        /// Whether springs, kp and saturation are taken at the end of the step as well.
        stiffness: bool,
    },
    /// Semi-implicit Euler with implicit damping, which steps a free base's velocities in the base's
    /// own axes. So even a steady velocity in the world has an error, if the base spins.
    BodyFrameEuler,
}

impl Scheme {
    /// Every scheme, the plainest of a family first.
    pub const ALL: &[Self] = &[
        Self::SemiImplicitEuler { damping: Damping::Explicit, turn: Turn::Exponential },
        Self::SemiImplicitEuler { damping: Damping::Implicit, turn: Turn::Exponential },
        Self::SemiImplicitEuler { damping: Damping::Explicit, turn: Turn::Cayley },
        Self::SemiImplicitEuler { damping: Damping::Implicit, turn: Turn::Cayley },
        Self::SemiImplicitEuler {
            damping: Damping::ImplicitBeforeFriction,
            turn: Turn::Exponential,
        },
        Self::ImplicitCoriolis,
        Self::ImplicitDrives { stiffness: false },
        Self::ImplicitDrives { stiffness: true },
        Self::BodyFrameEuler,
        Self::ExplicitEuler,
        Self::Midpoint,
        Self::RungeKutta3,
        Self::RungeKutta4,
    ];

    /// The schemes whose errors set the default tolerance, for every engine alike.
    pub const YARDSTICK: &[Self] = Self::ALL.split_at(9).0;

    /// The one that is stable whatever the damping, springs and gains.
    pub const STABLE: Self = Self::ImplicitDrives { stiffness: true };

    /// The power of the step at which the error of a smooth motion falls.
    pub fn order(self) -> u32 {
        match self {
            Self::SemiImplicitEuler { .. }
            | Self::ImplicitCoriolis
            | Self::ImplicitDrives { .. }
            | Self::BodyFrameEuler
            | Self::ExplicitEuler => 1,
            Self::Midpoint => 2,
            Self::RungeKutta3 => 3,
            Self::RungeKutta4 => 4,
        }
    }

    /// Whether damping is implicit in all of its step, so that it copes however stiff that is.
    pub fn damps_implicitly(self) -> bool {
        matches!(
            self,
            Self::SemiImplicitEuler { damping: Damping::Implicit, .. }
                | Self::ImplicitCoriolis
                | Self::ImplicitDrives { .. }
                | Self::BodyFrameEuler
        )
    }

    /// What it takes explicitly at a joint, as a damping. A first-order scheme is stable while the
    /// step times the [fastest rate](crate::multibody::Dynamics::fastest_rate) of this is under 2.
    pub fn explicit_gain(self, joint: &Joint, timestep: f64) -> f64 {
        let stiffness = 0.5 * timestep * (joint.stiffness + joint.kp);
        match self {
            Self::ImplicitDrives { stiffness: true } => 0.0,
            Self::ImplicitDrives { .. } => stiffness,
            _ if self.damps_implicitly() => joint.kd + stiffness,
            _ => joint.damping + joint.kd + stiffness,
        }
    }

    /// The schemes that differ on this robot. Without losses or a free base, several are one.
    pub fn distinct_on(schemes: &[Self], mechanism: &Mechanism) -> Vec<Self> {
        let mechanism = mechanism.with_bounding_gains();
        let floating_base = mechanism.coordinates().floating_base();
        let damped = mechanism.joints().iter().any(|joint| joint.damping != 0.0);
        let rubs = mechanism.joints().iter().any(|joint| joint.friction != 0.0);
        let mut distinct = Vec::new();
        for mut scheme in schemes.iter().copied() {
            if let Self::ImplicitDrives { stiffness } = scheme {
                let any =
                    |gain: fn(&Joint) -> f64| mechanism.joints().iter().any(|it| gain(it) != 0.0);
                scheme = match (stiffness && any(|it| it.stiffness + it.kp), any(|it| it.kd)) {
                    (false, false) => Self::ALL[1],
                    (stiffness, _) => Self::ImplicitDrives { stiffness },
                };
            }
            if scheme == Self::BodyFrameEuler && !floating_base {
                scheme = Self::ALL[1];
            }
            // No Coriolis force acts along a lone joint on a fixed base.
            if scheme == Self::ImplicitCoriolis
                && !floating_base
                && mechanism.joints().iter().all(|joint| joint.parent == 0)
            {
                scheme =
                    Self::SemiImplicitEuler { damping: Damping::Implicit, turn: Turn::Exponential };
            }
            if let Self::SemiImplicitEuler { damping, turn } = &mut scheme {
                *damping = match *damping {
                    _ if !damped => Damping::Explicit,
                    Damping::ImplicitBeforeFriction if !rubs => Damping::Implicit,
                    own => own,
                };
                *turn = if floating_base { *turn } else { Turn::Exponential };
            }
            if !distinct.contains(&scheme) {
                distinct.push(scheme);
            }
        }
        distinct
    }
}

impl fmt::Display for Scheme {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::SemiImplicitEuler { damping, turn } => {
                out.write_str("semi-implicit Euler")?;
                out.write_str(match damping {
                    Damping::Explicit => "",
                    Damping::Implicit => ", implicit damping",
                    Damping::ImplicitBeforeFriction => ", implicit damping before friction",
                })?;
                if turn == Turn::Cayley {
                    out.write_str(", turning by 2·atan(hω/2)")?;
                }
                Ok(())
            }
            Self::ImplicitCoriolis => {
                out.write_str("semi-implicit Euler, implicit damping and Coriolis forces")
            }
            Self::ImplicitDrives { stiffness: false } => {
                out.write_str("semi-implicit Euler, implicit damping and kd")
            }
            Self::ImplicitDrives { .. } => {
                out.write_str("semi-implicit Euler, implicit damping, springs and servos")
            }
            Self::BodyFrameEuler => out.write_str("semi-implicit Euler in the body's frame"),
            Self::ExplicitEuler => out.write_str("explicit Euler"),
            Self::Midpoint => out.write_str("explicit midpoint"),
            Self::RungeKutta3 => out.write_str("Runge–Kutta 3"),
            Self::RungeKutta4 => out.write_str("Runge–Kutta 4"),
        }
    }
}
