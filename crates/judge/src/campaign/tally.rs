//! Counts what became of the faults in one engine.

use backend::{Cause, Engine, Precision};
use results::Verdict;
use results::record::{Finding, Part, Run};

use super::case::Outcome;
use super::faults::{Fault, Kind};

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
        let is_it = |cause: Cause, joint: &Option<String>, link: &Option<String>| {
            let mut places =
                joint.clone().map(Part::Joint).into_iter().chain(link.clone().map(Part::Link));
            cause == fault.kind.cause()
                && fault.place.as_ref().is_none_or(|place| places.any(|it| it == *place))
        };
        let mut others = finding.alternatives.iter();
        if is_it(finding.cause, &finding.joint, &finding.link) {
            Fate::Named
        } else if others.any(|other| is_it(other.cause, &other.joint, &other.link)) {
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

/// What became of the faults in one engine.
pub struct Tally<'a> {
    engine: &'a Engine,
    outcomes: Vec<&'a Outcome>,
    fates: Vec<(Kind, Fate)>,
}

impl<'a> Tally<'a> {
    /// From the outcomes of its cases.
    pub fn new(engine: &'a Engine, outcomes: Vec<&'a Outcome>) -> Self {
        let fates = outcomes.iter().flat_map(|Outcome { faults, faulty, .. }| {
            faults.iter().map(move |fault| (fault.kind, fate(fault, faults, faulty)))
        });
        Self { engine, fates: fates.collect(), outcomes }
    }

    /// The faults of a kind, or of any, that fared at least so well.
    fn count(&self, kind: Option<Kind>, at_least: Fate) -> usize {
        let of_kind = self.fates.iter().filter(|(own, _)| kind.is_none_or(|kind| kind == *own));
        of_kind.filter(|(_, fate)| *fate >= at_least).count()
    }

    fn accused(&self) -> impl Iterator<Item = &&Outcome> {
        self.outcomes.iter().filter(|outcome| outcome.clean.verdict != Verdict::Pass)
    }

    /// The shares to detect and to name rightly, in percent. Single precision hides the smallest faults.
    fn targets(&self) -> [usize; 2] {
        if self.engine.description().precision == Precision::F64 { [99, 99] } else { [95, 95] }
    }

    /// Whether enough faults were found and named, and no clean run was accused.
    pub fn meets_targets(&self) -> bool {
        let reaches = |fate, target| 100 * self.count(None, fate) >= target * self.fates.len();
        let [detected, named] = self.targets();
        self.accused().next().is_none()
            && reaches(Fate::Misnamed, detected)
            && reaches(Fate::Listed, named)
    }

    /// The figures as text, with each miss if that is asked for.
    pub fn report(&self, with_misses: bool) -> String {
        let share = |fate| {
            format!("{:5.1}%", 100.0 * self.count(None, fate) as f64 / self.fates.len() as f64)
        };
        let [detected_target, named_target] = self.targets();
        let (engine, faults, runs) = (self.engine.spec(), self.fates.len(), self.outcomes.len());

        let mut lines = vec![
            format!("{engine}: {faults} faults in {runs} runs, beside {runs} clean runs"),
            format!("  named first                 {}", share(Fate::Named)),
            format!(
                "  named, or listed as equal   {}  target {named_target}%",
                share(Fate::Listed)
            ),
            format!(
                "  detected                    {}  target {detected_target}%",
                share(Fate::Misnamed)
            ),
            format!("  clean runs accused          {:6}  target 0", self.accused().count()),
            format!("  {}\n", if self.meets_targets() { "targets met" } else { "TARGETS MISSED" }),
            format!("  {:26} planted  undetected  misnamed  alternative", "kind"),
        ];
        for &kind in Kind::ALL {
            let [planted, detected, listed, named] =
                [Fate::Undetected, Fate::Misnamed, Fate::Listed, Fate::Named]
                    .map(|fate| self.count(Some(kind), fate));
            let (undetected, misnamed) = (planted - detected, detected - listed);
            let (name, alternative) = (kind.name(), listed - named);
            if planted > 0 {
                lines.push(format!(
                    "  {name:26} {planted:7} {undetected:11} {misnamed:9} {alternative:12}"
                ));
            }
        }
        lines.extend(self.accused().map(|outcome| account(outcome, "clean", &outcome.clean)));
        lines.extend(self.outcomes.iter().copied().filter(|_| with_misses).filter_map(miss));
        lines.join("\n") + "\n\n"
    }
}

fn miss(outcome: &Outcome) -> Option<String> {
    let Outcome { faults, faulty, .. } = outcome;
    let missed = faults.iter().any(|fault| fate(fault, faults, faulty) < Fate::Listed);
    let planted = faults.iter().map(|fault| {
        let place = fault.place.as_ref().map_or(String::new(), Part::to_string);
        format!("{} ({:.2e}) {place}", fault.kind.name(), fault.amount)
    });
    missed.then(|| account(outcome, &planted.collect::<Vec<_>>().join(" + "), faulty))
}

fn account(outcome: &Outcome, planted: &str, run: &Run) -> String {
    let findings =
        run.findings.iter().map(|finding| format!("\n    {}: {}", finding.cause, finding.message));
    format!("\n  {}, {}{}", outcome.robot, planted.trim_end(), findings.collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fault_is_named_only_by_its_cause_and_place_and_with_nothing_stray() {
        let place = Some(Part::Joint("elbow".into()));
        let faults = [Fault {
            kind: Kind::Armature,
            index: 0,
            place,
            amount: 0.1,
            direction: nalgebra::Vector3::x(),
        }];
        let on = |cause, joint: &str| {
            let mut finding = Finding::new(cause, "", "");
            finding.joint = Some(joint.into());
            finding
        };
        let judged = |verdict, findings| {
            let mut run = Run::default();
            (run.verdict, run.findings) = (verdict, findings);
            fate(&faults[0], &faults, &run)
        };
        let right = on(Cause::Armature, "elbow");
        let mut listing = on(Cause::Inertia, "");
        listing.alternatives.push(right.clone().into());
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
