//! Splices included files into one document, in which each element remembers its file.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::diagnostic::quoted;
use crate::files::folder_of;
use crate::including::{Allowance, identity};
use crate::limits::{MAX_MJCF_NESTING, MAX_NESTING};
use crate::reading::Origin;
use crate::xml::Element;
use crate::{Diagnostic, read_text};

/// Replaces each `<include>` by what it names, and gives the files in the order of reading.
pub(super) fn splice(root: &mut Element, origin: Origin<'_>) -> Result<Vec<PathBuf>, Diagnostic> {
    root.set_file(&origin.path.into());
    let seen = HashSet::from([identity(origin.path)]);
    let mut splicer =
        Splicer { origin, seen, included: Vec::new(), allowance: Allowance::after(root) };
    let mut pending = vec![(root, 1)];
    while let Some((element, depth)) = pending.pop() {
        if depth > MAX_MJCF_NESTING {
            let message = format!("elements nest deeper than the limit of {MAX_MJCF_NESTING}");
            return Err(element.fault(message, "make the chain of bodies shorter"));
        }
        element.children = splicer.expand(std::mem::take(&mut element.children), 0)?;
        pending.extend(element.children.iter_mut().rev().map(|child| (child, depth + 1)));
    }
    Ok(splicer.included)
}

struct Splicer<'a> {
    origin: Origin<'a>,
    seen: HashSet<PathBuf>,
    included: Vec<PathBuf>,
    allowance: Allowance,
}

impl Splicer<'_> {
    fn expand(&mut self, siblings: Vec<Element>, depth: usize) -> Result<Vec<Element>, Diagnostic> {
        let mut expanded = Vec::with_capacity(siblings.len());
        for element in siblings {
            if element.name == "include" {
                let inside = self.load(&element, depth)?.children;
                expanded.extend(self.expand(inside, depth + 1)?);
            } else {
                expanded.push(element);
            }
        }
        Ok(expanded)
    }

    fn load(&mut self, include: &Element, depth: usize) -> Result<Element, Diagnostic> {
        let (path, text) = self.find(include)?;
        let name = quoted(&path.to_string_lossy());
        if !self.seen.insert(identity(&path)) {
            let message = format!("{name} includes itself, or is included twice");
            return Err(include.fault(message, "include each file once, as MuJoCo demands"));
        }
        if depth >= MAX_NESTING {
            let message = format!("includes nest deeper than the limit of {MAX_NESTING}");
            return Err(include.fault(message, "include the files side by side"));
        }
        let root = self.allowance.parse(&path, &text, include)?;
        self.included.push(path);
        Ok(root)
    }

    /// MuJoCo looks beside the main file first, and then beside the file that includes.
    fn find(&self, include: &Element) -> Result<(PathBuf, String), Diagnostic> {
        let name = match (&include.attributes[..], &include.children[..]) {
            ([(attribute, name)], []) if attribute == "file" => name.replace('\\', "/"),
            _ => {
                let message = "<include> takes the attribute `file`, and nothing else";
                return Err(include.fault(message, "write <include file=\"robot.xml\"/>"));
            }
        };
        if name.contains("://") {
            let message = format!("{} is an address, and nothing is fetched", quoted(&name));
            return Err(include.fault(message, "save the file beside this one, and give its path"));
        }
        let read_beside = |file: &Path| {
            let path = folder_of(file).join(&name);
            read_text(&path, self.origin.files).map(|text| (path, text))
        };
        let found = read_beside(self.origin.path)
            .or_else(|_| read_beside(include.file.as_deref().unwrap_or(self.origin.path)));
        found.map_err(|Diagnostic { message, fix, .. }| {
            include.fault(format!("{} cannot be included: {message}", quoted(&name)), fix)
        })
    }
}
