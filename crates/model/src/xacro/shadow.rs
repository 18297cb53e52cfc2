//! Follows an expansion, to stop xacro-rs where it would silently differ from ROS's xacro.
//!
//! Above all, xacro-rs evaluates a property among the names of the macro that uses it, where
//! ROS's xacro takes those of the place that defined it.

use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::facts::{Difference, Facts, Macro, Role, unsupported};
use crate::diagnostic::{listed, quoted};

/// A parameter or a property.
#[derive(Default)]
struct Binding {
    /// The names that its value is made from, when it is first used.
    parts: Rc<[String]>,
    used: Cell<bool>,
    /// One of its parts was redefined after it was used.
    stale: bool,
}

#[derive(Default)]
struct Scope {
    of: Option<Rc<Macro>>,
    names: HashMap<String, Binding>,
}

pub(super) struct Shadow {
    /// The global scope, then that of each macro that is under way.
    scopes: Vec<Scope>,
    /// For each call that is under way, the number of scopes outside it.
    calls: Vec<usize>,
    macros: HashMap<String, Rc<Macro>>,
}

impl Shadow {
    pub(super) fn new() -> Self {
        Self { scopes: vec![Scope::default()], calls: Vec::new(), macros: HashMap::new() }
    }

    /// How many macro calls are under way.
    pub(super) fn depth(&self) -> usize {
        self.calls.len()
    }

    /// Takes in the element that xacro-rs is about to expand.
    pub(super) fn reach(&mut self, facts: &Facts) -> Result<(), Difference> {
        facts.within.iter().for_each(|within| self.enter(within));
        facts.difference.clone().map_or(Ok(()), Err)?;
        match &facts.role {
            Role::Property { name, lazy } => {
                if !lazy {
                    self.use_names(&facts.uses)?;
                }
                self.bind(name, &facts.uses, *lazy);
                Ok(())
            }
            Role::Definition(defined) => self.define(defined),
            Role::Call { name, arguments } => {
                self.calls.push(self.scopes.len());
                self.check_call(name, arguments)?;
                self.use_names(&facts.uses)
            }
            Role::Other => self.use_names(&facts.uses),
        }
    }

    pub(super) fn end_call(&mut self) {
        self.calls.pop().into_iter().for_each(|outside| self.scopes.truncate(outside));
    }

    /// A call's scope opens with the first element of the macro's body, after the call's blocks.
    fn enter(&mut self, within: &Rc<Macro>) {
        let current = self.scopes.last().and_then(|scope| scope.of.as_ref());
        if !current.is_some_and(|current| Rc::ptr_eq(current, within)) {
            let names = within.parameters.iter().map(|name| (name.clone(), Binding::default()));
            self.scopes.push(Scope { of: Some(Rc::clone(within)), names: names.collect() });
        }
    }

    fn bind(&mut self, name: &String, parts: &Rc<[String]>, lazy: bool) {
        let Some(Scope { names, .. }) = self.scopes.last_mut() else { return };
        if names.remove(name).is_some() {
            for other in names.values_mut() {
                other.stale |= other.used.get() && other.parts.contains(name);
            }
        }
        let binding = Binding { parts: Rc::clone(parts), used: Cell::new(!lazy), stale: false };
        names.insert(name.clone(), binding);
    }

    fn define(&mut self, defined: &Rc<Macro>) -> Result<(), Difference> {
        let before = self.macros.insert(defined.name.clone(), Rc::clone(defined));
        if self.depth() > 0 && before.is_some_and(|before| !Rc::ptr_eq(&before, defined)) {
            let what = format!("redefining the macro {} inside another", quoted(&defined.name));
            return Err((unsupported(&what), "rename one of the two".into()));
        }
        Ok(())
    }

    fn use_names(&self, names: &[String]) -> Result<(), Difference> {
        let depth_of = |name: &str| self.scopes.iter().rposition(|it| it.names.contains_key(name));
        let mut pending: Vec<&String> = names.iter().collect();
        let mut seen = HashSet::new();
        while let Some(name) = pending.pop() {
            if matches!(name.as_str(), "radians" | "degrees") && depth_of("pi").is_some() {
                let what = format!("`{name}` beside a property named `pi`");
                return Err((unsupported(&what), "remove the property: `pi` is built in".into()));
            }
            let Some(depth) = depth_of(name).filter(|_| seen.insert(name)) else { continue };
            let Binding { parts, used, stale } = &self.scopes[depth].names[name];
            if *stale || parts.iter().any(|part| depth_of(part) > Some(depth)) {
                let what = format!(
                    "the property {} where one of {} is hidden by a macro or redefined",
                    quoted(name),
                    listed(parts.iter().map(String::as_str))
                );
                return Err((unsupported(&what), "give each value a name of its own".into()));
            }
            used.set(true);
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
