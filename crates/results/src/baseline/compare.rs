//! What has changed since a baseline, and whether that is for the worse.

use super::Baseline;
use super::entry::{BlessedFinding, BlessedRun, motion_key};
use super::inputs::{Edit, Inputs};
use crate::record::{
    Change, ChangeKind as Kind, CheckKind, Enforcement, Gate, Part, Results, Run, ScenarioRecord,
};
use crate::{Effect, Trace, Verdict};

/// An error has changed once it moves by this share of itself, and by more than round-off can.
const NOISE_MARGIN: f64 = 0.02;

/// Velocities and energies feel round-off more than positions do.
const DERIVED_NOISE: f64 = 10.0;

/// An edit of every link is told by its first few.
const MOST_EDITS_SHOWN: usize = 8;

/// How results are held to a baseline.
#[derive(Debug, Clone, Default)]
pub struct GateOptions {
    /// The baseline's file, for messages.
    pub baseline: String,
    /// Whether any change of motion fails, for the better too.
    pub strict: bool,
    /// The command that accepts these results, for messages.
    pub bless_command: String,
}

impl Baseline {
    /// Holds results to this baseline.
    pub fn gate(&self, results: &Results, options: &GateOptions) -> Gate {
        let (mut changes, mut revised) = (Vec::new(), None);
        for (run, scenario) in results.judged_runs() {
            let comparison = Comparison::of(run, scenario, options);
            let (method, found) = match self.find(&run.scenario, &run.engine) {
                Some((blessed, old)) => (old.method, comparison.against(old, &blessed.inputs)),
                None => match self.method_without(run, results) {
                    Some(method) => (method, comparison.new_to_the_suite("none", false)),
                    None => (run.method, comparison.unblessed()),
                },
            };
            revised = revised.or((method != run.method).then_some((method, run.method)));
            changes.extend(found);
        }
        let notice = revised.map(|(old, new)| Change {
            reason: "the harness has changed, so runs that another revision blessed are compared \
                     only by their inputs, their verdicts and your own scenarios' motion. Bless \
                     to compare everything again"
                .into(),
            ..options.change(Effect::Note, Kind::Harness, "method revision", old, new)
        });
        let vanished = self.vanished(&results.selection).into_iter().map(|(scenario, run)| {
            let (effect, reason) = if results.has_retired(scenario, run) {
                (Effect::Note, "it is no longer in the built-in suite")
            } else {
                (Effect::Worse, "it was blessed and is no longer selected: a file or an engine was removed or renamed")
            };
            Change {
                scenario: scenario.name.clone(),
                engine: run.engine.clone(),
                reason: reason.into(),
                ..options.change(effect, Kind::Vanished, "run", run.verdict, "vanished")
            }
        });
        let changes = notice.into_iter().chain(changes).chain(vanished).collect();
        Gate { baseline: options.baseline.clone(), strict: options.strict, changes }
    }
}

impl GateOptions {
    fn change(
        &self,
        effect: Effect,
        kind: Kind,
        what: impl ToString,
        old: impl ToString,
        new: impl ToString,
    ) -> Change {
        let (what, old, new) = (what.to_string(), old.to_string(), new.to_string());
        let next = if effect == Effect::Known { String::new() } else { self.bless_command.clone() };
        Change { effect, kind, what, old, new, next, ..Change::default() }
    }
}

/// One run beside its entry in the baseline.
pub(super) struct Comparison<'a> {
    run: &'a Run,
    scenario: &'a ScenarioRecord,
    new: BlessedRun,
    options: &'a GateOptions,
    /// The likely reason for whatever has changed.
    reason: String,
    changes: Vec<Change>,
}

impl<'a> Comparison<'a> {
    pub(super) fn of(run: &'a Run, scenario: &'a ScenarioRecord, options: &'a GateOptions) -> Self {
        let new = BlessedRun::new(run, scenario);
        Self { run, scenario, new, options, reason: String::new(), changes: Vec::new() }
    }

    fn unblessed(mut self) -> Vec<Change> {
        self.reason = "this run is not in the baseline".into();
        let effect = if self.run.verdict == Verdict::Fail { Effect::Worse } else { Effect::Note };
        self.note(effect, Kind::Verdict, "verdict", "none", self.run.verdict);
        self.changes
    }

    /// It passes whatever its verdict, unless a new version of the engine may be to blame.
    fn new_to_the_suite(mut self, before: impl ToString, suspect: bool) -> Vec<Change> {
        self.reason = "the harness has added this built-in scenario, or changed it".into();
        if suspect && self.run.verdict != Verdict::Pass {
            self.reason += ", but the engine's version has changed too";
            self.note(Effect::Worse, Kind::Verdict, "verdict", before, self.run.verdict);
        } else {
            self.excuse(before);
        }
        self.changes
    }

