//! `harness check` and the part of `harness lint` that needs dynamics.

use results::Verdict;

use crate::support::{Sandbox, causes, column};

const ARM: &str = "urdf/skewed_arm.urdf";

pub(crate) fn with_arm() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy(&[ARM]);
    sandbox
}

#[test]
fn both_default_engines_count() {
    let sandbox = with_arm();
    sandbox.harness(["check", ARM]).exits(1);
    assert_eq!(sandbox.run("skewed_arm", "rapier").verdict, Verdict::Pass);
    assert_eq!(sandbox.run("skewed_arm", "rapier:stock").verdict, Verdict::Fail);
}

#[test]
fn every_joint_moves_and_a_saved_motion_reruns_to_the_same_error() {
    let sandbox = with_arm();
    sandbox
        .harness(["check", ARM, "--engine", "rapier", "--floating-base", "--seed", "7"])
        .exits(0);
    let (run, record) =
        (sandbox.run("skewed_arm", "rapier"), sandbox.results().scenarios.remove(0));
    assert_eq!(
        run.command,
        format!("harness check {ARM} --engine rapier --seed 7 --floating-base")
    );
    let names: Vec<&str> = record.motions.iter().map(|motion| motion.name.as_str()).collect();
    assert_eq!(names, ["driven", "released", "drifting", "thrown"]);
    for motion in &record.motions {
        let truth = sandbox.read(&format!("reports/{}", motion.table));
        for coordinate in &motion.coordinates {
            let positions = column(&truth, &coordinate.position);
            assert!(
                positions.iter().any(|position| (position - positions[0]).abs() > 1e-6),
                "{coordinate:?}"
            );
        }
        let file = format!("reports/{}", motion.scenario_file.as_ref().unwrap());
        sandbox.harness(["run", &file, "--out", "again"]).exits(0);
        let again = sandbox.results_in("again").runs[0].metrics["position_error"];
        approx::assert_relative_eq!(
            again,
            run.metrics[&format!("{}.position_error", motion.name)],
            max_relative = 1e-6
        );
    }
}

#[test]
fn the_seed_and_the_step_change_the_motions() {
    let sandbox = with_arm();
    let error = |options: &[&str]| {
        sandbox.harness(["check", ARM, "--engine", "rapier"].iter().chain(options)).exits(0);
        sandbox.run("skewed_arm", "rapier").metrics["driven.position_error"]
    };
    let usual = error(&[]);
    assert_ne!(error(&["--seed", "1"]), usual);
    approx::assert_relative_eq!(error(&["--timestep", "0.0005"]), usual / 2.0, max_relative = 0.1);
    for step in ["0", "-0.001", "nan"] {
        sandbox
            .harness(["check", ARM, "--timestep", step])
            .exits(2)
            .complains(&["--timestep", "positive"]);
    }
}

#[test]
fn one_bad_file_in_a_folder_does_not_stop_the_rest() {
    let sandbox = with_arm();
    sandbox.write("urdf/old/torn.urdf", "<robot name='torn'>\n<link name='a'>");
    sandbox.harness(["check", "urdf", "--engine", "rapier"]).exits(2).complains(&["torn.urdf"]);
    assert_eq!(sandbox.run("old/torn", "rapier").verdict, Verdict::Error);
    assert_eq!(sandbox.run("skewed_arm", "rapier").verdict, Verdict::Pass);
}

#[test]
fn a_lone_body_is_checked_only_on_a_free_base() {
    let sandbox = Sandbox::new();
    sandbox.copy(&["urdf/box.urdf"]);
    sandbox.harness(["check", "urdf"]).exits(2).complains(&["--floating-base"]);
    sandbox.harness(["check", "urdf", "--floating-base", "--engine", "rapier"]).exits(0);
}

#[test]
fn a_singular_mass_matrix_is_refused_by_link_and_line() {
    let sandbox = with_arm();
    sandbox.edit(ARM, r#"<mass value="0.3"/>"#, r#"<mass value="0"/>"#);
    for command in ["check", "lint"] {
        sandbox.harness([command, ARM]).exits(2).complains(&[
            "skewed_arm.urdf:33",
            "link `slider`",
            "singular",
        ]);
    }
}

#[test]
fn lint_names_a_step_that_is_too_coarse() {
    let sandbox = with_arm();
    assert_eq!(sandbox.harness(["lint", ARM, "--strict"]).exits(0).stderr, "");
    sandbox.edit(
        ARM,
        r#"<axis xyz="0.8 0 0.6"/>"#,
        r#"<axis xyz="0.8 0 0.6"/><dynamics damping="3000"/>"#,
    );
    sandbox.harness(["lint", ARM]).exits(0).complains(&["too coarse", "joint `slide`"]);
    sandbox.harness(["lint", ARM, "--strict"]).exits(1);
    sandbox.harness(["lint", ARM, "--strict", "--timestep", "1e-5"]).exits(0);
}

#[test]
fn an_engine_that_only_sleeps_fails_the_drifting_motion() {
    let sandbox = Sandbox::new();
    sandbox.copy(&["urdf/pendulum.urdf"]);
    let engine = "rapier:stock,fix=damping";
    sandbox.harness(["check", "urdf", "--engine", engine]).exits(1);
    let run = sandbox.run("pendulum", engine);
    let mut failed = run.checks.iter().filter(|check| !check.passed);
    assert!(failed.all(|check| check.motion.as_deref() == Some("drifting")));
    assert_eq!(causes(&run), ["sleep"]);
    assert!(run.findings[0].message.contains("into the failed motion"));
}

fn arm_with_friction(friction: f64) -> Sandbox {
    let sandbox = with_arm();
    sandbox.edit(ARM, "<axis ", &format!("<dynamics friction=\"{friction}\"/><axis "));
    sandbox
}

#[test]
fn a_correct_engine_passes_the_drift_against_friction() {
    let sandbox = arm_with_friction(1.0);
    for seed in ["0", "2", "3"] {
        sandbox.harness(["check", ARM, "--engine", "rapier", "--seed", seed]).exits(0);
    }
}

#[test]
fn a_drift_that_no_correct_scheme_could_follow_is_left_out_and_the_report_says_so() {
    let sandbox = arm_with_friction(30.0);
    sandbox.harness(["check", ARM, "--engine", "rapier"]);
    let scenario = sandbox.results().scenarios.remove(0);
    assert!(scenario.motions.iter().all(|motion| motion.name != "drifting"));
    assert!(scenario.warnings.iter().any(|warning| warning.message.contains("no `drifting`")));
}

#[test]
fn a_robot_past_the_limit_of_moving_joints_is_refused() {
    let link = |index: usize| {
        let ends = format!("<parent link='l{index}'/><child link='l{}'/>", index + 1);
        format!(
            "<link name='l{}'/><joint name='j{index}' type='continuous'>{ends}</joint>\n",
            index + 1
        )
    };
    let sandbox = Sandbox::new();
    let links: String = (0..1001).map(link).collect();
    sandbox.write("chain.urdf", format!("<robot name='chain'><link name='l0'/>{links}</robot>"));
    sandbox
        .harness(["check", "chain.urdf"])
        .exits(2)
        .complains(&["chain.urdf:1001", "1000 joints"]);
}
