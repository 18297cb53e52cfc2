//! A capped speed comes out the same however fast it went in.

use std::sync::Arc;

use analytic::multibody::{Dynamics, trajectory};
use backend::{Cause, Probe};
use model::scenario::RobotScenario;
use model::{Conditions, Feature, Input, Mechanism, State};
use results::record::Finding;

use super::Bench;
use crate::envelope::{fast_speeds, moving_outward, usable_speed};
use crate::richardson::{paths, velocities};
use crate::sample::Sample;
use crate::wording::{Wording, number, quantity};
use crate::{FailedMotion, Result};

/// The speeds that each dof is started at, as multiples of the highest that matters.
const STARTS: [f64; 3] = [1.05, 2.0, -2.0];
/// The most times at which a true motion's speeds are looked at.
const LOOKS: usize = 2000;

/// For each dof, the speed at which it is capped under any of these conditions, or infinity.
///
/// Only a cap that the model check or a failed motion with these `peaks` can have met is sought.
pub(crate) fn measure(bench: &mut Bench, under: &[Conditions], peaks: &[f64]) -> Result<Vec<f64>> {
    let Bench { exam, simulation, pose, .. } = bench;
    let mechanism = exam.mechanism;
    Sample::unaccelerated(mechanism, pose.clone()).aim(*simulation)?;
    // A fifth more, which a probe of the model check may gain.
    let tops = fast_speeds(mechanism, &[]).into_iter().zip(peaks);
    let tops: Vec<f64> = tops.map(|(fast, peak)| peak.max(1.2 * fast)).collect();
    let probe = |conditions: Conditions, state: State| Probe {
        conditions,
        input: Input::zero(pose.positions.len()),
        state,
        steps: 1,
    };
    let joint = |dof: usize| pose.coordinates().joint_of(dof).map(|slot| &mechanism.joints()[slot]);
    let mut caps = vec![f64::INFINITY; peaks.len()];
    for &conditions in under {
        // All at once first: a dof that keeps its speed then has no cap.
        let all = moving_outward(mechanism, pose, &tops, STARTS[1]);
        let after = velocities(&paths(*simulation, &[probe(conditions, all)])?[0][1]);
        let is_free = |dof: usize| after[dof].abs() > 0.75 * STARTS[1] * tops[dof];
        let follows = |dof: usize| joint(dof).is_some_and(|joint| joint.coupling.is_some());
        let is_suspect = |&dof: &usize| !is_free(dof) && !follows(dof) && caps[dof].is_infinite();
        let suspects: Vec<usize> = (0..caps.len()).filter(is_suspect).collect();
        let alone = |&dof: &usize| {
            STARTS.map(|factor| {
                let mut state = pose.clone();
                let velocity = state.generalized_velocities_mut().nth(dof);
                velocity.into_iter().for_each(|velocity| *velocity = factor * tops[dof]);
                mechanism.couple(&mut state);
                probe(conditions, state)
            })
        };
        let probes: Vec<Probe> = suspects.iter().flat_map(alone).collect();
        for (&dof, paths) in suspects.iter().zip(paths(*simulation, &probes)?.chunks(STARTS.len()))
        {
            let [slower, faster, reversed] =
                [0, 1, 2].map(|start| velocities(&paths[start][1])[dof]);
            // Stiff damping also forgets the starting speed, and then forgets its sign too.
            if (faster - slower).abs() < 0.02 * slower && (faster + reversed).abs() < 0.1 * slower {
                caps[dof] = (faster - reversed) / 2.0;
            }
            // Motion cannot tell a cap of 0 from a lock, but the file can.
            let stopped = faster.abs().max(reversed.abs()) < 1e-4 * tops[dof];
            if stopped && joint(dof).is_some_and(|joint| joint.velocity_limit == Some(0.0)) {
                caps[dof] = 0.0;
            }
        }
    }
    Ok(caps)
}

