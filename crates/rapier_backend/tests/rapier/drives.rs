//! Rotors, springs, servos, limits, couplings and weightless links, against values worked out here.

use std::path::Path;

use approx::assert_relative_eq;
use backend::{EngineError, Simulation};
use model::mechanism::Joint;
use model::{Conditions, Feature, Input, RobotFile, States, Targets};

use crate::support::{STEP, assert_above, assert_below, engine};

const INERTIA: f64 = 0.5;
const MASS: f64 = 2.0;
const GRAVITY: f64 = 9.81;
/// Stock without the defaults that would blur what these tests measure.
const STOCK: &str = "rapier:stock,fix=damping,fix=timestep,fix=sleep";

/// A balanced wheel and an upright slider. The file declares every feature that a URDF can.
const WHEEL_AND_LIFT: &str = r#"<robot name="rig" xmlns:drake="http://drake.mit.edu">
  <link name="ground"/>
  <link name="wheel"><inertial><mass value="1"/>
    <inertia ixx="0.5" ixy="0" ixz="0" iyy="0.4" iyz="0" izz="0.3"/></inertial></link>
  <link name="lift"><inertial><mass value="2"/>
    <inertia ixx="0.5" ixy="0" ixz="0" iyy="0.4" iyz="0" izz="0.3"/></inertial></link>
  <joint name="spin" type="revolute">
    <parent link="ground"/><child link="wheel"/><axis xyz="1 0 0"/>
    <limit lower="0.1" upper="0.3" effort="3" velocity="0.5"/>
  </joint>
  <joint name="rise" type="prismatic">
    <parent link="ground"/><child link="lift"/><axis xyz="0 0 1"/>
    <limit lower="-100" upper="100" effort="100" velocity="100"/>
    <mimic joint="spin" multiplier="-0.5" offset="0.2"/>
  </joint>
  <transmission name="gears" type="SimpleTransmission"><joint name="spin"/>
    <actuator name="motor"><drake:rotor_inertia value="0.25"/></actuator></transmission>
  <gazebo reference="spin"><springStiffness>4</springStiffness></gazebo>
  <gazebo reference="lift"><turnGravityOff>true</turnGravityOff></gazebo>
</robot>"#;

fn rig(enforced: &[Feature]) -> RobotFile {
    RobotFile::parse(WHEEL_AND_LIFT, Path::new("rig.urdf")).unwrap().enforcing(enforced).unwrap()
}

/// The rig with a wheel that has more than the file says, as in a scenario.
fn rig_with(change: impl FnOnce(&mut Joint)) -> RobotFile {
    let mut robot = rig(&[]);
    robot.mechanism = robot.mechanism.edited(|parts| change(&mut parts.joints_mut()[0]));
    robot
}

/// The wheel starts at rest at 0.2 rad, aims for 1 rad and −2 rad/s, and is pushed by `effort`.
struct Push {
    effort: f64,
    step: f64,
}

const PUSH: Push = Push { effort: 5.0, step: STEP };

impl Push {
    fn run(&self, spec: &str, robot: &RobotFile, steps: usize) -> States {
        let mut simulation = load(spec, robot).unwrap();
        simulation.aim(&Targets::new(vec![1.0, 0.0], vec![-2.0, 0.0])).unwrap();
        let coordinates = robot.mechanism.coordinates();
        let mut state = coordinates.zero_state();
        state.positions[0] = 0.2;
        robot.mechanism.couple(&mut state);
        let conditions = Conditions { gravity: [0.0, 0.0, -GRAVITY].into(), timestep: self.step };
        let input = Input { efforts: vec![self.effort, 0.0], ..Input::zero(2) };
        let mut states = States::of(&coordinates);
        simulation.reset(&conditions, &state).unwrap();
        simulation.step(&input, steps, &mut states).unwrap();
        states
    }

    /// Of the wheel and of the lift, from rest.
    fn accelerations(&self, spec: &str, robot: &RobotFile) -> [f64; 2] {
        let end = self.run(spec, robot, 1).state(0);
        [0, 1].map(|joint| end.velocities[joint] / self.step)
    }
}

fn load(spec: &str, robot: &RobotFile) -> Result<Box<dyn Simulation>, EngineError> {
    engine(spec).unwrap().build(robot)
}

#[test]
fn a_joint_with_everything_follows_backward_euler() {
    let (armature, stiffness, rest, damping, friction) = (0.25, 4.0, -0.3, 0.1, 0.4);
    let (kp, kd, limit, effort) = (30.0, 2.0, 8.0, 1.5);
    let robot = rig_with(|joint| {
        (joint.armature, joint.stiffness, joint.spring_position) = (armature, stiffness, rest);
        (joint.damping, joint.friction) = (damping, friction);
        (joint.kp, joint.kd, joint.effort_clamp) = (kp, kd, Some(limit));
    });
    let states = Push { effort, ..PUSH }.run("rapier", &robot, 3000);
    let (mut q, mut v, mut saturated, mut sliding) = (0.2, 0.0, 0, 0);
    for step in 0..states.len() {
        let end = states.state(step);
        let (next_q, next_v) = (end.positions[0], end.velocities[0]);
        let demand = effort + kp * (1.0 - next_q) + kd * (-2.0 - next_v);
        let force = demand.clamp(-limit, limit) - damping * next_v - stiffness * (next_q - rest);
        let held_back = force - (INERTIA + armature) * (next_v - v) / STEP;
        if next_v.abs() > 1e-12 {
            assert_below(held_back - friction * next_v.signum(), 1e-9);
            sliding += 1;
        } else {
            assert_below(held_back, friction + 1e-9);
        }
        assert_below(next_q - q - STEP * next_v, 1e-14);
        saturated += usize::from(demand > limit);
        (q, v) = (next_q, next_v);
    }
    assert!(saturated > 100 && sliding > saturated + 100, "{saturated}, {sliding}");
}