    /// Mentions a verdict that is the harness's doing, and lets it pass.
    fn excuse(&mut self, before: impl ToString) {
        let now = self.run.verdict;
        if now != Verdict::Pass {
            self.note(Effect::Known, Kind::Verdict, "verdict", now, now);
        }
        self.note(Effect::Note, Kind::Verdict, "verdict", before, now);
    }

    pub(super) fn against(mut self, old: &BlessedRun, inputs: &Inputs) -> Vec<Change> {
        let (was, is) = (&old.engine_version, &self.run.engine_version);
        let (upgraded, revised) = (was != is, old.method != self.run.method);
        if upgraded {
            self.note(Effect::Note, Kind::EngineVersion, "engine version", was, is);
        }
        let new = Inputs::new(&self.scenario.inputs);
        let mut edits = inputs.edits(&new);
        if revised && self.scenario.is_built_in() && !edits.is_empty() {
            return self.new_to_the_suite(old.verdict, upgraded && old.verdict == Verdict::Pass);
        }
        let earlier = old.method.min(self.run.method);
        edits.retain(|edit| !revised || edit.key.quantity().first_method() <= earlier);
        self.inputs(&edits);
        // Errors on other inputs say nothing of the engine.
        let comparable =
            edits.is_empty() && ![old.verdict, self.run.verdict].contains(&Verdict::Unsupported);
        let moved = comparable.then(|| self.largest_move(old, revised)).flatten();
        let only_revised = revised && !upgraded && edits.is_empty() && moved.is_none();
        let stricter = old.method < self.run.method
            && (old.verdict, self.run.verdict) == (Verdict::Pass, Verdict::Fail);
        self.reason = match only_revised {
            true if stricter => "the inputs and the engine's version are the same: the harness \
                                 has corrected a false pass"
                .into(),
            true => "another revision of the harness blessed this run".into(),
            _ if !edits.is_empty() => "the physical inputs have changed".into(),
            _ if upgraded => format!("the engine went from {was} to {is}"),
            _ => "the inputs and the engine's version are the same, so look at how the engine is \
                  built or set up"
                .into(),
        };
        self.verdict(old.verdict, only_revised);
        if !revised && old.verdict == self.run.verdict && old.verdict != Verdict::Pass {
            for check in &self.new.failed_checks - &old.failed_checks {
                self.note(Effect::Worse, Kind::Check, format!("check {check}"), "pass", "fail");
            }
        }
        if let Some((time, before, now)) = moved {
            let effect = if self.options.strict { Effect::Worse } else { Effect::Note };
            self.note(effect, Kind::Motion, format!("motion at {time} s"), before, now);
        }
        if !revised {
            self.findings(old, comparable && moved.is_none());
            self.honours(old);
        }
        if !revised && comparable {
            self.metrics(old, moved.is_some());
        }
        self.changes.sort_by_key(|change| change.effect);
        self.changes
    }

    fn inputs(&mut self, edits: &[Edit]) {
        let scenario = self.scenario;
        for edit in edits.iter().take(MOST_EDITS_SHOWN) {
            let line = scenario.lines.get(edit.key.part()).copied();
            self.reason = match line.and(scenario.robot_file.as_ref()).or(scenario.file.as_ref()) {
                Some(file) => format!("{file} has changed, or what it includes or overrides it"),
                None => "the built-in suite has changed with the harness".into(),
            };
            self.note(Effect::Worse, Kind::Input, edit.key, &edit.old, &edit.new).line = line;
        }
        if let Some(more @ 1..) = edits.len().checked_sub(MOST_EDITS_SHOWN) {
            let more = format!("{more} more changed");
            self.note(Effect::Worse, Kind::Input, "other inputs", "as blessed", more);
        }
    }

    fn verdict(&mut self, before: Verdict, only_revised: bool) {
        let now = self.run.verdict;
        let effect = match (before, now) {
            (Verdict::Pass, Verdict::Pass) => return,
            (_, Verdict::Pass) => Effect::Better,
            (Verdict::Pass, Verdict::Fail) => Effect::Worse,
            _ if before == now => Effect::Known,
            _ if only_revised => return self.excuse(before),
            _ => Effect::Worse,
        };
        self.note(effect, Kind::Verdict, "verdict", before, now);
    }

