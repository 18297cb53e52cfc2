//! The textbook schemes.

use std::collections::HashSet;

use analytic::multibody::{Dynamics, solve};
use analytic::recurrence::{Damping, Recurrence, Scheme, Turn};
use model::JointKind::Prismatic;
use model::{BaseState, BodyTree, Conditions, Input, RobotScenario, Schedule, State};
use nalgebra::Vector3;

use crate::tables::read_scenario;
use crate::trees::{Random, chain, distance, mass_at, scenario, times};

/// The state after each step.
fn run(scenario: &RobotScenario, scheme: Scheme, timestep: f64, steps: usize) -> Vec<State> {
    let conditions = Conditions { gravity: scenario.gravity, timestep };
    let tree = BodyTree::from(&scenario.urdf.robot);
    let mut recurrence = Recurrence::new(&tree, scheme, &conditions, &scenario.initial);
    (0..steps).map(|_| recurrence.step(scenario.inputs.at(0.0)).unwrap().clone()).collect()
}

fn euler(damping: Damping, turn: Turn) -> Scheme {
    Scheme::SemiImplicitEuler { damping, turn }
}

#[test]
fn semi_implicit_euler_has_its_known_error_on_the_swinging_pendulum() {
    let scenario = read_scenario("pendulum_swing");
    let truth = solve(&scenario, &times(10.0, 10_000)).unwrap().states;
    let states = run(&scenario, Scheme::ALL[0], 1e-3, 10_000);
    let errors = states.iter().zip(truth.rows().skip(1)).map(|(s, row)| s.positions[0] - row[0]);
    let largest = errors.map(f64::abs).fold(0.0, f64::max);
    assert!((largest - 2.744e-3).abs() < 5e-7, "{largest:e}");
}

#[test]
fn every_scheme_converges_at_its_order() {
    for floating in [false, true] {
        let mut random = Random::new(5);
        let mut robot = random.robot(4);
        robot.joints.iter_mut().for_each(|joint| joint.damping = 0.2);
        let (initial, input) = (random.state(&robot, floating), random.input(&robot));
        let scenario =
            RobotScenario { inputs: Schedule::constant(input), ..scenario(robot, initial) };
        let truth = solve(&scenario, &[0.25]).unwrap().states;
        for &scheme in Scheme::ALL {
            let [coarse, fine] = [64, 128].map(|steps| {
                let last = run(&scenario, scheme, 0.25 / steps as f64, steps).pop().unwrap();
                distance(&last.values().collect::<Vec<_>>(), truth.row(0))
            });
            let order = (coarse / fine).log2();
            assert!((order - f64::from(scheme.order())).abs() < 0.1, "{scheme}: {order}");
        }
    }
}

#[test]
fn one_step_of_damping_and_friction_is_as_the_textbook_has_it() {
    let mut robot = chain(&[(Prismatic, Vector3::z(), mass_at(2.0, Vector3::zeros(), [1.0; 3]))]);
    (robot.joints[0].damping, robot.joints[0].friction) = (5.0, 4.0);
    let initial = State { base: None, positions: vec![0.0], velocities: vec![1.0] };
    let scenario = RobotScenario { gravity: Vector3::zeros(), ..scenario(robot, initial) };
    for (damping, want) in [
        (Damping::Explicit, 1.1 / 2.0),
        (Damping::Implicit, 1.6 / 2.5),
        (Damping::ImplicitBeforeFriction, 2.0 / 2.5 - 0.4 / 2.0),
    ] {
        let states = run(&scenario, euler(damping, Turn::Exponential), 0.1, 6);
        assert!(distance(&states[0].values().collect::<Vec<_>>(), &[0.1 * want, want]) < 1e-15);
        assert_eq!((&states[4], states[5].velocities[0]), (&states[5], 0.0));
    }
}

#[test]
fn a_free_body_turns_by_the_angle_that_its_scheme_names() {
    let mut robot = chain(&[]);
    robot.links[0].inertial = mass_at(1.0, Vector3::zeros(), [1.0; 3]);
    let base = BaseState { angular_velocity: Vector3::new(6.0, 0.0, 8.0), ..BaseState::default() };
    let initial = State { base: Some(base), positions: Vec::new(), velocities: Vec::new() };
    let scenario = scenario(robot, initial);
    for (turn, want) in [(Turn::Exponential, 1.0), (Turn::Cayley, 2.0 * 0.5_f64.atan())] {
        let base = run(&scenario, euler(Damping::Explicit, turn), 0.1, 1)[0].base.unwrap();
        assert!((base.orientation.angle() - want).abs() < 1e-15);
        assert!((base.position - scenario.gravity * 0.01).norm() < 1e-15);
    }
}

