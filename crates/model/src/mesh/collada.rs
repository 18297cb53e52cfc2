//! The triangles of a COLLADA scene.
//!
//! mesh-loader 0.1 places each geometry once, however often the scene uses it, and panics on an
//! index that is out of range.

use std::collections::HashMap;
use std::str::FromStr;

use nalgebra::{Matrix4, Point3, Rotation3, Unit, Vector3};

use super::{Triangle, malformed, too_many_triangles};
use crate::Diagnostic;
use crate::diagnostic::quoted;
use crate::limits::{MAX_NESTING, MAX_TRIANGLES, MAX_XML_NODES};
use crate::xml::{self, Element};

pub(super) fn triangles(text: &str) -> Result<Vec<Triangle>, Diagnostic> {
    let root = xml::parse(text)?;
    let by_id =
        root.descendants().filter_map(|it| Some(((&*it.name, it.get("id")?), it))).collect();
    let mut scene = Scene { by_id, meshes: HashMap::new(), placed: Vec::new(), nodes: 0 };
    let unit = root.child("asset").and_then(|asset| asset.child("unit")?.get("meter"));
    let unit = unit.map_or(Ok(1.0), |it| it.trim().replace(',', ".").parse());
    let unit = unit.map_err(|_| malformed("its <unit> is not a number"))?;
    let shown = match root.child("scene").and_then(|it| it.child("instance_visual_scene")) {
        Some(instance) => Some(scene.target(instance, "url", "visual_scene")?),
        None => root.descendants().find(|it| it.name == "visual_scene"),
    };
    scene.place(
        shown.ok_or_else(|| malformed("it has no scene"))?,
        Matrix4::new_scaling(unit),
        0,
    )?;
    Ok(scene.placed)
}

struct Scene<'a> {
    /// By tag and `id`, since exporters give a node and its geometry one `id`.
    by_id: HashMap<(&'a str, &'a str), &'a Element>,
    /// Each geometry that has been read, by its `id`.
    meshes: HashMap<Option<&'a str>, Vec<Triangle>>,
    placed: Vec<Triangle>,
    nodes: usize,
}

