//! Masses and inertias that engines refuse or change.

use std::collections::HashSet;

use nalgebra::Matrix3;

use super::about;
use crate::diagnostic::quoted;
use crate::doubts::impossibility;
use crate::mechanism::{Body, Link};
use crate::{
    Diagnostic, Inertial, MassProperties, Mechanism, Motion, PrincipalInertia, RobotFile, ShapeRole,
};

/// How many times larger or smaller than its solid shape's an inertia may be. A thin shell has
/// at most 3 times as much, and a motor in a light housing several times less.
const SHAPE_RATIO: f64 = 10.0;

/// How many times its own mass a moving body may carry.
const MASS_RATIO: f64 = 1000.0;

const RECOMPUTE: &str =
    "compute it from the part's shape and mass, about the centre of mass, in kg·m²";

impl RobotFile {
    /// Why the inertia of a link is unlikely to be that of the real part, if it is.
    pub fn doubt_about_inertia(&self, link: &Link) -> Option<Diagnostic> {
        let inertial = link.inertial.as_ref()?;
        if let Some(why) = impossibility(&inertial.tensor) {
            return Some(about(
                link,
                &format!("has an inertia that no body has: {why}"),
                RECOMPUTE,
            ));
        }
        shared_placeholder(&self.mechanism, link).or_else(|| inertial_fault(link, inertial))
    }
}

pub(super) fn shared_placeholder(mechanism: &Mechanism, link: &Link) -> Option<Diagnostic> {
    let is_round =
        |it: &Inertial| it.tensor[0] > 0.0 && it.tensor == Matrix3::identity() * it.tensor[0];
    let inertial = link.inertial.filter(is_round)?;
    let shares_it = |other: &&Link| {
        other.inertial.is_some_and(|it| it.tensor == inertial.tensor && it.mass != inertial.mass)
    };
    let twin = quoted(&mechanism.parts().links().iter().find(shares_it)?.name);
    let what = format!(
        "has {} kg·m² about every axis, as has link {twin} with another mass, which looks like a placeholder",
        inertial.tensor[0]
    );
    Some(about(link, &what, RECOMPUTE))
}

/// With no joint, the root can only be meant as a free body.
fn moves(mechanism: &Mechanism, body: usize) -> bool {
    body > 0 || mechanism.joints().is_empty()
}

/// The masses of the bodies in `mistrusted` have been faulted already, and are not counted.
pub(super) fn body_faults(mechanism: &Mechanism, mistrusted: &HashSet<usize>) -> Vec<Diagnostic> {
    let carried = carried_masses(mechanism, mistrusted);
    // Several joints of one link have implied links between them.
    let is_declared =
        |body: &Body| body.links.iter().any(|&link| !mechanism.parts().links()[link].implied);
    let bodies = mechanism.bodies().iter().enumerate();
    let judged = bodies.filter(|&(index, body)| moves(mechanism, index) && is_declared(body));
    judged.filter_map(|(index, _)| body_fault(mechanism, index, carried[index])).collect()
}

/// That of one link, unless its body's fault says it all.
pub(super) fn fault(mechanism: &Mechanism, link: usize) -> Option<Diagnostic> {
    let index = mechanism.placement(link).0;
    let (body, moves) = (&mechanism.bodies()[index], moves(mechanism, index));
    let is_explained = moves && body.mass_properties.mass == 0.0 && body.links[0] == link;
    link_fault(&mechanism.parts().links()[link], body, moves).filter(|_| !is_explained)
}

/// For each body, the mass of all the bodies beyond it.
fn carried_masses(mechanism: &Mechanism, mistrusted: &HashSet<usize>) -> Vec<f64> {
    let mut carried = vec![0.0; mechanism.bodies().len()];
    for (index, joint) in mechanism.joints().iter().enumerate().rev() {
        let mass = mechanism.bodies()[index + 1].mass_properties.mass;
        let trusted = if mistrusted.contains(&(index + 1)) { 0.0 } else { mass };
        carried[joint.parent] += carried[index + 1] + trusted;
    }
    carried
}

