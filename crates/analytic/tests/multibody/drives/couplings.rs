//! What is particular to a gear train: its friction, and when it has no inertia.

use analytic::ReferenceError;
use analytic::multibody::Dynamics;
use model::JointKind::{Continuous, Prismatic};
use model::mechanism::{Builder, Coupling};
use model::{Input, Robot};
use nalgebra::Vector3;

use crate::trees::{GRAVITY, Random, chain, distance, mass_at};

/// With the second joint following the first.
fn geared(robot: &Robot, multiplier: f64) -> Builder {
    let mut parts = Builder::from(robot);
    parts.joints_mut()[1].coupling = Some(Coupling::new(0, multiplier, 0.0));
    parts
}

fn from_rest(parts: &Builder, efforts: [f64; 2]) -> Result<Vec<f64>, ReferenceError> {
    let mechanism = parts.clone().build();
    let input = Input { efforts: efforts.into(), ..Input::zero(0) };
    let state = mechanism.coordinates().zero_state();
    Dynamics::of(&mechanism).forward(&GRAVITY, &state, &input).map(<[f64]>::to_vec)
}

#[test]
fn a_massless_follower_adds_its_rotor_its_friction_and_its_effort_to_its_leader() {
    let wheel = mass_at(1.0, Vector3::zeros(), [0.5; 3]);
    let robot = chain(&[(Continuous, Vector3::y(), wheel), (Prismatic, Vector3::x(), None)]);
    let mut parts = geared(&robot, -2.0);
    assert!(distance(&from_rest(&parts, [1.0, 0.0]).unwrap(), &[2.0, -4.0]) < 1e-15);

    parts.joints_mut()[0].friction = 1.0;
    (parts.joints_mut()[1].friction, parts.joints_mut()[1].armature) = (3.0, 0.125);
    assert_eq!(from_rest(&parts, [0.9, -3.0]).unwrap(), [0.0; 2]);
    assert!(distance(&from_rest(&parts, [1.5, -3.0]).unwrap(), &[0.5, -1.0]) < 1e-15);
}

#[test]
fn round_off_hides_no_gear_train_that_moves_nothing() {
    for seed in 0..300 {
        let mut random = Random::new(seed);
        let (axis, mass) = (random.vector(1.0), 10_f64.powf(random.between(-9.0, 9.0)));
        let body = mass_at(mass, random.vector(1.0), [0.1 * mass, 0.2 * mass, 0.25 * mass]);
        let kind = if seed % 2 == 0 { Continuous } else { Prismatic };
        let singular = Err(ReferenceError::SingularMassMatrix { joint: Some("joint1".into()) });

        let twice = chain(&[(kind, axis, None), (kind, axis, body)]);
        assert_eq!(from_rest(&geared(&twice, -1.0), [1.0, 0.0]), singular, "{seed}");
        assert!(from_rest(&geared(&twice, -0.999), [1.0, 0.0]).is_ok(), "{seed}");

        let point = mass_at(mass, axis * 0.7, [0.0; 3]);
        let on_axis = chain(&[(Continuous, axis, None), (Continuous, axis, point)]);
        assert_eq!(from_rest(&geared(&on_axis, 2.0), [1.0, 0.0]), singular, "{seed}");
    }
}
