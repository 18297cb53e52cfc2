//! Compares a motion past its horizon, in short stretches that each start from the engine's own
//! state. Neither chaos nor a scheme's drift then carries over from one to the next.

use std::ops::RangeInclusive;

use model::States;
use rayon::prelude::*;
use results::record::Check;

use crate::distance::{Quantity, Sizes};
use crate::limits::Limit;
use crate::{EngineMotion, Experiment, ReferenceMotion};

/// A stretch is this many times shorter than the horizon, so that its tolerance is narrower.
const STRETCHES_IN_A_HORIZON: usize = 4;

/// A stretch's tolerance is the widest of its own and of this many on either side.
const NEIGHBOURS: usize = 2 * STRETCHES_IN_A_HORIZON;

/// The steps of a stretch, unless the horizon has fewer.
const STEPS: [usize; 2] = [25, 500];

/// The most steps, times the robot's dofs, in all stretches. Past that they are spread out.
const MOST_WORK: usize = 200_000;
const STRETCHES: [usize; 2] = [2, 400];

/// What the stretches of one motion showed.
pub(crate) struct Restarts {
    /// How long they last together.
    pub(crate) seconds: f64,
    /// Where the last one ends.
    pub(crate) last_sample: usize,
    /// The first in which a quantity passes its tolerance.
    pub(crate) breach: Option<(RangeInclusive<usize>, Quantity)>,
    pub(crate) reason: String,
    /// The quantity that uses most of its tolerance: its limit, and its largest error.
    tightest: (Limit, f64),
}

struct Stretch {
    samples: RangeInclusive<usize>,
    /// The engine's largest.
    errors: Sizes,
    /// One for each quantity that is compared.
    limits: Vec<Limit>,
}

impl Restarts {
    /// `None` if derived tolerances cover the whole motion, or no stretch can be compared.
    pub(crate) fn of(motion: &EngineMotion<'_>) -> Option<Self> {
        let experiment = motion.reference.experiment();
        let derived =
            motion.limits.iter().filter(|it| !it.set_by_user && it.quantity != Quantity::Still);
        let horizon = derived.clone().next()?.last_sample;
        let quantities: Vec<Quantity> = derived.map(|limit| limit.quantity).collect();
        let stretches: Vec<Stretch> = plan(experiment, horizon)?
            .into_par_iter()
            .filter(|samples| *samples.end() < motion.states.len() && !motion.is_capped_in(samples))
            .filter_map(|samples| Stretch::compare(motion, samples, &quantities))
            .collect();

        let length = stretches.iter().map(|it| it.samples.end() - it.samples.start()).max()?;
        let opening =
            |&quantity| motion.reference.derived(quantity, motion.profile, length.min(horizon));
        let opening: Vec<Limit> = quantities.iter().map(opening).collect();
        // In one stretch the schemes may be lucky, and so their largest error nearby counts.
        let widest = |at: usize, quantity: usize| {
            let nearby =
                stretches.iter().take(at + NEIGHBOURS + 1).skip(at.saturating_sub(NEIGHBOURS));
            let limits = nearby.map(|stretch| &stretch.limits[quantity]);
            limits.fold(&opening[quantity], |a, b| if b.tolerance > a.tolerance { b } else { a })
        };
        let held = stretches.iter().enumerate().flat_map(|(at, stretch)| {
            (0..quantities.len()).map(move |quantity| (stretch, widest(at, quantity)))
        });
        let share = |(stretch, limit): &(&Stretch, &Limit)| {
            stretch.errors[limit.quantity] / limit.tolerance
        };
        let breach = held.clone().find(|it| share(it) > 1.0);
        let breach = breach.map(|(stretch, limit)| (stretch.samples.clone(), limit.quantity));
        let (tightest, limit) = held.max_by(|a, b| share(a).total_cmp(&share(b)))?;

        let steps = stretches.iter().map(|Stretch { samples, .. }| {
            experiment.step_of(*samples.end()) - experiment.step_of(*samples.start())
        });
        let seconds = experiment.clock().time(steps.sum());
        let reason = format!(
            "Past the horizon, the reference restarts from the engine's own state for up to {} s at \
             a time, and {seconds} s in all. The {} error from {} s on uses most of its tolerance: {}",
            experiment.time_of(length),
            limit.kind.name().replace('_', " "),
            experiment.time_of(*tightest.samples.start()),
            limit.reason
        );
        let (last_sample, error) =
            (*stretches.last()?.samples.end(), tightest.errors[limit.quantity]);
        Some(Self { seconds, last_sample, breach, reason, tightest: (limit.clone(), error) })
    }

    /// Fills in a check's outcome.
    pub(crate) fn measured(&self, mut check: Check) -> Check {
        let (limit, error) = &self.tightest;
        (check.passed, check.value) = (self.breach.is_none(), error.is_finite().then_some(*error));
        (check.tolerance, check.unit) = (limit.tolerance, limit.quantity.unit().into());
        check
    }
}

impl Stretch {
    /// As far as the textbook schemes follow it. `None` if they or the reference cannot at all.
    fn compare(
        motion: &EngineMotion<'_>,
        samples: RangeInclusive<usize>,
        quantities: &[Quantity],
    ) -> Option<Self> {
        let (whole, profile) = (motion.reference, motion.profile);
        let experiment =
            whole.experiment().restarted(&samples, motion.states.state(*samples.start()));
        let reference =
            ReferenceMotion::solve(String::new(), experiment, Some(whole.bound.range)).ok()?;
        let last = Some(reference.derived_horizon(profile)).filter(|&last| last > 0)?;
        let samples = *samples.start()..=samples.start() + last;
        let mut states = States::of(motion.states.coordinates());
        samples
            .clone()
            .for_each(|sample| states.push_row(motion.states.row(sample).iter().copied()));
        let limits = quantities.iter().map(|&it| reference.derived(it, profile, last)).collect();
        Some(Self { samples, errors: Sizes::peak(&reference.errors(&states)), limits })
    }
}

/// The stretches from the horizon to the end. Each starts as a sampled controller acts.
fn plan(experiment: &Experiment, horizon: usize) -> Option<Vec<RangeInclusive<usize>>> {
    let (stride, last) = (experiment.stride(), experiment.last_sample());
    if horizon == last {
        return None;
    }
    let period = experiment.setting().control_period;
    let period = period.map_or(Some(1), |period| experiment.clock().steps_in(period))?;
    let grid = (1..=period).find(|samples| (samples * stride).is_multiple_of(period))?;
    let steps = experiment.step_of(horizon);
    let steps = (steps / STRETCHES_IN_A_HORIZON).clamp(STEPS[0].min(steps), STEPS[1]);
    let length = steps.div_ceil(stride).max(1).next_multiple_of(grid);
    let first = horizon.next_multiple_of(grid);
    let all = last.checked_sub(first)?.div_ceil(length);
    let work = length * stride * experiment.mechanism().coordinates().dofs();
    let count = (MOST_WORK / work).clamp(STRETCHES[0], STRETCHES[1]).min(all);
    let starts = (0..count).map(|index| first + index * (all - 1) / (count - 1).max(1) * length);
    Some(starts.map(|start| start..=last.min(start + length)).collect())
}
