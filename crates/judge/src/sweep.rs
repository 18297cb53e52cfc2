//! An engine's error and cost over a range of steps, and the largest step that meets a tolerance.

use std::time::Instant;

use backend::{EngineError, Precision, Simulation};
use model::Clock;
use model::scenario::Tolerance;
use serde::Serialize;

use crate::distance::{Quantity, Sizes};
use crate::step_grid::StepGrid;
use crate::truth::{ROUND_OFF_SPREAD, Truth};
use crate::{ReferenceMotion, Result};

/// The steps of a sweep, as multiples of the scenario's.
const FACTORS: [f64; 7] = [4.0, 2.0, 1.0, 0.5, 0.25, 0.125, 0.0625];

/// A motion in fewer steps says little of a scheme.
const FEWEST_STEPS: usize = 8;

/// Each try at the largest step is a run, and two or three usually settle it.
const MOST_TRIES: usize = 10;

/// An error that falls by less than this power of the step has stopped converging.
const SLOWEST_ORDER: f64 = 0.5;

/// A step that was tried, its error as a share of the tolerance, and the key of the one that binds.
type Try = (f64, f64, Option<&'static str>);

/// One run of a sweep.
#[derive(Debug, Clone, Copy, Serialize)]
#[non_exhaustive]
pub struct Point {
    /// In s.
    pub timestep: f64,
    /// The largest position error up to the horizon, in rad or m. Infinite if the run diverged.
    pub error: f64,
    /// What stepping and recording took, on the wall clock.
    pub seconds: f64,
    /// What round-off and the reference likely leave, at most.
    #[serde(skip)]
    noise: f64,
    /// What they can leave at worst.
    #[serde(skip)]
    floor: f64,
}

/// What a sweep says of the largest step.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case", tag = "outcome")]
#[non_exhaustive]
#[expect(missing_docs, reason = "the variants' comments name the fields")]
pub enum LargestStep {
    /// A run at this step met the tolerance, using this share of it.
    Confirmed { timestep: f64, share_of_tolerance: f64 },
    /// About this step would, but takes more steps than are allowed.
    TooManySteps { timestep: f64 },
    /// Finer steps do not help: the nearest run was this many times the tolerance.
    Unreachable { times_tolerance: f64 },
}

/// One engine on one scenario, at any step.
pub(crate) struct Sweeper<'a> {
    pub(crate) reference: &'a ReferenceMotion,
    pub(crate) simulation: &'a mut dyn Simulation,
    pub(crate) precision: Precision,
    /// No run takes more.
    pub(crate) most_steps: usize,
}

