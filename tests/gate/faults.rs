//! A known failure: its fault grows, shrinks, is mended, or is only explained otherwise.

use backend::{Backend, Cause, Description, EngineError, Model, Options, Precision, Simulation};
use harness::Harness;
use model::Urdf;
use rapier_backend::Rapier;
use results::record::{Check, CheckKind, Finding, Results};
use results::{Effect, ExitCode};

use super::BLESS;
use crate::run::swing;
use crate::support::{Outcome, Sandbox, repository};

/// Rapier on the gripper, with so many times the finger's inertia and the wrist's damping.
struct Faulty {
    inertia: f64,
    damping: f64,
}

impl Backend for Faulty {
    fn name(&self) -> &str {
        "faulty"
    }

    fn describe(&self, options: &Options) -> Result<Description, EngineError> {
        Rapier.describe(options)
    }

    fn load(
        &self,
        options: &Options,
        model: Model<'_>,
    ) -> Result<Box<dyn Simulation>, EngineError> {
        let mut robot = model.urdf.robot.clone();
        let finger = robot.links.iter_mut().find(|link| link.name == "finger").unwrap();
        finger.inertial.as_mut().unwrap().tensor *= self.inertia;
        robot.joints[0].damping *= self.damping;
        Rapier.load(options, Model { urdf: &Urdf::from_robot(robot), ..model })
    }
}

impl Sandbox {
    /// Against the baseline, if there is one yet.
    fn faulty(&self, inertia: f64, damping: f64) -> ExitCode {
        let robot = repository("tests/data/drives/gripper.urdf");
        let (out, baseline) = (self.path("reports"), self.path("baseline.json"));
        let [robot, out, file] = [&robot, &out, &baseline].map(|path| path.to_str().unwrap());
        let command = ["check", robot, "--engine", "faulty", "--out", out, "--baseline", file];
        let command = if baseline.exists() { &command[..] } else { &command[..6] };
        Harness::new().with_backend(Faulty { inertia, damping }).run(command)
    }

    /// Gates the last results again, edited.
    fn as_if(&self, edit: impl FnOnce(&mut results::record::Run)) -> Outcome {
        let mut results = Results::read(&self.path("reports/results.json")).unwrap();
        edit(&mut results.runs[0]);
        self.write("reports/edited.json", serde_json::to_string(&results).unwrap());
        self.gated(&["report", "reports/edited.json", "--out", "edited"])
    }

    fn bless_edited(&self) {
        self.harness(["bless", "edited/results.json", "--baseline", "baseline.json"]).exits(0);
    }

    fn gone(&self) -> Vec<String> {
        let better = self.changes(Effect::Better).into_iter();
        better.filter(|change| change.new == "gone").map(|change| change.old).collect()
    }
}

fn known(inertia: f64, damping: f64) -> Sandbox {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.faulty(inertia, damping), ExitCode::Failed);
    sandbox.harness(BLESS).exits(0);
    assert_eq!(sandbox.faulty(inertia, damping), ExitCode::Passed);
    sandbox
}

#[test]
fn a_fault_that_grows_is_red_and_one_that_shrinks_is_not() {
    let sandbox = known(1.01, 1.0);
    assert!(sandbox.read("baseline.json").contains("\"format\": 3"));
    for inertia in [1.02, 2.0] {
        assert_eq!(sandbox.faulty(inertia, 1.0), ExitCode::Failed);
        assert!(sandbox.changed(Effect::Worse).contains(&"model_residual".into()));
        assert_eq!(sandbox.changed(Effect::Better), [""; 0]);
    }
    sandbox.harness(BLESS).exits(0).prints(&["1 updated"]);
    sandbox.faulty(1.9, 1.0);
    assert!(sandbox.changed(Effect::Better).contains(&"model_residual".into()));
    assert_eq!(sandbox.faulty(1.0, 1.0), ExitCode::Passed);
    assert_eq!(sandbox.gone(), ["inertia on link `finger`"]);
}

#[test]
fn a_small_fault_that_grows_is_red_beside_a_large_one() {
    let sandbox = known(1.001, 30.0);
    assert_eq!(sandbox.faulty(1.003, 30.0), ExitCode::Failed);
    let worse = sandbox.changed(Effect::Worse);
    assert!(matches!(&worse[..], [it] if it.starts_with("inertia on link `finger`")), "{worse:?}");
}

