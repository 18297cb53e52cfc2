//! Holds a document to MJCF's elements and attributes, so that no slip is passed over in silence.

use std::sync::LazyLock;

use crate::diagnostic::quoted;
use crate::xml::Element;
use crate::{Diagnostic, nearest};

#[derive(Default)]
struct Rule {
    names: Vec<String>,
    attributes: Vec<String>,
    refused: bool,
    children: Vec<Rule>,
}

static MUJOCO: LazyLock<Rule> = LazyLock::new(|| {
    let mut top = Rule::default();
    let lines = include_str!("schema.txt").lines().filter(|line| !line.starts_with('#'));
    let words = |text: &str| -> Vec<String> {
        text.split([' ', ',', '|']).filter(|word| !word.is_empty()).map(Into::into).collect()
    };
    for line in lines {
        let depth = (line.len() - line.trim_start().len()) / 2;
        let parent = (0..depth).fold(&mut top, |it, _| it.children.last_mut().expect("indented"));
        match line.split_once(':') {
            Some((names, attributes)) => parent.children.push(Rule {
                names: words(names),
                attributes: words(attributes),
                refused: attributes == " refused",
                children: Vec::new(),
            }),
            None => parent.attributes.extend(words(line).into_iter().skip(1)),
        }
    }
    top.children.remove(0)
});

impl Rule {
    fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|rule| rule.names.iter().any(|it| it == name))
    }
}

pub(super) fn check(root: &Element) -> Result<(), Diagnostic> {
    let body = MUJOCO.child("body").expect("in the schema");
    let world = Rule::default();
    // Each element, with the rule for its attributes and the rule for its children.
    let mut pending = vec![(root, &*MUJOCO, &*MUJOCO)];
    while let Some((element, own, holder)) = pending.pop() {
        check_attributes(element, own)?;
        let mut children = Vec::new();
        for child in &element.children {
            let name = child.name.as_str();
            let (own, holds) = match (element.name.as_str(), name) {
                ("mujoco", "worldbody") => (&world, body),
                ("mujoco", "body") => return Err(unknown_element(child, element, holder)),
                (_, "body" | "default") if holder.names == [name] => (holder, holder),
                _ => match holder.child(name) {
                    Some(rule) if rule.refused => return Err(generated(child)),
                    Some(rule) if matches!(name, "frame" | "replicate") => (rule, body),
                    Some(rule) => (rule, rule),
                    None => return Err(unknown_element(child, element, holder)),
                },
            };
            children.push((child, own, holds));
        }
        pending.extend(children.into_iter().rev());
    }
    Ok(())
}

fn check_attributes(element: &Element, rule: &Rule) -> Result<(), Diagnostic> {
    let known = |name: &String| rule.attributes.contains(name) || name.starts_with("xmlns");
    let Some((name, _)) = element.attributes.iter().find(|(name, _)| !known(name)) else {
        return Ok(());
    };
    let fix = match nearest(name, rule.attributes.iter().map(String::as_str)) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => "remove it, or see what MuJoCo's XML reference now calls it".into(),
    };
    Err(element.fault(format!("<{}> has no attribute {} here", element.name, quoted(name)), fix))
}

fn unknown_element(element: &Element, parent: &Element, rule: &Rule) -> Diagnostic {
    let listed = rule.children.iter().flat_map(|child| &child.names).chain(&rule.names);
    let at_top = |name| if parent.name == "mujoco" && name == "body" { "worldbody" } else { name };
    let known = listed.map(String::as_str).map(at_top).chain(["include"]);
    let fix = match nearest(&element.name, known).filter(|&meant| meant != element.name) {
        Some(meant) => format!("did you mean <{meant}>?"),
        None => "move it to where MuJoCo's XML reference has it, or remove it".into(),
    };
    element.fault(format!("<{}> is no element of <{}> in MJCF", element.name, parent.name), fix)
}

/// The refusal of an element that MuJoCo's compiler or a plugin turns into bodies or forces.
pub(super) fn generated(element: &Element) -> Diagnostic {
    let fix = match element.name.as_str() {
        "attach" | "replicate" | "composite" => {
            "write its bodies out: load the file in MuJoCo, and save it with `mj_saveLastXML`"
        }
        _ => "remove it from a copy of the file: only rigid bodies on joints can be checked",
    };
    element.fault(format!("<{}> is not supported", element.name), fix)
}
