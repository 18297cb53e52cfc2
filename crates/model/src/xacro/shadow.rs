//! Follows an expansion, to stop xacro-rs where it would silently differ from ROS's xacro.
//!
//! Above all, xacro-rs evaluates a property among the names of the macro that uses it, where
//! ROS's xacro takes those of the place that defined it.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::expression;
use crate::diagnostic::{listed, quoted};
use crate::xml::Element;

/// What xacro-rs would get wrong, and how to do without it.
pub(super) type Difference = (String, String);

fn unsupported(what: &str) -> String {
    format!("the built-in xacro does not support {what}")
}

/// A macro's name and parameters.
#[derive(Default)]
pub(super) struct Macro {
    name: String,
    parameters: Vec<String>,
}

impl Macro {
    pub(super) fn defined_by(element: &Element) -> Option<Rc<Self>> {
        let name = element.get("name").filter(|_| element.name == "xacro:macro")?.into();
        let words = element.get("params").unwrap_or_default().split_whitespace();
        let parameters = words.filter_map(|word| word.split([':', '=']).next().map(Into::into));
        Some(Rc::new(Self { name, parameters: parameters.collect() }))
    }
}

/// What matters here of one element.
#[derive(Default)]
pub(super) struct Facts {
    /// The macro whose body it stands in. `None` at the top level of a file.
    within: Option<Rc<Macro>>,
    uses: Rc<[String]>,
    role: Role,
    difference: Option<Difference>,
}

#[derive(Default)]
enum Role {
    #[default]
    Other,
    /// Defines a property that is evaluated only when it is used.
    LazyProperty(String),
    Definition(Rc<Macro>),
    Call {
        name: String,
        arguments: Vec<String>,
    },
}

impl Facts {
    pub(super) fn of(element: &Element, within: Option<&Rc<Macro>>) -> Self {
        let texts = || element.attributes.iter().map(|pair| &pair.1).chain([&element.text]);
        let misread = texts()
            .flat_map(|text| expression::tokenize(text))
            .find_map(|tokens| expression::misread(&tokens));
        let is_special_include = element.name == "xacro:include"
            && element.get("ns").or(element.get("optional")).is_some();
        let include = ("an include with `ns` or `optional`", "use a plain include");
        let difference = misread.or(is_special_include.then_some(include));
        let role = match (element.name.strip_prefix("xacro:"), element.get("name")) {
            (Some("property"), Some(name)) if element.get("scope").is_none() => {
                Role::LazyProperty(name.into())
            }
            (Some("macro"), _) => Macro::defined_by(element).map_or(Role::Other, Role::Definition),
            (Some(name), _) => {
                let arguments = element.attributes.iter().map(|pair| pair.0.clone());
                let arguments = arguments.filter(|name| !name.starts_with("xmlns"));
                Role::Call { name: name.into(), arguments: arguments.collect() }
            }
            (None, _) => Role::Other,
        };
        Self {
            within: within.cloned(),
            uses: texts().flat_map(|text| expression::names(text)).collect(),
            role,
            difference: difference.map(|(what, fix)| (unsupported(what), fix.into())),
        }
    }
}

/// The names of one macro call, each with the names that its value is still to be made from.
struct Scope {
    of: Option<Rc<Macro>>,
    names: HashMap<String, Rc<[String]>>,
}

#[derive(Default)]
pub(super) struct Shadow {
    /// The global scope, then each macro call that is under way.
    scopes: Vec<Scope>,
    macros: HashMap<String, Rc<Macro>>,
}

impl Shadow {
    /// Takes in the element that xacro-rs is about to expand.
    pub(super) fn reach(&mut self, facts: &Facts) -> Result<(), Difference> {
        self.enter(facts.within.as_ref());
        facts.difference.clone().map_or(Ok(()), Err)?;
        self.check_captures(&facts.uses)?;
        match (&facts.role, self.scopes.last_mut()) {
            (Role::LazyProperty(name), Some(scope)) => {
                scope.names.insert(name.clone(), Rc::clone(&facts.uses));
            }
            (Role::Definition(defined), _) => {
                self.macros.insert(defined.name.clone(), Rc::clone(defined));
            }
            (Role::Call { name, arguments }, _) => return self.check_call(name, arguments),
            _ => {}
        }
        Ok(())
    }

    /// Opens or closes scopes, up to that of the macro that the next element stands in.
    fn enter(&mut self, within: Option<&Rc<Macro>>) {
        let is_current =
            |scope: &Scope| scope.of.as_ref().map(Rc::as_ptr) == within.map(Rc::as_ptr);
        match self.scopes.iter().rposition(is_current) {
            Some(depth) => self.scopes.truncate(depth + 1),
            None => {
                let parameters = within.iter().flat_map(|it| &it.parameters);
                let names = parameters.map(|name| (name.clone(), Rc::default())).collect();
                self.scopes.push(Scope { of: within.cloned(), names });
            }
        }
    }

    fn check_captures(&self, uses: &[String]) -> Result<(), Difference> {
        let depth_of = |name: &str| self.scopes.iter().rposition(|it| it.names.contains_key(name));
        let mut pending: Vec<&String> = uses.iter().collect();
        let mut seen = HashSet::new();
        while let Some(property) = pending.pop() {
            let Some(depth) = depth_of(property).filter(|_| seen.insert(property)) else {
                continue;
            };
            let parts = &self.scopes[depth].names[property];
            if let Some(name) = parts.iter().find(|part| depth_of(part) > Some(depth)) {
                let (property, name) = (quoted(property), quoted(name));
                return Err((
                    unsupported(&format!("the property {property} where a macro hides its {name}")),
                    format!("rename the macro's {name}"),
                ));
            }
            pending.extend(parts.iter());
        }
        Ok(())
    }

    fn check_call(&self, name: &str, arguments: &[String]) -> Result<(), Difference> {
        let Some(called) = self.macros.get(name) else { return Ok(()) };
        let Some(unknown) = arguments.iter().find(|it| !called.parameters.contains(it)) else {
            return Ok(());
        };
        let parameters = listed(called.parameters.iter().map(String::as_str));
        Err((
            format!("the macro {} has no parameter {}", quoted(name), quoted(unknown)),
            format!("its parameters are {parameters}"),
        ))
    }
}
