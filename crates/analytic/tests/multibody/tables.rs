//! The reference against independently computed tables.

use std::path::{Path, PathBuf};

use analytic::multibody::trajectory;
use model::{BaseState, RobotScenario, Scenario, Subject, scenario};

fn data(name: &str, ending: &str) -> PathBuf {
    let folder = if DRIVES.contains(&name) { "drives" } else { "reference" };
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../tests/data/{folder}/{name}.{ending}"))
}

const DRIVES: [&str; 5] =
    ["pendulum_spring", "pendulum_servo", "arm_servo", "arm_servo_sampled", "gripper_mimic"];

pub(crate) fn read_with_drives(name: &str) -> scenario::RobotScenario {
    match scenario::Scenario::read(&data(name, "toml")).unwrap().subject {
        scenario::Subject::Robot(robot) => *robot,
        _ => panic!("{name} is no robot"),
    }
}

pub(crate) fn read_scenario(name: &str) -> RobotScenario {
    match Scenario::read(&data(name, "toml")).unwrap().subject {
        Subject::Robot(robot) => *robot,
        Subject::Boat(_) => panic!("{name} is a boat"),
    }
}

/// A table's times, and its rows in the order of a state's row.
fn read_table(name: &str, scenario: &scenario::RobotScenario) -> (Vec<f64>, Vec<Vec<f64>>) {
    let text = std::fs::read_to_string(data(name, "csv")).unwrap();
    let header: Vec<_> = text.lines().next().unwrap().split(',').collect();
    let of_base = BaseState::COLUMNS.iter().filter(|_| scenario.initial.base.is_some());
    let mut names: Vec<_> = of_base.map(|column| format!("base.{column}")).collect();
    for kind in ["position", "velocity"] {
        names
            .extend(scenario.robot.mechanism.joints().iter().map(|j| format!("{}.{kind}", j.name)));
    }
    let rows = text.lines().skip(1).map(|line| {
        let values: Vec<f64> = line.split(',').map(|value| value.parse().unwrap()).collect();
        let value = |name| values[header.iter().position(|column| column == name).unwrap()];
        (values[0], names.iter().map(value).collect())
    });
    rows.unzip()
}

struct Agreement {
    /// The largest of |got − want| / max(1, |want|).
    relative: f64,
    /// At each time, the largest absolute difference so far and its estimate.
    errors: Vec<(f64, f64)>,
}

fn compare(name: &str, scenario: &scenario::RobotScenario) -> Agreement {
    let (times, rows) = read_table(name, scenario);
    let solution = trajectory(scenario, &times).unwrap();
    let (mut agreement, mut largest) = (Agreement { relative: 0.0, errors: Vec::new() }, 0.0_f64);
    for (index, mut want) in rows.into_iter().enumerate() {
        let got = solution.states.row(index);
        if scenario.initial.base.is_some() && (3..7).map(|i| got[i] * want[i]).sum::<f64>() < 0.0 {
            want[3..7].iter_mut().for_each(|part| *part = -*part);
        }
        for (got, want) in got.iter().zip(want) {
            assert!(got.is_finite());
            largest = largest.max((got - want).abs());
            agreement.relative = agreement.relative.max((got - want).abs() / want.abs().max(1.0));
        }
        let estimate = solution.position_errors[index].max(solution.velocity_errors[index]);
        agreement.errors.push((largest, estimate));
    }
    let estimate = agreement.errors.last().unwrap().1;
    println!(
        "{name}: {:.1e} relative, {largest:.1e} absolute, {estimate:.1e} estimated",
        agreement.relative
    );
    agreement
}

fn assert_agrees(names: &[&str], tolerance: f64) {
    for name in names {
        assert!(compare(name, &read_with_drives(name)).relative < tolerance, "{name}");
    }
}

/// The README's figure.
const CLAIMED: f64 = 1e-10;

const FRICTIONLESS: [&str; 3] =
    ["pendulum_swing", "pendulum_over_the_top", "pendulum_near_upright"];

#[test]
fn the_arm_and_the_box_agree_with_their_tables() {
    assert_agrees(&["arm_driven", "arm_dry_friction", "arm_floating", "box_tumbling"], CLAIMED);
}

#[test]
fn frictionless_pendulums_agree_with_their_tables() {
    assert_agrees(&FRICTIONLESS[..2], 1e-11);
}

#[test]
fn pendulums_with_losses_agree_with_their_tables() {
    assert_agrees(&["pendulum_damped", "pendulum_driven", "pendulum_dry_friction"], CLAIMED);
}

/// Only these tables are exact to the last digit, so only they show the reference's own error.
#[test]
fn the_error_estimate_covers_the_true_error_without_dwarfing_it() {
    for name in FRICTIONLESS {
        let errors = compare(name, &read_with_drives(name)).errors;
        assert!(errors.iter().all(|(error, estimate)| error <= estimate), "{name}: {errors:?}");
        let (error, estimate) = errors.last().unwrap();
        assert!(*estimate < 300.0 * error, "{name}");
    }
}

#[test]
fn a_slightly_wrong_gravity_does_not_agree() {
    let mut scenario = read_with_drives("arm_driven");
    scenario.gravity *= 1.0 + 1e-9;
    assert!(compare("arm_driven", &scenario).relative > CLAIMED);
}

#[test]
fn rotors_springs_servos_and_couplings_agree_with_their_tables() {
    assert_agrees(&DRIVES, 1e-9);
}

#[test]
fn no_feature_of_those_tables_can_be_left_out() {
    for name in DRIVES {
        let whole = read_with_drives(name);
        for feature in whole.robot.mechanism.features() {
            let mut scenario = whole.clone();
            scenario.robot = (*whole.robot).clone().without(&[feature]).into();
            assert!(compare(name, &scenario).relative > 1e-3, "{name} without {feature}");
        }
    }
}
