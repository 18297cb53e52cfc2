//! The terminal, JUnit, Markdown and annotations tell the same story.

use results::{Effect, Problem, Results};
use tempfile::tempdir;

use crate::fixture::{change, gated, missing_engine, pair, read, terminal, write_adjusted};

struct Told {
    terminal: String,
    summary: String,
    annotations: String,
    /// The name of each JUnit case's outcome, or `pass`.
    junit: Vec<String>,
}

fn tell(scenarios: &[&str], adjust: impl FnOnce(Results) -> Results) -> Told {
    let out = tempdir().unwrap();
    let results = write_adjusted(out.path(), scenarios.iter().map(|it| pair(it)).collect(), adjust);
    let xml = read(out.path(), "junit.xml");
    let document = roxmltree::Document::parse(&xml).unwrap();
    let junit = document.descendants().filter(|node| node.has_tag_name("testcase")).map(|case| {
        let mut names = case.children().map(|child| child.tag_name().name());
        names.find(|name| ["failure", "error", "skipped"].contains(name)).unwrap_or("pass").into()
    });
    Told {
        terminal: terminal(&results),
        summary: read(out.path(), "summary.md"),
        annotations: report::annotations(&results),
        junit: junit.collect(),
    }
}

#[test]
fn a_failure_comes_with_its_cause_fix_and_line() {
    let told = tell(&["swing"], |results| results);
    let expected = "\
scenario  engine      verdict  compared  position error  worst check  cause
swing     good        pass     3 of 4 s  0.00399 rad     angle 40%
swing     good:stock  fail     3 of 4 s  0.699 rad       angle 69.9×  damping

notes on good
  in swing: the mesh of pivot was left out
notes on good:stock
  in swing: the mesh of pivot was left out

fail: damping in good:stock
  in swing: Joint `pivot` is damped.
  fix: Set it to zero.

2 runs: 1 passed, 1 failed
";
    assert_eq!(told.terminal, expected);
    assert_eq!(told.junit, ["pass", "failure"]);
    assert!(told.summary.starts_with("## ❌") && told.summary.contains("Fix: Set it to zero."));
    let row = "| swing | ✅ pass (3 of 4 s) | ❌ fail: damping (3 of 4 s) |";
    assert!(told.summary.contains(row), "{}", told.summary);
    let annotation = "::error file=urdf/rod.urdf,line=12,title=damping%3A swing in good%3Astock::\
                      Joint `pivot` is damped.%0Afix: Set it to zero.\n";
    assert_eq!(told.annotations, annotation);
}

#[test]
fn a_pass_comes_with_its_restarts_and_with_each_note_once() {
    let told = tell(&["a", "b"], |mut results| {
        for run in results.runs.iter_mut().filter(|run| run.engine == "good") {
            run.notes.push("A mesh was left out.".into());
            run.metrics.insert("restarted_seconds".into(), 0.5);
        }
        results
    });
    for text in [told.terminal, told.summary] {
        assert!(text.contains("3 of 4 s + 0.5 restarted"), "{text}");
        assert_eq!(text.matches("n a, b: A mesh was left out.").count(), 1, "{text}");
    }
}

#[test]
fn a_failure_without_findings_names_its_check() {
    let told = tell(&["swing"], |mut results| {
        results.runs[1].findings.clear();
        results
    });
    for text in [told.terminal, told.summary, told.annotations] {
        assert!(text.contains("angle: 0.699 rad, against a tolerance of 0.01 rad"), "{text}");
    }
}

#[test]
fn a_missing_engine_is_said_once_and_never_passes() {
    let told = tell(&["a", "b", "c"], |mut results| {
        results.runs.retain(|run| run.engine == "good");
        results.runs.extend(["a", "b", "c"].map(missing_engine));
        results
    });
    assert_eq!(told.junit, ["pass", "pass", "pass", "error", "error", "error"]);
    assert!(told.summary.starts_with("## ❌"));
    for text in [told.terminal, told.summary, told.annotations] {
        assert_eq!(text.matches("it is not installed").count(), 1, "{text}");
    }
}

#[test]
fn a_known_failure_is_green_and_stays_visible() {
    let told = tell(&["swing"], |it| gated(it, vec![change("swing", "good:stock", Effect::Known)]));
    assert_eq!(told.junit, ["pass", "skipped"]);
    assert!(told.summary.starts_with("## ✅") && told.summary.contains("known: damping"));
    assert!(told.terminal.ends_with("2 runs: 1 passed, 1 known failure\n"), "{}", told.terminal);
    assert!(told.annotations.starts_with("::notice ") && !told.annotations.contains("::error"));
}

#[test]
fn a_pass_that_got_worse_and_a_run_that_vanished_are_red() {
    for (scenario, junit) in
        [("swing", &["failure", "skipped"][..]), ("gone", &["pass", "failure", "skipped"])]
    {
        let changes = vec![
            change("swing", "good:stock", Effect::Known),
            change(scenario, "good", Effect::Worse),
        ];
        let told = tell(&["swing"], |results| gated(results, changes));
        assert_eq!(told.junit, junit);
        assert!(told.summary.starts_with("## ❌") && told.annotations.starts_with("::error "));
        for text in [told.terminal, told.summary, told.annotations] {
            for part in [scenario, "0.125 → 0.25", "moves differently", "harness bless out/"] {
                assert!(text.contains(part), "{part} is not in {text}");
            }
        }
    }
}

#[test]
fn a_known_cause_is_not_blamed_for_a_regression() {
    let changes = [Effect::Known, Effect::Worse].map(|it| change("swing", "good:stock", it));
    let told = tell(&["swing"], |results| gated(results, changes.into()));
    assert!(told.summary.contains("❌ worse: position_error"), "{}", told.summary);
    assert!(told.terminal.contains("fail: damping in good:stock"), "{}", told.terminal);
    assert_eq!(told.annotations.matches("::error").count(), 1);
}

#[test]
fn incomplete_or_empty_results_are_red() {
    let told = tell(&["swing"], |mut results| {
        results.runs.pop();
        results
            .problems
            .push(Problem { message: "shard 2 is missing".into(), ..Default::default() });
        results
    });
    assert_eq!(told.junit, ["pass", "error"]);
    assert!(told.summary.starts_with("## ❌"));
    for text in [told.terminal, told.summary, told.annotations] {
        assert!(text.contains("shard 2 is missing"), "{text}");
    }
    let told = tell(&[], |results| results);
    assert_eq!(told.junit, ["error"]);
    assert!(told.summary.starts_with("## ❌") && told.terminal.contains("nothing was checked"));
}

#[test]
fn the_summary_fits_a_comment_however_much_fails() {
    let told = tell(&["swing"], |mut results| {
        let mut changes = Vec::new();
        for index in 0..600 {
            let mut run = results.runs[1].clone();
            (run.scenario, run.engine) =
                (format!("robot {index}"), format!("engine {}", index % 20));
            run.findings[0].fix = format!("{index} {}", "<".repeat(2000));
            let worse = change(&run.scenario, &run.engine, Effect::Worse);
            changes.push(results::Change { new: format!("{index}"), ..worse });
            results.runs.push(run);
        }
        gated(results, changes)
    });
    assert!(told.summary.len() < 65_536 && told.summary.contains("more in `index.html`"));
    assert_eq!(told.annotations.lines().count(), 50);
    assert_eq!(told.junit.len(), 602);
}
