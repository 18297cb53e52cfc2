//! Finding the files and the ROS packages that a robot file names.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::files::folder_of;
use crate::mechanism::Builder;
use crate::{Disk, Geometry, Mesh, read_text, xml};

/// Looks for packages on behalf of one robot file.
#[derive(Debug)]
pub(crate) struct Packages {
    /// The file's folder, absolute.
    folder: PathBuf,
    found: HashMap<String, Option<PathBuf>>,
}

impl Packages {
    pub(crate) fn around(file: &Path) -> Self {
        let folder = Path::new(".").join(folder_of(file));
        Self { folder: fs::canonicalize(&folder).unwrap_or(folder), found: HashMap::new() }
    }

    /// A package's folder: one above the file, one beside those, or one that ROS's variables name.
    pub(crate) fn find(&mut self, package: &str) -> Option<PathBuf> {
        let search = || {
            let own = self.folder.ancestors().find(|folder| is_package(folder, package));
            let nearby = self.folder.ancestors().map(Path::to_owned);
            let sources = search_path("ROS_PACKAGE_PATH");
            let installed = search_path("AMENT_PREFIX_PATH").into_iter().map(|it| it.join("share"));
            own.map(Path::to_owned).or_else(|| {
                nearby
                    .chain(sources)
                    .chain(installed)
                    .flat_map(|folder| [folder.join(package), folder])
                    .find(|folder| is_package(folder, package))
            })
        };
        self.found.entry(package.into()).or_insert_with(search).clone()
    }

    fn mesh(&mut self, filename: &str) -> Option<PathBuf> {
        let filename = filename.trim().replace('\\', "/");
        let filename = filename.strip_prefix("file://").unwrap_or(&filename);
        let uri = filename.strip_prefix("package://").or(filename.strip_prefix("model://"));
        let in_package = uri
            .and_then(|uri| uri.split_once('/'))
            .or_else(|| filename.strip_prefix("$(find ")?.split_once(")/"));
        let candidates: Vec<PathBuf> = match in_package {
            // A package is often copied under another name, with its layout kept.
            Some((package, inside)) => (self.find(package).into_iter())
                .chain(self.folder.ancestors().take(3).map(Path::to_owned))
                .map(|folder| folder.join(inside))
                .collect(),
            None => self.folder.ancestors().take(2).map(|folder| folder.join(filename)).collect(),
        };
        let found = candidates.into_iter().find(|candidate| candidate.is_file())?;
        std::path::absolute(found).ok()
    }
}

pub(crate) fn search_path(variable: &str) -> Vec<PathBuf> {
    env::var_os(variable).map(|list| env::split_paths(&list).collect()).unwrap_or_default()
}

fn is_package(folder: &Path, package: &str) -> bool {
    let manifest = folder.join("package.xml");
    let declared = || {
        let root = xml::parse(&read_text(&manifest, &Disk).ok()?).ok()?;
        Some(root.child("name")?.text == package)
    };
    (folder.ends_with(package) && folder.is_dir())
        || (manifest.is_file() && declared() == Some(true))
}

/// Each mesh that a robot names, once, with its file where that can be found.
pub(crate) fn meshes(parts: &Builder, file: &Path) -> Vec<Mesh> {
    let shapes = parts.links().iter().flat_map(|link| &link.shapes);
    let filenames: BTreeSet<&String> = shapes
        .filter_map(|shape| match &shape.geometry {
            Geometry::Mesh { filename, .. } => Some(filename),
            _ => None,
        })
        .collect();
    let mut packages = Packages::around(file);
    let find =
        |filename: &String| Mesh { filename: filename.clone(), path: packages.mesh(filename) };
    filenames.into_iter().map(find).collect()
}
