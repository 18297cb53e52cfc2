//! The motions that `check` makes up for a robot that comes without a scenario.

mod drafts;
mod fairness;

use std::sync::Arc;

use analytic::ReferenceError;
use backend::Fixed;
use model::scenario::{Scenario, Tolerance};
use model::{Diagnostic, Feature, RobotFile};
use rayon::prelude::*;

use self::drafts::{Author, Kind};
use crate::dice::{Dice, rounded};
use crate::distance::Quantity;
use crate::error_bound::{MARGIN, WIDEST_SHARE};
use crate::{ReferenceMotion, Refusal};

/// A body that sleeps loses all of its speed, so a tolerance of this share of it still tells.
const WIDEST_DRIFT_SHARE: f64 = 0.5;

/// How a robot that comes without a scenario is checked.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The engines' step, in s. It must be positive.
    pub timestep: f64,
    /// The random seed for the start poses and the motions.
    pub seed: u64,
    /// For the motions that have none of their own.
    pub tolerance: Tolerance,
    /// What an engine cannot change. Every motion keeps to that gravity, and to one step.
    pub fixed: Fixed,
}

impl Default for Settings {
    fn default() -> Self {
        Self { timestep: 0.001, seed: 0, tolerance: Tolerance::default(), fixed: Fixed::default() }
    }
}

/// A robot's motions.
#[derive(Default)]
pub(crate) struct Generated {
    /// The first is at the step of the settings.
    pub(crate) motions: Vec<ReferenceMotion>,
    /// What they leave out, or could not keep to.
    pub(crate) caveats: Vec<Diagnostic>,
    /// Those that the reference could not solve.
    pub(crate) unsolved: Vec<Diagnostic>,
}

/// The motions `driven`, `released`, `drifting`, on a free base `thrown`, and with servos `servo`.
pub(crate) fn generate(robot: &Arc<RobotFile>, settings: &Settings) -> Result<Generated, Refusal> {
    let beyond = Feature::BEYOND_REFERENCE.iter().any(|it| robot.enforced.contains(it));
    let within =
        beyond.then(|| Arc::new(RobotFile::clone(robot).without(Feature::BEYOND_REFERENCE)));
    let robot = within.as_ref().unwrap_or(robot);
    let dice = Dice { mechanism: &robot.mechanism, seed: settings.seed };
    let author = Author { robot, settings, dice };
    let mut kinds = vec![Kind::Driven, Kind::Released];
    kinds.extend(allows_drift(&settings.fixed).then_some(Kind::Drifting));
    kinds.extend(dice.floats().then_some(Kind::Thrown));
    kinds.extend(robot.mechanism.takes_targets().then_some(Kind::Servo));

    let mut all = Generated::default();
    for one in kinds.into_par_iter().map(|kind| solve(&author, kind)).collect::<Vec<_>>() {
        let Generated { motions, caveats, unsolved } = one?;
        all.motions.extend(motions);
        all.caveats.extend(caveats);
        all.unsolved.extend(unsolved);
    }
    // The model check needs no trajectory, but it is set up by the first.
    if all.motions.first().is_none_or(|lead| lead.widening.is_some()) {
        let resting = author.resting();
        all.motions.insert(0, ReferenceMotion::new(resting.name.clone(), resting)?);
    }
    Ok(all)
}

/// Under gravity nothing creeps along for seconds.
pub(crate) fn allows_drift(fixed: &Fixed) -> bool {
    fixed.gravity.is_none_or(|gravity| gravity == [0.0; 3])
}

fn solve(author: &Author<'_>, kind: Kind) -> Result<Generated, Refusal> {
    let (experiment, caveat) = fairness::fairest(author, kind)?;
    let mut one = Generated { caveats: caveat.into_iter().collect(), ..Generated::default() };
    let Scenario { name, .. } = &experiment.scenario;
    match ReferenceMotion::solve(name.clone(), experiment.clone(), None) {
        Ok(motion) if kind == Kind::Drifting => match with_drift_tolerance(motion) {
            Ok(motion) => one.motions.push(motion),
            Err(why_not) => one.caveats.push(why_not),
        },
        Ok(motion) => one.motions.push(motion),
        Err(error @ ReferenceError::Inaccurate { .. }) => one.unsolved.push(Diagnostic::new(
            format!("the `{name}` motion was not run: {error}"),
            "look for a stiffness, a damping or an inertia of the wrong size",
        )),
        Err(error) => return Err(Refusal::of_reference(&error, &experiment.scenario)),
    }
    Ok(one)
}

/// A share of the drift's speed and energy. An effort that cancels friction costs some correct
/// schemes an error that does not shrink with the speed.
pub(crate) fn with_drift_tolerance(
    mut motion: ReferenceMotion,
) -> Result<ReferenceMotion, Diagnostic> {
    let speeds = motion.experiment().start().generalized_velocities();
    let fastest = speeds.map(f64::abs).fold(0.0, f64::max);
    let errors = motion.textbook_errors_throughout();
    let energy = errors[Quantity::Energy] / motion.truth.peak_kinetic_energy;
    let share = (100.0 * MARGIN * energy.max(errors.velocity() / fastest)).ceil() / 100.0;
    if share > WIDEST_DRIFT_SHARE {
        return Err(Diagnostic::new(
            "there is no `drifting` motion, so an engine that puts slow bodies to sleep may pass: at \
             this step, correct schemes cannot follow so slow a motion against this robot's friction or springs",
            "check with a finer --timestep to have one",
        ));
    }
    let (share, scenario) = (share.max(WIDEST_SHARE), &mut motion.truth.experiment.scenario);
    scenario.description += &format!(
        ". This asks only that nothing falls asleep, so the tolerance is {:.0}% of the motion",
        100.0 * share
    );
    scenario.tolerance.position = Some(rounded(share * fastest * scenario.clock.duration()));
    scenario.tolerance.velocity = Some(rounded(share * fastest));
    scenario.tolerance.energy = Some(share);
    motion.widening = Some(WIDEST_DRIFT_SHARE / share);
    Ok(motion)
}
