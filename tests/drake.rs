//! The real Drake.

use approx::assert_relative_eq;
use harness::results::Verdict;

use crate::support::{Sandbox, causes, column, public_robots};

/// A link without mass between two joints, then one with an inertia that no real body has.
pub(crate) const ODD_ROBOT: &str = r#"<robot name="odd">
  <link name="world"/>
  <link name="gimbal"/>
  <link name="bob"><inertial><origin xyz="0.1 0.05 -0.3" rpy="0.3 0.2 0.1"/><mass value="1"/>
    <inertia ixx="0.02" iyy="0.02" izz="0.05" ixy="0" ixz="0" iyz="0"/></inertial></link>
  <joint name="roll" type="continuous">
    <parent link="world"/><child link="gimbal"/><axis xyz="1 0 0"/></joint>
  <joint name="pitch" type="continuous">
    <parent link="gimbal"/><child link="bob"/><axis xyz="0 1 0"/></joint>
</robot>"#;

/// Writes `hinge.toml`: for 0.1 s, a balanced wheel of 1 kg·m² with tight limits and an absent mesh.
pub(crate) fn hinge(sandbox: &Sandbox, joint_keys: &str) {
    let urdf = r#"<robot name="hinge">
  <link name="world"/>
  <link name="wheel">
    <inertial><mass value="1"/><inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><geometry><mesh filename="package://nowhere/absent.obj"/></geometry></collision>
  </link>
  <joint name="pivot" type="revolute"><parent link="world"/><child link="wheel"/><axis xyz="1 0 0"/>
    <limit lower="-0.001" upper="0.001" effort="10" velocity="2"/></joint>
</robot>"#;
    sandbox.write("hinge.urdf", urdf);
    let head = "duration = 0.1\ntimestep = 0.001\n[robot]\nurdf = \"hinge.urdf\"";
    sandbox.write("hinge.toml", format!("{head}\n[robot.joints.pivot]\n{joint_keys}\n"));
}

/// The scenarios of the last run that did not pass, sorted.
pub(crate) fn not_passed(sandbox: &Sandbox) -> Vec<String> {
    let runs = sandbox.results().runs.into_iter().filter(|run| run.verdict != Verdict::Pass);
    let mut names: Vec<String> = runs.map(|run| run.scenario).collect();
    names.sort();
    names
}

fn final_velocity(sandbox: &Sandbox, engine: &str) -> f64 {
    let outcome = sandbox.harness(["simulate", "hinge.toml", "--engine", engine]).exits(0);
    *column(&outcome.stdout, "pivot.velocity").last().unwrap()
}

#[test]
#[ignore = "needs Drake (`harness engines install drake`)"]
fn passes_the_suite() {
    let sandbox = Sandbox::new();
    sandbox.harness(["run", "--engine", "drake"]).exits(0);
    let swing = sandbox.run("pendulum_swing", "drake");
    assert!((swing.metrics["position_error"] - 2.744e-3).abs() < 5e-7);
    assert!(swing.metrics["recurrence_distance"] < 1e-11);
    assert_eq!(swing.scheme.as_deref(), Some("semi-implicit Euler"));
}

#[test]
#[ignore = "needs HARNESS_ROBOTS and Drake (`harness engines install drake`)"]
fn passes_the_public_robots_but_for_the_one_that_creeps() {
    let sandbox = Sandbox::new();
    sandbox.harness(["check", public_robots().to_str().unwrap(), "--engine", "drake"]).exits(2);
    assert_eq!(not_passed(&sandbox), ["allegro", "tutorial_06_flexible"]);
    let checks = sandbox.run("allegro", "drake").checks;
    assert!(checks.iter().any(|check| check.name == "model" && check.passed));
    assert!(checks.iter().any(|check| check.name == "still" && !check.passed));
}

#[test]
#[ignore = "needs Drake (`harness engines install drake`)"]
fn keeps_the_conventions() {
    let sandbox = Sandbox::new();
    for engine in ["drake", "drake:stock,fix=friction"] {
        sandbox.harness(["engines", "verify", engine]).exits(0);
    }
    let continuous = ["engines", "verify", "drake:integrator=runge_kutta5"];
    sandbox.harness(continuous).exits(3).prints(&["no joint friction"]);
}

