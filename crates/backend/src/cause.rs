//! The reasons for which an engine can differ from the model.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Why an engine's motion differs from the model's.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Cause {
    /// Gravity has another size or direction.
    Gravity,
    /// A link has another mass, centre of mass or inertia.
    Inertia,
    /// A joint has another origin, axis or sign.
    Kinematics,
    /// A joint or a link has other damping.
    Damping,
    /// A joint's dry friction is ignored, added or creeps.
    Friction,
    /// A joint has rotor inertia.
    Armature,
    /// Efforts are scaled, clamped or late.
    Effort,
    /// Speeds are clamped.
    SpeedCap,
    /// Slow bodies are frozen.
    Sleep,
    /// The step is not the one asked for, or is too coarse for the model.
    Timestep,
    /// The same run gives different results.
    Nondeterminism,
    /// A difference that no other cause accounts for.
    Unexplained,
}

impl Cause {
    /// Every cause.
    pub const ALL: &[Self] = &[
        Self::Gravity,
        Self::Inertia,
        Self::Kinematics,
        Self::Damping,
        Self::Friction,
        Self::Armature,
        Self::Effort,
        Self::SpeedCap,
        Self::Sleep,
        Self::Timestep,
        Self::Nondeterminism,
        Self::Unexplained,
    ];

    /// Its name in results and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Gravity => "gravity",
            Self::Inertia => "inertia",
            Self::Kinematics => "kinematics",
            Self::Damping => "damping",
            Self::Friction => "friction",
            Self::Armature => "armature",
            Self::Effort => "effort",
            Self::SpeedCap => "speed-cap",
            Self::Sleep => "sleep",
            Self::Timestep => "timestep",
            Self::Nondeterminism => "nondeterminism",
            Self::Unexplained => "unexplained",
        }
    }

    /// The cause with this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|cause| cause.name() == name)
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.name())
    }
}
