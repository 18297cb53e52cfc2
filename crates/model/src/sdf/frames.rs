//! Resolves a model's frames: where each stands in the model, and which link carries it.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use nalgebra::Isometry3;

use super::values::{attribute, name, pose, relative_to, required, switch};
use crate::diagnostic::quoted;
use crate::limits::MAX_LINKS;
use crate::xml::Element;
use crate::{Diagnostic, did_you_mean};

pub(super) const MODEL: &str = "__model__";
pub(super) const WORLD: &str = "world";

/// The members of a model that are frames.
pub(super) const FRAMES: [&str; 4] = ["link", "model", "joint", "frame"];

/// A link, a joint, a frame or a nested model.
pub(super) struct Member<'a> {
    pub element: &'a Element,
    /// With the names of the models around it, as in `arm::elbow`.
    pub name: String,
    /// The part of that name that is the models'.
    pub scope: String,
    pub model_from_frame: Isometry3<f64>,
    pub is_static: bool,
}

/// A model with the members of the models in it, in the order of the file.
pub(super) struct Model<'a> {
    pub name: &'a str,
    /// The first is the model itself.
    pub members: Vec<Member<'a>>,
    /// Before version 1.7 a joint could share its name with a link, so a name can have two.
    by_name: HashMap<String, Vec<usize>>,
    /// For each member, the link that carries it.
    carriers: Vec<usize>,
}

/// Another member, and a member's pose in that one.
type Step = (usize, Isometry3<f64>);

impl<'a> Model<'a> {
    pub(super) fn resolve(element: &'a Element) -> Result<Self, Diagnostic> {
        let is_static = switch(element, "static")?.unwrap_or(false);
        let member = |element, name: &str| Member {
            element,
            name: name.into(),
            scope: String::new(),
            model_from_frame: Isometry3::identity(),
            is_static,
        };
        let mut model = Self {
            name: name(element)?,
            members: Vec::new(),
            by_name: HashMap::new(),
            carriers: Vec::new(),
        };
        model.add(member(element, MODEL))?;
        // What a nested model has settled: a member's pose in that model, and its carrier.
        let mut settled: HashMap<usize, (Step, usize)> = HashMap::new();
        let mut placements = HashMap::new();
        for child in element.children.iter().filter(|it| FRAMES.contains(&&*it.name)) {
            let first = model.members.len();
            if child.name != "model" {
                model.add(member(child, name(child)?))?;
                continue;
            }
            let nested = Self::resolve(child)?;
            placements.insert(first, (nested.placed_by(child)?, first + nested.carriers[0]));
            for (index, inner) in nested.members.into_iter().enumerate() {
                let scoped = |rest: &str| format!("{}::{rest}", nested.name);
                let (name, scope) = match index {
                    0 => (nested.name.into(), String::new()),
                    _ => (scoped(&inner.name), scoped(&inner.scope)),
                };
                let step = (first, inner.model_from_frame);
                settled.insert(first + index, (step, first + nested.carriers[index]));
                model.add(Member {
                    name,
                    scope,
                    is_static: is_static || inner.is_static,
                    ..inner
                })?;
            }
            settled.remove(&first);
        }

        let (mut steps, mut holders) =
            (vec![(0, Isometry3::identity())], vec![model.first_carrier()?]);
        for (index, Member { element, .. }) in model.members.iter().enumerate().skip(1) {
            let (step, holder) = match (settled.get(&index), placements.get(&index)) {
                (Some(&settled), _) => settled,
                (_, Some(&(pose, carrier))) => ((model.base_of(element, 0)?, pose), carrier),
                _ => {
                    let holder = model.holder_of(index)?;
                    let default = if element.name == "link" { 0 } else { holder };
                    ((model.base_of(element, default)?, pose(element)?), holder)
                }
            };
            steps.push(step);
            holders.push(holder);
        }
        let bases: Vec<usize> = steps.iter().map(|step| step.0).collect();
        for index in model.bases_first(&bases, |index| index == 0, "`relative_to`")? {
            let (base, base_from_frame) = steps[index];
            model.members[index].model_from_frame =
                model.members[base].model_from_frame * base_from_frame;
        }
        model.carriers.clone_from(&holders);
        let is_link = |index: usize| model.members[index].element.name == "link";
        for index in model.bases_first(&holders, is_link, "`attached_to`")? {
            model.carriers[index] = model.carriers[holders[index]];
        }
        Ok(model)
    }

    /// The model's own pose, from its `<pose>` and its `placement_frame`.
    pub(super) fn placed_by(&self, element: &Element) -> Result<Isometry3<f64>, Diagnostic> {
        let placed = attribute(element, "placement_frame").unwrap_or(MODEL);
        Ok(pose(element)? * self.pose_of("", placed, element)?.inverse())
    }

    pub(super) fn canonical_link(&self) -> &str {
        &self.members[self.carriers[0]].name
    }

    /// The pose in this model of the frame that an element names, within a scope.
    pub(super) fn pose_of(
        &self,
        scope: &str,
        name: &str,
        named_by: &Element,
    ) -> Result<Isometry3<f64>, Diagnostic> {
        Ok(self.members[self.frame(scope, name, named_by)?].model_from_frame)
    }

