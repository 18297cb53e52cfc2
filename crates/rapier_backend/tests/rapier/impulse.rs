//! Impulse joints.

use std::f64::consts::{PI, TAU};

use backend::EngineError;

use crate::newton_euler::imbalance;
use crate::pendulum::{Pendulum, SWING, WEIGHT, off_exact_swing};
use crate::support::{STEP, Trial, arm, assert_above, assert_below, inertial, load_error, robot};

const IMPULSE: &str = "rapier:joints=impulse";

#[test]
fn the_stabilisation_pass_drains_the_swing() {
    assert_above(off_exact_swing("rapier:stock,joints=impulse"), 3e-2);
    assert_below(off_exact_swing("rapier:stock,joints=impulse,fix=damping"), 2e-3);
    assert_below(off_exact_swing(IMPULSE), 4e-3);
}

#[test]
fn a_step_from_rest_is_right() {
    let urdf = arm();
    for floating in [false, true] {
        let trial = Trial::skewed(&urdf, floating, 0.0).with_step(1e-5);
        assert_below(imbalance(IMPULSE, &urdf, &trial), 1e-7);
    }
}

#[test]
fn the_first_step_in_motion_lacks_the_centripetal_forces() {
    let urdf = arm();
    for step in [1e-4, 1e-6] {
        let trial = Trial::skewed(&urdf, true, 2.0).with_step(step);
        assert_above(imbalance(IMPULSE, &urdf, &trial), 10.0);
    }
}

#[test]
fn the_arm_converges_on_the_multibody() {
    let urdf = robot("skewed_arm", |robot| {
        robot.joints.iter_mut().for_each(|joint| (joint.damping, joint.friction) = (0.2, 0.05));
    });
    for floating in [false, true] {
        let gap = |steps: usize| {
            let trial = Trial::skewed(&urdf, floating, 2.0).with_step(0.1 / steps as f64);
            let [impulse, multibody] =
                [IMPULSE, "rapier"].map(|spec| trial.end(spec, &urdf, steps));
            crate::support::distance(impulse.values(), multibody.values())
        };
        let ratio = gap(100) / gap(200);
        assert!(ratio > 1.8, "halving the step only divides the gap by {ratio}");
    }
}

#[test]
fn motors_give_damping_and_friction_together() {
    let pendulum = Pendulum::new(SWING, 0.02, 0.3);
    assert_below(pendulum.off_recurrence(IMPULSE, 1000, 1, 0.02), 5e-3);
    assert_above(pendulum.off_recurrence(IMPULSE, 1000, 1, 0.0), 5e-2);
    let stock = "rapier:stock,joints=impulse,fix=damping,fix=friction,fix=sleep";
    assert_below(pendulum.off_recurrence(stock, 1000, 4, 0.02), 5e-3);
}

#[test]
fn friction_sticks() {
    let pendulum = Pendulum::new(PI / 2.0, 0.0, 1.001 * WEIGHT);
    assert_below(pendulum.run(IMPULSE, 100).row(99)[1] / STEP, 1e-9);
}

#[test]
fn angles_are_not_wrapped() {
    let mut pendulum = Pendulum::new(3.0 * TAU, 0.0, 0.0);
    pendulum.trial.state.velocities[0] = -20.0;
    assert_below(pendulum.off_recurrence(IMPULSE, 1000, 1, 0.0), 0.5);
}

#[test]
fn massless_links_and_point_masses_are_unsupported() {
    let massless = robot("skewed_arm", |robot| robot.links[1].inertial = None);
    let point = robot("skewed_arm", |robot| inertial(robot, "upper").tensor *= 0.0);
    for urdf in [massless, point] {
        let error = load_error(IMPULSE, &urdf, false);
        assert!(
            matches!(&error, EngineError::Unsupported(text) if text.contains("`upper`")),
            "{error}"
        );
    }
}
