//! The textbook schemes, with every feature.

use analytic::multibody::{Dynamics, trajectory};
use analytic::recurrence::{Recurrence, Scheme};
use model::scenario::RobotScenario;
use model::{Conditions, Feature, State, States};
use nalgebra::DVector;

use super::dense::Dense;
use super::{INERTIA, edited, everything, smooth, wheel};
use crate::trees::{distance, times};

/// The two of [`Scheme::ImplicitDrives`]: for kd, and for stiffness too.
const IMPLICIT_KD: Scheme = Scheme::ALL[6];
const IMPLICIT_STIFFNESS: Scheme = Scheme::ALL[7];

/// The state after each step.
fn states(scenario: &RobotScenario, scheme: Scheme, timestep: f64) -> impl Iterator<Item = State> {
    let conditions = Conditions { gravity: scenario.gravity, timestep };
    let mut recurrence =
        Recurrence::start(&scenario.robot.mechanism, scheme, &conditions, &scenario.initial);
    (0..).map(move |step| {
        let time = f64::from(step) * timestep;
        recurrence.aim(scenario.targets.at(time));
        recurrence.step(scenario.inputs.at(time)).unwrap().clone()
    })
}

fn run(scenario: &RobotScenario, scheme: Scheme, timestep: f64, steps: usize) -> State {
    states(scenario, scheme, timestep).nth(steps - 1).unwrap()
}

fn row(state: &State) -> Vec<f64> {
    state.values().collect()
}

/// The power of the step at which the largest error over 0.5 s falls, between two counts of steps.
fn order(scenario: &RobotScenario, truth: &States, scheme: Scheme, counts: [usize; 2]) -> f64 {
    let [coarse, fine] = counts.map(|steps| {
        let stride = steps / truth.len();
        let states = states(scenario, scheme, 0.5 / steps as f64).skip(stride - 1).step_by(stride);
        truth.rows().zip(states).map(|(want, got)| distance(&row(&got), want)).fold(0.0, f64::max)
    });
    (coarse / fine).log((counts[1] / counts[0]) as f64)
}

fn truth(scenario: &RobotScenario) -> States {
    trajectory(scenario, &times(0.5, 128)[1..]).unwrap().states
}

#[test]
fn every_scheme_converges_at_its_order() {
    for seed in 0..8 {
        let scenario = smooth(seed);
        let truth = truth(&scenario);
        for &scheme in Scheme::ALL {
            let counts = if scheme.order() == 4 { [256, 512] } else { [1024, 2048] };
            let order = order(&scenario, &truth, scheme, counts);
            assert!((order - f64::from(scheme.order())).abs() < 0.15, "{seed}, {scheme}: {order}");
        }
    }
}

/// A kink leaves every scheme with order 1. It falls anywhere in its step, so that shows only
/// roughly, and over a wide range of steps.
#[test]
fn every_scheme_converges_through_clamps_and_friction() {
    let mut least = f64::INFINITY;
    for seed in 0..6 {
        let scenario = everything(seed);
        let truth = truth(&scenario);
        for &scheme in Scheme::ALL {
            least = least.min(order(&scenario, &truth, scheme, [128, 8192]));
            assert!(least > 0.5, "{seed}, {scheme}: {least}");
        }
    }
    println!("the least order is {least:.2}");
}

#[test]
fn the_implicit_step_takes_its_drives_and_their_clamps_at_its_end_however_stiff() {
    let (timestep, mut switched) = (0.01, 0);
    for seed in 0..2000 {
        let factor = 10_f64.powi(seed as i32 / 8 % 5);
        let scenario = edited(&everything(seed), |parts| {
            for joint in parts.joints_mut() {
                (joint.kp, joint.kd, joint.friction) = (joint.kp * factor, joint.kd * factor, 0.0);
                joint.effort_clamp = joint.effort_clamp.map(|limit| limit * factor.sqrt() * 3.0);
            }
        });
        let (dense, start) = (Dense::new(&scenario), &scenario.initial);
        let end = run(&scenario, IMPLICIT_STIFFNESS, timestep, 1);
        let [before, after] =
            [start, &end].map(|it| DVector::from_vec(it.generalized_velocities().collect()));
        let (mass, force) = dense.rigid(start);
        let got = dense.gears.tr_mul(&(mass * (after - before) / timestep - force));
        let want = dense.gears.tr_mul(&dense.joint_forces(&end, &dense.clamps(&end)));
        assert!(distance(got.as_slice(), want.as_slice()) < 1e-8, "seed {seed}");
        switched += usize::from(dense.clamps(start) != dense.clamps(&end));
    }
    assert!(switched > 500, "{switched}");
}

#[test]
fn an_implicit_kd_counts_only_while_the_servo_is_not_saturated() {
    for (limit, want) in [(100.0, (INERTIA - 0.1 * 8.0) / (INERTIA + 0.1 * 20.0)), (2.0, 0.6)] {
        let scenario = wheel([1.0, 1.0], |joint| {
            (joint.kp, joint.kd, joint.effort_clamp) = (8.0, 20.0, Some(limit));
        });
        let end = run(&scenario, IMPLICIT_KD, 0.1, 1);
        assert!(distance(&row(&end), &[1.0 + 0.1 * want, want]) < 1e-15, "{limit}");
    }
}

#[test]
fn a_scheme_is_stable_up_to_the_step_that_its_explicit_gain_gives() {
    let timestep = 0.01;
    let (stiff, viscous) = (4.0 * INERTIA / (timestep * timestep), 2.0 * INERTIA / timestep);
    for &scheme in Scheme::YARDSTICK {
        for [stiffness, kp, kd] in [[stiff, 0.0, 0.0], [0.0, stiff, 0.0], [0.0, 0.0, viscous]] {
            for share in [0.98, 1.02] {
                let scenario = wheel([0.01, 1.0], |joint| {
                    [joint.stiffness, joint.kp, joint.kd] =
                        [stiffness, kp, kd].map(|it| it * share);
                });
                let rate = Dynamics::of(&scenario.robot.mechanism)
                    .fastest_rate(&scenario.initial, |joint| scheme.explicit_gain(joint, timestep));
                let stable = run(&scenario, scheme, timestep, 500).velocities[0].abs() < 100.0;
                assert_eq!(
                    stable,
                    rate.unwrap() * timestep < 2.0,
                    "{scheme}: {stiffness} {kp} {kd}"
                );
            }
        }
    }
}

#[test]
fn schemes_are_distinct_exactly_where_their_steps_differ() {
    for (seed, kept) in (0..2).flat_map(|seed| (0..16).map(move |kept| (seed, kept))) {
        let scenario = edited(&smooth(seed), |parts| {
            parts.remove(Feature::Mimic);
            for joint in parts.joints_mut() {
                [joint.damping, joint.stiffness, joint.kp, joint.kd] =
                    [1, 2, 4, 8].map(|bit| f64::from(kept & bit != 0));
            }
        });
        let end = |scheme: &Scheme| row(&run(&scenario, *scheme, 0.01, 5));
        let distinct = Scheme::distinct_on(Scheme::ALL, &scenario.robot.mechanism);
        let ends: Vec<_> = distinct.iter().map(end).collect();
        for scheme in Scheme::ALL {
            let twins = ends.iter().filter(|it| distance(it, &end(scheme)) < 1e-14).count();
            assert_eq!(twins, 1, "{scheme}, seed {seed}, gains {kept:04b}");
        }
    }
}
