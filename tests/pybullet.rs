//! The real PyBullet.

use std::collections::BTreeSet;

use approx::assert_abs_diff_eq;
use harness::results::Verdict;

use crate::support::{Outcome, Sandbox, causes, column, public_robots, repository};

/// What any matched engine that steps by semi-implicit Euler owes.
pub(crate) fn passes_the_suite_on_the_recurrence(engine: &str) {
    let sandbox = Sandbox::new();
    sandbox.harness(["engines", "verify", engine]).exits(0);
    sandbox.harness(["run", "--engine", engine]).exits(0);
    let metrics = sandbox.run("pendulum_swing", engine).metrics;
    assert_abs_diff_eq!(metrics["position_error"], 2.744e-3, epsilon = 5e-7);
    assert!(metrics["recurrence_distance"] < 1e-11, "{metrics:?}");
}

/// One robot has a joint that moves no mass, and one is too stiff for the step.
pub(crate) fn simulates_each_public_robot(engine: &str) {
    let sandbox = Sandbox::new();
    sandbox.harness(["check", public_robots().to_str().unwrap(), "--engine", engine]).exits(2);
    for run in sandbox.results().runs {
        match run.scenario.as_str() {
            "tutorial_06_flexible" => assert!(run.error.unwrap().bad_input),
            "allegro" => {
                // Reproducibility holds even after a run that diverged.
                let passed = |name| run.checks.iter().any(|c| c.name == name && c.passed);
                assert!(passed("model") && passed("reproducibility"), "{:?}", run.checks);
                assert_eq!(run.verdict, Verdict::Fail);
            }
            name => assert_eq!(run.verdict, Verdict::Pass, "{name}"),
        }
    }
}

