//! What has changed since a baseline, and whether that is for the worse.

use super::Baseline;
use super::entry::{BlessedFinding, BlessedRun, BlessedScenario, motion_key};
use super::inputs::Inputs;
use crate::{Change, Effect, Gate, Results, Run, ScenarioRecord, Verdict};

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
    pub fn compare(&self, results: &Results, options: &GateOptions) -> Gate {
        let mut changes = Vec::new();
        for (run, scenario) in results.judged_runs() {
            let blessed = self.find(&run.scenario, &run.engine);
            changes.extend(Comparison::changes(run, scenario, blessed, options));
        }
        changes.extend(self.vanished(&results.selection).into_iter().map(|(scenario, run)| Change {
            scenario: scenario.name.clone(),
            engine: run.engine.clone(),
            effect: Effect::Worse,
            what: "run".into(),
            old: run.verdict.to_string(),
            new: "vanished".into(),
            reason: "it was blessed and is no longer selected: a file or an engine was removed or renamed".into(),
            next: options.bless_command.clone(),
            line: None,
        }));
        Gate { baseline: options.baseline.clone(), strict: options.strict, changes }
    }
}

/// One run beside its entry in the baseline.
pub(super) struct Comparison<'a> {
    run: &'a Run,
    new: BlessedRun,
    options: &'a GateOptions,
    /// The likely reason for whatever has changed.
    reason: String,
    changes: Vec<Change>,
}

impl<'a> Comparison<'a> {
    pub(super) fn changes(
        run: &'a Run,
        scenario: &ScenarioRecord,
        blessed: Option<(&BlessedScenario, &BlessedRun)>,
        options: &'a GateOptions,
    ) -> Vec<Change> {
        let new = BlessedRun::new(run, scenario);
        let mut comparison = Self { run, new, options, reason: String::new(), changes: Vec::new() };
        match blessed {
            Some((blessed, old)) => comparison.against(old, &blessed.inputs, scenario),
            None => comparison.unblessed(),
        }
        comparison.changes.sort_by_key(|change| change.effect);
        comparison.changes
    }

    fn unblessed(&mut self) {
        self.reason = "this run is not in the baseline".into();
        let effect = if self.run.verdict == Verdict::Fail { Effect::Worse } else { Effect::Note };
        self.note(effect, "verdict", "none", self.run.verdict);
    }

    fn against(&mut self, old: &BlessedRun, inputs: &Inputs, scenario: &ScenarioRecord) {
        let (old_version, new_version) = (&old.engine_version, &self.run.engine_version);
        if old_version != new_version {
            self.note(Effect::Note, "engine version", old_version, new_version);
        }
        let edited = self.inputs(inputs, scenario);
        self.reason = match (edited, old_version == new_version) {
            (true, _) => "the physical inputs have changed".into(),
            (false, false) => format!("the engine went from {old_version} to {new_version}"),
            (false, true) => {
                "the inputs and the engine's version are the same, so look at how the \
                              engine is built or set up"
                    .into()
            }
        };
        self.verdict(old);
        // Errors on other inputs say nothing of the engine.
        let comparable =
            !edited && ![old.verdict, self.run.verdict].contains(&Verdict::Unsupported);
        let moved = comparable && self.motion(old);
        self.findings(old, comparable && !moved);
        if comparable {
            self.metrics(old, moved);
        }
    }

    fn inputs(&mut self, old: &Inputs, scenario: &ScenarioRecord) -> bool {
        let new = Inputs::new(&scenario.inputs);
        let edits = old.edits(&new);
        for edit in edits.iter().take(MOST_EDITS_SHOWN) {
            let in_robot = scenario.lines.iter().find(|(part, _)| edit.name.starts_with(*part));
            let file = in_robot.and(scenario.robot_file.as_ref()).or(scenario.file.as_ref());
            self.reason = match file {
                Some(file) => format!("{file} has changed, or what it includes or overrides it"),
                None => "the built-in suite has changed with the harness".into(),
            };
            self.note(Effect::Worse, edit.name, &edit.old, &edit.new).line =
                in_robot.map(|(_, line)| *line);
        }
        if let Some(more @ 1..) = edits.len().checked_sub(MOST_EDITS_SHOWN) {
            self.note(Effect::Worse, "other inputs", "as blessed", format!("{more} more changed"));
        }
        !edits.is_empty()
    }

    fn verdict(&mut self, old: &BlessedRun) {
        let (before, now) = (old.verdict, self.run.verdict);
        let effect = match now {
            Verdict::Pass if before == now => return,
            Verdict::Pass => Effect::Better,
            _ if before == now => Effect::Known,
            _ => Effect::Worse,
        };
        self.note(effect, "verdict", before, now);
        if effect == Effect::Known {
            for check in &self.new.failed_checks - &old.failed_checks {
                self.note(Effect::Worse, format!("check {check}"), "pass", "fail");
            }
        }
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
                let change = self.note(effect, "finding", "none", short);
                change.reason = format!("{}; {}", finding.message, change.reason);
                change.line = finding.line;
            }
        }
        for finding in &old.findings {
            if self.run.verdict != Verdict::Unsupported
                && let Some(effect) = unless_among(&self.new.findings, finding, Effect::Better)
            {
                self.note(effect, "finding", finding, "gone");
            }
        }
    }

    /// Whether any sample has moved by more than round-off can explain.
    fn motion(&mut self, old: &BlessedRun) -> bool {
        let mut largest: Option<(f64, f64, f64)> = None;
        for trace in &self.run.traces {
            let key = motion_key(trace);
            let [before, now] =
                [old, &self.new].map(|run| run.samples.get(&key).map_or(&[][..], Vec::as_slice));
            for (before, now) in before.iter().zip(now).filter(|(a, b)| a.first() == b.first()) {
                for (a, b) in
                    before.iter().zip(now).filter(|(a, b)| (*a - *b).abs() > trace.sample_noise)
                {
                    if largest.is_none_or(|(_, old, new)| (a - b).abs() > (old - new).abs()) {
                        largest = Some((now[0], *a, *b));
                    }
                }
            }
        }
        let Some((time, before, now)) = largest else { return false };
        let effect = if self.options.strict { Effect::Worse } else { Effect::Note };
        self.note(effect, format!("motion at {time} s"), before, now);
        true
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
                self.note(effect, name, format!("{before:.3e}"), format!("{now:.3e}"));
            }
        }
    }

    /// Past the samples, a failed run may be chaotic or diverging, so its errors are no evidence.
    fn fails_beyond_its_samples(&self) -> bool {
        self.run.checks.iter().filter(|check| !check.passed && check.name != "still").any(|check| {
            let motion = check.motion.as_deref().unwrap_or_default();
            let trace = self.run.traces.iter().find(|trace| trace.motion == motion);
            let sampled = trace.and_then(|trace| trace.samples.last()?.first().copied());
            check.horizon.is_some_and(|horizon| horizon > sampled.unwrap_or(0.0))
        })
    }

    fn note(
        &mut self,
        effect: Effect,
        what: impl ToString,
        old: impl ToString,
        new: impl ToString,
    ) -> &mut Change {
        let settled = effect == Effect::Known;
        self.changes.push_mut(Change {
            scenario: self.run.scenario.clone(),
            engine: self.run.engine.clone(),
            effect,
            what: what.to_string(),
            old: old.to_string(),
            new: new.to_string(),
            reason: if settled { String::new() } else { self.reason.clone() },
            next: if settled { String::new() } else { self.options.bless_command.clone() },
            line: None,
        })
    }
}
