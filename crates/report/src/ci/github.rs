//! Workflow commands that GitHub Actions shows on a file's line.

use std::path::Path;

use results::Problem;
use results::record::{Change, Results};

use crate::diff::{Account, Entry};
use crate::outcome::{Outcome, Outcomes, Standing, grouped, run_title};
use crate::pair::PairOutcome;
use crate::reason::{change_lines, is_edit};
use crate::text::{self, one_line};

/// GitHub shows no more than ten of each level for a step, and fifty for a job.
const MOST_ANNOTATIONS: usize = 50;
const LONGEST_LINE: usize = 1000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Level {
    Error,
    Warning,
    Notice,
}

struct Annotation<'a> {
    level: Level,
    file: Option<&'a str>,
    line: Option<u32>,
    title: String,
    body: Vec<String>,
}

/// GitHub annotations, a line each: errors for what turns the build red, warnings for what is
/// doubtful in a file, and notices for known failures.
///
/// GitHub takes paths from the repository's root, so `from_root` is to give those.
pub fn github_annotations(results: &Results, from_root: impl Fn(&str) -> String) -> String {
    let outcomes = Outcomes::new(results);
    let incomplete = results.problems.iter().map(|it| of_problem(Level::Error, "incomplete", it));
    let vanished = outcomes.vanished().map(|change| of_change(change, None));
    let warnings = results.scenarios.iter().flat_map(|scenario| {
        let placed = scenario.warnings.iter().filter(|warning| warning.line.is_some());
        placed.map(|warning| of_problem(Level::Warning, &scenario.name, warning))
    });
    let (runs, pairs) =
        (outcomes.runs.iter().flat_map(of_run), outcomes.pairs.iter().flat_map(of_pair));
    let all = incomplete.chain(runs).chain(pairs).chain(vanished).chain(warnings);
    let mut alike = grouped(all, |it| (it.level, it.file, it.line, it.body.clone()));
    alike.sort_by_key(|(_, members)| members[0].level);
    let commands =
        alike.iter().map(|(_, members)| command(&members[0], members.len() - 1, &from_root));
    commands.take(MOST_ANNOTATIONS).collect()
}

fn of_run<'a>(outcome: &Outcome<'a>) -> Vec<Annotation<'a>> {
    let (level, known) = match outcome.standing {
        Standing::Known => (Level::Notice, "known "),
        Standing::Pass => (Level::Notice, ""),
        Standing::Worse | Standing::Edited if outcome.is_known() => (Level::Warning, ""),
        _ => (Level::Error, ""),
    };
    let reasons = outcome.reasons().into_iter().map(|reason| Annotation {
        level,
        file: reason.file,
        line: reason.line,
        title: format!("{known}{}: {}", text::name(reason.label), outcome.title()),
        body: with_fix(&reason.message, reason.fix),
    });
    outcome.regressions().map(|change| of_change(change, outcome.file())).chain(reasons).collect()
}

fn of_pair<'a>(pair: &PairOutcome<'a>) -> Vec<Annotation<'a>> {
    let diff = pair.diff;
    if pair.standing != Standing::Fail {
        return pair
            .regressions
            .iter()
            .map(|change| of_change(change, Some(&diff.b.file)))
            .collect();
    }
    let of_entry = |entry: Entry<'a>| {
        let place = entry.members[0].place_b.as_ref().or(entry.members[0].place_a.as_ref());
        let sentence = format!("{}: {}", entry.subject, entry.change);
        Annotation {
            level: Level::Error,
            file: place.map(|place| &*place.file),
            line: place.and_then(|place| place.line),
            title: format!("different: {}", run_title(&diff.name, "")),
            body: std::iter::once(sentence).chain(entry.details()).collect(),
        }
    };
    Account::of(diff).entries.into_iter().map(of_entry).collect()
}

fn of_change<'a>(change: &Change, file: Option<&'a str>) -> Annotation<'a> {
    let title = match is_edit(change) {
        true => format!("edited since the baseline: {}", text::name(&change.scenario)),
        false => {
            format!("worse than the baseline: {}", run_title(&change.scenario, &change.engine))
        }
    };
    Annotation { level: Level::Error, file, line: change.line, title, body: change_lines(change) }
}

fn of_problem<'a>(level: Level, title: &str, problem: &'a Problem) -> Annotation<'a> {
    let body = with_fix(&problem.message, &problem.fix);
    let file = problem.file.as_deref();
    Annotation { level, file, line: problem.line, title: text::name(title), body }
}

fn with_fix(message: &str, fix: &str) -> Vec<String> {
    let fix = (!fix.is_empty()).then(|| format!("fix: {}", one_line(fix)));
    std::iter::once(one_line(message)).chain(fix).collect()
}

fn command(annotation: &Annotation, others: usize, from_root: impl Fn(&str) -> String) -> String {
    let level = match annotation.level {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Notice => "notice",
    };
    let mut properties = Vec::new();
    if let Some(file) = annotation.file {
        properties.push(format!("file={}", property(&tidy_path(&from_root(file)))));
        properties.extend(annotation.line.map(|line| format!("line={line}")));
    }
    let more = if others > 0 { format!(" and {others} more") } else { String::new() };
    properties.push(format!("title={}{more}", property(&annotation.title)));
    let lines = annotation.body.iter().map(|line| data(&text::shortened(line, LONGEST_LINE)));
    format!("::{level} {}::{}\n", properties.join(","), lines.collect::<Vec<_>>().join("%0A"))
}

/// GitHub matches paths as text, so `scenarios/../urdf/arm.urdf` must become `urdf/arm.urdf`.
fn tidy_path(file: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in file.split(std::path::is_separator) {
        match part {
            "." => {}
            ".." if parts.last().is_some_and(|last| Path::new(last).file_name().is_some()) => {
                parts.pop();
            }
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

fn data(words: &str) -> String {
    text::printable(words).replace('%', "%25")
}

fn property(words: &str) -> String {
    data(words).replace(':', "%3A").replace(',', "%2C")
}
