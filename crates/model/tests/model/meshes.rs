//! Mesh files, and what linting makes of a link against its shape.

use std::fs;

use approx::assert_relative_eq;
use model::{InertiaFromShape, Lint, RobotFile, TriangleMesh};
use proptest::prelude::*;
use tempfile::TempDir;

use crate::support::*;

/// The faces of a box, by corners whose bits are x, y and z. They turn counter-clockwise from outside.
const QUADS: [[usize; 4]; 6] =
    [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];

/// A bar of 0.4 m by 0.06 m by 0.04 m, from the origin along x.
fn corners() -> Vec<[f32; 3]> {
    let at = |bits: usize, axis: usize| (bits >> axis & 1) as f32;
    (0..8).map(|it| [0.4 * at(it, 0), 0.06 * at(it, 1) - 0.03, 0.04 * at(it, 2) - 0.02]).collect()
}

fn triangles() -> Vec<[[f32; 3]; 3]> {
    let halves = QUADS.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]);
    halves.map(|triangle| triangle.map(|corner| corners()[corner])).collect()
}

fn words<T: ToString>(numbers: impl IntoIterator<Item = T>) -> String {
    numbers.into_iter().map(|it| it.to_string()).collect::<Vec<_>>().join(" ")
}

/// With the header that SolidWorks writes, which begins as a text file does.
fn binary_stl(triangles: &[[[f32; 3]; 3]]) -> Vec<u8> {
    let mut bytes = format!("{:80}", "solid bar\n").into_bytes();
    bytes.extend((triangles.len() as u32).to_le_bytes());
    for triangle in triangles {
        bytes.extend(
            [0.0_f32; 3].iter().chain(triangle.as_flattened()).flat_map(|it| it.to_le_bytes()),
        );
        bytes.extend([0, 0]);
    }
    bytes
}

fn text_stl() -> String {
    let facet = |triangle: &[[f32; 3]; 3]| {
        let vertices = triangle.map(|it| format!("vertex {}\r\n", words(it))).concat();
        format!("facet normal 0 0 0\r\nouter loop\r\n{vertices}endloop\r\nendfacet\r\n")
    };
    format!("solid bar\r\n{}endsolid bar\r\n", triangles().iter().map(facet).collect::<String>())
}

fn obj() -> String {
    let vertices = corners().into_iter().map(|it| format!("v {}\n", words(it)));
    let faces = QUADS.map(|quad| format!("f {}\n", words(quad.map(|it| it + 1))));
    format!("mtllib gone.mtl\n{}", vertices.chain(faces).collect::<String>())
}

/// In millimetres, as two instances of half the bar, of which one is mirrored.
fn collada() -> String {
    let positions = words(corners().iter().flat_map(|[x, y, z]| [500.0 * x, 1e3 * y, 1e3 * z]));
    let indices = words(QUADS.as_flattened().iter().flat_map(|&corner| [0, corner]));
    format!(
        "<COLLADA><asset><unit meter='0.001'/><up_axis>Y_UP</up_axis></asset>\n\
         <library_geometries><geometry id='half'><mesh>\
         <source id='p'><float_array>{positions}</float_array></source>\
         <vertices id='v'><input semantic='POSITION' source='#p'/></vertices>\n\
         <polylist><input semantic='NORMAL' offset='0'/><input semantic='VERTEX' offset='1'/>\
         <vcount>4 4 4 4 4 4</vcount><p>{indices}</p></polylist></mesh></geometry></library_geometries>\n\
         <library_nodes><node id='half'><instance_geometry url='#half'/></node></library_nodes>\
         <library_visual_scenes><visual_scene id='s'><node><translate>200 0 0</translate>\
         <instance_node url='#half'/><node><scale>-1 1 1</scale><instance_node url='#half'/></node>\
         </node></visual_scene></library_visual_scenes>\
         <scene><instance_visual_scene url='#s'/></scene></COLLADA>"
    )
}

/// The bar as a solid of 2.4 kg, which is 2,500 kg/m³.
const BAR: &str = r#"<robot name="r">
<link name="base"/>
<link name="bar">
<inertial><origin xyz="0.2 0 0"/><mass value="2.4"/>
<inertia ixx="0.00104" ixy="0" ixz="0" iyy="0.03232" iyz="0" izz="0.03272"/></inertial>
<collision><geometry><mesh filename="bar.stl"/></geometry></collision>
</link>
<joint name="hinge" type="revolute"><parent link="base"/><child link="bar"/><axis xyz="0 1 0"/>
<limit lower="-1" upper="1" effort="10" velocity="5"/></joint>
</robot>"#;

const TENSOR: &str = r#"ixx="0.00104" ixy="0" ixz="0" iyy="0.03232" iyz="0" izz="0.03272""#;

fn tensor([x, y, z]: [f64; 3]) -> String {
    format!("ixx='{x}' ixy='0' ixz='0' iyy='{y}' iyz='0' izz='{z}'")
}

