//! Inputs at and past the limits. Tests run on threads with 2 MB of stack, as the readers do.

use std::path::Path;

use model::limits::*;
use model::{BodyTree, Urdf, lint};

use crate::support::*;
use crate::xacro::expand;

fn chain(links: usize) -> String {
    let pair = |index: usize| {
        format!(
            "<link name='{index}'/><joint name='{index}' type='continuous'>\
             <parent link='{}'/><child link='{index}'/></joint>",
            index - 1
        )
    };
    format!("<robot><link name='0'/>{}</robot>", (1..links).map(pair).collect::<String>())
}

#[test]
fn a_chain_may_be_as_long_as_the_limit() {
    let read = urdf(chain(MAX_LINKS)).unwrap();
    assert_eq!(BodyTree::from(&read.robot).joints.len(), MAX_LINKS - 1);
    assert!(lint(&read).len() >= MAX_LINKS - 1);
    assert_says(&urdf(chain(MAX_LINKS + 1)).unwrap_err(), 1, "limit of 10000 links");
}

#[test]
fn ten_million_steps_are_allowed_and_a_duration_of_1e12_is_not() {
    assert_eq!(scenario(edit(SWING, "1.0", "1e4")).unwrap().clock.steps(), 10_000_000);
    assert_says(&scenario(edit(SWING, "1.0", "1e12")).unwrap_err(), 1, "limit");
    assert_says(&scenario(edit(SWING, "0.001", "5e-324")).unwrap_err(), 1, "limit");
}

#[test]
fn oversized_xml_is_refused() {
    let entities: String = (1..30)
        .map(|level| format!("<!ENTITY e{level} '{}'>", format!("&e{};", level - 1).repeat(10)))
        .collect();
    let laughs = format!("<!DOCTYPE r [<!ENTITY e0 ''>{entities}<!ENTITY own '&own;'>]>");
    let attributes: String = (0..1000).map(|index| format!(" a{index}=''")).collect();
    for text in [
        "<a>".repeat(200_000),
        format!("<a>{}</a>", "<b/>".repeat(MAX_XML_NODES)),
        format!("<a{attributes}/>"),
        format!("{laughs}<a>&e29;</a>"),
        format!("{laughs}<a b='&e29;'/>"),
        format!("{laughs}<a>&own;</a>"),
        format!("{laughs}<a b='&own;'/>"),
    ] {
        assert_says(&urdf(text).unwrap_err(), 1, "limit");
    }
}

#[test]
fn oversized_toml_is_refused() {
    for text in [
        format!("a = {}", "[".repeat(200_000)),
        format!("a = {}", "{a = ".repeat(200_000)),
        format!("{}a = 1", "a.".repeat(200_000)),
        format!("a = {}1{}", format!("{{{}a = ", "a.".repeat(60)).repeat(60), "}".repeat(60)),
        format!("a = [{}]", "1,".repeat(MAX_TOML_TOKENS / 2)),
    ] {
        assert_says(&scenario(text).unwrap_err(), 1, "limit");
    }
}

#[test]
fn too_many_inputs_are_refused() {
    let rows: String = (0..MAX_INPUT_VALUES / 999).map(|time| format!("[{time}, 1],")).collect();
    let text = format!("{}effort = [{rows}]", edit(SWING, "hinge", "1"));
    let fault = Memory::new().with("arm.urdf", chain(1000)).scenario(text).unwrap_err();
    assert_says(&fault, None, "limit");
}

#[test]
fn runaway_xacro_is_refused() {
    let calls = |level: usize| format!("<xacro:m{level}/>").repeat(10);
    let levels: String = (1..20)
        .map(|level| format!("<xacro:macro name='m{level}'>{}</xacro:macro>", calls(level - 1)))
        .collect();
    for (text, words) in [
        (format!("<xacro:macro name='m0'><a/></xacro:macro>{levels}<xacro:m19/>"), "limit"),
        (format!("<xacro:macro name='m0'>{0}</xacro:macro>{0}", calls(0)), "limit"),
        ("<xacro:include filename='parts/../r.xacro'/>".into(), "recursive"),
    ] {
        assert_says(&expand(&[("r.xacro", &text)], &[]).unwrap_err(), 1, words);
    }
}

#[test]
fn a_huge_file_is_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(MAX_FILE_BYTES as u64 + 1).unwrap();
    assert_says(&Urdf::read(file.path()).unwrap_err(), None, "limit of 32 MiB");
}

#[cfg(unix)]
#[test]
fn pipes_and_devices_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    let pipe = folder.path().join("pipe.urdf");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    for path in [&pipe, Path::new("/dev/zero")] {
        assert_says(&Urdf::read(path).unwrap_err(), None, "not a regular file");
    }
}