#[test]
fn the_limit_clamps_effort_and_servo_together_whatever_the_gains_and_the_step() {
    for (spec, digits) in [("rapier", 1e-7), ("rapier:precision=f32", 1e-5)] {
        for (kp, kd) in [(0.0, 0.0), (0.001, 0.0), (0.0, 0.5), (2.0, 0.5)] {
            let robot =
                rig_with(|joint| (joint.kp, joint.kd, joint.effort_clamp) = (kp, kd, Some(3.0)));
            for (effort, step) in [(1.0, 1e-9), (1.0, 1e-12), (5.0, 1e-3), (-5.0, 1e-9)] {
                let drive = f64::clamp(effort + kp * 0.8 - kd * 2.0, -3.0, 3.0);
                let [found, _] = Push { effort, step }.accelerations(spec, &robot);
                assert_relative_eq!(found, drive / INERTIA, epsilon = digits);
            }
        }
    }
}

#[test]
fn a_slider_follows_a_hinge_and_weighs_on_it() {
    let robot = rig(&[Feature::Mimic]);
    let expected = (PUSH.effort + 0.5 * MASS * GRAVITY) / (INERTIA + 0.25 * MASS);
    let [wheel, lift] = PUSH.accelerations("rapier", &robot);
    assert_relative_eq!(wheel, expected, max_relative = 1e-12);
    assert_relative_eq!(lift, -0.5 * expected, max_relative = 1e-12);
    let end = PUSH.run("rapier", &robot, 1000).state(999);
    assert_below(end.positions[1] - (0.2 - 0.5 * end.positions[0]), 1e-12);
}

#[test]
fn a_weightless_link_hovers_on_either_kind_of_joint() {
    for spec in ["rapier", "rapier:joints=impulse"] {
        assert_relative_eq!(PUSH.accelerations(spec, &rig(&[]))[1], -GRAVITY, epsilon = 1e-9);
        assert_below(PUSH.accelerations(spec, &rig(&[Feature::GravityCompensation]))[1], 1e-12);
    }
}

#[test]
fn stops_hold_only_when_asked_for_and_leave_the_start_alone() {
    for spec in ["rapier", STOCK] {
        let states = PUSH.run(spec, &rig(&[Feature::PositionLimits]), 1000);
        assert_below(states.state(0).positions[0] - 0.2, 1e-4);
        assert_below(states.state(999).positions[0] - 0.3, 1e-4);
        assert_above(PUSH.run(spec, &rig(&[]), 1000).state(999).positions[0], 5.0);
    }
}

#[test]
fn stock_ignores_what_the_file_declares_until_it_is_fixed() {
    let plain = PUSH.accelerations(STOCK, &rig(&[]));
    for feature in [Feature::SpeedLimits, Feature::GravityCompensation] {
        assert_eq!(PUSH.accelerations(STOCK, &rig(&[feature])), plain, "{feature}");
    }
    assert_above(PUSH.run(STOCK, &rig(&[Feature::SpeedLimits]), 500).state(499).velocities[0], 4.0);
    for (feature, fix) in [
        (Feature::Armature, "armature"),
        (Feature::Springs, "spring"),
        (Feature::EffortLimits, "effort"),
        (Feature::Mimic, "coupling"),
    ] {
        let robot = rig(&[feature]);
        assert_eq!(PUSH.accelerations(STOCK, &robot), plain, "{feature}");
        let [matched, _] = PUSH.accelerations("rapier", &robot);
        // The importer would fix the two joints to the world apart.
        let fixed = format!("{STOCK},fix=kinematics,fix={fix}");
        assert_relative_eq!(PUSH.accelerations(&fixed, &robot)[0], matched, max_relative = 1e-4);
        assert_above(matched - plain[0], 1.0);
    }
}

#[test]
fn stock_gets_a_scenarios_rotor_and_spring_by_hand() {
    let robot = rig_with(|joint| (joint.armature, joint.stiffness) = (0.25, 4.0));
    let [found, _] = PUSH.accelerations(STOCK, &robot);
    assert_relative_eq!(found, (PUSH.effort - 4.0 * 0.2) / (INERTIA + 0.25), max_relative = 1e-4);
}

#[test]
fn a_stock_servo_has_its_gains_times_the_inertia_until_it_is_fixed() {
    let (robot, push) = (rig_with(|joint| joint.kp = 10.0), Push { effort: 0.0, ..PUSH });
    let error = 0.8 - 2.0 * STEP;
    assert_relative_eq!(push.accelerations(STOCK, &robot)[0], 10.0 * error, max_relative = 1e-4);
    let [fixed, _] = push.accelerations(&format!("{STOCK},fix=servo"), &robot);
    assert_relative_eq!(fixed, 8.0 / INERTIA, max_relative = 1e-4);
}

#[test]
fn what_rapier_lacks_is_unsupported_with_the_way_on() {
    let servo = rig_with(|joint| joint.kp = 10.0);
    for (spec, robot, flag) in [
        ("rapier", &rig(&[Feature::SpeedLimits]), "--without speed-limits"),
        ("rapier:joints=impulse", &servo, "--without servos"),
        ("rapier:stock,joints=impulse", &servo, "--without servos"),
    ] {
        let error = load(spec, robot).err().expect(spec);
        assert!(matches!(&error, EngineError::Unsupported(why) if why.contains(flag)), "{error}");
    }
}

#[test]
fn targets_of_another_robot_are_an_error() {
    let mut simulation = load("rapier", &rig_with(|joint| joint.kp = 10.0)).unwrap();
    assert!(matches!(simulation.aim(&Targets::zero(3)), Err(EngineError::Failed(_))));
}
