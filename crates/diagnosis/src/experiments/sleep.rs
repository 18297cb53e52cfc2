//! A sleeping robot stops dead where nothing in the model could stop it.

use backend::{Cause, EngineError, Simulation};
use model::{Clock, Input, Schedule, State};
use nalgebra::Vector3;
use results::Finding;

use super::replay::{Freeze, replay};
use crate::design::{Sample, input_for, mass_matrix, top_speeds};
use crate::kinematics::{base_freedoms, set_velocity, velocities};
use crate::plant::{Mechanism, Plant};
use crate::tolerance::largest;
use crate::wording::{Quantity, Wording, number};
use crate::{FailedMotion, Subject};

/// Longer than engines wait before they put a body to sleep, in s.
const PATIENCE: f64 = 3.0;
/// The speed of the slow motions, as a share of a sample's top speed.
const SLOW: f64 = 0.002;

/// Looks for sleep where the failed motions froze, and then in slow motions of its own.
///
/// `plant` is the best account of the engine so far, which tells sleep from an honest stop.
pub(crate) fn finding(
    subject: &Subject,
    simulation: &mut dyn Simulation,
    wording: &Wording,
    plant: &Plant,
    pose: &State,
    freezes: &[Freeze],
    delay: usize,
) -> Result<Option<Finding>, EngineError> {
    let mut weightless = Mechanism::new(Plant { gravity: Vector3::zeros(), ..plant.clone() });
    // Friction can stop a joint before a late effort reaches it.
    let after_the_delay = |freeze: &Freeze| {
        delay == 0 || freeze.time > (delay as f64 + 1.5) * freeze.conditions.timestep
    };
    let in_failed_motion =
        freezes.iter().filter(|freeze| after_the_delay(freeze)).find_map(|freeze| {
            let as_fitted = freeze.conditions.gravity == subject.conditions.gravity;
            let plant = if as_fitted { plant } else { &weightless.plant };
            judge(wording, plant, freeze, "the failed motion")
        });
    if in_failed_motion.is_some() {
        return Ok(in_failed_motion);
    }
    let timestep = subject.conditions.timestep.max(0.004);
    let clock = Clock::new(timestep, (PATIENCE / timestep) as usize + 30);
    for (initial, input) in slow_motions(&mut weightless, wording, pose) {
        let inputs = &Schedule::constant(input);
        let motion = FailedMotion {
            gravity: Vector3::zeros(),
            initial: &initial,
            inputs,
            clock,
            recorded: None,
        };
        let freeze = replay(simulation, &motion)?.freeze;
        let freeze = freeze.filter(after_the_delay);
        let finding =
            freeze.and_then(|freeze| judge(wording, &weightless.plant, &freeze, "a slow motion"));
        if finding.is_some() {
            return Ok(finding);
        }
    }
    Ok(None)
}

/// Coasting, since in some engines any effort keeps a robot awake; and driven at a steady speed,
/// since friction or damping may soon end the coasting.
fn slow_motions(
    weightless: &mut Mechanism,
    wording: &Wording,
    pose: &State,
) -> Vec<(State, Input)> {
    let mut state = pose.clone();
    for (freedom, top) in top_speeds(wording.file, pose.layout()).enumerate() {
        set_velocity(&mut state, freedom, SLOW * top);
    }
    let coasting = Sample::unaccelerated(state, 1.0);
    let mut motions = vec![(coasting.state.clone(), coasting.input.clone())];
    if weightless.tree.joints.iter().any(|joint| joint.friction > 0.0 || joint.damping > 0.0) {
        motions.push((coasting.state.clone(), input_for(weightless, &coasting)));
    }
    motions
}

/// A finding if the stop took a force that the plant does not have.
fn judge(wording: &Wording, plant: &Plant, freeze: &Freeze, during: &str) -> Option<Finding> {
    let Freeze { time, conditions, before, frozen, input } = freeze;
    // An engine may leave the last velocities in place while it holds the positions.
    let moving = if velocities(frozen).any(|speed| speed != 0.0) { frozen } else { before };
    let stopping = velocities(moving).map(|speed| -speed / conditions.timestep).collect();
    let sliding = vec![0.0; moving.positions.len()];
    let sample =
        Sample { state: moving.clone(), input: input.clone(), accelerations: stopping, sliding };
    let mut mechanism = Mechanism::new(plant.clone());
    let (needed, masses) =
        (mechanism.imbalance(&sample), mass_matrix(&mut mechanism, moving).diagonal());
    let speeds: Vec<f64> = velocities(moving).collect();
    // Slower than this, a step is lost in rounding the position.
    let resolved =
        1e3 * wording.description.precision.epsilon() * largest(moving.positions.iter().copied());
    let stalled =
        moving == frozen && largest(speeds.iter().copied()) * conditions.timestep < resolved;
    let unforced = |&freedom: &usize| {
        let joint =
            freedom.checked_sub(base_freedoms(moving)).map(|slot| &mechanism.tree.joints[slot]);
        let (friction, damping) =
            joint.map_or((0.0, 0.0), |joint| (joint.friction, joint.damping * speeds[freedom]));
        // Damping alone never brings a joint to rest, but it can help friction to.
        let available = if friction > 0.0 { 1.001 * friction + damping.abs() } else { 0.0 };
        let stop = (masses[freedom] * sample.accelerations[freedom]).abs();
        speeds[freedom].abs() > 1e-9 && (needed[freedom] - damping).abs() > available + 0.25 * stop
    };
    let fastest = (0..speeds.len())
        .filter(unforced)
        .max_by(|&a, &b| speeds[a].abs().total_cmp(&speeds[b].abs()));
    let freedom = fastest.filter(|_| !stalled)?;
    let (speed, unit) = (speeds[freedom].abs(), wording.units(freedom).speed);
    let message = format!(
        "the engine puts the robot to sleep: {} s into {during} it froze, with {} still moving at {} {unit}",
        number(*time),
        wording.freedoms(&[freedom]),
        number(speed),
    );
    let quantity =
        Quantity { name: format!("speed when frozen ({unit})"), declared: None, observed: speed };
    Some(wording.finding(Cause::Sleep, wording.place_of(freedom), message, Some(quantity)))
}
