//! `--enforce`, `--servo` and `--without`, and the refusal of bad rotors, servos and mimic joints.

use harness::Harness;
use results::{ExitCode, Verdict};

use crate::planted::Planted;
use crate::run::swing;
use crate::support::{Sandbox, column, repository};

const GRIPPER: &str = "gripper.urdf";
const MIMIC: &str = r#"<mimic joint="grip" multiplier="-1.5" offset="0.2"/>"#;
const MIMIC_NOTE: &str = "the robot has mimic joints (`oppose`)";

fn with_gripper() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(GRIPPER, std::fs::read(repository("tests/data/drives/gripper.urdf")).unwrap());
    sandbox
}

/// Runs a command in an engine that is written against the first release, and so lists no feature.
fn featureless(sandbox: &Sandbox, arguments: &[&str]) -> ExitCode {
    Planted::default().judge(sandbox, arguments)
}

/// How far the thumb strays from the finger's gearing in the reference's `driven` motion.
fn slip(sandbox: &Sandbox) -> f64 {
    let table =
        sandbox.read(&format!("reports/{}", sandbox.results().scenarios[0].motions[0].table));
    let pairs = column(&table, "grip.position").into_iter().zip(column(&table, "oppose.position"));
    pairs.map(|(grip, oppose)| (oppose + 1.5 * grip - 0.2).abs()).fold(0.0, f64::max)
}

#[test]
fn mimic_joints_are_mentioned_once_until_they_are_enforced() {
    let sandbox = with_gripper();
    let told =
        sandbox.harness(["check", GRIPPER]).complains(&["gripper.urdf:46", "--enforce mimic"]);
    assert_eq!(told.stderr.matches(MIMIC_NOTE).count(), 1, "{}", told.stderr);
    assert!(slip(&sandbox) > 0.01);
    sandbox.harness(["lint", GRIPPER, "--strict"]).exits(1).complains(&[MIMIC_NOTE]);
    sandbox.harness(["lint", GRIPPER, "--strict", "--enforce", "mimic"]).exits(0);

    let told = sandbox.harness(["check", GRIPPER, "--enforce", "mimic", "-e", "rapier"]);
    assert!(!told.stderr.contains(MIMIC_NOTE) && slip(&sandbox) < 1e-9);
}

#[test]
fn a_project_enforces_and_the_command_line_overrides_it() {
    let sandbox = with_gripper();
    sandbox.write("harness.toml", "robots = ['gripper.urdf']\n[check]\nenforce = ['mimic']");
    sandbox.harness([""; 0]);
    assert!(slip(&sandbox) < 1e-9);
    sandbox.harness(["--without", "mimic"]).exits(0).complains(&["gripper: left out", "mimic"]);
    assert!(slip(&sandbox) > 0.01);
    sandbox.harness(["check", "--enforce", "armature", "-e", "rapier"]).exits(0);
    assert!(slip(&sandbox) > 0.01);
}

#[test]
fn the_command_and_the_saved_scenarios_repeat_a_check_with_servos() {
    let sandbox = with_gripper();
    let options = "--without springs --enforce mimic,effort-limits,speed-limits --servo 0.2,0.01";
    let command = format!("harness check {GRIPPER} --engine rapier {options}");
    sandbox.harness(command.split(' ').skip(1));
    assert_eq!(sandbox.run("gripper", "rapier").command, command);
    let record = sandbox.results().scenarios.remove(0);
    let gain = |joint: &str| record.inputs.get(&format!("joint `{joint}` kp")).cloned();
    assert_eq!(["wrist", "grip", "oppose"].map(gain), [Some(vec![0.2]), Some(vec![0.2]), None]);
    assert!(record.motions.iter().any(|motion| motion.name == "servo"));
    for motion in &record.motions {
        let file = format!("reports/{}", motion.scenario_file.as_ref().unwrap());
        let again = sandbox.harness(["simulate", &file, "-e", "reference"]).exits(0).stdout;
        let first = sandbox.read(&format!("reports/{}", motion.table));
        for joint in ["wrist.position", "oppose.position"] {
            let [first, again] = [&first, &again].map(|table| column(table, joint));
            approx::assert_abs_diff_eq!(first[..], again[..], epsilon = 1e-9);
        }
    }
}

