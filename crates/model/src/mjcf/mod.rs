//! MJCF files, read as MuJoCo's compiler reads them.
//!
//! Includes are spliced in, and the document is held to the schema. Classes and frames are then
//! resolved into a scene, from which the robot is chosen and built. Whatever would move that robot
//! and has no place in a mechanism is refused.

mod actuation;
mod actuator;
mod attributes;
mod choice;
mod defaults;
mod dynamics;
mod equalities;
mod geom;
mod includes;
mod inertia;
mod joint;
mod meshes;
mod mobility;
mod names;
mod omission;
mod pose;
mod robot;
mod scene;
mod schema;
mod settings;
mod tendons;

use attributes::Attributes;
use meshes::Meshes;
use robot::Robot;
use scene::Scene;
use tendons::Tendons;

use crate::Diagnostic;
use crate::notes::Notes;
use crate::reading::{Origin, Reading};
use crate::xml::Element;

pub(crate) use dynamics::with_dynamics;
pub(crate) use omission::omit;

pub(crate) fn read(
    mut root: Element,
    origin: Origin<'_>,
    notes: &mut Notes,
) -> Result<Reading, Diagnostic> {
    let included = includes::splice(&mut root, origin)?;
    schema::check(&root)?;
    let was_nameless = names::complete(&mut root)?;
    let scene = Scene::read(&root)?;
    if scene.bodies.len() == 1 {
        let fix = "name the file that holds the robot's <worldbody>, or one that includes it";
        return Err(root.fault("the file has no <body>", fix));
    }
    let choice = choice::choose(&scene, origin.model)?;
    let inertials = inertia::inertials(&scene, &choice, notes)?;
    let meshes = Meshes::read(&root, &scene.compiler, &scene.defaults)?;
    let stem = origin.path.file_stem().unwrap_or_default().to_string_lossy();
    let name = choice.name.as_deref().or(Attributes(&root).text("model")).unwrap_or(&stem);
    let mut robot = Robot::assemble(name, &scene, &choice, &inertials, &meshes)?;
    let tendons = Tendons::read(&robot, notes)?;
    equalities::couple(&mut robot, &tendons)?;
    actuation::actuate(&mut robot, &tendons)?;
    let (gravity, timestep) = (scene.options.gravity, scene.options.timestep);
    let (parts, meshes, model) = (robot.parts, meshes.files, choice.name);
    let only_cleaned = match included[..] {
        [] => was_nameless.then_some("its joints had to be given names"),
        _ => Some("it includes other files"),
    };
    let reading = Reading::new(parts, root);
    Ok(Reading { meshes, included, model, gravity, timestep, only_cleaned, ..reading })
}
