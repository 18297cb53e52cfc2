//! The matched profile with multibody joints.

use std::f64::consts::{PI, TAU};

use model::{Joint, JointKind, Link, Robot, Urdf};
use nalgebra::{Matrix3, UnitVector3, Vector3};

use crate::newton_euler::{imbalance, imbalance_if_implicit};
use crate::pendulum::{Pendulum, SWING, WEIGHT, off_exact_swing};
use crate::support::{
    STEP, Trial, arm, assert_above, assert_below, distance, inertial, load, robot,
};

#[test]
fn the_swing_follows_semi_implicit_euler() {
    assert_below(Pendulum::new(SWING, 0.0, 0.0).off_recurrence("rapier", 10_000, 1, 0.0), 1e-12);
    let error = off_exact_swing("rapier");
    assert!((2e-3..2.745e-3).contains(&error), "{error}");
}

#[test]
fn single_precision_is_really_single() {
    let off = Pendulum::new(SWING, 0.0, 0.0).off_recurrence("rapier:precision=f32", 2000, 1, 0.0);
    assert!((1e-8..1e-4).contains(&off), "{off:e}");
}

#[test]
fn solver_iterations_are_substeps() {
    let pendulum = Pendulum::new(SWING, 0.0, 0.0);
    assert_below(pendulum.off_recurrence("rapier:substeps=2", 1000, 2, 0.0), 1e-12);
    assert_above(pendulum.off_recurrence("rapier:substeps=2", 1000, 1, 0.0), 1e-4);
}

#[test]
fn damping_is_implicit_and_friction_an_impulse() {
    let mut pendulum = Pendulum::new(SWING, 0.02, 0.3);
    pendulum.trial.input.efforts[0] = 0.1;
    assert_below(pendulum.off_recurrence("rapier", 4000, 1, 0.02), 1e-12);
}

#[test]
fn friction_sticks_at_any_step() {
    let pendulum = Pendulum::new(PI / 2.0, 0.0, 1.001 * WEIGHT);
    for step in [1e-3, 1e-6, 1e-9] {
        let end = pendulum.trial.clone().with_step(step).end("rapier", &pendulum.urdf, 10);
        assert_below(end.velocities[0] / step, 1e-12);
    }
}

#[test]
fn friction_sticks_on_several_joints_at_once() {
    let urdf = robot("skewed_arm", |robot| {
        robot.joints.iter_mut().for_each(|joint| joint.friction = 50.0)
    });
    let end = Trial::skewed(&urdf, false, 0.0).end("rapier", &urdf, 10);
    end.velocities.iter().for_each(|velocity| assert_below(velocity / STEP, 1e-12));
    let one_pass = Trial::skewed(&urdf, false, 0.0).end("rapier:passes=1", &urdf, 10);
    assert_above(one_pass.velocities[0] / STEP, 1e-2);
}

#[test]
fn friction_is_left_out_of_the_implicit_coriolis_forces() {
    let rubbing = robot("skewed_arm", |robot| robot.joints[0].friction = 10.0);
    // An effort that cancels the friction of a sliding joint should change nothing.
    let leftover = |step: f64| {
        let mut trial = Trial::skewed(&rubbing, false, 2.0).with_step(step);
        let smooth = trial.end("rapier", &arm(), 1);
        trial.input.efforts[0] += 10_f64.copysign(trial.state.velocities[0]);
        distance(trial.end("rapier", &rubbing, 1).velocities, smooth.velocities) / step
    };
    assert_above(leftover(1e-3), 1e-3);
    assert_below(leftover(1e-3) / leftover(1e-4) - 10.0, 0.1);
}

#[test]
fn angles_are_not_wrapped() {
    let mut pendulum = Pendulum::new(3.0 * TAU, 0.0, 0.0);
    pendulum.trial.state.velocities[0] = -40.0;
    assert_below(pendulum.off_recurrence("rapier", 1000, 1, 0.0), 1e-10);
}

#[test]
fn a_small_swing_never_sleeps() {
    let pendulum = Pendulum::new(PI - 2_f64.to_radians(), 0.0, 0.0);
    assert_below(pendulum.off_recurrence("rapier", 2000, 1, 0.0), 1e-12);
}

/// At rest a step holds the acceleration exactly. In motion it does so as the step shrinks.
#[track_caller]
fn assert_obeys_newton_and_euler(urdf: &Urdf) {
    for floating in [false, true] {
        let at_rest = Trial::skewed(urdf, floating, 0.0).with_step(1e-9);
        assert_below(imbalance("rapier", urdf, &at_rest), 1e-12);
        assert_below(imbalance("rapier:precision=f32", urdf, &at_rest), 1e-4);
        assert_below(
            imbalance("rapier", urdf, &Trial::skewed(urdf, floating, 2.0).with_step(1e-8)),
            5e-6,
        );
    }
}

fn with_moments(moments: [f64; 3]) -> Urdf {
    robot("skewed_arm", |robot| {
        for link in ["base", "upper", "slider"] {
            inertial(robot, link).tensor = Matrix3::from_diagonal(&moments.into());
        }
    })
}

