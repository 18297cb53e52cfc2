//! From bytes to text. The decoder guesses, so the names that must survive it are pinned here.

use std::path::Path;

use model::limits::MAX_FILE_BYTES;
use model::{read_text, read_text_up_to};

use crate::support::*;

/// Each is the only text of its file that is not ASCII, which gives the decoder least to go on.
const NAMES: &str = "é à É bras_é épaule tête maître naïve île Fuß Größe Hüfte Übergang muñeca \
                     rótula braço mão articulação høyre lår knæ pää più così Ø25 60° µ kg·m²";

fn text_of(bytes: impl AsRef<[u8]>) -> Result<String, model::Diagnostic> {
    read_text(Path::new("file"), &Memory::new().with("file", bytes))
}

#[test]
fn a_joint_keeps_its_name_in_a_urdf_and_a_scenario_however_they_are_saved() {
    for name in NAMES.split(' ') {
        let robots = saved_forms(&edit(ARM, "hinge", name));
        let scenarios = saved_forms(&edit(SWING, "hinge", &format!("'{name}'")));
        for (robot, scenario) in robots.iter().zip(scenarios) {
            let read = Memory::new().with("arm.urdf", robot).scenario(scenario).unwrap();
            assert_eq!(robot_of(&read).urdf.robot.joints[0].name, name);
        }
    }
}

#[test]
fn a_project_file_and_a_table_keep_their_accents() {
    for name in NAMES.split(' ') {
        for text in [format!("robots = ['{name}.urdf']"), format!("{name};cl\n0°;0\n10°;0,9")] {
            for form in saved_forms(&text) {
                assert_eq!(text_of(form).unwrap().trim(), text);
            }
        }
    }
}

#[test]
fn windows_1252_and_east_asian_names_are_read() {
    for (bytes, name) in [
        (&b"\x9cil"[..], "œil"),
        (b"l\x92axe", "l’axe"),
        (b"\xd7\xf3\xb1\xdb\xb9\xd8\xbd\xda", "左臂关节"),
        (b"\x82\xd0\x82\xbe\x82\xe8\x98\x72", "ひだり腕"),
    ] {
        let file = [b"<robot><link name='", bytes, b"'/></robot>"].concat();
        assert_eq!(urdf(file).unwrap().robot.links[0].name, name);
    }
}

#[test]
fn utf_16_that_is_unmarked_or_cut_short_is_refused() {
    let mut cut_short = utf16(&format!("\u{feff}{ARM}"), u16::to_le_bytes);
    cut_short.pop();
    for bytes in [utf16(ARM, u16::to_le_bytes), utf16(ARM, u16::to_be_bytes), cut_short] {
        assert_says(&text_of(bytes).unwrap_err(), None, "UTF-16");
    }
}

#[test]
fn a_file_past_the_usual_limit_is_read_up_to_the_limit_given() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let text = format!("kg·m²\n{}", " ".repeat(MAX_FILE_BYTES));
    std::fs::write(&file, format!("\u{feff}{text}")).unwrap();
    assert!(read_text_up_to(file.path(), 1 << 30).unwrap() == text);
    assert_says(&read_text_up_to(file.path(), 2 << 20).unwrap_err(), None, "limit of 2 MiB");
}
