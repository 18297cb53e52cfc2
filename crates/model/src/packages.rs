//! Finding the files and the ROS packages that a robot file names.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::diagnostic::quoted;
use crate::files::folder_of;
use crate::mechanism::Builder;
use crate::{Diagnostic, Disk, Geometry, Mesh, read_text, xml};

/// A search goes no further than this many folders below one place.
const MOST_FOLDERS: usize = 20_000;

/// A sibling clone is a package, or a repository with its packages directly inside.
const SIBLING_DEPTH: usize = 2;

/// Looks for packages on behalf of one robot file.
#[derive(Debug)]
pub(crate) struct Packages {
    /// The file's folder, absolute.
    folder: PathBuf,
    /// Each package that has a manifest, by its name there, in the order of choice.
    declared: OnceCell<[Vec<(String, PathBuf)>; 2]>,
    found: HashMap<String, Option<PathBuf>>,
    /// Which folder was taken, for each package that has several.
    pub notices: Vec<Diagnostic>,
}

impl Packages {
    pub(crate) fn around(file: &Path) -> Self {
        let folder = Path::new(".").join(folder_of(file));
        let folder = fs::canonicalize(&folder).unwrap_or(folder);
        Self { folder, declared: OnceCell::new(), found: HashMap::new(), notices: Vec::new() }
    }

    /// A package's folder.
    pub(crate) fn find(&mut self, package: &str) -> Option<PathBuf> {
        if let Some(found) = self.found.get(package) {
            return found.clone();
        }
        let candidates = self.candidates(package);
        if let [taken, others @ ..] = &candidates[..]
            && !others.is_empty()
        {
            let others: Vec<_> = others.iter().take(5).map(|it| it.display().to_string()).collect();
            let (name, taken, others) = (quoted(package), taken.display(), others.join(" or "));
            self.notices.push(Diagnostic::new(
                format!("the package {name} is taken from {taken}, and not from {others}"),
                "to take another, put its folder first in ROS_PACKAGE_PATH",
            ));
        }
        self.found.entry(package.into()).or_insert(candidates.into_iter().next()).clone()
    }

    /// A sourced workspace first, then the file's own package and those near it. A folder that only
    /// has the name comes last.
    fn candidates(&self, package: &str) -> Vec<PathBuf> {
        let [sourced, nearby] = self.declared.get_or_init(|| {
            let roots = search_path("ROS_PACKAGE_PATH");
            [roots.iter().flat_map(|root| crawl(root, usize::MAX)).collect(), self.nearby()]
        });
        let named = |found: &[(String, PathBuf)]| -> Vec<PathBuf> {
            found.iter().filter(|it| it.0 == package).map(|it| it.1.clone()).collect()
        };
        let prefixes = search_path("AMENT_PREFIX_PATH");
        let installed = prefixes.iter().map(|prefix| prefix.join("share").join(package));
        let above = self.folder.ancestors().map(Path::to_owned);
        let own = above.clone().filter(|folder| folder.ends_with(package));
        let beside = above.chain(search_path("ROS_PACKAGE_PATH"));
        let namesakes = own.chain(beside.flat_map(|folder| [folder.join(package), folder]));
        let (declared, undeclared): (Vec<_>, Vec<_>) = namesakes
            .filter(|folder| folder.ends_with(package))
            .partition(|folder| name_of(folder).as_deref() == Some(package));
        let real = |folder: PathBuf| folder.canonicalize().ok().filter(|it| it.is_dir());
        let packages = [named(sourced), installed.collect(), named(nearby), declared];
        let mut candidates: Vec<PathBuf> =
            packages.into_iter().flatten().filter_map(real).collect();
        for folder in undeclared.into_iter().filter_map(real) {
            // A package often holds a Python module of its name, or lies in a repository of its name.
            if !candidates.iter().any(|it| it.starts_with(&folder) || folder.starts_with(it)) {
                candidates.push(folder);
            }
        }
        let mut seen = HashSet::new();
        candidates.retain(|folder| seen.insert(folder.clone()));
        candidates
    }

