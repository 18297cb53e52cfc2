//! Any body on any hinge: the pendulum and the multibody reference, held together.

use std::sync::Arc;

use analytic::{ReferenceError, multibody, pendulum};
use model::{BaseState, Inertial, JointKind, Robot, RobotScenario};
use nalgebra::{Isometry3, Matrix3, UnitVector3, Vector3};
use proptest::prelude::*;

use crate::support::*;

fn robot(scenario: &mut RobotScenario) -> &mut Robot {
    &mut Arc::make_mut(&mut scenario.urdf).robot
}

fn vector(size: f64) -> impl Strategy<Value = Vector3<f64>> {
    prop::array::uniform3(-size..size).prop_map(Vector3::from)
}

fn pose() -> impl Strategy<Value = Isometry3<f64>> {
    (vector(0.5), vector(2.0)).prop_map(|(shift, turn)| Isometry3::new(shift, turn))
}

fn zero_or(largest: f64) -> impl Strategy<Value = f64> {
    prop_oneof![Just(0.0), 0.0..largest]
}

#[derive(Debug, Clone, Copy)]
enum Gravity {
    Any(Vector3<f64>),
    AlongTheAxis,
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn both_references_agree_on_any_hinge(
        (parent_from_joint, link_from_inertial, axis) in (pose(), pose(), vector(1.0)),
        gravity in prop_oneof![
            4 => vector(10.0).prop_map(Gravity::Any),
            1 => Just(Gravity::Any(Vector3::zeros())),
            1 => Just(Gravity::AlongTheAxis),
        ],
        state in (-7.0..7.0, zero_or(8.0)),
        losses in (zero_or(0.3), zero_or(2.0)),
        torque in zero_or(3.0),
    ) {
        let mut scenario = pendulum_scenario(state.into(), losses.into(), &[(0.0, torque), (1.1, -torque), (2.0, 0.0)]);
        let axis = UnitVector3::new_normalize(axis);
        scenario.gravity = match gravity {
            Gravity::Any(gravity) => gravity,
            Gravity::AlongTheAxis => parent_from_joint * (*axis * 9.81),
        };
        let robot = robot(&mut scenario);
        let tensor = Matrix3::from_diagonal(&Vector3::new(0.1, 0.15, 0.2));
        robot.links[1].inertial = Some(Inertial { mass: 2.0, link_from_inertial, tensor });
        (robot.joints[0].parent_from_joint, robot.joints[0].axis) = (parent_from_joint, axis);

        let times = grid(3.0, 30);
        let (got, want) = (swing(&scenario, &times), multibody::solve(&scenario, &times).unwrap());
        assert_agree("any hinge", &values(&got.states), &values(&want.states), 1e-9);
        let apart = (got.states.row(30)[0] - want.states.row(30)[0]).abs();
        prop_assert!(apart <= got.position_errors[30] + want.position_errors[30]);
    }
}

#[test]
fn only_one_hinge_on_a_fixed_base_is_a_pendulum() {
    let mut floating = robot_scenario("pendulum_swing");
    floating.initial.base = Some(BaseState::default());
    let mut sliding = robot_scenario("pendulum_swing");
    robot(&mut sliding).joints[0].kind = JointKind::Prismatic;
    for scenario in
        [floating, sliding, robot_scenario("double_pendulum"), robot_scenario("box_simple")]
    {
        assert_eq!(pendulum::solve(&scenario, &[0.0, 1.0]), None);
    }
}

#[test]
fn a_point_on_the_axis_is_refused_by_the_joints_name() {
    let mut scenario = robot_scenario("pendulum_swing");
    let robot = robot(&mut scenario);
    robot.joints[0].axis = UnitVector3::new_normalize(Vector3::new(0.1, 0.7, 0.3));
    let link_from_inertial = Isometry3::translation(0.1, 0.7, 0.3);
    robot.links[1].inertial =
        Some(Inertial { mass: 1.0, link_from_inertial, tensor: Matrix3::zeros() });
    let refusal = ReferenceError::SingularMassMatrix { joint: Some("pivot".into()) };
    assert_eq!(pendulum::solve(&scenario, &[0.0, 1.0]), Some(Err(refusal)));
}
