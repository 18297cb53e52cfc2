//! Each kind of URDF that people write: ordinary, doubtful, or to be refused.

use std::fs;

use approx::assert_relative_eq;
use model::{Joint, Urdf};
use nalgebra::{Quaternion, UnitQuaternion};

use crate::support::*;

fn hinge(text: &str) -> Joint {
    urdf(text).unwrap().robot.joints.remove(0)
}

#[test]
fn ordinary_forms_give_the_same_robot_without_a_warning() {
    let clean = urdf(ARM).unwrap().robot;
    let entities = "<!DOCTYPE robot [<!-- <!ENTITY m '9'> --><!ENTITY two '2'>\
                    <!ENTITY m '<mass value=\"&two;\"/>'>]><robot ";
    let mut forms = vec![edit(&edit(ARM, "<mass value=\"2\"/>", "&m;"), "<robot ", entities)];
    forms.extend(
        [
            ("\"", "'"),
            ("\n", ""),
            ("=", " = "),
            ("value=\"2\"", "value=\" +2.E0\t\""),
            ("value=\"2\"", "value=\"&#50;\""),
            ("0 0.2 -0.5", "-0\u{a0}.2\n-5e-1"),
            ("<robot ", "\n<!-- a -- b --->\n<?xml version='1.0'?><?tool x?><robot "),
            ("<robot ", "<robot xmlns='http://www.ros.org' xmlns:xacro='x' version='1.0' "),
            ("<link name=\"base\"/>", "<link name=\"base\"><![CDATA[ ]]></link>"),
            ("</robot>", "<gazebo uri='a&b &c d;&'/></robot>"),
            ("</robot>", "<drake:joint name='x'/><a:link name='y'/></robot>"),
            ("</robot>", "<gazebo><uri>a&b &amp; c</uri><link name='z'/></gazebo></robot>"),
            ("</joint>", "<drake:parent link='x'/><calibration rising='soon'/></joint>"),
            ("</link>", "<visual><geometry><mesh/></geometry></visual></link>"),
            ("</robot>", "<material name='m'><color rgba='1 0 0'/></material></robot>"),
        ]
        .map(|(from, to)| edit(ARM, from, to)),
    );
    for form in forms {
        let read = urdf(&form).unwrap();
        assert_same_robot(&read.robot, &clean);
        assert_eq!(read.warnings, [], "{form}");
    }
}

#[test]
fn any_encoding_and_line_ending_gives_the_same_robot() {
    let text = edit(ARM, "\"arm\"", "\"bras_é\"");
    let clean = urdf(&text).unwrap();
    for form in saved_forms(&text) {
        assert_eq!(urdf(form).unwrap().text, clean.text);
    }
    assert_says(&urdf(b"\x7fELF\x02\0\0\0").unwrap_err(), None, "binary");
}

#[test]
fn doubtful_forms_warn_on_their_line() {
    for (from, to, line, words) in [
        ("<origin", "<orign", 5, "did you mean <origin>?"),
        ("<origin", "<Origin", 5, "did you mean <origin>?"),
        ("<origin", "<pose", 5, "SDF"),
        ("rpy=", "ryp=", 5, "did you mean `rpy`?"),
        ("rpy=", "euler=", 5, "`euler`"),
        ("rpy=\"0.1", "rpy=\"90", 5, "degrees"),
        ("rpy=\"0.1 0 0\"", "quat_xyzw=\"1 0 0 0\"", 5, "version=\"1.1\""),
        ("0 0.2 -0.5", "0,0.2,-0.5", 5, "comma"),
        ("<mass ", "<mass unit='g' ", 6, "SI units"),
        ("<mass value=\"2\"/>", "<mass value='2'/><mass value='2.0'/>", 6, "twice"),
        ("<mass value=\"2\"/>", "<mass value='2'>3</mass>", 6, "the text `3`"),
        (" iyz=\"0\"", "", 7, "iyz"),
        ("izz=\"0.14\"", "izz=\"-0.01\"", 3, "negative"),
        ("ixy=\"0\"", "ixy=\"0.1\"", 3, "triangle"),
        ("</inertial>", "</inertial><mass value='1'/>", 8, "in <inertial>"),
        ("</inertial>", "</inertial><dynamics damping='1'/>", 8, "in <joint>"),
        ("</link>", "<collision><geometry><plane/></geometry></collision></link>", 9, "left out"),
        ("revolute\"", "Revolute\"", 10, "`revolute`"),
        ("revolute\"", "revolute\" damping='1'", 10, "in <dynamics>"),
        ("<axis", "<axes", 13, "did you mean <axis>?"),
        ("0 1 0", "0 1 1", 13, "length 1.414"),
        ("<dynamics", "<dynamic", 15, "did you mean <dynamics>?"),
        ("damping=", "damp=", 15, "did you mean `damping`?"),
        ("friction=\"0\"/>", "><friction>1</friction></dynamics>", 15, "<dynamics friction="),
        ("</joint>", "<mimic joint='hinge'/></joint>", 16, "independently"),
        ("</joint>", "<mimic joint='other'/></joint>", 16, "no such joint"),
        ("</robot>", "<include filename='a'/></robot>", 17, "xacro:include"),
        ("<robot ", "<robot version='2.3' ", 1, "version"),
    ] {
        let warnings = urdf(edit(ARM, from, to)).unwrap().warnings;
        assert_eq!(warnings.len(), 1, "{to}: {warnings:?}");
        assert_says(&warnings[0], line, words);
    }
}

