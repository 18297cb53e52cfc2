//! The real Genesis.

use approx::assert_relative_eq;

use crate::physx::{own_file, public_urdf};
use crate::support::{Sandbox, causes};

#[test]
#[ignore = "needs Genesis (`harness engines install genesis`), unshare and ip"]
fn matched_keeps_the_conventions_and_passes_a_slice_of_the_suite() {
    let sandbox = Sandbox::new();
    sandbox.offline(&["engines", "verify", "genesis"]).exits(0);
    let slice = ["arm_dry_friction", "arm_floating", "pendulum_servo", "pendulum_spring"];
    sandbox.offline(&[&["run", "-j1", "-e", "genesis"][..], &slice].concat()).exits(0);
}

#[test]
#[ignore = "needs Genesis (`harness engines install genesis`), unshare and ip"]
fn stock_gives_every_joint_a_rotor_until_it_is_told_not_to() {
    let (sandbox, cured) = (Sandbox::new(), "genesis:stock,fix=armature");
    let pendulum = own_file("urdf/pendulum.urdf");
    sandbox.offline(&["check", &pendulum, "-j1", "-e", "genesis:stock", "-e", cured]).exits(1);
    let run = sandbox.run("pendulum", "genesis:stock");
    assert_eq!(causes(&run), ["armature"]);
    assert_relative_eq!(run.findings[0].observed.unwrap(), 0.1, max_relative = 1e-4);
    assert_eq!(sandbox.run("pendulum", cured).verdict, harness::results::Verdict::Pass);
}

#[test]
#[ignore = "needs HARNESS_ROBOTS, Genesis (`harness engines install genesis`), unshare and ip"]
fn matched_passes_on_public_robots() {
    let go2 = public_urdf("go2");
    Sandbox::new().offline(&["check", &go2, "--floating-base", "-e", "genesis"]).exits(0);
}

#[test]
#[ignore = "needs Genesis (`harness engines install genesis`), unshare and ip"]
fn the_bare_engine_does_what_its_page_and_its_advice_say() {
    for script in ["facts", "advice_test"] {
        Sandbox::new().offline_script("genesis", script);
    }
}

/// Its efforts are limited to 0, under which any scale of its masses would fit as well.
#[test]
#[ignore = "needs HARNESS_ROBOTS, Genesis (`harness engines install genesis`), unshare and ip"]
fn stock_rotors_are_found_on_public_robots_that_get_no_effort() {
    let sandbox = Sandbox::new();
    sandbox.offline(&["check", &public_urdf("double_pendulum"), "-e", "genesis:stock"]).exits(1);
    assert_eq!(causes(&sandbox.run("double_pendulum", "genesis:stock")), ["effort", "armature"]);
}
