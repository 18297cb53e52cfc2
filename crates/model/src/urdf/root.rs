//! The root element: whether the file is a URDF at all, and of which version.

use std::collections::HashSet;
use std::path::Path;

use super::clean::Cleaner;
use super::{grammar, tree};
use crate::Diagnostic;
use crate::diagnostic::quoted;
use crate::limits::MAX_LINKS;
use crate::notes::Notes;
use crate::xml::Element;

/// Checks a whole file and rewrites it as plain URDF 1.0. Gives whether it declares a free base.
pub(super) fn clean(
    root: &mut Element,
    path: &Path,
    notes: &mut Notes,
) -> Result<bool, Diagnostic> {
    check_format(root)?;
    check_size(root)?;
    let minor_version = take_minor_version(root, notes);
    Cleaner { notes, minor_version, owner: String::new() }.clean(root, &grammar::ROBOT)?;
    if root.child("link").is_none() {
        return Err(root.fault(
            "the robot is empty: it has no <link>",
            "add its links; if this file only defines xacro macros, name the file that calls them",
        ));
    }
    if root.get("name").is_none_or(|name| name.trim().is_empty()) {
        let message = "<robot> has no name, which some importers refuse";
        notes.remark(root.fault(message, "write <robot name=\"...\">"));
        let stem = path.file_stem().filter(|stem| !stem.is_empty()).unwrap_or("robot".as_ref());
        root.set("name", stem.to_string_lossy());
    }
    // urdfdom refuses a second material of one name.
    let mut materials = HashSet::new();
    root.children.retain(|child| {
        child.name != "material" || materials.insert(child.get("name").map(String::from))
    });
    let floating_base = tree::take_floating_joint(root, notes)?;
    tree::declare_world(root, notes);
    root.declare_prefixes();
    Ok(floating_base)
}

fn check_format(root: &Element) -> Result<(), Diagnostic> {
    let is_semantic = root.child("link").is_none()
        && (root.child("group").is_some() || root.child("disable_collisions").is_some());
    let (what, fix) = match root.name.as_str() {
        "robot" if is_semantic => ("an SRDF file", "name the URDF that it goes with"),
        "robot" => return check_expanded(root),
        "gazebo" | "model" | "world" => (
            "a part of an SDF file, or its model.config",
            "name the file that has <sdf> for its root element",
        ),
        "mujocoinclude" => ("a part of an MJCF file", "name the file that includes it"),
        "COLLADA" => ("a COLLADA file", "export the model as URDF, MJCF or SDF"),
        "html" => ("a web page", "download the raw file, not the page that shows it"),
        "launch" => ("a ROS launch file", "name the robot file that it loads"),
        _ => (
            "some other XML",
            "a robot file has <robot>, <mujoco> or <sdf> for its root element, in lower case",
        ),
    };
    let message = format!("this is {what}, not a robot file: its root element is <{}>", root.name);
    Err(root.fault(message, fix))
}

fn check_expanded(root: &Element) -> Result<(), Diagnostic> {
    let Some(left) = root.descendants().find(|element| element.name.starts_with("xacro:")) else {
        return Ok(());
    };
    Err(left.fault(
        format!("<{}> is unexpanded xacro, which an importer would drop", left.name),
        "read it from a file, and it is expanded first",
    ))
}

fn check_size(root: &Element) -> Result<(), Diagnostic> {
    let past = |name| root.children_named(name).nth(MAX_LINKS);
    past("link").or_else(|| past("joint")).map_or(Ok(()), |extra| {
        let message = format!("the robot passes the limit of {MAX_LINKS} {}s", extra.name);
        Err(extra.fault(message, "check a part of it at a time"))
    })
}

fn take_minor_version(root: &mut Element, notes: &mut Notes) -> u32 {
    let Some(version) = root.remove("version") else { return 0 };
    let minor = version.trim().strip_prefix("1.").and_then(|minor| minor.parse().ok());
    let read_as = minor.unwrap_or(0).min(2);
    if minor != Some(read_as) {
        notes.warn(root.fault(
            format!("URDF version {} is not known, and is read as 1.{read_as}", quoted(&version)),
            "write version 1.0, 1.1 or 1.2: it is that of the format, not of the robot",
        ));
    }
    read_as
}
