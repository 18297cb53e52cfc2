//! A baseline survives our own upgrades. Each test plays the next revision of the method by
//! editing real results as that revision would, and gates them with the real binary.

use backend::Cause;
use results::record::{
    ChangeKind, Check, CheckKind, Finding, InputKey, Part, Quantity, Results, Run,
};
use results::{Baseline, GateOptions, Verdict};

use super::edits::welded;
use super::{ARM, BLESS, PENDULUM};
use crate::check::with_arm;
use crate::run::swing;
use crate::support::{Outcome, Sandbox, repository};

const NEXT: &str = "reports/next.json";
const NOTICE: &str = "the harness has changed";
const FALSE_PASS: &str = "the harness has corrected a false pass";

impl Sandbox {
    /// Gates the last results under `--strict`, edited, and so many revisions later.
    fn revised(&self, revisions: u32, edit: impl FnOnce(&mut Results)) -> Outcome {
        let mut results = Results::read(&self.path("reports/results.json")).unwrap();
        edit(&mut results);
        results.runs.iter_mut().for_each(|run| run.method += revisions);
        self.write(NEXT, serde_json::to_string(&results).unwrap());
        self.gated(&["report", NEXT, "--out", "next", "--strict"])
    }

    /// The edit is a regression within a revision, and none across one.
    #[track_caller]
    fn excuses(&self, edit: impl Fn(&mut Results)) -> Outcome {
        let same = self.revised(0, &edit);
        assert!(matches!(same.code, Some(1 | 3)) && !same.stdout.contains(NOTICE), "{same:?}");
        self.revised(1, edit).exits(0).prints(&[NOTICE])
    }

    fn bless_next(&self) -> Outcome {
        self.harness(["bless", NEXT, "--baseline", "baseline.json"]).exits(0)
    }
}

fn blessed(sandbox: Sandbox, command: &[&str]) -> Sandbox {
    sandbox.bless_after(command);
    sandbox
}

fn blessed_swing() -> Sandbox {
    blessed(swing(1.0, 0.001, ""), &["run", "swing.toml"])
}

/// Three scenarios stand for the suite, which keeps the tests quick.
fn blessed_suite() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.harness(["run", "pendulum_swing", "pendulum_damped", "box_simple"]).exits(0);
    let mut results = Results::read(&sandbox.path("reports/results.json")).unwrap();
    for item in &mut results.selection.scenarios {
        item.collection = Some(results::Selected::BUILT_IN_SUITE.into());
    }
    sandbox.write("reports/results.json", serde_json::to_string(&results).unwrap());
    sandbox.harness(BLESS).exits(0);
    sandbox
}

fn fail(run: &mut Run) {
    run.verdict = Verdict::Fail;
    run.checks.push(Check::new(CheckKind::Other("sharper".into())));
    run.findings.push(Finding::new(Cause::Sleep, "it sleeps", ""));
}

fn move_samples(run: &mut Run) {
    run.traces.iter_mut().flat_map(|trace| &mut trace.samples).for_each(|row| row[1] += 0.1);
}

fn remove_first(results: &mut Results) {
    results.runs.remove(0);
    results.scenarios.remove(0);
    results.selection.scenarios.remove(0);
}

fn add_scenario(results: &mut Results, verdict: Verdict) {
    let (mut run, mut scenario) = (results.runs[0].clone(), results.scenarios[0].clone());
    let mut item = results.selection.scenarios[0].clone();
    (run.scenario, scenario.name, item.name) = ("servo".into(), "servo".into(), "servo".into());
    run.verdict = verdict;
    results.runs.push(run);
    results.scenarios.push(scenario);
    results.selection.scenarios.push(item);
}

#[test]
fn other_motions_errors_checks_and_findings_stay_green_and_the_gate_says_why_once() {
    let sandbox = blessed(with_arm(), &["check", ARM]);
    assert_eq!(sandbox.results().runs[1].verdict, Verdict::Fail);
    sandbox.excuses(|it| move_samples(&mut it.runs[0]));
    sandbox.excuses(|it| it.runs[0].metrics.values_mut().for_each(|error| *error += 1.0));
    let told = sandbox.excuses(|it| fail(&mut it.runs[1])).stdout;
    for text in [told, sandbox.read("next/summary.md"), sandbox.read("next/index.html")] {
        assert_eq!(text.matches(NOTICE).count(), 1, "{text}");
        assert!(text.contains("harness bless next/results.json --baseline baseline.json"));
    }
}