#[test]
fn another_explanation_of_the_same_motion_is_only_mentioned() {
    let sandbox = known(1.01, 1.0);
    let edits: [fn(&mut Vec<Finding>); 5] = [
        |findings| findings[0].cause = Cause::Armature,
        |findings| findings[0].link = Some("palm".into()),
        |findings| findings[0].observed = Some(7.0),
        |findings| findings.push(Finding::new(Cause::Damping, "it drags", "")),
        |findings| *findings = vec![Finding::new(Cause::Unexplained, "who knows", "")],
    ];
    for edit in edits {
        let told = sandbox.as_if(|run| edit(&mut run.findings));
        let told = told.exits(0).prints(&["only the explanation has changed"]).stdout;
        assert!(!told.contains("gone") && !told.contains("better"), "{told}");
    }
}

#[test]
fn a_fault_that_no_motion_shows_is_red_once_the_model_check_bears_it_out() {
    let sandbox = known(1.01, 1.0);
    for (residual, observed, code) in [(2.0, 1.0, 0), (5.0, 1.0, 1), (2.0, 2.0, 1)] {
        let gated = sandbox.as_if(|run| {
            *run.checks[0].value.as_mut().unwrap() *= residual;
            *run.findings[0].observed.as_mut().unwrap() *= observed;
        });
        gated.exits(code);
    }
    let tolerated = sandbox.as_if(|run| {
        (run.checks[0].passed, run.checks[0].value) =
            (true, run.checks[0].value.map(|it| 5.0 * it));
    });
    tolerated.exits(1).prints(&["model_residual"]);
}

#[test]
fn a_speed_cap_that_comes_or_tightens_is_red_though_no_motion_reaches_it() {
    let sandbox = known(1.01, 1.0);
    let capped = |speed: f64| {
        let mut cap = Finding::new(Cause::SpeedCap, "it is capped", "");
        (cap.quantity, cap.observed) = (Some("top speed (rad/s)".into()), Some(speed));
        sandbox.as_if(|run| run.findings.push(cap))
    };
    capped(100.0).exits(1);
    sandbox.bless_edited();
    capped(50.0).exits(1).prints(&["speed-cap, top speed (rad/s): 100.0 → 50.0"]);
    capped(101.0).exits(0).prints(&["No change"]);
    capped(200.0).exits(0).prints(&["better"]);
}

#[test]
fn a_cause_is_gone_only_if_the_engine_shows_it() {
    let sandbox = known(1.01, 30.0);
    let lose_inertia =
        |findings: &mut Vec<Finding>| findings.retain(|it| it.cause != Cause::Inertia);
    sandbox.as_if(|run| lose_inertia(&mut run.findings)).exits(0).prints(&["not named again"]);
    sandbox.faulty(1.01, 1.0);
    let gone = sandbox.gone().join(", ");
    assert!(gone.contains("damping on joint `wrist`") && !gone.contains("inertia"), "{gone}");
    let puzzled = sandbox.as_if(|run| run.findings[0].cause = Cause::Unexplained);
    assert!(!puzzled.prints(&["not named again"]).stdout.contains("gone"));
}

#[test]
fn a_failure_that_a_wider_tolerance_hides_is_not_mended() {
    let sandbox = swing(0.5, 0.001, "[tolerance]\nposition = 1e-6");
    sandbox.bless_after(&["run", "swing.toml"]);
    sandbox.edit("swing.toml", "1e-6", "0.1");
    let told = ["tolerance.position: 1e-6 → 0.1", "fail → pass", "not named again"];
    sandbox.gated(&["run", "swing.toml"]).exits(0).prints(&told);
    assert_eq!(sandbox.changed(Effect::Better), [""; 0]);
}

#[test]
fn a_known_failure_that_now_runs_away_is_red() {
    let sandbox = known(2.0, 1.0);
    sandbox.as_if(|run| run.traces[0].samples.clear()).exits(1).prints(&["runs away"]);
}

#[test]
fn a_fault_past_the_horizon_is_red_once_it_doubles() {
    let sandbox = known(1.01, 1.0);
    let late = |error: f64| {
        let mut check = Check::new(CheckKind::Restarted);
        (check.value, check.tolerance) = (Some(error), 1e-6);
        sandbox.as_if(|run| run.checks.push(check))
    };
    late(1.0);
    sandbox.bless_edited();
    late(1.5).exits(0).prints(&["No change"]);
    late(3.0).exits(1).prints(&["restarted_excess: 1000000 → 3000000"]);
    late(0.3).exits(0).prints(&["better"]);
}

#[test]
fn a_loss_of_precision_is_red_though_every_error_is_within_its_noise() {
    let sandbox = swing(0.2, 0.001, "");
    sandbox.bless_after(&["run", "swing.toml"]);
    let single = || sandbox.as_if(|run| run.precision = Precision::F32);
    single().exits(1).prints(&["precision: double → single"]);
    sandbox.bless_edited();
    single().exits(0).prints(&["No change"]);
    sandbox.as_if(|_| ()).exits(0).prints(&["better", "single → double"]);
}