#[test]
fn what_is_left_out_is_said_and_is_gone_from_both_sides() {
    let sandbox = swing(1.0, 0.001, "armature = 0.1\nstiffness = 2");
    let without = ["swing.toml", "--without", "armature,springs,mimic"];
    let said = ["left out of both the reference and the engine: armature,springs\n"];
    for engine in ["reference", "rapier"] {
        let plain = swing(1.0, 0.001, "").harness(["simulate", "swing.toml", "-e", engine]);
        let bare = sandbox.harness(["simulate", "-e", engine].iter().chain(&without));
        assert!(bare.exits(0).complains(&said).stdout == plain.stdout);
    }
    for command in ["converge", "run"] {
        sandbox.harness([command].iter().chain(&without)).exits(0).complains(&said);
    }
    assert!(sandbox.read("reports/index.html").contains(said[0].trim()));
    assert!(sandbox.run("swing", "rapier").command.ends_with("--without armature,springs,mimic"));
}

#[test]
fn the_gate_tells_a_run_without_a_feature_from_the_whole_one() {
    let sandbox = with_gripper();
    let whole = ["check", GRIPPER, "-e", "rapier", "--enforce", "speed-limits"];
    sandbox.harness(whole);
    sandbox.harness(["bless", "--baseline", "baseline.json"]).exits(0);
    let gated = |more: &[&str]| {
        sandbox.harness(whole.iter().chain(&["--baseline", "baseline.json"]).chain(more))
    };
    gated(&["--without", "springs"]).exits(0);
    gated(&["--without", "speed-limits"]).exits(1).prints(&["--without speed-limits"]);
}

#[test]
fn without_is_the_way_on_for_an_engine_that_lacks_a_feature() {
    let sandbox = swing(1.0, 0.001, "armature = 0.1");
    let file = sandbox.path("swing.toml");
    let run = ["run", file.to_str().unwrap(), "--without", "armature"];
    assert_eq!(featureless(&sandbox, &run[..2]), ExitCode::Incomplete);
    let refusal = sandbox.run("swing", "planted").error.unwrap().problem;
    assert!(refusal.message.contains("--without armature"));
    assert_eq!(featureless(&sandbox, &run), ExitCode::Passed);
}

#[test]
fn the_whole_suite_skips_what_an_engine_lacks_unless_it_is_named_or_blessed() {
    let sandbox = Sandbox::new();
    assert_eq!(featureless(&sandbox, &["run"]), ExitCode::Passed);
    let results = sandbox.results();
    let names = results.selection.scenarios.iter().map(|item| item.name.as_str());
    let skipped: Vec<_> =
        names.filter(|name| results.runs.iter().all(|run| run.scenario != *name)).collect();
    assert_eq!(skipped, ["gripper_mimic", "pendulum_servo", "pendulum_spring"]);

    assert_eq!(featureless(&sandbox, &["run", "pendulum_spring"]), ExitCode::Incomplete);
    sandbox.harness(["bless", "--baseline", "baseline.json"]).exits(0);
    sandbox.edit("baseline.json", "\"unsupported\"", "\"pass\"");
    let baseline = sandbox.path("baseline.json");
    let gated = ["run", "--baseline", baseline.to_str().unwrap()];
    assert_eq!(featureless(&sandbox, &gated), ExitCode::Incomplete);
    assert_eq!(sandbox.run("pendulum_spring", "planted").verdict, Verdict::Unsupported);
}

#[test]
fn a_projects_own_scenario_keeps_its_name_as_the_suite_grows() {
    let sandbox = swing(0.5, 0.001, "");
    sandbox.write("pendulum_servo.toml", sandbox.read("swing.toml"));
    sandbox.write("harness.toml", "built_in = true\nscenarios = ['pendulum_servo.toml']");
    sandbox.harness(["--shard", "20/20"]).exits(0).complains(&["in place of the built-in"]);
    assert_eq!(
        sandbox.results().scenarios.pop().unwrap().file.as_deref(),
        Some("pendulum_servo.toml")
    );
}

#[test]
fn a_new_project_passes_on_a_robot_with_mimic_joints() {
    let sandbox = with_gripper();
    sandbox.write("torn.urdf", sandbox.read(GRIPPER).replace("joint=\"grip\"", "joint=\"none\""));
    sandbox.harness(["init"]).exits(0).complains(&["left out", "torn.urdf:46"]);
    sandbox.harness([""; 0]).exits(0);
    assert!(slip(&sandbox) < 1e-9);
}