#[test]
fn blessing_takes_the_new_revision_and_then_everything_is_compared_again() {
    let sandbox = blessed_swing();
    sandbox.revised(1, |_| ()).exits(0).prints(&[NOTICE]);
    sandbox.bless_next().prints(&["1 updated"]);
    assert!(sandbox.read("baseline.json").contains("\"format\": 2"));
    sandbox.bless_next().prints(&["1 unchanged"]);
    sandbox.revised(1, |_| ()).exits(0).prints(&["No change"]);
    sandbox.revised(1, |it| *it.runs[0].metrics.get_mut("position_error").unwrap() *= 2.0).exits(1);

    let older = sandbox.revised(0, |it| fail(&mut it.runs[0])).exits(1).prints(&[NOTICE]);
    assert!(!older.stdout.contains(FALSE_PASS));
    sandbox.revised(0, |it| it.runs[0].method = 1).exits(0);
    sandbox.bless_next();
    let plain = sandbox.read("baseline.json");
    assert!(plain.contains("\"format\": 1") && !plain.contains("method"));
}

#[test]
fn a_corrected_false_pass_is_red_and_is_told_from_a_change_of_the_engine() {
    let sandbox = blessed_swing();
    sandbox.revised(1, |it| fail(&mut it.runs[0])).exits(1).prints(&["pass → fail", FALSE_PASS]);
    let changes: [fn(&mut Run); 2] = [|run| run.engine_version = "99".into(), move_samples];
    for change in changes {
        let told = sandbox.revised(1, |it| [change, fail].iter().for_each(|f| f(&mut it.runs[0])));
        assert!(!told.exits(1).prints(&["pass → fail"]).stdout.contains(FALSE_PASS));
    }
}

#[test]
fn a_run_that_becomes_unsupported_is_green_unless_the_engine_has_changed() {
    let sandbox = blessed_swing();
    let unsupported = |it: &mut Results| it.runs[0].verdict = Verdict::Unsupported;
    sandbox.excuses(unsupported).prints(&["pass → unsupported"]);
    let upgraded = sandbox.revised(1, |it| {
        unsupported(it);
        it.runs[0].engine_version = "99".into();
    });
    upgraded.exits(3).prints(&["worse"]);
}

#[test]
fn an_edited_robot_stays_red_and_a_new_kind_of_input_does_not_count() {
    let sandbox = blessed_swing();
    let rotor = InputKey::new(Part::Joint("pivot".into()), Quantity::Other("rotor".into()));
    sandbox.excuses(|it| drop(it.scenarios[0].inputs.insert(rotor.clone(), vec![0.1])));
    let damping = InputKey::new(Part::Joint("pivot".into()), Quantity::Damping);
    sandbox.revised(1, |it| drop(it.scenarios[0].inputs.insert(damping, vec![0.1]))).exits(1);

    sandbox.edit(PENDULUM, "<origin xyz=\"0 0 0.25\"", "<origin xyz=\"0 0 0.26\"");
    sandbox.harness(["run", "swing.toml"]).exits(0);
    sandbox.revised(1, |_| ()).exits(1).prints(&["link `rod` centre of mass", NOTICE]);
}

#[test]
fn a_users_scenario_is_still_compared_at_the_same_times() {
    let sandbox = blessed_swing();
    let shorter = sandbox.revised(1, |it| {
        it.runs[0].traces[0].samples.remove(0);
        move_samples(&mut it.runs[0]);
    });
    shorter.exits(1).prints(&["motion at"]);
    let later = sandbox.revised(1, |it| {
        move_samples(&mut it.runs[0]);
        it.runs[0].traces[0].samples.iter_mut().for_each(|row| row[0] += 0.001);
    });
    later.exits(0);
}

#[test]
fn a_revision_may_add_a_built_in_scenario_that_does_not_pass() {
    let sandbox = blessed_suite();
    let own = sandbox.revised(1, |it| {
        add_scenario(it, Verdict::Fail);
        it.selection.scenarios[3].collection = None;
    });
    own.exits(1);
    let in_new_engine = sandbox.revised(1, |it| {
        add_scenario(it, Verdict::Fail);
        it.runs[3].engine = "rapier:stock".into();
    });
    in_new_engine.exits(1);
    for verdict in [Verdict::Unsupported, Verdict::Fail] {
        sandbox.excuses(|it| add_scenario(it, verdict)).prints(&["servo", "has added"]);
    }
    sandbox.bless_next().prints(&["1 added, 3 updated"]);
}

#[test]
fn a_revision_may_change_a_built_in_scenario() {
    let sandbox = blessed_suite();
    let change = |it: &mut Results| {
        it.scenarios[0].inputs.insert(InputKey::new(Part::Scenario, Quantity::Duration), vec![7.7]);
        fail(&mut it.runs[0]);
    };
    sandbox.excuses(change).prints(&["pass → fail"]);
    sandbox.excuses(|it| move_samples(&mut it.runs[0]));
    let upgraded = sandbox.revised(1, |it| {
        change(it);
        it.runs[0].engine_version = "99".into();
    });
    upgraded.exits(1);
    sandbox.revised(1, |it| fail(&mut it.runs[0])).exits(1).prints(&[FALSE_PASS]);
}

