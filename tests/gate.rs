//! Baselines: what turns the gate red, what does not, and what `bless` keeps.

mod edits;
mod faults;
mod leftovers;
mod revisions;

use std::process::Stdio;
use std::time::{Duration, Instant};

use results::{Baseline, Change, Effect, ExitCode};

use crate::check::with_arm;
use crate::planted::Planted;
use crate::run::{chaos, swing};
use crate::support::{Outcome, Sandbox, column, repository};

const BLESS: [&str; 4] = ["bless", "reports/results.json", "--baseline", "baseline.json"];
const PENDULUM: &str = "urdf/pendulum.urdf";
const ARM: &str = "urdf/skewed_arm.urdf";

impl Sandbox {
    fn bless_after(&self, command: &[&str]) {
        self.harness(command);
        self.harness(BLESS).exits(0);
    }

    fn gated(&self, command: &[&str]) -> Outcome {
        self.harness(command.iter().chain(&["--baseline", "baseline.json"]))
    }

    fn changes(&self, effect: Effect) -> Vec<Change> {
        self.results()
            .gate
            .unwrap()
            .changes
            .into_iter()
            .filter(|change| change.effect == effect)
            .collect()
    }

    fn changed(&self, effect: Effect) -> Vec<String> {
        self.changes(effect).into_iter().map(|change| change.what).collect()
    }

    /// `swing.toml` in the planted engine, against the baseline if there is one yet.
    fn planted(&self, options: &str, version: &'static str, more: &[&str]) -> ExitCode {
        let options = format!("rapier:{options}").parse::<backend::EngineSpec>().unwrap().options;
        let mut engine = Planted::default();
        (engine.options, engine.version) = (options, Some(version));
        let (scenario, baseline) = (self.path("swing.toml"), self.path("baseline.json"));
        let gate = ["--baseline", baseline.to_str().unwrap()];
        let gate = if baseline.exists() { &gate[..] } else { &[] };
        engine.judge(self, &[&["run", scenario.to_str().unwrap()], gate, more].concat())
    }
}

#[test]
fn a_known_failure_is_green_until_a_centre_of_mass_moves() {
    let sandbox = swing(3.0, 0.001, "");
    let run = ["run", "swing.toml", "--engine", "rapier:stock"];
    sandbox.harness(run).exits(1);
    sandbox.harness(BLESS).exits(0).prints(&["1 added", "1 accepted as known failures"]);
    let blessed = sandbox.read("baseline.json");
    sandbox.gated(&run).exits(0).prints(&["known", "damping"]);

    sandbox.edit(
        PENDULUM,
        "<inertial>\n      <origin xyz=\"0 0 0.25\"",
        "<inertial>\n      <origin xyz=\"0 0 0.26\"",
    );
    sandbox.gated(&run).exits(1).prints(&[
        "link `rod` centre of mass",
        "0.25",
        "0.26",
        &format!("harness {}", BLESS.join(" ")),
    ]);
    assert_eq!(sandbox.changes(Effect::Worse)[0].line, Some(5));
    assert_eq!(sandbox.read("baseline.json"), blessed);
}

#[test]
fn a_doubled_error_is_red_though_every_check_passes() {
    let sandbox = swing(3.0, 0.001, "");
    assert_eq!(sandbox.planted("substeps=2", "1.0", &[]), ExitCode::Passed);
    sandbox.harness(BLESS).exits(0);
    assert_eq!(sandbox.planted("substeps=1", "2.0", &[]), ExitCode::Failed);
    assert!(sandbox.results().runs[0].checks.iter().all(|check| check.passed));
    let worse = sandbox.changes(Effect::Worse);
    let position = worse.iter().find(|change| change.what == "position_error").unwrap();
    assert_eq!(position.reason, "the engine went from 1.0 to 2.0");
}

#[test]
fn an_improvement_or_a_new_version_passes_and_is_mentioned() {
    let sandbox = swing(3.0, 0.001, "");
    sandbox.planted("substeps=1", "1.0", &[]);
    sandbox.harness(BLESS).exits(0);
    assert_eq!(sandbox.planted("substeps=1", "1.1", &["--strict"]), ExitCode::Passed);
    assert_eq!(sandbox.changed(Effect::Note), ["engine version"]);
    assert_eq!(sandbox.planted("substeps=2", "1.0", &[]), ExitCode::Passed);
    assert!(sandbox.changed(Effect::Better).contains(&"position_error".into()));
    assert_eq!(sandbox.planted("substeps=2", "1.0", &["--strict"]), ExitCode::Failed);
}

