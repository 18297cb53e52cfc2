//! The real MuJoCo.

use approx::assert_abs_diff_eq;

use crate::pybullet::{
    drives, final_speed, has_the_documented_facts, passes_the_suite_on_the_recurrence,
    simulates_each_public_robot, stock_copes_with_meshes, write_chain,
};
use crate::support::{Sandbox, causes};

#[test]
#[ignore = "needs MuJoCo (`harness engines install mujoco`)"]
fn matched_passes_the_suite() {
    passes_the_suite_on_the_recurrence("mujoco");
}

#[test]
#[ignore = "needs HARNESS_ROBOTS and MuJoCo (`harness engines install mujoco`)"]
fn matched_simulates_the_public_robots() {
    simulates_each_public_robot("mujoco");
}

#[test]
#[ignore = "needs MuJoCo (`harness engines install mujoco`)"]
fn stock_and_every_integrator_keep_the_conventions() {
    let integrators = ["rk4", "implicit", "implicitfast", "discrete"];
    let specs = integrators.map(|name| format!("mujoco:integrator={name}"));
    for spec in specs.iter().map(String::as_str).chain(["mujoco:stock"]) {
        Sandbox::new().harness(["engines", "verify", spec]).exits(0);
    }
}

#[test]
#[ignore = "needs MuJoCo (`harness engines install mujoco`)"]
fn rk4_is_of_fourth_order() {
    let (sandbox, engine) = (Sandbox::new(), "mujoco:integrator=rk4");
    sandbox.harness(["run", "pendulum_swing", "arm_floating", "--engine", engine]).exits(0);
    let metrics = sandbox.run("pendulum_swing", engine).metrics;
    assert_abs_diff_eq!(metrics["position_error"], 2.45e-10, epsilon = 1e-11);
    assert_abs_diff_eq!(metrics["order"], 4.0, epsilon = 0.2);
}

#[test]
#[ignore = "needs MuJoCo (`harness engines install mujoco`)"]
fn stock_friction_creeps_until_it_is_hardened() {
    let sandbox = Sandbox::new();
    let run = |engine| sandbox.harness(["run", "pendulum_dry_friction", "--engine", engine]);
    run("mujoco:stock").exits(1);
    let stock = sandbox.run("pendulum_dry_friction", "mujoco:stock");
    assert_abs_diff_eq!(stock.metrics["position_error"], 1.49e-2, epsilon = 1e-4);
    assert_eq!(causes(&stock), ["friction"]);
    run("mujoco:stock,fix=inertia").exits(1);
    run("mujoco:stock,fix=friction").exits(0);
}

