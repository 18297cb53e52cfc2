//! What stands beside a verdict: how much of the motion it rests on, and its notes.

use results::record::{CheckKind, MotionRecord, Run};

use crate::outcome::{Outcome, Outcomes, distinct, grouped};
use crate::text;

impl Outcome<'_> {
    /// Such as `1.05 of 10 s`, or `1.05 of 10 s + 8.95 restarted`. Empty if no motion was run.
    pub(crate) fn compared(&self) -> String {
        let motions = self.scenario.map_or(&[][..], |scenario| &scenario.motions);
        let horizons: Vec<f64> = motions.iter().filter_map(|motion| self.horizon(motion)).collect();
        if horizons.is_empty() {
            return String::new();
        }
        let duration = motions.iter().map(|motion| motion.duration).sum();
        let direct = format!("{} of {} s", seconds(horizons.iter().sum()), seconds(duration));
        match self.run.metrics.get(Run::RESTARTED_SECONDS) {
            Some(&restarted) => format!("{direct} + {} restarted", seconds(restarted)),
            None => direct,
        }
    }

    /// Where the comparison of a motion's positions ends.
    fn horizon(&self, motion: &MotionRecord) -> Option<f64> {
        let earliest = |kinds: &[CheckKind]| {
            let checks = self.run.checks.iter().filter(|check| {
                kinds.contains(&check.kind)
                    && check.motion.as_deref().unwrap_or_default() == motion.name
            });
            checks.filter_map(|check| check.horizon).reduce(f64::min)
        };
        let horizon = earliest(&[CheckKind::Angle, CheckKind::Length])
            .or_else(|| earliest(&[CheckKind::Still]))?;
        Some(earliest(&[CheckKind::Finite]).map_or(horizon, |diverged| diverged.min(horizon)))
    }
}

fn seconds(value: f64) -> String {
    text::rounded(value, 4)
}

/// The notes of one engine, each with the scenarios that have it.
pub(crate) struct Notes<'a> {
    pub(crate) engine: &'a str,
    pub(crate) messages: Vec<(String, Vec<&'a str>)>,
}

impl<'a> Outcomes<'a> {
    pub(crate) fn notes(&self) -> Vec<Notes<'a>> {
        let runs = self.results.runs.iter();
        let notes = runs.flat_map(|run| run.remarks().into_iter().map(move |note| (run, note)));
        let of_engine = |(engine, notes): (&'a str, Vec<(&'a Run, String)>)| {
            let messages =
                grouped(notes, |(_, note)| note.clone()).into_iter().map(|(note, runs)| {
                    (note, distinct(runs.iter().map(|(run, _)| run.scenario.as_str())))
                });
            Notes { engine, messages: messages.collect() }
        };
        grouped(notes, |(run, _)| run.engine.as_str()).into_iter().map(of_engine).collect()
    }
}
