//! What a file declares that acts only when it is asked for.

use super::{Feature, Source};

/// One such thing. Its numbers are as written, and NaN where they are no numbers.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Declaration {
    /// What it says.
    pub declared: Declared,
    /// The index of its joint in the [`Builder`](super::Builder), or of its link for gravity.
    pub part: usize,
    /// Where it stands.
    pub source: Source,
}

/// What a [`Declaration`] says.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are those of a joint and its coupling")]
pub enum Declared {
    /// The joint follows the one of this name.
    Mimic { leader: String, multiplier: f64, offset: f64 },
    /// The joint has a rotor of this inertia, after its gears.
    Armature(f64),
    /// The joint has a spring.
    Spring { stiffness: f64, position: f64 },
    /// The link has no weight.
    GravityOff,
}

impl Declaration {
    /// The feature that puts it in force.
    pub fn feature(&self) -> Feature {
        match self.declared {
            Declared::Mimic { .. } => Feature::Mimic,
            Declared::Armature(_) => Feature::Armature,
            Declared::Spring { .. } => Feature::Springs,
            Declared::GravityOff => Feature::GravityCompensation,
        }
    }
}