#[test]
fn a_new_failure_and_a_new_finding_on_a_known_failure_are_red() {
    let sandbox = swing(3.0, 0.001, "");
    sandbox.planted("substeps=1", "1.0", &[]);
    sandbox.harness(BLESS).exits(0);
    assert_eq!(sandbox.planted("stock,fix=sleep", "1.0", &[]), ExitCode::Failed);
    assert!(sandbox.changed(Effect::Worse).contains(&"verdict".into()));
    sandbox.harness(BLESS).exits(0).prints(&["1 updated"]);
    assert_eq!(sandbox.planted("stock", "1.0", &[]), ExitCode::Failed);
    assert!(sandbox.changes(Effect::Worse).iter().any(|change| change.new.starts_with("sleep")));
}

#[test]
fn a_known_cause_in_another_place_is_red_only_if_the_motion_has_changed() {
    let sandbox = swing(1.0, 0.001, "");
    assert_eq!(sandbox.planted("stock", "1", &[]), ExitCode::Failed);
    sandbox.harness(BLESS).exits(0);
    sandbox.edit("baseline.json", r#""joint": "pivot""#, r#""joint": "elsewhere""#);
    assert_eq!(sandbox.planted("stock", "1", &[]), ExitCode::Passed);
    assert!(sandbox.changed(Effect::Note).contains(&"finding".into()));
    assert_eq!(sandbox.planted("stock,fix=timestep", "1", &[]), ExitCode::Failed);
    assert!(sandbox.changed(Effect::Worse).contains(&"finding".into()));
}

#[test]
fn a_run_that_was_never_blessed_counts_as_it_stands() {
    let sandbox = swing(1.0, 0.001, "");
    sandbox.bless_after(&["run", "swing.toml"]);
    sandbox.gated(&["run", "swing.toml", "--engine", "rapier:substeps=2"]).exits(0);
    sandbox.gated(&["run", "swing.toml", "--engine", "rapier:stock"]).exits(1);
}

#[test]
fn comments_formatting_visuals_and_order_change_nothing() {
    let sandbox = with_arm();
    let check = ["check", ARM, "--strict"];
    sandbox.bless_after(&check[..2]);
    let blessed = sandbox.read("baseline.json");
    let text = sandbox.read(ARM);
    let (rest, slide) = text.split_at(text.find("  <joint name=\"slide\"").unwrap());
    let first =
        format!("{}<joint name=\"shoulder\"", slide.replace("</robot>", "<!-- moved up -->"));
    sandbox.write(
        ARM,
        rest.replace("<joint name=\"shoulder\"", &first).replace('\n', "\r\n") + "</robot>",
    );
    sandbox.edit(ARM, r#"<mass value="1.2"/>"#, "<mass value='12e-1' />");
    let visual =
        r#"<link name="tool"><visual><geometry><sphere radius="0.1"/></geometry></visual></link>"#;
    sandbox.edit(ARM, r#"<link name="tool"/>"#, visual);
    sandbox.gated(&check).exits(0);
    sandbox.harness(BLESS).exits(0).prints(&["2 unchanged"]);
    assert_eq!(sandbox.read("baseline.json"), blessed);
}

#[test]
fn a_last_bit_does_not_trip_it_in_a_chaotic_scenario() {
    let sandbox = Sandbox::new();
    let last_angle = |shoulder| {
        sandbox.write("derived.toml", chaos(shoulder, ""));
        sandbox.write("asked.toml", chaos(shoulder, "[tolerance]\nposition = 0.01"));
        let csv = sandbox.harness(["simulate", "derived.toml"]).exits(0).stdout;
        column(&csv, "shoulder.position").pop().unwrap()
    };
    let before = last_angle(0.1);
    sandbox.bless_after(&["run", "."]);
    let after = last_angle(0.1_f64.next_up());
    assert!((before - after).abs() > 0.01, "the motion is not chaotic: {before} and {after}");
    sandbox.gated(&["run", ".", "--strict"]).exits(0);
}

#[test]
fn threads_never_change_a_result() {
    let sandbox = with_arm();
    sandbox.copy(&[PENDULUM, "urdf/cart_pole.urdf"]);
    let results = |jobs| {
        sandbox.harness(["check", "urdf", "--jobs", jobs]).exits(1);
        sandbox.read("reports/results.json")
    };
    assert_eq!(results("1"), results("5"));
}

#[test]
fn a_run_vanishes_only_from_what_was_selected() {
    let sandbox = with_arm();
    sandbox.copy(&[PENDULUM]);
    let folder = ["check", "urdf", "--engine", "rapier"];
    sandbox.bless_after(&folder);
    sandbox.bless_after(&["run", "cart_pole"]);
    sandbox.gated(&["check", PENDULUM, "--engine", "rapier"]).exits(0);
    sandbox.harness(BLESS).exits(0).prints(&["1 unchanged, 0 removed"]);

    std::fs::remove_file(sandbox.path(PENDULUM)).unwrap();
    sandbox.gated(&["check", "urdf", "--engine", "rapier:substeps=2"]).exits(0);
    std::fs::rename(sandbox.path("urdf"), sandbox.path("robots")).unwrap();
    sandbox
        .gated(&["check", "robots", "--engine", "rapier"])
        .exits(1)
        .prints(&["pendulum", "vanished"]);
    sandbox.harness(BLESS).exits(0).prints(&["1 removed"]);
    sandbox.gated(&["check", "robots", "--engine", "rapier"]).exits(0);
    assert!(sandbox.read("baseline.json").contains("cart_pole"));
}

#[test]
fn blessing_one_engine_on_new_inputs_leaves_the_other_red() {
    let sandbox = swing(1.0, 0.001, "");
    let in_engine = |engine| ["run", "swing.toml", "--engine", engine];
    sandbox.bless_after(&in_engine("rapier"));
    sandbox.bless_after(&in_engine("rapier:substeps=2"));
    sandbox.edit("swing.toml", "120", "121");
    sandbox.bless_after(&in_engine("rapier"));
    sandbox.gated(&in_engine("rapier")).exits(0);
    sandbox
        .gated(&in_engine("rapier:substeps=2"))
        .exits(1)
        .prints(&["joint `pivot` initial position"]);
}

#[test]
fn an_error_is_never_blessed_and_costs_no_entry() {
    let sandbox = swing(1.0, 0.001, "");
    sandbox.bless_after(&["run", "."]);
    let blessed = sandbox.read("baseline.json");
    sandbox.write(PENDULUM, "torn");
    sandbox.gated(&["run", "."]).exits(2);
    sandbox.harness(BLESS).exits(3).complains(&["not everything is blessed"]);
    assert_eq!(sandbox.read("baseline.json"), blessed);
}

#[test]
fn a_baseline_that_cannot_be_read_is_refused_and_left_alone() {
    let sandbox = swing(1.0, 0.001, "");
    let run = ["run", "swing.toml"];
    sandbox.gated(&run).exits(2).complains(&["baseline.json", "harness bless"]);
    sandbox.harness(run).exits(0);
    for (text, complaint) in [
        ("{\"format\": 2, \"other\": 1}", "format 2"),
        ("{\"format\": 5}", "format 5, and this version of the harness reads up to format 4"),
        ("{\n<<<<<<< ours\n", "baseline.json:2: a merge conflict"),
        ("{\"format\": 1,\n\"scenarios\": [", "baseline.json:2: this is not a baseline"),
        (&sandbox.read("reports/results.json"), "this is not a baseline"),
    ] {
        sandbox.write("baseline.json", text);
        sandbox.harness(BLESS).exits(2).complains(&[complaint]);
        sandbox.gated(&run).exits(2).complains(&[complaint]);
        sandbox.harness(run).exits(0);
        assert_eq!(sandbox.read("baseline.json"), text);
    }
}

#[test]
fn killing_bless_leaves_the_old_baseline_or_the_new_one() {
    let sandbox = swing(1.0, 0.001, "");
    sandbox.harness(["run", "swing.toml"]).exits(0);
    // The repository's baseline is large enough for its writing to take a while.
    let old = std::fs::read_to_string(repository("tests/baseline.json")).unwrap();
    sandbox.write("baseline.json", &old);
    let started = Instant::now();
    sandbox.harness(BLESS).exits(0);
    let (whole, new) = (started.elapsed(), sandbox.read("baseline.json"));
    assert_ne!(old, new);
    for share in 0..60 {
        sandbox.write("baseline.json", &old);
        let mut bless = sandbox.command().args(BLESS).stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep((whole * share / 50).min(Duration::from_millis(200)));
        bless.kill().unwrap();
        bless.wait().unwrap();
        let left = sandbox.read("baseline.json");
        assert!(left == old || left == new, "torn after {share}/50 of the time");
    }
    sandbox.write("baseline.json", &old);
    sandbox.harness(BLESS).exits(0);
    assert_eq!(sandbox.names_in("."), ["baseline.json", "reports", "swing.toml", "urdf"]);
}

#[test]
fn files_of_the_first_format_open_whole() {
    let file = |name: &str| repository(&format!("tests/data/format-1/{name}"));
    let baseline = Baseline::read(&file("baseline.json")).unwrap();
    assert_eq!(baseline.to_json(), std::fs::read_to_string(file("baseline.json")).unwrap());
    let results = results::Results::read(&file("results.json")).unwrap();
    let stored: serde_json::Value =
        serde_json::from_slice(&std::fs::read(file("results.json")).unwrap()).unwrap();
    assert_eq!(serde_json::to_value(&results).unwrap(), stored);
    let config = file("harness.toml");
    Sandbox::new().harness(["--config", config.to_str().unwrap(), "--out", "reports"]).exits(0);
}
