//! Default classes. Each starts as a copy of the class around it.

use std::collections::HashMap;

use super::actuator::ActuatorSpec;
use super::attributes::{Attributes, BOOLEAN};
use super::geom::GeomSpec;
use super::joint::JointSpec;
use super::names::unknown;
use super::settings::Compiler;
use super::tendons::TendonSpec;
use crate::Diagnostic;
use crate::diagnostic::quoted;
use crate::limits::MAX_LINKS;
use crate::xml::Element;

/// The class of whatever names none.
pub(super) const MAIN: &str = "main";

#[derive(Clone)]
pub(super) struct Class<'a> {
    pub joint: JointSpec,
    pub geom: GeomSpec<'a>,
    pub tendon: TendonSpec,
    pub actuator: ActuatorSpec<'a>,
    pub equality_active: bool,
    pub mesh_scale: [f64; 3],
}

pub(super) struct Defaults<'a>(HashMap<&'a str, Class<'a>>);

impl<'a> Defaults<'a> {
    pub(super) fn read(root: &'a Element, compiler: &Compiler<'_>) -> Result<Self, Diagnostic> {
        let (joint, geom, tendon, actuator) = Default::default();
        let main =
            Class { joint, geom, tendon, actuator, equality_active: true, mesh_scale: [1.0; 3] };
        let mut classes = HashMap::from([(MAIN, main)]);
        let mut pending: Vec<_> = root.children_named("default").map(|it| (it, None)).collect();
        pending.reverse();
        while let Some((element, parent)) = pending.pop() {
            let given = Attributes(element);
            let name = match parent {
                Some(_) => given.required("class")?,
                None if given.text("class").is_none_or(|name| name == MAIN) => MAIN,
                None => {
                    let fix = "the outermost class is `main`: put this one inside a <default>";
                    return Err(given.invalid("class", fix));
                }
            };
            let mut class = classes[parent.unwrap_or(MAIN)].clone();
            if parent.is_some() {
                if classes.contains_key(name) {
                    let message = format!("there are two classes named {}", quoted(name));
                    return Err(element.fault(message, "rename one, or merge them"));
                }
                if classes.len() > MAX_LINKS {
                    let message = format!("the file passes the limit of {MAX_LINKS} classes");
                    return Err(element.fault(message, "let its parts share classes"));
                }
                class.actuator.enter_child_class();
            }
            element.children.iter().try_for_each(|child| class.read(child, compiler))?;
            classes.insert(name, class);
            let nested = element.children.iter().rev().filter(|child| child.name == "default");
            pending.extend(nested.map(|child| (child, Some(name))));
        }
        Ok(Self(classes))
    }

    /// The class that an attribute names, or else the one that the element inherits.
    pub(super) fn name_in(
        &self,
        element: &'a Element,
        attribute: &str,
        inherited: &'a str,
    ) -> Result<&'a str, Diagnostic> {
        let name = Attributes(element).text(attribute).unwrap_or(inherited);
        if self.0.contains_key(name) {
            return Ok(name);
        }
        Err(unknown(element, "class", name, self.0.keys().copied()))
    }

    pub(super) fn of(
        &self,
        element: &'a Element,
        inherited: &'a str,
    ) -> Result<&Class<'a>, Diagnostic> {
        Ok(&self.0[self.name_in(element, "class", inherited)?])
    }
}

impl<'a> Class<'a> {
    fn read(&mut self, element: &'a Element, compiler: &Compiler<'_>) -> Result<(), Diagnostic> {
        let given = Attributes(element);
        match element.name.as_str() {
            "joint" => self.joint.read(given),
            "geom" => self.geom.read(given, compiler),
            "tendon" => self.tendon.read(given),
            "equality" => given.read_word("active", BOOLEAN, &mut self.equality_active),
            "mesh" => given.read_all("scale", &mut self.mesh_scale),
            "default" | "texture" | "material" | "site" | "camera" | "light" | "flex" | "pair" => {
                Ok(())
            }
            _ => self.actuator.read(given),
        }
    }
}
