//! The repaired copy of a URDF.

use std::fs;
use std::path::Path;

use model::{InertiaFromShape, Repair, RobotFile};

use crate::support::*;

fn repaired(text: &str) -> Repair {
    RobotFile::parse(text, Path::new("r.urdf")).unwrap().repaired(&InertiaFromShape::None).unwrap()
}

#[test]
fn only_what_is_listed_changes() {
    let styled = edit(ARM, "<link name=\"base\"/>", "<link  name = 'base' /> <!-- é -->");
    for line_end in ["\n", "\r\n"] {
        let saved = |text: &str| format!("\u{feff}{}", text.replace('\n', line_end));
        assert_eq!(repaired(&saved(&styled)).text, saved(&styled));
        assert_eq!(repaired(&saved(&styled)).changes, []);
        for (from, written, mended, line) in [
            ("0 0.2 -0.5", "0\t+0.20\n -.5", "0 +0.20 -.5", 5),
            ("0 0.2 -0.5", "0, 0.2, -0.5", "0 0.2 -0.5", 5),
            ("0 1 0", "0 2 0", "0 1 0", 13),
            ("revolute", "REVOLUTE", "revolute", 10),
            (" effort=\"10\" velocity=\"5\"", " velocity='5'", " velocity='5' effort=\"1e16\"", 14),
            ("\"10\"", "'-1'", "'1e16'", 14),
            (
                "<mass value=\"2\"/>",
                "<mass value='2'/><mass value='2'></mass>",
                "<mass value='2'/>",
                6,
            ),
            ("<!-- é -->", "<!-- a -- b --->", "<!-- a - - b - -->", 2),
            (
                "</robot>",
                "<gazebo a='b&c&amp;'/></robot>",
                "<gazebo a='b&amp;c&amp;'/></robot>",
                17,
            ),
            ("<robot name=\"r\">", "<robot xmlns='a' name=\"r\">", "<robot name=\"r\">", 1),
            (
                "<robot ",
                "<!--a--><?xml version='1.0'?><robot ",
                "<?xml version='1.0'?>\n<!--a--><robot ",
                1,
            ),
        ] {
            let repair = repaired(&saved(&edit(&styled, from, written)));
            assert_eq!(repair.text, saved(&edit(&styled, from, mended)));
            assert_eq!(
                Vec::from_iter(repair.changes.iter().map(|it| it.0)),
                [Some(line)],
                "{written}"
            );
        }
    }
}

#[test]
fn what_may_be_a_slip_stays_for_its_author_to_see() {
    for (from, to) in [
        ("damping=\"0.1\" friction=\"0\"", "dampng='0.1'"),
        ("<limit ", "<limt "),
        ("rpy=\"0.1 0 0\"", "quat_xyzw='1 0 0 0'"),
        ("</link>", "<visual><geometry/></visual></link>"),
    ] {
        let text = edit(ARM, from, to);
        assert_eq!(repaired(&text).text, text);
    }
}

/// Of every form that is read, the copy is the same robot, and leaves an importer nothing to forgive.
#[test]
fn each_form_of_urdf_is_repaired_to_the_same_robot() {
    let data = project().join("tests/data");
    let files =
        ["urdf-forms", "cases"].into_iter().flat_map(|it| fs::read_dir(data.join(it)).unwrap());
    let files = files.map(|it| it.unwrap().path()).filter(|it| it.extension().unwrap() == "urdf");
    let (mut changed, mut unmended) = (0, Vec::new());
    for original in files.filter_map(|file| RobotFile::read(&file).ok()) {
        let repair = original.repaired(&InertiaFromShape::None).unwrap();
        let name = original.path.file_stem().unwrap().to_str().unwrap().to_owned();
        assert_eq!(
            repair.changes.is_empty(),
            repair.text.as_bytes() == fs::read(&original.path).unwrap(),
            "{name}"
        );
        let copy = RobotFile::parse(&repair.text, &original.path).unwrap();
        let physics = |robot: &RobotFile| {
            let bodies: Vec<_> =
                robot.mechanism.bodies().iter().map(|it| it.mass_properties).collect();
            let joints = robot.mechanism.joints().iter().map(|it| {
                let limits = (it.position_limits, it.effort_limit, it.velocity_limit);
                format!("{:.12?}", (it.kind, it.parent_from_joint, it.axis, it.damping, limits))
            });
            (bodies, joints.collect::<Vec<_>>())
        };
        assert_eq!(physics(&copy), physics(&original), "{name}");
        assert_eq!(repaired(&repair.text).changes, [], "{name}");
        changed += usize::from(!repair.changes.is_empty());
        unmended.extend((!copy.mends().is_empty()).then_some(name));
    }
    unmended.sort();
    assert_eq!(unmended, ["floating_joint", "typo_damping", "typo_inertial", "visual_empty_geom"]);
    assert!(changed >= 20, "{changed}");
}
