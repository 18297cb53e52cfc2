//! The three algorithms against each other, on random trees.

use analytic::multibody::Dynamics;
use model::{BodyTree, Input, Robot, State};
use nalgebra::DVector;

use crate::trees::{GRAVITY, Random, distance};

struct Case {
    seed: u64,
    tree: BodyTree,
    dynamics: Dynamics,
    state: State,
    input: Input,
}

fn cases(robot: fn(&mut Random, usize) -> Robot) -> impl Iterator<Item = Case> {
    (0..400).map(move |seed| {
        let mut random = Random::new(seed);
        let robot = robot(&mut random, seed as usize / 2 % 16);
        let (tree, floating) = (BodyTree::from(&robot), seed % 2 == 1);
        let (state, input) = (random.state(&robot, floating), random.input(&robot));
        Case { seed, dynamics: Dynamics::new(&tree, floating), tree, state, input }
    })
}

fn forces(state: &State, input: &Input) -> Vec<f64> {
    let wrench = input.base_wrench.force.iter().chain(&input.base_wrench.torque);
    wrench.filter(|_| state.base.is_some()).chain(&input.efforts).copied().collect()
}

fn velocities(state: &State) -> DVector<f64> {
    let base =
        state.base.iter().flat_map(|base| base.velocity.iter().chain(&base.angular_velocity));
    DVector::from_vec(base.chain(&state.velocities).copied().collect())
}

#[test]
fn inverse_dynamics_undoes_forward_dynamics() {
    for Case { seed, mut dynamics, state, input, .. } in cases(Random::robot) {
        let accelerations = dynamics.forward(&GRAVITY, &state, &input).unwrap().to_vec();
        let found = dynamics.inverse(&GRAVITY, &state, &accelerations);
        assert!(distance(found, &forces(&state, &input)) < 1e-11, "seed {seed}");
    }
}

#[test]
fn the_mass_matrix_agrees_with_both_and_with_energy_and_momentum() {
    for Case { seed, mut dynamics, state, input, .. } in cases(Random::robot) {
        let matrix = dynamics.mass_matrix(&state);
        let accelerations = dynamics.forward(&GRAVITY, &state, &input).unwrap().to_vec();
        let bias = dynamics.inverse(&GRAVITY, &state, &vec![0.0; accelerations.len()]).to_vec();
        let found = &matrix * DVector::from_vec(accelerations) + DVector::from_vec(bias);
        assert!(distance(found.as_slice(), &forces(&state, &input)) < 1e-11, "seed {seed}");

        let momenta = matrix * velocities(&state);
        let kinetic = dynamics.energy(&GRAVITY, &state).kinetic;
        assert!(distance(&[kinetic], &[0.5 * momenta.dot(&velocities(&state))]) < 1e-13);
        if state.base.is_some() {
            let linear = dynamics.momentum(&state).linear;
            assert!(distance(linear.as_slice(), &momenta.as_slice()[..3]) < 1e-13, "seed {seed}");
        }
    }
}

#[test]
fn friction_obeys_coulombs_law_on_every_joint_at_once() {
    let (mut stuck, mut breaking) = (0, 0);
    for Case { seed, tree, mut dynamics, mut state, input } in cases(Random::lossy_robot) {
        state.velocities.iter_mut().filter(|velocity| **velocity < 1.0).for_each(|v| *v = 0.0);
        let accelerations = dynamics.forward(&GRAVITY, &state, &input).unwrap().to_vec();
        let needed = dynamics.inverse(&GRAVITY, &state, &accelerations);
        let first = needed.len() - tree.joints.len();
        for (index, joint) in tree.joints.iter().enumerate() {
            let (velocity, acceleration) = (state.velocities[index], accelerations[first + index]);
            let friction = needed[first + index] - input.efforts[index] + joint.damping * velocity;
            if velocity == 0.0 && acceleration == 0.0 {
                assert!(friction.abs() <= joint.friction + 1e-10, "seed {seed}");
                stuck += 1;
            } else {
                let way = if velocity == 0.0 { acceleration } else { velocity }.signum();
                assert!((friction + way * joint.friction).abs() < 1e-10, "seed {seed}");
                breaking += usize::from(velocity == 0.0 && joint.friction > 0.0);
            }
        }
    }
    assert!(stuck > 300 && breaking > 300, "{stuck} stuck and {breaking} breaking away");
}

#[test]
fn the_damping_rate_is_the_largest_eigenvalue() {
    for Case { seed, tree, mut dynamics, state, .. } in cases(Random::lossy_robot).skip(1).take(99)
    {
        let mut product = dynamics.mass_matrix(&state).try_inverse().unwrap();
        let first = product.ncols() - tree.joints.len();
        for (index, mut column) in product.column_iter_mut().enumerate() {
            column *= index.checked_sub(first).map_or(0.0, |joint| tree.joints[joint].damping);
        }
        // The trace of a high power tends to that power of the largest eigenvalue.
        let rate = dynamics.fastest_damping_rate(&state).unwrap();
        if rate == 0.0 {
            assert_eq!(product.norm(), 0.0);
        } else {
            assert!(((product / rate).pow(4096).trace() - 1.0).abs() < 1e-6, "seed {seed}");
        }
    }
}
