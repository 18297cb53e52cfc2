//! Counts what became of the faults in one engine.

use backend::{Engine, Precision};
use results::{Finding, Run, Verdict};

use super::case::Outcome;
use super::faults::{Fault, Kind};
use crate::console;

/// In percent, for engines in double precision.
const DETECTED_TARGET: usize = 99;
const NAMED_TARGET: usize = 95;

/// What became of a fault, from worst to best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    /// The run passed.
    Undetected,
    /// No finding has its cause and place, or some finding matches no fault.
    Misnamed,
    /// It is among the alternatives that motion cannot tell from a finding.
    Listed,
    Named,
}

fn fate(fault: &Fault, all: &[Fault], run: &Run) -> Fate {
    let best = |fault: &Fault, finding: &Finding| {
        let joint = finding.joint.iter().map(|joint| format!("joint `{joint}`"));
        let mut places = joint.chain(finding.link.iter().map(|link| format!("link `{link}`")));
        let cause = fault.kind.cause();
        let lists =
            |text: &String| text.starts_with(&format!("{cause}:")) && text.contains(&fault.place);
        if finding.cause == cause
            && (fault.place.is_empty() || places.any(|place| place == fault.place))
        {
            Fate::Named
        } else if finding.alternatives.iter().any(lists) {
            Fate::Listed
        } else {
            Fate::Misnamed
        }
    };
    let stray = |finding: &Finding| all.iter().all(|fault| best(fault, finding) == Fate::Misnamed);
    match run.verdict {
        Verdict::Fail if run.findings.iter().any(stray) => Fate::Misnamed,
        Verdict::Fail => {
            run.findings.iter().map(|finding| best(fault, finding)).max().unwrap_or(Fate::Misnamed)
        }
        _ => Fate::Undetected,
    }
}

pub(super) struct Tally<'a> {
    engine: &'a Engine,
    outcomes: Vec<&'a Outcome>,
    fates: Vec<(Kind, Fate)>,
}

impl<'a> Tally<'a> {
    pub(super) fn new(engine: &'a Engine, outcomes: Vec<&'a Outcome>) -> Self {
        let fates = outcomes.iter().flat_map(|outcome| {
            outcome
                .faults
                .iter()
                .map(|fault| (fault.kind, fate(fault, &outcome.faults, &outcome.faulty)))
        });
        Self { engine, fates: fates.collect(), outcomes }
    }

    /// The faults of a kind, or of any, that fared at least so well.
    fn count(&self, kind: Option<Kind>, at_least: Fate) -> usize {
        self.fates
            .iter()
            .filter(|(own, fate)| kind.is_none_or(|kind| kind == *own) && *fate >= at_least)
            .count()
    }

    fn accused(&self) -> impl Iterator<Item = &&Outcome> {
        self.outcomes.iter().filter(|outcome| outcome.clean.verdict != Verdict::Pass)
    }

    /// Single precision hides the smallest faults, so there only false accusations count.
    fn has_targets(&self) -> bool {
        self.engine.description().precision == Precision::F64
    }

    pub(super) fn meets_targets(&self) -> bool {
        let reaches = |fate, target| 100 * self.count(None, fate) >= target * self.fates.len();
        self.accused().next().is_none()
            && (!self.has_targets()
                || reaches(Fate::Misnamed, DETECTED_TARGET) && reaches(Fate::Listed, NAMED_TARGET))
    }

    pub(super) fn report(&self, with_misses: bool) -> String {
        let share = |fate| {
            format!("{:5.1}%", 100.0 * self.count(None, fate) as f64 / self.fates.len() as f64)
        };
        let target = |percent| {
            if self.has_targets() { format!("  target {percent}%") } else { String::new() }
        };
        let runs = self.outcomes.len();
        let mut lines = vec![
            format!(
                "{}: {} faults in {runs} runs, beside {runs} clean runs",
                self.engine.spec(),
                self.fates.len()
            ),
            format!(
                "  detected               {}{}",
                share(Fate::Misnamed),
                target(DETECTED_TARGET)
            ),
            format!("  right cause and place  {}{}", share(Fate::Listed), target(NAMED_TARGET)),
            format!("    and named first      {}", share(Fate::Named)),
            format!("  clean runs accused     {:6}  target 0", self.accused().count()),
            format!("  {}\n", if self.meets_targets() { "targets met" } else { "TARGETS MISSED" }),
            format!("  {:26} planted  undetected  misnamed  alternative", "kind"),
        ];
        for &kind in Kind::ALL {
            let [planted, detected, listed, named] =
                [Fate::Undetected, Fate::Misnamed, Fate::Listed, Fate::Named]
                    .map(|fate| self.count(Some(kind), fate));
            if planted > 0 {
                lines.push(format!(
                    "  {:26} {planted:7} {:11} {:9} {:12}",
                    kind.name(),
                    planted - detected,
                    detected - listed,
                    listed - named
                ));
            }
        }
        lines.extend(self.accused().map(|outcome| account(outcome, "clean", &outcome.clean)));
        lines.extend(
            self.outcomes.iter().filter(|_| with_misses).filter_map(|outcome| miss(outcome)),
        );
        console::inert(lines.join("\n")) + "\n\n"
    }
}

fn miss(outcome: &Outcome) -> Option<String> {
    let Outcome { faults, faulty, .. } = outcome;
    let missed = faults.iter().any(|fault| fate(fault, faults, faulty) < Fate::Listed);
    let planted = faults
        .iter()
        .map(|fault| format!("{} ({:.2e}) {}", fault.kind.name(), fault.amount, fault.place));
    missed.then(|| account(outcome, &planted.collect::<Vec<_>>().join(" + "), faulty))
}

fn account(outcome: &Outcome, planted: &str, run: &Run) -> String {
    let findings =
        run.findings.iter().map(|finding| format!("\n    {}: {}", finding.cause, finding.message));
    format!("\n  {}, {}{}", outcome.robot, planted.trim_end(), findings.collect::<String>())
}

#[cfg(test)]
mod tests {
    use backend::Cause;

    use super::*;

    #[test]
    fn a_fault_is_named_only_by_its_cause_and_place_and_with_nothing_stray() {
        let place = "joint `elbow`".into();
        let faults = [Fault {
            kind: Kind::Armature,
            index: 0,
            place,
            amount: 0.1,
            direction: nalgebra::Vector3::x(),
        }];
        let on = |cause, joint: &str| Finding {
            joint: Some(joint.into()),
            ..Finding::new(cause, "", "")
        };
        let judged = |verdict, findings| {
            fate(&faults[0], &faults, &Run { verdict, findings, ..Run::default() })
        };
        let right = on(Cause::Armature, "elbow");
        let listing = Finding {
            alternatives: vec!["armature: joint `elbow` has".into()],
            ..on(Cause::Inertia, "")
        };
        assert_eq!(judged(Verdict::Pass, vec![]), Fate::Undetected);
        assert_eq!(judged(Verdict::Fail, vec![on(Cause::Armature, "wrist")]), Fate::Misnamed);
        assert_eq!(judged(Verdict::Fail, vec![on(Cause::Damping, "elbow")]), Fate::Misnamed);
        assert_eq!(
            judged(Verdict::Fail, vec![right.clone(), on(Cause::Sleep, "")]),
            Fate::Misnamed
        );
        assert_eq!(judged(Verdict::Fail, vec![listing]), Fate::Listed);
        assert_eq!(judged(Verdict::Fail, vec![right]), Fate::Named);
    }
}
