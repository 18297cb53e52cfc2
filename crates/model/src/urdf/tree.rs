//! Checks that links and joints form one tree, and puts them in depth-first order.

use std::collections::HashMap;

use crate::diagnostic::{listed, quoted};
use crate::notes::Notes;
use crate::xml::Element;
use crate::{Diagnostic, nearest};

/// A link's place in the tree. `link` and `joint` count in the order of the file.
pub(super) struct Place {
    pub link: usize,
    /// The joint that carries it, and the index of its parent's place. `None` at the root.
    pub carrier: Option<(usize, usize)>,
}

fn name_of(element: &Element) -> &str {
    element.get("name").unwrap_or_default()
}

fn end_of<'a>(joint: &'a Element, end: &str) -> &'a str {
    joint.child(end).and_then(|end| end.get("link")).unwrap_or_default()
}

/// Takes out a floating joint that carries the whole robot, and the link that stands for the ground.
/// Gives whether there was one.
pub(super) fn take_floating_joint(
    robot: &mut Element,
    notes: &mut Notes,
) -> Result<bool, Diagnostic> {
    let floats = |it: &Element| it.name == "joint" && it.get("type") == Some("floating");
    let Some(index) = robot.children.iter().position(floats) else { return Ok(false) };
    let joint = robot.children.remove(index);
    let (ground, base) = (end_of(&joint, "parent"), end_of(&joint, "child"));
    let links: Vec<&Element> = robot.children_named("link").collect();
    for (end, name) in [("parent", ground), ("child", base)] {
        if name != "world" && links.iter().all(|link| name_of(link) != name) {
            return Err(unknown(&joint, end, &links));
        }
    }
    let interferes = |other: &&Element| {
        floats(other)
            || end_of(other, "parent") == ground
            || [ground, base].contains(&end_of(other, "child"))
    };
    if let Some(other) =
        robot.children_named("joint").find(interferes).or((ground == base).then_some(&joint))
    {
        let floating = if floats(other) { other } else { &joint };
        return Err(floating.fault(
            format!(
                "joint {} has the type `floating`, which is supported only as the one joint of the root link",
                quoted(name_of(floating))
            ),
            "give each free body a file of its own, and free its base with [robot.floating_base] \
             in a scenario or with --floating-base",
        ));
    }
    notes.remark(joint.fault(
        format!(
            "joint {} is floating: it is read as a free base, but some importers weld or drop it",
            quoted(name_of(&joint))
        ),
        format!("remove it and link {}, and have the engine leave the base free", quoted(ground)),
    ));
    robot.children.retain(|it| it.name != "link" || name_of(it) != ground);
    Ok(true)
}

/// Declares the `world` link that a joint hangs from, if the file does not.
pub(super) fn declare_world(robot: &mut Element, notes: &mut Notes) {
    let hanging = robot.children_named("joint").find(|joint| end_of(joint, "parent") == "world");
    let Some(joint) = hanging else { return };
    if !robot.children_named("link").any(|link| name_of(link) == "world") {
        notes.remark(joint.fault(
            "the link `world` is used but not declared, which most importers refuse",
            "add <link name=\"world\"/>",
        ));
        let world = Element { line: joint.line, ..Element::new("link") }.with("name", "world");
        robot.children.insert(0, world);
    }
}

/// Every link, in depth-first order with siblings in the order of their joints.
pub(super) fn arrange(links: &[&Element], joints: &[&Element]) -> Result<Vec<Place>, Diagnostic> {
    let link_indices = index_by_name(links)?;
    index_by_name(joints)?;
    let mut carriers: Vec<Option<(usize, usize)>> = vec![None; links.len()];
    let mut children = vec![Vec::new(); links.len()];
    for (index, joint) in joints.iter().enumerate() {
        let find = |end| {
            link_indices.get(end_of(joint, end)).copied().ok_or_else(|| unknown(joint, end, links))
        };
        let (parent, child) = (find("parent")?, find("child")?);
        if let Some((first, _)) = carriers[child].replace((index, parent)) {
            return Err(two_parents(joints[first], joint));
        }
        children[parent].push((index, child));
    }
    let roots: Vec<usize> = (0..links.len()).filter(|&link| carriers[link].is_none()).collect();
    if let [_, second, ..] = roots[..] {
        let names = listed(roots.iter().map(|&root| name_of(links[root])));
        return Err(links[second].fault(
            format!("the robot has {} root links, which no joint carries: {names}", roots.len()),
            "join them with joints, or remove the links that are not used",
        ));
    }
    let mut places = Vec::with_capacity(links.len());
    let mut pending: Vec<Place> = roots.iter().map(|&link| Place { link, carrier: None }).collect();
    while let Some(place) = pending.pop() {
        let below = |&(joint, link)| Place { link, carrier: Some((joint, places.len())) };
        pending.extend(children[place.link].iter().rev().map(below));
        carriers[place.link] = None;
        places.push(place);
    }
    // Whatever the walk did not reach hangs from a cycle, which its ancestors lead into.
    let unreached = carriers.iter().flatten().next().copied();
    let ancestors = std::iter::successors(unreached, |&(_, parent)| carriers[parent]);
    match ancestors.take(links.len() + 1).last() {
        Some((joint, _)) => Err(cycle(joints[joint])),
        None => Ok(places),
    }
}

fn index_by_name<'a>(elements: &[&'a Element]) -> Result<HashMap<&'a str, usize>, Diagnostic> {
    let mut indices = HashMap::with_capacity(elements.len());
    for (index, element) in elements.iter().enumerate() {
        if let Some(first) = indices.insert(name_of(element), index) {
            let line = elements[first].line.unwrap_or_default();
            return Err(element.fault(
                format!("there are two {}s named {}", element.name, quoted(name_of(element))),
                format!("rename or remove this one or that of line {line}"),
            ));
        }
    }
    Ok(indices)
}

fn unknown(joint: &Element, end: &str, links: &[&Element]) -> Diagnostic {
    let typed = end_of(joint, end);
    let names = || links.iter().map(|link| name_of(link));
    let fix = match nearest(typed, names()) {
        Some(meant) => format!("did you mean {}?", quoted(meant)),
        None => format!("declare it, or name one of {}", listed(names())),
    };
    let (name, typed) = (quoted(name_of(joint)), quoted(typed));
    let message = format!("the {end} of joint {name} is {typed}, but there is no such link");
    joint.child(end).unwrap_or(joint).fault(message, fix)
}

fn two_parents(first: &Element, second: &Element) -> Diagnostic {
    second.fault(
        format!(
            "link {} is the child of both joint {} and joint {}, which closes a loop",
            quoted(end_of(second, "child")),
            quoted(name_of(first)),
            quoted(name_of(second))
        ),
        "URDF describes a tree: give each link one parent",
    )
}

fn cycle(joint: &Element) -> Diagnostic {
    joint.fault(
        format!(
            "joint {} is part of a cycle: link {} is its own ancestor",
            quoted(name_of(joint)),
            quoted(end_of(joint, "child"))
        ),
        "URDF describes a tree with one root: check each joint's <parent> and <child>",
    )
}
