//! Friction that is only a steep damping lets a joint creep under an effort that it should hold.

use backend::{Cause, EngineError, Probe, Simulation};
use model::{Conditions, State};
use nalgebra::Vector3;
use results::Finding;

use crate::Subject;
use crate::design::{Sample, input_for};
use crate::kinematics::base_freedoms;
use crate::ladder::{Ladder, paths};
use crate::plant::{Mechanism, Plant};
use crate::wording::{Quantity, Wording, number};

const STEPS: usize = 60;
/// Slower creep is a solver's tolerance: under a millimetre or a milliradian in a quarter hour.
const SLOWEST: f64 = 1e-6;

/// Loads every joint that has friction in `plant` with half of it.
pub(crate) fn finding(
    subject: &Subject,
    simulation: &mut dyn Simulation,
    wording: &Wording,
    plant: &Plant,
    pose: &State,
) -> Result<Option<Finding>, EngineError> {
    // An engine that has a gravity of its own may keep it, and must then be held against it.
    let [gravity, felt] = match subject.conditions.gravity {
        asked if asked == plant.gravity => [Vector3::zeros(); 2],
        asked => [asked, plant.gravity],
    };
    let mut mechanism = Mechanism::new(Plant { gravity: felt, ..plant.clone() });
    let half = |&joint: &usize| {
        let friction = plant.robot.joints[joint].friction;
        let real = friction > 1e-3 * wording.file.joints[joint].friction
            && plant.drives[joint].gain.abs() > 0.1;
        if real { 0.5 * friction } else { 0.0 }
    };
    let efforts: Vec<f64> = mechanism.moving.iter().map(half).collect();
    if efforts.iter().all(|&effort| effort == 0.0) {
        return Ok(None);
    }
    // Explicit damping must stay stable, or its growth would pass for creep.
    let stable = 0.5 / mechanism.dynamics.fastest_damping_rate(pose).unwrap_or(0.0);
    let timestep = subject.conditions.timestep;
    let timestep = if timestep < stable { timestep } else { Ladder::up_to(stable).longest() };
    let mut input = input_for(&mut mechanism, &Sample::unaccelerated(pose.clone(), 0.0));
    for ((effort, load), &joint) in input.efforts.iter_mut().zip(&efforts).zip(&mechanism.moving) {
        let drive = &plant.drives[joint];
        if drive.gain.abs() > 0.1 {
            *effort = (*effort + load) / drive.gain;
        }
    }
    let probe = Probe {
        conditions: Conditions { gravity, timestep },
        state: pose.clone(),
        input,
        steps: STEPS,
    };
    let path = paths(simulation, &[probe])?.remove(0);
    // The mean over the second half, since such friction may chatter.
    let speed = |slot: usize| {
        path[STEPS / 2 + 1..].iter().map(|state| state.velocities[slot]).sum::<f64>()
            / (STEPS / 2) as f64
    };
    let creeping = (0..efforts.len()).filter(|&slot| efforts[slot] != 0.0 && speed(slot) > SLOWEST);
    let freedoms: Vec<usize> = creeping.map(|slot| base_freedoms(pose) + slot).collect();
    let Some((&first, rest)) = freedoms.split_first() else { return Ok(None) };
    let (speed, unit) = (speed(first - base_freedoms(pose)), wording.units(first).speed);
    let mut message = format!(
        "{} creeps at {} {unit} under half the effort that its friction should hold",
        wording.freedoms(&[first]),
        number(speed),
    );
    if !rest.is_empty() {
        message += &format!("; likewise {}", wording.freedoms(rest));
    }
    let quantity = Quantity {
        name: format!("speed under half of breakaway ({unit})"),
        declared: Some(0.0),
        observed: speed,
    };
    Ok(Some(wording.finding(Cause::Friction, wording.place_of(first), message, Some(quantity))))
}
