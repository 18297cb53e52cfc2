//! Verdicts that hold: fair motions, no pass after diverging, and no failure for what is correct.

mod fairness;
mod lateness;
mod leeway;
mod mock;
mod schemes;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use backend::Engine;
use judge::Trial;
use model::RobotFile;
use model::mechanism::Builder;
use model::scenario::{RobotScenario, Scenario, Subject};
use rapier_backend::Rapier;
use results::Verdict;
use results::record::{Check, CheckKind, Run};

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn scenario(name: &str) -> Scenario {
    Scenario::read(&repository(&format!("scenarios/{name}.toml"))).unwrap()
}

fn setting(scenario: &mut Scenario) -> &mut RobotScenario {
    let Subject::Robot(setting) = &mut scenario.subject else { panic!("not a robot") };
    setting
}

/// A scenario of the suite, with its robot edited.
fn edited(name: &str, edit: impl FnOnce(&mut Builder)) -> Scenario {
    let mut scenario = scenario(name);
    let robot = &mut setting(&mut scenario).robot;
    *robot = Arc::new(robot.mechanism.edited(edit).into());
    scenario
}

fn robot(path: &str, edit: impl FnOnce(&mut Builder)) -> RobotFile {
    RobotFile::read(&repository(path)).unwrap().mechanism.edited(edit).into()
}

fn rapier(spec: &str) -> Engine {
    Engine::new(Arc::new(Rapier), spec.parse().unwrap()).unwrap()
}

fn judged(scenario: Scenario, engine: &Engine) -> Run {
    Trial::of_scenario(scenario).unwrap().judge(engine).run
}

#[track_caller]
fn passed(run: Run) -> Run {
    let failed: Vec<_> = run.checks.iter().filter(|check| !check.passed).collect();
    assert_eq!(run.verdict, Verdict::Pass, "{:?} {failed:#?} {:#?}", run.error, run.findings);
    run
}

fn failed_checks(run: &Run) -> Vec<&str> {
    run.checks.iter().filter(|check| !check.passed).map(|check| check.kind.name()).collect()
}

fn causes(run: &Run) -> Vec<&str> {
    run.findings.iter().map(|finding| finding.cause.name()).collect()
}

#[track_caller]
fn check(run: &Run, kind: CheckKind) -> &Check {
    run.checks.iter().find(|check| check.kind == kind).unwrap()
}
