//! Which mass matrices are refused, and which only look as if they should be.

use analytic::ReferenceError;
use analytic::multibody::{Dynamics, solve};
use model::JointKind::{Continuous, Prismatic};
use model::{BodyTree, Input, Layout, Robot, State};
use nalgebra::Vector3;

use crate::trees::{GRAVITY, Random, chain, mass_at, scenario};

fn accelerations(robot: &Robot, state: &State) -> Result<Vec<f64>, ReferenceError> {
    let input = Input { efforts: vec![1.0; state.positions.len()], ..Input::zero(0) };
    let mut dynamics = Dynamics::new(&BodyTree::from(robot), state.base.is_some());
    dynamics.forward(&GRAVITY, state, &input).map(<[f64]>::to_vec)
}

fn singular_at(joint: Option<&str>) -> Option<ReferenceError> {
    Some(ReferenceError::SingularMassMatrix { joint: joint.map(String::from) })
}

fn at_rest(joints: usize) -> State {
    State::zero(Layout { floating_base: false, joints })
}

#[test]
fn a_massless_leaf_is_named_even_if_friction_holds_it() {
    let body = mass_at(1.0, Vector3::x(), [0.1; 3]);
    let mut robot = chain(&[(Continuous, Vector3::y(), body), (Continuous, Vector3::z(), None)]);
    robot.joints[1].friction = 5.0;
    assert_eq!(accelerations(&robot, &at_rest(2)).err(), singular_at(Some("joint2")));
    assert_eq!(solve(&scenario(robot, at_rest(2)), &[0.0]).err(), singular_at(Some("joint2")));
}

#[test]
fn round_off_hides_no_singularity_at_any_scale() {
    for seed in 0..300 {
        let mut random = Random::new(seed);
        let (axis, mass) = (random.vector(1.0), 10_f64.powf(random.between(-9.0, 9.0)));
        let body = mass_at(mass, random.vector(1.0), [0.1 * mass, 0.2 * mass, 0.25 * mass]);
        let kind = if seed % 2 == 0 { Continuous } else { Prismatic };

        let mut twice = chain(&[(kind, axis, None), (kind, axis, body)]);
        let mut state = random.state(&twice, false);
        assert_eq!(accelerations(&twice, &state).err(), singular_at(Some("joint1")), "{seed}");
        (twice.joints[1].friction, state.velocities[1]) = (1e30, 0.0);
        assert_eq!(accelerations(&twice, &state).err(), singular_at(Some("joint1")), "{seed}");

        let on_axis = chain(&[(Continuous, axis, mass_at(mass, axis * 0.7, [0.0; 3]))]);
        assert_eq!(accelerations(&on_axis, &at_rest(1)).err(), singular_at(Some("joint1")));

        let massless_base = chain(&[(kind, axis, body)]);
        let state = random.state(&massless_base, true);
        assert_eq!(accelerations(&massless_base, &state).err(), singular_at(None), "{seed}");
    }
}

#[test]
fn a_tiny_link_on_a_huge_one_keeps_its_digits() {
    let mut robot = chain(&[
        (Continuous, Vector3::y(), mass_at(1e4, Vector3::x() * 5.0, [1e5; 3])),
        (Continuous, Vector3::x(), mass_at(1e-6, Vector3::zeros(), [1e-14; 3])),
    ]);
    robot.joints[1].parent_from_joint = (Vector3::x() * 10.0).into();
    assert!((accelerations(&robot, &at_rest(2)).unwrap()[1] / 1e14 - 1.0).abs() < 1e-14);
}

#[test]
fn a_negative_moment_is_used_as_written_while_the_sum_is_positive() {
    let robot = |moment| {
        chain(&[(Continuous, Vector3::x(), mass_at(1.0, Vector3::y(), [moment, 1.0, 1.0]))])
    };
    let want = (1.0 + GRAVITY.z) / 0.75;
    assert!((accelerations(&robot(-0.25), &at_rest(1)).unwrap()[0] - want).abs() < 1e-13);
    assert_eq!(accelerations(&robot(-1.25), &at_rest(1)).err(), singular_at(Some("joint1")));
}
