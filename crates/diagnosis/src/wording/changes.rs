//! A finding for each fitted change.

use backend::Cause;
use model::Joint;
use results::Finding;

use super::numbers::vector_pair;
use super::{Place, Quantity, SLIDING, TURNING, Wording, inertia, number, pair, vector};
use crate::fit::{Change, Explanation, Fitter, Kind, Scope, Site};
use crate::plant::{Drive, Plant};

/// The most alternatives that a finding lists.
const ALTERNATIVES: usize = 8;

/// One change, in the light of the others.
pub(super) struct Context<'a> {
    pub wording: &'a Wording<'a>,
    pub fitter: &'a Fitter<'a>,
    pub change: &'a Change,
    pub others: &'a [Change],
    /// The plant without this change, and with it.
    pub before: Plant,
    pub after: Plant,
    /// The joints or links at which they differ.
    pub places: Vec<usize>,
}

/// What a finding says.
pub(super) struct Statement {
    pub place: Place,
    pub message: String,
    pub quantity: Option<Quantity>,
}

/// The findings of an explanation, each with its share of the error and its alternatives.
pub(crate) fn findings(
    wording: &Wording,
    fitter: &Fitter,
    explanation: &Explanation,
) -> Vec<(Kind, Finding)> {
    let Explanation { fit, rivals } = explanation;
    let left = fitter.residual(&fit.changes);
    let effect = |index: usize| {
        fitter.evidence.relative_size(&(fitter.residual(&fit.without(index)) - &left))
    };
    let effects: Vec<f64> = (0..fit.changes.len()).map(effect).collect();
    let whole = effects.iter().sum::<f64>()
        + if fit.fits { 0.0 } else { fitter.evidence.relative_size(&left) };
    let mut findings = Vec::new();
    for (index, change) in fit.changes.iter().enumerate() {
        let others = fit.without(index);
        for part in parts(change, fitter) {
            let Some(mut finding) = describe(wording, fitter, &part, &others) else { continue };
            let alone =
                fitter.residual(&[others.as_slice(), &[part]].concat()) - fitter.residual(&others);
            finding.explains = Some((fitter.evidence.relative_size(&alone) / whole).min(1.0));
            if change.scope != Scope::Each {
                let rivals = rivals[index]
                    .iter()
                    .filter_map(|rival| describe(wording, fitter, rival, &others));
                finding.alternatives = alternatives(&finding, rivals);
            }
            findings.push((change.kind, finding));
        }
    }
    findings
}

/// A change with a value of its own for each joint is as many findings.
fn parts(change: &Change, fitter: &Fitter) -> Vec<Change> {
    if change.scope != Scope::Each || change.kind.site() == Site::Link {
        return vec![change.clone()];
    }
    let part = |(place, values): (usize, &[f64])| Change {
        values: values.to_vec(),
        ..Change::new(change.kind, Scope::One(place), fitter.file)
    };
    change.targets(fitter.file).into_iter().map(part).collect()
}

/// The first rival for each other cause or place, as `cause: message`.
fn alternatives(finding: &Finding, rivals: impl Iterator<Item = Finding>) -> Vec<String> {
    let identity = |finding: &Finding| (finding.cause, finding.joint.clone(), finding.link.clone());
    let (mut seen, mut listed) = (vec![identity(finding)], Vec::new());
    for rival in rivals {
        if !seen.contains(&identity(&rival)) && listed.len() < ALTERNATIVES {
            seen.push(identity(&rival));
            listed.push(format!("{}: {}", rival.cause, rival.message));
        }
    }
    listed
}

/// `None` if the change changes nothing.
fn describe(
    wording: &Wording,
    fitter: &Fitter,
    change: &Change,
    others: &[Change],
) -> Option<Finding> {
    let (before, after) = (fitter.plant(others), fitter.plant(others.iter().chain([change])));
    let site = change.kind.site();
    let differs = |&place: &usize| match site {
        Site::World | Site::Base => true,
        Site::Link => !before.has_link_of(&after, place) && after.is_felt(place),
        _ => {
            before.robot.joints[place] != after.robot.joints[place]
                || !before.has_drive_of(&after, place)
        }
    };
    let places: Vec<usize> = site.places(fitter.file).into_iter().filter(differs).collect();
    if places.is_empty() {
        return None;
    }
    let context = Context { wording, fitter, change, others, before, after, places };
    let Statement { place, message, quantity } = match (change.kind.cause(), site) {
        (Cause::Gravity, _) => gravity(&context),
        (Cause::Inertia, _) => inertia::statement(&context),
        (Cause::Kinematics, _) => kinematics(&context),
        (_, Site::Link) => drag(&context),
        (_, Site::Base) => base(&context),
        _ => drive(&context),
    };
    Some(wording.finding(change.kind.cause(), place, message, quantity))
}

pub(super) fn quantity(name: impl Into<String>, declared: f64, observed: f64) -> Option<Quantity> {
    Some(Quantity { name: name.into(), declared: Some(declared), observed })
}

