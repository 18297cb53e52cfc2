//! What real engines honour of a robot's file. The judge's own tests plant each outcome.

use results::record::Results;

use crate::support::{Sandbox, causes};

const GRIPPER: &str = "tests/data/drives/gripper.urdf";

/// For each engine, its effort limits, speed limits, position limits and mimic.
fn honours(engines: &[&str]) -> Vec<String> {
    let sandbox = Sandbox::new();
    sandbox.copy(&[GRIPPER]);
    // At 100 rad/s, the limit would be that of some engines' own cap.
    sandbox.edit(GRIPPER, r#"velocity="100""#, r#"velocity="20""#);
    let options = engines.iter().flat_map(|engine| ["-e", engine]);
    sandbox.harness(["check", GRIPPER].into_iter().chain(options)).prints(&["engine honours"]);
    let runs = Results::read(&sandbox.path("reports/results.json")).unwrap().runs;
    let statuses = runs.iter().map(|run| run.honours.values().map(|it| it.status.to_string()));
    statuses.map(|statuses| statuses.collect::<Vec<_>>().join(", ")).collect()
}

#[test]
fn rapiers_importer_keeps_only_the_stops() {
    assert_eq!(
        honours(&["rapier", "rapier:stock"]),
        ["enforced, not available, enforced, enforced", "ignored, ignored, enforced, ignored"]
    );
}

#[test]
#[ignore = "needs MuJoCo and PyBullet"]
fn importers_differ_in_what_they_honour() {
    assert_eq!(
        honours(&["mujoco:stock", "pybullet:stock"]),
        ["enforced, ignored, enforced, enforced", "ignored, ignored, enforced, ignored"]
    );
}

#[test]
fn a_limit_decides_a_verdict_only_if_it_is_enforced() {
    let sandbox = Sandbox::new();
    sandbox.copy(&[GRIPPER]);
    let check =
        |engine, more: &[&str]| sandbox.harness([&["check", GRIPPER, "-e", engine], more].concat());
    check("rapier", &[]).exits(0);
    check("rapier", &["--enforce", "position-limits"]).exits(0);
    check("rapier", &["--enforce", "speed-limits"]).exits(3).prints(&["--without speed-limits"]);

    check("rapier:stock", &[]);
    assert!(!causes(&sandbox.run("gripper", "rapier:stock")).contains(&"speed-cap"));
    check("rapier:stock", &["--enforce", "speed-limits"]).exits(1);
    let findings = sandbox.run("gripper", "rapier:stock").findings;
    let finding = findings.iter().find(|it| it.cause.name() == "speed-cap").unwrap();
    assert_eq!((finding.joint.as_deref(), finding.line), (Some("grip"), Some(31)));
}

#[test]
fn the_gate_is_red_once_a_limit_is_no_longer_enforced() {
    let sandbox = Sandbox::new();
    sandbox.copy(&[GRIPPER]);
    let gate = ["check", GRIPPER, "-e", "rapier:stock", "--baseline", "baseline.json", "--strict"];
    sandbox.harness(&gate[..4]).exits(1);
    sandbox.harness(["bless", "reports/results.json", "--baseline", "baseline.json"]).exits(0);
    sandbox.harness(gate).exits(0);
    sandbox.edit("baseline.json", r#""mimic": "ignored""#, r#""mimic": "enforced""#);
    sandbox.harness(&gate[..6]).exits(1).prints(&["mimic: enforced → ignored"]);
}
