//! A capped speed comes out the same however fast it went in.

use backend::{Cause, Probe};
use model::{Conditions, Input};
use results::record::Finding;

use super::Bench;
use crate::Result;
use crate::excitation::top_speeds;
use crate::richardson::paths;
use crate::sample::Sample;
use crate::wording::{Wording, number, quantity};

/// The speeds that each dof is started at, as multiples of the highest that matters.
const STARTS: [f64; 3] = [1.05, 2.0, -2.0];

/// For each dof, the speed at which it is capped under any of these conditions, or infinity.
///
/// Only a cap that the model check or a failed motion with these `peaks` can have met is sought.
pub(crate) fn measure(bench: &mut Bench, under: &[Conditions], peaks: &[f64]) -> Result<Vec<f64>> {
    let Bench { exam, simulation, pose, .. } = bench;
    Sample::unaccelerated(exam.mechanism, pose.clone()).aim(*simulation)?;
    let mut probes = Vec::new();
    for &conditions in under {
        for (dof, top) in top_speeds(exam.mechanism).enumerate() {
            probes.extend(STARTS.map(|factor| {
                let mut state = pose.clone();
                let velocity = state.generalized_velocities_mut().nth(dof);
                velocity.into_iter().for_each(|velocity| *velocity = factor * top.max(peaks[dof]));
                exam.mechanism.couple(&mut state);
                Probe { conditions, input: Input::zero(pose.positions.len()), state, steps: 1 }
            }));
        }
    }
    let mut caps = vec![f64::INFINITY; peaks.len()];
    for (index, paths) in paths(*simulation, &probes)?.chunks(STARTS.len()).enumerate() {
        let dof = index % caps.len();
        let after =
            |start: usize| paths[start][1].generalized_velocities().nth(dof).unwrap_or(f64::NAN);
        let (slower, faster, reversed) = (after(0), after(1), after(2));
        // Stiff damping also forgets the starting speed, and then forgets its sign too.
        let capped =
            (faster - slower).abs() < 0.02 * slower && (faster + reversed).abs() < 0.1 * slower;
        let follows = pose
            .coordinates()
            .joint_of(dof)
            .is_some_and(|slot| exam.mechanism.joints()[slot].coupling.is_some());
        if capped && !follows && caps[dof].is_infinite() {
            caps[dof] = (faster - reversed) / 2.0;
        }
    }
    Ok(caps)
}

/// One finding for all the dofs that are capped.
pub(crate) fn finding(wording: &Wording, caps: &[f64]) -> Option<Finding> {
    let capped: Vec<usize> = (0..caps.len()).filter(|&dof| caps[dof].is_finite()).collect();
    let (&first, rest) = capped.split_first()?;
    let (cap, unit) = (caps[first], wording.units(first).speed);
    let limit =
        wording.joint_of(first).and_then(|joint| wording.file.joints()[joint].velocity_limit);
    let name = wording.dofs(&[first]);
    let mut message = format!("the engine caps the speed of {name} at {} {unit}", number(cap));
    if limit.is_some_and(|limit| (cap / limit - 1.0).abs() < 1e-2) {
        message += ", the `velocity` of its `<limit>`";
    }
    let others: Vec<usize> =
        rest.iter().copied().filter(|&other| wording.joint_of(other).is_some()).collect();
    if !others.is_empty() {
        message += &format!("; it also caps {}", wording.dofs(&others));
    }
    let quantity = quantity(format!("top speed ({unit})"), None, cap);
    Some(wording.finding(Cause::SpeedCap, wording.place_of(first), message, quantity))
}
