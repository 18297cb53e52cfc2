//! What the report's player draws of a robot.

mod surface;

use std::fs;
use std::path::Path;

use model::mechanism::{Body, Link};
use model::{
    Geometry, Mechanism, Motion, PrincipalInertia, RobotFile, Shape, ShapeRole, TriangleMesh,
};
use nalgebra::{Isometry3, Point3, UnitQuaternion, Vector3};
use rayon::prelude::*;
use results::record::Surface;
use results::{Figure, FigureBody, FigureJoint, FigureShape, Pose};

/// Mesh files are read until they add up to this. Links past that get limbs.
const MOST_MESH_BYTES: u64 = 64 << 20;

/// A limb's thickness, as a share of the longest chain's length.
const LIMB_WIDTH: f64 = 0.035;

/// What one link is drawn as, in its body's frame.
#[derive(Default)]
struct Look {
    shapes: Vec<FigureShape>,
    surfaces: Vec<Surface>,
    /// Whether that is all of it, so that it needs no limbs.
    is_whole: bool,
}

pub(crate) fn of(robot: &RobotFile) -> (Figure, Vec<Surface>) {
    let (mechanism, mut budget) = (&robot.mechanism, MOST_MESH_BYTES);
    let chosen: Vec<_> =
        mechanism.parts().links().iter().map(|it| choose(it, robot, &mut budget)).collect();
    let looks: Vec<Look> =
        chosen.par_iter().enumerate().map(|(link, it)| look(mechanism, link, it)).collect();
    let limbs = limbs(mechanism, &looks);
    let joints = mechanism.joints().iter().map(|joint| FigureJoint {
        column: format!("{}.position", joint.name),
        parent: joint.parent,
        parent_from_joint: pose(&joint.parent_from_joint),
        axis: joint.axis.into_inner().into(),
        slides: joint.motion() == Motion::Slide,
    });
    let bodies = mechanism.bodies().iter().zip(std::iter::once(None).chain(joints.map(Some)));
    let bodies = bodies.enumerate().map(|(index, (body, joint))| {
        let own = body.links.iter().flat_map(|&link| looks[link].shapes.clone());
        let mut shapes: Vec<_> = own.chain(limbs[index].clone()).collect();
        if mechanism.joints().is_empty()
            && looks.iter().all(|it| it.shapes.is_empty() && !it.is_whole)
        {
            shapes = Vec::from_iter(equivalent_box(body));
        }
        let center_of_mass = body.mass_properties.center_of_mass.into();
        FigureBody { name: body.name.clone(), joint, center_of_mass, shapes }
    });
    (Figure { bodies: bodies.collect() }, looks.into_iter().flat_map(|it| it.surfaces).collect())
}

/// Each shape with its mesh's file, and whether they are all of the link.
type Chosen<'a> = (Vec<(&'a Shape, Option<&'a Path>)>, bool);

/// Collision meshes are lighter than visual ones, and look the same once simplified. Collision
/// primitives often cover only a part of a link.
fn choose<'a>(link: &'a Link, robot: &'a RobotFile, budget: &mut u64) -> Chosen<'a> {
    let with_files = |role| -> Option<Vec<_>> {
        let with_file = |shape: &'a Shape| match &shape.geometry {
            Geometry::Mesh { filename, .. } => {
                let path = robot.meshes.iter().find(|it| it.filename == *filename)?.path.as_deref();
                Some((shape, Some(path.filter(|path| TriangleMesh::can_read(path))?)))
            }
            _ => Some((shape, None)),
        };
        link.shapes_for(role).map(with_file).collect()
    };
    let [collision, visual] = [ShapeRole::Collision, ShapeRole::Visual].map(with_files);
    let has_mesh = |shapes: &Vec<(_, Option<_>)>| shapes.iter().any(|it| it.1.is_some());
    for shapes in
        [collision.filter(has_mesh), visual.filter(|it| !it.is_empty())].into_iter().flatten()
    {
        let bytes = shapes.iter().filter_map(|it| Some(fs::metadata(it.1?).ok()?.len())).sum();
        if let Some(left) = budget.checked_sub(bytes) {
            *budget = left;
            return (shapes, true);
        }
    }
    (link.shapes_for(ShapeRole::Collision).map(|shape| (shape, None)).collect(), false)
}

fn look(mechanism: &Mechanism, link: usize, (shapes, is_whole): &Chosen) -> Look {
    let &(body, body_from_link) = mechanism.placement(link);
    let mut look = Look { is_whole: *is_whole, ..Look::default() };
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for &(shape, file) in shapes {
        look.shapes.extend(bounds(shape, &body_from_link));
        let (Geometry::Mesh { scale, .. }, Some(file)) = (&shape.geometry, file) else { continue };
        let Ok(mesh) = TriangleMesh::read(file) else {
            look.is_whole = false;
            continue;
        };
        let (first, pose) = (vertices.len(), body_from_link * shape.link_from_shape);
        triangles.extend(mesh.triangles().iter().map(|it| it.map(|corner| first + corner)));
        vertices.extend(
            mesh.vertices().iter().map(|it| (pose * Point3::from(it.component_mul(scale))).coords),
        );
    }
    look.surfaces
        .extend((!vertices.is_empty()).then(|| surface::simplified(body, &vertices, &triangles)));
    look
}

