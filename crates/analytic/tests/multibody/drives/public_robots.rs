//! Public robots, with all that their files declare in force.

use analytic::multibody::trajectory;
use model::scenario::RobotScenario;
use model::{Feature, Input, RobotFile, Schedule, Targets};

use super::dense::Dense;
use super::{edited, scenario};
use crate::trees::{Random, distance};

/// Every joint holds a random target with a servo, and has a rotor if its file gives it none.
fn servoed(file: &RobotFile) -> RobotScenario {
    let (mut random, joints) = (Random::new(1), file.mechanism.joints().len());
    let mut initial = file.mechanism.coordinates().zero_state();
    initial.velocities = random.numbers(joints, 0.5);
    let mut scenario = edited(&scenario(file.mechanism.clone(), initial), |parts| {
        for joint in parts.joints_mut() {
            (joint.kp, joint.kd, joint.armature) = (40.0, 1.0, joint.armature.max(0.05));
        }
    });
    scenario.inputs =
        Schedule::constant(Input { efforts: random.numbers(joints, 1.0), ..Input::zero(0) });
    scenario.targets = Schedule::constant(Targets::holding(&random.numbers(joints, 0.5)));
    scenario
}

#[test]
#[ignore = "needs HARNESS_ROBOTS, a folder of public robots"]
fn every_public_robot_agrees_with_the_dense_formulation() {
    let folder = std::env::var_os("HARNESS_ROBOTS").expect("HARNESS_ROBOTS is not set");
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut coupled = 0;
    for path in paths.filter(|path| path.extension().is_some_and(|ending| ending == "urdf")) {
        let file = RobotFile::read(&path).unwrap().enforcing(Feature::ALL).unwrap();
        let scenario = servoed(&file);
        let got = trajectory(&scenario, &[0.125]).unwrap().states;
        let want: Vec<f64> = Dense::new(&scenario).run(1.0 / 8192.0, 1024).values().collect();
        let error = distance(got.row(0), &want);
        println!("{}: {error:.1e} {:?}", path.display(), Vec::from_iter(file.mechanism.features()));
        assert!(error < 1e-9, "{}", path.display());
        coupled += usize::from(file.mechanism.has(Feature::Mimic));
    }
    assert!(coupled > 0, "no robot has a mimic joint");
}
