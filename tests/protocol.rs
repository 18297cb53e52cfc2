//! The protocol's JSON Schema, against what the harness and an adapter really say.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::physx::own_file;
use crate::support::{Outcome, Sandbox, python_with, repository};

#[test]
#[ignore = "needs MuJoCo (`harness engines install mujoco`), and python3 with venv and pip"]
fn every_line_of_real_sessions_is_valid() {
    let sandbox = Sandbox::new();
    sandbox.harness(["simulate", "box_simple", "--engine", "mujoco"]).exits(0);
    let python = process_backend::install("mujoco", &mut |_| ()).unwrap();
    let [requests, replies] =
        ["requests", "replies"].map(|it| sandbox.path(it).display().to_string());
    let tap = format!(
        "#!/bin/sh\ntee '{requests}'.$$ | '{}' \"$@\" | tee '{replies}'.$$\n",
        python.display()
    );
    sandbox.write("tap", tap);
    fs::set_permissions(sandbox.path("tap"), fs::Permissions::from_mode(0o755)).unwrap();
    let engines = ["-e", "mujoco:python=./tap", "-e", "mujoco:stock,python=./tap"];
    let robots =
        ["formats/arm.xml", "drives/gripper.urdf"].map(|it| own_file(&format!("tests/data/{it}")));
    sandbox.harness(["check", &robots[0], &robots[1]].iter().chain(&engines));
    sandbox.harness(["run", "pendulum_spring", "arm_floating"].iter().chain(&engines));
    sandbox.harness(["run", "-e", "mujoco:fix=friction,python=./tap"]).exits(2);

    let mut validate = sandbox.program(python_with(&["jsonschema==4.25.1"]));
    validate
        .args([repository("tests/data/validate_protocol.py"), repository("schemas/protocol.json")]);
    Outcome::from(validate.output().unwrap()).exits(0);
}
