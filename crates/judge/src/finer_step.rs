//! Runs a failed motion again at a finer step, and judges it as a user who did so would see it judged.

use backend::{EngineError, Simulation};
use model::Clock;

use crate::distance::Sizes;
use crate::error_bound::MARGIN;
use crate::experiment::affordable_steps;
use crate::motions::with_drift_tolerance;
use crate::{EngineMotion, Result};

/// How many times finer a step can be. Each keeps it a short decimal, which engines that count
/// nanoseconds need.
const REFINEMENTS: [usize; 3] = [5, 10, 20];

/// A finer run may take this many steps and this many steps times the robot's dofs, or else ten
/// times the motion's own.
const MOST_STEPS: usize = 250_000;
const MOST_WORK: usize = 1_000_000;

/// A run that would take more goes on for this many times as long as the motion took to fail.
const PAST_THE_FAILURE: usize = 10;

/// What came of a finer step.
#[derive(Clone, Copy)]
pub(crate) enum FinerStep {
    /// The motion passes at it. `only` is the time in s at which too costly a run was ended.
    Passes { timestep: f64, only: Option<f64> },
    /// It fails too. `gain` is how many times smaller the error then is where it first failed, as a
    /// power of the refinement: 1 for a first-order scheme, and 0 for a wrong model.
    Fails { timestep: f64, gain: f64 },
    /// The run would take too many steps, or the engine refuses the step.
    Untried { timestep: f64 },
}

impl EngineMotion<'_> {
    pub(crate) fn at_a_finer_step(&self, simulation: &mut dyn Simulation) -> Result<FinerStep> {
        let refinement = self.likely_refinement();
        let (first, nearer) = self.refined(simulation, refinement)?;
        if !nearer {
            return Ok(first);
        }
        Ok(match self.refined(simulation, 10 * refinement)?.0 {
            FinerStep::Untried { .. } => first,
            second => second,
        })
    }

    fn is_stiff(&self) -> bool {
        self.reference.bound.damping_rate.is_stiff_at(self.experiment.clock().timestep())
    }

    /// Enough for the damping, and for a first-order scheme to meet the user's tolerances.
    fn likely_refinement(&self) -> usize {
        let textbook = self.reference.textbook_errors_throughout();
        let asked =
            self.limits.iter().filter(|it| it.set_by_user && self.reference.widening.is_none());
        let excess = asked.map(|limit| {
            let error = limit.largest(&self.errors).min(MARGIN * textbook[limit.quantity]);
            1.25 * error / limit.tolerance
        });
        let stiffness = self.experiment.clock().timestep() * self.reference.bound.damping_rate.0;
        let needed = excess.fold(stiffness, f64::max);
        let ladder = (0..7).flat_map(|power| REFINEMENTS.map(|it| it * 10_usize.pow(power)));
        ladder
            .reduce(|coarser, it| if coarser as f64 >= needed { coarser } else { it })
            .unwrap_or(1)
    }

    /// Also whether the run fails by so much less that a step finer still may pass.
    fn refined(
        &self,
        simulation: &mut dyn Simulation,
        refinement: usize,
    ) -> Result<(FinerStep, bool)> {
        let (clock, mechanism) = (self.experiment.clock(), self.experiment.mechanism());
        let exact = clock.timestep() / refinement as f64;
        let timestep = format!("{exact:.14e}").parse().unwrap_or(exact);
        let untried = Ok((FinerStep::Untried { timestep }, false));
        let most = (MOST_WORK / mechanism.coordinates().dofs()).min(MOST_STEPS);
        let most = most.min(affordable_steps(mechanism)).max(10 * clock.steps());
        let (failed_at, quantity) = self.first_failure();
        let cut_short = clock.steps() * refinement > most;
        let mut steps = clock.steps();
        if cut_short {
            // Only stiff damping is reason enough to trust a part, and only the part that failed.
            let failing = self.experiment.step_of(failed_at).max(1);
            steps = steps.min(most / refinement).min(PAST_THE_FAILURE * failing);
            if !self.is_stiff() || steps < failing {
                return untried;
            }
        }
        let fine_clock = Clock::new(timestep, steps * refinement);
        let reference = self.reference.edited(|scenario| scenario.clock = fine_clock).ok();
        // The drift's tolerance follows from the step, and at this one there may be none.
        let reference = match self.reference.widening {
            Some(_) => reference.and_then(|it| with_drift_tolerance(it).ok()),
            None => reference,
        };
        let Some(reference) = reference else { return untried };
        let fine = match reference.record(simulation) {
            Err(EngineError::Unsupported(_)) => return untried,
            states => reference.hold(states?, self.profile),
        };
        if fine.passed() && fine.undecidable().is_none() {
            return Ok((
                FinerStep::Passes { timestep, only: cut_short.then(|| clock.time(steps)) },
                false,
            ));
        }
        let error = |motion: &EngineMotion<'_>, last: usize| {
            motion.errors.get(..=last).map_or(f64::INFINITY, |errors| Sizes::peak(errors)[quantity])
        };
        let same_time = self.experiment.step_of(failed_at) * refinement / fine.experiment.stride();
        let gain = (error(self, failed_at) / error(&fine, same_time)).log(refinement as f64);
        let nearer = 2.0 * fine.share_of_tolerance() <= self.share_of_tolerance();
        Ok((FinerStep::Fails { timestep, gain }, nearer))
    }

    /// The most that any check uses of its tolerance.
    fn share_of_tolerance(&self) -> f64 {
        let shares = self
            .checks()
            .into_iter()
            .map(|it| it.value.map_or(f64::INFINITY, |value| value / it.tolerance));
        shares.fold(0.0, f64::max)
    }
}
