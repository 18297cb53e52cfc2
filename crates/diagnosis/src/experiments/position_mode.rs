//! A position mode whose gain is no torque closes a share of its error in every step, however
//! short the step is. No kp fits that.

use backend::{Cause, Probe};
use model::{Conditions, Targets};
use nalgebra::Vector3;
use results::record::Finding;

use super::Bench;
use crate::Result;
use crate::candidate::{CandidateDynamics, CandidateModel};
use crate::excitation::mobility;
use crate::richardson::paths;
use crate::sample::Sample;
use crate::wording::{number, quantity};

/// The most servos that are tried.
const MOST: usize = 3;

/// `timestep` is short beside the model's own servos.
pub(crate) fn finding(
    bench: &mut Bench,
    model: &CandidateModel,
    timestep: f64,
) -> Result<Option<Finding>> {
    let Bench { exam, simulation, wording, pose } = bench;
    let (mechanism, gravity) = (exam.mechanism, Vector3::zeros());
    let servos = mechanism
        .joints()
        .iter()
        .enumerate()
        .filter(|(_, joint)| joint.kp > 0.0 && joint.coupling.is_none());
    for (slot, joint) in servos.take(MOST) {
        let mut candidate = CandidateDynamics::new(CandidateModel { gravity, ..model.clone() });
        let (mut state, dof) = (pose.clone(), pose.coordinates().joint_dofs().start + slot);
        // At zero, no error is lost in rounding.
        state.positions[slot] = 0.0;
        mechanism.couple(&mut state);
        let Some(mobility) = mobility(candidate.dynamics.mass_matrix(&state)) else { continue };
        let input = candidate.input_for(&Sample::unaccelerated(mechanism, state.clone()));
        // So small that even such a mode stays far under its largest effort.
        let gentle = 0.01 * joint.clamped(10.0 / mobility[dof]) * mobility[dof];
        let error = gentle * timestep * timestep / joint.kp.max(1.0);
        let probes = [timestep, timestep / 2.0].map(|timestep| Probe {
            conditions: Conditions { gravity, timestep },
            state: state.clone(),
            input: input.clone(),
            steps: 1,
        });
        let mut speeds = |error: f64| {
            let mut targets = Targets::holding(&state.positions);
            targets.positions[slot] = error;
            simulation.aim(&targets)?;
            paths(*simulation, &probes)
                .map(|paths| [0, 1].map(|probe| paths[probe][1].velocities[slot]))
        };
        let (held, sent) = (speeds(0.0)?, speeds(error)?);
        let [share, share_of_half] =
            [0, 1].map(|it| (sent[it] - held[it]) * probes[it].conditions.timestep / error);
        let stiffness = |timestep: f64| share / (timestep * timestep * mobility[dof]);
        if stiffness(timestep) > 100.0 * joint.kp && (share_of_half / share - 1.0).abs() < 0.2 {
            let (unit, run) = (wording.units(dof).stiffness, exam.conditions.timestep);
            let message = format!(
                "the gain of the servo of {} is not in {unit}: a kp of {} moves the joint by {} times its error in every step, however short, which at {run} s is as stiff as {} {unit}",
                wording.dofs(&[dof]),
                number(joint.kp),
                number(share),
                number(stiffness(run)),
            );
            let quantity = quantity(format!("kp ({unit})"), joint.kp, stiffness(run));
            return Ok(Some(wording.finding(
                Cause::Servo,
                wording.place_of(dof),
                message,
                quantity,
            )));
        }
    }
    Ok(None)
}