    fn findings(&mut self, old: &BlessedRun, same_motion: bool) {
        // Where places fit about equally well, a last bit can choose. That is no change of physics.
        let unless_among = |findings: &[BlessedFinding], finding: &BlessedFinding, effect| {
            if findings.iter().any(|other| other.key() == finding.key()) {
                return None;
            }
            let same_cause = findings.iter().any(|other| other.cause == finding.cause);
            Some(if same_motion && same_cause { Effect::Note } else { effect })
        };
        for finding in &self.run.findings {
            let short = BlessedFinding::from(finding);
            if let Some(effect) = unless_among(&old.findings, &short, Effect::Worse) {
                let change = self.note(effect, Kind::Finding, "finding", "none", short);
                change.reason = format!("{}; {}", finding.message, change.reason);
                change.line = finding.line;
            }
        }
        for finding in &old.findings {
            if self.run.verdict != Verdict::Unsupported
                && let Some(effect) = unless_among(&self.new.findings, finding, Effect::Better)
            {
                self.note(effect, Kind::Finding, "finding", finding, "gone");
            }
        }
    }

    /// A constraint that only one side has is the file's change, or was not recorded.
    fn honours(&mut self, old: &BlessedRun) {
        for (constraint, now) in &self.run.honours {
            let effect = match (old.honours.get(constraint), now.status) {
                (None, _) => continue,
                (Some(&before), now) if before == now => continue,
                (Some(Enforcement::Enforced), _) => Effect::Worse,
                _ if self.options.strict => Effect::Worse,
                (_, Enforcement::Enforced) => Effect::Better,
                _ => Effect::Note,
            };
            let joint = now.joint.clone().map(Part::Joint);
            let line = joint.and_then(|joint| self.scenario.lines.get(&joint)).copied();
            let before = old.honours[constraint];
            let change = self.note(effect, Kind::Honour, constraint, before, now.status);
            (change.reason, change.line) = (format!("{}; {}", now.evidence, change.reason), line);
        }
    }

    /// The time and both values of the sample that has moved most, if round-off cannot explain it.
    fn largest_move(&self, old: &BlessedRun, revised: bool) -> Option<(f64, f64, f64)> {
        let mut largest: Option<(f64, f64, f64)> = None;
        // Another revision generates other motions, and has another suite.
        let is_users = |trace: &Trace| trace.motion.is_empty() && !self.scenario.is_built_in();
        for trace in self.run.traces.iter().filter(|trace| !revised || is_users(trace)) {
            let key = motion_key(trace);
            let [before, now] =
                [old, &self.new].map(|run| run.samples.get(&key).map_or(&[][..], Vec::as_slice));
            let at_its_time = |row: &Vec<f64>| now.iter().find(|now| now.first() == row.first());
            for (before, now) in before.iter().filter_map(|row| Some((row, at_its_time(row)?))) {
                for (a, b) in
                    before.iter().zip(now).filter(|(a, b)| (*a - *b).abs() > trace.sample_noise)
                {
                    if largest.is_none_or(|(_, old, new)| (a - b).abs() > (old - new).abs()) {
                        largest = Some((now[0], *a, *b));
                    }
                }
            }
        }
        largest
    }

    fn metrics(&mut self, old: &BlessedRun, moved: bool) {
        let noise = self.run.traces.iter().map(|trace| trace.sample_noise).fold(0.0, f64::max);
        if !moved && self.fails_beyond_its_samples() {
            return;
        }
        let mended = old.verdict == Verdict::Fail && self.run.verdict == Verdict::Pass;
        for (name, &before) in &old.metrics {
            let Some(&now) = self.new.metrics.get(name) else { continue };
            let is_position = name.ends_with("position_error");
            let margin =
                NOISE_MARGIN * before + noise * if is_position { 1.0 } else { DERIVED_NOISE };
            if (now - before).abs() > margin {
                let effect = match (self.options.strict, now > before) {
                    (false, false) => Effect::Better,
                    // One error of a wrong model can be small by chance.
                    (false, true) if mended => Effect::Note,
                    _ => Effect::Worse,
                };
                let [before, now] = [before, now].map(|error| format!("{error:.3e}"));
                self.note(effect, Kind::Metric, name, before, now);
            }
        }
    }

    /// Past the samples, a failed run may be chaotic or diverging, so its errors are no evidence.
    fn fails_beyond_its_samples(&self) -> bool {
        let failed = self.run.checks.iter().filter(|check| !check.passed);
        failed.filter(|check| check.kind != CheckKind::Still).any(|check| {
            let motion = check.motion.as_deref().unwrap_or_default();
            let trace = self.run.traces.iter().find(|trace| trace.motion == motion);
            let sampled = trace.and_then(|trace| trace.samples.last()?.first().copied());
            check.horizon.is_some_and(|horizon| horizon > sampled.unwrap_or(0.0))
        })
    }

    fn note(
        &mut self,
        effect: Effect,
        kind: Kind,
        what: impl ToString,
        old: impl ToString,
        new: impl ToString,
    ) -> &mut Change {
        self.changes.push_mut(Change {
            scenario: self.run.scenario.clone(),
            engine: self.run.engine.clone(),
            reason: if effect == Effect::Known { String::new() } else { self.reason.clone() },
            ..self.options.change(effect, kind, what, old, new)
        })
    }
}
