//! Rotors, springs, servos and couplings, from a scenario to the findings, the tables and the gate.

use std::sync::Arc;

use backend::{Backend, Cause, Description, Engine, EngineError, Options, Simulation};
use judge::{Settings, Trial};
use model::mechanism::Joint;
use model::scenario::Scenario;
use model::{Feature, RobotFile};
use rapier_backend::Rapier;
use results::Verdict;

use crate::support::{Sandbox, column, public_robots, repository};

type Parameter = fn(&mut Joint) -> &mut f64;

/// The real Rapier, with one parameter of one joint 1% too large.
struct Miscalibrated(&'static str, Parameter);

impl Backend for Miscalibrated {
    fn name(&self) -> &str {
        "miscalibrated"
    }

    fn describe(&self, options: &Options) -> Result<Description, EngineError> {
        Rapier.describe(options)
    }

    fn features(&self, options: &Options) -> Vec<Feature> {
        Rapier.features(options)
    }

    fn build(
        &self,
        options: &Options,
        robot: &RobotFile,
    ) -> Result<Box<dyn Simulation>, EngineError> {
        let mechanism = robot.mechanism.edited(|parts| {
            let joint = parts.joints_mut().iter_mut().find(|joint| joint.name == self.0);
            *self.1(joint.unwrap()) *= 1.01;
        });
        Rapier.build(options, &mechanism.into())
    }
}

fn scenario(name: &str) -> Scenario {
    Scenario::read(&repository(&format!("tests/data/drives/{name}.toml"))).unwrap()
}

fn engine(backend: impl Backend + 'static) -> Engine {
    Engine::new(Arc::new(backend), "rapier".parse().unwrap()).unwrap()
}

#[test]
fn an_error_of_one_percent_in_a_real_engine_is_named_with_its_value() {
    let cases: [(_, _, Parameter, _, f64); 5] = [
        ("pendulum_spring", "pivot", |it| &mut it.armature, Cause::Armature, 0.05),
        ("arm_servo", "slide", |it| &mut it.stiffness, Cause::Spring, 120.0),
        ("arm_servo", "shoulder", |it| &mut it.kp, Cause::Servo, 60.0),
        ("pendulum_servo", "pivot", |it| &mut it.kd, Cause::Servo, 0.9),
        (
            "gripper_mimic",
            "oppose",
            |it| &mut it.coupling.as_mut().unwrap().multiplier,
            Cause::Coupling,
            -1.5,
        ),
    ];
    for (name, joint, parameter, cause, declared) in cases {
        let trial = Trial::of_scenario(scenario(name)).unwrap();
        let run = trial.judge(&engine(Miscalibrated(joint, parameter))).run;
        let [finding] = &run.findings[..] else { panic!("{name}: {:#?}", run.findings) };
        assert_eq!((run.verdict, finding.cause), (Verdict::Fail, cause), "{finding:#?}");
        assert_eq!((finding.joint.as_deref(), finding.declared), (Some(joint), Some(declared)));
        assert!((finding.observed.unwrap() / declared - 1.01).abs() < 1e-5, "{finding:#?}");
    }
}

#[test]
fn a_robot_with_servos_gets_a_motion_that_moves_them() {
    for name in ["arm_servo", "gripper_mimic", "pendulum_spring"] {
        let robot = RobotFile::clone(scenario(name).robot().unwrap());
        let trial = Trial::of_robot(robot, &Settings::default()).unwrap();
        let mut names = trial.motions().iter().map(|it| it.experiment().scenario().name.as_str());
        assert_eq!(names.any(|name| name == "servo"), name != "pendulum_spring");
        let run = trial.judge(&engine(Rapier)).run;
        assert_eq!(run.verdict, Verdict::Pass, "{name}: {:#?}", run.findings);
    }
}

#[test]
fn a_sampled_drive_is_held_for_its_period_and_within_its_limit() {
    let sandbox = Sandbox::new();
    let path = repository("tests/data/drives/arm_servo_sampled.toml");
    let csv = sandbox.harness(["simulate", path.to_str().unwrap(), "-e", "rapier"]).exits(0).stdout;
    let [position, velocity, target, drive, saturated] =
        ["position", "velocity", "target", "drive", "saturated"]
            .map(|name| column(&csv, &format!("shoulder.{name}")));
    for step in 0..drive.len() {
        let sampled = step - step % 5;
        assert_eq!(target[step], if step < 1000 { 0.0 } else { 0.9 });
        let demand = 60.0 * (target[sampled] - position[sampled]) - 4.0 * velocity[sampled];
        assert!((drive[step] - demand.clamp(-15.0, 15.0)).abs() < 1e-9, "step {step}");
        assert_eq!(saturated[step] == 1.0, demand.abs() > 15.0);
    }
    assert!(saturated.contains(&0.0) && saturated.contains(&1.0));
}

#[test]
fn a_controller_keeps_time_at_a_step_that_is_no_short_decimal() {
    let sandbox = Sandbox::new();
    sandbox.copy(&["urdf/pendulum.urdf"]);
    let (timestep, period) = (1.0 / 240.0, 6.0 / 240.0);
    let robot = format!("urdf = 'urdf/pendulum.urdf'\ncontrol_period = {period}");
    let servo = "[robot.joints.pivot]\nkp = 0.2\ntarget = 1.0";
    sandbox.write(
        "s.toml",
        format!(
            "duration = 5.0\ntimestep = {timestep}\ngravity = [0, 0, 0]\n[robot]\n{robot}\n{servo}"
        ),
    );
    let csv = sandbox.harness(["simulate", "s.toml", "-e", "rapier"]).exits(0).stdout;
    let [position, velocity] = ["pivot.position", "pivot.velocity"].map(|name| column(&csv, name));
    assert_eq!(position.len(), 1201);
    for step in 0..1200 {
        let gained = velocity[1] * (1.0 - position[step - step % 6]);
        assert!((velocity[step + 1] - velocity[step] - gained).abs() < 1e-10, "step {step}");
    }
}

#[test]
fn an_importer_cannot_be_told_to_drop_what_its_file_declares() {
    let mut robot = RobotFile::clone(scenario("gripper_mimic").robot().unwrap());
    robot.mechanism = robot.mechanism.edited(|parts| parts.remove(Feature::Mimic));
    let stock = Engine::new(Arc::new(Rapier), "rapier:stock".parse().unwrap()).unwrap();
    let Err(EngineError::Unsupported(reason)) = stock.build(&robot) else { panic!("it was built") };
    assert!(reason.contains("`mimic` cannot be taken off joint `oppose`"), "{reason}");
    assert!(engine(Rapier).build(&robot).is_ok());
}

#[test]
fn the_gate_names_an_edited_gain() {
    let sandbox = Sandbox::new();
    for file in ["gripper.urdf", "gripper_mimic.toml"] {
        sandbox
            .write(file, std::fs::read(repository(&format!("tests/data/drives/{file}"))).unwrap());
    }
    let gate = ["run", "gripper_mimic.toml", "--baseline", "baseline.json"];
    sandbox.harness(&gate[..2]).exits(0);
    sandbox.harness(["bless", "reports/results.json", "--baseline", "baseline.json"]).exits(0);
    sandbox.harness(gate).exits(0);
    sandbox.edit("gripper_mimic.toml", "kp = 0.2", "kp = 0.3");
    sandbox.edit("gripper.urdf", "-1.5", "-1.4");
    sandbox.harness(gate).exits(1).prints(&["joint `grip` kp", "joint `oppose` mimics `grip`"]);
}

#[test]
#[ignore = "needs HARNESS_ROBOTS, a folder of public URDF files"]
fn rapier_passes_public_robots_with_rotors_servos_and_what_they_declare() {
    for name in ["panda", "so101", "go2"] {
        let file = RobotFile::read(&public_robots().join(format!("{name}.urdf"))).unwrap();
        let mut robot = file.enforcing(&[Feature::Mimic, Feature::EffortLimits]).unwrap();
        robot.mechanism = robot.mechanism.edited(|parts| {
            let leaders =
                parts.joints_mut().iter_mut().filter(|it| it.moves() && it.coupling.is_none());
            leaders.for_each(|it| (it.armature, it.kp, it.kd) = (0.03, 20.0, 0.5));
        });
        let run = Trial::of_robot(robot, &Settings::default()).unwrap().judge(&engine(Rapier)).run;
        assert_eq!(run.verdict, Verdict::Pass, "{name}: {:#?}", run.findings);
    }
}
