//! What holds on every random tree.

use analytic::multibody::{Dynamics, trajectory};
use model::scenario::RobotScenario;
use model::{Feature, Input, Schedule};
use nalgebra::DVector;

use super::dense::Dense;
use super::{edited, everything, smooth};
use crate::trees::{GRAVITY, distance, times};

const SEEDS: u64 = 40;

fn end(scenario: &RobotScenario, time: f64) -> Vec<f64> {
    trajectory(scenario, &[time]).unwrap().states.row(0).into()
}

#[test]
fn the_trees_have_every_kind_of_follower_on_both_kinds_of_base() {
    let mut counts = [[0; 3]; 2];
    for seed in 0..SEEDS {
        let scenario = everything(seed);
        let joints = scenario.robot.mechanism.parts().joints();
        for (index, joint) in joints.iter().enumerate() {
            let Some(leader) = joint.coupling.map(|it| it.leader) else { continue };
            let kinds = [
                index < leader,
                joint.motion() != joints[leader].motion(),
                joints[leader].coupling.is_some(),
            ];
            for (count, is) in counts[seed as usize % 2].iter_mut().zip(kinds) {
                *count += usize::from(is);
            }
        }
    }
    assert!(counts.as_flattened().iter().all(|&count| count >= 2), "{counts:?}");
}

#[test]
fn energy_is_conserved_and_followers_keep_to_their_leaders() {
    let mut worst = 0.0_f64;
    for seed in 0..SEEDS {
        let mut scenario = edited(&smooth(seed), |parts| {
            parts.remove(Feature::Servos);
            parts.joints_mut().iter_mut().for_each(|joint| joint.damping = 0.0);
        });
        let mechanism = scenario.robot.mechanism.clone();
        scenario.inputs = Schedule::constant(Input::zero(mechanism.joints().len()));
        let states = trajectory(&scenario, &times(1.0, 20)).unwrap().states;
        let mut dynamics = Dynamics::of(&mechanism);
        let energies: Vec<_> =
            (0..=20).map(|at| dynamics.energy(&GRAVITY, &states.state(at))).collect();
        let kinetic = energies.iter().map(|energy| energy.kinetic).fold(0.0, f64::max);
        for energy in &energies {
            worst = worst.max((energy.total() - energies[0].total()).abs() / kinetic);
        }
        assert!(worst < 1e-10, "seed {seed}: {worst:e}");

        let (last, parts) = (states.state(20), mechanism.parts().joints());
        let position = |part: usize| last.positions[mechanism.placement(part + 1).0 - 1];
        for (follower, it) in
            parts.iter().enumerate().filter_map(|(at, it)| Some((at, it.coupling?)))
        {
            let want = it.multiplier * position(it.leader) + it.offset;
            assert!((position(follower) - want).abs() < 1e-13, "seed {seed}");
        }
    }
    println!("energy drifts by {worst:.1e} of the largest kinetic energy");
}

#[test]
fn nothing_inside_a_weightless_floating_robot_changes_its_momentum() {
    for seed in (1..SEEDS).step_by(2) {
        let mut scenario = edited(&everything(seed), |parts| {
            parts.links_mut().iter_mut().for_each(|link| link.gravity_compensation = 1.0);
        });
        scenario.inputs =
            scenario.inputs.map(|it| Input { efforts: it.efforts.clone(), ..Input::zero(0) });
        let states = trajectory(&scenario, &[0.0, 0.5]).unwrap().states;
        let [before, after] = [0, 1].map(|at| {
            let momentum = Dynamics::of(&scenario.robot.mechanism).momentum(&states.state(at));
            [momentum.linear.as_slice(), momentum.angular.as_slice()].concat()
        });
        assert!(distance(&after, &before) < 1e-11, "seed {seed}");
    }
}

#[test]
fn a_sampled_servo_tends_to_the_continuous_one_at_order_1() {
    let (mut least, mut most) = (f64::INFINITY, 0.0_f64);
    for seed in 0..12 {
        let mut scenario = smooth(seed);
        let continuous = end(&scenario, 0.375);
        let [coarse, fine] = [2048.0, 4096.0].map(|rate| {
            scenario.control_period = Some(1.0 / rate);
            distance(&end(&scenario, 0.375), &continuous)
        });
        let order = (coarse / fine).log2();
        assert!((order - 1.0).abs() < 0.05, "seed {seed}: {order}");
        (least, most) = (least.min(order), most.max(order));
    }
    println!("orders from {least:.3} to {most:.3}");
}

#[test]
fn the_mass_matrix_and_inverse_dynamics_count_rotors_and_gravity_compensation() {
    for seed in 0..SEEDS {
        let mut scenario = everything(seed);
        let (mechanism, state) = (scenario.robot.mechanism.clone(), scenario.initial.clone());
        scenario.inputs = Schedule::constant(Input::zero(mechanism.joints().len()));
        let (mass, force) = Dense::new(&scenario).rigid(&state);
        let mut dynamics = Dynamics::of(&mechanism);
        assert!(distance(dynamics.mass_matrix(&state).as_slice(), mass.as_slice()) < 1e-13);
        let accelerations = DVector::from_fn(force.len(), |dof, _| (dof as f64).cos());
        let needed = dynamics.inverse(&GRAVITY, &state, accelerations.as_slice());
        assert!(distance(needed, (mass * &accelerations - force).as_slice()) < 1e-13, "{seed}");
    }
}

#[test]
fn everything_together_agrees_with_the_dense_formulation() {
    let (mut worst, mut events) = (0.0_f64, [0; 3]);
    for seed in 0..24 {
        let mut scenario = everything(seed);
        scenario.control_period = (seed % 3 == 2).then_some(1.0 / 128.0);
        let mut dense = Dense::new(&scenario);
        let want: Vec<f64> = dense.run(1.0 / 4096.0, 2048).values().collect();
        worst = worst.max(distance(&end(&scenario, 0.5), &want));
        assert!(worst < 1e-9, "seed {seed}: {worst:e}");
        events = [0, 1, 2].map(|kind| events[kind] + dense.events[kind]);

        let heavier = edited(&scenario, |parts| {
            parts.joints_mut().iter_mut().for_each(|joint| joint.armature += 1e-5);
        });
        assert!(distance(&end(&heavier, 0.5), &want) > 1e-8, "seed {seed}");
    }
    println!("{worst:.1e}, through {events:?} stops, breakaways and kinks of a clamp");
    assert!(events.iter().all(|&count| count >= 5), "{events:?}");
}
