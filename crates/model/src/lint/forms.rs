//! The room that a link takes up, from all of its shapes.

use nalgebra::{Matrix3, Point3, Vector3};

use super::extent::Extent;
use super::meshes::Meshes;
use crate::mechanism::Link;
use crate::mesh::NoSolid;
use crate::{Geometry, MassProperties, Mechanism, Shape, ShapeRole};

/// Primitives of up to a centimetre only show where a frame is.
const MARKER: f64 = 0.0101;

/// In its link's frame.
pub(crate) struct Form {
    /// Around every shape of both roles.
    pub(super) extent: Extent,
    /// Each mesh's file, with its scale and its own extent.
    pub(super) meshes: Vec<(String, Vector3<f64>, Extent)>,
    /// Its shapes of one role with a density of 1, if all of those are closed.
    pub(crate) solid: Option<MassProperties>,
    /// Whether it rests on collision primitives alone, which often cover only a part of a link.
    pub(super) is_rough: bool,
}

/// The shapes of one role.
#[derive(Default)]
struct Shapes {
    points: Vec<Vector3<f64>>,
    solid: Option<MassProperties>,
    has_mesh: bool,
    is_partial: bool,
    open: Vec<(String, NoSolid)>,
}

impl Form {
    /// `None` for a link without mass, or whose shapes are not known.
    pub(crate) fn of<'a>(
        mechanism: &'a Mechanism,
        link: usize,
        files: &mut Meshes<'a>,
    ) -> Option<Self> {
        let (links, mut meshes) = (mechanism.parts().links(), Vec::new());
        let own = &links[link];
        let [collision, visual] = [ShapeRole::Collision, ShapeRole::Visual]
            .map(|role| Shapes::of(own, role, files, &mut meshes));
        own.inertial.filter(|it| it.mass > 0.0)?;
        let is_whole = |shapes: &Shapes| !shapes.is_partial && !shapes.points.is_empty();
        let is_rough = !(is_whole(&visual) || is_whole(&collision) && collision.has_mesh);
        if is_rough && (visual.is_partial || !is_whole(&collision)) {
            return None;
        }
        // The collision shapes are the better solid, unless they only stand in for a visual mesh.
        let mut by_rank = [(ShapeRole::Collision, &collision), (ShapeRole::Visual, &visual)];
        by_rank.sort_by_key(|(_, shapes)| !shapes.has_mesh);
        let solid =
            by_rank.iter().find_map(|(_, shapes)| shapes.solid.filter(|_| is_whole(shapes)));
        for (role, shapes) in
            by_rank.iter().filter(|it| solid.is_none() || it.0 == ShapeRole::Collision)
        {
            shapes.open.iter().for_each(|(file, why)| files.note_no_solid(file, own, *role, *why));
        }
        let mut points = [collision.points, visual.points].concat();
        // The mass of parts that are welded on, and have none of their own, may be counted here.
        let &(body, body_from_own) = mechanism.placement(link);
        let welded = &mechanism.bodies()[body].links;
        for &other in welded.iter().take(100).filter(|&&it| links[it].mass_properties().mass == 0.0)
        {
            let own_from_other = body_from_own.inverse() * mechanism.placement(other).1;
            for role in [ShapeRole::Collision, ShapeRole::Visual] {
                let shapes = Shapes::of(&links[other], role, files, &mut Vec::new());
                points.extend(
                    shapes.points.iter().map(|&it| (own_from_other * Point3::from(it)).coords),
                );
            }
        }
        let extent = Extent::of(points);
        let is_marker = meshes.is_empty() && extent.length() < MARKER;
        (!is_marker).then_some(Self { extent, meshes, solid, is_rough })
    }
}

impl Shapes {
    fn of<'a>(
        link: &'a Link,
        role: ShapeRole,
        files: &mut Meshes<'a>,
        meshes: &mut Vec<(String, Vector3<f64>, Extent)>,
    ) -> Self {
        let mut all = Self { solid: Some(MassProperties::default()), ..Self::default() };
        for shape in link.shapes_for(role) {
            let place = |point: Vector3<f64>| (shape.link_from_shape * Point3::from(point)).coords;
            let solid = if let Geometry::Mesh { filename, scale } = &shape.geometry {
                all.has_mesh = true;
                let Some(mesh) = files.get(filename, link) else {
                    all.is_partial = true;
                    continue;
                };
                let points: Vec<_> =
                    mesh.vertices.iter().map(|it| place(it.component_mul(scale))).collect();
                all.points.extend(&points);
                meshes.push((filename.clone(), *scale, Extent::of(points)));
                all.open.extend(mesh.solid.err().map(|why| (filename.clone(), why)));
                mesh.solid.ok().map(|it| stretched(&it, scale).transformed(&shape.link_from_shape))
            } else {
                all.points.extend(corners(shape).map(place));
                shape.solid(1.0)
            };
            all.solid = all.solid.zip(solid).map(|(sum, solid)| sum.welded_to(&solid));
        }
        all.solid = all.solid.filter(|solid| solid.mass > 0.0);
        all
    }
}

/// Of the box around a primitive.
fn corners(shape: &Shape) -> impl Iterator<Item = Vector3<f64>> {
    let size = shape.geometry.bounds().unwrap_or_default();
    (0..8).map(move |bits| {
        Vector3::from_fn(|axis, _| size[axis] * (f64::from(bits >> axis & 1) - 0.5))
    })
}

fn stretched(solid: &MassProperties, scale: &Vector3<f64>) -> MassProperties {
    let stretch = Matrix3::from_diagonal(scale);
    let spread = stretch * solid.spread() * stretch;
    MassProperties::with_spread(
        solid.mass * scale.product().abs(),
        stretch * solid.center_of_mass,
        &spread,
    )
}