/// Three welded rods on one hinge, of which the first two have no mass.
#[test]
#[ignore = "needs MuJoCo (`harness engines install mujoco`)"]
fn stock_fusing_mistreats_links_that_have_inertia_but_no_mass() {
    let sandbox = Sandbox::new();
    write_chain(&sandbox, 3, 0.0);
    sandbox.edit("chain.toml", "velocity = 0.0", "effort = 1.0");
    for weld in ["hinge2", "hinge3"] {
        sandbox.edit(
            "chain.urdf",
            &format!(r#"{weld}" type="revolute"#),
            &format!(r#"{weld}" type="fixed"#),
        );
    }
    for rod in ["rod1", "rod2"] {
        let mass = |kg| format!(r#"{rod}"><inertial><mass value="{kg}""#);
        sandbox.edit("chain.urdf", &mass(2), &mass(0));
    }
    let exact = 0.02 / (1.5 + 2.0 * 0.2 * 0.2);
    let engines = ["mujoco", "mujoco:stock,fix=inertia", "mujoco:stock"];
    let errors = engines.map(|engine| (final_speed(&sandbox, engine) / exact - 1.0).abs());
    assert!(errors[0] < 0.01 && errors[1] < 0.01 && errors[2] > 0.2, "{errors:?}");
}

#[test]
#[ignore = "needs MuJoCo (`harness engines install mujoco`)"]
fn only_the_importer_refuses_an_impossible_inertia() {
    let sandbox = Sandbox::new();
    write_chain(&sandbox, 2, 1.0);
    sandbox.edit("chain.urdf", r#"izz="0.5""#, r#"izz="1.5""#);
    sandbox.harness(["run", "chain.toml", "--engine", "mujoco"]).exits(0);
    let stock = sandbox.harness(["run", "chain.toml", "--engine", "mujoco:stock"]);
    stock.exits(3).prints(&["unsupported", "A + B >= C"]);
}

#[test]
#[ignore = "needs MuJoCo (`harness engines install mujoco`)"]
fn stock_says_what_it_did_about_meshes() {
    stock_copes_with_meshes("mujoco:stock");
}

/// Friction opposes the velocity that explicit damping would give, which here has the other sign.
#[test]
#[ignore = "needs MuJoCo (`harness engines install mujoco`)"]
fn friction_pushes_the_wrong_way_under_stiff_damping() {
    let sandbox = Sandbox::new();
    write_chain(&sandbox, 1, 1.0);
    sandbox.edit("chain.urdf", "<limit", r#"<dynamics damping="1e4" friction="100"/><limit"#);
    sandbox.edit("chain.toml", "duration = 0.02", "duration = 0.001");
    let pushed_along = (0.5 + 1e-3 * 100.0) / (0.5 + 1e-3 * 1e4);
    assert_abs_diff_eq!(final_speed(&sandbox, "mujoco"), pushed_along, epsilon = 1e-12);
}

#[test]
#[ignore = "needs MuJoCo (`harness engines install mujoco`)"]
fn drives_behave_as_its_page_says() {
    has_the_documented_facts("mujoco");
}

#[test]
#[ignore = "needs MuJoCo (`harness engines install mujoco`)"]
fn matched_passes_every_drive() {
    let sandbox = Sandbox::new();
    for scenario in
        ["arm_servo", "arm_servo_sampled", "gripper_mimic", "pendulum_servo", "pendulum_spring"]
    {
        sandbox.harness(["run", &drives(&format!("{scenario}.toml")), "-e", "mujoco"]).exits(0);
    }
}

#[test]
#[ignore = "needs MuJoCo (`harness engines install mujoco`)"]
fn stock_mimic_gives_way_until_it_is_hardened() {
    let (sandbox, gripper) = (Sandbox::new(), drives("gripper_mimic.toml"));
    sandbox.harness(["run", &gripper, "-e", "mujoco:stock"]).exits(1);
    assert_eq!(causes(&sandbox.run("gripper_mimic", "mujoco:stock")), ["coupling"]);
    sandbox.harness(["run", &gripper, "-e", "mujoco:stock,fix=coupling"]).exits(0);
}

#[test]
#[ignore = "needs MuJoCo (`harness engines install mujoco`)"]
fn a_limit_on_one_joint_leaves_those_of_the_file_off_under_stock() {
    let sandbox = Sandbox::new();
    sandbox.write("gripper.urdf", std::fs::read(drives("gripper.urdf")).unwrap());
    let joints = "joints.wrist.effort_limit = 1.0\njoints.grip.effort = 6.0";
    let robot = format!("[robot]\nurdf = 'gripper.urdf'\n{joints}");
    sandbox.write("s.toml", format!("duration = 1e-4\ntimestep = 1e-6\n{robot}"));
    sandbox.harness(["run", "s.toml", "-e", "mujoco:stock"]).exits(0);
}

/// The file allows 1 N·m, and the servo asks for about 5.
#[test]
#[ignore = "needs MuJoCo (`harness engines install mujoco`)"]
fn stock_clamps_a_servo_to_the_limit_of_the_file_only_if_that_is_enforced() {
    let sandbox = Sandbox::new();
    write_chain(&sandbox, 1, 0.0);
    sandbox.edit("chain.toml", "velocity = 0.0", "kp = 0.005\njoints.hinge1.target = 1000.0");
    assert_abs_diff_eq!(final_speed(&sandbox, "mujoco:stock"), 0.02 * 5.0 / 0.5, epsilon = 1e-6);
    sandbox.edit("chain.toml", "[robot]", "[robot]\nenforce = ['effort-limits']");
    assert_abs_diff_eq!(final_speed(&sandbox, "mujoco:stock"), 0.02 * 1.0 / 0.5, epsilon = 1e-12);
}

#[test]
#[ignore = "needs MuJoCo (`harness engines install mujoco`)"]
fn long_chains_get_a_verdict_up_to_the_depth_that_it_reads() {
    let sandbox = Sandbox::new();
    for joints in [100, 300] {
        write_chain(&sandbox, joints, 0.0);
        sandbox.harness(["check", "chain.urdf", "--engine", "mujoco"]).exits(0);
    }
    write_chain(&sandbox, 495, 0.0);
    assert_abs_diff_eq!(final_speed(&sandbox, "mujoco"), 0.0, epsilon = 1e-6);
    write_chain(&sandbox, 496, 0.0);
    let refused = sandbox.harness(["simulate", "chain.toml", "--engine", "mujoco"]);
    refused.exits(3).complains(&["no chain of more than 495 joints"]);
}
