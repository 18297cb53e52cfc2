//! Why a run did not pass and what changed, in words.

use results::record::{Change, ChangeKind, Check, CheckKind};
use results::{Effect, Verdict};

use crate::outcome::{Outcome, Outcomes, Standing, distinct, grouped, share_of_tolerance};
use crate::text::{self, placed, quantity};

/// One reason for a verdict. Its words are as the results have them, so not yet safe to show.
pub(crate) struct Reason<'a> {
    /// A cause, a check's name, `error` or `unsupported`.
    pub(crate) label: &'a str,
    pub(crate) message: String,
    /// May be empty.
    pub(crate) fix: &'a str,
    pub(crate) file: Option<&'a str>,
    pub(crate) line: Option<u32>,
}

impl<'a> Outcome<'a> {
    /// The run's error and findings or, where it has none, its failed checks.
    pub(crate) fn reasons(&self) -> Vec<Reason<'a>> {
        let run = self.run;
        let error = run.error.iter().map(|error| Reason {
            label: if run.verdict == Verdict::Unsupported { "unsupported" } else { "error" },
            message: placed(&error.problem),
            fix: &error.problem.fix,
            file: error.problem.file.as_deref(),
            line: error.problem.line,
        });
        let findings = run.findings.iter().map(|finding| Reason {
            label: finding.cause.name(),
            message: finding.message.clone(),
            fix: &finding.fix,
            file: finding.file.as_deref().or(self.file()),
            line: finding.line,
        });
        let mut reasons: Vec<_> = error.chain(findings).collect();
        if reasons.is_empty() {
            reasons.extend(run.checks.iter().filter(|check| !check.passed).map(|check| Reason {
                label: check.kind.name(),
                message: check_sentence(check),
                fix: "",
                file: self.file(),
                line: None,
            }));
        }
        reasons
    }

    /// The kinds of reason, each once, such as `damping, friction`.
    pub(crate) fn causes(&self) -> String {
        let mut labels = distinct(self.reasons().iter().map(|reason| reason.label));
        labels.retain(|label| *label != self.standing.word());
        // Where the baseline knows the failure, only the changes say what is new.
        if self.standing <= Standing::Edited && (labels.is_empty() || self.is_known()) {
            labels = distinct(self.regressions().map(|change| change.what.as_str()));
        }
        text::some_names(&labels, 3).replace('`', "")
    }
}

/// The reasons that one fix answers, over all runs.
pub(crate) struct Trouble<'a> {
    pub(crate) standing: Standing,
    pub(crate) label: &'a str,
    pub(crate) engines: Vec<&'a str>,
    /// Each different message, with the scenarios that have it.
    pub(crate) messages: Vec<(String, Vec<&'a str>)>,
    pub(crate) fix: &'a str,
}

impl Trouble<'_> {
    /// Such as `fail: damping in engine:stock`.
    pub(crate) fn title(&self) -> String {
        let (word, engines) = (self.standing.word(), text::some_names(&self.engines, 3));
        if self.label == word {
            return format!("{word} in {engines}");
        }
        format!("{word}: {} in {engines}", text::name(self.label))
    }
}

impl<'a> Outcomes<'a> {
    /// Every reason, said once however many runs share it. The most urgent come first.
    pub(crate) fn troubles(&self) -> Vec<Trouble<'a>> {
        let reasons = self
            .runs
            .iter()
            .flat_map(|outcome| outcome.reasons().into_iter().map(move |reason| (outcome, reason)));
        let groups = grouped(reasons, |(outcome, reason)| {
            // A refused file is the same trouble in every engine.
            let is_refused = outcome.run.error.as_ref().is_some_and(|error| error.bad_input);
            let engine = (!is_refused).then_some(&outcome.run.engine);
            (outcome.standing_of_reasons(), reason.label, reason.fix, engine)
        });
        let trouble =
            |((standing, label, fix, _), members): (_, Vec<(&Outcome<'a>, Reason<'a>)>)| {
                let engines = distinct(members.iter().map(|member| member.0.run.engine.as_str()));
                let messages = grouped(members, |member| member.1.message.clone())
                    .into_iter()
                    .map(|(message, members)| {
                        (
                            message,
                            distinct(members.iter().map(|member| member.0.run.scenario.as_str())),
                        )
                    })
                    .collect();
                Trouble { standing, label, engines, messages, fix }
            };
        let mut troubles: Vec<_> = groups.into_iter().map(trouble).collect();
        troubles.sort_by_key(|trouble| trouble.standing);
        troubles
    }
}

/// Such as `angle (driven)`.
pub(crate) fn check_title(check: &Check) -> String {
    match check.motion.as_deref().unwrap_or_default() {
        "" => text::name(check.kind.name()),
        motion => format!("{} ({})", text::name(check.kind.name()), text::name(motion)),
    }
}

