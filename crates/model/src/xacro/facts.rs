//! What each element of a xacro file defines, uses and calls.

use std::iter::repeat;
use std::rc::Rc;

use super::expression;
use crate::xml::Element;

/// What xacro-rs would get wrong, and how to do without it.
pub(super) type Difference = (String, String);

pub(super) fn unsupported(what: &str) -> String {
    format!("the built-in xacro does not support {what}")
}

/// A macro's name and parameters.
pub(super) struct Macro {
    pub name: String,
    pub parameters: Vec<String>,
}

/// What matters here of one element.
#[derive(Default)]
pub(super) struct Facts {
    /// The macro whose body it stands in. `None` at the top level of a file.
    pub within: Option<Rc<Macro>>,
    pub uses: Rc<[String]>,
    pub role: Role,
    pub difference: Option<Difference>,
}

#[derive(Default)]
pub(super) enum Role {
    #[default]
    Other,
    Property {
        name: String,
        lazy: bool,
    },
    Definition(Rc<Macro>),
    Call {
        name: String,
        arguments: Vec<String>,
    },
}

impl Facts {
    pub(super) fn of(element: &Element, within: Option<&Rc<Macro>>) -> Self {
        let texts = || element.attributes.iter().map(|pair| &pair.1).chain([&element.text]);
        let role = Role::of(element);
        let misread = texts()
            .flat_map(|text| expression::tokenize(text))
            .find_map(|tokens| expression::misread(&tokens))
            .or_else(|| misread_directive(element, &role));
        Self {
            within: within.cloned(),
            uses: texts().flat_map(|text| expression::names(text)).collect(),
            role,
            difference: misread.map(|(what, fix)| (unsupported(what), fix.into())),
        }
    }

    pub(super) fn is_call(&self) -> bool {
        matches!(self.role, Role::Call { .. })
    }

    /// The macro that the element's children stand in.
    pub(super) fn macro_inside(&self) -> Option<Rc<Macro>> {
        match &self.role {
            Role::Definition(defined) => Some(Rc::clone(defined)),
            _ => self.within.clone(),
        }
    }
}

impl Role {
    fn of(element: &Element) -> Self {
        let name = element.get("name").unwrap_or_default().to_owned();
        match element.name.strip_prefix("xacro:") {
            // A property of another scope is evaluated at once, and by both alike.
            Some("property") if element.get("scope").is_none() => {
                Self::Property { name, lazy: element.get("lazy_eval").is_none() }
            }
            Some("macro") => {
                let words = element.get("params").unwrap_or_default().split_whitespace();
                let names = words.filter_map(|word| word.split([':', '=']).next().map(Into::into));
                Self::Definition(Rc::new(Macro { name, parameters: names.collect() }))
            }
            None | Some("property" | "if" | "unless" | "include" | "insert_block" | "arg") => {
                Self::Other
            }
            Some(name) => {
                let arguments = element.attributes.iter().map(|pair| pair.0.clone());
                let arguments = arguments.filter(|name| !name.starts_with("xmlns"));
                Self::Call { name: name.into(), arguments: arguments.collect() }
            }
        }
    }
}

fn misread_directive(element: &Element, role: &Role) -> Option<(&'static str, &'static str)> {
    if let Role::Definition(defined) = role {
        let words = element.get("params")?.split_whitespace().take(1000).enumerate();
        let mut defaults = words.flat_map(|(at, word)| expression::names(word).zip(repeat(at)));
        return defaults
            .any(|(name, at)| defined.parameters.iter().take(at).any(|earlier| *earlier == name))
            .then_some(("a default that names another parameter", "pass the value in each call"));
    }
    (element.name == "xacro:include" && element.get("ns").or(element.get("optional")).is_some())
        .then_some(("an include with `ns` or `optional`", "use a plain include"))
}
