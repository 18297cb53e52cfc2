//! A finding for each fitted change.

use backend::Cause;
use results::record::{Alternative, Finding};

use super::context::{Context, Statement, has};
use super::numbers::vector_pair;
use super::{Place, Wording, drives, inertia, number, pair, quantity, vector};
use crate::fit::{Change, Explanation, Fitter, Kind, Scope, Site};

/// The most alternatives that a finding lists.
const ALTERNATIVES: usize = 8;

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
                let described = |rival| describe(wording, fitter, rival, &others);
                finding.alternatives =
                    alternatives(&finding, rivals[index].iter().filter_map(described));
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

/// The first rival for each other cause or place.
fn alternatives(finding: &Finding, rivals: impl Iterator<Item = Finding>) -> Vec<Alternative> {
    let identity = |finding: &Finding| (finding.cause, finding.joint.clone(), finding.link.clone());
    let (mut seen, mut listed) = (vec![identity(finding)], Vec::new());
    for rival in rivals {
        if !seen.contains(&identity(&rival)) && listed.len() < ALTERNATIVES {
            seen.push(identity(&rival));
            listed.push(rival.into());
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
    let (before, after) = (fitter.model(others), fitter.model(others.iter().chain([change])));
    let site = change.kind.site();
    let differs = |&place: &usize| match site {
        Site::World | Site::Base => true,
        Site::Link => !before.has_link_of(&after, place) && after.is_felt(place),
        _ => {
            before.parts.joints()[place] != after.parts.joints()[place]
                || !before.has_drive_of(&after, place)
        }
    };
    let places: Vec<usize> = site.places(fitter.file).into_iter().filter(differs).collect();
    if places.is_empty() {
        return None;
    }
    let context = Context { wording, fitter, change, others, before, after, places };
    let Statement { place, message, quantity } = match (change.kind.cause(), site) {
        (Cause::Gravity, Site::Link) => weight(&context),
        (Cause::Gravity, _) => gravity(&context),
        (Cause::Inertia, _) => inertia::statement(&context),
        (Cause::Kinematics, _) => kinematics(&context),
        (_, Site::Link) => drag(&context),
        (_, Site::Base) => drives::base(&context),
        _ => drives::drive(&context),
    };
    let mut finding = wording.finding(change.kind.cause(), place, message, quantity);
    if let (Kind::Applied(feature), Place::Joint(part) | Place::Link(part)) = (change.kind, place) {
        wording.applied(&mut finding, feature, part);
    }
    Some(finding)
}

fn gravity(context: &Context) -> Statement {
    let (declared, observed) = (context.before.gravity, context.after.gravity);
    let along = context.change.kind == Kind::GravityScale && declared.dot(&observed) >= 0.0;
    let (was, is) = if along {
        pair(declared.norm(), observed.norm())
    } else {
        vector_pair(&declared, &observed)
    };
    let (message, quantity) = if context.change.kind == Kind::GravityTurned {
        let degrees = declared.angle(&observed).to_degrees();
        let message = format!("gravity is turned by {}°, to {is} m/s² from {was}", number(degrees));
        (message, quantity("turn of gravity (°)", 0.0, degrees))
    } else {
        let message = format!("gravity is {is} m/s², not {was}");
        (message, quantity("gravity (m/s²)", declared.norm(), observed.norm()))
    };
    Statement { place: Place::Nowhere, message, quantity }
}

fn weight(context: &Context) -> Statement {
    let (link, links) = (context.places[0], context.wording.links(&context.places));
    let [declared, observed] = [&context.before, &context.after]
        .map(|model| 1.0 - model.parts.links()[link].gravity_compensation);
    // What a fit leaves of a weight that is switched off.
    let observed = if observed.abs() < 1e-6 { 0.0 } else { observed };
    let (was, is) = pair(declared, observed);
    let message = match context.change.kind {
        Kind::Applied(_) => format!(
            "gravity is off for {links}, as your file declares and this comparison leaves out"
        ),
        _ => format!("gravity acts on {links} with {is} times its weight, not {was}"),
    };
    Statement {
        place: Place::Link(link),
        message,
        quantity: quantity("share of the weight", declared, observed),
    }
}

fn kinematics(context: &Context) -> Statement {
    let joint = context.places[0];
    let name = context.wording.joints(&[joint]);
    let (declared, observed) =
        (&context.before.parts.joints()[joint], &context.after.parts.joints()[joint]);
    let (old, new) = (declared.parent_from_joint, observed.parent_from_joint);
    let distance = (new.translation.vector - old.translation.vector).norm();
    let degrees = old.rotation.angle_to(&new.rotation).to_degrees();
    let shift = quantity("shift of the origin (m)", 0.0, distance);
    let turn = quantity("turn of the origin (°)", 0.0, degrees);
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
            let degrees = declared.axis.angle(&observed.axis).to_degrees();
            let (by, (was, is)) = (number(degrees), vector_pair(&declared.axis, &observed.axis));
            let message = format!("the axis of {name} is {is}, {by}° from the {was} of your file");
            (message, quantity("turn of the axis (°)", 0.0, degrees))
        }
        Kind::Shift => {
            let (was, is) = vector_pair(&old.translation.vector, &new.translation.vector);
            let by = number(distance);
            (
                format!("the origin of {name} is at {is} m, {by} m from the {was} of your file"),
                shift,
            )
        }
        _ => {
            let about = vector(&old.rotation.rotation_to(&new.rotation).scaled_axis().normalize());
            let by = number(degrees);
            (format!("the origin of {name} is turned by {by}° about {about} of its parent"), turn)
        }
    };
    Statement { place: Place::Joint(joint), message, quantity }
}

fn drag(context: &Context) -> Statement {
    let link = context.places[0];
    let [linear, quadratic, angular, angular_quadratic] = std::array::from_fn(|term| {
        context.after.drags[link][term] - context.before.drags[link][term]
    });
    let law = |what: &str, speed: &str, linear: f64, quadratic: f64| {
        let (a, b) = (number(linear), number(quadratic));
        match (linear != 0.0, quadratic != 0.0) {
            (false, false) => None,
            (true, false) => Some(format!("{what}·{speed}·{a}")),
            (false, true) => Some(format!("{what}·{speed}·{b}·|{speed}|")),
            (true, true) => Some(format!("{what}·{speed}·({a} + {b}·|{speed}|)")),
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
    let first = terms.into_iter().find(|term| term.1 != 0.0);
    let (name, value) = first.unwrap_or(("quadratic angular damping (1/rad)", angular_quadratic));
    Statement { place: Place::Link(link), message, quantity: quantity(name, 0.0, value) }
}