fn robot(text: &str, mesh: &str, bytes: impl AsRef<[u8]>) -> (TempDir, RobotFile) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(mesh), bytes).unwrap();
    fs::write(folder.path().join("r.urdf"), text).unwrap();
    let robot = RobotFile::read(&folder.path().join("r.urdf")).unwrap();
    (folder, robot)
}

fn lint(text: &str) -> Lint {
    robot(text, "bar.stl", binary_stl(&triangles())).1.lint()
}

#[test]
fn each_format_gives_the_inertia_of_the_bar() {
    let inside_out: Vec<_> = triangles().into_iter().map(|[a, b, c]| [a, c, b]).collect();
    for (name, bytes) in [
        ("bar.stl", binary_stl(&triangles())),
        ("inside_out.stl", binary_stl(&inside_out)),
        ("bar.STL", text_stl().into()),
        ("bar.obj", obj().into()),
        ("bar.dae", collada().into()),
    ] {
        let good = edit(BAR, "bar.stl", name);
        assert_eq!(robot(&good, name, &bytes).1.lint(), Lint::default(), "{name}");
        let bad =
            edit(&edit(&good, TENSOR, &tensor([1.0; 3])), "0.2 0 0", "200 0 0\" rpy=\"0.3 0.2 1");
        let (_folder, bad) = robot(&bad, name, &bytes);
        let text = bad.repaired(&InertiaFromShape::Doubted).unwrap().text;
        let [got, want] = [&text, &good]
            .map(|it| robot(it, name, &bytes).1.mechanism.parts().links()[1].mass_properties());
        assert_relative_eq!(got.inertia, want.inertia, epsilon = 1e-7);
        assert_relative_eq!(got.center_of_mass, want.center_of_mass, epsilon = 1e-7);
        assert_eq!(got.mass, 2.4);
    }
}

#[test]
fn each_export_error_is_named_once_with_its_slip() {
    let scaled = |factor: f64| tensor([0.00104, 0.03232, 0.03272].map(|it| it * factor));
    for (from, to, line, words) in [
        ("\"2.4\"", "'2400'".into(), 3, "in grams"),
        ("\"2.4\"", "'1e-4'".into(), 3, "no mass inside its shape"),
        (".stl\"", ".stl\" scale='1000 1000 1000'".into(), 3, "in millimetres"),
        (".stl\"", ".stl\" scale='39.37 39.37 39.37'".into(), 3, "in inches"),
        (".stl\"", ".stl\" scale='.001 .001 .001'".into(), 3, "in metres already"),
        ("0.2 0 0", "200 0 0".into(), 3, "outside its shape: it may be in millimetres"),
        ("0.2 0 0", "-0.2 0 0".into(), 3, "a sign may be wrong"),
        ("0.2 0 0", "0.2 0.1 0.3".into(), 3, "another frame"),
        (TENSOR, scaled(1e6), 3, "in kg·mm²"),
        (TENSOR, scaled(1e3), 3, "in g·m²"),
        (TENSOR, scaled(1e-3), 3, "1000 times smaller"),
        (TENSOR, scaled(10.0), 3, "times too large"),
        (TENSOR, tensor([0.00104, 0.12832, 0.12872]), 3, "about the link's origin"),
        (TENSOR, tensor([0.03272, 0.03232, 0.00104]), 3, "axes swapped"),
        (TENSOR, tensor([0.0022, 0.0021, 0.0002]), 3, "axes may be swapped"),
        (TENSOR, tensor([1.0; 3]), 3, "placeholder"),
        (TENSOR, tensor([0.001; 3]), 3, "placeholder"),
        ("bar.stl", "Bar.STL".into(), 3, "did you mean `bar.stl`?"),
        ("bar.stl", "package://gone/meshes/bar.stl".into(), 3, "package `gone` cannot be found"),
        ("effort=\"10\"", "effort='0'".into(), 8, "an `effort` limit of zero"),
        ("velocity=\"5\"", "velocity='0'".into(), 8, "a `velocity` limit of zero"),
        ("effort=\"10\"", "effort='-1'".into(), 9, "negative"),
        // 2.4 kg · 9.81 m/s² · 0.2 m.
        ("effort=\"10\"", "effort='4.7'".into(), 8, "that takes 4.71 N·m at 0.00 rad"),
        ("\"-1\" upper=\"1\"", "'-90' upper='90'".into(), 8, "looks like degrees"),
        ("0.2 0 0", "0.2\t0\t0".into(), 4, "link `bar` has a tab"),
        (" effort=\"10\"", String::new(), 9, "joint `hinge` has an attribute left out"),
    ] {
        let found = lint(&edit(BAR, from, &to)).warnings;
        assert_eq!(found.len(), 1, "{to}: {found:?}");
        assert_says(&found[0], line, words);
    }
    let weightless = edit(&edit(BAR, "\"2.4\"", "'2.4e-4'"), TENSOR, &scaled(1e-4));
    assert_says(&lint(&weightless).warnings[0], 3, "lighter than air");
}

