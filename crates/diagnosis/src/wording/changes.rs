//! A finding for each fitted change.

use backend::Cause;
use results::Finding;

use super::numbers::vector_pair;
use super::{Place, Quantity, Wording, drives, inertia, number, pair, vector};
use crate::fit::{Change, Explanation, Fitter, Kind, Scope, Site};
use crate::plant::Plant;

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
        (_, Site::Base) => drives::base(&context),
        _ => drives::drive(&context),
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

pub(super) fn has(places: &[usize]) -> &'static str {
    if places.len() == 1 { "has" } else { "each have" }
}
