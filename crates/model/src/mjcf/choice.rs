//! Which of a scene's trees of bodies are the robot.
//!
//! A mechanism has one base. So trees on joints share the world, but a free one stands alone.

use super::scene::Scene;
use crate::diagnostic::{listed, quoted};
use crate::reading::HOW_TO_NAME_A_MODEL;
use crate::{Diagnostic, did_you_mean};

pub(super) struct Choice {
    /// The base: the world, or a free body.
    pub root: usize,
    /// For each of the scene's bodies, whether it is part of the robot.
    pub taken: Vec<bool>,
    /// The name of the tree, where others that move are left out.
    pub name: Option<String>,
}

pub(super) fn choose(scene: &Scene<'_>, model: Option<&str>) -> Result<Choice, Diagnostic> {
    let bodies = &scene.bodies;
    let mut moving: Vec<usize> = bodies.iter().filter(|it| it.moves).map(|it| it.tree).collect();
    moving.dedup();
    let names = || moving.iter().map(|&tree| bodies[tree].name);
    let named = moving.iter().copied().find(|&tree| Some(bodies[tree].name) == model);
    if let Some(model) = model.filter(|_| named.is_none() && model != scene.root.get("model")) {
        let message = format!("no tree of bodies that moves starts at a body {}", quoted(model));
        let fix = match listed(names()) {
            none if none.is_empty() => "name no model: nothing in this file moves".into(),
            choices => format!(
                "{}name one of {choices} {HOW_TO_NAME_A_MODEL}",
                did_you_mean(model, names())
            ),
        };
        return Err(scene.root.fault(message, fix));
    }
    let trees = named.as_ref().map_or(&moving[..], std::slice::from_ref);
    let free = trees.iter().copied().find(|&tree| bodies[tree].is_free());
    if let Some(free) = free.filter(|_| trees.len() > 1) {
        let message = format!(
            "the scene holds {} models, since body {} is free and others move too",
            trees.len(),
            quoted(bodies[free].name)
        );
        let fix = format!("name one of {} {HOW_TO_NAME_A_MODEL}", listed(names()));
        return Err(bodies[free].element.fault(message, fix));
    }
    let is_scenery = |tree| free.is_none() && moving.binary_search(&tree).is_err();
    let is_taken = |tree| trees.binary_search(&tree).is_ok() || is_scenery(tree);
    Ok(Choice {
        root: free.unwrap_or(0),
        taken: bodies.iter().map(|body| is_taken(body.tree)).collect(),
        name: named.filter(|_| moving.len() > 1).map(|tree| bodies[tree].name.into()),
    })
}
