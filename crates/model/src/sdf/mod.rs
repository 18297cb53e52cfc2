//! SDF files of version 1.4 onward, read as SDFormat reads them.
//!
//! One model is taken from the file, brought to the latest version and given its includes. Its
//! frames are then resolved, and its links hung into a tree.

mod dynamics;
mod frames;
mod grammar;
mod includes;
mod inertia;
mod joint;
mod merge;
mod omission;
mod plugins;
mod shapes;
mod tree;
mod values;
mod versions;
mod world;

use frames::Model;
use includes::Includes;

use crate::notes::Notes;
use crate::reading::{Origin, Reading};
use crate::xml::Element;
use crate::{Diagnostic, packages};

pub(crate) use dynamics::with_dynamics;
pub(crate) use omission::omit;

pub(crate) fn read(
    mut root: Element,
    origin: Origin<'_>,
    notes: &mut Notes,
) -> Result<Reading, Diagnostic> {
    root.set_file(&origin.path.into());
    let mut includes = Includes::new(origin, &root);
    let chosen = world::choose(&root, origin.model, &mut includes, notes)?;
    let (mut model, version) = (chosen.model.clone(), chosen.version);
    versions::upgrade(&mut model, version)?;
    includes.splice(&mut model)?;
    grammar::check(&model, notes)?;
    let resolved = Model::resolve(&model)?;
    let parts = tree::assemble(&resolved, &resolved.placed_by(&model)?, notes)?;

    let is_spliced = chosen.model.descendants().any(|it| it.name == "include");
    let only_cleaned = if chosen.is_alone {
        is_spliced.then_some("it includes other files")
    } else {
        Some("the model had to be taken out of it")
    };
    let (version, model) =
        if is_spliced { (versions::LATEST, model) } else { (version, chosen.model) };
    let mut cleaned =
        Element { children: vec![model], ..root }.with("version", version.to_string());
    cleaned.declare_prefixes();
    Ok(Reading {
        meshes: packages::meshes(&parts, origin.path, &mut notes.notices),
        included: includes.read,
        model: chosen.name,
        gravity: chosen.gravity,
        timestep: chosen.timestep,
        only_cleaned,
        ..Reading::new(parts, cleaned)
    })
}