    /// The link that a joint's `<parent>` or `<child>` names, or that carries what it names.
    /// `None` is the world.
    pub(super) fn link_at(
        &self,
        joint: &Member<'_>,
        end: &str,
    ) -> Result<Option<usize>, Diagnostic> {
        let end = required(joint.element, end)?;
        if end.text == WORLD {
            return Ok(None);
        }
        Ok(Some(self.carriers[self.link_or_frame(&joint.scope, &end.text, end)?]))
    }

    fn add(&mut self, member: Member<'a>) -> Result<(), Diagnostic> {
        let (element, name, index) = (member.element, quoted(&member.name), self.members.len());
        if index > 3 * MAX_LINKS || member.name.len() > 1000 {
            let limit = format!("{} frames, or 1000 bytes in a name", 3 * MAX_LINKS);
            let message = format!("the model passes the limit of {limit}");
            return Err(element.fault(message, "name a file that holds one robot"));
        }
        if member.name == WORLD && element.name == "link" {
            let fix = "remove this link: a joint whose <parent> is `world` needs none";
            return Err(element.fault("in SDF no link can be named `world`", fix));
        }
        match self.by_name.entry(member.name.clone()) {
            Entry::Vacant(free) => drop(free.insert(vec![index])),
            Entry::Occupied(mut taken) => {
                if taken.get().iter().any(|&it| self.members[it].element.name == element.name) {
                    let message = format!("there is already a {} named {name}", element.name);
                    return Err(element.fault(message, "give each a name of its own"));
                }
                taken.get_mut().push(index);
            }
        }
        self.members.push(member);
        Ok(())
    }

    fn named(&self, scope: &str, name: &str, by: &Element) -> Result<&[usize], Diagnostic> {
        let whole = format!("{scope}{name}");
        let whole = whole.strip_suffix("::__model__").unwrap_or(&whole);
        self.by_name.get(whole).map(Vec::as_slice).ok_or_else(|| {
            let known = self.members.iter().filter_map(|it| it.name.strip_prefix(scope));
            let message =
                format!("<{}> names {}, but its model has no such frame", by.name, quoted(name));
            by.fault(message, did_you_mean(name, known) + "name a link, a joint or a frame")
        })
    }

    fn frame(&self, scope: &str, name: &str, by: &Element) -> Result<usize, Diagnostic> {
        match *self.named(scope, name, by)? {
            [only] => Ok(only),
            _ => Err(by.fault(format!("{} names two frames", quoted(name)), "rename one of them")),
        }
    }

    fn link_or_frame(&self, scope: &str, name: &str, by: &Element) -> Result<usize, Diagnostic> {
        let is_link = |&&it: &&usize| self.members[it].element.name == "link";
        let link = self.named(scope, name, by)?.iter().find(is_link);
        link.map_or_else(|| self.frame(scope, name, by), |&link| Ok(link))
    }

    /// The member that an element's pose is given in.
    fn base_of(&self, element: &Element, default: usize) -> Result<usize, Diagnostic> {
        let named = relative_to(element).zip(element.child("pose"));
        named.map_or(Ok(default), |(name, pose)| self.frame("", name, pose))
    }

    /// What one of the model's own members is attached to. A link is its own.
    fn holder_of(&self, index: usize) -> Result<usize, Diagnostic> {
        let element = self.members[index].element;
        match element.name.as_str() {
            "joint" => match required(element, "child")? {
                child if child.text == WORLD => {
                    Err(child.fault("the world cannot be a joint's child", "make it the <parent>"))
                }
                child => self.link_or_frame("", &child.text, child),
            },
            "frame" => self.frame("", attribute(element, "attached_to").unwrap_or(MODEL), element),
            _ => Ok(index),
        }
    }

    /// What the model's frame is attached to: its `canonical_link`, its first link or its first model.
    fn first_carrier(&self) -> Result<usize, Diagnostic> {
        let model = self.members[0].element;
        if let Some(link) = attribute(model, "canonical_link") {
            return self.link_or_frame("", link, model);
        }
        let own = || self.members.iter().enumerate().skip(1).filter(|(_, it)| it.scope.is_empty());
        let first = |tag: &str| own().find(|(_, it)| it.element.name == tag).map(|it| it.0);
        first("link").or(first("model")).ok_or_else(|| {
            model.fault(format!("model {} has no link", quoted(self.name)), "give it a <link>")
        })
    }

    /// The members, each after its base, but for those at which the chains end.
    fn bases_first(
        &self,
        bases: &[usize],
        is_end: impl Fn(usize) -> bool,
        attribute: &str,
    ) -> Result<Vec<usize>, Diagnostic> {
        let mut done: Vec<bool> = (0..bases.len()).map(is_end).collect();
        let mut order = Vec::with_capacity(bases.len());
        for start in 0..bases.len() {
            let chain = std::iter::successors(Some(start), |&it| Some(bases[it]));
            let chain: Vec<usize> =
                chain.take_while(|&it| !done[it]).take(bases.len() + 1).collect();
            if let Some(&last) = chain.get(bases.len()) {
                let Member { element, name, .. } = &self.members[last];
                let message = format!("{} depends on itself, through {attribute}", quoted(name));
                return Err(element.fault(message, "give one frame of that cycle in the model's"));
            }
            chain.iter().for_each(|&it| done[it] = true);
            order.extend(chain.into_iter().rev());
        }
        Ok(order)
    }
}
