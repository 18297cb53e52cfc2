//! Chooses a generated motion's strength, by rehearsing it with a textbook scheme.

use std::ops::ControlFlow;

use analytic::recurrence::Scheme;
use model::{Diagnostic, State};

use super::drafts::{Author, DRIFT_SPEED, Kind};
use crate::declared::{effort_limit, overdriven, speed_limit};
use crate::dice::rounded;
use crate::distance::{self, Quantity, Sizes};
use crate::error_bound::MARGIN;
use crate::textbook::Textbook;
use crate::{Experiment, Refusal};

/// Strengths are these, times 1 and each negative power of ten down to the last.
const STRENGTHS: [f64; 3] = [1.0, 0.5, 0.2];
const DECADES: i32 = 7;

/// No joint or spin is faster than this in rad/s or m/s, or goes further than this in a step.
const TOP_SPEED: f64 = 20.0;
const LONGEST_STRIDE: f64 = 0.05;

/// An engine may be faster than the rehearsal, and must not meet a declared speed either.
const SHARE_OF_SPEED_LIMIT: f64 = 0.8;

/// A scheme follows a motion if its tolerance is this share of the range, or this many steps' share.
const FOLLOWED_SHARE: f64 = 0.02;
const FOLLOWED_STEPS: f64 = 10.0;

/// So many weaker drafts are tried for one that is followed. Some errors do not shrink with strength.
const WEAKER_DRAFTS: usize = 3;

/// The strongest draft that stays within the robot's limits and that a correct scheme can follow.
/// Where none keeps to the limits, it comes with a warning.
pub(super) fn fairest(
    author: &Author<'_>,
    kind: Kind,
) -> Result<(Experiment, Option<Diagnostic>), Refusal> {
    let full = Experiment::new(author.draft(kind, 1.0))?;
    let top_speed = match kind {
        Kind::Drifting => 3.0 * DRIFT_SPEED,
        _ => TOP_SPEED.min(LONGEST_STRIDE / full.clock().timestep()),
    };
    let strengths =
        (0..DECADES).flat_map(|decade| STRENGTHS.map(|it| rounded(it / 10_f64.powi(decade))));
    let drafts =
        strengths.filter_map(|strength| Experiment::new(author.draft(kind, strength)).ok());
    for declared in [true, false] {
        let mut tame = drafts.clone().filter(|draft| stays_within(draft, top_speed, declared));
        let Some(strongest) = tame.next() else { continue };
        let chosen = if kind == Kind::Drifting || is_followed(&strongest) {
            strongest
        } else {
            tame.take(WEAKER_DRAFTS).find(is_followed).unwrap_or(strongest)
        };
        return Ok((chosen, (!declared).then(|| beyond_limits(&full))));
    }
    Ok((full, None))
}

fn beyond_limits(experiment: &Experiment) -> Diagnostic {
    let name = &experiment.scenario.name;
    Diagnostic::new(
        format!(
            "the `{name}` motion exceeds a declared effort or speed limit, however gently it is run"
        ),
        "check that the joints' limits are meant",
    )
}

/// Whether no joint or spin passes a speed and, if `declared`, no joint its own effort or speed.
fn stays_within(experiment: &Experiment, top_speed: f64, declared: bool) -> bool {
    let (setting, joints) = (experiment.setting(), experiment.mechanism().joints());
    // No effort within its limit moves a joint whose friction or spring takes more.
    let can_keep_to_effort = |&index: &usize| {
        let joint = &joints[index];
        let spring = joint.stiffness * (setting.initial.positions[index] - joint.spring_position);
        effort_limit(joint).is_some_and(|limit| joint.friction + spring.abs() < limit)
    };
    let keeps_to_limits = |time: f64, state: &State| {
        let mut speeds = joints.iter().map(speed_limit).zip(&state.velocities);
        speeds.all(|(limit, speed)| limit.is_none_or(|it| speed.abs() <= SHARE_OF_SPEED_LIMIT * it))
            && !overdriven(setting, time, state).any(|index| can_keep_to_effort(&index))
    };
    let (mut state, mut within) = (setting.initial.clone(), true);
    let mut textbook = Textbook::new(experiment, Scheme::STABLE);
    let rehearsal = experiment.drive(&mut textbook, experiment.clock(), |step, row| {
        state.set_from_row(row);
        let spin = state.base.map_or(0.0, |base| base.angular_velocity.amax());
        within = state.velocities.iter().chain([&spin]).all(|speed| speed.abs() <= top_speed)
            && (!declared || keeps_to_limits(experiment.clock().time(step), &state));
        if within { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    rehearsal.is_ok() && within
}

/// A first-order scheme's error is twice its distance from the same scheme at half the step.
fn is_followed(experiment: &Experiment) -> bool {
    let (mechanism, last) = (experiment.mechanism(), experiment.last_sample());
    let rehearse = |refinement| {
        experiment.record(&mut Textbook::new(experiment, Scheme::STABLE), last, refinement)
    };
    let (Ok(coarse), Ok(fine)) = (rehearse(1), rehearse(2)) else { return false };
    let (mut error, mut range) = (Sizes::default(), Sizes::default());
    for (coarse_row, fine_row) in coarse.rows().zip(fine.rows()) {
        error = error.max(distance::between(mechanism, coarse_row, fine_row).times(2.0));
        range = range.max(distance::between(mechanism, fine.row(0), fine_row));
    }
    let share = FOLLOWED_SHARE.max(FOLLOWED_STEPS / experiment.clock().steps() as f64);
    let narrow =
        |quantity| MARGIN * error[quantity] <= share * range[quantity] + f64::EPSILON.sqrt();
    narrow(Quantity::Angle) && narrow(Quantity::Length)
}
