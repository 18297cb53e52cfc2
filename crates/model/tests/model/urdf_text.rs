//! The text that engines' own importers get.

use std::path::Path;

use model::Urdf;

use crate::support::*;

/// A strict XML parser and urdf-rs both take the text, and it says what the file said.
fn assert_importable(read: &Urdf) {
    roxmltree::Document::parse(&read.text).unwrap();
    urdf_rs::read_from_string(&read.text).unwrap();
    assert!(read.text.lines().all(|line| line.len() < 2000));
    assert_same_robot(&urdf(&read.text).unwrap().robot, &read.robot);
    let written = Urdf::from_robot(read.robot.clone());
    assert_same_robot(&urdf(&written.text).unwrap().robot, &read.robot);
}

#[test]
fn every_form_that_is_read_can_be_imported() {
    let forms = files_in(&project().join("tests/data/urdf-forms"), "urdf");
    let read: Vec<Urdf> = forms.iter().filter_map(|path| Urdf::read(path).ok()).collect();
    assert!(read.len() > 30);
    read.iter().for_each(assert_importable);
}

#[test]
#[ignore = "needs HARNESS_ROBOTS, a folder of public robot files"]
fn public_robots_are_read_and_can_be_imported() {
    let folder = std::env::var_os("HARNESS_ROBOTS").expect("HARNESS_ROBOTS is not set");
    for path in files_in(Path::new(&folder), "urdf") {
        assert_importable(&Urdf::read(&path).unwrap());
    }
}

#[test]
fn physics_and_extensions_stay_as_written() {
    let shape = "<collision><geometry><box size='1 2 3'/></geometry></collision></link>";
    let vendor = "<gazebo reference='arm'><mu1>0.5</mu1><s:camera/></gazebo></robot>";
    let text = edit(&edit(&edit(ARM, "0 1 0", "0 2 0"), "</link>", shape), "</robot>", vendor);
    let read = urdf(text).unwrap();
    assert_importable(&read);
    for kept in
        [r#"xyz="0 2 0""#, r#"rpy="0.1 0 0""#, r#"size="1 2 3""#, "<mu1>0.5</mu1>", "<s:camera/>"]
    {
        assert!(read.text.contains(kept), "{kept}");
    }
}

#[test]
fn a_file_of_one_long_line_is_broken_up() {
    let vendor = format!("<gazebo><data>{}</data></gazebo></robot>", "0.25 ".repeat(5000));
    assert_importable(&urdf(edit(ARM, "</robot>", &vendor).replace('\n', "")).unwrap());
    let wide: String = (0..200).map(|index| format!(" attribute_{index}='0.25'")).collect();
    assert_importable(&urdf(edit(ARM, "</robot>", &format!("<gazebo{wide}/></robot>"))).unwrap());
}

#[test]
fn names_stay_text() {
    let read = urdf(edit(ARM, "\"arm\"", "\"&lt;a&gt; &amp;amp; &quot;b'&#10;\"")).unwrap();
    assert_eq!(read.robot.links[1].name, "<a> &amp; \"b'\n");
    assert_importable(&read);
}

#[test]
fn a_scenarios_damping_and_friction_are_written_in() {
    let undamped = edit(ARM, r#"<dynamics damping="0.1" friction="0"/>"#, "");
    for (file, damping) in [(ARM, 0.1), (&undamped, 0.0)] {
        let files = Memory::new().with("arm.urdf", file);
        let read = files.scenario(format!("{SWING}friction = 0.3")).unwrap();
        let urdf = &robot_of(&read).urdf;
        assert_eq!([urdf.robot.joints[0].damping, urdf.robot.joints[0].friction], [damping, 0.3]);
        assert_importable(urdf);
    }
}
