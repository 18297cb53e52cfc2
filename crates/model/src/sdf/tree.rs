//! Hangs a model's links into one tree: from the world, or from the one link that is free.

use std::collections::HashMap;

use nalgebra::{Isometry3, Translation3, Vector3};

use super::frames::{Member, Model, WORLD};
use super::values::{number, switch};
use super::{inertia, joint, shapes};
use crate::diagnostic::{listed, quoted};
use crate::limits::MAX_LINKS;
use crate::mechanism::{Builder, Joint, JointType, Link};
use crate::notes::Notes;
use crate::{Diagnostic, Motion};

/// A joint that is nearer than this to its child's origin, in m, is there but for round-off.
const COINCIDENT: f64 = 1e-14;

/// A link among the model's members, with the joint that carries it unless it is static.
type Branch<'a> = (usize, Option<&'a Member<'a>>);

pub(super) fn assemble(
    model: &Model<'_>,
    world_from_model: &Isometry3<f64>,
    notes: &mut Notes,
) -> Result<Builder, Diagnostic> {
    let (root, mut branches) = branches(model)?;
    let mut parts = match root {
        Some(root) => {
            let root = &model.members[root];
            let mut parts = Builder::new(model.name, link(model, root, true, notes)?);
            parts.floating_base = true;
            parts.world_from_root = world_from_model * root.model_from_frame;
            parts
        }
        None => {
            let source = model.members[0].element.source();
            Builder::new(model.name, Link { source, ..Link::new(WORLD, None) })
        }
    };
    let mut below = |parent: Option<usize>, index, moves| {
        let branches = branches.remove(&parent).unwrap_or_default().into_iter().rev();
        branches.map(move |branch| (branch, parent, index, moves))
    };
    let mut pending: Vec<_> = below(root, 0, root.is_some()).collect();
    let mut mimics = Vec::new();
    while let Some(((child, carrier), parent, parent_index, parent_moves)) = pending.pop() {
        let member = &model.members[child];
        let model_from_child = member.model_from_frame;
        let mut joint = match carrier {
            Some(carrier) => joint::read(model, carrier, &model_from_child)?,
            None => {
                Joint::new(&format!("{} weld", member.name), JointType::Fixed, 0, Vector3::z_axis())
            }
        };
        // Only a hinge has a place of its own.
        let hinge = carrier.filter(|_| joint.moves() && joint.motion() == Motion::Turn);
        let anchor = hinge.map(|it| model_from_child.inv_mul(&it.model_from_frame).translation);
        let child_from_anchor =
            anchor.filter(|it| it.vector.norm() > COINCIDENT).unwrap_or(Translation3::identity());
        let parent_from_model =
            parent.map_or(*world_from_model, |it| model.members[it].model_from_frame.inverse());
        joint.parent = parent_index;
        joint.parent_from_joint = parent_from_model * model_from_child * child_from_anchor;
        if let Some(carrier) = carrier.filter(|_| joint.moves()) {
            mimics.extend(joint::mimic(carrier, parts.joints().len())?);
        }
        let moves = parent_moves || joint.moves();
        let link = link(model, member, moves, notes)?;
        let index = parts.attach_offset(joint, child_from_anchor.inverse().into(), link);
        pending.extend(below(Some(child), index, moves));
    }
    if let Some(joint) =
        branches.values().flatten().filter_map(|it| it.1).min_by_key(|it| it.element.line)
    {
        return Err(closes_a_loop(joint, "its links hang from each other, and from nothing else"));
    }
    mimics.iter().try_for_each(|mimic| parts.apply(mimic))?;
    Ok(parts)
}

/// What hangs from each link, or from the world.
type Branches<'a> = HashMap<Option<usize>, Vec<Branch<'a>>>;

/// The root, which is `None` for the world, and what hangs from what.
fn branches<'a>(model: &'a Model<'a>) -> Result<(Option<usize>, Branches<'a>), Diagnostic> {
    let (members, whole) = (&model.members, model.members[0].element);
    let of_kind = |tag: &'static str| {
        members.iter().enumerate().filter(move |(_, it)| it.element.name == tag)
    };
    if members[0].is_static {
        let message = format!("model {} is static, so nothing in it moves", quoted(model.name));
        let fix = "remove <static>, and hold its base with a fixed joint to `world`";
        return Err(whole.child("static").unwrap_or(whole).fault(message, fix));
    }
    if let Some((_, extra)) = of_kind("link").nth(MAX_LINKS) {
        let message = format!("the model passes the limit of {MAX_LINKS} links");
        return Err(extra.element.fault(message, "name a file that holds one robot"));
    }
    let (mut branches, mut carriers) = (Branches::new(), HashMap::new());
    for (link, _) in of_kind("link").filter(|(_, link)| link.is_static) {
        branches.entry(None).or_default().push((link, None));
    }
    for (_, joint) in of_kind("joint").filter(|(_, joint)| !joint.is_static) {
        let parent = model.link_at(joint, "parent")?;
        let child = model.link_at(joint, "child")?.expect("a joint's child is never the world");
        let name = quoted(&members[child].name);
        if members[child].is_static {
            if parent.is_none_or(|parent| members[parent].is_static) {
                continue;
            }
            return Err(closes_a_loop(joint, &format!("link {name} is static")));
        }
        if let Some(other) = carriers.insert(child, &joint.name) {
            return Err(closes_a_loop(
                joint,
                &format!("link {name} is the child of {} too", quoted(other)),
            ));
        }
        branches.entry(parent).or_default().push((child, Some(joint)));
    }
    let free =
        of_kind("link").filter(|(index, link)| !link.is_static && !carriers.contains_key(index));
    match (&free.collect::<Vec<_>>()[..], branches.contains_key(&None)) {
        ([], _) => Ok((None, branches)),
        (&[(root, _)], false) => Ok((Some(root), branches)),
        (free @ [.., (_, last)], _) => {
            let names = listed(free.iter().map(|(_, link)| link.name.as_str()));
            let message = format!("the model falls into several parts: no joint holds {names}");
            Err(last.element.fault(message, "join them, or give each part a <model> in a <world>"))
        }
    }
}

fn closes_a_loop(joint: &Member<'_>, why: &str) -> Diagnostic {
    joint.element.fault(
        format!(
            "joint {} closes a kinematic loop, which is not supported: {why}",
            quoted(&joint.name)
        ),
        "remove one joint of the loop, or swap a joint's <parent> and <child> if there is no loop",
    )
}

fn link(
    model: &Model<'_>,
    member: &Member<'_>,
    moves: bool,
    notes: &mut Notes,
) -> Result<Link, Diagnostic> {
    let (element, name) = (member.element, quoted(&member.name));
    if let Some(decay) = element.child("velocity_decay").filter(|_| moves) {
        let rates = [number(decay, "linear")?, number(decay, "angular")?];
        if rates.iter().flatten().any(|&it| it != 0.0) {
            let message = format!("link {name} has <velocity_decay>, which is not supported");
            return Err(decay.fault(message, "remove it, or give its joint <damping> instead"));
        }
    }
    if moves && switch(element, "kinematic")? == Some(true) {
        notes.warn(element.child("kinematic").unwrap_or(element).fault(
            format!("link {name} is <kinematic>, but moves under its forces here, as in Drake and Gazebo"),
            "remove <kinematic>, or weld the link if it is to stand still",
        ));
    }
    Ok(Link {
        shapes: shapes::of_link(model, member),
        gravity_compensation: if switch(element, "gravity")? == Some(false) { 1.0 } else { 0.0 },
        source: element.source(),
        ..Link::new(&member.name, inertia::of_link(model, member, moves, notes)?)
    })
}