impl Sweeper<'_> {
    /// From the coarsest step to the finest, each over the scenario's own horizon.
    pub(crate) fn sweep(&mut self) -> Result<Vec<Point>> {
        let experiment = self.reference.experiment();
        let duration = experiment.time_of(self.reference.horizon().max(1));
        let mut points = Vec::new();
        let timesteps = FACTORS.map(|factor| factor * experiment.clock().timestep());
        let mut timesteps =
            timesteps.map(|step| self.grid().dividing(step).unwrap_or(step)).to_vec();
        timesteps.dedup();
        for timestep in timesteps {
            let steps = (duration / timestep).round() as usize;
            let too_few = steps < FEWEST_STEPS && timestep > experiment.clock().timestep();
            if steps > self.most_steps || too_few {
                continue;
            }
            let clock = Clock::new(timestep, steps.max(1));
            let Some((truth, errors, seconds)) = self.run(clock)? else { continue };
            let last = truth.experiment.last_sample();
            let own_error = truth.own_error(Quantity::Still, last);
            points.push(Point {
                timestep,
                error: errors.position(),
                seconds,
                noise: ROUND_OFF_SPREAD * truth.likely_round_off(last, self.precision) + own_error,
                floor: truth.round_off(Quantity::Still, last, self.precision) + own_error,
            });
        }
        Ok(points)
    }

    /// With the key of the tolerance that sets it. Each run's error, with the order, predicts the
    /// next step to try.
    pub(crate) fn largest_step(
        &mut self,
        order: f64,
    ) -> Result<(LargestStep, Option<&'static str>)> {
        let clock = self.reference.experiment().clock();
        let mut timestep = clock.timestep();
        let mut meets: Option<Try> = None;
        let mut fails: Option<Try> = None;
        for _ in 0..MOST_TRIES {
            let steps = (clock.duration() / timestep).round();
            if steps > self.most_steps as f64 {
                return Ok(meets.map_or(
                    (LargestStep::TooManySteps { timestep }, fails.and_then(|it| it.2)),
                    confirmed,
                ));
            }
            let (share, key) = self.share_of_tolerance(Clock::new(timestep, steps as usize))?;
            let stalled = fails.is_some_and(|(coarser, before, _)| {
                coarser >= 2.0 * timestep && share >= before && before.is_finite()
            });
            if stalled && meets.is_none() {
                break;
            }
            *if share <= 1.0 { &mut meets } else { &mut fails } = Some((timestep, share, key));
            let predicted = timestep * share.powf(-1.0 / order.max(SLOWEST_ORDER)).min(100.0);
            let predicted = if share.is_finite() { predicted } else { timestep / 10.0 };
            let low = meets.map_or(0.0, |(step, ..)| step);
            let high = fails.map_or(f64::INFINITY, |(step, ..)| step);
            // Outside the bracket, the order does not hold here.
            let beyond = predicted >= high || (share > 1.0 && predicted < low);
            let next = if beyond { (low * high).sqrt() } else { predicted };
            timestep = self.grid().below(next.min(clock.duration() / FEWEST_STEPS as f64));
            if timestep <= low || timestep >= high {
                break;
            }
        }
        let times_tolerance = fails.map_or(f64::INFINITY, |(_, share, _)| share);
        Ok(meets.map_or(
            (LargestStep::Unreachable { times_tolerance }, fails.and_then(|it| it.2)),
            confirmed,
        ))
    }

    fn grid(&self) -> StepGrid {
        StepGrid::of(self.reference.experiment().scenario(), 2)
    }

    /// The largest error of a run, as a share of what the user allows.
    fn share_of_tolerance(&mut self, clock: Clock) -> Result<(f64, Option<&'static str>)> {
        let Some((truth, errors, _)) = self.run(clock)? else { return Ok((f64::INFINITY, None)) };
        let Tolerance { position, velocity, energy, energy_joules, .. } =
            truth.experiment.scenario.tolerance;
        let doubt = |quantity| truth.own_error(quantity, truth.experiment.last_sample());
        let joules = errors[Quantity::Energy] + doubt(Quantity::Energy);
        let scale = self.reference.energy_scale();
        let shares = [
            position.map(|limit| (errors.position() + doubt(Quantity::Angle)) / limit),
            velocity.map(|limit| (errors.velocity() + doubt(Quantity::AngularVelocity)) / limit),
            energy.zip(scale).map(|(limit, scale)| joules / (limit * scale)),
            energy_joules.map(|limit| joules / limit),
        ];
        let keys = ["position", "velocity", "energy", "energy_joules"];
        let given =
            shares.into_iter().zip(keys).filter_map(|(share, key)| Some((share?, Some(key))));
        Ok(given.fold((0.0, None), |most, it| if it.0 > most.0 { it } else { most }))
    }

    /// The truth, the largest errors and the seconds taken. `None` if the engine refuses the step.
    fn run(&mut self, clock: Clock) -> Result<Option<(Truth, Sizes, f64)>> {
        let mut experiment = self.reference.experiment().clone();
        experiment.scenario.clock = clock;
        let truth =
            Truth::new(experiment).map_err(|error| EngineError::Failed(error.to_string()))?;
        let last_sample = truth.experiment.last_sample();
        let started = Instant::now();
        let states = match truth.experiment.record(self.simulation, last_sample, 1) {
            Err(EngineError::Unsupported(_)) => return Ok(None),
            other => other?,
        };
        let seconds = started.elapsed().as_secs_f64();
        let errors = Sizes::peak(&truth.errors(&states, &[]));
        Ok(Some((truth, errors, seconds)))
    }
}

/// The median slope of the error against the step, where the error is above the noise.
pub(crate) fn order(points: &[Point]) -> Option<f64> {
    let clear = |point: &Point| point.error.is_finite() && point.error > point.noise;
    let mut slopes: Vec<f64> =
        points.windows(2).filter(|pair| pair.iter().all(clear)).map(slope).collect();
    slopes.sort_by(f64::total_cmp);
    slopes.get(slopes.len() / 2).copied()
}

/// The error at which the finest steps have stopped helping, if round-off accounts for it.
pub(crate) fn round_off_floor(points: &[Point]) -> Option<f64> {
    let finest = points.last_chunk::<2>()?;
    let stalled = finest[1].error <= finest[1].noise || slope(finest) < SLOWEST_ORDER;
    (stalled && finest[1].error <= finest[1].floor).then_some(finest[1].error)
}

fn slope(pair: &[Point]) -> f64 {
    (pair[0].error / pair[1].error).ln() / (pair[0].timestep / pair[1].timestep).ln()
}

fn confirmed((timestep, share_of_tolerance, key): Try) -> (LargestStep, Option<&'static str>) {
    (LargestStep::Confirmed { timestep, share_of_tolerance }, key)
}
