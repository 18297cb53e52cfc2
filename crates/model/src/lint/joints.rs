//! Limits that no real joint has.

use std::collections::HashSet;
use std::f64::consts::{PI, TAU};

use nalgebra::{Isometry3, Point3, UnitQuaternion, Vector3};

use super::rounded;
use crate::diagnostic::quoted;
use crate::mechanism::{Body, Joint};
use crate::{Conditions, Diagnostic, MassProperties, Motion, RobotFile};

/// The positions in a joint's range at which its load is tried.
const SAMPLES: u32 = 64;

/// A joint that carries one of the bodies in `mistrusted` is not held to their weight.
pub(super) fn faults(robot: &RobotFile, mistrusted: &HashSet<usize>) -> Vec<Diagnostic> {
    let gravity = robot.gravity.unwrap_or(Conditions::DEFAULT_GRAVITY);
    let joints = robot.mechanism.joints().iter().zip(loads(robot, mistrusted));
    let faults = joints.flat_map(|(joint, load)| {
        [zero_limits(joint), degrees(joint), load.and_then(|it| weakness(joint, &it, &gravity))]
    });
    faults.flatten().collect()
}

fn about(joint: &Joint, what: &str, fix: &str) -> Diagnostic {
    joint.source.fault(format!("joint {} {what}", quoted(&joint.name)), fix)
}

fn zero_limits(joint: &Joint) -> Option<Diagnostic> {
    let names = match [joint.effort_limit, joint.velocity_limit].map(|it| it == Some(0.0)) {
        [true, true] => "an `effort` and a `velocity` limit",
        [true, false] => "an `effort` limit",
        [false, true] => "a `velocity` limit",
        [false, false] => return None,
    };
    let what = format!(
        "has {names} of zero, as exporters write where none was entered: \
         some engines take zero for no limit, and others leave the joint limp or locked"
    );
    Some(about(joint, &what, "give the motor's real limits"))
}

fn degrees(joint: &Joint) -> Option<Diagnostic> {
    let range @ [lower, upper] = joint.range().filter(|_| joint.motion() == Motion::Turn)?;
    // 50, 100 and 200 more often stand for no limit.
    let is_whole =
        range.iter().all(|it| it % 5.0 == 0.0 && ![50.0, 100.0, 200.0].contains(&it.abs()));
    let what = format!("turns from {lower} to {upper} rad, which looks like degrees");
    let fix =
        format!("if so, write {} to {}", rounded(lower.to_radians()), rounded(upper.to_radians()));
    (is_whole && (30.0..=360.0).contains(&lower.abs().max(upper.abs())))
        .then(|| about(joint, &what, &fix))
}

/// All that a joint carries, with every joint at its start.
struct Load {
    world_from_child: Isometry3<f64>,
    mass: f64,
    /// The mass times the place of its centre, in the world.
    moment: Vector3<f64>,
}

fn start(joint: &Joint) -> f64 {
    let position = joint.initial_position;
    joint.range().map_or(position, |[lower, upper]| position.clamp(lower, upper))
}

fn loads(robot: &RobotFile, mistrusted: &HashSet<usize>) -> Vec<Option<Load>> {
    let (bodies, joints) = (robot.mechanism.bodies(), robot.mechanism.joints());
    let mut poses = vec![Isometry3::identity()];
    for joint in joints {
        poses.push(poses[joint.parent] * joint.parent_from_child(start(joint)));
    }
    let own = |(index, (body, pose)): (usize, (&Body, Isometry3<f64>))| {
        let [all, weightless] = [body.mass_properties, body.weightless];
        let moment = |it: MassProperties| it.mass * (pose * Point3::from(it.center_of_mass)).coords;
        let (mass, moment) = (all.mass - weightless.mass, moment(all) - moment(weightless));
        (!mistrusted.contains(&index)).then_some(Load { world_from_child: pose, mass, moment })
    };
    let mut loads: Vec<_> = bodies.iter().zip(poses).enumerate().map(own).collect();
    for (index, joint) in joints.iter().enumerate().rev() {
        let carried = loads[index + 1].as_ref().map(|it| (it.mass, it.moment));
        loads[joint.parent] =
            loads[joint.parent].take().zip(carried).map(|(load, (mass, moment))| Load {
                mass: load.mass + mass,
                moment: load.moment + moment,
                ..load
            });
    }
    loads.split_off(1)
}

fn weakness(joint: &Joint, load: &Load, gravity: &Vector3<f64>) -> Option<Diagnostic> {
    // A spring or a leader may hold it in the motor's place.
    let is_alone = joint.stiffness == 0.0 && joint.coupling.is_none();
    let limit = joint.effort_limit.filter(|&limit| limit > 0.0 && is_alone)?;
    let axis = load.world_from_child * joint.axis;
    let (needed, unit, pose) = match joint.motion() {
        Motion::Slide => ((load.mass * gravity.dot(&axis)).abs(), "N", String::new()),
        Motion::Turn => {
            let arm = load.moment - load.mass * load.world_from_child.translation.vector;
            let torque = |position: f64| {
                let turn = UnitQuaternion::from_axis_angle(&axis, position - start(joint));
                (turn * arm).cross(gravity).dot(&axis).abs()
            };
            let [lower, upper] =
                joint.range().filter(|it| it[1] - it[0] < TAU).unwrap_or([-PI, PI]);
            let positions = (0..=SAMPLES)
                .map(|it| lower + (upper - lower) * f64::from(it) / f64::from(SAMPLES));
            let worst = positions.max_by(|a, b| torque(*a).total_cmp(&torque(*b)))?;
            (torque(worst), "N·m", format!(" at {worst:.2} rad"))
        }
    };
    let what = format!(
        "has an `effort` limit of {} {unit}, too weak to hold up what it carries: that takes {} {unit}{pose}",
        rounded(limit),
        rounded(needed)
    );
    let fix =
        "give the effort after the gears, not the bare motor's, or check the masses beyond it";
    (needed > limit).then(|| about(joint, &what, fix))
}
