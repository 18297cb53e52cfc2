//! What docs/engines/rapier.md says of `rapier3d-mjcf`, by its own API alone.

use rapier3d::prelude::*;
use rapier3d_mjcf::{MjcfLoaderOptions, MjcfMultibodyOptions, MjcfRobot};

/// Two wheels, on the joints `a` and `b`.
fn import(joint_a: &str, more: &str) -> MjcfRobot {
    let inertial = r#"<inertial pos="0 0 0" mass="1" diaginertia="1 1 1"/>"#;
    let bodies =
        format!("<body>{joint_a}{inertial}</body><body><joint name='b'/>{inertial}</body>");
    let text =
        format!("<mujoco><compiler angle='radian'/><worldbody>{bodies}</worldbody>{more}</mujoco>");
    MjcfRobot::from_str(&text, MjcfLoaderOptions::default(), "").unwrap().0
}

/// The motor and the damping of joint `a`, after a control.
fn driven(joint_a: &str, actuator: &str, control: Real) -> (JointMotor, Real) {
    let mut world = PhysicsWorld::default();
    let PhysicsWorld { bodies, colliders, multibody_joints, impulse_joints, .. } = &mut world;
    let robot = import(joint_a, &format!("<actuator>{actuator}</actuator>"));
    let options = MjcfMultibodyOptions::default();
    let handles = robot.insert_using_multibody_joints(
        bodies,
        colliders,
        multibody_joints,
        impulse_joints,
        options,
    );
    handles.apply_controls_multibody(bodies, multibody_joints, &[control]);
    world.step();
    let (multibody, link) = world.multibody_joints.get(handles.joints[0].joint.unwrap()).unwrap();
    let link = multibody.link(link).unwrap();
    (link.joint.data.motors[JointAxis::AngX as usize], multibody.damping()[link.assembly_id()])
}

const PLAIN: &str = "<joint name='a'/>";

#[test]
fn a_joint_without_damping_keeps_rapiers_own() {
    assert_eq!(driven(PLAIN, "", 0.0).1, 0.1);
    assert_eq!(driven("<joint name='a' damping='2'/>", "", 0.0).1, 2.0);
}

#[test]
fn a_control_is_not_clamped_and_a_force_is_without_the_gear() {
    assert_eq!(driven(PLAIN, "<motor joint='a' ctrlrange='-1 1'/>", 5.0).0.max_force, 5.0);
    assert_eq!(
        driven(PLAIN, "<motor joint='a' gear='3' forcerange='-1 1'/>", 5.0).0.max_force,
        1.0
    );
}

#[test]
fn a_servo_loses_its_gear_and_counts_from_ref() {
    let (motor, _) =
        driven("<joint name='a' ref='0.25'/>", "<position joint='a' kp='5' gear='2'/>", 1.0);
    // In MuJoCo, the gain is 20 and the target 0.5, which is 0.25 past `ref`.
    assert_eq!((motor.stiffness, motor.target_pos), (5.0, 1.0));
}

#[test]
fn an_equality_is_turned_round_and_a_tendon_ties_its_joints() {
    let ties = |more| {
        import(PLAIN, more)
            .joint_couplings
            .iter()
            .map(|it| (it.joint1, it.joint2, it.coeff))
            .collect::<Vec<_>>()
    };
    // In Rapier the second joint is the first times the coefficient, and in MuJoCo the first is.
    assert_eq!(
        ties("<equality><joint joint1='a' joint2='b' polycoef='0 2 0 0 0'/></equality>"),
        [(0, 1, 2.0)]
    );
    assert_eq!(
        ties(
            "<tendon><fixed><joint joint='a' coef='1'/><joint joint='b' coef='1'/></fixed></tendon>"
        )
        .len(),
        1
    );
}

#[test]
fn a_joint_in_a_frame_is_dropped() {
    assert!(import(PLAIN, "").joint_name_to_idx.contains_key("a"));
    assert!(!import(&format!("<frame>{PLAIN}</frame>"), "").joint_name_to_idx.contains_key("a"));
}