fn gravity(context: &Context) -> Statement {
    let (declared, observed) = (context.before.gravity, context.after.gravity);
    let (message, quantity) = if context.change.kind == Kind::GravityTurned {
        let (degrees, (was, is)) =
            (declared.angle(&observed).to_degrees(), vector_pair(&declared, &observed));
        (
            format!("gravity is turned by {}°, to {is} m/s² from {was}", number(degrees)),
            quantity("turn of gravity (°)", 0.0, degrees),
        )
    } else {
        let along = context.change.kind == Kind::GravityScale && declared.dot(&observed) >= 0.0;
        let (was, is) = if along {
            pair(declared.norm(), observed.norm())
        } else {
            vector_pair(&declared, &observed)
        };
        (
            format!("gravity is {is} m/s², not {was}"),
            quantity("gravity (m/s²)", declared.norm(), observed.norm()),
        )
    };
    Statement { place: Place::Nowhere, message, quantity }
}

fn kinematics(context: &Context) -> Statement {
    let joint = context.places[0];
    let name = context.wording.joints(&[joint]);
    let (declared, observed) =
        (&context.before.robot.joints[joint], &context.after.robot.joints[joint]);
    let (old, new) = (declared.parent_from_joint, observed.parent_from_joint);
    let (distance, degrees) = (
        (new.translation.vector - old.translation.vector).norm(),
        old.rotation.angle_to(&new.rotation).to_degrees(),
    );
    let (shift, turn) = (
        quantity("shift of the origin (m)", 0.0, distance),
        quantity("turn of the origin (°)", 0.0, degrees),
    );
    let (message, quantity) = match context.change.kind {
        Kind::AxisFlipped => (
            format!("{name} runs backwards: its axis has the opposite sign"),
            quantity("sign of the axis", 1.0, -1.0),
        ),
        Kind::OriginIgnored => (
            format!("the `<origin>` of {name} is ignored"),
            if degrees > 0.0 { turn } else { shift },
        ),
        Kind::Axis => {
            let (degrees, (was, is)) = (
                declared.axis.angle(&observed.axis).to_degrees(),
                vector_pair(&declared.axis, &observed.axis),
            );
            (
                format!(
                    "the axis of {name} is {is}, {}° from the {was} of your file",
                    number(degrees)
                ),
                quantity("turn of the axis (°)", 0.0, degrees),
            )
        }
        Kind::Shift => {
            let (was, is) = vector_pair(&old.translation.vector, &new.translation.vector);
            (
                format!(
                    "the origin of {name} is at {is} m, {} m from the {was} of your file",
                    number(distance)
                ),
                shift,
            )
        }
        _ => {
            let about = vector(&old.rotation.rotation_to(&new.rotation).scaled_axis().normalize());
            (
                format!(
                    "the origin of {name} is turned by {}° about {about} of its parent",
                    number(degrees)
                ),
                turn,
            )
        }
    };
    Statement { place: Place::Joint(joint), message, quantity }
}

fn drag(context: &Context) -> Statement {
    let link = context.places[0];
    let [linear, quadratic, angular, angular_quadratic] = std::array::from_fn(|term| {
        context.after.drags[link][term] - context.before.drags[link][term]
    });
    let law = |what: &str, speed: &str, linear: f64, quadratic: f64| match (
        linear != 0.0,
        quadratic != 0.0,
    ) {
        (false, false) => None,
        (true, false) => Some(format!("{what}·{speed}·{}", number(linear))),
        (false, true) => Some(format!("{what}·{speed}·{}·|{speed}|", number(quadratic))),
        (true, true) => {
            Some(format!("{what}·{speed}·({} + {}·|{speed}|)", number(linear), number(quadratic)))
        }
    };
    let laws = [
        law("a force of −m", "v", linear, quadratic),
        law("a torque of −I", "ω", angular, angular_quadratic),
    ];
    let message = format!(
        "{} {} damping that your file does not declare: {}",
        context.wording.links(&context.places),
        has(&context.places),
        laws.into_iter().flatten().collect::<Vec<_>>().join(" and "),
    );
    let terms = [
        ("linear damping (1/s)", linear),
        ("angular damping (1/s)", angular),
        ("quadratic linear damping (1/m)", quadratic),
    ];
    let (name, value) = terms
        .into_iter()
        .find(|term| term.1 != 0.0)
        .unwrap_or(("quadratic angular damping (1/rad)", angular_quadratic));
    Statement { place: Place::Link(link), message, quantity: quantity(name, 0.0, value) }
}

fn base(context: &Context) -> Statement {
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

pub(super) fn has(places: &[usize]) -> &'static str {
    if places.len() == 1 { "has" } else { "each have" }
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

fn drive(context: &Context) -> Statement {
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
    // A default can happen to be what the file declares for some joints.
    let differs = |&joint: &usize| {
        let (_, _, declared, observed) = drive_parameter(context, joint);
        (observed - declared).abs() > 1e-3 * observed.abs()
    };
    if places.iter().any(differs) {
        places.retain(differs);
    }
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
