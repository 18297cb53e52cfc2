//! The schemes, and their names.

use std::fmt;

use model::BodyTree;

/// Which velocity the damping force of a step is taken at.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Damping {
    /// The one before the step. Unstable once the step times the damping rate passes 2.
    Explicit,
    /// The one after it: (M + hB) a = τ.
    Implicit,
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
    /// Steps the positions with the old velocities.
    ExplicitEuler,
    /// The explicit midpoint rule.
    Midpoint,
    /// Kutta's method of order 3.
    RungeKutta3,
    /// The classical method of order 4.
    RungeKutta4,
}

impl Scheme {
    /// Every scheme, the plainest of a family first.
    pub const ALL: &[Self] = &[
        Self::SemiImplicitEuler { damping: Damping::Explicit, turn: Turn::Exponential },
        Self::SemiImplicitEuler { damping: Damping::Implicit, turn: Turn::Exponential },
        Self::SemiImplicitEuler { damping: Damping::Explicit, turn: Turn::Cayley },
        Self::SemiImplicitEuler { damping: Damping::Implicit, turn: Turn::Cayley },
        Self::ExplicitEuler,
        Self::Midpoint,
        Self::RungeKutta3,
        Self::RungeKutta4,
    ];

    /// The schemes whose errors set the default tolerance, for every engine alike.
    pub const YARDSTICK: &[Self] = Self::ALL.split_at(4).0;

    /// The power of the step at which the error of a smooth motion falls.
    pub fn order(self) -> u32 {
        match self {
            Self::SemiImplicitEuler { .. } | Self::ExplicitEuler => 1,
            Self::Midpoint => 2,
            Self::RungeKutta3 => 3,
            Self::RungeKutta4 => 4,
        }
    }

    /// The schemes that differ on this robot. Without damping or a free base, several are one.
    pub fn distinct(schemes: &[Self], tree: &BodyTree, floating_base: bool) -> Vec<Self> {
        let damped = tree.joints.iter().any(|joint| joint.damping != 0.0);
        let mut distinct = Vec::new();
        for mut scheme in schemes.iter().copied() {
            if let Self::SemiImplicitEuler { damping, turn } = &mut scheme {
                *damping = if damped { *damping } else { Damping::Explicit };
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
                if damping == Damping::Implicit {
                    out.write_str(", implicit damping")?;
                }
                if turn == Turn::Cayley {
                    out.write_str(", turning by 2·atan(hω/2)")?;
                }
                Ok(())
            }
            Self::ExplicitEuler => out.write_str("explicit Euler"),
            Self::Midpoint => out.write_str("explicit midpoint"),
            Self::RungeKutta3 => out.write_str("Runge–Kutta 3"),
            Self::RungeKutta4 => out.write_str("Runge–Kutta 4"),
        }
    }
}
