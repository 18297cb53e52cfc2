//! What has changed since a baseline, and whether that is for the worse.

use backend::Precision;

use super::Baseline;
use super::entry::BlessedRun;
use super::faults::Behaviour;
use super::inputs::Inputs;
use crate::record::{
    Change, ChangeKind as Kind, Enforcement, Gate, Part, Quantity, Results, Run, ScenarioRecord,
};
use crate::{Effect, Verdict};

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
        let vanished = self.vanished(results).into_iter().map(|(scenario, run)| {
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
        let pairs = self.gate_pairs(results, options);
        let changes = notice.into_iter().chain(changes).chain(vanished).chain(pairs).collect();
        Gate { baseline: options.baseline.clone(), strict: options.strict, changes }
    }
}

impl GateOptions {
    pub(super) fn change(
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
    pub(super) run: &'a Run,
    pub(super) scenario: &'a ScenarioRecord,
    pub(super) new: BlessedRun,
    pub(super) options: &'a GateOptions,
    /// The likely reason for whatever has changed.
    pub(super) reason: String,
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
        let edits = inputs.edits(&new, [old.method, self.run.method]);
        let (edited, retuned) = (!edits.physical.is_empty(), !edits.tolerances.is_empty());
        if revised && self.scenario.is_built_in() && edited {
            return self.new_to_the_suite(old.verdict, upgraded && old.verdict == Verdict::Pass);
        }
        self.inputs(&edits);
        // Errors on other inputs say nothing of the engine.
        let comparable = !edited
            && !edits.base_frame_moved
            && ![old.verdict, self.run.verdict].contains(&Verdict::Unsupported);
        let moved = comparable.then(|| self.largest_move(old, revised)).flatten();
        let suspects = [
            upgraded.then(|| format!("the engine went from {was} to {is}")),
            (!edits.frames.is_empty())
                .then(|| "massless frames have changed, and an engine may give them mass".into()),
            (edits.contacts.iter().any(|edit| *edit.key.quantity() == Quantity::CollisionShapes))
                .then(|| "collision shapes have changed, and an importer may weigh them".into()),
            retuned.then(|| "a tolerance has changed".into()),
        ];
        let suspects: Vec<String> = suspects.into_iter().flatten().collect();
        let only_revised = revised && !edited && suspects.is_empty() && moved.is_none();
        let stricter = old.method < self.run.method
            && (old.verdict, self.run.verdict) == (Verdict::Pass, Verdict::Fail);
        self.reason = match only_revised {
            true if stricter => "the inputs and the engine's version are the same: the harness \
                                 has corrected a false pass"
                .into(),
            true => "another revision of the harness blessed this run".into(),
            _ if edited => "the physical inputs have changed".into(),
            _ if !suspects.is_empty() => suspects.join("; "),
            _ if stricter => "the engine moves differently: either the harness now gives it your \
                              file in another way and the pass was false, or it is another build"
                .into(),
            _ if revised => "the engine moves differently: either the harness now sets it up in \
                             another way, or it is another build"
                .into(),
            _ => "the inputs and the engine's version are the same, so look at how the engine is \
                  built or set up"
                .into(),
        };
        self.verdict(old.verdict, only_revised, retuned);
        if self.new.model_unchecked && !old.model_unchecked {
            self.note(Effect::Worse, Kind::Check, "check model", "done", "not done");
        }
        if let Some((time, before, now)) = moved {
            let effect = if self.options.strict { Effect::Worse } else { Effect::Note };
            self.note(effect, Kind::Motion, format!("motion at {time} s"), before, now);
        }
        if !revised {
            self.precision(old);
            self.honours(old);
        }
        if !revised && !edits.base_frame_moved {
            let motion = match comparable {
                false => Behaviour::Unknown,
                true if self.strays_otherwise(old) || moved.is_some() => Behaviour::Changed,
                true => Behaviour::Same,
            };
            self.checks(old);
            let grown = self.faults(old, motion, retuned);
            if comparable {
                self.metrics(old, motion, grown);
            }
        }
        self.changes.sort_by_key(|change| change.effect);
        self.changes
    }

    fn checks(&mut self, old: &BlessedRun) {
        if old.verdict == self.run.verdict && old.verdict != Verdict::Pass {
            for check in &self.new.failed_checks - &old.failed_checks {
                self.note(Effect::Worse, Kind::Check, format!("check {check}"), "pass", "fail");
            }
        }
    }

    fn verdict(&mut self, before: Verdict, only_revised: bool, retuned: bool) {
        let now = self.run.verdict;
        let effect = match (before, now) {
            (Verdict::Pass, Verdict::Pass) => return,
            (Verdict::Fail, Verdict::Pass) if retuned => Effect::Note,
            (_, Verdict::Pass) => Effect::Better,
            (Verdict::Pass, Verdict::Fail) => Effect::Worse,
            _ if before == now => Effect::Known,
            _ if only_revised => return self.excuse(before),
            _ => Effect::Worse,
        };
        self.note(effect, Kind::Verdict, "verdict", before, now);
    }

    /// Tolerances and noise margins follow the precision, so they would hide its loss.
    fn precision(&mut self, old: &BlessedRun) {
        let (effect, before, now) = match (old.precision, self.new.precision) {
            (Precision::F64, Precision::F32) => (Effect::Worse, "double", "single"),
            (Precision::F32, Precision::F64) => (Effect::Better, "single", "double"),
            _ => return,
        };
        self.note(effect, Kind::EngineVersion, "precision", before, now);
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

    pub(super) fn note(
        &mut self,
        effect: Effect,
        kind: Kind,
        what: impl ToString,
        old: impl ToString,
        new: impl ToString,
    ) -> &mut Change {
        let is_new_failure = (kind, effect) == (Kind::Verdict, Effect::Worse);
        let findings = self.run.findings.iter().filter(|_| is_new_failure);
        let mut causes = Vec::new();
        for cause in findings.map(|finding| finding.cause.to_string()) {
            causes.extend((!causes.contains(&cause)).then_some(cause));
        }
        self.changes.push_mut(Change {
            causes,
            scenario: self.run.scenario.clone(),
            engine: self.run.engine.clone(),
            reason: if effect == Effect::Known { String::new() } else { self.reason.clone() },
            ..self.options.change(effect, kind, what, old, new)
        })
    }
}
