//! Public robot files, from the folder that `HARNESS_ROBOTS` names.

use std::collections::BTreeMap;
use std::path::PathBuf;

use analytic::multibody::{Dynamics, solve};
use model::{BodyTree, Conditions, Input, Layout, Robot, Schedule, State, Urdf};

use crate::trees::{Random, scenario, times};

fn folder() -> PathBuf {
    std::env::var_os("HARNESS_ROBOTS").expect("HARNESS_ROBOTS is not set").into()
}

fn read(file: &str) -> Robot {
    Urdf::read(&folder().join(file)).unwrap().robot
}

#[test]
#[ignore = "needs HARNESS_ROBOTS, a folder of public robots with ACCELERATIONS.tsv"]
fn accelerations_agree_with_pinocchio() {
    let text = std::fs::read_to_string(folder().join("ACCELERATIONS.tsv")).unwrap();
    let mut files = BTreeMap::<&str, BTreeMap<&str, Vec<f64>>>::new();
    for line in text.lines().skip(1) {
        let fields: Vec<_> = line.split('\t').collect();
        let numbers = fields[2..].iter().map(|field| field.parse().unwrap()).collect();
        files.entry(fields[0]).or_default().insert(fields[1], numbers);
    }
    assert!(files.len() >= 16, "the README claims 16 robots, to 2e-14");
    for (file, rows) in files {
        let mut tree = BodyTree::from(&read(file));
        tree.joints.iter_mut().for_each(|joint| (joint.damping, joint.friction) = (0.0, 0.0));
        assert_eq!(tree.joints.len(), rows.len(), "{file}");
        let [positions, velocities, efforts, want]: [Vec<f64>; 4] = std::array::from_fn(|column| {
            tree.joints.iter().map(|joint| rows[joint.name.as_str()][column]).collect()
        });
        let state = State { base: None, positions, velocities };
        let input = Input { efforts, ..Input::zero(0) };
        let mut dynamics = Dynamics::new(&tree, false);
        let got = dynamics.forward(&Conditions::DEFAULT_GRAVITY, &state, &input).unwrap();
        let errors =
            got.iter().zip(want).map(|(got, want)| (got - want).abs() / want.abs().max(1.0));
        let worst = errors.max_by(f64::total_cmp).unwrap();
        println!("{file}: {worst:.1e}");
        assert!(worst < 2e-14, "{file}");
    }
}

#[test]
#[ignore = "needs HARNESS_ROBOTS, a folder of public robots with allegro.urdf"]
fn a_stiff_hand_with_friction_is_followed_closely() {
    let robot = read("allegro.urdf");
    for floating_base in [false, true] {
        let mut random = Random::new(1);
        let joints = robot.moving_joints().count();
        let mut initial = State::zero(Layout { floating_base, joints });
        initial.velocities = random.numbers(joints, 1.0);
        let mut scenario = scenario(robot.clone(), initial);
        let rows = [0.0, 0.3, 0.6]
            .map(|time| (time, Input { efforts: random.numbers(joints, 25.0), ..Input::zero(0) }));
        scenario.inputs = Schedule::from_rows(rows.into()).unwrap();
        let solution = solve(&scenario, &times(1.0, 1000)).unwrap();
        let errors = (solution.position_errors[1000], solution.velocity_errors[1000]);
        println!("{}: {errors:?}", solution.method);
        assert!(solution.method.contains("Radau") && errors.0 < 1e-9 && errors.1 < 1e-8);
        assert!(solution.states.state(1000).positions.iter().any(|angle| angle.abs() > 0.5));
    }
}
