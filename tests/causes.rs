//! The right causes in real engines, where many things differ at once.

use std::path::Path;

use approx::assert_relative_eq;
use harness::results::{Finding, Run};

use crate::diagnosis::{distinct_causes, finding};
use crate::support::{Sandbox, public_robots, repository};

/// The failed run of `check` on a robot.
#[track_caller]
fn check(sandbox: &Sandbox, robot: &Path, engine: &str, more: &[&str]) -> Run {
    sandbox
        .harness(["check", robot.to_str().unwrap(), "--engine", engine].iter().chain(more))
        .exits(1);
    sandbox.results().runs.remove(0)
}

#[track_caller]
fn check_case(case: &str, engine: &str) -> Run {
    check(&Sandbox::new(), &repository(&format!("tests/data/cases/{case}.urdf")), engine, &[])
}

/// A URDF as the truth, and MuJoCo stepping an MJCF file as the engine.
fn check_against_mjcf(urdf: &Path, mjcf: &Path, more: &[&str]) -> Run {
    let sandbox = Sandbox::new();
    // Fails if MuJoCo is missing, so that nothing is installed below.
    sandbox.harness(["engines", "verify", "mujoco"]).exits(0);
    let python = process_backend::install("mujoco", &mut |_| ()).unwrap();
    let adapter = repository("tests/data/cases/mjcf_adapter.py");
    sandbox.write(
        "harness.toml",
        format!("[adapters.mjcf]\ncommand = [{python:?}, \"-B\", {adapter:?}]\n"),
    );
    check(&sandbox, urdf, &format!("mjcf:stock,file={}", mjcf.display()), more)
}

#[track_caller]
fn assert_observed(run: &Run, values: &[(&str, f64)]) {
    for &(cause, value) in values {
        assert_relative_eq!(finding(run, cause).observed.unwrap(), value, max_relative = 1e-4);
    }
}

#[test]
#[ignore = "needs MuJoCo (`harness engines install mujoco`)"]
fn a_servos_gearbox_is_named_beside_a_link_that_it_dwarfs() {
    let [urdf, mjcf] =
        ["urdf", "xml"].map(|it| repository(&format!("tests/data/cases/servo_finger.{it}")));
    let run = check_against_mjcf(&urdf, &mjcf, &[]);
    assert_eq!(distinct_causes(&run), ["armature", "damping", "friction"]);
    assert_observed(&run, &[("armature", 0.028), ("damping", 0.6), ("friction", 0.052)]);
}

#[test]
#[ignore = "needs HARNESS_ROBOTS and MuJoCo (`harness engines install mujoco`)"]
fn the_mjcf_of_public_robots_is_explained_against_their_urdf() {
    let public = public_robots().join("../public");
    let check = |urdf, mjcf, more| check_against_mjcf(&public.join(urdf), &public.join(mjcf), more);
    let go2 = check("go2_vendor.urdf", "go2.xml", &["--floating-base"][..]);
    assert_eq!(distinct_causes(&go2), ["armature", "damping", "friction", "inertia"]);
    assert_observed(&go2, &[("armature", 0.01), ("damping", 2.0), ("friction", 0.2)]);
    assert!(finding(&go2, "inertia").message.contains("a mass of 15.2 kg, not 16.1"));

    let h1 = check("h1.urdf", "h1.xml", &[]);
    assert_eq!(
        (distinct_causes(&h1), h1.findings.len()),
        (vec!["armature", "damping", "inertia"], 3)
    );
    assert_observed(&h1, &[("armature", 0.1), ("damping", 1.0)]);

    let iiwa = check("iiwa14.urdf", "iiwa14.xml", &[]);
    assert_eq!(distinct_causes(&iiwa), ["damping", "inertia"]);
    assert!(
        finding(&iiwa, "inertia")
            .message
            .contains("`iiwa_link_6` has its principal moments on the wrong axes")
    );
}

#[test]
#[ignore = "needs PyBullet (`harness engines install pybullet`)"]
fn axes_that_are_not_normalised_are_all_that_is_named() {
    let run = check_case("short_axis", "pybullet:stock,fix=damping,fix=inertia");
    let [Finding { message, observed, .. }] = &run.findings[..] else {
        panic!("{:#?}", run.findings)
    };
    assert_eq!((distinct_causes(&run), *observed), (vec!["kinematics"], Some(0.01)));
    assert!(message.contains("joints `slew` and `luff` is not normalised"), "{message}");
}

