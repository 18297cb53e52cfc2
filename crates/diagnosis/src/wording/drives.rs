//! What to say of the losses, springs and drives at a joint or a free base.

use model::Feature;
use model::mechanism::Joint;

use super::context::{Context, Statement, has};
use super::{Place, SLIDING, TURNING, number, pair, quantity, vector};
use crate::candidate::Drive;
use crate::fit::{Kind, Site};
use crate::joint_load::Load;

pub(super) fn base(context: &Context) -> Statement {
    let (base, name) = (context.after.base, context.wording.links(&[0]));
    // Of the linear and the angular part, those that have changed, each with its label.
    let changed = |values: [f64; 2], labels: [&'static str; 2], unchanged: f64| {
        values.into_iter().zip(labels).filter(move |&(value, _)| value != unchanged)
    };
    let (message, quantity) = match context.change.kind {
        Kind::BaseDamping => {
            let mut parts = changed(base.damping, [SLIDING.damping, TURNING.damping], 0.0);
            let amounts = parts.clone().map(|(value, unit)| format!("{} {unit}", number(value)));
            let amounts = amounts.collect::<Vec<_>>().join(" and ");
            let message = format!(
                "the free base, {name}, has {amounts} of damping that your file does not declare"
            );
            let first = |(value, unit)| quantity(format!("damping ({unit})"), 0.0, value);
            (message, parts.next().and_then(first))
        }
        Kind::WrenchGain => {
            let mut parts = changed(base.gains, ["force", "torque"], 1.0);
            let amount = |(gain, part)| format!("{} times the {part}", pair(1.0, gain).1);
            let amounts = parts.clone().map(amount).collect::<Vec<_>>().join(" and ");
            let message = format!("the free base, {name}, gets {amounts} that it is given");
            let first = |(gain, part)| quantity(format!("{part} gain"), 1.0, gain);
            (message, parts.next().and_then(first))
        }
        _ => {
            let (at, distance) = (vector(&base.force_point), base.force_point.norm());
            (
                format!("the force on the free base acts at {at} m in {name}, not at its origin"),
                quantity("distance of the force from the origin (m)", 0.0, distance),
            )
        }
    };
    Statement { place: Place::Link(0), message, quantity }
}

/// A parameter of one joint: its name, its unit, and its declared and observed values.
fn drive_parameter(context: &Context, joint: usize) -> (&'static str, &'static str, f64, f64) {
    let units = context.wording.joint_units(joint);
    let friction_at_rest =
        |joint: &Joint, drive: &Drive| if drive.grips { joint.friction } else { 0.0 };
    let (name, unit, value): (_, _, fn(&Joint, &Drive) -> f64) = match context.change.kind {
        Kind::Damping | Kind::DampingReplaced => {
            ("damping", units.damping, |joint, _| joint.damping)
        }
        Kind::QuadraticDamping => {
            ("quadratic damping", units.quadratic_damping, |_, drive| drive.quadratic_damping)
        }
        Kind::Armature | Kind::ArmatureScale | Kind::Applied(Feature::Armature) => {
            ("rotor inertia", units.inertia, |joint, _| joint.armature)
        }
        Kind::Spring | Kind::StiffnessScale | Kind::Applied(_) => {
            ("spring stiffness", units.stiffness, |joint, _| joint.stiffness)
        }
        Kind::SpringPosition => {
            ("spring position", units.position, |joint, _| joint.spring_position)
        }
        Kind::KpScale => ("kp", units.stiffness, |joint, _| joint.kp),
        Kind::KdScale => ("kd", units.damping, |joint, _| joint.kd),
        Kind::TargetOffset => {
            ("offset of the target", units.position, |_, drive| drive.target_offset)
        }
        Kind::TargetVelocityIgnored => {
            ("share of the target velocity", "ratio", |_, drive| f64::from(drive.tracks_velocity))
        }
        Kind::ServoClampedAlone | Kind::DriveClampIgnored | Kind::DriveClampScale => {
            ("effort limit", units.effort, |joint, _| joint.effort_clamp.unwrap_or(0.0))
        }
        Kind::Gain => ("effort gain", "ratio", |_, drive| drive.gain),
        Kind::Clamp | Kind::ClampAtLimit => {
            ("largest effort", units.effort, |_, drive| drive.effort_limit.abs())
        }
        Kind::NoGrip => ("friction at rest", units.effort, friction_at_rest),
        Kind::LoadFriction(_) => {
            ("friction for each unit of load", "ratio", |_, drive| drive.load_friction.iter().sum())
        }
        _ => ("friction", units.effort, |joint, _| joint.friction),
    };
    let [declared, observed] = [context.declared, &context.after]
        .map(|model| value(&model.parts.joints()[joint], &model.drives[joint]));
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
        let size = observed.abs().max(declared.abs()).max(f64::MIN_POSITIVE);
        if clamps { 1.0 } else { (observed - declared).abs() / size }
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
            "the effort on {joints} is clamped at {is} {unit}, the effort limit in your file"
        ),
        Kind::Clamp => format!("the effort on {joints} is clamped at {is} {unit}"),
        Kind::DriveClampIgnored => {
            format!("the effort limit of {joints}, {was} {unit}, is ignored")
        }
        Kind::ServoClampedAlone => format!(
            "the effort limit of {joints}, {was} {unit}, clamps the servo alone, and the effort is added past it"
        ),
        Kind::DriveClampScale => {
            format!("the drive of {joints} is clamped at {is} {unit}, not {was}")
        }
        Kind::SpringPosition => format!("the spring of {joints} rests at {is} {unit}, not {was}"),
        Kind::TargetOffset => format!("the servo of {joints} aims {is} {unit} past its target"),
        Kind::TargetVelocityIgnored => format!("the servo of {joints} ignores its target velocity"),
        Kind::Applied(_) => format!(
            "{joints} {has} {is} {unit} of {name}, which your file declares and this comparison leaves out"
        ),
        Kind::KpScale | Kind::KdScale => {
            format!("the servo of {joints} has a {name} of {is} {unit}, not {was}")
        }
        Kind::LoadFriction(load) => format!(
            "{joints} {has} friction that grows with the load, which your file does not declare: \
             {is} times {}",
            match load {
                Load::Force => "the force through the joint",
                Load::Unresisted => "the sum of the force and the torque through the joint",
            }
        ),
        _ if declared == 0.0 => {
            format!("{joints} {has} {is} {unit} of {name} that your file does not declare")
        }
        _ if observed == 0.0 => {
            format!("{joints} {has} no {name}, though your file declares {was} {unit}")
        }
        _ => format!("{joints} {has} {is} {unit} of {name} where your file declares {was}"),
    };
    if matches!(context.change.kind, Kind::Spring | Kind::Applied(Feature::Springs))
        && observed > 0.0
    {
        let (joint, drive) =
            (&context.after.parts.joints()[places[0]], &context.after.drives[places[0]]);
        let position = number(joint.spring_position + drive.preload / joint.stiffness);
        message +=
            &format!(", at rest at {position} {}", context.wording.joint_units(places[0]).position);
    }
    if !rest.is_empty() {
        message += &format!("; the {name} of {} is off too", context.wording.joints(&rest));
    }
    let quantity = quantity(format!("{name} ({unit})"), (!clamps).then_some(declared), observed)
        .filter(|_| {
            !matches!(context.change.kind, Kind::DriveClampIgnored | Kind::ServoClampedAlone)
        });
    Statement { place: Place::Joint(places[0]), message, quantity }
}
