//! The real Gazebo. Whatever imports it runs in a network namespace that has only loopback.

use approx::assert_relative_eq;
use harness::results::Verdict;

use crate::drake::{GRAVITY_OFF, ODD_ROBOT, SPRING, drives, hinge, not_passed, pair};
use crate::support::{Outcome, Sandbox, causes, column, public_robots, repository};

const BULLET: &str = "gazebo:physics=bullet-featherstone";

fn final_velocity(sandbox: &Sandbox, engine: &str) -> f64 {
    let outcome = sandbox.offline(&["simulate", "hinge.toml", "--engine", engine]).exits(0);
    *column(&outcome.stdout, "pivot.velocity").last().unwrap()
}

#[test]
#[ignore = "needs Gazebo (`harness engines install gazebo`), unshare and ip"]
fn passes_the_suite_but_for_what_it_lacks() {
    let sandbox = Sandbox::new();
    let by_name = Sandbox::new();
    by_name.offline(&["run", "pendulum_servo", "--engine", "gazebo"]).exits(3);
    assert_eq!(by_name.run("pendulum_servo", "gazebo").verdict, Verdict::Unsupported);

    let lacking = ["gripper_mimic", "pendulum_servo", "pendulum_spring"];
    sandbox.offline(&["run", "--engine", "gazebo"]).exits(0).complains(&lacking);

    let swing = sandbox.run("pendulum_swing", "gazebo");
    assert_relative_eq!(swing.metrics["position_error"], 2.744e-3, max_relative = 2e-4);
    assert_eq!(swing.scheme.as_deref(), Some("semi-implicit Euler"));
    assert!(swing.metrics["recurrence_distance"] < 1e-11);
}

#[test]
#[ignore = "needs HARNESS_ROBOTS, Gazebo (`harness engines install gazebo`), unshare and ip"]
fn passes_the_public_robots_but_for_the_one_with_stiff_damping() {
    let sandbox = Sandbox::new();
    sandbox.offline(&["check", public_robots().to_str().unwrap(), "--engine", "gazebo"]).exits(2);
    assert_eq!(not_passed(&sandbox), ["allegro", "tutorial_06_flexible"]);
    let allegro = sandbox.run("allegro", "gazebo");
    assert!(allegro.checks.iter().any(|check| check.name == "model" && check.passed));
    assert!(causes(&allegro).contains(&"timestep") && !causes(&allegro).contains(&"unexplained"));
}

#[test]
#[ignore = "needs Gazebo (`harness engines install gazebo`), unshare and ip"]
fn under_stiff_damping_darts_friction_holds_a_joint_that_should_slide() {
    let sandbox = Sandbox::new();
    hinge(&sandbox, "effort = 50.0\nfriction = 3.0\ndamping = 1e6");
    assert_relative_eq!(final_velocity(&sandbox, "reference"), 4.7e-5, max_relative = 1e-6);
    assert!(final_velocity(&sandbox, "gazebo") < 1e-12);
}

#[test]
#[ignore = "needs Gazebo (`harness engines install gazebo`), unshare and ip"]
fn keeps_the_conventions() {
    let sandbox = Sandbox::new();
    for engine in ["gazebo", "gazebo:stock"] {
        sandbox.offline(&["engines", "verify", engine]).exits(0);
    }
    let bullet = sandbox.offline(&["engines", "verify", BULLET]).exits(3);
    assert!(!bullet.prints(&["no friction"]).stdout.contains("broken"));
}

#[test]
#[ignore = "needs Gazebo (`harness engines install gazebo`), unshare and ip"]
fn behaves_as_the_adapter_expects_and_leaves_home_alone() {
    let sandbox = Sandbox::new();
    hinge(&sandbox, "");
    final_velocity(&sandbox, "gazebo"); // Fails if it is missing, so nothing is installed below.
    let python = process_backend::install("gazebo", &mut |_| ()).unwrap();
    let home = tempfile::tempdir().unwrap();
    let mut facts = sandbox.isolated(python);
    facts.arg("-B").arg(repository("tests/data/engines/gazebo_facts.py"));
    facts.env("PYTHONPATH", repository("crates/process_backend/adapters"));
    facts.env("HOME", home.path()).env("TMPDIR", sandbox.path(""));
    Outcome::from(facts.output().unwrap()).exits(0);
    assert_eq!(home.path().read_dir().unwrap().count(), 0);
}

