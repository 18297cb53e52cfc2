//! `load=FILE.py:FUNCTION`: the user's own code builds the simulation.

use harness::results::Verdict;

use crate::support::{Outcome, Sandbox, causes};

const MUJOCO: &str = r#"
import mujoco
from settings import DAMPING

def make(path):
    return mujoco.MjModel.from_xml_path(path)

def damped(path):
    model = make(path)
    model.dof_damping[0] = DAMPING
    return model

def renamed(path):
    return mujoco.MjModel.from_xml_string(open(path).read().replace("pivot", "hinge"))

def broken(path):
    return {}["asset"]

def forgetful(path):
    make(path)

if __name__ == "__main__":
    raise SystemExit("training starts")
"#;

const PYBULLET: &str = r#"
import pybullet as p

def plain(client, path):
    return p.loadURDF(path, useFixedBase=True, physicsClientId=client)

def released(client, path):
    body = client.loadURDF(path, useFixedBase=True, flags=p.URDF_USE_INERTIA_FROM_FILE)
    client.changeDynamics(body, -1, linearDamping=0, angularDamping=0)
    joint = 0
    RELEASE
    return body
"#;

const DRAKE: &str = r#"
from pydrake.multibody.parsing import Parser
from pydrake.multibody.tree import SpatialInertia

def make(plant, path):
    Parser(plant).AddModels(path)

def damped(plant, path):
    make(plant, path)
    plant.GetJointByName("pivot").set_default_damping(0.03)
    plant.AddRigidBody("ball", plant.AddModelInstance("toy"), SpatialInertia.SolidSphereWithMass(1, 1))

def finalized(plant, path):
    make(plant, path)
    plant.Finalize()
"#;

fn project(loader: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy(&["urdf/pendulum.urdf", "urdf/box.urdf"]);
    sandbox.write("sim/env.py", loader);
    sandbox.write("sim/settings.py", "DAMPING = 0.03");
    sandbox
}

fn check(sandbox: &Sandbox, engine: &str, function: &str) -> Outcome {
    let spec = format!("{engine}:load=sim/env.py:{function}");
    sandbox.harness(["check", "urdf/pendulum.urdf", "--engine", &spec])
}

fn finds_the_damping(sandbox: &Sandbox, engine: &str, advice: &str) {
    check(sandbox, engine, "make").exits(0);
    let free = format!("{engine}:load=sim/env.py:make");
    check(sandbox, engine, "damped").exits(1).prints(&["joint `pivot` has 0.03 N·m·s/rad", advice]);
    assert_eq!(causes(&sandbox.results().runs[0]), ["damping"]);
    sandbox.harness(["run", "pendulum_swing", "--engine", &free]).exits(0);
}

#[test]
#[ignore = "needs MuJoCo (`harness engines install mujoco`)"]
fn a_mujoco_loader_is_judged_with_the_engines_advice() {
    finds_the_damping(&project(MUJOCO), "mujoco", "model.joint(joint).damping");
}

#[test]
#[ignore = "needs Drake (`harness engines install drake`)"]
fn a_drake_loader_is_judged_with_the_engines_advice() {
    let sandbox = project(DRAKE);
    finds_the_damping(&sandbox, "drake", "damping");
    check(&sandbox, "drake", "finalized").exits(2).complains(&["leave `plant.Finalize()`"]);
    let free = ["check", "urdf/box.urdf", "-e", "drake:load=sim/env.py:make", "--floating-base"];
    sandbox.harness(free).exits(0);
}

#[test]
#[ignore = "needs PyBullet (`harness engines install pybullet`)"]
fn default_motors_stay_on_until_the_advice_is_followed() {
    let sandbox = project(PYBULLET);
    check(&sandbox, "pybullet", "plain").exits(1);
    let run = sandbox.results().runs.remove(0);
    assert_eq!(causes(&run), ["servo"]);
    sandbox.edit("sim/env.py", "RELEASE", run.findings[0].fix.split('`').nth(1).unwrap());
    check(&sandbox, "pybullet", "released").exits(0);
}

#[test]
#[ignore = "needs MuJoCo (`harness engines install mujoco`)"]
fn a_loader_that_fails_says_where_and_why() {
    let sandbox = project(MUJOCO);
    let outcome = check(&sandbox, "mujoco", "broken").exits(3);
    outcome.complains(&["env.py\", line 17, in broken", "KeyError: 'asset'"]);
    assert_eq!(sandbox.results().runs[0].verdict, Verdict::Error);
    for (function, words) in [
        ("renamed", "no moving joint `pivot`; it has `hinge`"),
        ("forgetful", "returned None"),
        ("mkae", "has no function `mkae`"),
        ("make,stock", "give one of the two"),
        ("", "names no function"),
    ] {
        check(&sandbox, "mujoco", function).exits(2).complains(&[words]);
    }
    sandbox.edit("sim/env.py", "import mujoco", "import our_lab");
    check(&sandbox, "mujoco", "make").exits(2).complains(&["imports `our_lab`", "python=.venv"]);
    std::fs::remove_file(sandbox.path("sim/env.py")).unwrap();
    check(&sandbox, "mujoco", "make").exits(2).complains(&["there is no file"]);
}

#[test]
#[ignore = "needs MuJoCo (`harness engines install mujoco`)"]
fn a_projects_loader_lies_beside_its_file_and_is_gated() {
    let sandbox = project(MUJOCO);
    let engines = "engines = ['mujoco:load=env.py:damped']";
    let rest = "robots = ['../urdf/pendulum.urdf']\nbaseline = 'known.json'";
    sandbox.write("sim/harness.toml", format!("{engines}\n{rest}"));
    let config = ["--config", "sim/harness.toml"];
    sandbox.harness(config).exits(1).prints(&["mujoco:load=env.py:damped"]);
    sandbox.harness([&config[..], &["bless"]].concat()).exits(0);
    sandbox.harness(config).exits(0);
    sandbox.write("sim/settings.py", "DAMPING = 0.3");
    sandbox.harness(config).exits(1);
}

#[test]
#[ignore = "needs MuJoCo (`harness engines install mujoco`)"]
fn a_loader_of_one_robot_is_verified_on_it() {
    let sandbox = project(&MUJOCO.replace("from_xml_path(path)", "from_xml_path('arm.xml')"));
    sandbox.copy(&["tests/data/formats/arm.xml"]);
    sandbox.write("arm.xml", sandbox.read("tests/data/formats/arm.xml"));
    let verify = ["engines", "verify", "mujoco:load=sim/env.py:make", "--robot", "arm.xml"];
    sandbox.harness(&verify[..3]).exits(3).complains(&["--robot FILE"]);
    let untried = "could not try: friction, base orientation,";
    sandbox.harness(verify).exits(3).prints(&["keeps 13 of 19", untried]);
}