#[test]
fn hollow_dense_and_lopsided_links_are_quiet() {
    let link = |mass: f64, centre: f64, [x, y, z]: [f64; 3]| {
        let moments = tensor([y + z, x + z, x + y].map(|variance| mass * variance));
        let text = edit(&edit(BAR, TENSOR, &moments), "\"2.4\"", &format!("'{mass}'"));
        edit(&edit(&text, "0.2 0 0", &format!("{centre} 0 0")), "\"10\"", "'100'")
    };
    let solid = [0.4_f64, 0.06, 0.04].map(|side| side * side / 12.0);
    for text in [
        // Tungsten, foam, all of the mass in the eight corners, and a motor in the last 8 cm.
        link(18.5, 0.2, solid),
        link(0.02, 0.2, solid),
        link(0.3, 0.2, solid.map(|it| 3.0 * it)),
        link(1.0, 0.36, [0.08 * 0.08 / 12.0, solid[1], solid[2]]),
        edit(BAR, "effort=\"10\"", "effort='4.72'"),
        // It hangs down, and cannot rise far.
        edit(BAR, "\"-1\" upper=\"1\" effort=\"10\"", "'1.4' upper='1.7' effort='1'"),
    ] {
        assert_eq!(lint(&text), Lint::default(), "{text}");
    }
}

#[test]
fn an_open_mesh_has_no_volume_and_still_has_an_extent() {
    let open = binary_stl(&triangles()[1..]);
    let (_folder, good) = robot(BAR, "bar.stl", &open);
    assert_says(&good.lint().warnings[0], 3, "is open or has flipped faces, at 3 of its edges");
    let named = InertiaFromShape::Links(vec!["bar".into()]);
    assert_says(&good.repaired(&named).unwrap_err(), 3, "keeps its inertia");
    let found = robot(&edit(BAR, "\"2.4\"", "'2400'"), "bar.stl", &open).1.lint().warnings;
    assert!(found.len() == 2 && found[0].message.contains("grams"), "{found:?}");
    let shown = robot(&BAR.replace("collision", "visual"), "bar.stl", &open).1.lint();
    assert_eq!((shown.warnings.len(), shown.unchecked.len()), (0, 1));
}

#[test]
fn a_broken_mesh_is_said_to_be_so() {
    let mut infinite = triangles();
    infinite[0][0][0] = f32::INFINITY;
    let doubling: String = (0..40)
        .map(|it| {
            format!(
                "<node id='{it}'>{}</node>",
                format!("<instance_node url='#{}'/>", it + 1).repeat(2)
            )
        })
        .collect();
    let doubling = edit(&collada(), "<node id='half'>", &format!("{doubling}<node id='40'>"));
    for (name, bytes, words) in [
        ("a.stl", binary_stl(&triangles())[..400].into(), "cut short"),
        ("a.stl", binary_stl(&infinite), "not a finite number"),
        ("a.stl", binary_stl(&[]), "no triangles"),
        ("a.stl", b"version https://git-lfs.github.com/spec/v1\n".into(), "git lfs pull"),
        ("a.stl", vec![0; (32 << 20) + 1], "limit of 32 MiB"),
        ("a.obj", (obj() + "f 1 2 99\n").into(), "cannot be read"),
        ("a.dae", edit(&collada(), "<p>0 0", "<p>0 8").into(), "line 3: a face names a vertex"),
        ("a.dae", edit(&collada(), "<vcount>4", "<vcount>5").into(), "cut short"),
        (
            "a.dae",
            doubling.replace("<instance_node url='#half'", "<instance_node url='#0'").into(),
            "limit",
        ),
    ] {
        let found = robot(&edit(BAR, "bar.stl", name), name, bytes).1.lint().warnings;
        assert_eq!(found.len(), 1, "{words}: {found:?}");
        assert_says(&found[0], 3, words);
    }
    let other = robot(&edit(BAR, "bar.stl", "bar.glb"), "bar.glb", "glTF").1.lint();
    assert!(other.warnings.is_empty() && other.unchecked[0].message.contains("not checked"));
}

proptest! {
    #[test]
    fn a_damaged_mesh_never_panics(
        form in 0..4_usize,
        edits in prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(&b"0189-./ \n<e\xff"[..])), 1..6),
    ) {
        let forms = [("a.stl", binary_stl(&triangles())), ("a.stl", text_stl().into()), ("a.obj", obj().into()), ("a.dae", collada().into())];
        let (name, mut bytes) = forms[form].clone();
        edits.iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = *byte);
        let (folder, robot) = robot(&edit(BAR, "bar.stl", name), name, bytes);
        let is_read = TriangleMesh::read(&folder.path().join(name)).is_ok();
        prop_assert!(is_read || robot.lint().warnings[0].message.contains("cannot be read"));
        robot.lint();
    }
}