/// Writes `chain.urdf`, of rods on crossed hinges, and `chain.toml`, which spins the first.
pub(crate) fn write_chain(sandbox: &Sandbox, rods: usize, speed: f64) {
    let rod = |index: usize| {
        let (parent, axis) = (index - 1, ["0 1 0", "1 0 0"][index % 2]);
        format!(
            r#"<link name="rod{index}"><inertial><mass value="2"/>
              <inertia ixx="0.5" iyy="0.5" izz="0.5" ixy="0" ixz="0" iyz="0"/></inertial></link>
            <joint name="hinge{index}" type="revolute"><origin xyz="0 0 -0.1"/><axis xyz="{axis}"/>
              <parent link="rod{parent}"/><child link="rod{index}"/>
              <limit lower="-0.01" upper="0.01" effort="1" velocity="1"/></joint>"#
        )
    };
    let rods: String = (1..=rods).map(rod).collect();
    sandbox
        .write("chain.urdf", format!(r#"<robot name="chain"><link name="rod0"/>{rods}</robot>"#));
    let robot = format!("[robot]\nurdf = 'chain.urdf'\njoints.hinge1.velocity = {speed:?}");
    sandbox.write("chain.toml", format!("duration = 0.02\ntimestep = 0.001\n{robot}"));
}

/// The speed of the chain's first hinge at the end.
pub(crate) fn final_speed(sandbox: &Sandbox, engine: &str) -> f64 {
    let csv = sandbox.harness(["simulate", "chain.toml", "--engine", engine]).exits(0).stdout;
    column(&csv, "hinge1.velocity").pop().unwrap()
}

/// An absent mesh is left out with a note, and one that is found gives a bare link its inertia.
pub(crate) fn stock_copes_with_meshes(engine: &str) {
    let sandbox = Sandbox::new();
    write_chain(&sandbox, 1, 0.0);
    let cover = r#"<link name="cover"><collision><geometry><mesh filename="my meshes/cover.obj"/>
        </geometry></collision></link>
        <joint name="weld" type="fixed"><parent link="rod1"/><child link="cover"/></joint></robot>"#;
    sandbox.edit("chain.urdf", "</robot>", cover);
    sandbox.edit("chain.toml", "velocity = 0.0", "effort = 1.0");
    sandbox.harness(["run", "chain.toml", "--engine", engine]);
    let notes = sandbox.run("chain", engine).notes.concat();
    assert!(notes.contains("not found was left out (my meshes/cover.obj)"), "{notes}");
    let without = final_speed(&sandbox, engine);
    let tetrahedron = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";
    sandbox.write("my meshes/cover.obj", tetrahedron);
    assert!((final_speed(&sandbox, engine) / without - 1.0).abs() > 0.1);
}

/// A file of `tests/data/drives`.
pub(crate) fn drives(file: &str) -> String {
    repository("tests/data/drives").join(file).to_str().unwrap().into()
}

/// Runs the script that shows, with none of our code, what the engine's page says of it.
pub(crate) fn has_the_documented_facts(engine: &str) {
    let sandbox = Sandbox::new();
    write_chain(&sandbox, 1, 0.0);
    final_speed(&sandbox, engine); // Fails if it is missing, so nothing is installed below.
    let mut facts = sandbox.program(process_backend::install(engine, &mut |_| ()).unwrap());
    facts.arg("-B").arg(repository(&format!("tests/data/engines/{engine}_facts.py")));
    Outcome::from(facts.output().unwrap()).exits(0);
}

#[test]
#[ignore = "needs PyBullet (`harness engines install pybullet`)"]
fn matched_passes_the_suite() {
    passes_the_suite_on_the_recurrence("pybullet");
}

#[test]
#[ignore = "needs HARNESS_ROBOTS and PyBullet (`harness engines install pybullet`)"]
fn matched_simulates_the_public_robots() {
    simulates_each_public_robot("pybullet");
}

#[test]
#[ignore = "needs PyBullet (`harness engines install pybullet`)"]
fn stock_is_a_radian_off_the_pendulum() {
    let sandbox = Sandbox::new();
    for (engine, error) in [
        ("pybullet:stock", 1.020),
        ("pybullet:stock,fix=inertia", 1.121),
        ("pybullet:stock,fix=damping", 0.164),
    ] {
        sandbox.harness(["run", "pendulum_swing", "--engine", engine]).exits(1);
        let metrics = sandbox.run("pendulum_swing", engine).metrics;
        assert_abs_diff_eq!(metrics["position_error"], error, epsilon = 1e-3);
    }
}

#[test]
#[ignore = "needs PyBullet (`harness engines install pybullet`)"]
fn each_remedy_removes_its_own_finding_and_no_other() {
    let sandbox = Sandbox::new();
    let all = BTreeSet::from(["damping", "friction", "inertia"]);
    for fixes in
        [&[][..], &["damping"], &["friction"], &["inertia"], &["damping", "friction", "inertia"]]
    {
        let options: String = fixes.iter().flat_map(|cause| [",fix=", cause]).collect();
        let engine = format!("pybullet:stock{options}");
        let left = &all - &fixes.iter().copied().collect();
        let outcome = sandbox.harness(["run", "pendulum_dry_friction", "--engine", &engine]);
        outcome.exits(i32::from(!left.is_empty()));
        let found = BTreeSet::from_iter(causes(&sandbox.run("pendulum_dry_friction", &engine)));
        assert_eq!(found, left, "{engine}");
    }
    let matched = sandbox.harness(["run", "--engine", "pybullet:fix=damping"]);
    matched.exits(2).complains(&["`fix` goes with `stock`"]);
}

#[test]
#[ignore = "needs PyBullet (`harness engines install pybullet`)"]
fn stock_caps_speed_and_takes_an_axis_as_written() {
    let sandbox = Sandbox::new();
    let stock = "pybullet:stock,fix=damping,fix=inertia";
    write_chain(&sandbox, 1, 150.0);
    assert_eq!(final_speed(&sandbox, stock), 100.0);
    assert_eq!(final_speed(&sandbox, &format!("{stock},fix=speed-cap")), 150.0);

    sandbox.edit("chain.toml", "velocity = 150.0", "effort = 1.0");
    sandbox.edit("chain.urdf", r#"xyz="1 0 0""#, r#"xyz="2 0 0""#);
    assert_abs_diff_eq!(final_speed(&sandbox, stock), 0.01, epsilon = 1e-12);
    let mended = final_speed(&sandbox, &format!("{stock},fix=kinematics"));
    assert_abs_diff_eq!(mended, 0.04, epsilon = 1e-12);
}

#[test]
#[ignore = "needs PyBullet (`harness engines install pybullet`)"]
fn stock_says_what_it_did_about_meshes() {
    stock_copes_with_meshes("pybullet:stock");
}

#[test]
#[ignore = "needs PyBullet (`harness engines install pybullet`)"]
fn a_robot_past_its_buffers_is_unsupported() {
    let sandbox = Sandbox::new();
    write_chain(&sandbox, 121, 1.0);
    let speeds = ["pybullet", "rapier"].map(|engine| final_speed(&sandbox, engine));
    assert_abs_diff_eq!(speeds[0], speeds[1], epsilon = 1e-3);
    write_chain(&sandbox, 122, 1.0);
    let refused = sandbox.harness(["simulate", "chain.toml", "--engine", "pybullet"]);
    refused.exits(3).complains(&["121 moving joints"]);
}

#[test]
#[ignore = "needs PyBullet (`harness engines install pybullet`)"]
fn drives_behave_as_its_page_says() {
    has_the_documented_facts("pybullet");
}

#[test]
#[ignore = "needs PyBullet (`harness engines install pybullet`)"]
fn matched_passes_the_drives_without_the_rotors_and_springs_that_it_lacks() {
    let sandbox = Sandbox::new();
    sandbox.harness(["run", &drives("gripper_mimic.toml"), "-e", "pybullet"]).exits(0);
    for scenario in ["arm_servo.toml", "arm_servo_sampled.toml", "pendulum_servo.toml"] {
        for engine in ["pybullet", "pybullet:stock"] {
            let refused = sandbox.harness(["run", &drives(scenario), "-e", engine]);
            refused.exits(3).prints(&["unsupported", "--without armature"]);
        }
        let without = ["run", &drives(scenario), "-e", "pybullet", "--without", "armature,springs"];
        sandbox.harness(without).exits(0);
    }
}

#[test]
#[ignore = "needs PyBullet (`harness engines install pybullet`)"]
fn a_limit_clamps_a_servo_with_its_effort_and_nothing_else() {
    let sandbox = Sandbox::new();
    write_chain(&sandbox, 1, 0.0);
    let drive = "effort = 5.0\njoints.hinge1.effort_limit = 2.0";
    sandbox.edit("chain.toml", "velocity = 0.0", drive);
    let refused = sandbox.harness(["simulate", "chain.toml", "-e", "pybullet"]);
    refused.exits(3).complains(&["only a servo's effort", "--without effort-limits"]);
    for gain in ["kp", "kd"] {
        write_chain(&sandbox, 1, 0.0);
        sandbox.edit(
            "chain.toml",
            "velocity = 0.0",
            &format!("{gain} = 1.0\njoints.hinge1.{drive}"),
        );
        assert_abs_diff_eq!(final_speed(&sandbox, "pybullet"), 0.02 * 2.0 / 0.5, epsilon = 1e-12);
    }
}

#[test]
#[ignore = "needs PyBullet (`harness engines install pybullet`)"]
fn stock_ignores_mimic_until_it_is_given_a_gear() {
    let (sandbox, gripper) = (Sandbox::new(), drives("gripper.urdf"));
    let check = |engine| sandbox.harness(["check", &gripper, "--enforce", "mimic", "-e", engine]);
    check("pybullet:stock").exits(1);
    let findings = sandbox.run("gripper", "pybullet:stock").findings;
    let coupling = findings.iter().find(|finding| finding.cause.name() == "coupling");
    assert_eq!(coupling.and_then(|it| it.joint.as_deref()), Some("oppose"), "{findings:?}");
    check("pybullet:stock,fix=damping,fix=inertia,fix=coupling").exits(0);
}

#[test]
#[ignore = "needs PyBullet (`harness engines install pybullet`)"]
fn stock_position_control_is_no_pd_servo() {
    let (sandbox, gripper) = (Sandbox::new(), drives("gripper_mimic.toml"));
    let engine = "pybullet:stock,fix=damping,fix=inertia,fix=coupling";
    sandbox.harness(["run", &gripper, "-e", engine]).exits(1).prints(&["PD_CONTROL"]);
    assert_eq!(causes(&sandbox.run("gripper_mimic", engine)), ["servo"]);
    sandbox.harness(["run", &gripper, "-e", &format!("{engine},fix=servo")]).exits(0);
}

/// Each step rounds a base's orientation anew, even a fixed one's, and no reset undoes that.
#[test]
#[ignore = "needs HARNESS_ROBOTS and PyBullet (`harness engines install pybullet`)"]
fn a_reset_leaves_nothing_in_the_turned_base_of_one_of_the_public_robots() {
    let romeo = public_robots().join("../public/romeo_small.urdf");
    Sandbox::new().harness(["check", romeo.to_str().unwrap(), "--engine", "pybullet"]).exits(0);
}