#[test]
fn the_first_step_of_the_arm_is_right() {
    assert_obeys_newton_and_euler(&arm());
}

#[test]
fn damping_and_friction_act_on_their_own_joints() {
    assert_obeys_newton_and_euler(&robot("skewed_arm", |robot| {
        for (index, joint) in robot.joints.iter_mut().enumerate() {
            joint.damping = 0.3 + 0.1 * index as f64;
            joint.friction = 0.01 + 0.002 * index as f64;
        }
    }));
}

#[test]
fn discs_and_tiny_tensors_keep_their_axes() {
    assert_obeys_newton_and_euler(&with_moments([0.2, 0.1, 0.1]));
    assert_obeys_newton_and_euler(&robot("skewed_arm", |robot| {
        inertial(robot, "slider").tensor *= 1e-4
    }));
}

#[test]
fn rods_needles_and_points_keep_their_tensors() {
    for moments in [[0.04, 0.04, 0.0], [0.04, 0.04, 1e-8], [0.0, 0.0, 0.04]] {
        let urdf = with_moments(moments);
        assert_obeys_newton_and_euler(&urdf);
        assert!(load("rapier", &urdf, false).setup().notes[0].contains("`upper`"));
    }
    assert_obeys_newton_and_euler(&robot("skewed_arm", |robot| {
        inertial(robot, "slider").tensor *= 0.0
    }));
}

#[test]
fn a_negative_moment_is_used_as_written() {
    assert_obeys_newton_and_euler(&robot("skewed_arm", |robot| {
        inertial(robot, "slider").tensor[(2, 2)] = -3e-4
    }));
}

#[test]
fn a_massless_link_carries_its_children() {
    assert_obeys_newton_and_euler(&robot("skewed_arm", |robot| robot.links[1].inertial = None));
}

#[test]
fn axes_on_and_near_x_are_exact() {
    for axis in [[1.0, 0.0, 0.0], [-1.0, 0.0, 0.0], [1.0, 1e-8, 0.0], [-1.0, 0.0, 1e-6]] {
        let tilt =
            |robot: &mut Robot| robot.joints[0].axis = UnitVector3::new_normalize(axis.into());
        assert_obeys_newton_and_euler(&robot("skewed_arm", tilt));
    }
}

#[test]
fn a_free_base_moves_at_the_velocity_that_it_reports() {
    let urdf = arm();
    let trial = Trial::skewed(&urdf, true, 2.0).with_step(1e-7);
    let (before, after) = (trial.state.base.unwrap(), trial.end("rapier", &urdf, 1).base.unwrap());
    assert_below(((after.position - before.position) / 1e-7 - before.velocity).amax(), 1e-5);
    let turn: Vector3<f64> = (after.orientation / before.orientation).scaled_axis();
    assert_below((turn / 1e-7 - before.angular_velocity).amax(), 1e-5);
}

#[test]
fn every_changed_default_is_listed_once() {
    let urdf =
        robot("skewed_arm", |robot| robot.joints.iter_mut().for_each(|joint| joint.friction = 1.0));
    let setup = load("rapier", &urdf, true).setup();
    let settings: Vec<&str> =
        setup.overrides.iter().map(|listed| listed.setting.as_str()).collect();
    let expected = [
        "colliders",
        "parent of a hinge",
        "MassProperties",
        "num_solver_iterations",
        "can_sleep",
        "normalized_max_linear_velocity",
        "allow_fast_rotation",
        "frame of a free multibody's root",
        "Multibody::damping",
        "Multibody::frictions",
        "GenericJoint::softness",
        "num_internal_pgs_iterations",
    ];
    assert_eq!(settings, expected);
}

#[test]
fn coriolis_forces_are_implicit_but_for_a_false_term_that_mounts_remove() {
    let hinged = robot("skewed_arm", |robot| robot.joints[4].kind = JointKind::Continuous);
    let off = |spec, urdf: &Urdf, share| {
        imbalance_if_implicit(spec, urdf, &Trial::skewed(urdf, false, 2.0), share)
    };
    assert_above(off("rapier", &hinged, 0.0), 1e-3);
    assert_below(off("rapier", &hinged, 1.0), 1e-11);
    assert_above(off("rapier:mounts=none", &hinged, 1.0), 1e-6);
    // A slider on a turning parent has a false term of its own.
    assert_above(off("rapier", &arm(), 1.0), 1e-6);
}

#[test]
fn a_large_robot_gets_mounts_only_on_request() {
    let chain = robot("skewed_arm", |robot| {
        for index in 0..18 {
            let (name, parent) = (format!("extra{index}"), robot.links.len() - 1);
            robot.links.push(Link { name: name.clone(), ..robot.links[1].clone() });
            robot.joints.push(Joint { name, parent, ..robot.joints[0].clone() });
        }
    });
    let mounted = |spec| {
        let setup = load(spec, &chain, false).setup();
        setup.overrides.iter().any(|listed| listed.setting == "parent of a hinge")
    };
    assert!(mounted("rapier:mounts=all") && !mounted("rapier"));
}