#[test]
fn a_new_project_does_not_enforce_what_its_engine_lacks() {
    let sandbox = with_gripper();
    let (folder, project) = (sandbox.path(""), sandbox.path("harness.toml"));
    let harness = Harness::new().with_backend(Planted::default());
    let init = ["init", folder.to_str().unwrap(), "--engine", "planted"];
    assert_eq!(harness.run(init), ExitCode::Passed);
    assert!(sandbox.read("harness.toml").contains("# enforce = [\"mimic\"]"));
    // This runs in the test's own process, and in CI a project without its baseline is refused.
    let run = ["--config", project.to_str().unwrap(), "--no-baseline"];
    assert_eq!(featureless(&sandbox, &run), ExitCode::Passed);
}

#[test]
fn a_bad_rotor_gain_or_period_is_refused_with_its_line_and_the_fix() {
    for key in ["armature", "stiffness", "kp", "kd", "effort_limit"] {
        let sandbox = swing(1.0, 0.001, &format!("{key} = -0.1"));
        for command in ["run", "simulate", "converge"] {
            sandbox.harness([command, "swing.toml"]).exits(2).complains(&[
                "swing.toml:7",
                key,
                "fix: ",
            ]);
        }
    }
    let sandbox = swing(1.0, 0.001, "kp = 1");
    sandbox.edit("swing.toml", "[robot]\n", "[robot]\ncontrol_period = 0.0025\n");
    let told = ["swing.toml:4", "no whole number of steps", "fix: ", "0.002 or 0.003"];
    sandbox.harness(["run", "swing.toml"]).exits(2).complains(&told);
}

#[test]
fn a_bad_mimic_is_refused_with_its_line_and_the_fix() {
    let cycle = r#"<dynamics damping="0.002"/><mimic joint="oppose"/>"#;
    for (old, new, why, fix) in [
        (MIMIC, r#"<mimic joint="grib"/>"#, "no such joint", "fix: did you mean `grip`?"),
        (MIMIC, r#"<mimic joint="oppose"/>"#, "cycle", "fix: let one joint"),
        (r#"<dynamics damping="0.002"/>"#, cycle, "cycle", "fix: let one joint"),
    ] {
        let sandbox = with_gripper();
        sandbox.edit(GRIPPER, old, new);
        let check = ["check", GRIPPER, "-e", "rapier", "--enforce", "mimic"];
        sandbox.harness(check).exits(2).complains(&["gripper.urdf:46", why, fix]);
        sandbox.harness(&check[..4]).exits(0);
    }
}

#[test]
fn a_followers_start_must_agree_with_its_leaders() {
    let sandbox = with_gripper();
    let simulate = |oppose: f64| {
        let robot = "[robot]\nurdf = 'gripper.urdf'\nenforce = ['mimic']";
        let joints = format!("joints.grip.position = 1\njoints.oppose.position = {oppose}");
        sandbox.write("s.toml", format!("duration = 0.1\ntimestep = 0.01\n{robot}\n{joints}"));
        sandbox.harness(["simulate", "s.toml", "-e", "reference"])
    };
    simulate(-1.3).exits(0);
    simulate(0.5).exits(2).complains(&["s.toml:7", "contradicts joint `grip`", "-1.3", "fix: "]);
}

#[test]
fn a_bad_option_is_refused_with_the_fix() {
    let sandbox = with_gripper();
    for (option, value, fix) in [
        ("--enforce", "mimik", "did you mean `mimic`?"),
        ("--enforce", "mimic,servos", "--servo KP,KD"),
        ("--without", "rubber", "choose from: armature"),
        ("--servo", "-1,2", "negative"),
        ("--servo", "1,nan", "KP,KD"),
        ("--servo", "60", "KP,KD"),
        ("--servo", "0,0", "above zero"),
    ] {
        sandbox.harness(["check", GRIPPER, option, value]).exits(2).complains(&[option, fix]);
    }
    sandbox.write("harness.toml", "[check]\nenforce = [\n'mimic',\n'servos']");
    sandbox.harness(["check", GRIPPER]).exits(2).complains(&["harness.toml:4", "--servo KP,KD"]);
}
