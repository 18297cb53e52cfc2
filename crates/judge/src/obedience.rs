//! An engine that enforces a declared effort or speed leaves the reference, and is not wrong.

use std::ops::RangeInclusive;

use model::mechanism::Joint;
use model::scenario::Subject;
use model::{Motion, RobotFile, States};

use crate::declared::{effort_limit, overdriven, speed_limit};
use crate::distance::Quantity;
use crate::limits::Limit;
use crate::reference_motion::cached;
use crate::{EngineMotion, Experiment, ReferenceMotion};

/// A speed within this share of its limit is held there.
const SOFTNESS: f64 = 0.01;

/// The declared limits that a motion meets and that the engine enforces.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Obeyed {
    /// The first joint that is asked for more than its effort.
    effort: Option<usize>,
    /// The first sample at which a joint is held to its speed, and that joint.
    speed: Option<(usize, usize)>,
}

impl Obeyed {
    /// The last sample before a speed limit acts. The reference has no such limit to go on with.
    pub(crate) fn last_free_sample(self) -> Option<usize> {
        self.speed.map(|(sample, _)| sample - 1)
    }

    pub(crate) fn notes(self, experiment: &Experiment) -> Vec<String> {
        let Some(scenario) = experiment.robot_scenario() else { return Vec::new() };
        let joint = |index: usize| &scenario.robot.mechanism.joints()[index];
        let turns = |joint: &Joint| joint.motion() == Motion::Turn;
        let effort = self.effort.map(joint).map(|joint| {
            format!(
                "Joint `{}` is asked for more than its declared effort of {} {}. The engine \
                 enforces that limit, so it is compared with a reference that does too. Add \
                 `enforce = [\"effort-limits\"]` to hold every engine to it.",
                joint.name,
                effort_limit(joint).unwrap_or_default(),
                if turns(joint) { "N·m" } else { "N" }
            )
        });
        let speed = self.speed.map(|(sample, index)| {
            format!(
                "At {} s joint `{}` reaches its declared speed of {} {}. The engine enforces that \
                 limit and the reference has none, so the motion is not compared while it acts.",
                experiment.time_of(sample),
                joint(index).name,
                speed_limit(joint(index)).unwrap_or_default(),
                Quantity::velocity(joint(index).motion()).unit()
            )
        });
        effort.into_iter().chain(speed).collect()
    }
}

impl<'a> EngineMotion<'a> {
    /// The same motion, if it passes once the limits that it keeps to are allowed for.
    pub(crate) fn as_obeying_limits(&self) -> Option<Self> {
        let held_to = |reference: &'a ReferenceMotion, obeyed| {
            Self::new(self.experiment, reference, self.states.clone(), self.profile, obeyed)
        };
        let capped = |motion: &Self| {
            let obeyed = Obeyed { speed: Some(motion.first_capped()?), ..motion.obeyed };
            Some(held_to(motion.reference, obeyed)).filter(Self::passed)
        };
        // A cap in the first step would excuse a clamp as well, and so the clamp is tried first.
        let clamped = self.reference.first_overdriven().and_then(|joint| {
            let obeyed = Obeyed { effort: Some(joint), speed: None };
            let motion = held_to(self.reference.clamped()?, obeyed);
            if motion.passed() { Some(motion) } else { capped(&motion) }
        });
        clamped.or_else(|| capped(self))
    }

    /// Whether a speed limit that the engine obeys acts at any of these samples.
    pub(crate) fn is_capped_in(&self, samples: &RangeInclusive<usize>) -> bool {
        let at_limit = |(_, joint, limit): (_, _, f64)| {
            samples
                .clone()
                .any(|sample| speed(&self.states, sample, joint) >= (1.0 - SOFTNESS) * limit)
        };
        self.obeyed.speed.is_some() && self.speed_limits().any(at_limit)
    }

    /// Each joint that has one, with its index and its limit.
    fn speed_limits(&self) -> impl Iterator<Item = (&'a Joint, usize, f64)> + use<'a> {
        let joints = self.experiment.mechanism().joints().iter().enumerate();
        joints.filter_map(|(index, joint)| Some((joint, index, speed_limit(joint)?)))
    }

    /// The first sample at which a joint is at a limit that the truth passes and it never does.
    fn first_capped(&self) -> Option<(usize, usize)> {
        let truth = &self.reference.truth.solution.states;
        let first_of = |(joint, index, limit): (&Joint, usize, f64)| {
            let passes = |states: &States, most: f64| {
                (1..states.len()).find(|&sample| speed(states, sample, index) > most)
            };
            passes(truth, limit)?;
            let sample = passes(&self.states, (1.0 - SOFTNESS) * limit)?;
            // An engine that leaps to the limit has not been held by it.
            let quantity = Quantity::velocity(joint.motion());
            let compared = |it: &&Limit| it.quantity == quantity && sample <= it.last_sample;
            let doubt = self.limits.iter().find(compared).map_or(limit, |it| it.tolerance);
            let in_time = speed(truth, sample, index) + doubt >= (1.0 - SOFTNESS) * limit;
            let held = passes(&self.states, (1.0 + SOFTNESS) * limit).is_none();
            (in_time && held).then_some((sample, index))
        };
        self.speed_limits().filter_map(first_of).min()
    }
}

fn speed(states: &States, sample: usize, joint: usize) -> f64 {
    states.row(sample)[states.coordinates().joint_velocities()][joint].abs()
}

impl ReferenceMotion {
    /// The first joint whose drive asks for more than its declared effort.
    fn first_overdriven(&self) -> Option<usize> {
        let (experiment, scenario) = (self.experiment(), self.experiment().robot_scenario()?);
        let mut state = scenario.initial.clone();
        self.truth.solution.states.rows().enumerate().find_map(|(sample, row)| {
            state.set_from_row(row);
            overdriven(scenario, experiment.time_of(sample), &state).next()
        })
    }

    fn clamped(&self) -> Option<&Self> {
        let clamp =
            |joint: &mut Joint| joint.effort_clamp = effort_limit(joint).or(joint.effort_clamp);
        let solve = || {
            self.edited(|scenario| {
                let Subject::Robot(setting) = &mut scenario.subject else { return };
                let mut robot = RobotFile::clone(&setting.robot);
                robot.mechanism =
                    robot.mechanism.edited(|parts| parts.joints_mut().iter_mut().for_each(clamp));
                setting.robot = robot.into();
            })
        };
        cached(&self.clamped, || solve().ok().map(Box::new)).as_deref()
    }
}
