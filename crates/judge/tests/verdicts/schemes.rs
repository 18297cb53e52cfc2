//! Correct schemes pass, and the step or the solver is blamed only on evidence.

use analytic::recurrence::Scheme;
use backend::Precision;
use judge::{Settings, Trial};
use model::{Clock, State};
use results::record::CheckKind;

use crate::mock::Mock;
use crate::{causes, check, failed_checks, judged, passed, rapier, robot, scenario};

#[test]
fn single_precision_passes_where_the_motion_magnifies_round_off() {
    let after_step = |_, _, _: &State, state: &mut State| {
        let row: Vec<f64> = state.values().map(|value| f64::from(value as f32)).collect();
        state.set_from_row(&row);
    };
    let textbook = Mock { precision: Precision::F32, after_step, ..Mock::default() };
    for name in ["pendulum_near_upright", "box_tumbling"] {
        passed(judged(scenario(name), &textbook.matched()));
        passed(judged(scenario(name), &rapier("rapier:precision=f32")));
    }
    let fading = Mock { gravity_from: (5.0, 0.9), ..textbook };
    let run = judged(scenario("pendulum_near_upright"), &fading.matched());
    assert_eq!(failed_checks(&run), ["restarted"]);
}

#[test]
fn euler_in_the_bodys_frame_passes_and_is_named_where_it_sets_the_tolerance() {
    let engine = Mock { scheme: Scheme::BodyFrameEuler, ..Mock::default() }.matched();
    for name in ["box_tumbling", "arm_floating"] {
        passed(judged(scenario(name), &engine));
    }
    let run = passed(judged(scenario("box_simple"), &engine));
    let velocity = check(&run, CheckKind::LinearVelocity);
    // Its speed across the spin grows by (hω)²/2 in each step.
    let expected = 0.4_f64.hypot(0.1) * 1e4 * 0.5 * (1e-3 * 0.5_f64).powi(2);
    assert!((0.7..=1.01).contains(&(velocity.value.unwrap() / expected)), "{velocity:?}");
    assert!(velocity.reason.contains("semi-implicit Euler in the body's frame"), "{velocity:?}");
}

#[test]
fn substeps_pass() {
    for spec in ["rapier:substeps=4", "rapier:substeps=4,precision=f32"] {
        passed(judged(scenario("box_simple"), &rapier(spec)));
    }
}

#[test]
fn a_velocity_from_the_middle_of_the_step_passes() {
    let trial = Trial::of_scenario(scenario("pendulum_swing")).unwrap();
    let motion = &trial.motions()[0];
    let mut simulation = motion.experiment().load_into(&Mock::default().matched()).unwrap();
    let states = motion.record(&mut *simulation).unwrap();
    let passes_late = |steps: f64| {
        let mut late = model::States::of(states.coordinates());
        for (index, row) in states.rows().enumerate() {
            let gained = row[1] - states.row(index.saturating_sub(1))[1];
            late.push_row([row[0], row[1] - steps * gained]);
        }
        motion.compare(late, Precision::F64).passed()
    };
    assert!(passes_late(0.5) && !passes_late(2.0));
}

#[test]
fn the_step_that_is_advised_passes() {
    let stiff = || robot("tests/data/cases/stiff_damping.urdf", |_| ());
    let (engine, mut settings) = (Mock::default().matched(), Settings::default());
    let run = Trial::of_robot(stiff(), &settings).unwrap().judge(&engine).run;
    assert_eq!(causes(&run), ["timestep"]);
    assert!(
        run.findings[0].message.contains("0.0002 s the whole motion passes"),
        "{:?}",
        run.findings
    );
    settings.timestep = 0.0002;
    passed(Trial::of_robot(stiff(), &settings).unwrap().judge(&engine).run);
}

#[test]
fn a_scheme_that_fails_at_every_step_is_not_told_to_refine_it() {
    let mut swing = scenario("pendulum_swing");
    swing.clock = Clock::new(0.001, 3000);
    let run = judged(swing, &Mock { scheme: Scheme::ExplicitEuler, ..Mock::default() }.matched());
    assert!(check(&run, CheckKind::Model).passed);
    assert_eq!(causes(&run), ["unexplained"]);
    assert!(run.findings[0].message.contains("fails too. The error shrinks"), "{:?}", run.findings);
}

#[test]
fn joints_that_lose_speed_at_every_step_are_the_solvers_fault() {
    let run = judged(scenario("pendulum_over_the_top"), &rapier("rapier:joints=impulse"));
    assert!(check(&run, CheckKind::Model).passed);
    assert_eq!(causes(&run), ["solver"]);
}

#[test]
fn a_solver_that_stops_early_is_named() {
    let run = judged(scenario("arm_driven"), &rapier("rapier:joints=impulse,passes=4"));
    assert_eq!(causes(&run), ["solver"], "{:?}", run.findings);
    assert!(run.findings[0].message.contains("asymmetric"));
}