    /// The file's own package, the others of its repository or workspace, and the clones beside those.
    fn nearby(&self) -> Vec<(String, PathBuf)> {
        let above = || self.folder.ancestors();
        let mut found: Vec<_> = above().filter_map(|it| Some((name_of(it)?, it.into()))).collect();
        let repository = above().find(|folder| folder.join(".git").exists());
        let package = above().find(|folder| folder.join("package.xml").is_file());
        let workspace = package.and_then(|it| it.ancestors().find(|it| it.ends_with("src")));
        let siblings = [package.or(Some(&self.folder)), repository].map(|it| it?.parent());
        let whole = [repository, workspace].into_iter().flatten().map(|it| (it, usize::MAX));
        let roots = whole.chain(siblings.into_iter().flatten().map(|it| (it, SIBLING_DEPTH)));
        found.extend(roots.flat_map(|(root, depth)| crawl(root, depth)));
        found
    }

    fn mesh(&mut self, filename: &str) -> Option<PathBuf> {
        let found = self.places_of_mesh(filename).into_iter().find(|place| place.is_file())?;
        std::path::absolute(found).ok()
    }

    /// Where a mesh is sought, the likeliest place first.
    pub(crate) fn places_of_mesh(&mut self, filename: &str) -> Vec<PathBuf> {
        let filename = filename.trim().replace('\\', "/");
        let filename = filename.strip_prefix("file://").unwrap_or(&filename);
        match in_package(filename) {
            // A package is often copied under another name, with its layout kept.
            Some((package, inside)) => (self.find(package).into_iter())
                .chain(self.folder.ancestors().take(3).map(Path::to_owned))
                .map(|folder| folder.join(inside))
                .collect(),
            None => self.folder.ancestors().take(2).map(|folder| folder.join(filename)).collect(),
        }
    }
}

/// The package that a mesh's name starts with, and the path inside it.
pub(crate) fn in_package(filename: &str) -> Option<(&str, &str)> {
    let uri = filename.strip_prefix("package://").or(filename.strip_prefix("model://"));
    uri.and_then(|uri| uri.split_once('/'))
        .or_else(|| filename.strip_prefix("$(find ")?.split_once(")/"))
}

pub(crate) fn search_path(variable: &str) -> Vec<PathBuf> {
    let list = env::var_os(variable).unwrap_or_default();
    env::split_paths(&list).filter(|entry| !entry.as_os_str().is_empty()).collect()
}

/// The name in a folder's manifest.
fn name_of(folder: &Path) -> Option<String> {
    let manifest = Some(folder.join("package.xml")).filter(|file| file.is_file())?;
    let root = xml::parse(&read_text(&manifest, &Disk).ok()?).ok()?;
    Some(root.child("name")?.text.clone())
}

/// The packages at or below a folder, the shallowest first. Like ROS, it looks inside no package, no
/// hidden folder and none that is marked to be ignored.
fn crawl(root: &Path, most_depth: usize) -> Vec<(String, PathBuf)> {
    let markers = ["CATKIN_IGNORE", "COLCON_IGNORE", "AMENT_IGNORE", "CACHEDIR.TAG", "pyvenv.cfg"];
    let (mut pending, mut packages) = (VecDeque::from([(root.to_owned(), 0)]), Vec::new());
    let (mut visited, mut links) = (0, HashSet::new());
    while let Some((folder, depth)) = pending.pop_front().filter(|_| visited < MOST_FOLDERS) {
        visited += 1;
        let entries: Vec<_> = fs::read_dir(&folder).into_iter().flatten().flatten().collect();
        let has =
            |names: &[&str]| entries.iter().any(|it| names.iter().any(|n| it.file_name() == *n));
        if depth > 0 && has(&markers) {
            continue;
        }
        if let Some(name) = has(&["package.xml"]).then(|| name_of(&folder)).flatten() {
            packages.push((name, folder));
        } else if depth < most_depth {
            let is_new_folder = |entry: &&fs::DirEntry| match entry.file_type() {
                _ if entry.file_name().as_encoded_bytes().starts_with(b".") => false,
                Ok(kind) if kind.is_symlink() => {
                    entry.path().canonicalize().is_ok_and(|it| it.is_dir() && links.insert(it))
                }
                kind => kind.is_ok_and(|kind| kind.is_dir()),
            };
            let inside: BTreeSet<_> =
                entries.iter().filter(is_new_folder).map(|it| it.path()).collect();
            pending.extend(inside.into_iter().map(|folder| (folder, depth + 1)));
        }
    }
    packages
}

/// Each mesh that a robot names, once, with its file where that can be found.
pub(crate) fn meshes(parts: &Builder, file: &Path, notices: &mut Vec<Diagnostic>) -> Vec<Mesh> {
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
    let meshes = filenames.into_iter().map(find).collect();
    packages.notices.retain(|notice| notices.iter().all(|it| it.message != notice.message));
    notices.append(&mut packages.notices);
    meshes
}
