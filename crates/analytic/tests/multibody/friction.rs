//! Sticking, slipping and breaking away in the true motion.

use analytic::multibody::solve;
use analytic::recurrence::{Recurrence, Scheme};
use model::JointKind::{Continuous, Prismatic};
use model::{BodyTree, Conditions, Input, RobotScenario, Schedule, State};
use nalgebra::Vector3;

use crate::trees::{GRAVITY, Random, chain, distance, mass_at, scenario, times};

/// 2 kg on a level rail with 4 N of friction.
fn block(velocity: f64, pushes: &[(f64, f64)]) -> RobotScenario {
    let mut robot = chain(&[(Prismatic, Vector3::x(), mass_at(2.0, Vector3::zeros(), [1.0; 3]))]);
    robot.joints[0].friction = 4.0;
    let initial = State { base: None, positions: vec![0.0], velocities: vec![velocity] };
    let rows =
        pushes.iter().map(|&(at, push)| (at, Input { efforts: vec![push], ..Input::zero(0) }));
    let inputs = Schedule::from_rows(rows.collect()).unwrap();
    RobotScenario { inputs, gravity: Conditions::DEFAULT_GRAVITY, ..scenario(robot, initial) }
}

#[test]
fn a_block_stops_stays_exactly_still_and_breaks_away_on_time() {
    let scenario = block(1.0, &[(0.0, 0.0), (1.0, -4.0), (2.0, -6.0), (3.0, 6.0)]);
    let states = solve(&scenario, &[0.25, 0.6, 1.5, 2.0, 3.0, 4.2]).unwrap().states;
    assert!(distance(states.row(0), &[0.1875, 0.5]) < 1e-14);
    assert!(distance(states.row(1), &[0.25, 0.0]) < 1e-14);
    assert_eq!([states.row(2), states.row(3)], [&[states.row(1)[0], 0.0]; 2]);
    assert!(distance(states.row(4), &[-0.25, -1.0]) < 1e-14);
    // It stops at 3.2 s and −0.35 m, and turns round at once.
    assert!(distance(states.row(5), &[0.15, 1.0]) < 1e-13);
}

/// A balanced carriage on a level rail, shaken by a flywheel with a mass off its axis. The wheel
/// is so heavy that its speed stays put, and the largest shaking force is 1 N.
fn shaker(friction: f64, velocity: f64, push: f64) -> RobotScenario {
    let mut robot = chain(&[
        (Prismatic, Vector3::x(), mass_at(0.99, Vector3::zeros(), [1.0; 3])),
        (Continuous, Vector3::z(), mass_at(0.01, Vector3::y(), [1e12; 3])),
    ]);
    robot.joints[0].friction = friction;
    let initial = State { base: None, positions: vec![0.0; 2], velocities: vec![velocity, 10.0] };
    let inputs = Schedule::constant(Input { efforts: vec![push, 0.0], ..Input::zero(0) });
    RobotScenario { inputs, gravity: Vector3::zeros(), ..scenario(robot, initial) }
}

#[test]
fn a_load_that_passes_the_friction_only_briefly_still_moves_the_joint() {
    let held = solve(&shaker(1.000_001, 0.0, 0.0), &[10.0]).unwrap();
    assert_eq!(held.states.row(0)[0], 0.0);
    // The load peaks 32 times in 10 s, and each peak starts a slip that then ends.
    let shaken = solve(&shaker(0.999_999, 0.0, 0.0), &[10.0]).unwrap();
    assert!(shaken.method.contains("with 64 events"), "{}", shaken.method);
}

#[test]
fn a_velocity_that_would_dip_through_zero_within_a_step_sticks() {
    // The push cancels the friction, so v = v₀ − 0.1 (1 − cos 10t) for as long as it slips.
    let last_velocity = |dip: f64| {
        let solution = solve(&shaker(5.0, 0.2 - dip, 5.0), &[0.2 * std::f64::consts::PI]).unwrap();
        solution.states.row(0)[2]
    };
    assert!((last_velocity(-1e-8) - (0.2 + 1e-8)).abs() < 1e-12);
    assert!((last_velocity(1e-8) - 0.2).abs() < 1e-12);
}

/// The impulse scheme knows nothing of events, so its limit is an independent answer.
#[test]
fn stepping_with_impulses_tends_to_the_same_motion_on_random_trees() {
    let mut stopped = 0;
    for seed in 0..12 {
        let mut random = Random::new(seed);
        let robot = random.lossy_robot(6);
        let (tree, initial) = (BodyTree::from(&robot), random.state(&robot, seed % 2 == 1));
        let scenario = scenario(robot, initial);
        let truth = solve(&scenario, &times(0.5, 10)).unwrap().states;
        let conditions = Conditions { gravity: GRAVITY, timestep: 1e-5 };
        let mut stepped = Recurrence::new(&tree, Scheme::ALL[0], &conditions, &scenario.initial);
        let input = scenario.inputs.at(0.0);
        for index in 1..truth.len() {
            let got = (0..5000).map(|_| stepped.step(input).unwrap().clone()).last().unwrap();
            let row: Vec<_> = got.values().collect();
            assert!(distance(&row, truth.row(index)) < 1e-3, "seed {seed}");
            for (got, want) in got.velocities.iter().zip(truth.state(index).velocities) {
                assert_eq!(*got == 0.0, want == 0.0, "seed {seed}");
                stopped += usize::from(want == 0.0);
            }
        }
    }
    assert!(stopped > 100);
}
