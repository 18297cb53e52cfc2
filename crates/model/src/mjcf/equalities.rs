//! Equalities. A linear one between two joints is a coupling, and any other that acts is refused.

use super::attributes::{Attributes, BOOLEAN};
use super::defaults::MAIN;
use super::robot::{Part, Robot};
use super::settings::Flag;
use super::tendons::{Route, Tendons};
use crate::Diagnostic;
use crate::mechanism::{Coupling, Joint};
use crate::xml::Element;

const SWITCH_OFF: &str = "give it `active=\"false\"`, to check the robot without it";

pub(super) fn couple<'a>(robot: &mut Robot<'a>, tendons: &Tendons<'_>) -> Result<(), Diagnostic> {
    let scene = robot.scene;
    for element in scene.root.children_named("equality").flat_map(|it| &it.children) {
        let given = Attributes(element);
        let mut active = scene.defaults.of(element, MAIN)?.equality_active;
        given.read_word("active", BOOLEAN, &mut active)?;
        if !active || !scene.options.has(Flag::Equality) {
            continue;
        }
        let (acts, what) = match element.name.as_str() {
            "joint" => {
                couple_joints(robot, element)?;
                continue;
            }
            "tendon" => {
                let ends = [tendons.find(element, "tendon1")?, tendons.find(element, "tendon2")?];
                let acts = ends.iter().flatten().any(|it| !matches!(it.route, Route::Apart));
                (acts, "is an equality that holds a tendon".into())
            }
            tag @ ("connect" | "weld") => {
                let ends =
                    [("body1", "body"), ("body2", "body"), ("site1", "site"), ("site2", "site")];
                (robot.touches(element, &ends)?, format!("closes a kinematic loop (<{tag}>)"))
            }
            _ => (true, "holds a flex".into()),
        };
        if acts {
            return Err(given.unsupported("equality", &what, SWITCH_OFF));
        }
    }
    Ok(())
}

fn couple_joints<'a>(robot: &mut Robot<'a>, element: &'a Element) -> Result<(), Diagnostic> {
    let given = Attributes(element);
    let refuse = |what| Err(given.unsupported("equality", what, SWITCH_OFF));
    given.required("joint1")?;
    let ends = (robot.find(element, "joint1", "joint")?, robot.find(element, "joint2", "joint")?);
    let (first, second) = match ends {
        (Some(Part::Joint(first, _)), Some(Part::Joint(second, _))) => (first, second),
        (Some(Part::Apart), None | Some(Part::Apart)) => return Ok(()),
        (_, None) => return refuse("is an equality that locks one joint"),
        _ => return refuse("couples a joint to a free joint or to another model"),
    };
    let mut polynomial = [0.0, 1.0, 0.0, 0.0, 0.0];
    given.read_first("polycoef", &mut polynomial)?;
    let [constant, multiplier, 0.0, 0.0, 0.0] = polynomial else {
        return refuse("is an equality with a nonlinear `polycoef`");
    };
    let joints = robot.parts.joints_mut();
    // The polynomial relates the two joints' distances from their `ref`.
    let offset =
        joints[first].initial_position + constant - multiplier * joints[second].initial_position;
    let (follower, coupling) = match joints[first].coupling {
        Some(_) if multiplier != 0.0 => {
            (second, Coupling::new(first, 1.0 / multiplier, -offset / multiplier))
        }
        _ => (first, Coupling::new(second, multiplier, offset)),
    };
    if joints[follower].coupling.is_some() || leads(joints, follower, coupling.leader) {
        return refuse("couples two joints that earlier equalities hold already");
    }
    joints[follower].coupling = Some(coupling);
    Ok(())
}

/// Whether a joint is another, or leads it through any chain of couplings.
fn leads(joints: &[Joint], leader: usize, follower: usize) -> bool {
    let next = |&joint: &usize| joints[joint].coupling.map(|coupling| coupling.leader);
    std::iter::successors(Some(follower), next).any(|joint| joint == leader)
}