#[test]
#[ignore = "needs Gazebo (`harness engines install gazebo`), unshare and ip"]
fn what_gazebo_takes_from_its_own_elements_is_named_with_the_line() {
    let sandbox = Sandbox::new();
    let only_finding = |robot: &str, element: &str| {
        sandbox.offline(&["check", robot, "--engine", "gazebo:stock"]).exits(1);
        let [finding] = sandbox.results().runs.remove(0).findings.try_into().unwrap();
        let line =
            sandbox.read(robot).lines().nth(finding.line.unwrap() as usize - 1).map(String::from);
        assert!(line.unwrap().contains(element), "{finding:#?}");
        format!("{}: {}", finding.cause, finding.message)
    };
    let [spring, weightless] =
        ["spring", "gravity_off"].map(|it| format!("tests/data/cases/gazebo_{it}.urdf"));
    sandbox.copy(&[&spring, &weightless]);
    let said = only_finding(&spring, "<springStiffness>");
    assert!(
        said.starts_with("spring: joint `luff` has 6 N·m/rad")
            && said.contains("at rest at 0.3 rad"),
        "{said}"
    );
    assert!(
        only_finding(&weightless, "<turnGravityOff>")
            .starts_with("gravity: gravity is off for links `boom` and `stick`")
    );
    sandbox.edit(
        &weightless,
        r#"<gazebo reference="boom"><turnGravityOff>true</turnGravityOff></gazebo>"#,
        "",
    );
    assert!(
        only_finding(&weightless, "<turnGravityOff>")
            .starts_with("gravity: gravity is off for link `stick`")
    );
}

#[test]
fn a_servo_beside_a_coupling_passes_in_single_precision_on_any_seed() {
    let robot = repository("urdf/gripper.urdf");
    for seed in ["1", "2", "4"] {
        let options = [
            "--enforce",
            "mimic",
            "--servo",
            "0.2,0.004",
            "-e",
            "rapier:precision=f32",
            "--seed",
            seed,
        ];
        Sandbox::new()
            .harness(["check", robot.to_str().unwrap()].into_iter().chain(options))
            .exits(0);
    }
}

#[test]
#[ignore = "needs HARNESS_ROBOTS and PyBullet (`harness engines install pybullet`)"]
fn findings_quote_the_files_of_public_robots() {
    let robot = public_robots().join("ur5.urdf");
    let run = check(&Sandbox::new(), &robot, "pybullet:stock", &[]);
    let file = model::RobotFile::read(&robot).unwrap().mechanism;
    let of_tensors = run
        .findings
        .iter()
        .filter(|it| it.quantity.as_ref().is_some_and(|it| it.contains("(kg·m²)")));
    let mut quoted = 0;
    for finding in of_tensors.filter(|finding| !finding.message.starts_with("several")) {
        let link =
            file.parts().links().iter().find(|link| Some(&link.name) == finding.link.as_ref());
        assert!(
            link.unwrap().inertial.unwrap().tensor.iter().any(|it| Some(*it) == finding.declared),
            "{finding:#?}"
        );
        quoted += 1;
    }
    assert!(quoted > 0 && !distinct_causes(&run).contains(&"unexplained"), "{:#?}", run.findings);
}

#[test]
#[ignore = "needs HARNESS_ROBOTS, a folder of public URDF files"]
fn sleep_does_not_hide_damping_in_public_robots() {
    let run =
        check(&Sandbox::new(), &public_robots().join("../public/human.urdf"), "rapier:stock", &[]);
    assert!(
        ["damping", "sleep"].iter().all(|cause| distinct_causes(&run).contains(cause)),
        "{:#?}",
        run.findings
    );
}

#[test]
fn a_slice_of_the_campaign_of_many_faults_meets_its_target() {
    let robot = repository("urdf/skewed_arm.urdf");
    let campaign = |engine| {
        Sandbox::new().harness([
            "campaign",
            "--many",
            robot.to_str().unwrap(),
            "--runs",
            "4",
            "--misses",
            "--engine",
            engine,
        ])
    };
    campaign("rapier").exits(0).prints(&["4 runs", "100.0%", "target met"]);
}

#[test]
#[ignore = "needs HARNESS_ROBOTS and MuJoCo (`harness engines install mujoco`)"]
fn the_campaign_of_many_faults_meets_its_target_on_public_robots() {
    let robots = ["go2", "panda", "so101", "solo12"]
        .map(|name| public_robots().join(format!("{name}.urdf")));
    let options = ["campaign", "--many", "--runs", "8", "--misses", "-e", "rapier", "-e", "mujoco"];
    Sandbox::new()
        .harness(options.into_iter().chain(robots.iter().map(|it| it.to_str().unwrap())))
        .exits(0);
}

/// Of all public robots, only these two fail in a matched engine, for their stiff damping.
#[test]
#[ignore = "needs HARNESS_ROBOTS and every engine (`harness engines install NAME`), unshare and ip"]
fn stiff_public_robots_fail_only_for_each_engines_documented_limit() {
    let robots = ["allegro.urdf", "../public/xarm7.urdf"].map(|name| public_robots().join(name));
    let mut arguments = vec!["check", "--floating-base", "--seed", "3"];
    arguments.extend(robots.iter().map(|robot| robot.to_str().unwrap()));
    arguments.extend(
        ["rapier", "pybullet", "gazebo", "mujoco", "drake"].iter().flat_map(|it| ["-e", it]),
    );
    let sandbox = Sandbox::new();
    sandbox.offline(&arguments).exits(1);
    for run in sandbox.results().runs {
        let expected: &[&str] = match (run.engine.as_str(), run.scenario.as_str()) {
            ("rapier", _) | ("drake", "allegro") => &[],
            ("drake", _) => &["friction"],
            _ => &["timestep"],
        };
        assert_eq!(distinct_causes(&run), expected, "{} in {}", run.scenario, run.engine);
    }
}
