//! Reads a scenario or a robot and solves its true motions, or says why that cannot be done.

use std::path::Path;
use std::sync::Arc;

use analytic::ReferenceError;
use model::{BodyTree, Diagnostic, Disk, Scenario, Subject, Tolerance, Urdf};
use results::{Problem, RunError, ScenarioRecord};

use crate::failure::Failure;
use crate::inputs::{Item, slashed};
use crate::judge::Trial;
use crate::motions::{self, CheckSettings};
use crate::record;

/// The mass matrix takes time that grows with the cube of this, in every engine.
const MAX_MOVING_JOINTS: usize = 1000;

/// An item that engines can be judged on.
pub(crate) struct Prepared {
    pub(crate) trial: Trial,
    pub(crate) record: ScenarioRecord,
}

/// Why no engine can be judged on an item.
#[derive(Debug)]
pub(crate) struct Refusal {
    pub(crate) reason: Diagnostic,
    /// Whether the file is at fault, and not the reference.
    pub(crate) bad_input: bool,
    /// What was doubtful in the file, which often is why.
    pub(crate) warnings: Vec<Diagnostic>,
}

impl From<Diagnostic> for Box<Refusal> {
    fn from(reason: Diagnostic) -> Self {
        Self::new(Refusal { reason, bad_input: true, warnings: Vec::new() })
    }
}

impl From<&Refusal> for RunError {
    fn from(refusal: &Refusal) -> Self {
        Self { bad_input: refusal.bad_input, problem: Problem::from(&refusal.reason) }
    }
}

impl From<Box<Refusal>> for Failure {
    fn from(refusal: Box<Refusal>) -> Self {
        if refusal.bad_input { refusal.reason.into() } else { Self::incomplete(refusal.reason) }
    }
}

impl Refusal {
    /// Why the reference has no motion for a scenario, placed in the user's files.
    pub(crate) fn of_reference(error: &ReferenceError, scenario: &Scenario) -> Box<Self> {
        let urdf = robot_of(scenario);
        let reason = match (error, urdf) {
            (ReferenceError::SingularMassMatrix { joint }, Some(urdf)) => singular(urdf, joint.as_deref()),
            _ => Diagnostic::new(
                error.to_string(),
                "shorten the duration, or look for an effort, a damping or an inertia of the wrong size",
            )
            .in_file(&scenario.path),
        };
        let bad_input = matches!(error, ReferenceError::SingularMassMatrix { .. });
        Box::new(Self { reason, bad_input, warnings: warnings(scenario).cloned().collect() })
    }
}

/// `tolerance` gives the tolerance to judge by, from a scenario's own.
pub(crate) fn prepare(
    item: &Item,
    tolerance: impl Fn(Tolerance) -> Tolerance,
) -> Result<Prepared, Box<Refusal>> {
    let (mut motions, seed) = match (&item.check, &item.file) {
        (Some(settings), Some(file)) => {
            let urdf = read_robot(file, settings)?;
            check_something_moves(&urdf, settings)?;
            (motions::generate(&urdf, settings), settings.seed)
        }
        _ => (vec![(String::new(), read_scenario(item)?)], CheckSettings::default().seed),
    };
    for (_, scenario) in &mut motions {
        scenario.tolerance = tolerance(scenario.tolerance);
    }
    let lead = motions[0].1.clone();
    let trial = Trial::new(motions, seed).map_err(|error| Refusal::of_reference(&error, &lead))?;
    let mut record = ScenarioRecord {
        name: item.name.clone(),
        description: if item.check.is_some() { String::new() } else { lead.description.clone() },
        file: item.file.as_deref().map(slashed),
        robot_file: item.file.as_ref().and(robot_of(&lead)).map(|urdf| slashed(&urdf.path)),
        ..record::describe(&trial)
    };
    record.warnings.splice(0..0, warnings(&lead).map(Problem::from));
    Ok(Prepared { trial, record })
}

pub(crate) fn read_robot(file: &Path, settings: &CheckSettings) -> Result<Arc<Urdf>, Diagnostic> {
    if file.extension().is_some_and(|ending| ending == "toml") {
        let fix = "use `harness run` for a scenario";
        return Err(Diagnostic::new("this is a scenario, not a robot", fix).in_file(file));
    }
    let urdf = Urdf::read_with(file, &settings.xacro_args, &Disk)?;
    check_size(&urdf).map(|()| Arc::new(urdf))
}

pub(crate) fn read_scenario(item: &Item) -> Result<Scenario, Diagnostic> {
    let scenario = item.read_scenario()?;
    robot_of(&scenario).map_or(Ok(()), check_size).map(|()| scenario)
}

/// What is doubtful in a scenario and in its robot.
pub(crate) fn warnings(scenario: &Scenario) -> impl Iterator<Item = &Diagnostic> {
    scenario.warnings.iter().chain(robot_of(scenario).into_iter().flat_map(|urdf| &urdf.warnings))
}

pub(crate) fn with_defaults(own: Tolerance, defaults: Tolerance) -> Tolerance {
    Tolerance {
        position: own.position.or(defaults.position),
        velocity: own.velocity.or(defaults.velocity),
        energy: own.energy.or(defaults.energy),
        energy_joules: own.energy_joules.or(defaults.energy_joules),
    }
}

/// A mass matrix that is singular at a joint or, without one, at the free base.
pub(crate) fn singular(urdf: &Urdf, joint: Option<&str>) -> Diagnostic {
    let robot = &urdf.robot;
    let index = robot.joints.iter().position(|candidate| Some(candidate.name.as_str()) == joint);
    let link = &robot.links[index.map_or(0, |index| index + 1)];
    let tree = BodyTree::from(robot);
    let body = tree.bodies.iter().find(|body| body.name == link.name);
    let lacks = match body.map(|body| body.mass_properties.mass) {
        Some(mass) if mass > 0.0 => "too little inertia, or an impossible one",
        _ if link.inertial.is_none() => "no <inertial>",
        _ => "no mass",
    };
    let (mover, fix) = match joint {
        Some(joint) => (format!("joint `{joint}`"), ", or make the joint fixed"),
        None => ("the floating base".into(), ", or leave the base fixed"),
    };
    Diagnostic::new(
        format!(
            "link `{}` has {lacks}, so {mover} has no defined motion: the mass matrix is singular",
            link.name
        ),
        format!("give the link an <inertial> with a positive mass and inertia{fix}"),
    )
    .in_file(&urdf.path)
    .at_line(link.line)
}

fn robot_of(scenario: &Scenario) -> Option<&Urdf> {
    match &scenario.subject {
        Subject::Robot(robot) => Some(&robot.urdf),
        Subject::Boat(_) => None,
    }
}

fn check_size(urdf: &Urdf) -> Result<(), Diagnostic> {
    let Some(joint) = urdf.robot.moving_joints().nth(MAX_MOVING_JOINTS) else { return Ok(()) };
    let message = format!("more than {MAX_MOVING_JOINTS} joints move, which is the limit");
    let fix = "check a part of the robot, or make some of its joints fixed";
    Err(Diagnostic::new(message, fix).in_file(&urdf.path).at_line(joint.line))
}

fn check_something_moves(urdf: &Urdf, settings: &CheckSettings) -> Result<(), Diagnostic> {
    if settings.floating_base || urdf.robot.moving_joints().next().is_some() {
        return Ok(());
    }
    let fix = "check it as a free body, with --floating-base";
    Err(Diagnostic::new("no joint moves, so there is nothing to check", fix).in_file(&urdf.path))
}
