//! A link's mass: as written, by default, or from its collisions.

use nalgebra::Matrix3;

use super::frames::{Member, Model};
use super::shapes;
use super::values::{flag, name, number, numbers, pose, relative_to, size};
use crate::diagnostic::quoted;
use crate::notes::Notes;
use crate::xml::Element;
use crate::{Diagnostic, Inertial, MassProperties};

/// `None` only for a link that stands still, and whose mass cannot be known.
pub(super) fn of_link(
    model: &Model<'_>,
    link: &Member<'_>,
    moves: bool,
    notes: &mut Notes,
) -> Result<Option<Inertial>, Diagnostic> {
    let empty = Element::new("inertial");
    let inertial = link.element.child("inertial").unwrap_or(&empty);
    let added = inertial.child("fluid_added_mass").into_iter().flat_map(|it| &it.children);
    for term in added.filter(|_| moves) {
        if numbers(term)? != [0.0] {
            let message = "<fluid_added_mass> puts the link in a fluid, which is not supported";
            return Err(term.fault(message, "remove it, to check the robot in a vacuum"));
        }
    }
    if flag(inertial, "auto")? {
        return automatic(model, link, inertial, moves, notes);
    }
    if relative_to(inertial).is_some_and(|frame| Ok(frame) != name(link.element)) {
        let message = "importers ignore `relative_to` in the pose of an <inertial>";
        return Err(inertial.fault(message, "give that pose in the link's frame"));
    }
    let tensor = inertial.child("inertia").unwrap_or(&empty);
    let moment = |name| Ok(number(tensor, name)?.unwrap_or(1.0));
    let product = |name| Ok(number(tensor, name)?.unwrap_or(0.0));
    let (xy, xz, yz) = (product("ixy")?, product("ixz")?, product("iyz")?);
    let is_whole = ["ixx", "iyy", "izz"].iter().all(|it| tensor.child(it).is_some());
    if moves && (!is_whole || inertial.child("mass").is_none()) {
        notes.warn(link.element.fault(
            format!(
                "link {} leaves out its mass or a moment of inertia, so that is 1, as SDF has it",
                quoted(&link.name)
            ),
            "give it an <inertial> with <mass> and <inertia>",
        ));
    }
    Ok(Some(Inertial {
        mass: size(inertial, "mass")?.unwrap_or(1.0),
        link_from_inertial: pose(inertial)?,
        tensor: Matrix3::new(
            moment("ixx")?,
            xy,
            xz,
            xy,
            moment("iyy")?,
            yz,
            xz,
            yz,
            moment("izz")?,
        ),
    }))
}

fn automatic(
    model: &Model<'_>,
    link: &Member<'_>,
    inertial: &Element,
    moves: bool,
    notes: &mut Notes,
) -> Result<Option<Inertial>, Diagnostic> {
    let name = quoted(&link.name);
    let mut sum = MassProperties::default();
    for collision in link.element.children_named("collision") {
        let Some(solid) = shapes::solid(model, link, collision)? else {
            let what = format!(
                "the mass of link {name} depends on a mesh or another shape that is no primitive"
            );
            let fix = "write its <mass> and <inertia>, and remove `auto`";
            if moves {
                return Err(collision.fault(format!("{what}, which is not supported"), fix));
            }
            notes.warn(collision.fault(format!("{what}, so it is left out"), fix));
            return Ok(None);
        };
        let density = size(collision, "density")?.or(size(inertial, "density")?).unwrap_or(1000.0);
        sum = sum.welded_to(&solid.scaled(density));
    }
    if sum.mass == 0.0 {
        let message = format!("link {name} has no <collision> with mass to take its inertia from");
        return Err(inertial.fault(message, "give it one, or remove `auto`"));
    }
    let scale = size(inertial, "mass")?.map_or(1.0, |mass| mass / sum.mass);
    Ok(Some(sum.scaled(scale).into()))
}
