//! The meshes among the assets. None is ever opened.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::attributes::Attributes;
use super::defaults::{Defaults, MAIN};
use super::settings::Compiler;
use crate::files::folder_of;
use crate::xml::Element;
use crate::{Diagnostic, Geometry, Mesh};

pub(super) struct Meshes<'a> {
    by_name: HashMap<&'a str, Geometry>,
    pub files: Vec<Mesh>,
}

impl<'a> Meshes<'a> {
    pub(super) fn read(
        root: &'a Element,
        compiler: &Compiler<'_>,
        defaults: &Defaults<'a>,
    ) -> Result<Self, Diagnostic> {
        let (mut by_name, mut files, mut listed) = (HashMap::new(), Vec::new(), HashSet::new());
        for element in root.children_named("asset").flat_map(|it| it.children_named("mesh")) {
            let given = Attributes(element);
            let Some(filename) = given.text("file") else { continue };
            let mut scale = defaults.of(element, MAIN)?.mesh_scale;
            given.read_all("scale", &mut scale)?;
            let base = filename.rsplit(['/', '\\']).next().unwrap_or(filename);
            let name = given.text("name").unwrap_or(base.rsplit_once('.').map_or(base, |it| it.0));
            by_name.insert(name, Geometry::Mesh { filename: filename.into(), scale: scale.into() });
            if listed.insert(filename) {
                let sought = if compiler.strip_path { base } else { filename };
                // One that an included file names may also lie beside that file.
                let places =
                    [(root, compiler.mesh_folder), (element, "")].map(|(beside, folder)| {
                        let file = beside.file.as_deref().unwrap_or(Path::new(""));
                        folder_of(file).join(folder).join(sought.replace('\\', "/"))
                    });
                let found = places.iter().find(|path| path.is_file());
                let path = found.and_then(|path| std::path::absolute(path).ok());
                files.push(Mesh { filename: filename.into(), path });
            }
        }
        Ok(Self { by_name, files })
    }

    pub(super) fn geometry(&self, name: &str) -> Option<Geometry> {
        self.by_name.get(name).cloned()
    }
}
