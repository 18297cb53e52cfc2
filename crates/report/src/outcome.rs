//! How each run stands once the baseline is counted. Every format tells it from here.

use std::collections::HashMap;

use results::record::{Change, ChangeKind, Check, Results, Run, ScenarioRecord};
use results::{Effect, ExitCode, Verdict};

use crate::pair::{self, PairOutcome};
use crate::reason::is_edit;
use crate::text::{self, counted};

/// A verdict in the light of the baseline, the most urgent first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Standing {
    Worse,
    /// Its inputs have changed, and nothing else turns the gate red.
    Edited,
    Fail,
    Error,
    Unsupported,
    Known,
    Pass,
}

impl Standing {
    const ALL: [Self; 7] = [
        Self::Pass,
        Self::Known,
        Self::Fail,
        Self::Edited,
        Self::Worse,
        Self::Error,
        Self::Unsupported,
    ];

    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Worse => "worse",
            Self::Edited => "edited",
            Self::Fail => "fail",
            Self::Error => "error",
            Self::Unsupported => "unsupported",
            Self::Known => "known",
            Self::Pass => "pass",
        }
    }

    /// Whether it turns a build red.
    pub(crate) fn is_red(self) -> bool {
        self < Self::Known
    }

    fn counted(self, count: usize) -> String {
        match self {
            Self::Worse => format!("{count} worse than the baseline"),
            Self::Edited => format!("{count} edited since the baseline"),
            Self::Fail => format!("{count} failed"),
            Self::Error => counted(count, "error"),
            Self::Unsupported => format!("{count} unsupported"),
            Self::Known => counted(count, "known failure"),
            Self::Pass => format!("{count} passed"),
        }
    }
}

/// A run with what the rest of the results say about it.
pub(crate) struct Outcome<'a> {
    pub(crate) run: &'a Run,
    pub(crate) scenario: Option<&'a ScenarioRecord>,
    pub(crate) changes: Vec<&'a Change>,
    pub(crate) standing: Standing,
}

impl<'a> Outcome<'a> {
    fn new(run: &'a Run, scenario: Option<&'a ScenarioRecord>, changes: Vec<&'a Change>) -> Self {
        let mut outcome = Self { run, scenario, changes, standing: Standing::Worse };
        if run.verdict == Verdict::Error || outcome.regressions().next().is_none() {
            outcome.standing = outcome.standing_of_reasons();
        } else if outcome.regressions().all(is_edit) {
            outcome.standing = Standing::Edited;
        }
        outcome
    }

    /// What to call the run's reasons. Those of a run that got worse may be old or new, so they
    /// take its plain verdict.
    pub(crate) fn standing_of_reasons(&self) -> Standing {
        match self.run.verdict {
            Verdict::Error => Standing::Error,
            Verdict::Pass => Standing::Pass,
            _ if self.is_known() && self.regressions().next().is_none() => Standing::Known,
            Verdict::Fail => Standing::Fail,
            Verdict::Unsupported => Standing::Unsupported,
        }
    }

    /// Whether the baseline knows that the run does not pass.
    pub(crate) fn is_known(&self) -> bool {
        self.changes.iter().any(|change| change.effect == Effect::Known)
    }

    /// Such as `pendulum_swing in engine:stock`.
    pub(crate) fn title(&self) -> String {
        run_title(&self.run.scenario, &self.run.engine)
    }

    /// The user's file that this run is about, and that its findings' lines refer to.
    pub(crate) fn file(&self) -> Option<&'a str> {
        self.scenario
            .and_then(|scenario| scenario.robot_file.as_ref().or(scenario.file.as_ref()))
            .map(String::as_str)
    }

    /// The changes that turn the gate red.
    pub(crate) fn regressions(&self) -> impl Iterator<Item = &'a Change> {
        self.changes.iter().copied().filter(|change| change.effect == Effect::Worse)
    }

    /// The largest error of any position, or nothing if there is none.
    pub(crate) fn position_error(&self) -> String {
        self.metric("position_error", 3).unwrap_or_default()
    }

    /// With its unit.
    pub(crate) fn metric(&self, name: &str, digits: usize) -> Option<String> {
        let value = text::rounded(*self.run.metrics.get(name)?, digits);
        Some(format!("{value} {}", self.run.unit_of(name)).trim_end().into())
    }
}

/// The check that uses most of its tolerance, a failed one before any that passed.
pub(crate) fn tightest<'a>(checks: impl IntoIterator<Item = &'a Check>) -> Option<&'a Check> {
    let share = |check| share_of_tolerance(check).unwrap_or(0.0);
    checks.into_iter().max_by(|a, b| b.passed.cmp(&a.passed).then(share(a).total_cmp(&share(b))))
}

/// A check's value over its tolerance, where both are there to divide.
pub(crate) fn share_of_tolerance(check: &Check) -> Option<f64> {
    Some(check.value? / check.tolerance).filter(|share| share.is_finite())
}

