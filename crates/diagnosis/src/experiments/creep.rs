//! Friction that is only a steep damping lets a joint creep under an effort that it should hold.

use backend::{Cause, Probe};
use model::Conditions;
use nalgebra::Vector3;
use results::record::Finding;

use super::{Bench, likewise, stable_step};
use crate::Result;
use crate::candidate::{CandidateDynamics, CandidateModel};
use crate::richardson::paths;
use crate::sample::Sample;
use crate::tolerance::STATE_ROUNDINGS;
use crate::wording::{Wording, number, quantity};

const STEPS: usize = 60;
/// Slower creep is too small to measure on a real robot: under a millimetre or a milliradian in a
/// quarter of an hour.
const SLOWEST: f64 = 1e-6;

/// The finding for creep that could be measured on a real robot.
pub(crate) fn finding(bench: &mut Bench, model: &CandidateModel) -> Result<Option<Finding>> {
    let mut creeping = measure(bench, model)?;
    creeping.retain(|&(_, speed)| speed > SLOWEST);
    let wording = &bench.wording;
    Ok(described(wording, &creeping).map(|message| {
        let (dof, speed) = creeping[0];
        let name = format!("speed under half of breakaway ({})", wording.units(dof).speed);
        wording.finding(Cause::Friction, wording.place_of(dof), message, quantity(name, 0.0, speed))
    }))
}

/// The note for creep that could not.
pub(crate) fn note(bench: &mut Bench, model: &CandidateModel) -> Result<Option<String>> {
    let creeping = measure(bench, model)?;
    let is_small = creeping.iter().all(|&(_, speed)| speed <= SLOWEST);
    let said = described(&bench.wording, &creeping).filter(|_| is_small);
    Ok(said.map(|said| said + ": that is too slow to measure on a real robot"))
}

fn described(wording: &Wording, creeping: &[(usize, f64)]) -> Option<String> {
    let (&(dof, speed), others) = creeping.split_first()?;
    Some(format!(
        "{} creeps at {} {} under half the effort that its friction should hold{}",
        wording.dofs(&[dof]),
        number(speed),
        wording.units(dof).speed,
        likewise(wording, &others.iter().map(|it| it.0).collect::<Vec<_>>()),
    ))
}

/// Loads every joint that has friction in `model` with half of it. Gives each dof that then moves
/// by more than round-off, with its speed.
fn measure(bench: &mut Bench, model: &CandidateModel) -> Result<Vec<(usize, f64)>> {
    let Bench { exam, simulation, wording, pose } = bench;
    // An engine that has a gravity of its own may keep it, and must then be held against it.
    let [gravity, felt] = match exam.conditions.gravity {
        asked if asked == model.gravity => [Vector3::zeros(); 2],
        asked => [asked, model.gravity],
    };
    let mut candidate = CandidateDynamics::new(CandidateModel { gravity: felt, ..model.clone() });
    let half = |&joint: &usize| {
        let friction = model.parts.joints()[joint].friction;
        let real = friction > 1e-3 * wording.file.joints()[joint].friction
            && model.drives[joint].gain.abs() > 0.1;
        if real { 0.5 * friction } else { 0.0 }
    };
    let efforts: Vec<f64> = candidate.moving.iter().map(half).collect();
    if efforts.iter().all(|&effort| effort == 0.0) {
        return Ok(Vec::new());
    }
    let timestep = stable_step(&mut candidate, pose, exam.conditions.timestep);
    let held = Sample::unaccelerated(exam.mechanism, pose.clone());
    let mut input = candidate.input_for(&held);
    for ((effort, load), &joint) in input.efforts.iter_mut().zip(&efforts).zip(&candidate.moving) {
        let drive = &model.drives[joint];
        if drive.gain.abs() > 0.1 {
            *effort = (*effort + load) / drive.gain;
        }
    }
    if candidate
        .mechanism
        .joints()
        .iter()
        .zip(&input.efforts)
        .any(|(joint, &effort)| joint.clamped(effort) != effort)
    {
        return Ok(Vec::new());
    }
    held.aim(*simulation)?;
    let conditions = Conditions { gravity, timestep };
    let probe = Probe { conditions, state: pose.clone(), input, steps: STEPS };
    let path = paths(*simulation, &[probe])?.remove(0);
    // The mean over the second half, since such friction may chatter.
    let speed = |slot: usize| {
        path[STEPS / 2 + 1..].iter().map(|state| state.velocities[slot]).sum::<f64>()
            / (STEPS / 2) as f64
    };
    // Slower than this, a joint's travel is lost in rounding its position.
    let rounding = STATE_ROUNDINGS * exam.description.precision.epsilon() / timestep;
    let speeds =
        pose.coordinates().joint_dofs().enumerate().filter(|&(slot, _)| efforts[slot] != 0.0);
    let speeds = speeds.map(|(slot, dof)| (dof, speed(slot)));
    Ok(speeds.filter(|&(_, speed)| speed > rounding.min(SLOWEST)).collect())
}
