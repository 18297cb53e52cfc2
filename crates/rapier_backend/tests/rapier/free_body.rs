//! Robots without a moving joint.

use std::f64::consts::FRAC_PI_4;

use approx::assert_relative_eq;
use model::{BaseState, States, Urdf};
use nalgebra::{Matrix3, Vector3};

use crate::newton_euler::imbalance;
use crate::support::{STEP, Trial, assert_below, inertial, load, robot};

fn ball() -> Urdf {
    robot("box", |robot| inertial(robot, "box").tensor = Matrix3::identity() * 2.0)
}

/// The ball's state after coasting along and about x, without gravity.
fn coast(spec: &str, speed: f64, spin: f64, steps: usize) -> BaseState {
    let urdf = ball();
    let mut trial = Trial::released(&urdf, true);
    trial.conditions.gravity = Vector3::zeros();
    trial.state.base = Some(BaseState {
        velocity: Vector3::x() * speed,
        angular_velocity: Vector3::x() * spin,
        ..BaseState::default()
    });
    trial.end(spec, &urdf, steps).base.unwrap()
}

#[test]
fn a_wrench_lasts_for_one_step() {
    let urdf = ball();
    let mut trial = Trial::released(&urdf, true);
    let mut simulation = load("rapier", &urdf, true);
    let mut states = States::new(trial.state.layout());
    simulation.reset(&trial.conditions, &trial.state).unwrap();
    for push in [1.0, 4.0, 0.0, 2.0, 0.0] {
        trial.input.base_wrench.force = Vector3::x() * push;
        trial.input.base_wrench.torque = Vector3::z() * push;
        simulation.step(&trial.input, 1, &mut states).unwrap();
    }
    let end = states.state(4).base.unwrap();
    assert_relative_eq!(end.velocity.x, 7.0 * STEP / 10.0, max_relative = 1e-14);
    assert_relative_eq!(end.angular_velocity.z, 7.0 * STEP / 2.0, max_relative = 1e-14);
}

#[test]
fn wrench_and_velocity_are_at_the_origin_not_the_centre_of_mass() {
    let urdf = robot("box", |robot| {
        inertial(robot, "box").link_from_inertial.translation = Vector3::new(0.1, -0.2, 0.3).into();
    });
    assert_below(
        imbalance("rapier", &urdf, &Trial::skewed(&urdf, true, 0.0).with_step(1e-9)),
        1e-12,
    );
    assert_below(
        imbalance("rapier", &urdf, &Trial::skewed(&urdf, true, 2.0).with_step(1e-8)),
        5e-6,
    );
}

#[test]
fn a_step_turns_by_twice_the_arctangent() {
    let turned = coast("rapier", 0.0, 300.0, 1).orientation.angle();
    assert_relative_eq!(turned, 2.0 * (STEP * 300.0 / 2.0).atan(), max_relative = 1e-14);
}

#[test]
fn speeds_are_capped_in_stock_alone() {
    let capped = coast("rapier:stock", 1000.0, 2000.0, 1);
    assert_relative_eq!(capped.velocity.x, 400.0, max_relative = 1e-6);
    assert_relative_eq!(capped.angular_velocity.x, FRAC_PI_4 / STEP, max_relative = 1e-6);
    for spec in ["rapier", "rapier:stock,fix=speed-cap"] {
        let free = coast(spec, 1000.0, 2000.0, 1);
        assert_relative_eq!(free.velocity.x, 1000.0, max_relative = 1e-6);
        assert_relative_eq!(free.angular_velocity.x, 2000.0, max_relative = 1e-6);
    }
}

#[test]
fn a_slow_body_sleeps_in_stock_alone() {
    let frozen = coast("rapier:stock", 0.03, 0.0, 1000);
    assert_eq!(frozen.velocity.x, 0.0);
    assert_relative_eq!(frozen.position.x, 0.015, max_relative = 1e-2);
    for spec in ["rapier", "rapier:stock,fix=sleep"] {
        assert_relative_eq!(coast(spec, 0.03, 0.0, 1000).position.x, 0.03, max_relative = 1e-4);
    }
}

#[test]
fn a_fixed_robot_without_freedoms_gives_empty_rows() {
    let welded = robot("skewed_arm", |robot| {
        robot.joints.iter_mut().for_each(|joint| joint.kind = model::JointKind::Fixed);
    });
    for urdf in [ball(), welded] {
        for spec in
            ["rapier", "rapier:joints=impulse", "rapier:stock", "rapier:stock,joints=impulse"]
        {
            let states = Trial::skewed(&urdf, false, 1.0).run(spec, &urdf, 3);
            assert_eq!((states.len(), states.row(2).len()), (3, 0), "{spec}");
        }
    }
}