/// How much of its tolerance a check uses, such as `33%` or `129×`. The model check's tolerance can
/// be round-off, so a failure there is given by its own size.
pub(crate) fn tolerance_used(check: &Check) -> String {
    match (share_of_tolerance(check), check.value.filter(|_| check.kind == CheckKind::Model)) {
        (Some(share), Some(error)) if share > 1.0 && error >= 1.0 => "over 100% off".into(),
        (Some(share), Some(error)) if share > 1.0 => {
            format!("{}% off", text::rounded(100.0 * error, 2))
        }
        (Some(share), _) if share > 1000.0 => "over 1000×".into(),
        (Some(share), _) if share > 1.0 => format!("{}×", text::number(share)),
        (Some(share), _) if share >= 0.01 => format!("{:.0}%", 100.0 * share),
        (Some(_), _) => "<1%".into(),
        (None, _) => String::new(),
    }
}

pub(crate) fn check_sentence(check: &Check) -> String {
    let value = check
        .value
        .map_or("nothing finite to measure".into(), |value| quantity(value, &check.unit));
    let tolerance = quantity(check.tolerance, &check.unit);
    format!("{}: {value}, against a tolerance of {tolerance}", check_title(check))
}

/// Such as `position_error: 0.01 → 0.02 rad`. A new failure begins with its causes.
pub(crate) fn change_sentence(change: &Change) -> String {
    let Change { what, old, new, unit, .. } = change;
    let causes =
        change.causes.iter().map(|cause| format!("`{cause}`")).collect::<Vec<_>>().join(", ");
    let lead = if causes.is_empty() { causes } else { format!("{causes}: ") };
    match change.kind {
        ChangeKind::Verdict if old == "none" && change.effect == Effect::Worse => {
            format!("{lead}a new run fails")
        }
        ChangeKind::Verdict if !lead.is_empty() => format!("{lead}a new failure ({old} → {new})"),
        _ if old == new => format!("{what}: {new}"),
        _ if unit.is_empty() || new.starts_with("none") => format!("{what}: {old} → {new}"),
        _ => format!("{what}: {old} → {new} {unit}"),
    }
}

/// A change with its reason and the next command, a line each.
pub(crate) fn change_lines(change: &Change) -> Vec<String> {
    let details = [("reason", &change.reason), ("next", &change.next)];
    let details = details.iter().filter(|(_, words)| !words.is_empty());
    std::iter::once(change_sentence(change))
        .chain(details.map(|(label, words)| format!("{label}: {words}")))
        .map(|line| text::one_line(&line))
        .collect()
}

/// An edit of the user's own turns the gate red, and is not for that worse.
pub(crate) fn is_edit(change: &Change) -> bool {
    (change.kind, change.effect) == (ChangeKind::Input, Effect::Worse)
}

pub(crate) fn effect_word(change: &Change) -> &'static str {
    match change.effect {
        Effect::Worse if is_edit(change) => "edited",
        Effect::Worse => "worse",
        Effect::Known => "known",
        Effect::Better => "better",
        Effect::Note => "note",
    }
}

/// Changes that read the same but for their scenario, such as a new engine version.
pub(crate) struct SharedChange<'a> {
    pub(crate) change: &'a Change,
    /// Such as `a, b and 3 more in engine:stock`.
    pub(crate) runs: String,
}

impl<'a> Outcomes<'a> {
    /// Such as `arm.urdf:12`.
    fn place_of(&self, change: &Change) -> Option<String> {
        let line = change.line.filter(|_| change.kind == ChangeKind::Input)?;
        let scenario = self.results.scenarios.iter().find(|it| it.name == change.scenario)?;
        Some(format!("{}:{line}", text::name(scenario.robot_file.as_ref()?)))
    }

    pub(crate) fn shared_changes(&self) -> Vec<SharedChange<'a>> {
        let groups = grouped(self.changes(), |change| {
            // An edit is the same in every engine.
            let engine = (change.kind != ChangeKind::Input).then_some(&change.engine);
            (effect_word(change), engine, self.place_of(change), change_lines(change))
        });
        let shared = |(_, changes): (_, Vec<&'a Change>)| {
            let scenarios = distinct(changes.iter().map(|change| change.scenario.as_str()));
            let runs = match changes[0] {
                Change { kind: ChangeKind::Harness, .. } => "the harness".into(),
                change @ Change { kind: ChangeKind::Input, .. } => match self.place_of(change) {
                    Some(place) => format!("{} at {place}", text::some_names(&scenarios, 3)),
                    None => text::some_names(&scenarios, 3),
                },
                Change { engine, .. } if engine.is_empty() => {
                    format!("pair {}", text::some_names(&scenarios, 3))
                }
                Change { engine, .. } => {
                    format!("{} in {}", text::some_names(&scenarios, 3), text::name(engine))
                }
            };
            SharedChange { change: changes[0], runs }
        };
        groups.into_iter().map(shared).collect()
    }
}
