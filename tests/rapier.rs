//! Rapier under the real binary: what passes, what fails, and for which cause.

use harness::results::{Run, Verdict};

use crate::support::{Sandbox, causes, public_robots, repository};

const IMPULSE: &str = "rapier:joints=impulse";
const ALL_FIXES: &str = "rapier:stock,fix=damping,fix=sleep,fix=inertia,fix=friction,\
                         fix=kinematics,fix=speed-cap,fix=timestep";

/// Runs a command on one file of the repository, and returns its only run.
#[track_caller]
fn judge(command: &[&str], file: &str, engine: &str, code: i32) -> Run {
    let sandbox = Sandbox::new();
    sandbox
        .harness([command, &[repository(file).to_str().unwrap(), "--engine", engine]].concat())
        .exits(code);
    sandbox.results().runs.remove(0)
}

fn model_is_right(run: &Run) -> bool {
    run.checks.iter().any(|check| check.name == "model" && check.passed)
}

#[test]
fn matched_passes_the_arm_in_both_precisions_fixed_and_floating() {
    for engine in ["rapier", "rapier:precision=f32"] {
        judge(&["check"], "urdf/skewed_arm.urdf", engine, 0);
        judge(&["check", "--floating-base"], "urdf/skewed_arm.urdf", engine, 0);
    }
}

#[test]
fn stock_fails_the_arm_until_every_remedy_is_applied() {
    assert!(!model_is_right(&judge(&["check"], "urdf/skewed_arm.urdf", "rapier:stock", 1)));
    judge(&["check"], "urdf/skewed_arm.urdf", ALL_FIXES, 0);
}

#[test]
fn impulse_joints_pass_the_driven_arm() {
    judge(&["run"], "scenarios/arm_driven.toml", IMPULSE, 0);
}

#[test]
fn an_impulse_joint_has_the_right_pendulum_but_only_a_multibody_takes_it_over_the_top() {
    judge(&["run"], "scenarios/pendulum_swing.toml", IMPULSE, 0);
    let run = judge(&["run"], "scenarios/pendulum_over_the_top.toml", IMPULSE, 1);
    assert!(model_is_right(&run));
    assert_eq!(causes(&run), ["solver"]);
    assert!(run.findings[0].fix.starts_with("Use multibody joints"));
    judge(&["run"], "scenarios/pendulum_over_the_top.toml", "rapier", 0);
}

#[test]
fn impulse_joints_with_one_pass_simulate_another_arm() {
    let engine = format!("{IMPULSE},passes=1");
    assert!(!model_is_right(&judge(&["run"], "scenarios/arm_driven.toml", &engine, 1)));
}

#[test]
fn matched_passes_rotors_springs_servos_and_mimic_joints() {
    let sandbox = Sandbox::new();
    let folder = repository("tests/data/drives");
    sandbox.harness(["run", folder.to_str().unwrap(), "--engine", "rapier"]).exits(0);
    let runs = sandbox.results().runs;
    assert_eq!(runs.len(), 5);
    assert!(runs.iter().all(|run| run.verdict == Verdict::Pass && model_is_right(run)));
}

#[test]
fn stock_fails_the_gripper_for_its_servo_and_its_coupling_until_each_is_fixed() {
    let gripper = |fixes: &str, code| {
        judge(
            &["run"],
            "tests/data/drives/gripper_mimic.toml",
            &format!("{ALL_FIXES},{fixes}"),
            code,
        )
    };
    assert_eq!(causes(&gripper("fix=servo", 1)), ["coupling"]);
    assert_eq!(causes(&gripper("fix=coupling", 1)), ["servo"]);
    gripper("fix=servo,fix=coupling", 0);
}

/// Every robot passes, but those whose motion is undefined. So does the stiff Allegro hand.
fn assert_public_robots_pass(flags: &[&str], undefined: &[&str]) {
    let (sandbox, folder) = (Sandbox::new(), public_robots());
    sandbox
        .harness([&["check", folder.to_str().unwrap(), "--engine", "rapier"], flags].concat())
        .exits(2);
    let runs = sandbox.results().runs;
    assert!(runs.iter().any(|run| run.scenario == "allegro"));
    for run in &runs {
        let name = run.scenario.as_str();
        if undefined.contains(&name) {
            assert_eq!(run.verdict, Verdict::Error, "{name}");
        } else {
            assert_eq!(run.verdict, Verdict::Pass, "{name}: {:?}", run.findings);
            assert!(run.findings.is_empty(), "{name}: {:?}", run.findings);
        }
    }
}

#[test]
#[ignore = "needs HARNESS_ROBOTS, a folder of public robots"]
fn matched_passes_the_public_robots() {
    assert_public_robots_pass(&[], &["tutorial_06_flexible"]);
}

#[test]
#[ignore = "needs HARNESS_ROBOTS, a folder of public robots"]
fn matched_passes_the_public_robots_floating() {
    let massless_roots = ["tutorial_06_flexible", "bullet_cartpole", "drake_acrobot"];
    assert_public_robots_pass(&["--floating-base"], &massless_roots);
}
