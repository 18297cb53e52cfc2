//! The suite's files, against the textbook equations and published figures that they stand for.

use analytic::multibody::{self, Dynamics};
use analytic::pendulum::{Cylinder, EllipticSolution, Pendulum, PendulumState};
use approx::assert_relative_eq;
use model::{BodyTree, Input, State};
use nalgebra::{Matrix2, UnitQuaternion, Vector2, Vector3};
use proptest::prelude::*;

use crate::support::*;

const GRAVITY: f64 = 9.81;

/// From the positions and velocities of two joints, and their efforts, to their accelerations.
type Equations = fn([f64; 4], [f64; 2]) -> Vector2<f64>;

fn cart_pole([_, angle, _, rate]: [f64; 4], [force, torque]: [f64; 2]) -> Vector2<f64> {
    let (cart, pole) = (2.0, Cylinder { mass: 0.5, length: 1.0, radius: 0.02 });
    let moment = pole.mass * pole.length / 2.0;
    let coupling = moment * angle.cos();
    let mass = Matrix2::new(cart + pole.mass, coupling, coupling, pole.inertia_about_pivot());
    let forces = Vector2::new(
        force + moment * rate * rate * angle.sin(),
        torque + moment * GRAVITY * angle.sin(),
    );
    mass.try_inverse().unwrap() * forces
}

fn double_pendulum([q1, q2, v1, v2]: [f64; 4], [shoulder, elbow]: [f64; 2]) -> Vector2<f64> {
    let upper = Cylinder { mass: 1.5, length: 0.6, radius: 0.02 };
    let lower = Cylinder { mass: 1.0, length: 0.4, radius: 0.02 };
    let (i1, i2) = (
        upper.inertia_about_pivot() + lower.mass * upper.length.powi(2),
        lower.inertia_about_pivot(),
    );
    let (moment1, moment2) =
        ((upper.mass / 2.0 + lower.mass) * upper.length, lower.mass * lower.length / 2.0);
    let (sin, cos) = (moment2 * upper.length * q2.sin(), moment2 * upper.length * q2.cos());
    let mass = Matrix2::new(i1 + i2 + 2.0 * cos, i2 + cos, i2 + cos, i2);
    let lower_weight = moment2 * GRAVITY * (q1 + q2).sin();
    let torques = Vector2::new(
        shoulder + sin * v2 * (2.0 * v1 + v2) + moment1 * GRAVITY * q1.sin() + lower_weight,
        elbow - sin * v1 * v1 + lower_weight,
    );
    mass.try_inverse().unwrap() * torques
}

const TEXTBOOK: [(&str, Equations); 2] =
    [("cart_pole", cart_pole), ("double_pendulum", double_pendulum)];

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn accelerations_are_the_textbooks(row in prop::array::uniform4(-4.0..4.0), efforts in prop::array::uniform2(-5.0..5.0)) {
        for (name, equations) in TEXTBOOK {
            let scenario = robot_scenario(name);
            let mut dynamics = Dynamics::new(&BodyTree::from(&scenario.urdf.robot), false);
            let state = State { base: None, positions: row[..2].to_vec(), velocities: row[2..].to_vec() };
            let input = Input { efforts: efforts.to_vec(), ..Input::zero(2) };
            let got = dynamics.forward(&scenario.gravity, &state, &input).unwrap();
            assert_agree(&format!("{name} accelerations"), got, equations(row, efforts).as_slice(), 1e-12);
        }
    }
}

#[test]
fn motions_are_the_textbooks() {
    for (name, equations) in TEXTBOOK {
        let scenario = robot_scenario(name);
        let times = grid(suite_scenario(name).clock.duration(), 20);
        let initial = scenario.initial.values().collect::<Vec<_>>().try_into().unwrap();
        let want = runge_kutta(initial, &times, 5000, |time, row: [f64; 4]| {
            let accelerations =
                equations(row, scenario.inputs.at(time).efforts[..].try_into().unwrap());
            [row[2], row[3], accelerations[0], accelerations[1]]
        });
        assert_agree(
            name,
            &values(&multibody::solve(&scenario, &times).unwrap().states),
            &want,
            1e-9,
        );
    }
}

#[test]
fn the_iftomm_pendulum_is_a_unit_point_mass_released_level() {
    let scenario = robot_scenario("iftomm_pendulum");
    let pendulum =
        Pendulum::from_tree(&BodyTree::from(&scenario.urdf.robot), &scenario.gravity).unwrap();
    assert_eq!(scenario.initial, State::zero(scenario.initial.layout()));
    assert_relative_eq!(pendulum.inertia(), 1.0, max_relative = 2.0 * f64::EPSILON);
    assert_relative_eq!(pendulum.gravity_torque(0.0), -GRAVITY, max_relative = 2.0 * f64::EPSILON);
    // 4 K(1/√2) / √g
    let period =
        EllipticSolution::new(&pendulum, PendulumState::default()).unwrap().period().unwrap();
    assert_relative_eq!(period, 4.0 * 1.854_074_677_301_372 / GRAVITY.sqrt(), epsilon = 1e-14);

    let drift = |timestep: f64| {
        let mut state = PendulumState::default();
        let energies = (0..(10.0 / timestep) as u32).map(|_| {
            state = pendulum.semi_implicit_euler(state, 0.0, timestep);
            pendulum.energy(state).abs()
        });
        energies.fold(0.0, f64::max)
    };
    assert_relative_eq!(drift(1e-3), 13.5e-3, epsilon = 0.05e-3);
    assert!(drift(3.7e-6) < 5e-5);
}

#[test]
fn the_boxes_start_with_their_published_energies() {
    for (name, published) in [("box_simple", 5.001041625), ("box_tumbling", 368.5464125)] {
        let scenario = robot_scenario(name);
        let mut dynamics = Dynamics::new(&BodyTree::from(&scenario.urdf.robot), true);
        let energy = dynamics.energy(&scenario.gravity, &scenario.initial).kinetic;
        // The published energies are those of inertias rounded to six decimals.
        let rounding = 0.5 * 5e-7 * scenario.initial.base.unwrap().angular_velocity.norm_squared();
        assert_relative_eq!(energy, published, epsilon = rounding);
    }
}

#[test]
fn the_simple_box_drifts_and_spins_evenly() {
    let solution = multibody::solve(&robot_scenario("box_simple"), &[0.0, 10.0]).unwrap();
    let end = solution.states.state(1).base.unwrap();
    assert_relative_eq!(end.position, Vector3::new(-9.0, 4.0, 1.0), epsilon = 1e-11);
    assert!(end.orientation.angle_to(&UnitQuaternion::from_euler_angles(5.0, 0.0, 0.0)) < 1e-11);
}

#[test]
fn every_file_is_described_and_reads_without_a_warning() {
    let names: Vec<_> = std::fs::read_dir(project_file("scenarios"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    assert!(!names.is_empty());
    for path in names {
        let scenario = model::scenario::Scenario::read(&path).unwrap();
        assert!(!scenario.description.is_empty(), "{}", scenario.name);
        assert_eq!(scenario.warnings, []);
        if let Some(robot) = scenario.robot() {
            assert_eq!(robot.lint(), model::Lint::default());
        }
    }
}
