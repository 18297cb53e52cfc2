//! The kinds of check, constraint and input. Their spellings are in users' files, so they never change.

use serde::{Deserialize, Serialize};

/// An enum with the stored spelling of each plain variant.
macro_rules! spelled {
    ($(#[$meta:meta])* $name:ident { $($more:tt)* } $($variant:ident = $text:literal,)*) => {
        $(#[$meta])*
        #[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $($more)*
            $(#[doc = concat!("Stored as `", $text, "`.")] $variant,)*
            /// One that this version does not know, as it was spelled.
            Other(String),
        }

        impl $name {
            fn spelled(text: &str) -> Self {
                match text {
                    $($text => Self::$variant,)*
                    _ => Self::Other(text.into()),
                }
            }

            fn spelling(&self) -> &str {
                $(if *self == Self::$variant { return $text; })*
                if let Self::Other(text) = self { text } else { "" }
            }
        }
    };
}

spelled! {
    /// What a check measures.
    #[derive(Default, Serialize, Deserialize)]
    #[serde(from = "String", into = "String")]
    CheckKind { #[default] }
    Model = "model",
    Angle = "angle",
    Length = "length",
    AngularVelocity = "angular_velocity",
    LinearVelocity = "linear_velocity",
    Energy = "energy",
    EnergyJoules = "energy_joules",
    Still = "still",
    Finite = "finite",
    Reproducibility = "reproducibility",
    EffortLimits = "effort_limits",
    SpeedLimits = "speed_limits",
    PositionLimits = "position_limits",
    Mimic = "mimic",
    Import = "import",
    Bounded = "bounded",
    Restarted = "restarted",
}

spelled! {
    /// Something that a robot's file declares, and that an engine may or may not honour.
    #[derive(Serialize, Deserialize)]
    #[serde(from = "String", into = "String")]
    Constraint {}
    EffortLimits = "effort-limits",
    SpeedLimits = "speed-limits",
    PositionLimits = "position-limits",
    Mimic = "mimic",
}

spelled! {
    /// A kind of physical input.
    Quantity {
        /// The position of a joint.
        Origin {
            /// The link that it is on.
            parent: String,
            /// The link that it carries.
            child: String,
        },
        /// That a moving joint is on this link, even if its origin is zero.
        HangsFrom(String),
        /// The multiplier and the offset with which a joint follows the one of this name.
        Mimics(String),
        /// The same as the file declares them, whether or not they are enforced.
        DeclaredMimic(String),
        /// That the feature of this name was left out of both sides.
        Without(String),
        /// That the engine must honour the limits of this name, which the reference does not have.
        Enforced(String),
        /// What the user has set under this key of `[tolerance]`.
        Tolerance(String),
    }
    Axes = "x and y axes",
    Axis = "axis",
    SlidingAxis = "sliding axis",
    Damping = "damping",
    Friction = "friction",
    PositionLimits = "position limits",
    EffortLimit = "effort limit",
    VelocityLimit = "velocity limit",
    InitialState = "initial position and velocity",
    Effort = "effort",
    Mass = "mass",
    CenterOfMass = "centre of mass",
    Inertia = "inertia",
    AirDensity = "air_density",
    WaterDensity = "water_density",
    SailDist = "sail_dist",
    RudderDist = "rudder_dist",
    CrossProductTorque = "torque is r × F",
    SailLiftCoeffs = "sail_lift_coeffs",
    SailDragCoeffs = "sail_drag_coeffs",
    SailAreas = "sail_areas",
    RudderDragCoeffs = "rudder_drag_coeffs",
    RudderAreas = "rudder_areas",
    BoatInputs = "inputs",
    Timestep = "timestep",
    Seed = "seed",
    FloatingBase = "floating base",
    Duration = "duration",
    Gravity = "gravity",
    InitialBaseState = "initial base state",
    BaseWrench = "base wrench",
    Armature = "armature",
    Stiffness = "stiffness",
    SpringPosition = "spring position",
    Kp = "kp",
    Kd = "kd",
    EffortClamp = "enforced effort limit",
    GravityCompensation = "gravity compensation",
    Target = "target",
    TargetVelocity = "target velocity",
    ControlPeriod = "control period",
    DeclaredArmature = "declared armature",
    DeclaredSpring = "declared stiffness and spring position",
    DeclaredGravityOff = "declared without gravity",
    CollisionShapes = "collision shapes",
    ContactSettings = "contact settings",
    ActuatorRange = "range of its actuators' sum",
    Transmission = "joints and gears",
    Gain = "gain",
    Bias = "bias",
    ControlRange = "control range",
    ForceRange = "force range",
    Control = "control",
    Place = "place among the controls",
}

impl CheckKind {
    /// Its name in results and reports.
    pub fn name(&self) -> &str {
        self.spelling()
    }
}

impl Quantity {
    /// The first revision of the method that records it whenever it counts. Rotors, springs and
    /// servos count only where a user has asked for them, so a new one is an edit in any revision.
    pub(crate) fn first_method(&self) -> u32 {
        match self {
            Self::Other(_) => u32::MAX,
            Self::DeclaredMimic(_)
            | Self::DeclaredArmature
            | Self::DeclaredSpring
            | Self::DeclaredGravityOff
            | Self::Enforced(_)
            | Self::Tolerance(_)
            | Self::CollisionShapes
            | Self::ContactSettings => 3,
            _ => 1,
        }
    }

    /// Whether zero says something else than none does, as for a limit. Other zeros are left out.
    pub fn is_recorded_at_zero(&self) -> bool {
        matches!(
            self,
            Self::Origin { .. }
                | Self::PositionLimits
                | Self::EffortLimit
                | Self::VelocityLimit
                | Self::Mimics(_)
                | Self::DeclaredMimic(_)
                | Self::Tolerance(_)
        )
    }
}

impl From<String> for CheckKind {
    fn from(name: String) -> Self {
        Self::spelled(&name)
    }
}

impl From<String> for Constraint {
    fn from(name: String) -> Self {
        Self::spelled(&name)
    }
}

/// What an input belongs to.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
#[non_exhaustive]
pub enum Part {
    /// The joint of this name.
    Joint(String),
    /// The link of this name.
    Link(String),
    /// The actuator of this name.
    Actuator(String),
    /// The boat.
    Boat,
    /// The scenario as a whole.
    Scenario,
    /// One that this version does not know, as it was spelled.
    Other(String),
}

impl From<String> for Part {
    fn from(text: String) -> Self {
        match text.strip_suffix('`').and_then(|open| open.split_once(" `")) {
            Some(("joint", name)) => Self::Joint(name.into()),
            Some(("link", name)) => Self::Link(name.into()),
            Some(("actuator", name)) => Self::Actuator(name.into()),
            _ if text == "boat" => Self::Boat,
            _ if text.is_empty() => Self::Scenario,
            _ => Self::Other(text),
        }
    }
}

/// Names one physical input. It is stored as a phrase, such as ``link `upper` centre of mass``.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct InputKey {
    // First, since files are sorted by it.
    phrase: String,
    part: Part,
    quantity: Quantity,
}

impl InputKey {
    /// The key of a part's quantity.
    pub fn new(part: Part, quantity: Quantity) -> Self {
        // Through the phrase, so that it equals the key that is read back, whatever a name holds.
        format!("{part} {quantity}").trim_start().to_owned().into()
    }

    /// What it belongs to.
    pub fn part(&self) -> &Part {
        &self.part
    }

    /// What kind of input it is.
    pub fn quantity(&self) -> &Quantity {
        &self.quantity
    }
}

impl From<String> for InputKey {
    fn from(phrase: String) -> Self {
        let (part, quantity) = parse(&phrase);
        Self { part, quantity, phrase }
    }
}

/// A name may hold backticks, so it is the quantity that tells where the name ends.
fn parse(phrase: &str) -> (Part, Quantity) {
    let closed = |part: &str| Part::from(format!("{part}`"));
    let naming = |words: &str| phrase.strip_suffix('`')?.split_once(words);
    if let Some((part, links)) = naming("` origin, from `")
        && let Some((parent, child)) = links.split_once("` to `")
    {
        (closed(part), Quantity::Origin { parent: parent.into(), child: child.into() })
    } else if let Some((part, parent)) = naming("` hangs from `") {
        (closed(part), Quantity::HangsFrom(parent.into()))
    } else if let Some((part, leader)) = naming("` mimics `") {
        (closed(part), Quantity::Mimics(leader.into()))
    } else if let Some((part, leader)) = naming("` declared to mimic `") {
        (closed(part), Quantity::DeclaredMimic(leader.into()))
    } else if let Some((part, quantity)) = phrase.rsplit_once("` ") {
        (closed(part), Quantity::spelled(quantity))
    } else if let Some(feature) = phrase.strip_prefix("--without ") {
        (Part::Scenario, Quantity::Without(feature.into()))
    } else if let Some(feature) = phrase.strip_prefix("--enforce ") {
        (Part::Scenario, Quantity::Enforced(feature.into()))
    } else if let Some(key) = phrase.strip_prefix("tolerance.") {
        (Part::Scenario, Quantity::Tolerance(key.into()))
    } else if let Some(quantity) = phrase.strip_prefix("boat ") {
        (Part::Boat, Quantity::spelled(quantity))
    } else {
        (Part::Scenario, Quantity::spelled(phrase))
    }
}

/// Writes a type in one spelling, for people and for files.
macro_rules! written {
    ($name:ty, |$it:ident| $text:expr) => {
        impl std::fmt::Display for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                let $it = self;
                out.pad(&$text)
            }
        }

        impl From<$name> for String {
            fn from(value: $name) -> Self {
                value.to_string()
            }
        }
    };
}
pub(crate) use written;

written!(CheckKind, |kind| kind.name());
written!(Constraint, |constraint| constraint.spelling());
written!(InputKey, |key| key.phrase);
written!(Part, |part| match part {
    Part::Joint(name) => format!("joint `{name}`"),
    Part::Link(name) => format!("link `{name}`"),
    Part::Actuator(name) => format!("actuator `{name}`"),
    Part::Boat => "boat".into(),
    Part::Scenario => String::new(),
    Part::Other(text) => text.clone(),
});
written!(Quantity, |quantity| match quantity {
    Quantity::Origin { parent, child } => format!("origin, from `{parent}` to `{child}`"),
    Quantity::HangsFrom(parent) => format!("hangs from `{parent}`"),
    Quantity::Mimics(leader) => format!("mimics `{leader}`"),
    Quantity::Without(feature) => format!("--without {feature}"),
    Quantity::DeclaredMimic(leader) => format!("declared to mimic `{leader}`"),
    Quantity::Enforced(feature) => format!("--enforce {feature}"),
    Quantity::Tolerance(key) => format!("tolerance.{key}"),
    plain => plain.spelling().into(),
});
