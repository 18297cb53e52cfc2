//! Conservation laws, stiffness, and the error estimate.

use analytic::ReferenceError;
use analytic::multibody::{Dynamics, solve};
use model::JointKind::{Continuous, Prismatic};
use model::{BodyTree, Input, RobotScenario, Schedule, State};
use nalgebra::Vector3;

use crate::trees::{GRAVITY, Random, chain, distance, mass_at, scenario, times};

fn dynamics(scenario: &RobotScenario) -> Dynamics {
    Dynamics::new(&BodyTree::from(&scenario.urdf.robot), scenario.initial.base.is_some())
}

#[test]
fn energy_changes_only_by_the_work_of_the_efforts() {
    for seed in 0..30 {
        let mut random = Random::new(seed);
        let robot = random.robot(1 + seed as usize % 8);
        let (initial, efforts) =
            (random.state(&robot, seed % 2 == 1), random.input(&robot).efforts);
        let mut scenario = scenario(robot, initial);
        scenario.inputs = Schedule::constant(Input { efforts: efforts.clone(), ..Input::zero(0) });
        let mut dynamics = dynamics(&scenario);
        let mut balance = |state: &State| {
            let work: f64 =
                state.positions.iter().zip(&efforts).map(|(q, effort)| q * effort).sum();
            dynamics.energy(&GRAVITY, state).total() - work
        };
        let states = solve(&scenario, &times(0.7, 10)).unwrap().states;
        for index in 0..states.len() {
            let drift = balance(&states.state(index)) - balance(&scenario.initial);
            assert!(drift.abs() < 1e-9, "seed {seed}: {drift:e} J");
        }
    }
}

#[test]
fn no_joint_force_changes_a_free_robots_momentum() {
    for seed in 0..20 {
        let mut random = Random::new(seed);
        let robot = random.lossy_robot(6);
        let (initial, efforts) = (random.state(&robot, true), random.input(&robot).efforts);
        let mass: f64 = robot.links.iter().filter_map(|link| Some(link.inertial?.mass)).sum();
        let mut scenario = scenario(robot, initial);
        scenario.inputs = Schedule::constant(Input { efforts, ..Input::zero(0) });
        let last = solve(&scenario, &[0.5]).unwrap().states.state(0);
        let [before, after] = [&scenario.initial, &last].map(|s| dynamics(&scenario).momentum(s));
        let fallen = before.linear + GRAVITY * mass * 0.5;
        assert!(distance(after.linear.as_slice(), fallen.as_slice()) < 1e-10, "seed {seed}");
        assert!(distance(after.angular.as_slice(), before.angular.as_slice()) < 1e-10, "{seed}");
    }
}

#[test]
fn the_times_asked_for_do_not_change_the_motion() {
    let mut random = Random::new(3);
    let robot = random.lossy_robot(4);
    let initial = random.state(&robot, false);
    let scenario = scenario(robot, initial);
    let dense = solve(&scenario, &times(1.0, 100_000)).unwrap().states;
    let sparse = solve(&scenario, &[0.5, 0.5, 1.0]).unwrap().states;
    assert_eq!([sparse.row(0), sparse.row(1)], [dense.row(50_000); 2]);
    assert_eq!(sparse.row(2), dense.row(100_000));
    assert_eq!(dense.state(0), scenario.initial);
    assert!(solve(&scenario, &[]).unwrap().states.is_empty());
}

#[test]
fn a_robot_with_nothing_to_move_has_empty_states() {
    let initial = State { base: None, positions: Vec::new(), velocities: Vec::new() };
    assert_eq!(solve(&scenario(chain(&[]), initial), &[0.0, 1.0]).unwrap().states.len(), 2);
}

