//! What the harness says of real engines as they come, and of faults planted in them.

use harness::results::{Finding, Run, Verdict};

use crate::support::{Sandbox, causes, public_robots, repository};

/// The runs of `check` on one robot file of the sandbox, in the order of the engines.
fn check(sandbox: &Sandbox, robot: &str, engines: &[&str]) -> Vec<Run> {
    let file = format!("urdf/{robot}.urdf");
    let options = engines.iter().flat_map(|engine| ["--engine", engine]);
    sandbox.harness(["check", &file].into_iter().chain(options)).exits(1);
    engines.iter().map(|engine| sandbox.run(robot, engine)).collect()
}

pub(crate) fn distinct_causes(run: &Run) -> Vec<&'static str> {
    let mut causes = causes(run);
    causes.sort_unstable();
    causes.dedup();
    causes
}

pub(crate) fn finding<'a>(run: &'a Run, cause: &str) -> &'a Finding {
    let finding = run.findings.iter().find(|finding| finding.cause.name() == cause);
    finding.unwrap_or_else(|| panic!("no {cause} in {:#?}", run.findings))
}

/// The stock engine has these causes; each remedy removes its own, and all together pass.
#[track_caller]
fn assert_remedies(sandbox: &Sandbox, robot: &str, stock: &str, expected: &[&str]) -> Run {
    let remedy = |cause: &&str| format!(",fix={cause}");
    let mut engines =
        vec![stock.to_owned(), stock.to_owned() + &expected.iter().map(remedy).collect::<String>()];
    engines.extend(expected.iter().map(|cause| stock.to_owned() + &remedy(cause)));
    let mut runs = check(sandbox, robot, &engines.iter().map(String::as_str).collect::<Vec<_>>());
    assert_eq!(distinct_causes(&runs[0]), expected, "{:#?}", runs[0].findings);
    assert_eq!(runs[1].verdict, Verdict::Pass, "{:#?}", runs[1].findings);
    for (run, fixed) in runs[2..].iter().zip(expected) {
        let left: Vec<&str> = expected.iter().copied().filter(|cause| cause != fixed).collect();
        assert_eq!(distinct_causes(run), left, "{}: {:#?}", run.engine, run.findings);
    }
    runs.swap_remove(0)
}

#[test]
fn stock_rapier_damps_the_pendulum_and_then_puts_it_to_sleep() {
    let sandbox = Sandbox::new();
    let scenario = repository("scenarios/pendulum_swing.toml");
    sandbox.harness(["run", scenario.to_str().unwrap(), "--engine", "rapier:stock"]).exits(1);
    let run = sandbox.run("pendulum_swing", "rapier:stock");
    assert_eq!(causes(&run), ["damping", "sleep"]);
    let damping = &run.findings[0];
    assert_eq!((damping.joint.as_deref(), damping.declared), (Some("pivot"), Some(0.0)));
    assert!((damping.observed.unwrap() - 0.1).abs() < 1e-3, "{damping:?}");
    assert!(damping.fix.contains("damping_mut"), "{damping:?}");
}

#[test]
fn each_remedy_for_stock_rapier_removes_its_own_finding() {
    let sandbox = Sandbox::new();
    sandbox.copy(&["urdf/skewed_arm.urdf"]);
    let stock =
        assert_remedies(&sandbox, "skewed_arm", "rapier:stock", &["damping", "inertia", "sleep"]);
    assert!(finding(&stock, "inertia").message.contains("`rpy`"), "{:#?}", stock.findings);
}

#[test]
#[ignore = "needs PyBullet: harness engines install pybullet"]
fn each_remedy_for_stock_pybullet_removes_its_own_finding() {
    let sandbox = Sandbox::new();
    sandbox.copy(&["urdf/pendulum.urdf"]);
    sandbox.edit("urdf/pendulum.urdf", "</joint>", r#"<dynamics friction="0.3"/></joint>"#);
    let stock = assert_remedies(
        &sandbox,
        "pendulum",
        "pybullet:stock",
        &["damping", "friction", "inertia"],
    );
    let (damping, friction) = (finding(&stock, "damping"), finding(&stock, "friction"));
    assert_eq!(damping.link.as_deref(), Some("rod"));
    assert!((damping.observed.unwrap() - 0.04).abs() < 1e-6, "{damping:?}");
    assert_eq!((friction.declared, friction.observed), (Some(0.3), Some(0.0)));
    assert!(finding(&stock, "inertia").message.contains("recomputed"), "{:#?}", stock.findings);
}

#[test]
#[ignore = "needs MuJoCo: harness engines install mujoco"]
fn stock_mujoco_creeps_under_friction() {
    let sandbox = Sandbox::new();
    let scenario = repository("scenarios/pendulum_dry_friction.toml");
    sandbox.harness(["run", scenario.to_str().unwrap(), "--engine", "mujoco:stock"]).exits(1);
    let run = sandbox.run("pendulum_dry_friction", "mujoco:stock");
    assert_eq!(causes(&run), ["friction"]);
    assert!(run.findings[0].message.contains("creeps"), "{:#?}", run.findings);
}

#[test]
#[ignore = "needs HARNESS_ROBOTS, a folder of public URDF files"]
fn stock_rapier_is_explained_on_public_robots() {
    let sandbox = Sandbox::new();
    sandbox.harness(["check", public_robots().to_str().unwrap()]);
    let runs = sandbox.results().runs;
    assert!(runs.iter().any(|run| run.verdict == Verdict::Fail));
    for run in runs.iter().filter(|run| run.verdict == Verdict::Fail) {
        let causes = causes(run);
        let as_expected = match run.engine.as_str() {
            "rapier" => false,
            // The acrobot's own damping is the default, and it hangs from a link that it does not declare.
            _ if run.scenario == "drake_acrobot" => causes == ["import"],
            _ => causes.contains(&"damping") && !causes.contains(&"unexplained"),
        };
        assert!(as_expected, "{} in {}: {:#?}", run.scenario, run.engine, run.findings);
    }
}

#[test]
fn explain_lists_the_causes_and_tells_of_one() {
    let sandbox = Sandbox::new();
    sandbox.harness(["explain"]).exits(0).prints(&["gravity", "speed-cap", "unexplained"]);
    sandbox
        .harness(["explain", "sleep"])
        .exits(0)
        .prints(&["freezes a robot", "Fix: Switch sleeping"]);
    sandbox.harness(["explain", "dampnig"]).exits(2).complains(&["did you mean `damping`"]);
}

#[test]
fn a_slice_of_the_campaign_meets_the_targets() {
    let arguments = ["campaign", "--runs", "24", "--engine", "rapier", "--misses"];
    Sandbox::new().harness(arguments).exits(0).prints(&["28 faults in 24 runs", "targets met"]);
}

#[test]
fn the_campaign_fails_when_a_clean_run_is_accused() {
    let arguments = ["campaign", "--runs", "1", "--engine", "rapier:stock"];
    Sandbox::new()
        .harness(arguments)
        .exits(1)
        .prints(&["TARGETS MISSED", "arm_driven (run 0), clean"]);
}