#[test]
fn ambiguous_and_impossible_forms_are_refused_on_their_line() {
    let joint = |name: &str, parent: &str, child: &str| {
        format!(
            "<joint name='{name}' type='fixed'><parent link='{parent}'/><child link='{child}'/></joint>"
        )
    };
    let ring =
        format!("<link name='a'/><link name='b'/>{}{}", joint("x", "a", "b"), joint("y", "b", "a"));
    let added = [
        (joint("back", "arm", "base"), 17, "cycle"),
        (joint("again", "base", "arm"), 17, "closes a loop"),
        (format!("<link name='a'/>{}", joint("hinge", "arm", "a")), 17, "two joints named"),
        (format!("<link name='a'/>{}", joint("own", "a", "a")), 17, "cycle"),
        (ring, 17, "cycle"),
        ("<xacro:wheel side='left'/>".into(), 17, "xacro:wheel"),
        ("</robot><robot>".into(), 17, "after the end"),
    ];
    for (extra, line, words) in added {
        let fault = urdf(edit(ARM, "</robot>", &format!("{extra}</robot>"))).unwrap_err();
        assert_says(&fault, line, words);
    }
    for (from, to, line, words) in [
        ("value=\"2\"", "value=\"2,5\"", 6, "decimal point"),
        ("value=\"2\"", "value=\"2kg\"", 6, "no unit"),
        ("value=\"2\"", "value=\"-2\"", 6, "negative"),
        ("value=\"2\"", "value=\"1e999\"", 6, "finite"),
        ("value=\"2\"", "value=\"\"", 6, "one number"),
        ("value=\"2\"", "value=\"${m}\"", 6, ".xacro"),
        ("value=\"2\"", "value=\"&m;\"", 6, "entity"),
        ("value=\"2\"", "value=2", 6, "quotes"),
        ("value=\"2\"", "value='2' value='3'", 6, "`value` twice"),
        ("value=", "valeu=", 6, "in place of `valeu`"),
        ("<mass value=\"2\"/>", "<mass>2</mass>", 6, "<mass value="),
        ("<mass", "<mas", 4, "did you mean <mass>?"),
        ("<mass", "<origin/><mass", 6, "different values"),
        ("0 0.2 -0.5", "0 0,2 -0,5", 5, "decimal point"),
        ("0 0.2 -0.5", "0,2 1", 5, "decimal point"),
        ("0 0.2 -0.5", "0 0.2 −0.5", 5, "ASCII"),
        ("0 0.2 -0.5", "0 0.2 -0.5 1", 5, "3 numbers"),
        (" izz=\"0.14\"", "", 7, "izz"),
        ("name=\"arm\"", "name=\" \"", 3, "give a name"),
        ("revolute", "revolut", 10, "did you mean `revolute`?"),
        ("<parent link=\"base\"/>", "", 10, "no <parent>"),
        ("link=\"base\"", "link=\"bse\"", 11, "did you mean `base`?"),
        ("joint", "jiont", 3, "did you mean <joint>?"),
        ("damping=\"0.1\"", "damping=\"-0.1\"", 15, "negative"),
        ("</inertial>", "", 9, "<inertial> of line 4"),
        ("</robot>", "", 1, "ends before"),
        ("</robot>", "</robot></robot>", 17, "does not match any open tag"),
        ("</robot>", "<xml:a/></robot>", 17, "reserved"),
        ("</robot>", "<gazebo>a <2 b</gazebo></robot>", 17, "`&lt;`"),
        ("value=\"2\"", "value='&#1;'", 6, "U+0001"),
        ("</robot>", "<!-- </robot>", 17, "malformed"),
        ("</robot>", "</robot>\n\n>>>>>>> main", 19, "outside"),
        ("robot", "mujoco", 1, "MJCF"),
        ("robot", "sdf", 1, "SDF"),
        ("<robot ", "<!DOCTYPE r [<!ENTITY e SYSTEM 'e.xml'>]><robot ", 1, "external"),
        ("<robot ", "<!DOCTYPE r [<!ATTLIST origin xyz CDATA '1 0 0'>]><robot ", 1, "default"),
    ] {
        assert_says(&urdf(edit(ARM, from, to)).unwrap_err(), line, words);
    }
}

