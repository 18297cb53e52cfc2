//! Finds the models that `<include>` names, on this machine alone, and puts them in its place.

use std::path::{Path, PathBuf};

use super::values::{flag, required};
use super::versions::{self, Version};
use super::{grammar, merge};
use crate::diagnostic::quoted;
use crate::files::folder_of;
use crate::including::{Allowance, identity};
use crate::limits::MAX_NESTING;
use crate::notes::Notes;
use crate::packages::{Packages, search_path};
use crate::reading::Origin;
use crate::xml::{self, Element};
use crate::{Diagnostic, read_text};

/// Where Gazebo, its older names and SDFormat look for `model://`.
const VARIABLES: [&str; 4] =
    ["GZ_SIM_RESOURCE_PATH", "IGN_GAZEBO_RESOURCE_PATH", "GAZEBO_MODEL_PATH", "SDF_PATH"];

pub(super) struct Includes<'a> {
    origin: Origin<'a>,
    allowance: Allowance,
    /// The files that are being included, from the outermost.
    open: Vec<PathBuf>,
    pub read: Vec<PathBuf>,
}

/// What an `<include>` names.
pub(super) enum Found {
    /// With what the `<include>` overrides, in the latest version.
    Model(Element),
    /// A light, or an actor.
    Other,
    /// Why it is not here.
    Missing(Diagnostic),
}

impl<'a> Includes<'a> {
    pub(super) fn new(origin: Origin<'a>, root: &Element) -> Self {
        Self { origin, allowance: Allowance::after(root), open: Vec::new(), read: Vec::new() }
    }

    /// Replaces each `<include>` of a model, and of the models in it.
    pub(super) fn splice(&mut self, model: &mut Element) -> Result<(), Diagnostic> {
        self.splice_at(model, 0)
    }

    fn splice_at(&mut self, model: &mut Element, depth: usize) -> Result<(), Diagnostic> {
        if depth > MAX_NESTING / 2 {
            let message = format!("models nest deeper than the limit of {}", MAX_NESTING / 2);
            return Err(model.fault(message, "include them side by side"));
        }
        for mut child in std::mem::take(&mut model.children) {
            if child.name == "model" {
                self.splice_at(&mut child, depth + 1)?;
            }
            if child.name != "include" {
                model.children.push(child);
                continue;
            }
            let mut included = match self.load(&child)? {
                Found::Model(included) => included,
                Found::Other => continue,
                Found::Missing(why) => return Err(why),
            };
            let file = self.read.last().map(|path| identity(path)).unwrap_or_default();
            if self.open.contains(&file) || file == identity(self.origin.path) {
                let name = quoted(&required(&child, "uri")?.text);
                return Err(child.fault(format!("{name} includes itself"), "remove this <include>"));
            }
            self.open.push(file);
            self.splice_at(&mut included, depth + 1)?;
            self.open.pop();
            if flag(&child, "merge")? {
                model.children.extend(merge::members(included)?);
            } else {
                model.children.push(included);
            }
        }
        Ok(())
    }

    pub(super) fn load(&mut self, include: &Element) -> Result<Found, Diagnostic> {
        grammar::check(include, &mut Notes::default())?;
        let uri = required(include, "uri")?;
        let (path, text) = match self.find(uri) {
            Ok(found) => found,
            Err(why) => return Ok(Found::Missing(why)),
        };
        let root = self.allowance.parse(&path, &text, include)?;
        self.read.push(path);
        if root.name != "sdf" {
            let message =
                format!("{} is no SDF file, and only those can be included", quoted(&uri.text));
            return Err(
                uri.fault(message, "check that file by itself, or convert it with `gz sdf -p`")
            );
        }
        let version = Version::of(&root)?;
        let Some(mut model) = root.children.into_iter().find(|child| child.name == "model") else {
            return Ok(Found::Other);
        };
        versions::upgrade(&mut model, version)?;
        for setting in &include.children {
            match setting.name.as_str() {
                "name" | "placement_frame" => model.set(&setting.name, &setting.text),
                "pose" | "static" => *model.child_or_new(&setting.name) = setting.clone(),
                "plugin" | "model_state" => model.children.push(setting.clone()),
                _ => {}
            }
        }
        if let Some(frame) =
            include.child("placement_frame").filter(|_| include.child("pose").is_none())
        {
            return Err(frame.fault("<placement_frame> needs a <pose> beside it", "add one"));
        }
        Ok(Found::Model(model))
    }

    fn find(&self, uri: &Element) -> Result<(PathBuf, String), Diagnostic> {
        let (name, includer) = (uri.text.replace('\\', "/"), uri.file.as_deref());
        let includer = includer.unwrap_or(self.origin.path);
        let places = match name.split_once("://") {
            None => vec![folder_of(includer).join(&name)],
            Some(("file", path)) => vec![folder_of(includer).join(path)],
            Some(("model" | "package", path)) => by_name(path, includer),
            Some(_) => {
                let message = format!("{} is an address, and nothing is fetched", quoted(&name));
                return Err(
                    uri.fault(message, "save the model beside this file, and give its path")
                );
            }
        };
        let files = places.iter().flat_map(|place| {
            self.configured(place).into_iter().chain([place.join("model.sdf"), place.clone()])
        });
        let mut found =
            files.filter_map(|path| Some((read_text(&path, self.origin.files).ok()?, path)));
        found.next().map(|(text, path)| (path, text)).ok_or_else(|| {
            let fix = "check the path; for model://, add the folder that holds the model's own to \
                       GZ_SIM_RESOURCE_PATH";
            uri.fault(format!("{} is not found, or cannot be read", quoted(&name)), fix)
        })
    }

    /// The file of the latest version that a model's folder lists.
    fn configured(&self, folder: &Path) -> Option<PathBuf> {
        let config = read_text(&folder.join("model.config"), self.origin.files).ok()?;
        let config = xml::parse(&config).ok()?;
        let listed = config.children_named("sdf");
        Some(folder.join(&listed.max_by_key(|it| it.get("version").and_then(Version::parse))?.text))
    }
}

/// Where a path that starts with a model's or a package's name may lead, the likeliest first.
fn by_name(path: &str, includer: &Path) -> Vec<PathBuf> {
    let (name, inside) = path.split_once('/').unwrap_or((path, ""));
    let near = folder_of(includer).join(".");
    let near = [near.clone(), near.join("models"), near.join(".."), near.join("../models")];
    let folders = VARIABLES.into_iter().flat_map(search_path).chain(near).map(|it| it.join(name));
    let folders = folders.chain(Packages::around(includer).find(name));
    folders.map(|folder| folder.join(inside).components().collect()).collect()
}
