//! The oldest versions that the engines' pages state.

use std::process::Command;

use crate::physx::own_file;
use crate::support::{Sandbox, kept_python, python_with};

#[test]
#[ignore = "needs python3 with venv and pip, to install Drake 1.30, unshare and ip"]
fn drake_1_30_has_all_but_dry_friction() {
    let python = python_with(&["drake==1.30.0", "numpy==1.26.4"]);
    let (sandbox, engine) = (Sandbox::new(), format!("drake:python={}", python.display()));
    sandbox.offline(&["run", "arm_floating", "pendulum_servo", "-e", &engine]).exits(0);
    let refused = sandbox.offline(&["run", "pendulum_dry_friction", "-e", &engine]);
    refused.exits(3).prints(&["older versions of Drake abort"]);
}

#[test]
#[ignore = "needs micromamba, to install Gazebo 8, unshare and ip"]
fn gazebo_harmonic_has_all_but_a_free_base() {
    let python = kept_python("gazebo-8", |folder| {
        let mut create = Command::new("micromamba");
        create.args([
            "create",
            "--yes",
            "--override-channels",
            "--channel",
            "conda-forge",
            "--prefix",
        ]);
        create.arg(folder).args(["python=3.11", "gz-sim8=8.10.0", "gz-sim8-python=8.10.0"]);
        create.args(["gz-math7-python", "sdformat14-python"]);
        vec![create]
    });
    let (sandbox, engine) = (Sandbox::new(), format!("gazebo:stock,python={}", python.display()));
    sandbox.offline(&["check", &own_file("urdf/pendulum.urdf"), "-e", &engine]).exits(0);
    assert_eq!(sandbox.results().runs[0].engine_version, "8.10.0");
    sandbox.offline(&["run", "box_simple", "-e", &engine]).exits(3).prints(&["use Gazebo 9"]);
}
