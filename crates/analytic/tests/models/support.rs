//! Files, measures and a plain integrator that shares nothing with the crate's own.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use analytic::{Solution, pendulum};
use model::{BoatScenario, Input, RobotScenario, Scenario, Schedule, States, Subject, Urdf};
use proptest::test_runner::{Config, RngSeed};

pub(crate) fn project_file(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

pub(crate) fn suite_scenario(name: &str) -> Scenario {
    Scenario::read(&project_file(&format!("scenarios/{name}.toml"))).unwrap()
}

pub(crate) fn robot_scenario(name: &str) -> RobotScenario {
    let Subject::Robot(robot) = suite_scenario(name).subject else { panic!("{name} is no robot") };
    *robot
}

pub(crate) fn boat_scenario(name: &str) -> BoatScenario {
    let Subject::Boat(boat) = suite_scenario(name).subject else { panic!("{name} is no boat") };
    *boat
}

/// The suite's pendulum from a state, with `[damping, friction]` and rows of torque.
pub(crate) fn pendulum_scenario(
    state: [f64; 2],
    losses: [f64; 2],
    torques: &[(f64, f64)],
) -> RobotScenario {
    let mut scenario = robot_scenario("pendulum_swing");
    let robot = &mut Arc::<Urdf>::make_mut(&mut scenario.urdf).robot;
    [robot.joints[0].damping, robot.joints[0].friction] = losses;
    scenario.initial.set_from_row(&state);
    let input = |&(time, torque)| (time, Input { efforts: vec![torque], ..Input::zero(1) });
    scenario.inputs = Schedule::from_rows(torques.iter().map(input).collect()).unwrap();
    scenario
}

pub(crate) fn swing(scenario: &RobotScenario, times: &[f64]) -> Solution<States> {
    pendulum::solve(scenario, times).expect("it is a pendulum").unwrap()
}

/// The times of a reference table, and the rest of its numbers row after row.
pub(crate) fn reference_table(name: &str) -> (Vec<f64>, Vec<f64>) {
    let text =
        std::fs::read_to_string(project_file(&format!("tests/data/reference/{name}.csv"))).unwrap();
    let (mut times, mut values) = (Vec::new(), Vec::new());
    for line in text.lines().skip(1) {
        let mut numbers = line.split(',').map(|cell| cell.parse::<f64>().unwrap());
        times.extend(numbers.next());
        values.extend(numbers);
    }
    (times, values)
}

pub(crate) fn values(states: &States) -> Vec<f64> {
    states.rows().flatten().copied().collect()
}

/// The largest |got − want| / max(1, |want|), or NaN if there is one.
pub(crate) fn distance(got: &[f64], want: &[f64]) -> f64 {
    assert!(got.len() == want.len() && !got.is_empty());
    let errors = got.iter().zip(want).map(|(got, want)| (got - want).abs() / want.abs().max(1.0));
    errors.map(f64::abs).max_by(f64::total_cmp).unwrap()
}

#[track_caller]
pub(crate) fn assert_agree(what: &str, got: &[f64], want: &[f64], tolerance: f64) {
    let distance = distance(got, want);
    println!("{what}: {distance:.1e}");
    assert!(distance <= tolerance, "{what} is {distance:e} off, more than {tolerance:e}");
}

/// `intervals + 1` even times from zero.
pub(crate) fn grid(duration: f64, intervals: u32) -> Vec<f64> {
    (0..=intervals).map(|index| duration * f64::from(index) / f64::from(intervals)).collect()
}

/// Classical Runge–Kutta, row after row. `rates` gets the time in the middle of the step.
pub(crate) fn runge_kutta<const N: usize>(
    initial: [f64; N],
    times: &[f64],
    steps_per_interval: u32,
    rates: impl Fn(f64, [f64; N]) -> [f64; N],
) -> Vec<f64> {
    let moved = |y: [f64; N], k: [f64; N], h: f64| std::array::from_fn(|i| y[i] + h * k[i]);
    let (mut y, mut rows) = (initial, initial.to_vec());
    for interval in times.windows(2) {
        let h = (interval[1] - interval[0]) / f64::from(steps_per_interval);
        for step in 0..steps_per_interval {
            let time = interval[0] + (f64::from(step) + 0.5) * h;
            let k1 = rates(time, y);
            let k2 = rates(time, moved(y, k1, h / 2.0));
            let k3 = rates(time, moved(y, k2, h / 2.0));
            let k4 = rates(time, moved(y, k3, h));
            y = moved(y, std::array::from_fn(|i| k1[i] + 2.0 * (k2[i] + k3[i]) + k4[i]), h / 6.0);
        }
        rows.extend(y);
    }
    rows
}

pub(crate) fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 16,
        ..Config::default()
    }
}
