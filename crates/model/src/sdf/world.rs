//! Takes one model out of a file, with what its world says of it.

use nalgebra::{Isometry3, Vector3};

use super::frames::{MODEL, WORLD};
use super::includes::{Found, Includes};
use super::plugins;
use super::values::{
    attribute, flag, invalid, name, number, pose, relative_to, required, set_pose, switch, vector,
};
use super::versions::{self, Version};
use crate::diagnostic::{listed, quoted};
use crate::limits::MAX_NESTING;
use crate::notes::Notes;
use crate::reading::HOW_TO_NAME_A_MODEL;
use crate::xml::Element;
use crate::{Diagnostic, did_you_mean};

pub(super) struct Chosen {
    /// With its pose in the world, and with the world's joints that hold it.
    pub model: Element,
    pub version: Version,
    /// Whether the file holds nothing but this model.
    pub is_alone: bool,
    /// Its name, where the file has others that move.
    pub name: Option<String>,
    pub gravity: Option<Vector3<f64>>,
    pub timestep: Option<f64>,
}

pub(super) fn choose(
    root: &Element,
    wanted: Option<&str>,
    includes: &mut Includes<'_>,
    notes: &mut Notes,
) -> Result<Chosen, Diagnostic> {
    let version = Version::of(root)?;
    if let Some(second) = root.children_named("world").nth(1) {
        return Err(second.fault("the file has several worlds", "give each a file of its own"));
    }
    let world = root.child("world");
    let (mut models, mut missing) = (Vec::new(), Vec::new());
    for member in root.children.iter().chain(world.iter().flat_map(|world| &world.children)) {
        match member.name.as_str() {
            "model" => models.push((member.clone(), version)),
            "include" => {
                let mut include = member.clone();
                versions::upgrade(&mut include, version)?;
                match includes.load(&include)? {
                    Found::Model(model) => models.push((model, versions::LATEST)),
                    Found::Missing(why) => missing.push(why),
                    Found::Other => {}
                }
            }
            _ => {}
        }
    }
    let is_alone = world.is_none() && models.len() == 1 && root.child("include").is_none();
    let mut moving = Vec::new();
    for (model, _) in &models {
        if switch(model, "static")? != Some(true) || is_alone {
            moving.push(name(model)?);
        }
    }
    let taken = match (wanted, &moving[..]) {
        (Some(wanted), _) if moving.contains(&wanted) => wanted,
        (None, &[only]) => only,
        (_, []) if !missing.is_empty() => return Err(missing.remove(0)),
        _ => return Err(no_choice(root, wanted, &moving)),
    };
    for Diagnostic { message, fix, file, line } in missing {
        let message = format!("{message}, so it is left out of the world");
        notes.warn(Diagnostic { message, fix, file, line });
    }
    let mut named = models.iter().filter(|(model, _)| name(model) == Ok(taken));
    let (mut model, version) = named.next().expect("it was among them").clone();
    if let Some((second, _)) = named.next() {
        let message = format!("there is already a model named {}", quoted(taken));
        return Err(second.fault(message, "give each a name of its own"));
    }
    if let Some(world) = world {
        world.children_named("plugin").try_for_each(plugins::check)?;
        place(&mut model, world, &models)?;
        model.children.extend(anchors(world, taken)?);
        if let Some(state) = world.child("state") {
            let message = "the world's <state> is left out, so the model starts as it is drawn";
            notes.warn(state.fault(message, "give a start of your own in a scenario"));
        }
    }
    Ok(Chosen {
        model,
        version,
        is_alone,
        name: (moving.len() > 1).then(|| taken.into()),
        gravity: world.map(gravity).transpose()?,
        timestep: world.map(timestep).transpose()?.flatten(),
    })
}

fn no_choice(root: &Element, wanted: Option<&str>, moving: &[&str]) -> Diagnostic {
    let choices = format!("name one of {} {HOW_TO_NAME_A_MODEL}", listed(moving.iter().copied()));
    match wanted {
        _ if moving.is_empty() => {
            root.fault("the file has no <model> that moves", "name a file that holds the robot")
        }
        Some(wanted) => root.fault(
            format!("the file has no model {} that moves", quoted(wanted)),
            did_you_mean(wanted, moving.iter().copied()) + &choices,
        ),
        None => root.fault(format!("the file holds {} models that move", moving.len()), choices),
    }
}

/// Gives the model its pose in the world itself, if that is relative to a frame or another model.
fn place(
    model: &mut Element,
    world: &Element,
    models: &[(Element, Version)],
) -> Result<(), Diagnostic> {
    let base = |it: &Element| {
        let named = relative_to(it).or(attribute(it, "attached_to"));
        named.filter(|&name| name != WORLD).map(String::from)
    };
    let (mut world_from_model, mut next): (Isometry3<f64>, _) = (pose(model)?, base(model));
    for _ in 0..MAX_NESTING {
        let Some(name) = next else {
            if relative_to(model).is_some() {
                set_pose(model, &world_from_model);
            }
            return Ok(());
        };
        let plain = models.iter().map(|it| &it.0).filter(|it| it.get("placement_frame").is_none());
        let mut frames = world.children_named("frame").chain(plain);
        let Some(frame) = frames.find(|it| it.get("name") == Some(&name)) else { break };
        (world_from_model, next) = (pose(frame)? * world_from_model, base(frame));
    }
    let message = "the model's pose does not lead to the world through <frame> and <model> alone";
    Err(model.child("pose").unwrap_or(model).fault(message, "give it in the world's frame"))
}

/// The world's own joints that hold this model, as joints of the model.
fn anchors(world: &Element, model: &str) -> Result<Vec<Element>, Diagnostic> {
    let inside = |name: &str| match name.strip_prefix(model)? {
        "" => Some(MODEL.to_owned()),
        rest => rest.strip_prefix("::").map(String::from),
    };
    let mut anchors = Vec::new();
    for joint in world.children_named("joint") {
        let (parent, child) = (&required(joint, "parent")?.text, &required(joint, "child")?.text);
        let names_a_frame = (joint.descendants())
            .any(|it| attribute(it, "relative_to").or(attribute(it, "expressed_in")).is_some());
        match (inside(parent), inside(child)) {
            (None, None) => {}
            (_, Some(child)) if parent == WORLD && !names_a_frame => {
                let mut anchor = joint.clone();
                anchor.child_or_new("child").text = child;
                anchors.push(anchor);
            }
            _ => {
                let message = "this joint of the world ties the model to a frame or another model";
                return Err(
                    joint.fault(message, "put the joint and both its ends into one <model>")
                );
            }
        }
    }
    Ok(anchors)
}

fn physics(world: &Element) -> Option<&Element> {
    let is_default = |profile: &&Element| flag(profile, "default") == Ok(true);
    world.children_named("physics").find(is_default).or(world.child("physics"))
}

/// Until version 1.6 it stood in `<physics>`. The default is SDF's.
fn gravity(world: &Element) -> Result<Vector3<f64>, Diagnostic> {
    let old = physics(world).map(|physics| vector(physics, "gravity")).transpose()?.flatten();
    Ok(vector(world, "gravity")?.or(old).unwrap_or(Vector3::new(0.0, 0.0, -9.8)))
}

fn timestep(world: &Element) -> Result<Option<f64>, Diagnostic> {
    let Some(physics) = physics(world) else { return Ok(None) };
    match (number(physics, "max_step_size")?, physics.child("max_step_size")) {
        (Some(..=0.0), Some(step)) => Err(invalid(step, "make it more than zero")),
        (step, _) => Ok(step),
    }
}
