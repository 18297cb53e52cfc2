//! Mesh files: STL, OBJ and COLLADA. They have no part in the dynamics.

mod collada;

use std::collections::HashMap;
use std::io;
use std::path::Path;

use nalgebra::{Matrix3, Vector3};

use crate::doubts::impossibility;
use crate::files::read_binary;
use crate::limits::MAX_TRIANGLES;
use crate::{Diagnostic, Disk, MassProperties, read_text};

type Triangle = [Vector3<f64>; 3];

/// A surface of triangles, whose corners are joined where they coincide.
#[derive(Debug, Clone, PartialEq)]
pub struct TriangleMesh {
    vertices: Vec<Vector3<f64>>,
    triangles: Vec<[usize; 3]>,
}

/// Why a mesh bounds no solid.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum NoSolid {
    /// This many edges have no face on their other side, or one that is turned the other way.
    Open(usize),
    /// It is flat, or some of its parts are inside out.
    NoVolume,
}

impl TriangleMesh {
    /// Whether a file's name says that it is in a format that [`Self::read`] takes.
    pub fn can_read(path: &Path) -> bool {
        matches!(&*ending(path), "stl" | "obj" | "dae")
    }

    /// Reads a file. A COLLADA file's `<unit>` counts and its `<up_axis>` does not, as in ROS.
    ///
    /// # Errors
    /// If the file is unreadable, malformed, empty or past the [limits](crate::limits).
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        let triangles = match &*ending(path) {
            "stl" => stl(read_binary(path)?),
            "obj" => {
                let no_materials = |_: &Path| Ok(Vec::new());
                let text = read_text(path, &Disk)?;
                triangles_of(mesh_loader::obj::from_slice(text.as_bytes(), None, no_materials))
            }
            "dae" => collada::triangles(&read_text(path, &Disk)?),
            _ => Err(malformed("it is not STL, OBJ or COLLADA")),
        };
        triangles.and_then(|it| Self::join(&it)).map_err(|fault| fault.in_file(path))
    }

    fn join(corners: &[Triangle]) -> Result<Self, Diagnostic> {
        if corners.len() > MAX_TRIANGLES {
            return Err(too_many_triangles());
        }
        if corners.iter().flatten().flatten().any(|coordinate| !coordinate.is_finite()) {
            return Err(malformed("one of its coordinates is not a finite number"));
        }
        // Exporters leave round-off between the copies of one corner.
        let grid = 1e-8 * corners.iter().flatten().map(Vector3::amax).fold(0.0, f64::max);
        let (mut vertices, mut known) = (Vec::new(), HashMap::new());
        let mut index = |corner: Vector3<f64>| {
            *known.entry(corner.data.0[0].map(|it| (it / grid).round() as i64)).or_insert_with(
                || {
                    vertices.push(corner);
                    vertices.len() - 1
                },
            )
        };
        let triangles = corners.iter().map(|triangle| triangle.map(&mut index));
        let triangles: Vec<_> = triangles.filter(|[a, b, c]| a != b && b != c && c != a).collect();
        if triangles.is_empty() {
            return Err(malformed("it has no triangles"));
        }
        Ok(Self { vertices, triangles })
    }

    /// In the file's unit.
    pub fn vertices(&self) -> &[Vector3<f64>] {
        &self.vertices
    }

    /// Each as the indices of its vertices.
    pub fn triangles(&self) -> &[[usize; 3]] {
        &self.triangles
    }

    /// What it encloses, with a density of 1, as a sum of tetrahedra.
    pub(crate) fn solid(&self) -> Result<MassProperties, NoSolid> {
        let mut balance = HashMap::<[usize; 2], i32>::new();
        for [from, to] in self.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]) {
            *balance.entry([from.min(to), from.max(to)]).or_default() +=
                if from < to { 1 } else { -1 };
        }
        let open = balance.values().filter(|&&it| it != 0).count();
        if open > 0 {
            return Err(NoSolid::Open(open));
        }
        // An apex on the mesh keeps the digits of one that lies far from its origin.
        let apex = self.vertices[0];
        let (mut volume, mut first, mut second) = (0.0, Vector3::zeros(), Matrix3::zeros());
        for triangle in &self.triangles {
            let [a, b, c] = triangle.map(|corner| self.vertices[corner] - apex);
            let (part, sum) = (a.cross(&b).dot(&c) / 6.0, a + b + c);
            volume += part;
            first += part / 4.0 * sum;
            second += part / 20.0
                * [a, b, c, sum].map(|it| it * it.transpose()).iter().sum::<Matrix3<f64>>();
        }
        let centre = first / volume;
        let spread = second / volume - centre * centre.transpose();
        let solid = MassProperties::with_spread(volume.abs(), apex + centre, &spread);
        let is_solid = volume.abs() > 1e-9 * spread.trace().powf(1.5)
            && impossibility(&solid.inertia).is_none();
        if is_solid { Ok(solid) } else { Err(NoSolid::NoVolume) }
    }
}

fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// A binary file's header may begin as a text file does, and mesh-loader then takes it for one. It
/// also reads a binary file as far as that goes.
fn stl(mut bytes: Vec<u8>) -> Result<Vec<Triangle>, Diagnostic> {
    const HEADER: usize = 80;
    // The count's last byte is zero for any file within the limits, and no text has one.
    if let Some(&[a, b, c, 0]) = bytes.get(HEADER..HEADER + 4) {
        if bytes.len() < HEADER + 4 + 50 * u32::from_le_bytes([a, b, c, 0]) as usize {
            return Err(malformed("it is cut short"));
        }
        bytes[..HEADER].fill(0);
    }
    triangles_of(mesh_loader::stl::from_slice(&bytes))
}

fn triangles_of(scene: io::Result<mesh_loader::Scene>) -> Result<Vec<Triangle>, Diagnostic> {
    let scene = scene.map_err(|error| malformed(&error.to_string()))?;
    let triangles = scene.meshes.iter().flat_map(|mesh| {
        let corner = |index: u32| Some(Vector3::from(*mesh.vertices.get(index as usize)?).cast());
        mesh.faces.iter().map(move |&[a, b, c]| Some([corner(a)?, corner(b)?, corner(c)?]))
    });
    let triangles = triangles.take(MAX_TRIANGLES + 1).collect::<Option<_>>();
    triangles.ok_or_else(|| malformed("a face names a vertex that it does not have"))
}

fn malformed(why: &str) -> Diagnostic {
    let why: String = why.replace(char::is_control, " ").chars().take(200).collect();
    Diagnostic::new(why, "export it again; if it is kept in Git LFS, run `git lfs pull`")
}

fn too_many_triangles() -> Diagnostic {
    let message = format!("it passes the limit of {MAX_TRIANGLES} triangles");
    Diagnostic::new(message, "export it with fewer")
}
