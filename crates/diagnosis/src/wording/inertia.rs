//! What to say of a link's mass, centre of mass or inertia.

use nalgebra::Vector3;

use super::context::{Context, Statement, has};
use super::numbers::vector_pair;
use super::{Place, Quantity, number, pair, quantity};
use crate::candidate::{CandidateDynamics, CandidateModel};
use crate::fit::ImporterMistake::{
    AxesPermuted, CenterIgnored, ProductsDropped, ProductsNegated, RotationIgnored, WeldTurnIgnored,
};
use crate::fit::{Change, Kind, MISTAKES, Scope};

pub(super) fn statement(context: &Context) -> Statement {
    if context.change.is_sweeping() {
        return sweeping(context);
    }
    let link = most_changed(context);
    let (links, one) = (context.wording.links(&context.places), context.wording.links(&[link]));
    let (declared, observed) = (context.declared.link_mass(link), context.after.link_mass(link));
    let mass = quantity("mass (kg)", declared.mass, observed.mass);
    let (was, is) = pair(declared.mass, observed.mass);
    let distance = (observed.center_of_mass - declared.center_of_mass).norm();
    let shift = quantity("shift of the centre of mass (m)", 0.0, distance);
    let (entry, tensor) = tensor_entry(context, link);
    let factor = || pair(1.0, 1.0 + context.change.values[0]).1;
    let (kind, has) = (context.change.kind, has(&context.places));
    let value = |index: usize| number(context.change.values[index]);
    let mut message = match kind {
        Kind::Mass => {
            let ratio =
                Some(observed.mass / declared.mass).filter(|it| it.is_finite() && *it > 0.0);
            let factor =
                ratio.map_or(String::new(), |it| format!(": {} times as much", pair(1.0, it).1));
            format!("{one} has a mass of {is} kg where your file declares {was}{factor}")
        }
        Kind::Density => format!("{links} {has} {} times the declared mass and inertia", factor()),
        Kind::DefaultMass => format!(
            "{links}, with no `<inertial>` in your file, {has} a default mass of {is} kg and an inertia of {} kg·m²",
            value(1)
        ),
        Kind::ShapeMass => format!(
            "the collision shapes of {links} add mass at {} kg/m³: {one} has {is} kg, not {was}",
            value(0)
        ),
        Kind::Center => {
            let (was, is) = vector_pair(&declared.center_of_mass, &observed.center_of_mass);
            let by = number(distance);
            format!("the centre of mass of {one} is at {is} m, {by} m from the {was} of your file")
        }
        Kind::Mistake(CenterIgnored) => format!(
            "the position (`xyz`) of the `<inertial>` of {links} is ignored: the mass is at the link's origin"
        ),
        Kind::InertiaScale => {
            format!("{links} {has} {} times the declared rotational inertia", factor())
        }
        Kind::WholeInertial if declared.mass != observed.mass => format!(
            "{one} has another `<inertial>` than your file declares, as if of {is} kg and not {was}"
        ),
        Kind::WholeInertial => {
            format!("{one} has another centre of mass and inertia than your file declares")
        }
        Kind::Moments | Kind::Tensor => {
            let (welds, likeness) = (welds(context, link), likeness(context));
            format!("{one} has another rotational inertia{welds}: {entry}{likeness}")
        }
        _ => format!("the inertia of {links} {}: in {one}, {entry}", mistake(kind)),
    };
    if context.places.len() == 1 {
        message = message.replace(&format!("in {one}, "), "");
    }
    let quantity = match kind {
        Kind::Mass | Kind::Density | Kind::DefaultMass | Kind::ShapeMass => mass,
        Kind::WholeInertial if declared.mass != observed.mass => mass,
        Kind::Center | Kind::Mistake(CenterIgnored) | Kind::WholeInertial => shift,
        _ => tensor,
    };
    Statement { place: Place::Link(link), message, quantity }
}

/// Links that are welded together show only the sum of their tensors.
fn welds(context: &Context, link: usize) -> &'static str {
    let mut joints = context.wording.file.joints().iter().enumerate();
    let welded = joints.any(|(index, joint)| {
        let ends = [joint.parent, index + 1];
        !joint.moves()
            && ends.contains(&link)
            && ends.iter().all(|&end| context.declared.is_felt(end))
    });
    if welded { ", or links welded to it have" } else { "" }
}