#[test]
fn schemes_are_distinct_exactly_where_their_steps_differ() {
    for (floating, damping) in [(false, 0.0), (false, 0.3), (true, 0.0), (true, 0.3)] {
        for (joints, friction) in [(0, 0.0), (1, 0.0), (1, 0.1), (4, 0.0), (4, 0.1)] {
            let mut random = Random::new(5);
            let mut robot = random.robot(joints);
            robot.joints.iter_mut().for_each(|j| (j.damping, j.friction) = (damping, friction));
            let (tree, initial) = (BodyTree::from(&robot), random.state(&robot, floating));
            let scenario = scenario(robot, initial);
            let end = |scheme: &Scheme| -> Vec<f64> {
                run(&scenario, *scheme, 0.01, 5)[4].values().collect()
            };
            let kept: Vec<_> =
                Scheme::distinct(Scheme::ALL, &tree, floating).iter().map(end).collect();
            for scheme in Scheme::ALL.iter().filter(|_| floating || joints > 0) {
                let twins = kept.iter().filter(|kept| distance(kept, &end(scheme)) < 1e-14).count();
                assert_eq!(twins, 1, "{scheme}, {joints} joints, {floating}, {damping}");
            }
        }
    }
}

#[test]
fn every_scheme_has_a_name_of_its_own() {
    let names: HashSet<_> = Scheme::ALL.iter().map(Scheme::to_string).collect();
    assert_eq!(names.len(), Scheme::ALL.len());
}

#[test]
fn an_unstable_scheme_diverges_without_a_panic() {
    let mut random = Random::new(2);
    let mut robot = random.lossy_robot(6);
    robot.joints.iter_mut().for_each(|joint| joint.damping = 1e6);
    let (tree, initial) = (BodyTree::from(&robot), random.state(&robot, true));
    let conditions = Conditions { gravity: Vector3::zeros(), timestep: 1e-3 };
    let input = Input::zero(tree.joints.len());
    let stays_tame = |scheme| {
        let mut recurrence = Recurrence::new(&tree, scheme, &conditions, &initial);
        let tame = |state: &State| state.values().all(|value| value.abs() < 100.0);
        (0..200).filter(|_| recurrence.step(&input).is_ok_and(tame)).count() == 200
    };
    for &scheme in Scheme::ALL {
        let stable = scheme.damps_implicitly()
            || scheme == euler(Damping::ImplicitBeforeFriction, Turn::Exponential);
        assert_eq!(stays_tame(scheme), stable, "{scheme}");
    }
}

#[test]
fn implicit_coriolis_forces_lose_the_energy_that_explicit_ones_gain() {
    let mut scenario = read_scenario("box_tumbling");
    scenario.initial.base.as_mut().unwrap().angular_velocity = Vector3::new(2.0, 3.0, 4.0);
    scenario.gravity = Vector3::zeros();
    let mut dynamics = Dynamics::new(&BodyTree::from(&scenario.urdf.robot), true);
    let mut energy = |state: &State| dynamics.energy(&Vector3::zeros(), state).total();
    let [explicit, implicit] = [Scheme::ALL[0], Scheme::ImplicitCoriolis]
        .map(|scheme| energy(&run(&scenario, scheme, 1e-5, 1)[0]) - energy(&scenario.initial));
    assert!(explicit > 0.0 && (implicit / explicit + 1.0).abs() < 1e-2, "{explicit} {implicit}");
}

#[test]
fn a_base_that_is_stepped_at_its_centre_of_mass_keeps_its_momentum() {
    let mut random = Random::new(1);
    let robot = random.robot(0);
    let mut dynamics = Dynamics::new(&BodyTree::from(&robot), true);
    let initial = random.state(&robot, true);
    let scenario = RobotScenario { gravity: Vector3::zeros(), ..scenario(robot, initial) };
    let [at_origin, at_center] = [Scheme::ALL[0], Scheme::ImplicitCoriolis].map(|scheme| {
        let after = dynamics.momentum(&run(&scenario, scheme, 0.01, 100)[99]).linear;
        (after - dynamics.momentum(&scenario.initial).linear).norm()
    });
    assert!(at_origin > 1e-3 && at_center < 1e-13, "{at_origin} {at_center}");
}
