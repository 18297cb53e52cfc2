//! Whatever a user calls a link, a joint, a scenario or an engine stays text.

use std::collections::HashSet;

use report::load_tables;
use results::Effect;
use tempfile::tempdir;

use crate::fixture::{HOSTILE, change, files, gated, pendulum, terminal, write, write_adjusted};

fn awkward_names() -> Vec<String> {
    let names = [
        HOSTILE,
        "\" onload=\"alert(1)' <b>&amp;]]>-->",
        "\u{1b}[2J\u{0}\u{7}\r\n::error::x\u{202e}\u{ffff}",
        "::error::##[error]%0A,line=1",
        "@all | [x](https://example.invalid) `<b>` ![y](z)",
        "'quoted;=1\\u{41}",
        " -1",
        "..",
        "关节 é",
    ];
    names.into_iter().map(String::from).chain(["w".repeat(5000)]).collect()
}

#[test]
fn awkward_names_stay_text_in_every_format() {
    for name in awkward_names() {
        let root = tempdir().unwrap();
        let out = root.path().join("deep/out");
        let case = pendulum(&name, &name, &[(&name, 0.3)]);
        let worse = results::Change {
            what: name.clone(),
            next: name.clone(),
            ..change(&name, &name, Effect::Worse)
        };
        let results = write_adjusted(&out, vec![case.clone()], |it| gated(it, vec![worse]));
        assert_eq!(load_tables(&out, &results.scenarios[0], &results.runs).unwrap(), case.tables);

        for (path, text) in files(root.path()) {
            assert!(path.starts_with("deep/out/") && path.len() < 200, "{path}");
            if !path.ends_with(".json") {
                assert_stays_text(&path, &text);
            }
        }
        let log = terminal(&results);
        assert!(!report::verdict_table(&results).contains("\u{1b}[2J"));
        assert!(
            !log.contains("##[") && !log.lines().any(|line| line.trim_start().starts_with("::"))
        );
        let annotations = report::annotations(&results);
        assert_eq!(annotations.lines().count(), 2, "{annotations}");
        for line in annotations.lines() {
            let properties = line.split("::").nth(1).unwrap();
            assert_eq!(properties.split(',').count(), 3, "{line}");
            assert!(!line.contains(char::is_control));
        }
    }
}

fn assert_stays_text(path: &str, text: &str) {
    assert!(
        !text.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\r') || c == '\u{202e}'),
        "{path}"
    );
    match path.rsplit('.').next().unwrap() {
        "svg" | "xml" => {
            let document =
                roxmltree::Document::parse(text).unwrap_or_else(|it| panic!("{path}: {it}"));
            let is_injected =
                |node: roxmltree::Node| node.has_tag_name("b") || node.has_attribute("onload");
            assert!(!document.descendants().any(is_injected), "{path}");
        }
        "csv" => {
            let header = csv::Reader::from_reader(text.as_bytes()).headers().unwrap().clone();
            assert_eq!(header.len(), 5, "{path}");
            let mut cells = header.iter().flat_map(|cell| cell.split(';'));
            assert!(
                !cells.any(|cell| cell.trim_start().starts_with(['=', '+', '-', '@'])),
                "{path}"
            );
        }
        "md" => {
            let outside_code: String = text.replace("\\`", "").split('`').step_by(2).collect();
            for markup in ["<", "@all", "://", "![", " [x]("] {
                assert!(!outside_code.contains(markup), "{markup} is in {text}");
            }
            let mut rows = text.lines().filter(|line| line.starts_with('|'));
            assert!(rows.all(|row| row.replace("\\|", "").matches('|').count() == 3), "{text}");
        }
        "html" => {
            assert_eq!(text.matches("</script>").count(), 2);
            assert!(
                !text.contains("<b>/") && !text.contains("<b>&amp;") && !text.contains("\" onload")
            );
        }
        _ => {}
    }
}

#[test]
fn names_that_look_alike_get_different_files() {
    let long = "n".repeat(300);
    let names = [
        "arm",
        "Arm",
        "ARM",
        "arm.",
        "a/b",
        "a_b",
        "a b",
        "a\\b",
        "a:b",
        "a+b",
        "",
        "é",
        "e\u{301}",
        "reference",
        "con",
        "nul.x",
        &format!("{long}1"),
        &format!("{long}2"),
    ];
    let out = tempdir().unwrap();
    let mut cases = Vec::from(names.map(|name| pendulum(name, "j", &[])));
    cases.push(pendulum("engines", "j", &names.map(|name| (name, 0.0))));
    write(out.path(), cases);

    let tables = files(out.path()).into_keys().filter(|path| path.ends_with(".csv"));
    let folded: HashSet<String> = tables.map(|path| path.to_lowercase()).collect();
    assert_eq!(folded.len(), 2 * names.len() + 1);
    for part in folded.iter().flat_map(|path| path.split('/')) {
        assert!(part.is_ascii() && !part.ends_with('.') && !part.contains([':', ' ']), "{part}");
        assert!(!["con", "nul"].contains(&part.split('.').next().unwrap()), "{part}");
    }
}
