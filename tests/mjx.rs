//! The real MJX.

use crate::physx::{own_file, public_urdf};
use crate::support::{Sandbox, causes};

#[test]
#[ignore = "needs MJX (`harness engines install mjx`), unshare and ip"]
fn matched_passes_a_slice_of_the_suite_in_either_precision() {
    let sandbox = Sandbox::new();
    sandbox
        .offline(&["run", "arm_dry_friction", "pendulum_servo", "boat_reach", "-e", "mjx"])
        .exits(0);
    sandbox.offline(&["run", "pendulum_near_upright", "-e", "mjx:precision=f32"]).exits(0);
}

#[test]
#[ignore = "needs MJX (`harness engines install mjx`), unshare and ip"]
fn stock_reads_mjcf_and_its_friction_creeps() {
    let sandbox = Sandbox::new();
    let arm = own_file("tests/data/formats/arm.xml");
    sandbox.offline(&["check", &arm, "-e", "mjx:stock"]).exits(0);
    sandbox.offline(&["run", "pendulum_dry_friction", "-e", "mjx:stock"]).exits(1);
    assert_eq!(causes(&sandbox.run("pendulum_dry_friction", "mjx:stock")), ["friction"]);
    sandbox.offline(&["run", "pendulum_dry_friction", "-e", "mjx:stock,fix=friction"]).exits(0);
}

#[test]
#[ignore = "needs HARNESS_ROBOTS, MJX (`harness engines install mjx`), unshare and ip"]
fn matched_passes_on_public_robots() {
    let go2 = public_urdf("go2");
    Sandbox::new().offline(&["check", &go2, "--floating-base", "-e", "mjx"]).exits(0);
}

#[test]
#[ignore = "needs MJX (`harness engines install mjx`), unshare and ip"]
fn the_bare_engine_does_what_its_advice_says() {
    Sandbox::new().offline_script("mjx", "advice_test");
}
