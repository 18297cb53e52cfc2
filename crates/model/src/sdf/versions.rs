//! What older versions of SDF say in other ways.

use std::fmt;

use super::frames::MODEL;
use super::values::{attribute, switch};
use crate::Diagnostic;
use crate::diagnostic::quoted;
use crate::xml::Element;

/// The number after `1.`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Version(u8);

const OLDEST: Version = Version(4);
const FIRST_WITH_FRAMES: Version = Version(7);
const NEWEST_KNOWN: Version = Version(12);

/// What [`upgrade`] writes. Later ones add nothing to a model that is read.
pub(super) const LATEST: Version = Version(11);

impl Version {
    pub(super) fn parse(text: &str) -> Option<Self> {
        text.trim().strip_prefix("1.")?.parse().ok().map(Self)
    }

    pub(super) fn of(root: &Element) -> Result<Self, Diagnostic> {
        let Some(text) = attribute(root, "version") else {
            let fix = "add it, as in <sdf version=\"1.9\">: the meaning of an axis depends on it";
            return Err(root.fault("<sdf> has no `version`", fix));
        };
        Self::parse(text).filter(|it| (OLDEST..=NEWEST_KNOWN).contains(it)).ok_or_else(|| {
            let message = format!("SDF of version {} is not read", quoted(text));
            root.fault(message, format!("convert it to one from {OLDEST} to {NEWEST_KNOWN}"))
        })
    }
}

impl fmt::Display for Version {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "1.{}", self.0)
    }
}

/// Rewrites an element, with all that it holds, to mean the same in the [`LATEST`] version.
pub(super) fn upgrade(element: &mut Element, from: Version) -> Result<(), Diagnostic> {
    let gone = |element: &Element, what: &str, fix: &str| {
        Err(element.fault(format!("SDF {from} has no {what}, so importers ignore it"), fix))
    };
    match element.name.as_str() {
        "plugin" => return Ok(()),
        "pose" => match element.remove("frame").filter(|frame| !frame.trim().is_empty()) {
            Some(frame) if from < FIRST_WITH_FRAMES => element.set("relative_to", frame),
            Some(_) => return gone(element, "`frame`", "write `relative_to`"),
            None => {}
        },
        "axis" => {
            const OLD: &str = "use_parent_model_frame";
            if switch(element, OLD)?.unwrap_or(from == OLDEST) {
                if let Some(old) = element.child(OLD).filter(|_| from >= FIRST_WITH_FRAMES) {
                    return gone(old, "such element", "write <xyz expressed_in=\"__model__\">");
                }
                // SDFormat's default direction.
                let is_default = element.child("xyz").is_none();
                let xyz = element.child_or_new("xyz");
                xyz.set("expressed_in", MODEL);
                if is_default {
                    xyz.text = "0 0 1".into();
                }
            }
            element.children.retain(|child| child.name != OLD);
        }
        _ => {}
    }
    element.children.iter_mut().try_for_each(|child| upgrade(child, from))
}
