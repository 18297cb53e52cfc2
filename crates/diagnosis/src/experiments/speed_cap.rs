//! A capped speed comes out the same however fast it went in.

use backend::{Cause, EngineError, Probe, Simulation};
use model::{Conditions, Input, State};
use results::Finding;

use crate::design::top_speeds;
use crate::kinematics::{set_velocity, velocities};
use crate::ladder::paths;
use crate::wording::{Quantity, Wording, number};

/// The speeds that each freedom is started at, as multiples of the highest that matters.
const STARTS: [f64; 3] = [1.05, 2.0, -2.0];

/// For each freedom, the speed at which it is capped under any of these conditions, or infinity.
///
/// Only a cap that the model check or a failed motion with these `peaks` can have met is sought.
pub(crate) fn measure(
    simulation: &mut dyn Simulation,
    wording: &Wording,
    conditions: &[Conditions],
    pose: &State,
    peaks: &[f64],
) -> Result<Vec<f64>, EngineError> {
    let mut probes = Vec::new();
    for &conditions in conditions {
        for (freedom, top) in top_speeds(wording.file, pose.layout()).enumerate() {
            probes.extend(STARTS.map(|factor| {
                let mut state = pose.clone();
                set_velocity(&mut state, freedom, factor * top.max(peaks[freedom]));
                Probe { conditions, input: Input::zero(pose.positions.len()), state, steps: 1 }
            }));
        }
    }
    let mut caps = vec![f64::INFINITY; peaks.len()];
    for (index, paths) in paths(simulation, &probes)?.chunks(STARTS.len()).enumerate() {
        let freedom = index % caps.len();
        let after = |start: usize| velocities(&paths[start][1]).nth(freedom).unwrap_or(f64::NAN);
        let (slower, faster, reversed) = (after(0), after(1), after(2));
        // Stiff damping also forgets the starting speed, and then forgets its sign too.
        let capped =
            (faster - slower).abs() < 0.02 * slower && (faster + reversed).abs() < 0.1 * slower;
        if capped && caps[freedom].is_infinite() {
            caps[freedom] = (faster - reversed) / 2.0;
        }
    }
    Ok(caps)
}

/// One finding for all the freedoms that are capped.
pub(crate) fn finding(wording: &Wording, caps: &[f64]) -> Option<Finding> {
    let capped: Vec<usize> = (0..caps.len()).filter(|&freedom| caps[freedom].is_finite()).collect();
    let (&first, rest) = capped.split_first()?;
    let (cap, unit) = (caps[first], wording.units(first).speed);
    let limit = wording.joint_of(first).and_then(|joint| wording.file.joints[joint].velocity_limit);
    let mut message = format!(
        "the engine caps the speed of {} at {} {unit}",
        wording.freedoms(&[first]),
        number(cap)
    );
    if limit.is_some_and(|limit| (cap / limit - 1.0).abs() < 1e-2) {
        message += ", the `velocity` of its `<limit>`";
    }
    let others: Vec<usize> =
        rest.iter().copied().filter(|&other| wording.joint_of(other).is_some()).collect();
    if !others.is_empty() {
        message += &format!("; it also caps {}", wording.freedoms(&others));
    }
    let quantity = Quantity { name: format!("top speed ({unit})"), declared: None, observed: cap };
    Some(wording.finding(Cause::SpeedCap, wording.place_of(first), message, Some(quantity)))
}