/// For each body, rods from joint to joint along the links whose shapes are not known.
fn limbs(mechanism: &Mechanism, looks: &[Look]) -> Vec<Vec<FigureShape>> {
    let (links, joints) = (mechanism.parts().links(), mechanism.parts().joints());
    let (mut reach, mut ends) = (vec![0.0; links.len()], vec![Vec::new(); links.len()]);
    for (child, joint) in (1..).zip(joints) {
        let offset = joint.parent_from_joint.translation.vector;
        reach[child] = reach[joint.parent] + offset.norm();
        ends[joint.parent].push(offset);
    }
    let leads_its_body = |link| mechanism.bodies()[mechanism.placement(link).0].links[0] == link;
    for (index, link) in links.iter().enumerate() {
        // A last limb ends as far beyond its centre of mass as it begins before it. A welded part,
        // such as a head, may have its origin anywhere.
        let tip =
            link.mass_properties().center_of_mass * if leads_its_body(index) { 2.0 } else { 1.0 };
        if ends[index].is_empty() && looks[index].shapes.is_empty() {
            reach[index] += tip.norm();
            ends[index].push(tip);
        }
    }
    let width = LIMB_WIDTH * reach.into_iter().fold(0.0, f64::max);
    let mut limbs = vec![Vec::new(); mechanism.bodies().len()];
    // A massless link is only a frame.
    for index in (0..links.len()).filter(|&it| !looks[it].is_whole && links[it].inertial.is_some())
    {
        let &(body, body_from_link) = mechanism.placement(index);
        let rod = |centre: Vector3<f64>, turn, size| FigureShape {
            body_from_shape: pose(&(body_from_link * Isometry3::from_parts(centre.into(), turn))),
            size,
            round: true,
        };
        for end in ends[index].iter().filter(|end| end.norm() > width / 2.0) {
            let turn = UnitQuaternion::rotation_between(&Vector3::z(), end).unwrap_or_default();
            limbs[body].push(rod(end / 2.0, turn, [width, width, end.norm()]));
        }
        if leads_its_body(index) {
            limbs[body].push(rod(Vector3::zeros(), UnitQuaternion::identity(), [1.6 * width; 3]));
        }
    }
    limbs
}

fn bounds(shape: &Shape, body_from_link: &Isometry3<f64>) -> Option<FigureShape> {
    Some(FigureShape {
        body_from_shape: pose(&(body_from_link * shape.link_from_shape)),
        size: shape.geometry.bounds()?.into(),
        round: !matches!(shape.geometry, Geometry::Box { .. }),
    })
}

/// The solid box that has a body's mass and inertia.
fn equivalent_box(body: &Body) -> Option<FigureShape> {
    let mass = &body.mass_properties;
    let PrincipalInertia { moments, body_from_principal: rotation, .. } =
        PrincipalInertia::of(&mass.inertia);
    let size: Vector3<f64> =
        moments.map(|moment| (6.0 * (moments.sum() - 2.0 * moment) / mass.mass).abs().sqrt());

    let body_from_shape = pose(&Isometry3::from_parts(mass.center_of_mass.into(), rotation));
    let drawable = size.iter().chain(&body_from_shape).all(|value| value.is_finite());
    drawable.then(|| FigureShape { body_from_shape, size: size.into(), round: false })
}

fn pose(isometry: &Isometry3<f64>) -> Pose {
    let (at, turn) = (isometry.translation, isometry.rotation);
    [at.x, at.y, at.z, turn.w, turn.i, turn.j, turn.k]
}

#[cfg(test)]
mod tests {
    use super::*;

    const ARM: &str = "<robot name='arm'><link name='base'/>
        <joint name='j' type='continuous'><parent link='base'/><child link='rod'/></joint>
        <link name='rod'>SHAPE<inertial><origin xyz='0 0 0.25'/><mass value='1'/>
        <inertia ixx='9' iyy='9' izz='9' ixy='0' ixz='0' iyz='0'/></inertial></link></robot>";
    const MESH: &str =
        "<visual><geometry><mesh filename='rod.obj' scale='2 2 2'/></geometry></visual>";

    fn drawn(shape: &str, mesh: Option<&str>) -> (Vec<[f64; 3]>, usize) {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("arm.urdf"), ARM.replace("SHAPE", shape)).unwrap();
        mesh.inspect(|text| fs::write(folder.path().join("rod.obj"), text).unwrap());
        let robot = RobotFile::read(&folder.path().join("arm.urdf")).unwrap();
        let (figure, surfaces) = of(&robot);
        (figure.bodies[1].shapes.iter().map(|it| it.size).collect(), surfaces.len())
    }

    #[test]
    fn a_link_is_drawn_from_its_mesh_or_shape_and_else_as_a_thin_limb() {
        let tetrahedron =
            "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";
        assert_eq!(drawn(MESH, Some(tetrahedron)), (vec![], 1));
        let brick = "<visual><geometry><box size='0.1 0.2 0.3'/></geometry></visual>";
        assert_eq!(drawn(brick, None), (vec![[0.1, 0.2, 0.3]], 0));
        for (shape, mesh) in [("", None), (MESH, None), (MESH, Some("f 1 2 3"))] {
            let (sizes, surfaces) = drawn(shape, mesh);
            assert_eq!((sizes[0], surfaces), ([LIMB_WIDTH / 2.0, LIMB_WIDTH / 2.0, 0.5], 0));
        }
    }
}
