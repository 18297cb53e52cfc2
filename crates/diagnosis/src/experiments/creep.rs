//! Friction that is only a steep damping lets a joint creep under an effort that it should hold.

use backend::{Cause, Probe};
use model::Conditions;
use nalgebra::Vector3;
use results::record::Finding;

use super::{Bench, stable_step};
use crate::Result;
use crate::candidate::{CandidateDynamics, CandidateModel};
use crate::richardson::paths;
use crate::sample::Sample;
use crate::wording::{number, quantity};

const STEPS: usize = 60;
/// Slower creep is a solver's tolerance: under a millimetre or a milliradian in a quarter hour.
const SLOWEST: f64 = 1e-6;

/// Loads every joint that has friction in `model` with half of it.
pub(crate) fn finding(bench: &mut Bench, model: &CandidateModel) -> Result<Option<Finding>> {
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
        return Ok(None);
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
        return Ok(None);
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
    let creeping = (0..efforts.len()).filter(|&slot| efforts[slot] != 0.0 && speed(slot) > SLOWEST);
    let first_joint = pose.coordinates().joint_dofs().start;
    let dofs: Vec<usize> = creeping.map(|slot| first_joint + slot).collect();
    let Some((&first, rest)) = dofs.split_first() else { return Ok(None) };
    let (speed, unit) = (speed(first - first_joint), wording.units(first).speed);
    let mut message = format!(
        "{} creeps at {} {unit} under half the effort that its friction should hold",
        wording.dofs(&[first]),
        number(speed),
    );
    if !rest.is_empty() {
        message += &format!("; likewise {}", wording.dofs(rest));
    }
    let quantity = quantity(format!("speed under half of breakaway ({unit})"), 0.0, speed);
    Ok(Some(wording.finding(Cause::Friction, wording.place_of(first), message, quantity)))
}
