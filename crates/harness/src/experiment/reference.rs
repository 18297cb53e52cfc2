//! An experiment's true motion.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use analytic::{ReferenceError, Solution, multibody, pendulum};
use model::{Schedule, States, Subject};

use super::{Experiment, boat};

/// The most numbers that are solved for at once, which bounds memory on a long run.
const MOST_VALUES: usize = 2_500_000;

impl Experiment {
    /// The true motion at these times.
    pub(crate) fn solve(&self, times: &[f64]) -> Result<Solution<States>, ReferenceError> {
        solve(&self.scenario.subject, times)
    }

    /// Gives `visit` the true state after every number of steps. The result is the reference's
    /// estimate of its largest position error, and its warnings.
    pub(crate) fn solve_every_step(
        &self,
        mut visit: impl FnMut(usize, &[f64]) -> ControlFlow<()>,
    ) -> Result<(f64, BTreeSet<String>), ReferenceError> {
        let clock = self.clock();
        let stretch = (MOST_VALUES / self.initial.layout().width().max(1)).max(1);
        let mut start = self.initial.clone();
        let (mut error, mut warnings) = (0.0, BTreeSet::new());
        for first in (0..clock.steps()).step_by(stretch) {
            let steps = first..=clock.steps().min(first + stretch);
            let since = clock.time(first);
            let times: Vec<f64> = steps.clone().map(|step| clock.time(step) - since).collect();
            let solution = solve(&restarted(&self.scenario.subject, since, &start), &times)?;
            let mut rows = steps.zip(solution.states.rows()).skip(usize::from(first > 0));
            if rows.any(|(step, row)| visit(step, row).is_break()) {
                break;
            }
            start = solution.states.state(times.len() - 1);
            error += solution.position_errors[times.len() - 1];
            warnings.extend(solution.warnings);
        }
        Ok((error, warnings))
    }
}

/// By the most exact method that applies.
fn solve(subject: &Subject, times: &[f64]) -> Result<Solution<States>, ReferenceError> {
    match subject {
        Subject::Robot(robot) => {
            pendulum::solve(robot, times).unwrap_or_else(|| multibody::solve(robot, times))
        }
        Subject::Boat(boat) => boat::solve(boat, times),
    }
}

/// What is left of a motion from a time on, as a motion that starts at zero.
fn restarted(subject: &Subject, time: f64, state: &model::State) -> Subject {
    let mut subject = subject.clone();
    match &mut subject {
        _ if time == 0.0 => {}
        Subject::Robot(robot) => {
            (robot.initial, robot.inputs) = (state.clone(), from(&robot.inputs, time))
        }
        Subject::Boat(scenario) => {
            scenario.initial = boat::flattened(&state.base.unwrap_or_default(), 0.0);
            scenario.inputs = from(&scenario.inputs, time);
        }
    }
    subject
}

fn from<T: Clone>(schedule: &Schedule<T>, time: f64) -> Schedule<T> {
    let later = schedule
        .rows()
        .iter()
        .filter(|row| row.0 > time)
        .map(|(at, value)| (at - time, value.clone()));
    let mut rows: Vec<_> = std::iter::once((0.0, schedule.at(time).clone())).chain(later).collect();
    rows.dedup_by_key(|row| row.0);
    Schedule::from_rows(rows).expect("the times rise from zero")
}
