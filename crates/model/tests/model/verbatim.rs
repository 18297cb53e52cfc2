//! The file as written, and how its cleaned copy differs.

use std::fs;
use std::path::Path;

use model::RobotFile;
use model::scenario::Scenario;

use crate::support::{ARM, edit};

fn parse(text: &str) -> RobotFile {
    RobotFile::parse(text, Path::new("r.urdf")).unwrap()
}

fn read(name: &str, bytes: impl AsRef<[u8]>) -> RobotFile {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), bytes).unwrap();
    RobotFile::read(&folder.path().join(name)).unwrap()
}

#[test]
fn it_keeps_its_mark_its_line_ends_and_its_encoding() {
    let text = format!("\u{feff}{}<!-- é -->", ARM.replace('\n', "\r\n"));
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, encoding) in [(text.as_bytes(), "UTF-8"), (&utf16, "UTF-16LE")] {
        let robot = read("r.urdf", bytes);
        let verbatim = robot.verbatim().unwrap();
        assert_eq!((&verbatim.text, verbatim.encoding), (&text, encoding));
    }
}

#[test]
fn a_program_that_replaces_the_text_has_that_imported() {
    let mut robot = parse(ARM);
    robot.text = robot.text.replace("0.14", "0.15");
    assert!(robot.verbatim().is_none());
}

#[test]
fn xacro_is_expanded_and_not_cleaned() {
    let xacro = edit(ARM, "name=\"r\"", "name=\"r\" xmlns:xacro=\"http://www.ros.org/wiki/xacro\"");
    let robot =
        read("r.xacro", edit(&xacro, "effort=\"10\" velocity=\"5\"", "velocity=\"${2+3}\""));
    let text = &robot.verbatim().unwrap().text;
    assert!(text.contains("velocity=\"5\"") && !text.contains("effort"), "{text}");
    let mends = robot.mends();
    assert!(mends.len() == 1 && mends[0].line == Some(10) && mends[0].fix.contains("effort"));
}

#[test]
fn a_scenario_changes_only_the_dynamics() {
    let folder = tempfile::tempdir().unwrap();
    let odd = format!("\u{feff}{}", edit(ARM, "0 0.2 -0.5", "0\t0.2\t-0.5"));
    let (old, new) =
        (r#"<dynamics damping="0.1" friction="0"/>"#, r#"<dynamics damping="2" friction="0"/>"#);
    let bare = edit(&odd, old, "");
    for (written, expected) in [
        (&odd, edit(&odd, old, new)),
        (&bare, edit(&bare, "revolute\">", &format!("revolute\">{new}"))),
    ] {
        fs::write(folder.path().join("r.urdf"), written).unwrap();
        let scenario =
            "duration = 1.0\ntimestep = 0.1\n[robot]\nurdf = 'r.urdf'\njoints.hinge.damping = 2";
        fs::write(folder.path().join("s.toml"), scenario).unwrap();
        let scenario = Scenario::read(&folder.path().join("s.toml")).unwrap();
        assert_eq!(scenario.robot().unwrap().verbatim().unwrap().text, expected);
    }
}

#[test]
fn each_form_that_reading_forgives_has_its_edit() {
    assert_eq!(parse(&edit(ARM, "0 0.2 -0.5", " 0.0 2e-1  -.5")).mends(), []);
    assert!(read("r.urdf", ARM.replace('\n', "\r")).mends()[0].fix.contains("CR alone"));
    for (old, new, line, fix) in [
        ("0 0.2 -0.5", "0\t0.2 -0.5", 5, r#"write `<origin xyz="0 0.2 -0.5" rpy="0.1 0 0"/>`"#),
        ("effort=\"10\"", "effort=\"-1\"", 14, r#"effort="1e16""#),
        ("revolute", "Revolute", 10, r#"write `<joint name="hinge" type="revolute">`"#),
        ("<limit", "<limt", 14, "did you mean <limit>?"),
        ("<axis", "<!-- a -- b --><axis", 13, "take the `--` out"),
        ("<robot", "\n<?xml version=\"1.0\"?><robot", 2, "very start"),
        ("name=\"r\"", "name=\"r&d\"", 1, "&amp;"),
    ] {
        let mends = parse(&edit(ARM, old, new)).mends();
        assert!(mends[0].line == Some(line) && mends[0].fix.contains(fix), "{mends:?}");
    }
}

#[test]
fn a_floating_joint_frees_the_base_only_at_the_root() {
    let free = r#"<joint name="free" type="floating"><parent link="ground"/><child link="base"/>
        <axis xyz="0 0 0"/></joint><link name="ground"/></robot>"#;
    let robot = parse(&edit(ARM, "</robot>", free));
    assert_eq!(robot.mechanism.bodies(), parse(ARM).mechanism.bodies());
    assert!(robot.mechanism.coordinates().floating_base() && !robot.text.contains("ground"));

    let loose = free.replace(
        r#"parent link="ground"/><child link="base""#,
        r#"parent link="arm"/><child link="ground""#,
    );
    let fault = RobotFile::parse(&edit(ARM, "</robot>", &loose), Path::new("r.urdf")).unwrap_err();
    assert!(fault.line == Some(17) && fault.message.contains("one joint of the root"), "{fault}");
}
