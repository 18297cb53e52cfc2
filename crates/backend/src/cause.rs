//! The reasons for which an engine can differ from the model.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

/// Why an engine's motion differs from the model's.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
    IntoStaticStr,
    VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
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
    /// A joint's spring is added, lost or different.
    Spring,
    /// A servo has other gains or another target.
    Servo,
    /// A mimic joint is ignored, different or soft.
    Coupling,
    /// What the engine reports or accepts is not its state.
    State,
    /// The model is right, and constraints are not solved well enough at any step.
    Solver,
    /// The importer refuses the file as written, or drops a part of it.
    Import,
}

impl Cause {
    /// Every cause.
    pub const ALL: &[Self] = Self::VARIANTS;

    /// Its name in results and on the command line.
    pub fn name(self) -> &'static str {
        self.into()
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
