//! What the page's templates ask of a run.

use results::record::{Check, Finding};

use crate::folder::{is_inner_path, stem};
use crate::outcome::{Outcome, Standing, distinct, grouped};
use crate::reason::{Reason, change_sentence};
use crate::text;

/// The one sentence and fix that the matrix shows, and what stands behind them.
pub(super) type Headline<'a> = (String, &'a str, String);

impl<'a> Outcome<'a> {
    /// The same in every report, so that a link to a run lasts.
    pub(super) fn id(&self) -> String {
        format!("{}/{}", stem(&self.run.scenario), stem(&self.run.engine))
    }

    /// A new failure is told by its first finding, and an edit stands alone.
    pub(super) fn headline(&self) -> Option<Headline<'a>> {
        let reasons = self.reasons().into_iter().filter(|_| self.standing != Standing::Edited);
        let changes = self.regressions().filter(|change| change.causes.is_empty());
        let changes = changes.map(|it| (change_sentence(it), "", ""));
        let mut all = changes.chain(reasons.map(|it| (it.message, it.fix, it.label)));
        let (message, fix, _) = all.next()?;
        let others: Vec<&str> = all.map(|it| it.2).collect();
        let causes = distinct(others.iter().copied().filter(|label| !label.is_empty())).join(", ");
        let more = match others.len() {
            0 => String::new(),
            count if causes.is_empty() => format!("and {count} more"),
            count => format!("and {count} more: {causes}"),
        };
        Some((text::shortened(&text::one_line(&message), 400), fix, more))
    }

    /// The motion that the page shows first: where a position is farthest off, in a failed
    /// check if there is one.
    pub(super) fn telling_motion(&self) -> &'a str {
        let size = |check: &Check| {
            let is_position = matches!(check.unit.as_str(), "rad" | "m");
            if is_position { check.value.unwrap_or(f64::INFINITY) } else { 0.0 }
        };
        let on_motions = self.run.checks.iter().filter(|check| check.motion.is_some());
        let worst =
            on_motions.max_by(|a, b| b.passed.cmp(&a.passed).then(size(a).total_cmp(&size(b))));
        worst.and_then(|check| check.motion.as_deref()).unwrap_or_default()
    }

    /// The findings that each fix answers.
    pub(super) fn findings_by_fix(&self) -> Vec<(&'a str, Vec<&'a Finding>)> {
        let groups = grouped(&self.run.findings, |finding| (finding.cause, finding.fix.as_str()));
        groups.into_iter().map(|((_, fix), findings)| (fix, findings)).collect()
    }

    /// The error, or the failed checks, where no finding tells the story.
    pub(super) fn other_reasons(&self) -> Vec<Reason<'a>> {
        let mut reasons = self.reasons();
        reasons.truncate(reasons.len() - self.run.findings.len());
        reasons
    }

    /// A finding's place and values, as far as it has them.
    pub(super) fn facts(&self, finding: &Finding) -> Vec<(&'static str, String)> {
        // A quantity ends with its unit, in brackets.
        let named = finding
            .quantity
            .as_deref()
            .map(|it| it.strip_suffix(')').and_then(|it| it.rsplit_once(" (")).unwrap_or((it, "")));
        let precise =
            |value| format!("{} {}", text::rounded(value, 5), named.map_or("", |it| it.1));
        let place =
            |line| format!("{}:{line}", finding.file.as_deref().or(self.file()).unwrap_or("line"));
        let facts = [
            ("joint", finding.joint.clone()),
            ("link", finding.link.clone()),
            ("quantity", named.map(|it| it.0.into())),
            ("declared", finding.declared.map(precise)),
            ("observed", finding.observed.map(precise)),
            (
                "explains",
                finding
                    .explains
                    .map(|share| format!("{}% of the error", text::number(100.0 * share))),
            ),
            ("at", finding.line.map(place)),
        ];
        facts.into_iter().filter_map(|(label, value)| Some((label, value?))).collect()
    }

    /// The run's CSV and scenario files, each with a label.
    pub(super) fn files(&self) -> Vec<(String, &'a str)> {
        let mut files = Vec::new();
        for motion in self.scenario.iter().flat_map(|scenario| &scenario.motions) {
            let trace = self.run.traces.iter().find(|trace| trace.motion == motion.name);
            let paths = [
                ("reference CSV", Some(&motion.table)),
                ("engine CSV", trace.map(|trace| &trace.table)),
                ("scenario file", motion.scenario_file.as_ref()),
            ];
            files.extend(paths.into_iter().filter_map(|(label, path)| {
                let path = path.filter(|path| is_inner_path(path))?;
                Some((format!("{} {label}", motion.name), path.as_str()))
            }));
        }
        files
    }
}