impl<'a> Scene<'a> {
    fn target(
        &self,
        from: &'a Element,
        attribute: &str,
        tag: &'a str,
    ) -> Result<&'a Element, Diagnostic> {
        let url = from.get(attribute).unwrap_or_default();
        let found = self.by_id.get(&(tag, url.trim_start_matches('#'))).copied();
        found.ok_or_else(|| fault(from, &format!("it has no <{tag}> {}", quoted(url))))
    }

    fn place(
        &mut self,
        node: &'a Element,
        outer: Matrix4<f64>,
        depth: usize,
    ) -> Result<(), Diagnostic> {
        self.nodes += 1 + node.children.len();
        if depth > MAX_NESTING || self.nodes > MAX_XML_NODES {
            return Err(fault(node, "its nodes repeat past the limit"));
        }
        let pose = node
            .children
            .iter()
            .try_fold(outer, |pose, it| Ok::<_, Diagnostic>(pose * transform(it)?))?;
        for child in &node.children {
            match &*child.name {
                "node" => self.place(child, pose, depth + 1)?,
                "instance_node" => {
                    self.place(self.target(child, "url", "node")?, pose, depth + 1)?
                }
                "instance_geometry" => self.add(self.target(child, "url", "geometry")?, &pose)?,
                "instance_controller" => {
                    return Err(fault(child, "it has a skin, which is not read"));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn add(&mut self, geometry: &'a Element, pose: &Matrix4<f64>) -> Result<(), Diagnostic> {
        let id = geometry.get("id");
        if !self.meshes.contains_key(&id) {
            self.meshes.insert(id, self.mesh(geometry)?);
        }
        if self.placed.len() + self.meshes[&id].len() > MAX_TRIANGLES {
            return Err(too_many_triangles());
        }
        let is_mirrored = pose.determinant() < 0.0;
        self.placed.extend(self.meshes[&id].iter().map(|triangle| {
            let [a, b, c] =
                triangle.map(|corner| pose.transform_point(&Point3::from(corner)).coords);
            if is_mirrored { [a, c, b] } else { [a, b, c] }
        }));
        Ok(())
    }

    fn mesh(&self, geometry: &'a Element) -> Result<Vec<Triangle>, Diagnostic> {
        let Some(mesh) = geometry.child("mesh") else { return Ok(Vec::new()) };
        let (positions, mut triangles) = (self.positions(mesh)?, Vec::new());
        for group in &mesh.children {
            let Some(corners) = corners(group)? else { continue };
            for polygon in corners {
                let points = polygon.iter().map(|&index| positions.get(index).copied());
                let points: Vec<_> = points
                    .collect::<Option<_>>()
                    .ok_or_else(|| fault(group, "a face names a vertex that it does not have"))?;
                let fan = points.windows(2).skip(1).map(|pair| [points[0], pair[0], pair[1]]);
                triangles.extend(fan);
                if triangles.len() > MAX_TRIANGLES {
                    return Err(too_many_triangles());
                }
            }
        }
        Ok(triangles)
    }

    fn positions(&self, mesh: &'a Element) -> Result<Vec<Vector3<f64>>, Diagnostic> {
        let none = || fault(mesh, "a <mesh> has no positions");
        let input =
            mesh.child("vertices").and_then(|it| input_for(it, "POSITION")).ok_or_else(none)?;
        let source = self.target(input, "source", "source")?;
        let accessor = source.child("technique_common").and_then(|it| it.child("accessor"));
        let stride = accessor.and_then(|it| it.get("stride")?.parse().ok()).unwrap_or(3).max(3);
        let values: Vec<f64> = numbers(source.child("float_array").ok_or_else(none)?)?;
        Ok(values.chunks_exact(stride).map(|it| Vector3::from_row_slice(&it[..3])).collect())
    }
}

fn input_for<'a>(parent: &'a Element, semantic: &str) -> Option<&'a Element> {
    parent.children_named("input").find(|input| input.get("semantic") == Some(semantic))
}

/// The vertices of each polygon of a group. `None` for what has no faces.
fn corners(group: &Element) -> Result<Option<Vec<Vec<usize>>>, Diagnostic> {
    match &*group.name {
        "triangles" | "polylist" | "polygons" | "trifans" if group.child("ph").is_none() => {}
        "tristrips" | "polygons" => {
            return Err(fault(group, "it has strips, or polygons with holes, which are not read"));
        }
        _ => return Ok(None),
    }
    let offset =
        |input: &Element| input.get("offset").and_then(|it| it.parse().ok()).unwrap_or(0_u8);
    let stride = usize::from(group.children_named("input").map(offset).max().unwrap_or(0)) + 1;
    let own = input_for(group, "VERTEX").map_or(0, offset).into();
    let mut polygons = Vec::new();
    for list in group.children_named("p") {
        let indices: Vec<usize> = numbers(list)?.into_iter().skip(own).step_by(stride).collect();
        let counts = match (&*group.name, group.child("vcount")) {
            ("polylist", Some(counts)) => numbers(counts)?,
            ("triangles", _) => vec![3; indices.len().div_ceil(3)],
            _ => vec![indices.len()],
        };
        let mut rest = &indices[..];
        for count in counts {
            let split = rest.split_at_checked(count).filter(|_| polygons.len() <= MAX_TRIANGLES);
            let (polygon, after) = split.ok_or_else(|| match polygons.len() > MAX_TRIANGLES {
                true => too_many_triangles(),
                false => fault(list, "a list of faces is cut short"),
            })?;
            polygons.push(polygon.to_vec());
            rest = after;
        }
    }
    Ok(Some(polygons))
}

/// The identity for an element that is no transform.
fn transform(element: &Element) -> Result<Matrix4<f64>, Diagnostic> {
    if !matches!(&*element.name, "matrix" | "translate" | "rotate" | "scale" | "skew" | "lookat") {
        return Ok(Matrix4::identity());
    }
    Ok(match (&*element.name, &numbers::<f64>(element)?[..]) {
        ("matrix", rows) if rows.len() == 16 => Matrix4::from_row_slice(rows),
        ("translate", &[x, y, z]) => Matrix4::new_translation(&Vector3::new(x, y, z)),
        ("scale", &[x, y, z]) => Matrix4::new_nonuniform_scaling(&Vector3::new(x, y, z)),
        ("rotate", &[x, y, z, degrees]) => Unit::try_new(Vector3::new(x, y, z), 0.0)
            .map_or(Rotation3::identity(), |axis| {
                Rotation3::from_axis_angle(&axis, degrees.to_radians())
            })
            .to_homogeneous(),
        (name, _) => return Err(fault(element, &format!("this <{name}> cannot be read"))),
    })
}

fn numbers<T: FromStr>(element: &Element) -> Result<Vec<T>, Diagnostic> {
    let parse = |word: &str| {
        word.parse().map_err(|_| fault(element, &format!("{} is not a valid number", quoted(word))))
    };
    element.text.split_ascii_whitespace().map(parse).collect()
}

fn fault(element: &Element, why: &str) -> Diagnostic {
    malformed(why).at_line(element.line)
}
