//! `harness converge`.

use approx::assert_abs_diff_eq;
use serde_json::Value;

use crate::run::swing;
use crate::support::{Sandbox, column};

fn sweeps(sandbox: &Sandbox) -> Value {
    serde_json::from_str::<Value>(&sandbox.read("reports/convergence/convergence.json")).unwrap()["engines"].take()
}

#[test]
fn a_right_model_has_order_one_and_a_wrong_one_order_zero() {
    let sandbox = swing(2.0, 0.001, "");
    let engines = ["--engine", "rapier", "--engine", "rapier:stock"];
    let outcome = sandbox.harness(["converge", "swing.toml"].iter().chain(&engines));
    outcome.exits(1).prints(&["follows semi-implicit Euler", "wrong model", "damping"]);
    let sweeps = sweeps(&sandbox);
    assert_abs_diff_eq!(sweeps[0]["order"].as_f64().unwrap(), 1.0, epsilon = 0.1);
    assert_abs_diff_eq!(sweeps[1]["order"].as_f64().unwrap(), 0.0, epsilon = 0.1);
    assert!(sweeps[0]["round_off_floor"].is_null() && sweeps[1]["round_off_floor"].is_null());
    assert!(sandbox.read("reports/convergence/index.html").contains("rapier:stock"));
}

#[test]
fn a_round_off_floor_is_not_a_wrong_model() {
    let sandbox = swing(0.5, 2e-5, "");
    let arguments =
        ["converge", "swing.toml", "--engine", "rapier:precision=f32", "--max-steps", "250000"];
    let outcome = sandbox.harness(arguments).exits(0).prints(&["round-off floor"]);
    assert!(!outcome.stdout.contains("wrong model"));
}

#[test]
fn the_largest_step_passes_a_run_and_a_larger_one_does_not() {
    for tolerance in ["position = 0.001", "position = 0.03", "energy = 0.001"] {
        let tolerance = format!("[tolerance]\n{tolerance}");
        let sandbox = swing(1.0, 0.001, &tolerance);
        sandbox.harness(["converge", "swing.toml"]).exits(0).prints(&["a run at that step uses"]);
        let step = sweeps(&sandbox)[0]["largest_step"]["timestep"].as_f64().unwrap();
        swing(1.0, step, &tolerance).harness(["run", "swing.toml"]).exits(0);
        swing(1.0, 1.11 * step, &tolerance).harness(["run", "swing.toml"]).exits(1);
    }
}

#[test]
fn the_step_comes_first_with_the_tolerance_that_sets_it() {
    for (position, energy, binding) in [("0.01", "0.001", "energy"), ("0.001", "0.1", "position")] {
        let sandbox = swing(1.0, 0.001, "");
        let command = ["converge", "swing.toml", "--position", position, "--energy", energy];
        let advice = sandbox.harness(command).exits(0).stdout.lines().nth(1).unwrap().to_owned();
        assert!(advice.ends_with(&format!("of the `{binding}` tolerance")), "{advice}");
        let page = sandbox.read("reports/convergence/index.html");
        assert!(page.find("use a step of").unwrap() < page.find("<img").unwrap());
        let plots = std::fs::read_dir(sandbox.path("reports/convergence/plots")).unwrap();
        let mut plots = plots.map(|it| std::fs::read_to_string(it.unwrap().path()).unwrap());
        assert!(plots.any(|svg| svg.contains(&format!("s, set by {binding}"))));
    }
}

#[test]
fn a_step_that_no_run_has_confirmed_is_not_a_pass() {
    let sandbox = swing(1.0, 0.001, "");
    sandbox
        .harness(["converge", "swing.toml", "--position", "1e-9"])
        .exits(3)
        .prints(&["not confirmed"]);
}

#[test]
#[ignore = "takes 2.7 million steps"]
fn rapier_meets_the_iftomm_criterion_at_3_7_microseconds() {
    let sandbox = Sandbox::new();
    sandbox.harness(["converge", "iftomm_pendulum", "--energy-joules", "5e-5"]).exits(0);
    assert_abs_diff_eq!(
        sweeps(&sandbox)[0]["largest_step"]["timestep"].as_f64().unwrap(),
        3.7e-6,
        epsilon = 1.1e-7
    );
}

/// The pendulum, whose inertia is 0.0834 kg·m², under a servo that is sampled at 100 Hz.
fn sampled(timestep: f64, gains: &str) -> Sandbox {
    let sandbox = swing(4.0, timestep, &format!("{gains}\ntarget_deg = 121"));
    sandbox.edit(
        "swing.toml",
        "[robot]\n",
        "gravity = [0, 0, 0]\n[robot]\ncontrol_period = 0.01\n",
    );
    sandbox
}

#[test]
fn a_servo_holds_at_the_largest_stable_step_and_blows_up_at_the_next() {
    const GAINS: &str = "kp = 1250\nkd = 13";
    let sandbox = sampled(0.001, GAINS);
    let told =
        ["the gains are stable", "the largest stable step that divides the period is 5e-3 s"];
    sandbox.harness(["converge", "swing.toml"]).exits(0).prints(&told);
    assert!(sandbox.read("reports/convergence/index.html").contains(told[1]));
    let top_speed = |timestep| {
        let table = sampled(timestep, GAINS).harness(["simulate", "swing.toml"]).stdout;
        column(&table, "pivot.velocity").into_iter().map(f64::abs).fold(0.0, f64::max)
    };
    assert!(top_speed(0.005) < 10.0 && top_speed(0.01) > 100.0);
    let coarse = sampled(0.01, GAINS).harness(["converge", "swing.toml"]);
    coarse.exits(1).prints(&["unstable at the scenario's step"]).prints(&told);
}

#[test]
fn gains_that_blow_the_reference_up_still_get_an_answer() {
    let sandbox = sampled(0.001, "kp = 100\nkd = 50");
    let told = ["whatever the step", "the longest stable period is 3.33e-3 s", "no sweep"];
    sandbox.harness(["converge", "swing.toml"]).exits(1).prints(&told);
    let rate = &sweeps(&sandbox)[0]["stability"]["control_rate"];
    assert_eq!(rate["stable"], false);
    assert_eq!(rate["longest_stable_period"]["seconds"], 3.33e-3);
}

#[test]
fn every_step_that_is_tried_divides_the_control_period() {
    let sandbox = sampled(0.001, "kp = 30\nkd = 1");
    sandbox.harness(["converge", "swing.toml", "--position", "3e-5"]).exits(0);
    let sweep = &sweeps(&sandbox)[0];
    let points = sweep["points"].as_array().unwrap();
    assert_eq!(points.len(), 7);
    for point in points.iter().chain([&sweep["largest_step"]]) {
        let steps = 0.01 / point["timestep"].as_f64().unwrap();
        assert_abs_diff_eq!(steps, steps.round(), epsilon = 1e-9);
    }
    assert_abs_diff_eq!(sweep["order"].as_f64().unwrap(), 1.0, epsilon = 0.1);
}