#[test]
fn links_are_depth_first_with_siblings_in_the_order_of_their_joints() {
    let links = ["c", "a2", "b", "a"].map(|name| format!("<link name='{name}'/>")).concat();
    let joints = [("a", "a2"), ("world", "b"), ("world", "a"), ("b", "c")].map(|(parent, child)| {
        format!("<joint name='{child}' type='fixed'><parent link='{parent}'/><child link='{child}'/></joint>")
    });
    let robot = urdf(format!("<robot>{}{links}</robot>", joints.concat())).unwrap().robot;
    let names: Vec<_> = robot.links.iter().map(|link| &link.name).collect();
    assert_eq!(names, ["world", "b", "c", "a", "a2"]);
    let carriers: Vec<_> = robot.joints.iter().map(|it| (it.name.as_str(), it.parent)).collect();
    assert_eq!(carriers, [("b", 0), ("c", 1), ("a", 0), ("a2", 3)]);
}

#[test]
fn limits_that_are_absent_or_infinite_are_none() {
    let bounds = |joint: Joint| (joint.position_limits, joint.effort_limit, joint.velocity_limit);
    assert_eq!(bounds(hinge(ARM)), (Some([-1.0, 1.0]), Some(10.0), Some(5.0)));
    let open = edit(ARM, r#"upper="1" effort="10" velocity="5""#, "upper='inf' effort='-1'");
    assert_eq!(bounds(hinge(&open)), (Some([-1.0, f64::INFINITY]), None, None));
    assert_eq!(hinge(&edit(ARM, "revolute", "continuous")).position_limits, None);
    let one_sided = edit(ARM, "lower=\"-1\"", "");
    assert_eq!(hinge(&one_sided).position_limits, Some([0.0, 1.0]));
    let newer = edit(&one_sided, "<robot ", "<robot version='1.2' ");
    assert_eq!(hinge(&newer).position_limits, Some([f64::NEG_INFINITY, 1.0]));
}

#[test]
fn a_quaternion_is_exact_at_and_near_a_pitch_of_90_degrees() {
    for off in [0.0, 1e-15, 1e-9, 1e-5, 1e-3, 1.0, std::f64::consts::PI] {
        let want = UnitQuaternion::from_euler_angles(0.3, std::f64::consts::FRAC_PI_2 - off, -1.1);
        let Quaternion { coords: q } = *want;
        let origin = format!("<origin quat_xyzw='{} {} {} {}'/><axis", q.x, q.y, q.z, q.w);
        let text = edit(&edit(ARM, "<axis", &origin), "<robot ", "<robot version='1.1' ");
        let got = hinge(&text).parent_from_joint.rotation;
        assert_relative_eq!(got.to_rotation_matrix(), want.to_rotation_matrix(), epsilon = 2e-15);
    }
}

#[test]
fn meshes_are_found_where_they_can_be_and_never_block() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().canonicalize().unwrap();
    let meshes = [
        ("../meshes/a b.stl", Some("checkout/meshes/a b.stl")),
        ("package://arm_description/meshes/é.stl", Some("checkout/meshes/é.stl")),
        ("package://gone/meshes/none.stl", None),
        ("package://gripper/c.stl", Some("gripper/c.stl")),
    ];
    for folder in ["checkout/urdf/a/b/c", "checkout/meshes", "gripper"] {
        fs::create_dir_all(root.join(folder)).unwrap();
    }
    meshes.iter().filter_map(|it| it.1).for_each(|file| fs::write(root.join(file), "").unwrap());
    let manifest = "<package><name>arm_description</name></package>";
    fs::write(root.join("checkout/package.xml"), manifest).unwrap();
    let visuals = meshes
        .map(|it| format!("<visual><geometry><mesh filename='{}'/></geometry></visual>", it.0));
    let text = edit(ARM, "</link>", &format!("{}</link>", visuals.concat()));
    let found = |file: &str| {
        let read = Urdf::parse(&text, &root.join(file)).unwrap();
        assert_eq!(read.warnings, []);
        read.meshes.into_iter().map(|mesh| mesh.path?.canonicalize().ok()).collect::<Vec<_>>()
    };
    let want = meshes.map(|it| it.1.map(|file| root.join(file)));
    assert_eq!(found("checkout/urdf/r.urdf"), want);
    assert_eq!(found("checkout/urdf/a/b/c/r.urdf")[1..], want[1..]);
}

#[test]
fn a_missing_file_suggests_its_neighbour() {
    assert_says(
        &Urdf::read(&project().join("urdf/pendulm.urdf")).unwrap_err(),
        None,
        "`pendulum.urdf`",
    );
    assert_says(&Urdf::read(&project().join("urdf")).unwrap_err(), None, "folder");
}
