//! Generated motions keep to the robot's limits, and to what a correct scheme can follow.

use judge::{Settings, Trial};
use model::RobotFile;
use model::mechanism::{Builder, Link};
use model::scenario::Subject;
use results::Verdict;
use results::record::CheckKind;

use crate::mock::Mock;
use crate::{causes, check, passed, robot};

fn trial(robot: RobotFile, seed: u64) -> Trial {
    let mut settings = Settings::default();
    settings.seed = seed;
    Trial::of_robot(robot, &settings).unwrap()
}

/// The 40 links of the case, and more of the same.
fn chain(joints: usize, floating: bool) -> RobotFile {
    robot("tests/data/cases/chain40.urdf", |parts| {
        for index in 40..joints {
            let (mut joint, link) = (parts.joints()[index % 2].clone(), parts.links()[1].clone());
            (joint.name, joint.parent) = (format!("j{}", index + 1), index);
            parts.attach(joint, Link::new(format!("l{}", index + 1), link.inertial));
        }
        parts.links_mut()[0].inertial = parts.links()[1].inertial;
        parts.floating_base = floating;
    })
}

/// Each motion keeps to every declared effort and speed, and every joint moves in it.
#[track_caller]
fn assert_fair(trial: &Trial) {
    for motion in trial.motions() {
        let (scenario, table) = (motion.experiment().scenario(), motion.table());
        let Subject::Robot(setting) = &scenario.subject else { panic!("not a robot") };
        for (index, joint) in setting.robot.mechanism.joints().iter().enumerate() {
            let speeds = table.column(&format!("{}.velocity", joint.name)).unwrap();
            let speed = speeds.map(f64::abs).fold(0.0, f64::max);
            let efforts = setting.inputs.rows().iter().map(|row| row.1.efforts[index].abs());
            let effort = efforts.fold(0.0, f64::max);
            let place = format!("{} in {}: {speed}, {effort}", joint.name, scenario.name);
            assert!(0.0 < speed && speed < joint.velocity_limit.unwrap().min(25.0), "{place}");
            assert!(effort <= joint.effort_limit.unwrap(), "{place}");
        }
    }
}

#[test]
fn a_slow_and_weak_arm_is_kept_within_its_limits() {
    for (seed, floating) in (0..4).flat_map(|seed| [(seed, false), (seed, true)]) {
        let arm = robot("urdf/skewed_arm.urdf", |parts| {
            parts.floating_base = floating;
            for joint in parts.joints_mut() {
                (joint.effort_limit, joint.velocity_limit) = (Some(1.0), Some(0.3));
            }
        });
        let trial = trial(arm, seed);
        assert_fair(&trial);
        passed(trial.judge(&Mock::default().matched()).run);
    }
}

#[test]
fn a_coarse_step_gets_motions_that_it_can_follow() {
    for (seed, timestep) in (0..4).flat_map(|seed| [(seed, 0.02), (seed, 0.05)]) {
        let mut settings = Settings::default();
        (settings.seed, settings.timestep) = (seed, timestep);
        let trial = Trial::of_robot(robot("urdf/double_pendulum.urdf", |_| ()), &settings).unwrap();
        passed(trial.judge(&Mock::default().matched()).run);
    }
}

#[test]
fn a_limit_that_no_motion_can_keep_to_weakens_none() {
    let held_by_friction = |parts: &mut Builder| {
        let joint = &mut parts.joints_mut()[0];
        (joint.friction, joint.effort_limit, joint.velocity_limit) = (0.5, Some(0.1), Some(0.0));
    };
    let trial = trial(robot("urdf/pendulum.urdf", held_by_friction), 0);
    let mut descriptions = trial.motions().iter().map(|it| &it.experiment().scenario().description);
    assert!(descriptions.all(|description| !description.contains("strength")));
}

#[test]
fn chains_get_motions_that_correct_schemes_pass() {
    for (joints, floating, seed) in [(40, false, 0), (70, true, 1), (100, false, 2)] {
        let trial = trial(chain(joints, floating), seed);
        assert_fair(&trial);
        passed(trial.judge(&Mock::default().matched()).run);
    }
}

#[test]
fn the_longest_chain_gets_all_of_its_motions() {
    let trial = trial(chain(1000, false), 3);
    assert_eq!(trial.motions().len(), 3);
    assert_fair(&trial);
}

#[test]
fn a_motion_that_cannot_be_solved_leaves_the_model_check_and_is_no_pass() {
    let rigid_spring = |parts: &mut Builder| parts.joints_mut()[0].stiffness = 1e13;
    let trial = trial(robot("urdf/pendulum.urdf", rigid_spring), 0);
    let warnings = trial.record().warnings;
    assert!(warnings.iter().any(|it| it.message.contains("the `released` motion was not run")));

    let run = trial.judge(&Mock::default().matched()).run;
    assert!(check(&run, CheckKind::Model).passed);
    assert_eq!(run.verdict, Verdict::Error);
    assert!(run.error.unwrap().problem.message.contains("the model check passes, but"));

    let softer = Mock { model: |parts| parts.joints_mut()[0].stiffness *= 0.5, ..Mock::default() };
    let run = trial.judge(&softer.matched()).run;
    assert_eq!((run.verdict, check(&run, CheckKind::Model).passed), (Verdict::Fail, false));
    assert!(!causes(&run).is_empty());
}
