//! What a user adds to a robot or leaves out of it: `--enforce`, `--servo` and `--without`.

use std::fmt;
use std::str::FromStr;

use model::limits::MAX_MAGNITUDE;
use model::{Diagnostic, Feature, RobotFile};
use results::Problem;
use results::record::{InputKey, Part, Quantity, ScenarioRecord};

/// A feature that a robot's file can declare.
pub(crate) fn enforceable(name: &str) -> Result<Feature, Diagnostic> {
    match name.parse()? {
        Feature::Servos | Feature::GeneralActuators => Err(Diagnostic::new(
            "a URDF has no gains, so there are no servos to enforce, and those of an MJCF file always act",
            "give gains with `check --servo KP,KD`, or with `kp` and `kd` in a scenario",
        )),
        feature => Ok(feature),
    }
}

/// As the command line takes them.
pub(crate) fn listed(features: &[Feature]) -> String {
    features.iter().map(|feature| feature.name()).collect::<Vec<_>>().join(",")
}

/// The gains of a PD servo, written `KP,KD`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Gains {
    kp: f64,
    kd: f64,
}

impl Gains {
    /// Gives a servo to every joint that follows no other.
    pub(crate) fn fit_to(self, robot: &mut RobotFile) {
        robot.mechanism = robot.mechanism.edited(|parts| {
            for joint in parts.joints_mut() {
                if joint.moves() && joint.coupling.is_none() {
                    (joint.kp, joint.kd) = (self.kp, self.kd);
                }
            }
        });
    }
}

impl FromStr for Gains {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let gain =
            |text: &str| text.trim().parse().ok().filter(|it| (0.0..=MAX_MAGNITUDE).contains(it));
        text.split_once(',')
            .and_then(|(kp, kd)| Some(Self { kp: gain(kp)?, kd: gain(kd)? }))
            .filter(|gains| gains.kp > 0.0 || gains.kd > 0.0)
            .ok_or("write KP,KD, as in 60,4: neither may be negative, and one must be above zero")
    }
}

impl fmt::Display for Gains {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{},{}", self.kp, self.kd)
    }
}

/// The features that a robot had, and that `--without` has taken from it.
#[derive(Debug, Default)]
pub(crate) struct LeftOut(Vec<Feature>);

impl LeftOut {
    pub(crate) fn of(robot: Option<&RobotFile>, without: &[Feature]) -> Self {
        let had = robot.into_iter().flat_map(|robot| robot.mechanism.features());
        Self(had.filter(|feature| without.contains(feature)).collect())
    }

    pub(crate) fn note(&self) -> Option<String> {
        let names = listed(&self.0);
        (!names.is_empty())
            .then(|| format!("left out of both the reference and the engine: {names}"))
    }

    /// Each is an input too, so that a baseline tells this run from the whole one.
    pub(crate) fn add_to(&self, record: &mut ScenarioRecord) {
        for feature in &self.0 {
            let quantity = Quantity::Without(feature.to_string());
            record.inputs.insert(InputKey::new(Part::Scenario, quantity), vec![1.0]);
        }
        record
            .warnings
            .extend(self.note().map(|message| Problem { message, ..Problem::default() }));
    }
}