/// What a mistake says of an inertia.
fn mistake(kind: Kind) -> &'static str {
    match kind {
        Kind::Mistake(RotationIgnored) => {
            "is not turned by the orientation (`rpy`) of the `<inertial>`"
        }
        Kind::Mistake(WeldTurnIgnored) => {
            "is not turned by the `rpy` of the fixed joint that holds it"
        }
        Kind::Mistake(ProductsDropped) => "has lost its products `ixy`, `ixz` and `iyz`",
        Kind::Mistake(ProductsNegated) => {
            "has its products `ixy`, `ixz` and `iyz` with the opposite sign"
        }
        Kind::Mistake(AxesPermuted(_)) => "has its principal moments on the wrong axes",
        Kind::Mistake(CenterIgnored) => "is placed at the link's origin",
        Kind::BoundingBox => "is recomputed from the box around the collision shapes",
        _ => "is recomputed from the collision shapes",
    }
}

/// The link whose inertia about its own origin changes most.
fn most_changed(context: &Context) -> usize {
    let size = |&link: &usize| {
        let [before, after] = [context.declared, &context.after].map(|model| model.link_mass(link));
        let origin = Vector3::zeros();
        (after.inertia_about(&origin) - before.inertia_about(&origin)).norm()
            + (after.mass - before.mass).abs()
    };
    context.places.iter().copied().rev().max_by(|a, b| size(a).total_cmp(&size(b))).unwrap_or(0)
}

/// The entry that differs most, in words and as a quantity.
fn tensor_entry(context: &Context, link: usize) -> (String, Option<Quantity>) {
    // In the axes that the file gives its tensor in, so that the declared number is the file's own.
    let inertial = context.declared.parts.links()[link].inertial;
    let (frame, declared) =
        inertial.map(|it| (it.link_from_inertial, it.tensor)).unwrap_or_default();
    let observed = context.after.link_mass(link).transformed(&frame.inverse()).inertia;
    let (row, column) = (observed - declared).upper_triangle().iamax_full();
    let name = format!("i{}{}", ["x", "y", "z"][row], ["x", "y", "z"][column]);
    let (declared, observed) = (declared[(row, column)], observed[(row, column)]);
    let (was, is) = pair(declared, observed);
    let words = format!("`{name}` is {is} kg·m², not {was}");
    (words, quantity(format!("{name} (kg·m²)"), declared, observed))
}

/// A remark, if a usual mistake comes close to a change that no mistake fits exactly.
fn likeness(context: &Context) -> String {
    let Context { fitter, others, change, .. } = context;
    let misfit = |added: &[Change]| {
        fitter.evidence.relative_size(&fitter.residual(&[others, added].concat()))
    };
    let scope = if change.scope == Scope::Each { Scope::All } else { change.scope };
    let kinds = MISTAKES.map(Kind::Mistake).into_iter().chain([Kind::BoundingBox]);
    let left = kinds.map(|kind| (misfit(&[Change::new(kind, scope, fitter.file)]), kind));
    match left.min_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((left, kind)) if left < 0.25 * misfit(&[]) => {
            format!("; for the most part, it {}", mistake(kind))
        }
        _ => String::new(),
    }
}

/// When every link differs, motion shows only their sum: the inertia that each dof moves.
fn sweeping(context: &Context) -> Statement {
    let zero = context.fitter.evidence.samples[0].state.coordinates().zero_state();
    let felt = |model: &CandidateModel| {
        CandidateDynamics::new(model.clone()).dynamics.mass_matrix(&zero).diagonal()
    };
    let (declared, observed) =
        (felt(context.declared), felt(&context.fitter.model([context.change])));
    let dof = (&observed - &declared).component_div(&declared).iamax();
    let unit = context.wording.units(dof).inertia;
    let (was, is) = pair(declared[dof], observed[dof]);
    let moves_masses = context.change.free.contains(&0);
    // A free base moves the whole mass along each of its first three freedoms.
    let weighs =
        if moves_masses && zero.base.is_some() && (observed[0] / declared[0] - 1.0).abs() > 1e-4 {
            let (was, is) = pair(declared[0], observed[0]);
            format!("the robot has a mass of {is} kg, not {was}, and ")
        } else {
            String::new()
        };
    let message = format!(
        "several links have another {} than your file declares, and motion shows only their sums: \
         {weighs}at the zero pose the inertia about {} is {is} {unit}, not {was}{}",
        if moves_masses { "mass or inertia" } else { "rotational inertia" },
        context.wording.dofs(&[dof]),
        likeness(context),
    );
    let link = context.wording.joint_of(dof).map_or(0, |joint| joint + 1);
    let name = format!("inertia of this link and all that it carries ({unit})");
    let quantity = quantity(name, declared[dof], observed[dof]);
    Statement { place: Place::Link(link), message, quantity }
}
