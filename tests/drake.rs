//! The real Drake.

use approx::assert_relative_eq;
use harness::results::Verdict;

use crate::support::{Outcome, Sandbox, causes, column, public_robots, repository};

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

pub(crate) const ROTOR: &str = r#"<transmission name="drive"><type>SimpleTransmission</type>
  <joint name="lead"/><actuator name="motor">
    <drake:rotor_inertia value="0.25"/><drake:gear_ratio value="2"/></actuator></transmission>"#;
pub(crate) const SPRING: &str = r#"<gazebo reference="lead">
  <springStiffness>100</springStiffness><springReference>0.5</springReference></gazebo>"#;
pub(crate) const GRAVITY_OFF: &str =
    r#"<gazebo reference="lead_link"><turnGravityOff>true</turnGravityOff></gazebo>"#;

/// Writes `pair.toml`: for 0.1 s, two upright sliders of 1 kg, of which `follow` mimics `lead`.
pub(crate) fn pair(sandbox: &Sandbox, extension: &str, enforce: &[&str], lead_keys: &str) {
    let inertial = r#"<inertial><mass value="1"/>
      <inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial>"#;
    let slider = |name: &str, mimic: &str| {
        format!(
            r#"<link name="{name}_link">{inertial}</link>
  <joint name="{name}" type="prismatic"><parent link="base"/><child link="{name}_link"/>
    <axis xyz="0 0 1"/><limit lower="-0.5" upper="0.5" effort="20" velocity="10"/>{mimic}</joint>"#
        )
    };
    let mimic = r#"<mimic joint="lead" multiplier="2" offset="0.1"/>"#;
    let parts = [slider("lead", ""), slider("follow", mimic), extension.into()].join("\n");
    let urdf = format!(r#"<robot name="pair"><link name="base">{inertial}</link>{parts}</robot>"#);
    sandbox.write("pair.urdf", urdf);
    let head = "duration = 0.1\ntimestep = 0.001\n[robot]\nurdf = \"pair.urdf\"";
    let tail = format!("enforce = {enforce:?}\n[robot.joints.lead]\n{lead_keys}\n");
    sandbox.write("pair.toml", format!("{head}\n{tail}"));
}

/// Copies the scenarios of `tests/data/drives`, with their robots, and gives their paths.
pub(crate) fn drives<const N: usize>(sandbox: &Sandbox, names: [&str; N]) -> [String; N] {
    let robots = ["drives/gripper.urdf", "reference/pendulum.urdf", "reference/skewed_arm.urdf"];
    let scenarios = names.map(|name| format!("tests/data/drives/{name}.toml"));
    robots.iter().for_each(|robot| sandbox.copy(&[&format!("tests/data/{robot}")]));
    scenarios.iter().for_each(|scenario| sandbox.copy(&[scenario]));
    scenarios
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
fn passes_the_suite_but_for_its_soft_coupler() {
    let sandbox = Sandbox::new();
    sandbox.harness(["run", "--engine", "drake"]).exits(1);
    assert_eq!(not_passed(&sandbox), ["gripper_mimic"]);
    assert_eq!(causes(&sandbox.run("gripper_mimic", "drake")), ["coupling"]);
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

fn lead_velocity(sandbox: &Sandbox, engine: &str) -> f64 {
    let outcome = sandbox.harness(["simulate", "pair.toml", "--engine", engine]).exits(0);
    *column(&outcome.stdout, "lead.velocity").last().unwrap()
}

#[test]
#[ignore = "needs Drake (`harness engines install drake`)"]
fn drives_behave_as_its_page_says() {
    let sandbox = Sandbox::new();
    hinge(&sandbox, "");
    final_velocity(&sandbox, "drake"); // Fails if it is missing, so nothing is installed below.
    let mut script = sandbox.program(process_backend::install("drake", &mut |_| ()).unwrap());
    script.arg("-B").arg(repository("tests/data/engines/drake_drives.py"));
    Outcome::from(script.output().unwrap()).exits(0);
}

#[test]
#[ignore = "needs Drake (`harness engines install drake`)"]
fn passes_the_scenarios_with_drives() {
    let sandbox = Sandbox::new();
    let names = ["arm_servo", "arm_servo_sampled", "pendulum_servo", "pendulum_spring"];
    let mut run = sandbox.command();
    run.args(["run", "--engine=drake", "--engine=drake:stock,fix=friction"]);
    Outcome::from(run.args(drives(&sandbox, names)).output().unwrap()).exits(0);
}

#[test]
#[ignore = "needs Drake (`harness engines install drake`)"]
fn the_gripper_fails_only_the_model_check_for_its_soft_coupler() {
    let sandbox = Sandbox::new();
    let [gripper] = drives(&sandbox, ["gripper_mimic"]);
    sandbox.harness(["run", &gripper, "--engine=drake", "--engine=drake:stock"]).exits(1);
    let run = sandbox.run("gripper_mimic", "drake");
    let failed: Vec<_> = run.checks.iter().filter(|it| !it.passed).map(|it| &it.name).collect();
    assert_eq!(failed, ["model"]);
    assert_eq!(causes(&run), ["coupling"]);
    let stock = sandbox.run("gripper_mimic", "drake:stock");
    assert!(stock.verdict == Verdict::Pass && stock.notes.concat().contains("model tolerance"));
}

#[test]
#[ignore = "needs Drake (`harness engines install drake`)"]
fn a_files_rotor_passes_once_enforced_and_outlives_a_brake() {
    let sandbox = Sandbox::new();
    let run = ["run", "pair.toml", "--engine", "drake:stock"];
    pair(&sandbox, ROTOR, &[], "");
    sandbox.harness(run).exits(1);
    assert_eq!(causes(&sandbox.run("pair", "drake:stock")), ["armature"]);
    pair(&sandbox, ROTOR, &["armature"], "");
    sandbox.harness(run).exits(0);

    pair(&sandbox, ROTOR, &["armature"], "friction = 1.81");
    for engine in ["drake", "drake:stock,fix=friction"] {
        assert_relative_eq!(lead_velocity(&sandbox, engine), -0.4, max_relative = 1e-9);
    }
}

#[test]
#[ignore = "needs Drake (`harness engines install drake`)"]
fn a_files_mimic_acts_only_once_enforced_and_in_a_discrete_plant() {
    let sandbox = Sandbox::new();
    for (enforce, velocity) in [(&[][..], -0.981), (&["mimic"], -0.981 * 3.0 / 5.0)] {
        pair(&sandbox, "", enforce, "");
        for engine in ["drake", "drake:stock"] {
            assert_relative_eq!(lead_velocity(&sandbox, engine), velocity, max_relative = 1e-9);
        }
    }
    for engine in ["drake:integrator=runge_kutta3", "drake:stock,integrator=runge_kutta3"] {
        let simulate = ["simulate", "pair.toml", "--engine", engine];
        sandbox.harness(simulate).exits(3).complains(&["--without mimic"]);
    }
}

#[test]
#[ignore = "needs Drake (`harness engines install drake`)"]
fn stock_has_an_effort_limit_only_with_a_transmission_and_ignores_gazebos_elements() {
    let sandbox = Sandbox::new();
    let plain_motor = ROTOR.replace("0.25", "0");
    let (clamped, free) = (2.0 - 0.981, 3.0 - 0.981);
    for (extension, enforce, matched, stock) in [
        (&*plain_motor, &[][..], free, free),
        (&plain_motor, &["effort-limits"], clamped, clamped),
        ("", &["effort-limits"], clamped, free),
        (GRAVITY_OFF, &["gravity-compensation"], 3.0, free),
    ] {
        pair(&sandbox, extension, enforce, "effort = 30.0");
        assert_relative_eq!(lead_velocity(&sandbox, "drake"), matched, max_relative = 1e-12);
        assert_relative_eq!(lead_velocity(&sandbox, "drake:stock"), stock, max_relative = 1e-12);
    }
    pair(&sandbox, SPRING, &["springs"], "");
    sandbox.harness(["run", "pair.toml", "--engine=drake", "--engine=drake:stock"]).exits(1);
    assert_eq!(sandbox.run("pair", "drake").verdict, Verdict::Pass);
    assert_eq!(causes(&sandbox.run("pair", "drake:stock")), ["spring"]);
}
