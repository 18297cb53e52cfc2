//! The real Newton.

use crate::physx::{own_file, passes_on_public_robots};
use crate::support::{Sandbox, causes};

#[test]
#[ignore = "needs Newton (`harness engines install newton`), unshare and ip"]
fn featherstone_has_all_but_friction() {
    let sandbox = Sandbox::new();
    let verified = sandbox.offline(&["engines", "verify", "newton"]).exits(3);
    verified.prints(&["keeps 18 of 19", "could not try: friction"]);
    let slice = ["pendulum_near_upright", "pendulum_spring", "gripper_mimic", "boat_reach"];
    sandbox.offline(&[&["run", "-e", "newton"][..], &slice].concat()).exits(0);
    sandbox.offline(&["run", "pendulum_dry_friction", "-e", "newton:stock"]).exits(1);
    assert_eq!(causes(&sandbox.run("pendulum_dry_friction", "newton:stock")), ["friction"]);
}

#[test]
#[ignore = "needs Newton (`harness engines install newton`), unshare and ip"]
fn its_mujoco_solvers_have_friction() {
    let sandbox = Sandbox::new();
    sandbox.offline(&["engines", "verify", "newton:solver=mujoco"]).exits(0);
    sandbox
        .offline(&["run", "arm_dry_friction", "pendulum_servo", "-e", "newton:solver=mujoco-c"])
        .exits(0);
}

#[test]
#[ignore = "needs Newton (`harness engines install newton`), unshare and ip"]
fn xpbd_is_laid_to_its_solver_and_to_nothing_else() {
    let (sandbox, engine) = (Sandbox::new(), "newton:stock,solver=xpbd");
    let files = ["pendulum", "skewed_arm"].map(|name| own_file(&format!("urdf/{name}.urdf")));
    sandbox.offline(&["check", &files[0], &files[1], "-e", engine]).exits(1);
    for run in sandbox.results().runs {
        assert_eq!(causes(&run), ["solver"], "{}", run.scenario);
    }
}

#[test]
#[ignore = "needs Newton (`harness engines install newton`), unshare and ip"]
fn an_mjcf_joint_counts_from_its_ref() {
    let (sandbox, engine) = (Sandbox::new(), "newton:stock,solver=mujoco-c");
    let arm = own_file("tests/data/formats/arm.xml");
    sandbox.offline(&["check", &arm, "--without", "effort-limits", "-e", engine]).exits(1);
    assert_eq!(causes(&sandbox.run("arm", engine)), ["kinematics"]);
    sandbox.write("arm.xml", std::fs::read_to_string(arm).unwrap().replace(r#"ref="20""#, ""));
    for engine in [engine, "newton:solver=mujoco-c", "newton:stock"] {
        sandbox.offline(&["check", "arm.xml", "--without", "effort-limits", "-e", engine]).exits(0);
    }
}

#[test]
#[ignore = "needs HARNESS_ROBOTS, Newton (`harness engines install newton`), unshare and ip"]
fn matched_passes_on_public_robots() {
    passes_on_public_robots("newton");
}

#[test]
#[ignore = "needs Newton (`harness engines install newton`), unshare and ip"]
fn the_bare_engine_does_what_its_page_and_its_advice_say() {
    for script in ["facts", "advice_test"] {
        Sandbox::new().offline_script("newton", script);
    }
}
