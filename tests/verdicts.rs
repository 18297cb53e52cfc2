//! Verdicts that real engines once got wrong, for an unfair motion or a difference that does not matter.

use std::path::Path;

use harness::results::Run;

use crate::support::{Outcome, Sandbox, causes, public_robots, repository};

const MENDED_PYBULLET: &str = "pybullet:stock,fix=damping,fix=inertia";

/// Runs a command on a file without a network, as Gazebo needs.
fn offline(sandbox: &Sandbox, command: &str, file: &Path, options: &[&str]) -> Outcome {
    sandbox.offline(&[&[command, file.to_str().unwrap()], options].concat())
}

#[track_caller]
fn check(file: &Path, options: &[&str], code: i32) -> Run {
    let sandbox = Sandbox::new();
    offline(&sandbox, "check", file, options).exits(code);
    sandbox.results().runs.remove(0)
}

fn case(name: &str) -> std::path::PathBuf {
    repository(&format!("tests/data/cases/{name}.urdf"))
}

#[test]
fn every_format_says_how_much_was_compared() {
    let sandbox = Sandbox::new();
    let compared = "3.104 of 10 s + 6.896 restarted";
    sandbox.harness(["run", "pendulum_over_the_top"]).exits(0).prints(&[compared]);
    for file in ["summary.md", "index.html", "junit.xml"] {
        assert!(sandbox.read(&format!("reports/{file}")).contains(compared), "{file}");
    }
}

#[test]
#[ignore = "needs MuJoCo (`harness engines install mujoco`), unshare and ip"]
fn a_chain_of_40_links_passes_on_a_sane_motion() {
    let run = check(&case("chain40"), &["-e", "rapier", "-e", "mujoco"], 0);
    assert!(run.metrics["position_error"] < 0.05, "{:?}", run.metrics);
}

#[test]
#[ignore = "needs PyBullet and Gazebo (`harness engines install`), unshare and ip"]
fn a_blow_up_into_a_speed_cap_is_the_steps_fault() {
    for (name, timestep, engine, finer) in [
        ("stiff_damping", "0.001", "gazebo:physics=bullet-featherstone", "0.0002"),
        ("damped_light_link", "0.004", MENDED_PYBULLET, "0.0002"),
    ] {
        let run = check(&case(name), &["--timestep", timestep, "-e", engine], 1);
        assert_eq!(causes(&run), ["timestep"], "{name}");
        let evidence = format!("{finer} s the whole motion passes");
        assert!(run.findings[0].message.contains(&evidence), "{:?}", run.findings);
    }
}

#[test]
#[ignore = "needs Gazebo (`harness engines install gazebo`), unshare and ip"]
fn a_weld_that_an_importer_rounds_passes_with_a_note() {
    offline(&Sandbox::new(), "check", &case("weld_pitch_1_5708"), &["-e", "gazebo:stock"])
        .exits(0)
        .prints(&["notes on gazebo:stock"]);
}

#[test]
#[ignore = "needs Gazebo (`harness engines install gazebo`), unshare and ip"]
fn gazebo_may_obey_the_effort_and_the_speed_that_a_file_declares() {
    let sandbox = Sandbox::new();
    sandbox.write("arm.urdf", std::fs::read(case("weld_pitch_1_5708")).unwrap());
    sandbox.edit("arm.urdf", r#"effort="200" velocity="50""#, r#"effort="4" velocity="3""#);
    let setting = "duration = 0.5\ntimestep = 0.001\ngravity = [0, 0, 0]";
    let robot = "[robot]\nurdf = 'arm.urdf'\njoints.slew.effort = 6";
    sandbox.write("push.toml", format!("{setting}\n{robot}"));
    offline(&sandbox, "run", Path::new("push.toml"), &["-e", "gazebo:stock"]).exits(0).prints(&[
        "declared effort of 4 N·m",
        "declared speed of 3 rad/s",
        " of 0.5 s",
    ]);
}

#[test]
#[ignore = "needs HARNESS_ROBOTS, MuJoCo, PyBullet, Drake, Gazebo, unshare and ip"]
fn public_robots_with_slow_or_light_joints_pass() {
    let public = |name: &str| public_robots().join(format!("../public/{name}.urdf"));
    let kinova = check(&public("kinova"), &["--floating-base", "-e", "rapier"], 0);
    assert!(kinova.metrics["base_position_error"] < 0.01, "{:?}", kinova.metrics);
    check(&public("g1_29dof_with_hand"), &["-e", "mujoco", "-e", "pybullet", "-e", "drake"], 0);
    check(&public_robots().join("so101.urdf"), &["-e", "gazebo:stock"], 0);
}