/// A pair of files has no engine.
pub(crate) fn run_title(scenario: &str, engine: &str) -> String {
    match engine {
        "" => format!("pair {}", text::name(scenario)),
        engine => format!("{} in {}", text::name(scenario), text::name(engine)),
    }
}

/// Every run's outcome.
pub(crate) struct Outcomes<'a> {
    pub(crate) results: &'a Results,
    /// In the order of the results.
    pub(crate) runs: Vec<Outcome<'a>>,
    pub(crate) pairs: Vec<PairOutcome<'a>>,
    /// The changes to runs and pairs that are not among the results.
    pub(crate) absent: Vec<&'a Change>,
}

impl<'a> Outcomes<'a> {
    pub(crate) fn new(results: &'a Results) -> Self {
        let scenarios: HashMap<&str, _> =
            results.scenarios.iter().map(|scenario| (scenario.name.as_str(), scenario)).collect();
        let all_changes = || results.gate.iter().flat_map(|gate| &gate.changes);
        let mut changes: HashMap<_, Vec<_>> = HashMap::new();
        for change in all_changes() {
            changes.entry((&change.scenario, &change.engine)).or_default().push(change);
        }
        let outcome = |run: &'a Run| {
            let changes = changes.remove(&(&run.scenario, &run.engine)).unwrap_or_default();
            Outcome::new(run, scenarios.get(run.scenario.as_str()).copied(), changes)
        };
        let runs = results.runs.iter().map(outcome).collect();
        let absent = all_changes()
            .filter(|change| change.kind != ChangeKind::Pair)
            .filter(|change| changes.contains_key(&(&change.scenario, &change.engine)))
            .collect();
        Self { results, runs, pairs: PairOutcome::all(results), absent }
    }

    /// The engines, in the order in which they first appear.
    pub(crate) fn engines(&self) -> Vec<&'a str> {
        distinct(self.results.runs.iter().map(|run| run.engine.as_str()))
    }

    /// The runs of each scenario, the most urgent scenario first.
    pub(crate) fn by_scenario(&self) -> Vec<(&'a str, Vec<&Outcome<'a>>)> {
        let mut rows = grouped(&self.runs, |outcome| outcome.run.scenario.as_str());
        rows.sort_by_key(|(_, runs)| runs.iter().map(|outcome| outcome.standing).min());
        rows
    }

    /// What differs from the baseline: the harness, then the worst. A known failure does not.
    pub(crate) fn changes(&self) -> Vec<&'a Change> {
        let all = self.results.gate.iter().flat_map(|gate| &gate.changes);
        let mut changes: Vec<_> = all.filter(|change| change.effect != Effect::Known).collect();
        changes.sort_by_key(|change| (change.kind != ChangeKind::Harness, change.effect));
        changes
    }

    /// The changes to absent runs that turn the gate red.
    pub(crate) fn vanished(&self) -> impl Iterator<Item = &'a Change> {
        self.absent.iter().copied().filter(|change| change.effect == Effect::Worse)
    }

    /// Whether the build is red.
    pub(crate) fn is_red(&self) -> bool {
        self.results.exit_code() != ExitCode::Passed
    }

    /// Such as `4 runs: 3 passed, 1 failed`.
    pub(crate) fn count_line(&self) -> String {
        let count = |standing| self.runs.iter().filter(|run| run.standing == standing).count();
        let mut parts: Vec<String> = Standing::ALL
            .into_iter()
            .filter(|&standing| count(standing) > 0)
            .map(|standing| standing.counted(count(standing)))
            .collect();
        if parts.is_empty() {
            parts.push("nothing was checked".into());
        }
        let mut line = format!("{}: {}", counted(self.runs.len(), "run"), parts.join(", "));
        match (self.runs.len(), self.pairs.len()) {
            (_, 0) => {}
            (0, _) => line = pair::count_line(&self.pairs),
            _ => line += &format!("; {}", pair::count_line(&self.pairs)),
        }
        if let vanished @ 1.. = self.vanished().count() {
            line += &format!("; {vanished} vanished since the baseline");
        }
        if !self.results.problems.is_empty() {
            line += "; the results are incomplete";
        }
        line
    }
}

pub(crate) fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    grouped(names, |name| *name).into_iter().map(|group| group.0).collect()
}

/// Gathers the items that have the same key, in the order in which the keys first appear.
pub(crate) fn grouped<T, K: Clone + Eq + std::hash::Hash>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<(K, Vec<T>)> {
    let mut places = HashMap::new();
    let mut groups: Vec<(K, Vec<T>)> = Vec::new();
    for item in items {
        let place = *places.entry(key(&item)).or_insert_with_key(|key| {
            groups.push((key.clone(), Vec::new()));
            groups.len() - 1
        });
        groups[place].1.push(item);
    }
    groups
}
