//! A finding for each fitted change.

use backend::Cause;
use model::Feature;
use results::record::{Alternative, Finding};

use super::context::{Context, Statement, has};
use super::numbers::vector_pair;
use super::{Place, Wording, drives, inertia, number, pair, quantity, vector};
use crate::fit::{Change, Explanation, Fitter, Kind, Site};

/// The most alternatives that a finding lists.
const ALTERNATIVES: usize = 8;

/// The findings of an explanation, each with its share of the error and its alternatives.
pub(crate) fn findings(
    wording: &Wording,
    fitter: &Fitter,
    explanation: &Explanation,
) -> Vec<(Kind, Finding)> {
    let Explanation { fit, rivals, other_accounts } = explanation;
    let left = fitter.residual(&fit.changes);
    let effect = |index: usize| {
        fitter.evidence.relative_size(&(fitter.residual(&fit.without(index)) - &left))
    };
    let effects: Vec<f64> = (0..fit.changes.len()).map(effect).collect();
    let whole = effects.iter().sum::<f64>()
        + if fit.fits { 0.0 } else { fitter.evidence.relative_size(&left) };
    let mut findings = Vec::new();
    for (index, change) in fit.changes.iter().enumerate() {
        let (others, parts) = (fit.without(index), change.parts(fitter.file));
        let without = fitter.residual(&others);
        let size = |part: &Change| {
            let with = fitter.residual(&[others.as_slice(), std::slice::from_ref(part)].concat());
            fitter.evidence.relative_size(&(with - &without))
        };
        let sizes: Vec<f64> = parts.iter().map(size).collect();
        for (part, size) in parts.iter().zip(&sizes) {
            let Some(mut finding) = describe(wording, fitter, part, &others) else { continue };
            finding.explains = Some(effects[index] / whole * size / sizes.iter().sum::<f64>())
                .filter(|it| it.is_finite());
            let rivals =
                rivals[index].iter().filter_map(|rival| describe(wording, fitter, rival, &others));
            finding.alternatives = alternatives(&finding, rivals, &[]);
            findings.push((change.kind, finding));
        }
    }
    let named: Vec<Identity> = findings.iter().map(|(_, finding)| identity(finding)).collect();
    let accounts: Vec<Vec<Finding>> =
        other_accounts.iter().map(|account| together(wording, fitter, account)).collect();
    for (_, finding) in &mut findings {
        let own = identity(finding);
        let without_it = accounts.iter().filter(|account| {
            account.len() > 1 && named.len() == 1
                || account.iter().all(|other| identity(other) != own)
        });
        finding.alternatives = alternatives(finding, without_it.flatten().cloned(), &named);
    }
    findings
}

/// The findings of another whole account. Each tells of the others too, since it holds only with them.
fn together(wording: &Wording, fitter: &Fitter, account: &[Change]) -> Vec<Finding> {
    let described = |index: usize| {
        let others = [&account[..index], &account[index + 1..]].concat();
        describe(wording, fitter, &account[index], &others)
    };
    let mut findings: Vec<Finding> = (0..account.len()).filter_map(described).collect();
    if let [first, second] = &mut findings[..] {
        let both =
            |own: &Finding, other: &Finding| format!("{}, if also {}", own.message, other.message);
        (first.message, second.message) = (both(first, second), both(second, first));
    }
    findings
}

/// A cause, at a joint or a link.
type Identity = (Cause, Option<String>, Option<String>);

fn identity(finding: &Finding) -> Identity {
    (finding.cause, finding.joint.clone(), finding.link.clone())
}

/// A finding's alternatives, and the first rival for each further cause or place that is not `named`.
fn alternatives(
    finding: &Finding,
    rivals: impl Iterator<Item = Finding>,
    named: &[Identity],
) -> Vec<Alternative> {
    let mut listed = finding.alternatives.clone();
    let mut seen = [named, &[identity(finding)]].concat();
    seen.extend(listed.iter().map(|it| (it.cause, it.joint.clone(), it.link.clone())));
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
    let (before, after) =
        (fitter.possible_model(others), fitter.possible_model(others.iter().chain([change])));
    let site = change.kind.site();
    let differs = |&place: &usize| match site {
        Site::World | Site::Base => true,
        Site::Link | Site::Body => !before.has_link_of(&after, place) && after.is_felt(place),
        _ => {
            before.parts.joints()[place] != after.parts.joints()[place]
                || !before.has_drive_of(&after, place)
        }
    };
    let mut places: Vec<usize> = site.places(fitter.file).into_iter().filter(differs).collect();
    if change.kind == Kind::ClampAtLimit {
        // A motor whose limit is in force has it before a wrong gear, which is the one difference.
        let joints = fitter.declared.parts.joints();
        places
            .retain(|&it| joints[it].effort_clamp.is_none() || Feature::Servos.is_on(&joints[it]));
    }
    if places.is_empty() {
        return None;
    }
    let context =
        Context { wording, fitter, change, others, declared: fitter.declared, after, places };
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
    if let (Kind::ClampAtLimit, Place::Joint(joint)) = (change.kind, place) {
        wording.applied(&mut finding, Feature::EffortLimits, joint);
    }
    Some(finding)
}

fn gravity(context: &Context) -> Statement {
    let (declared, observed) = (context.declared.gravity, context.after.gravity);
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
    let [declared, observed] = [context.declared, &context.after]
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
        (&context.declared.parts.joints()[joint], &context.after.parts.joints()[joint]);
    let (old, new) = (declared.parent_from_joint, observed.parent_from_joint);
    let distance = (new.translation.vector - old.translation.vector).norm();
    let degrees = old.rotation.angle_to(&new.rotation).to_degrees();
    let shift = quantity("shift of the origin (m)", 0.0, distance);
    let turn = quantity("turn of the origin (°)", 0.0, degrees);
    let (message, quantity) = match context.change.kind {
        Kind::AxisNotNormalised => (
            format!(
                "the axis of {} is not normalised: your file gives {name} one of length {}, which scales its motion and its load",
                context.wording.joints(&context.places),
                pair(1.0, declared.axis_length).1,
            ),
            quantity("length of the axis", None, declared.axis_length),
        ),
        Kind::AxisFlipped => (
            format!("{name} runs backwards: its axis has the opposite sign"),
            quantity("sign of the axis", 1.0, -1.0),
        ),
        Kind::OriginIgnored => {
            (format!("the origin of {name} is ignored"), if degrees > 0.0 { turn } else { shift })
        }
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
    let [linear, quadratic, angular, angular_quadratic] =
        std::array::from_fn(|term| context.after.drags[link][term]);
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
