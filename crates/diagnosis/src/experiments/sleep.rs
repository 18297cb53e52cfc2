//! A sleeping robot stops dead where nothing in the model could stop it.

use backend::Cause;
use model::{Clock, Feature, Input, Schedule, State};
use nalgebra::Vector3;
use results::record::Finding;

use super::Bench;
use super::replay::{Freeze, replay};
use crate::candidate::{CandidateDynamics, CandidateModel};
use crate::excitation::top_speeds;
use crate::gearing::Gearing;
use crate::sample::Sample;
use crate::tolerance::largest;
use crate::wording::{Wording, number, quantity};
use crate::{FailedMotion, Result};

/// Longer than engines wait before they put a body to sleep, in s.
const PATIENCE: f64 = 3.0;
/// The speed of the slow motions, as a share of a sample's top speed.
const SLOW: f64 = 0.002;

/// Looks for sleep where the failed motions froze, and then in slow motions of its own.
///
/// `model` is the best account of the engine so far, which tells sleep from an honest stop.
pub(crate) fn finding(
    bench: &mut Bench,
    model: &CandidateModel,
    freezes: &[&Freeze],
    delay: usize,
) -> Result<Option<Finding>> {
    let Bench { exam, simulation, wording, pose } = bench;
    let gravity = Vector3::zeros();
    let mut weightless = CandidateDynamics::new(CandidateModel { gravity, ..model.clone() });
    // The targets of a failed motion are not known here.
    let has_servos = exam.mechanism.has(Feature::Servos);
    let held = Sample::unaccelerated(exam.mechanism, pose.clone());
    // Friction can stop a joint before a late effort reaches it.
    let after_the_delay = |freeze: &Freeze| {
        delay == 0 || freeze.time > (delay as f64 + 1.5) * freeze.conditions.timestep
    };
    let in_failed_motion =
        freezes.iter().filter(|freeze| after_the_delay(freeze) && !has_servos).find_map(|freeze| {
            let (asked, whole) = (freeze.conditions.gravity, exam.conditions.gravity);
            let share = if asked == whole { 1.0 } else { asked.norm() / whole.norm() };
            let model = CandidateModel { gravity: share * model.gravity, ..model.clone() };
            judge(wording, &model, &held, freeze, "the failed motion")
        });
    if in_failed_motion.is_some() {
        return Ok(in_failed_motion);
    }
    let timestep = exam.conditions.timestep.max(0.004);
    let clock = Clock::new(timestep, (PATIENCE / timestep) as usize + 30);
    held.aim(*simulation)?;
    for (initial, input) in slow_motions(&mut weightless, pose) {
        let inputs = &Schedule::constant(input);
        let motion = FailedMotion { gravity, initial: &initial, inputs, clock, recorded: None };
        let freeze = replay(*simulation, &motion)?.freeze.filter(after_the_delay);
        let finding = freeze
            .and_then(|freeze| judge(wording, &weightless.model, &held, &freeze, "a slow motion"));
        if finding.is_some() {
            return Ok(finding);
        }
    }
    Ok(None)
}

/// Coasting, since in some engines any effort keeps a robot awake; and driven at a steady speed,
/// since friction or damping may soon end the coasting.
fn slow_motions(weightless: &mut CandidateDynamics, pose: &State) -> Vec<(State, Input)> {
    let mut state = pose.clone();
    for (velocity, top) in
        state.generalized_velocities_mut().zip(top_speeds(&weightless.mechanism, &[]))
    {
        *velocity = SLOW * top;
    }
    weightless.mechanism.couple(&mut state);
    let coasting = Sample::unaccelerated(&weightless.mechanism, state);
    let mut motions = vec![(coasting.state.clone(), coasting.input.clone())];
    if weightless.mechanism.joints().iter().any(|joint| joint.friction > 0.0 || joint.damping > 0.0)
    {
        motions.push((coasting.state.clone(), weightless.input_for(&coasting)));
    }
    motions
}

/// A finding if the stop took a force that the model does not have.
fn judge(
    wording: &Wording,
    model: &CandidateModel,
    held: &Sample,
    freeze: &Freeze,
    during: &str,
) -> Option<Finding> {
    let Freeze { time, conditions, before, frozen, input } = freeze;
    // An engine may leave the last velocities in place while it holds the positions.
    let moving =
        if frozen.generalized_velocities().any(|speed| speed != 0.0) { frozen } else { before };
    let stopping =
        moving.generalized_velocities().map(|speed| -speed / conditions.timestep).collect();

    let sample = Sample {
        state: moving.clone(),
        input: input.clone(),
        accelerations: stopping,
        ..held.clone()
    };
    let mut candidate = CandidateDynamics::new(model.clone());
    let (mut needed, masses) =
        (candidate.imbalance(&sample), candidate.dynamics.mass_matrix(moving).diagonal());
    let speeds: Vec<f64> = moving.generalized_velocities().collect();
    // Slower than this, a step is lost in rounding the position.
    let resolved =
        1e3 * wording.description.precision.epsilon() * largest(moving.positions.iter().copied());
    let stalled =
        moving == frozen && largest(speeds.iter().copied()) * conditions.timestep < resolved;
    let (mut friction, mut damping) = (vec![0.0; speeds.len()], vec![0.0; speeds.len()]);
    for (joint, dof) in candidate.mechanism.joints().iter().zip(moving.coordinates().joint_dofs()) {
        (friction[dof], damping[dof]) = (joint.friction, (joint.damping + joint.kd) * speeds[dof]);
    }
    let gearing = Gearing::of(&candidate.mechanism);
    gearing.fold(&mut needed);
    gearing.fold(&mut damping);
    gearing.fold_sizes(&mut friction);
    let unforced = |&dof: &usize| {
        // Damping alone never brings a joint to rest, but it can help friction to.
        let available =
            if friction[dof] > 0.0 { 1.001 * friction[dof] + damping[dof].abs() } else { 0.0 };
        let stop = (masses[dof] * sample.accelerations[dof]).abs();
        speeds[dof].abs() > 1e-9 && (needed[dof] - damping[dof]).abs() > available + 0.25 * stop
    };
    let fastest = (0..speeds.len())
        .filter(unforced)
        .max_by(|&a, &b| speeds[a].abs().total_cmp(&speeds[b].abs()));
    let dof = fastest.filter(|_| !stalled)?;
    let (speed, unit) = (speeds[dof].abs(), wording.units(dof).speed);
    let message = format!(
        "the engine puts the robot to sleep: {} s into {during} it froze, with {} still moving at {} {unit}",
        number(*time),
        wording.dofs(&[dof]),
        number(speed),
    );
    let quantity = quantity(format!("speed when frozen ({unit})"), None, speed);
    Some(wording.finding(Cause::Sleep, wording.place_of(dof), message, quantity))
}
