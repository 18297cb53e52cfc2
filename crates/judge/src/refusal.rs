//! Why no engine can be judged on a scenario or a robot.

use analytic::ReferenceError;
use model::scenario::Scenario;
use model::{Diagnostic, Mechanism};

/// The mass matrix takes time that grows with the cube of this, in every engine.
const MAX_MOVING_JOINTS: usize = 1000;

/// Why no engine can be judged on a scenario or a robot.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{reason}")]
#[non_exhaustive]
pub struct Refusal {
    /// What is wrong, where, and the fix.
    pub reason: Diagnostic,
    /// Whether the file is at fault, and not the reference.
    pub bad_input: bool,
    /// What was doubtful in the file, which often is why.
    pub warnings: Vec<Diagnostic>,
}

impl From<Diagnostic> for Refusal {
    fn from(reason: Diagnostic) -> Self {
        Self { reason, bad_input: true, warnings: Vec::new() }
    }
}

impl Refusal {
    /// Why the reference has no motion for a scenario, placed in the user's files.
    pub(crate) fn of_reference(error: &ReferenceError, scenario: &Scenario) -> Self {
        let reason = match (error, scenario.robot()) {
            (ReferenceError::SingularMassMatrix { joint }, Some(robot)) => {
                singular(&robot.mechanism, joint.as_deref())
            }
            _ => {
                let fix = "shorten the duration, or look for an effort, a damping or an inertia of the wrong size";
                Diagnostic::new(error.to_string(), fix).in_file(&scenario.path)
            }
        };
        let bad_input = matches!(error, ReferenceError::SingularMassMatrix { .. });
        Self { reason, bad_input, warnings: scenario.all_warnings().cloned().collect() }
    }
}

/// A mass matrix that is singular at a joint or, without one, at the free base.
pub(crate) fn singular(mechanism: &Mechanism, joint: Option<&str>) -> Diagnostic {
    let index = mechanism.joints().iter().position(|own| Some(own.name.as_str()) == joint);
    let body = index.map_or(0, |index| index + 1);
    let link = mechanism.naming_link(body);
    let lacks = match mechanism.bodies()[body].mass_properties.mass {
        mass if mass > 0.0 => "too little inertia, or an impossible one",
        _ if link.inertial.is_none() => "no <inertial>",
        _ => "no mass",
    };
    let (mover, fix) = match joint {
        Some(joint) => (format!("joint `{joint}`"), ", or make the joint fixed"),
        None => ("the floating base".into(), ", or leave the base fixed"),
    };
    let name = &link.name;
    let message = format!(
        "link `{name}` has {lacks}, so {mover} has no defined motion: the mass matrix is singular"
    );
    let fix = match link.name.as_str() {
        "world" => {
            "the file holds the robot to the world: leave the base fixed, or free it there".into()
        }
        _ => format!("give the link an <inertial> with a positive mass and inertia{fix}"),
    };
    link.source.fault(message, fix)
}

pub(crate) fn check_size(mechanism: &Mechanism) -> Result<(), Diagnostic> {
    let Some(joint) = mechanism.joints().get(MAX_MOVING_JOINTS) else { return Ok(()) };
    let message = format!("more than {MAX_MOVING_JOINTS} joints move, which is the limit");
    let fix = "check a part of the robot, or make some of its joints fixed";
    Err(joint.source.fault(message, fix))
}
