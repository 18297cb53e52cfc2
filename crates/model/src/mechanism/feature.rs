//! What a mechanism can need of an engine.

use std::fmt;

use super::Joint;

/// Something beyond rigid bodies on joints with damping and friction, which every engine has.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Feature {
    /// A rotor's inertia on a joint.
    Armature,
}

impl Feature {
    /// Every feature.
    pub const ALL: &[Self] = &[Self::Armature];

    /// Its name in messages and in the protocol.
    pub fn name(self) -> &'static str {
        match self {
            Self::Armature => "armature",
        }
    }

    /// Whether a joint needs it.
    pub fn is_on(self, joint: &Joint) -> bool {
        match self {
            Self::Armature => joint.armature != 0.0,
        }
    }
}

impl fmt::Display for Feature {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.name())
    }
}