#[test]
#[ignore = "needs Gazebo (`harness engines install gazebo`), unshare and ip"]
fn stock_clamps_to_the_limits_until_they_are_fixed() {
    let sandbox = Sandbox::new();
    hinge(&sandbox, "effort = 50.0");
    for (engine, velocity) in [
        ("gazebo:stock,fix=speed-cap", 1.0),
        ("gazebo:stock,fix=effort", 2.0),
        ("gazebo:stock,fix=effort,fix=speed-cap", 5.0),
    ] {
        assert_relative_eq!(final_velocity(&sandbox, engine), velocity, max_relative = 1e-8);
    }
    let arguments = ["run", "hinge.toml", "--engine", "gazebo:stock,fix=speed-cap"];
    sandbox.offline(&arguments).exits(0);
    let run = sandbox.run("hinge", arguments[3]);
    assert!(run.notes.iter().any(|note| note.contains("declared effort")), "{:?}", run.notes);
    assert!(run.notes.iter().any(|note| note.contains("absent.obj")), "{:?}", run.notes);
}

#[test]
#[ignore = "needs Gazebo (`harness engines install gazebo`), unshare and ip"]
fn matched_takes_the_inertias_that_stock_refuses() {
    let sandbox = Sandbox::new();
    sandbox.write("odd.urdf", ODD_ROBOT);
    sandbox.write("massless.urdf", ODD_ROBOT.replace(r#"izz="0.05""#, r#"izz="0.03""#));
    sandbox.offline(&["check", "odd.urdf", "--engine", "gazebo"]).exits(0);
    sandbox
        .offline(&["check", "massless.urdf", "--engine", "gazebo:stock"])
        .exits(3)
        .prints(&["drops a link without mass", "gimbal"]);
    sandbox.offline(&["check", "odd.urdf", "--engine", BULLET]).exits(3).prints(&["no real body"]);

    hinge(&sandbox, "");
    sandbox.edit("hinge.urdf", r#"izz="1""#, r#"izz="3""#);
    sandbox
        .offline(&["simulate", "hinge.toml", "--engine", "gazebo:stock"])
        .exits(3)
        .complains(&["wheel has invalid inertia"]);
}

#[test]
#[ignore = "needs Gazebo (`harness engines install gazebo`), unshare and ip"]
fn a_step_that_gazebo_would_change_is_unsupported() {
    let sandbox = Sandbox::new();
    for (timestep, reason) in [("0.0020000005", "whole nanoseconds"), ("0.0010005", "within 1 µs")]
    {
        hinge(&sandbox, "");
        sandbox.edit("hinge.toml", "timestep = 0.001", &format!("timestep = {timestep}"));
        sandbox.edit("hinge.toml", "duration = 0.1", &format!("duration = {timestep}"));
        sandbox.offline(&["run", "hinge.toml", "--engine", "gazebo"]).exits(3).prints(&[reason]);
        assert_eq!(sandbox.run("hinge", "gazebo").verdict, Verdict::Unsupported);
    }
}

#[test]
#[ignore = "needs Gazebo (`harness engines install gazebo`), unshare and ip"]
fn darts_friction_creeps_and_bullet_has_none_but_caps_speeds() {
    let sandbox = Sandbox::new();
    hinge(&sandbox, "effort = 2.0\nfriction = 3.0");
    assert_relative_eq!(final_velocity(&sandbox, "gazebo"), 1e-9 * 2e-3, max_relative = 1e-3);
    let stock = format!("{BULLET},stock");
    sandbox
        .offline(&["simulate", "hinge.toml", "--engine", &stock])
        .exits(3)
        .complains(&["did not build joint `pivot`"]);
    let base = r#"<link name="base"><inertial><mass value="1"/>
      <inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial></link>"#;
    sandbox.edit("hinge.urdf", r#"<link name="world"/>"#, base);
    sandbox.edit("hinge.urdf", "world", "base");
    assert_relative_eq!(final_velocity(&sandbox, &stock), 0.2, max_relative = 1e-5);
    sandbox
        .offline(&["simulate", "hinge.toml", "--engine", BULLET])
        .exits(3)
        .complains(&["no friction"]);

    hinge(&sandbox, "velocity = 500.0");
    assert_eq!(final_velocity(&sandbox, BULLET), 100.0);
}

fn lead_velocity(sandbox: &Sandbox, engine: &str) -> f64 {
    let outcome = sandbox.offline(&["simulate", "pair.toml", "--engine", engine]).exits(0);
    *column(&outcome.stdout, "lead.velocity").last().unwrap()
}

#[test]
#[ignore = "needs Gazebo (`harness engines install gazebo`), unshare and ip"]
fn drives_behave_as_its_page_says() {
    let sandbox = Sandbox::new();
    hinge(&sandbox, "");
    final_velocity(&sandbox, "gazebo"); // Fails if it is missing, so nothing is installed below.
    let mut script = sandbox.isolated(process_backend::install("gazebo", &mut |_| ()).unwrap());
    script.arg("-B").arg(repository("tests/data/engines/gazebo_drives.py"));
    Outcome::from(script.env("HOME", sandbox.path("")).output().unwrap()).exits(0);
}

#[test]
#[ignore = "needs Gazebo (`harness engines install gazebo`), unshare and ip"]
fn lacks_rotors_and_servos_but_runs_sampled_ones() {
    let sandbox = Sandbox::new();
    let [continuous, sampled] = drives(&sandbox, ["arm_servo", "arm_servo_sampled"]);
    sandbox
        .offline(&["simulate", &continuous, "--engine", "gazebo"])
        .exits(3)
        .complains(&["--without armature,servos", "control_period"]);
    sandbox.edit(&sampled, "armature =", "# armature =");
    sandbox.offline(&["run", &sampled, "--engine=gazebo", "--engine=gazebo:stock"]).exits(0);
}

#[test]
#[ignore = "needs Gazebo (`harness engines install gazebo`), unshare and ip"]
fn a_files_spring_and_gravity_switch_pass_once_enforced() {
    let sandbox = Sandbox::new();
    for (extension, feature, cause) in
        [(SPRING, "springs", "spring"), (GRAVITY_OFF, "gravity-compensation", "gravity")]
    {
        let run = ["run", "pair.toml", "--engine=gazebo", "--engine=gazebo:stock"];
        let write = |enforce: &[&str]| {
            pair(&sandbox, extension, enforce, "");
            // Stock always clamps to it, which is another test's finding.
            sandbox.edit("pair.urdf", r#"effort="20""#, r#"effort="1e6""#);
        };
        write(&[]);
        sandbox.offline(&run).exits(1);
        assert_eq!(sandbox.run("pair", "gazebo").verdict, Verdict::Pass);
        assert_eq!(causes(&sandbox.run("pair", "gazebo:stock")), [cause]);
        write(&[feature]);
        sandbox.offline(&run).exits(0);
    }
}

#[test]
#[ignore = "needs Gazebo (`harness engines install gazebo`), unshare and ip"]
fn a_scenarios_spring_and_effort_limit_replace_the_files() {
    let sandbox = Sandbox::new();
    let keys = "stiffness = 30.0\nspring_position = 0.2\neffort = 15.0\neffort_limit = 3.0";
    pair(&sandbox, SPRING, &["springs"], keys);
    let exact = lead_velocity(&sandbox, "reference");
    for engine in ["gazebo", "gazebo:stock", BULLET] {
        assert_relative_eq!(lead_velocity(&sandbox, engine), exact, max_relative = 2e-3);
    }
}

#[test]
#[ignore = "needs Gazebo (`harness engines install gazebo`), unshare and ip"]
fn only_bullet_couples_a_mimic_joint_and_only_once_enforced() {
    let sandbox = Sandbox::new();
    let (stock, free, coupled) = (format!("{BULLET},stock"), -0.981, -0.981 * 3.0 / 5.0);
    pair(&sandbox, "", &[], "");
    assert_relative_eq!(lead_velocity(&sandbox, &stock), free, max_relative = 1e-5);
    pair(&sandbox, "", &["mimic"], "");
    for engine in [BULLET, &stock] {
        assert_relative_eq!(lead_velocity(&sandbox, engine), coupled, max_relative = 1e-5);
    }
    sandbox.offline(&["run", "pair.toml", "--engine=gazebo", "--engine=gazebo:stock"]).exits(3);
    assert_eq!(sandbox.run("pair", "gazebo").verdict, Verdict::Unsupported);
    assert_eq!(causes(&sandbox.run("pair", "gazebo:stock")), ["coupling"]);
}

#[test]
#[ignore = "needs Gazebo (`harness engines install gazebo`), unshare and ip"]
fn bullets_coupling_corrects_its_own_round_off_with_a_jolt() {
    let sandbox = Sandbox::new();
    let error = |position: f64, step: f64| {
        pair(&sandbox, "", &["mimic"], &format!("position = {position:?}"));
        sandbox.edit("pair.toml", "duration = 0.1", &format!("duration = {step}"));
        sandbox.edit("pair.toml", "timestep = 0.001", &format!("timestep = {step}"));
        (lead_velocity(&sandbox, BULLET) / step + 9.81 * 3.0 / 5.0).abs()
    };
    assert!(error(0.0, 1e-4) < 1e-5);
    assert_relative_eq!(error(0.3, 1e-3), 9e-4, max_relative = 0.05);
    assert_relative_eq!(error(0.3, 1e-4), 9e-2, max_relative = 0.05);
}
