//! What a mechanism can need of an engine.

use std::fmt;
use std::str::FromStr;

use super::{Actuator, Builder, Joint};
use crate::diagnostic::quoted;
use crate::{Diagnostic, nearest};

/// Something beyond rigid bodies on joints with damping and friction, which every engine has.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Feature {
    /// A rotor's inertia on a joint.
    Armature,
    /// A passive spring on a joint.
    Springs,
    /// A PD servo that acts continuously.
    Servos,
    /// A clamp on a joint's drive.
    EffortLimits,
    /// A joint that is held to another.
    Mimic,
    /// Gravity that is off, or partly so, for a link.
    GravityCompensation,
    /// An actuator that is no plain motor or servo of one joint, such as one on a tendon.
    GeneralActuators,
    /// A cap on a joint's speed. Engines are only asked whether they honour it.
    SpeedLimits,
    /// A joint's stops. Likewise.
    PositionLimits,
}

impl Feature {
    /// Every feature.
    pub const ALL: &[Self] = &[
        Self::Armature,
        Self::Springs,
        Self::Servos,
        Self::EffortLimits,
        Self::Mimic,
        Self::GravityCompensation,
        Self::GeneralActuators,
        Self::SpeedLimits,
        Self::PositionLimits,
    ];

    /// Those that the reference does not simulate.
    pub const BEYOND_REFERENCE: &[Self] = &[Self::SpeedLimits, Self::PositionLimits];

    /// Those of a drive. A controller with a `control_period` stands in for them.
    pub const OF_A_DRIVE: &[Self] = &[Self::Servos, Self::EffortLimits, Self::GeneralActuators];

    /// Its name in files, on the command line and in the protocol.
    pub fn name(self) -> &'static str {
        match self {
            Self::Armature => "armature",
            Self::Springs => "springs",
            Self::Servos => "servos",
            Self::EffortLimits => "effort-limits",
            Self::Mimic => "mimic",
            Self::GravityCompensation => "gravity-compensation",
            Self::GeneralActuators => "general-actuators",
            Self::SpeedLimits => "speed-limits",
            Self::PositionLimits => "position-limits",
        }
    }

    /// Whether a joint needs it.
    pub fn is_on(self, joint: &Joint) -> bool {
        match self {
            Self::Armature => joint.armature != 0.0,
            Self::Springs => joint.stiffness != 0.0,
            Self::Servos => joint.has_servo(),
            Self::EffortLimits => joint.effort_clamp.is_some(),
            Self::Mimic => joint.coupling.is_some(),
            Self::GravityCompensation | Self::GeneralActuators => false,
            Self::SpeedLimits => joint.speed_cap.is_some(),
            Self::PositionLimits => joint.stops.is_some(),
        }
    }

    /// Takes it off a joint.
    pub fn remove_from(self, joint: &mut Joint) {
        match self {
            Self::Armature => joint.armature = 0.0,
            Self::Springs => (joint.stiffness, joint.spring_position) = (0.0, 0.0),
            Self::Servos => (joint.kp, joint.kd) = (0.0, 0.0),
            Self::EffortLimits => joint.effort_clamp = None,
            Self::Mimic => joint.coupling = None,
            Self::GravityCompensation | Self::GeneralActuators => {}
            Self::SpeedLimits => joint.speed_cap = None,
            Self::PositionLimits => joint.stops = None,
        }
    }
}

impl Builder {
    /// Takes a feature off every part.
    pub fn remove(&mut self, feature: Feature) {
        self.joints_mut().iter_mut().for_each(|joint| feature.remove_from(joint));
        if feature == Feature::GravityCompensation {
            self.links_mut().iter_mut().for_each(|link| link.gravity_compensation = 0.0);
        }
        if feature == Feature::GeneralActuators {
            self.actuators.iter_mut().filter(|it| it.is_general()).for_each(Actuator::switch_off);
        }
    }
}

impl FromStr for Feature {
    type Err = Diagnostic;

    /// Takes the singular too, and `_` for `-`.
    fn from_str(typed: &str) -> Result<Self, Diagnostic> {
        let plain = |name: &str| {
            name.trim().to_lowercase().replace('_', "-").trim_end_matches('s').to_owned()
        };
        let names = || Self::ALL.iter().map(|feature| feature.name());
        Self::ALL.iter().copied().find(|it| plain(it.name()) == plain(typed)).ok_or_else(|| {
            let fix = match nearest(typed, names()) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => format!("choose from: {}", names().collect::<Vec<_>>().join(", ")),
            };
            Diagnostic::new(format!("{} is not a feature", quoted(typed)), fix)
        })
    }
}

impl fmt::Display for Feature {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.name())
    }
}