#[test]
#[ignore = "needs Drake (`harness engines install drake`)"]
fn each_integrator_has_its_order() {
    let orders = [
        ("explicit_euler", 1.0),
        ("semi_explicit_euler", 1.0),
        ("implicit_euler", 1.0),
        ("velocity_implicit_euler", 1.0),
        ("radau1", 1.0),
        ("runge_kutta2", 2.0),
        ("runge_kutta3", 3.0),
        ("bogacki_shampine3", 3.0),
        ("radau3", 3.0),
        ("runge_kutta5", 5.0),
    ];
    let sandbox = Sandbox::new();
    sandbox.copy(&["urdf/pendulum.urdf"]);
    let robot = "[robot]\nurdf = \"urdf/pendulum.urdf\"\n[robot.joints.pivot]\nposition = 2.0";
    sandbox.write("swing.toml", format!("duration = 0.5\ntimestep = 0.005\n{robot}"));
    let spec = |name| format!("drake:integrator={name}");
    let engines = orders.map(|(name, _)| format!("--engine={}", spec(name)));
    sandbox.command().args(["run", "swing.toml"]).args(engines).output().unwrap();
    for (name, order) in orders {
        let measured = sandbox.run("swing", &spec(name)).metrics["order"];
        assert!((measured - order).abs() < 0.25, "{name}: {measured}");
    }
}

#[test]
#[ignore = "needs Drake (`harness engines install drake`)"]
fn friction_is_ignored_by_stock_and_creeps_as_a_brake() {
    let sandbox = Sandbox::new();
    hinge(&sandbox, "effort = 50.0\nfriction = 3.0");
    assert_relative_eq!(final_velocity(&sandbox, "drake:stock"), 5.0, max_relative = 1e-12);
    let mended = final_velocity(&sandbox, "drake:stock,fix=friction");
    assert_relative_eq!(mended, 4.7, max_relative = 1e-12);
    sandbox.harness(["run", "hinge.toml", "--engine", "drake:stock"]).exits(1);
    assert_eq!(causes(&sandbox.run("hinge", "drake:stock")), ["friction"]);

    hinge(&sandbox, "effort = 2.0\nfriction = 3.0");
    assert_relative_eq!(final_velocity(&sandbox, "drake"), 2.533e-4 * 2e-3, max_relative = 1e-3);
    let continuous = ["simulate", "hinge.toml", "--engine", "drake:integrator=runge_kutta3"];
    sandbox.harness(continuous).exits(3).complains(&["no joint friction"]);

    hinge(&sandbox, "velocity = 1e4\nfriction = 3.0");
    assert_eq!(final_velocity(&sandbox, "drake"), 1e4, "the solver's tolerance hides the brake");
}

#[test]
#[ignore = "needs Drake (`harness engines install drake`)"]
fn stock_adds_a_rotor_and_replaces_an_odd_inertia_until_they_are_fixed() {
    let sandbox = Sandbox::new();
    hinge(&sandbox, "effort = 5.0");
    let motor = r#"<transmission name="drive"><type>SimpleTransmission</type><joint name="pivot"/>
      <actuator name="motor"><drake:rotor_inertia value="0.25"/></actuator></transmission></robot>"#;
    sandbox.edit("hinge.urdf", "</robot>", motor);
    assert_relative_eq!(final_velocity(&sandbox, "drake:stock"), 0.4, max_relative = 1e-12);
    let mended = final_velocity(&sandbox, "drake:stock,fix=armature,fix=friction");
    assert_relative_eq!(mended, 0.5, max_relative = 1e-12);

    sandbox.write("odd.urdf", ODD_ROBOT);
    for (engine, code) in [("drake", 0), ("drake:stock,fix=inertia", 0), ("drake:stock", 1)] {
        sandbox.harness(["check", "odd.urdf", "--engine", engine]).exits(code);
    }
    assert!(causes(&sandbox.run("odd", "drake:stock")).contains(&"inertia"));
}