#[test]
fn a_revision_may_remove_a_built_in_scenario_but_a_user_may_not() {
    let sandbox = blessed_suite();
    let without_suite = sandbox.revised(1, |it| {
        remove_first(it);
        it.selection.whole_project = true;
        it.selection.scenarios.iter_mut().for_each(|item| item.collection = None);
    });
    without_suite.exits(1).prints(&["vanished"]);
    let without_engine = sandbox.revised(1, |it| {
        it.selection.whole_project = true;
        it.selection.engines[0] = "rapier:substeps=2".into();
        it.runs.iter_mut().for_each(|run| run.engine = "rapier:substeps=2".into());
    });
    without_engine.exits(1).prints(&["vanished"]);
    sandbox.excuses(remove_first).prints(&["no longer in the built-in suite"]);
    sandbox.bless_next().prints(&["1 removed"]);
}

#[test]
fn merged_shards_tell_of_the_revision_once() {
    let sandbox = blessed_suite();
    sandbox.revised(1, |_| ()).exits(0);
    let whole = Results::read(&sandbox.path("next/results.json")).unwrap();
    let part = |index: usize| {
        let mut part = whole.clone();
        part.runs = vec![part.runs.remove(index)];
        (sandbox.path(&index.to_string()), part)
    };
    let changes = Results::merge(&[part(0), part(1)]).unwrap().gate.unwrap().changes;
    assert_eq!(changes.iter().map(|it| it.kind).collect::<Vec<_>>(), [ChangeKind::Harness]);
}

#[test]
fn a_program_on_the_released_names_sees_the_revision_too() {
    let sandbox = blessed(with_arm(), &["check", ARM]);
    sandbox.revised(1, |it| move_samples(&mut it.runs[0])).exits(0);
    let mut results = results::Results::read(&sandbox.path(NEXT)).unwrap();
    let mut baseline = Baseline::read(&sandbox.path("baseline.json")).unwrap();
    let strict = GateOptions { strict: true, ..GateOptions::default() };
    results.gate = Some(baseline.compare(&results, &strict));
    assert_eq!(results.exit_code(), results::ExitCode::Passed);
    assert!(report::verdict_table(&results).contains("the harness: method revision"));
    assert_eq!(baseline.bless(&results).unwrap().updated, 2);
    assert!(baseline.to_json().contains("\"method\""));
}

#[test]
fn what_earlier_revisions_blessed_is_green_until_the_robot_changes() {
    let sandbox = Sandbox::new();
    let earlier = |name: &str| std::fs::read(repository("tests/gate/earlier").join(name)).unwrap();
    for name in ["harness.toml", "wave.toml", "method-1.json", "method-2.json"] {
        sandbox.write(name, earlier(name));
    }
    let (leaf, root) =
        (welded("tcp", "palm", "tcp", ""), welded("map", "map", "world", "xyz='1 0 0'"));
    let between = welded("mid", "knuckle", "mid", "xyz='0 0.03 0'");
    let rehung = ("<parent link=\"knuckle\"/>", "<parent link='mid'/>");
    for (edits, code) in [
        (&[][..], 0),
        (&[("</robot>", &*leaf), ("</robot>", &root)], 0),
        (&[("</robot>", &between), rehung, ("0 0.03 0.08", "0 0 0.08")], 0),
        (&[("</robot>", &between), rehung], 1),
        (&[("<parent link=\"palm\"/>", "<parent link='mount'/>"), ("0 0 0.4", "0 0 0.5")], 1),
        (&[("effort=\"0\"", "effort='1'")], 1),
    ] {
        sandbox.write("hand.urdf", earlier("hand.urdf"));
        edits.iter().for_each(|(old, new)| sandbox.edit("hand.urdf", old, new));
        sandbox.harness(["run"]).exits(1);
        for baseline in ["method-1.json", "method-2.json"] {
            let gate = ["report", "reports", "--out", "gated", "--baseline", baseline];
            sandbox.harness(gate).exits(code).prints(&[NOTICE]);
            let changes = sandbox.results_in("gated").gate.unwrap().changes;
            assert!(!edits.is_empty() || changes.len() == 3, "two known failures: {changes:#?}");
        }
    }
}

#[test]
fn released_files_are_gated_and_written_as_they_were() {
    let file = |name: &str| repository(&format!("tests/{name}"));
    let results = results::Results::read(&file("data/format-1/results.json")).unwrap();
    let baseline = Baseline::read(&file("data/format-1/baseline.json")).unwrap();
    let stored = results.gate.clone().unwrap();
    let bless_command = stored.changes[0].next.clone();
    let options = GateOptions { baseline: stored.baseline.clone(), strict: false, bless_command };
    assert_eq!(baseline.compare(&results, &options), stored);
    let ours = std::fs::read_to_string(file("baseline.json")).unwrap();
    assert_eq!(Baseline::read(&file("baseline.json")).unwrap().to_json(), ours);
}