/// A fault of a moving body as a whole, placed on its first link.
fn body_fault(mechanism: &Mechanism, index: usize, carried: f64) -> Option<Diagnostic> {
    let (body, link) = (&mechanism.bodies()[index], mechanism.naming_link(index));
    let MassProperties { mass, inertia, .. } = body.mass_properties;
    let slides = index > 0 && mechanism.joints()[index - 1].motion() == Motion::Slide;
    if mass == 0.0 {
        let lacks = if link.inertial.is_some() { "zero mass" } else { "no <inertial>" };
        let why = if carried == 0.0 {
            "nothing resists its motion, so its acceleration has no value"
        } else {
            "some engines refuse a massless link between joints, and others give it a mass"
        };
        let what = format!("moves but has {lacks}: {why}");
        Some(about(link, &what, "give it an <inertial> with its mass and inertia"))
    } else if inertia == Matrix3::zeros() && !slides {
        let what = "has mass but zero inertia: some engines refuse a point mass, \
                    and others lock its rotation or make up an inertia";
        Some(about(link, what, "give it the inertia of its shape, however small"))
    } else if carried > MASS_RATIO * mass {
        let what = format!(
            "has a mass of {mass:.3e} kg and carries {:.0} times as much: \
             at such a mass ratio iterative solvers let joints stretch and shake",
            carried / mass
        );
        Some(about(link, &what, "check that each mass is in kg, or make this link heavier"))
    } else {
        None
    }
}

fn link_fault(link: &Link, body: &Body, moves: bool) -> Option<Diagnostic> {
    let Some(inertial) = &link.inertial else {
        let is_solid = link.shapes_for(ShapeRole::Collision).next().is_some();
        let what = "has a collision shape but no <inertial>: it is massless by the file, \
                    but some engines give it a mass of their own";
        return (moves && is_solid).then(|| about(link, what, "give it an <inertial>"));
    };
    if !moves && body.mass_properties.mass == 0.0 {
        return None;
    }
    inertial_fault(link, inertial)
}

fn inertial_fault(link: &Link, inertial: &Inertial) -> Option<Diagnostic> {
    if inertial.mass == 0.0 && inertial.tensor != Matrix3::zeros() {
        let what = "has inertia but zero mass, as no body can: some engines drop that inertia \
                    and others keep it";
        return Some(about(link, what, "give it a mass, or remove its <inertial>"));
    }
    let ratio = ratio_to_shape(link, inertial)?;
    let (factor, than) = if ratio > 1.0 { (ratio, "larger") } else { (ratio.recip(), "smaller") };
    let what = format!(
        "has an inertia {factor:.0} times {than} than that of its shape as a solid of its mass: \
         it will not turn as it looks, and engines that compute inertia from the shape will differ"
    );
    let fix = "check that the inertia is in kg·m², about the centre of mass, and no placeholder";
    (factor > SHAPE_RATIO).then(|| about(link, &what, fix))
}

/// A link's largest principal moment over that of its shapes, in whichever role comes nearer.
///
/// A mesh may be the link's real form, so there is no ratio for a link whose collisions have one.
fn ratio_to_shape(link: &Link, inertial: &Inertial) -> Option<f64> {
    let largest = |tensor: &Matrix3<f64>| PrincipalInertia::of(tensor).moments.max();
    let ratio = |role| {
        let whole = link.solid(role, 1.0)?;
        let ratio =
            largest(&inertial.tensor) * whole.mass / (largest(&whole.inertia) * inertial.mass);
        (ratio.is_finite() && ratio > 0.0).then_some(ratio)
    };
    let by_collisions = ratio(ShapeRole::Collision);
    if by_collisions.is_none() && link.shapes_for(ShapeRole::Collision).next().is_some() {
        return None;
    }
    let ratios = by_collisions.into_iter().chain(ratio(ShapeRole::Visual));
    ratios.min_by(|a, b| a.ln().abs().total_cmp(&b.ln().abs()))
}
