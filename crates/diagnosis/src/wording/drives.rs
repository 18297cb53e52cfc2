//! What to say of the losses and efforts at a joint or a free base.

use model::Joint;

use super::changes::{Context, Statement, has, quantity};
use super::{Place, Quantity, SLIDING, TURNING, number, pair, vector};
use crate::fit::{Kind, Site};
use crate::plant::Drive;

pub(super) fn base(context: &Context) -> Statement {
    let (base, name) = (context.after.base, context.wording.links(&[0]));
    let changed = |values: [f64; 2], unchanged: f64| {
        (0..2)
            .filter(move |&index| values[index] != unchanged)
            .map(move |index| (index, values[index]))
    };
    let (message, quantity) = match context.change.kind {
        Kind::BaseDamping => {
            let units = [SLIDING.damping, TURNING.damping];
            let amounts: Vec<String> = changed(base.damping, 0.0)
                .map(|(index, value)| format!("{} {}", number(value), units[index]))
                .collect();
            let first = changed(base.damping, 0.0).next().and_then(|(index, value)| {
                quantity(format!("damping ({})", units[index]), 0.0, value)
            });
            (
                format!(
                    "the free base, {name}, has {} of damping that your file does not declare",
                    amounts.join(" and ")
                ),
                first,
            )
        }
        Kind::WrenchGain => {
            let parts = ["force", "torque"];
            let amounts: Vec<String> = changed(base.gains, 1.0)
                .map(|(index, gain)| format!("{} times the {}", pair(1.0, gain).1, parts[index]))
                .collect();
            let first = changed(base.gains, 1.0)
                .next()
                .and_then(|(index, gain)| quantity(format!("{} gain", parts[index]), 1.0, gain));
            (
                format!("the free base, {name}, gets {} that it is given", amounts.join(" and ")),
                first,
            )
        }
        _ => (
            format!(
                "the force on the free base acts at {} m in {name}, not at its origin",
                vector(&base.force_point)
            ),
            quantity("distance of the force from the origin (m)", 0.0, base.force_point.norm()),
        ),
    };
    Statement { place: Place::Link(0), message, quantity }
}

/// A parameter of one joint: its name, its unit, and its declared and observed values.
fn drive_parameter(context: &Context, joint: usize) -> (&'static str, &'static str, f64, f64) {
    let units = context.wording.joint_units(joint);
    let (name, unit, value): (_, _, fn(&Joint, &Drive) -> f64) = match context.change.kind {
        Kind::Damping | Kind::DampingReplaced => {
            ("damping", units.damping, |joint, _| joint.damping)
        }
        Kind::QuadraticDamping => {
            ("quadratic damping", units.quadratic_damping, |_, drive| drive.quadratic_damping)
        }
        Kind::Armature => ("rotor inertia", units.inertia, |_, drive| drive.armature),
        Kind::Gain => ("effort gain", "ratio", |_, drive| drive.gain),
        Kind::Clamp | Kind::ClampAtLimit => {
            ("largest effort", units.effort, |_, drive| drive.effort_limit.abs())
        }
        Kind::NoGrip => {
            (
                "friction at rest",
                units.effort,
                |joint, drive| if drive.grips { joint.friction } else { 0.0 },
            )
        }
        _ => ("friction", units.effort, |joint, _| joint.friction),
    };
    let [declared, observed] = [context.fitter.declared, &context.after]
        .map(|plant| value(&plant.robot.joints[joint], &plant.drives[joint]));
    // What a fit leaves of a parameter that the engine ignores.
    let vanished = declared.is_finite() && observed.abs() < 1e-4 * declared.abs();
    (name, unit, declared, if vanished { 0.0 } else { observed })
}

pub(super) fn drive(context: &Context) -> Statement {
    let clamps = matches!(context.change.kind, Kind::Clamp | Kind::ClampAtLimit);
    let mut places = context.places.clone();
    if clamps && places.len() > 1 {
        // Of a limit that no effort reached, the motion says nothing.
        let slots = Site::MovingJoint.places(context.wording.file);
        let reached = |slot: usize| {
            context.fitter.evidence.samples.iter().any(|sample| {
                sample.input.efforts[slot].abs() > context.after.drives[slots[slot]].effort_limit
            })
        };
        places.sort_by_key(|joint| !slots.binary_search(joint).is_ok_and(reached));
        places.truncate((0..slots.len()).filter(|&slot| reached(slot)).count().max(1));
    }
    // The joint that differs most leads. A default can be just what the file declares for others.
    let gap = |joint: &usize| {
        let (_, _, declared, observed) = drive_parameter(context, *joint);
        if clamps {
            1.0
        } else {
            (observed - declared).abs() / observed.abs().max(declared.abs()).max(f64::MIN_POSITIVE)
        }
    };
    places.sort_by(|a, b| gap(b).total_cmp(&gap(a)));
    places.truncate(places.iter().filter(|joint| gap(joint) > 1e-3).count().max(1));
    let first = drive_parameter(context, places[0]);
    let (alike, rest): (Vec<usize>, Vec<usize>) =
        places.iter().partition(|&&joint| drive_parameter(context, joint) == first);
    let (name, unit, declared, observed) = first;
    let (joints, has, (was, is)) =
        (context.wording.joints(&alike), has(&alike), pair(declared, observed));
    let mut message = match context.change.kind {
        Kind::Gain if observed == 0.0 => format!("the effort on {joints} has no effect"),
        Kind::Gain => format!("the effort on {joints} is multiplied by {is}"),
        Kind::ClampAtLimit => format!(
            "the effort on {joints} is clamped at {is} {unit}, the `effort` of the `<limit>`"
        ),
        Kind::Clamp => format!("the effort on {joints} is clamped at {is} {unit}"),
        _ if declared == 0.0 => {
            format!("{joints} {has} {is} {unit} of {name} that your file does not declare")
        }
        _ if observed == 0.0 => {
            format!("{joints} {has} no {name}, though your file declares {was} {unit}")
        }
        _ => format!("{joints} {has} {is} {unit} of {name} where your file declares {was}"),
    };
    if !rest.is_empty() {
        message += &format!("; the {name} of {} is off too", context.wording.joints(&rest));
    }
    let quantity = Quantity {
        name: format!("{name} ({unit})"),
        declared: (!clamps).then_some(declared),
        observed,
    };
    Statement { place: Place::Joint(places[0]), message, quantity: Some(quantity) }
}
