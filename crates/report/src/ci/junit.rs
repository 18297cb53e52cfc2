//! `junit.xml`: a suite for each engine, and a case for each scenario.

use std::io::{self, Write};

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use crate::diff::Account;
use crate::outcome::{Outcome, Outcomes, Standing, grouped};
use crate::pair::PairOutcome;
use crate::reason::{change_lines, change_sentence, check_sentence, effect_word};
use crate::text::{one_line, placed, printable};

/// The suite of what concerns the results as a whole.
const WHOLE: &str = "harness";
const PAIRS: &str = "pairs";

pub(crate) fn write_junit(outcomes: &Outcomes, out: impl Write) -> io::Result<()> {
    let runs = outcomes.runs.iter().map(|outcome| (outcome.run.engine.as_str(), case(outcome)));
    let vanished = outcomes.vanished().map(|change| {
        let lines = change_lines(change);
        let status = red(NonSuccessKind::Failure, "vanished", &lines[0], &lines);
        (
            Some(&*change.engine).filter(|it| !it.is_empty()).unwrap_or(PAIRS),
            TestCase::new(printable(&change.scenario), status),
        )
    });
    let problems = (1..).zip(&outcomes.results.problems).map(|(number, problem)| {
        let lines = [one_line(&placed(problem)), one_line(&problem.fix)];
        let status = red(NonSuccessKind::Error, "incomplete", &lines[0], &lines);
        (WHOLE, TestCase::new(format!("problem {number}"), status))
    });
    // A shard whose share is empty is not at fault.
    let nothing = (outcomes.runs.is_empty() && outcomes.pairs.is_empty() && outcomes.is_red())
        .then(|| {
            let status = red(NonSuccessKind::Error, "incomplete", "nothing was checked", &[]);
            (WHOLE, TestCase::new("runs", status))
        });

    let mut report = Report::new(WHOLE);
    let pairs = outcomes.pairs.iter().map(|pair| (PAIRS, case_of_pair(pair)));
    let all = runs.chain(pairs).chain(vanished).chain(problems).chain(nothing);
    for (engine, cases) in grouped(all, |it| it.0) {
        let mut suite = TestSuite::new(printable(engine));
        for (_, mut case) in cases {
            case.set_classname(printable(engine));
            suite.add_test_case(case);
        }
        report.add_test_suite(suite);
    }
    report.serialize(out).map_err(io::Error::other)
}

fn case(outcome: &Outcome) -> TestCase {
    let regression = outcome.regressions().next().map(change_sentence);
    let reason = || outcome.reasons().into_iter().next().map(|reason| reason.message);
    let message = one_line(&regression.or_else(reason).unwrap_or_default());
    let details = details(outcome);
    let word = outcome.standing.word();
    let status = match outcome.standing {
        Standing::Pass => TestCaseStatus::success(),
        Standing::Known => known(&message),
        Standing::Fail => red(NonSuccessKind::Failure, &outcome.causes(), &message, &details),
        Standing::Worse | Standing::Edited => {
            red(NonSuccessKind::Failure, word, &message, &details)
        }
        Standing::Error | Standing::Unsupported => {
            red(NonSuccessKind::Error, word, &message, &details)
        }
    };
    let mut case = TestCase::new(printable(&outcome.run.scenario), status);
    if !outcome.standing.is_red() {
        case.set_system_out(details.join("\n"));
    }
    case
}

fn case_of_pair(pair: &PairOutcome) -> TestCase {
    let account = Account::of(pair.diff);
    let changes = pair.regressions.iter().map(|change| change_sentence(change));
    let entries = account.entries.iter().map(|it| format!("{}: {}", it.subject, it.change));
    let details: Vec<String> = changes.chain(entries).map(|line| one_line(&line)).collect();
    let status = match pair.standing {
        Standing::Pass => TestCaseStatus::success(),
        Standing::Known => known(&account.verdict()),
        standing => red(
            NonSuccessKind::Failure,
            standing.word(),
            details.first().map_or("", |it| it),
            &details,
        ),
    };
    TestCase::new(printable(&pair.diff.name), status)
}

/// Skipped keeps the build green without counting as a pass.
fn known(message: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::skipped();
    status.set_message(format!("known failure: {message}"));
    status
}

fn red(kind: NonSuccessKind, label: &str, message: &str, details: &[String]) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(kind);
    status.set_type(label).set_message(message).set_description(details.join("\n"));
    status
}

fn details(outcome: &Outcome) -> Vec<String> {
    let mut lines = Vec::new();
    for change in &outcome.changes {
        lines.push(format!(
            "baseline, {}: {}",
            effect_word(change),
            change_lines(change).join("; ")
        ));
    }
    for (fix, reasons) in grouped(outcome.reasons(), |reason| reason.fix) {
        lines.extend(reasons.iter().map(|reason| format!("{}: {}", reason.label, reason.message)));
        lines.extend((!fix.is_empty()).then(|| format!("fix: {fix}")));
    }
    let compared = outcome.compared();
    lines.extend((!compared.is_empty()).then(|| format!("compared: {compared}")));
    lines.extend(outcome.run.remarks().iter().map(|note| format!("note: {note}")));
    for check in &outcome.run.checks {
        let verdict = if check.passed { "passed" } else { "failed" };
        lines.push(format!("{verdict} {}", check_sentence(check)));
    }
    let command = &outcome.run.command;
    lines.extend((!command.is_empty()).then(|| format!("reproduce: {command}")));
    lines.iter().map(|line| one_line(line)).collect()
}