#[test]
fn stiff_damping_follows_its_closed_form() {
    let (mass, damping) = (1e-3, 1e4);
    let mut robot = chain(&[(Prismatic, Vector3::z(), mass_at(mass, Vector3::zeros(), [1.0; 3]))]);
    robot.joints[0].damping = damping;
    let mut scenario =
        scenario(robot, State { base: None, positions: vec![0.0], velocities: vec![3.0] });
    scenario.inputs = Schedule::constant(Input { efforts: vec![5e3], ..Input::zero(0) });
    let times = [0.0, 1e-8, 1e-7, 1e-6, 1e-5, 0.01, 1.0, 100.0];
    let solution = solve(&scenario, &times).unwrap();
    assert!(solution.method.contains("Radau"));
    let (rate, terminal) = (damping / mass, (5e3 + mass * GRAVITY.z) / damping);
    for (index, (row, time)) in solution.states.rows().zip(times).enumerate() {
        let position = terminal * time - (3.0 - terminal) * (-rate * time).exp_m1() / rate;
        let velocity = terminal + (3.0 - terminal) * (-rate * time).exp();
        assert!(distance(row, &[position, velocity]) < 1e-12, "at {time}: {row:?}");
        assert!((row[0] - position).abs() <= solution.position_errors[index]);
        assert!((row[1] - velocity).abs() <= solution.velocity_errors[index]);
    }
}

#[test]
fn stiff_free_robots_keep_their_angular_momentum() {
    for seed in 0..4 {
        let mut random = Random::new(seed);
        let mut robot = random.lossy_robot(5);
        for joint in &mut robot.joints {
            (joint.damping, joint.friction) = (1e6, 0.1 * joint.friction);
        }
        let initial = random.state(&robot, true);
        let scenario = scenario(robot, initial);
        let solution = solve(&scenario, &times(2.0, 7)).unwrap();
        assert!(solution.method.contains("Radau"), "seed {seed}");
        let want = dynamics(&scenario).momentum(&scenario.initial).angular;
        for index in 0..solution.states.len() {
            let got = dynamics(&scenario).momentum(&solution.states.state(index)).angular;
            assert!(distance(got.as_slice(), want.as_slice()) < 1e-10, "seed {seed}");
        }
    }
}

fn double_pendulum() -> RobotScenario {
    let bob = mass_at(1.0, Vector3::z() * 0.3, [1e-3; 3]);
    let mut robot = chain(&[(Continuous, Vector3::y(), bob); 2]);
    robot.joints[1].parent_from_joint = (Vector3::z() * 0.3).into();
    scenario(robot, State { base: None, positions: vec![0.5, 1.0], velocities: vec![0.0; 2] })
}

/// Without losses a motion can be run backwards, and the miss at its start is true error.
#[test]
fn the_estimate_grows_with_chaos_as_the_true_error_does() {
    let mut scenario = double_pendulum();
    let long = solve(&scenario, &times(30.0, 30)).unwrap();
    assert!(long.position_errors[1] < 1e-9 && long.position_errors[30] > 0.1);
    assert!(long.position_errors.is_sorted() && long.velocity_errors.is_sorted());

    let start = scenario.initial.positions.clone();
    scenario.initial = long.states.state(4);
    scenario.initial.velocities.iter_mut().for_each(|velocity| *velocity = -*velocity);
    let back = solve(&scenario, &[4.0]).unwrap();
    let miss = distance(&back.states.state(0).positions, &start);
    let estimate = back.position_errors[0];
    assert!(miss > 1e-11 && miss < estimate && estimate < 1000.0 * miss, "{miss:e} {estimate:e}");
}

#[test]
fn the_estimate_sees_chaos_when_a_schedule_sets_every_step() {
    let mut scenario = double_pendulum();
    let plain = solve(&scenario, &[8.0]).unwrap();
    let rows = (0..16_000).map(|row| (f64::from(row) / 2000.0, Input::zero(2)));
    scenario.inputs = Schedule::from_rows(rows.collect()).unwrap();
    let cut = solve(&scenario, &[8.0]).unwrap();
    assert!(cut.position_errors[0] > 1e-9, "{:?}", cut.position_errors);
    assert!(distance(cut.states.row(0), plain.states.row(0)) < plain.velocity_errors[0]);
}

#[test]
fn a_hopeless_motion_is_refused() {
    let mut scenario = double_pendulum();
    for effort in [1e18, 1e300] {
        scenario.inputs = Schedule::constant(Input { efforts: vec![effort; 2], ..Input::zero(0) });
        let outcome = solve(&scenario, &[1.0]);
        assert!(matches!(outcome, Err(ReferenceError::Inaccurate { .. })), "{outcome:?}");
    }
}
