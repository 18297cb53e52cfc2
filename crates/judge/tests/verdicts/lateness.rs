//! What goes wrong past the horizon.

use analytic::recurrence::Scheme;
use approx::assert_abs_diff_eq;
use judge::Trial;
use model::{Clock, Input, Schedule};
use nalgebra::Vector3;
use results::record::{CheckKind, Run};

use crate::mock::Mock;
use crate::{causes, check, failed_checks, judged, passed, scenario, setting};

#[test]
fn restarts_cover_the_rest_of_a_chaotic_motion() {
    let mut chaos = scenario("double_pendulum");
    chaos.clock = Clock::new(0.001, 20_000);
    let run = passed(judged(chaos, &Mock::default().matched()));
    let horizon = check(&run, CheckKind::Angle).horizon.unwrap();
    assert!(horizon < 5.0);
    assert_abs_diff_eq!(horizon + run.metrics[Run::RESTARTED_SECONDS], 20.0, epsilon = 1e-9);
}

#[test]
fn gravity_that_drops_past_the_horizon_is_caught() {
    for name in ["double_pendulum", "pendulum_over_the_top"] {
        for (from, share) in [(3.5, 0.9), (4.0, 0.98)] {
            let fading = Mock { gravity_from: (from, share), ..Mock::default() };
            let run = judged(scenario(name), &fading.matched());
            assert_eq!(failed_checks(&run), ["restarted"], "{name} {share}");
            assert_eq!(causes(&run), ["unexplained"], "no finer step mends it");
            assert!(run.findings[0].message.contains("restarted from the engine's own state"));
        }
    }
}

#[test]
fn a_violent_end_hides_no_earlier_fault() {
    let mut kicked = scenario("pendulum_over_the_top");
    kicked.clock = Clock::new(0.001, 15_000);
    let kick = Input { efforts: vec![4.0], ..Input::zero(1) };
    setting(&mut kicked).inputs =
        Schedule::from_rows(vec![(0.0, Input::zero(1)), (14.0, kick)]).unwrap();
    let trial = Trial::of_scenario(kicked).unwrap();
    passed(trial.judge(&Mock::default().matched()).run);
    let run = trial.judge(&Mock { gravity_from: (4.0, 0.97), ..Mock::default() }.matched()).run;
    assert_eq!(failed_checks(&run), ["restarted"]);
    assert!(run.findings[0].message.contains(" and 4."), "{:?}", run.findings);
}

#[test]
fn a_drift_that_a_correct_scheme_has_passes_and_is_noted() {
    let mut tumbling = scenario("box_tumbling");
    tumbling.clock = Clock::new(0.005, 5000);
    let robot = setting(&mut tumbling);
    robot.gravity = Vector3::zeros();
    let base = robot.initial.base.as_mut().unwrap();
    (base.velocity, base.angular_velocity) = (Vector3::zeros(), Vector3::new(0.5, 3.0, 4.0));
    let trial = Trial::of_scenario(tumbling).unwrap();
    let notes =
        |scheme| passed(trial.judge(&Mock { scheme, ..Mock::default() }.matched()).run).notes;
    assert!(notes(Scheme::ALL[0])[0].contains("the energy drifts"));
    assert!(notes(Scheme::RungeKutta4).is_empty());
}

#[test]
fn a_long_run_is_restarted_at_a_bounded_cost_up_to_its_end() {
    let mut long = scenario("pendulum_over_the_top");
    long.clock = Clock::new(0.001, 400_000);
    let run = passed(judged(long, &Mock::default().matched()));
    assert!((100.0..=201.0).contains(&run.metrics[Run::RESTARTED_SECONDS]));
    assert_eq!(check(&run, CheckKind::Restarted).horizon, Some(400.0));
}

#[test]
fn restarts_keep_time_with_schedules_and_a_sampled_controller() {
    let mut sampled = scenario("double_pendulum");
    let robot = setting(&mut sampled);
    let kicks = (0..50).map(|tenth| {
        let mut input = robot.inputs.at(0.0).clone();
        input.efforts[1] = if tenth % 2 == 0 { 0.3 } else { -0.3 };
        (f64::from(tenth) / 10.0, input)
    });
    robot.inputs = Schedule::from_rows(kicks.collect()).unwrap();
    robot.control_period = Some(0.004);
    let run = passed(judged(sampled, &Mock::default().matched()));
    let restarted = check(&run, CheckKind::Restarted);
    assert!(run.metrics[Run::RESTARTED_SECONDS] > 1.0);
    assert!((0.1..0.34).contains(&(restarted.value.unwrap() / restarted.tolerance)));
}

#[test]
fn divergence_past_the_horizon_never_passes() {
    let runaway = Mock {
        after_step: |time, _, _, state| state.velocities[0] *= if time > 9.9 { 1.5 } else { 1.0 },
        ..Mock::default()
    };
    let run = judged(scenario("pendulum_over_the_top"), &runaway.matched());
    assert_eq!(failed_checks(&run), ["bounded"]);
    assert!(run.findings[0].message.contains("diverges"), "{:?}", run.findings);
}
