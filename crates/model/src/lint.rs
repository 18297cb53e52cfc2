//! What is wrong or doubtful in a robot file, as far as shows without simulating it.

use nalgebra::Matrix3;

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

impl RobotFile {
    /// Everything that is doubtful in the file, by line: its warnings and remarks, and faults of
    /// its masses and inertias. A good file gives nothing.
    pub fn lint(&self) -> Vec<Diagnostic> {
        let mechanism = &self.mechanism;
        let carried = carried_masses(mechanism);
        let mut found = Vec::new();
        for (index, body) in mechanism.bodies().iter().enumerate() {
            // With no joint, the root can only be meant as a free body.
            let moves = index > 0 || mechanism.joints().is_empty();
            let links = body.links.iter().map(|&link| &mechanism.parts().links()[link]);
            // Several joints of one link have implied links between them.
            let is_declared = links.clone().any(|link| !link.implied);
            let whole = (moves && is_declared)
                .then(|| body_fault(mechanism, index, carried[index]))
                .flatten();
            let explained = usize::from(whole.is_some() && body.mass_properties.mass == 0.0);
            found.extend(whole);
            found.extend(links.skip(explained).filter_map(|link| link_fault(link, body, moves)));
        }
        let mut all: Vec<Diagnostic> = self.warnings.iter().chain(&self.remarks).cloned().collect();
        all.extend(found.into_iter().map(|fault| fault.or_in_file(&self.path)));
        all.sort_by_key(|fault| fault.line.unwrap_or(u32::MAX));
        all
    }

    /// Why the inertia of a link is unlikely to be that of the real part, if it is.
    pub fn doubt_about_inertia(&self, link: &Link) -> Option<Diagnostic> {
        let inertial = link.inertial.as_ref()?;
        let fix = "compute it from the part's shape and mass, about the centre of mass, in kg·m²";
        if let Some(why) = impossibility(&inertial.tensor) {
            return Some(about(link, &format!("has an inertia that no body has: {why}"), fix));
        }
        let moment = inertial.tensor[0];
        let shares_it = |other: &&Link| {
            other
                .inertial
                .is_some_and(|it| it.tensor == inertial.tensor && it.mass != inertial.mass)
        };
        let is_round = moment > 0.0 && inertial.tensor == Matrix3::identity() * moment;
        let twin = self.mechanism.parts().links().iter().find(shares_it).filter(|_| is_round);
        let placeholder = twin.map(|twin| {
            let what = format!(
                "has {moment} kg·m² about every axis, as has link {} with another mass, which looks like a placeholder",
                quoted(&twin.name)
            );
            about(link, &what, fix)
        });
        placeholder.or_else(|| inertial_fault(link, inertial))
    }
}

/// For each body, the mass of all the bodies beyond it.
fn carried_masses(mechanism: &Mechanism) -> Vec<f64> {
    let mut carried = vec![0.0; mechanism.bodies().len()];
    for (index, joint) in mechanism.joints().iter().enumerate().rev() {
        carried[joint.parent] +=
            carried[index + 1] + mechanism.bodies()[index + 1].mass_properties.mass;
    }
    carried
}

fn about(link: &Link, what: &str, fix: &str) -> Diagnostic {
    link.source.fault(format!("link {} {what}", quoted(&link.name)), fix)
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
