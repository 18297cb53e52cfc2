//! A robot's mesh files, each read once, and what is wrong with them.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::rc::Rc;

use nalgebra::Vector3;

use super::{Lint, about, mesh_name};
use crate::diagnostic::{listed, quoted};
use crate::files::missing_file_fix;
use crate::limits::MAX_ROBOT_TRIANGLES;
use crate::mechanism::Link;
use crate::mesh::NoSolid;
use crate::packages::{Packages, in_package};
use crate::{Diagnostic, Format, MassProperties, RobotFile, ShapeRole, TriangleMesh};

/// In the file's unit.
pub(super) struct Loaded {
    pub vertices: Vec<Vector3<f64>>,
    pub solid: Result<MassProperties, NoSolid>,
}

pub(crate) struct Meshes<'a> {
    robot: &'a RobotFile,
    paths: HashMap<&'a str, Option<&'a Path>>,
    packages: Packages,
    loaded: HashMap<String, Option<Rc<Loaded>>>,
    /// Of every use of every mesh so far.
    triangles: usize,
    said_open: HashSet<String>,
    /// The links that lack meshes, by the package or folder that is absent as a whole.
    absent: BTreeMap<String, Vec<&'a Link>>,
    lint: Lint,
}

impl<'a> Meshes<'a> {
    pub(crate) fn of(robot: &'a RobotFile) -> Self {
        let paths = robot.meshes.iter().map(|it| (&*it.filename, it.path.as_deref())).collect();
        let (loaded, triangles, said_open, absent, lint) = Default::default();
        let packages = Packages::around(&robot.path);
        Self { robot, paths, packages, loaded, triangles, said_open, absent, lint }
    }

    pub(super) fn get(&mut self, filename: &str, link: &'a Link) -> Option<Rc<Loaded>> {
        if self.triangles > MAX_ROBOT_TRIANGLES {
            return None;
        }
        if !self.loaded.contains_key(filename) {
            let loaded = self.load(filename, link).map(Rc::new);
            self.loaded.insert(filename.into(), loaded);
        }
        let loaded = self.loaded[filename].clone()?;
        // A closed mesh has about two triangles for each vertex.
        self.triangles += 2 * loaded.vertices.len();
        if self.triangles > MAX_ROBOT_TRIANGLES {
            let what = format!(
                "takes the robot past the limit of {MAX_ROBOT_TRIANGLES} triangles, \
                 so no further mesh is checked"
            );
            self.lint.unchecked.push(about(link, &what, "export the meshes with fewer"));
        }
        Some(loaded)
    }

    fn load(&mut self, filename: &str, link: &'a Link) -> Option<Loaded> {
        let name = mesh_name(filename);
        let Some(path) = self.paths.get(filename).copied().flatten() else {
            self.note_missing(filename, link);
            return None;
        };
        if !TriangleMesh::can_read(path) {
            let what =
                format!("is not checked against its mesh {name}, which is not STL, OBJ or COLLADA");
            self.lint.unchecked.push(about(link, &what, "add a collision shape that is"));
            return None;
        }
        let mesh = TriangleMesh::read(path).map_err(|Diagnostic { line, message, fix, .. }| {
            let line = line.map_or(String::new(), |line| format!(" at its line {line}"));
            let what = format!("has the mesh {name}, which cannot be read{line}: {message}");
            self.lint.warnings.push(about(link, &what, &fix));
        });
        mesh.ok().map(|mesh| Loaded { solid: mesh.solid(), vertices: mesh.vertices().into() })
    }

    fn note_missing(&mut self, filename: &str, link: &'a Link) {
        let places = match self.robot.format {
            Format::Mjcf => Vec::new(),
            _ => self.packages.places_of_mesh(filename),
        };
        let in_folder = places.iter().find(|it| it.parent().is_some_and(Path::is_dir));
        let Some(place) = in_folder else {
            let lost = in_package(filename).filter(|it| self.packages.find(it.0).is_none());
            let folder = filename.rsplit_once(['/', '\\']).map(|it| mesh_name(it.0));
            let whole = match (lost, folder) {
                (Some((package, _)), _) => {
                    format!("the package {} cannot be found", quoted(package))
                }
                (None, Some(folder)) => format!("they are not in {folder}"),
                (None, None) => "their files are not there".into(),
            };
            let links = self.absent.entry(whole).or_default();
            return links
                .extend(links.last().is_none_or(|last| last.name != link.name).then_some(link));
        };
        let what = format!("names the mesh {}, which is missing", mesh_name(filename));
        self.lint.warnings.push(about(link, &what, &missing_file_fix(place)));
    }

    /// For a link that this mesh leaves without a volume.
    pub(super) fn note_no_solid(
        &mut self,
        filename: &str,
        link: &Link,
        role: ShapeRole,
        why: NoSolid,
    ) {
        if !self.said_open.insert(filename.into()) {
            return;
        }
        let why = match why {
            NoSolid::Open(edges) => {
                format!("is open or has flipped faces, at {edges} of its edges")
            }
            NoSolid::NoVolume => "is flat, or partly inside out".into(),
        };
        let what = format!(
            "has the mesh {}, which {why}. It has no volume, so only its extent is checked",
            mesh_name(filename)
        );
        // Only a collision mesh gives an engine a volume to take an inertia from.
        let Lint { warnings, unchecked } = &mut self.lint;
        let list = if role == ShapeRole::Collision { warnings } else { unchecked };
        list.push(about(link, &what, "export it as a watertight solid"));
    }

    pub(super) fn finish(mut self) -> Lint {
        for (whole, links) in &self.absent {
            let names = listed(links.iter().map(|link| &*link.name));
            let owners = if links.len() > 1 { "links" } else { "link" };
            self.lint.warnings.push(links[0].source.fault(
                format!("meshes of {owners} {names} are missing: {whole}"),
                "correct the paths, or fetch the files; importers refuse a robot without them, \
                 or drop its shapes",
            ));
        }
        self.lint
    }
}