/// The findings for the caps that matter: those that the model check or a true motion reaches. An
/// engine that only blows up into its cap has failed for another reason.
pub(crate) fn findings(
    bench: &Bench,
    caps: &[f64],
    failed: &[FailedMotion],
    peaks: &[f64],
) -> Vec<Finding> {
    let (mechanism, wording) = (bench.exam.mechanism, &bench.wording);
    let is_declared = |dof: usize| {
        let limit = mechanism
            .coordinates()
            .joint_of(dof)
            .and_then(|slot| usable_speed(&mechanism.joints()[slot]));
        limit.is_some_and(|limit| caps[dof] > 0.99 * limit)
    };
    let (fast, mut true_peaks) = (fast_speeds(mechanism, &[]), None);
    let matters = |&dof: &usize| {
        let was_met = 0.98 * caps[dof] <= peaks[dof];
        !is_declared(dof) && caps[dof] < 1.2 * fast[dof]
            || was_met
                && true_peaks.get_or_insert_with(|| true_peaks_of(mechanism, failed))[dof]
                    > caps[dof]
    };
    let (declared, own): (Vec<usize>, Vec<usize>) =
        (0..caps.len()).filter(matters).partition(|&dof| is_declared(dof));
    let obeyed = finding(wording, caps, &declared).map(|mut finding| {
        finding.message += ": the motion asks for more than your file allows";
        finding.fix =
            "The engine follows your file. Keep the scenario under that speed, since the \
                       reference does not enforce it."
                .into();
        finding
    });
    finding(wording, caps, &own).into_iter().chain(obeyed).collect()
}

/// Each dof's highest speed in the motions as they should go. Infinite where that is not known.
fn true_peaks_of(mechanism: &Mechanism, failed: &[FailedMotion]) -> Vec<f64> {
    let coordinates = mechanism.coordinates();
    let unknown = vec![f64::INFINITY; coordinates.dofs()];
    if mechanism.has(Feature::Servos) {
        // A failed motion comes without its targets. One whose step is stiff may have blown up.
        let is_stiff = |motion: &FailedMotion| {
            let rate = Dynamics::of(mechanism).stiffest_rate(motion.initial).unwrap_or(0.0);
            rate * motion.clock.timestep() > 2.0
        };
        return if failed.iter().any(is_stiff) { vec![0.0; unknown.len()] } else { unknown };
    }
    let (robot, mut peaks) = (Arc::new(mechanism.clone().into()), vec![0.0; coordinates.dofs()]);
    for &FailedMotion { gravity, initial, inputs, clock, .. } in failed {
        let setting =
            RobotScenario::new(Arc::clone(&robot), gravity, initial.clone(), inputs.clone());
        let steps = (0..=clock.steps()).step_by(1 + clock.steps() / LOOKS);
        let times: Vec<f64> = steps.map(|step| clock.time(step)).collect();
        let Ok(truth) = trajectory(&setting, &times) else { return unknown };
        for (dof, peak) in peaks.iter_mut().enumerate() {
            let speeds = truth.states.rows().map(|row| row[coordinates.velocity_column(dof)].abs());
            *peak = speeds.fold(*peak, f64::max);
        }
    }
    peaks
}

/// One finding for some dofs that are capped.
fn finding(wording: &Wording, caps: &[f64], capped: &[usize]) -> Option<Finding> {
    let (&first, rest) = capped.split_first()?;
    let (cap, unit) = (caps[first], wording.units(first).speed);
    let limit =
        wording.joint_of(first).and_then(|joint| wording.file.joints()[joint].velocity_limit);
    let name = wording.dofs(&[first]);
    let mut message = format!("the engine caps the speed of {name} at {} {unit}", number(cap));
    if limit.is_some_and(|limit| (cap - limit).abs() <= 1e-2 * limit) {
        message += ", its speed limit in your file";
    }
    let others: Vec<usize> =
        rest.iter().copied().filter(|&other| wording.joint_of(other).is_some()).collect();
    if !others.is_empty() {
        message += &format!("; it also caps {}", wording.dofs(&others));
    }
    let quantity = quantity(format!("top speed ({unit})"), None, cap);
    Some(wording.finding(Cause::SpeedCap, wording.place_of(first), message, quantity))
}
