//! Position modes whose gains are no torques, and which no kp therefore fits.

use backend::{Cause, Probe, Simulation};
use model::{Conditions, Mechanism, State, Targets};
use nalgebra::Vector3;
use results::record::Finding;

use super::Bench;
use super::corrected::Correction;
use crate::Result;
use crate::candidate::{CandidateDynamics, CandidateModel};
use crate::excitation::mobility;
use crate::richardson::paths;
use crate::sample::Sample;
use crate::wording::{number, quantity};

/// The most servos that are tried.
const MOST: usize = 3;
/// A servo is asked for about this acceleration, in rad/s² or m/s², or for half of its clamp.
const ACCELERATION: f64 = 10.0;

/// Servos whose gains are in other units.
pub(crate) struct PositionMode {
    pub finding: Finding,
    /// Whether they exert nothing while they are on target. One that sets the velocity always acts.
    pub can_be_idled: bool,
    mechanism: Mechanism,
}

impl Correction for PositionMode {
    /// Aims each servo at where its joint starts, and gives the declared drive as an effort.
    fn paths(
        &self,
        engine: &mut dyn Simulation,
        probes: &[Probe],
        targets: Option<&Targets>,
    ) -> Result<Vec<Vec<State>>> {
        let Some(targets) = targets else { return paths(engine, probes) };
        let mut all = Vec::new();
        for probe in probes {
            let (state, mut driven) = (&probe.state, probe.clone());
            for (slot, joint) in
                self.mechanism.joints().iter().enumerate().filter(|it| it.1.has_servo())
            {
                driven.input.efforts[slot] =
                    joint.clamped(self.mechanism.demand(slot, state, &probe.input, targets));
            }
            engine.aim(&Targets::new(state.positions.clone(), state.velocities.clone()))?;
            all.extend(paths(engine, &[driven])?);
        }
        engine.aim(targets)?;
        Ok(all)
    }
}

/// `timestep` is short beside the model's own servos.
pub(crate) fn find(
    bench: &mut Bench,
    model: &CandidateModel,
    timestep: f64,
) -> Result<Option<PositionMode>> {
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
        let (kp, inertia) = (joint.kp, mobility[dof].recip());
        // Breaking away, so that friction hides nothing.
        let mut input = candidate.input_for(&Sample::unaccelerated(mechanism, state.clone()));
        input.efforts[slot] += 1.5 * joint.friction;
        // The acceleration in one step, for each unit of an error of position.
        let mut response = |error: f64, timestep: f64| -> Result<f64> {
            let conditions = Conditions { gravity, timestep };
            let probe =
                [Probe { conditions, state: state.clone(), input: input.clone(), steps: 1 }];
            let mut speeds = [0.0, error];
            for speed in &mut speeds {
                let mut targets = Targets::holding(&state.positions);
                targets.positions[slot] = *speed;
                simulation.aim(&targets)?;
                *speed = paths(*simulation, &probe)?[0][1].velocities[slot];
            }
            Ok((speeds[1] - speeds[0]) / (timestep * error))
        };
        let effort = 0.5 * joint.clamped(2.0 * ACCELERATION * inertia);
        // So small that a mode which closes it in one step stays far under its largest effort.
        let tiny = 0.01 * effort / inertia * timestep * timestep / kp.max(1.0);
        let (whole, half) = (response(tiny, timestep)?, response(tiny, timestep / 2.0)?);
        let (name, unit) = (wording.dofs(&[dof]), wording.units(dof).stiffness);
        let near = |value: f64, expected: f64, share: f64| (value / expected - 1.0).abs() < share;
        let sets_velocity = whole * inertia > 100.0 * kp && near(half, 4.0 * whole, 0.2);
        let (how, stiffness) = if sets_velocity {
            let (share, run) = (whole * timestep * timestep, exam.conditions.timestep);
            (
                format!(
                    "moves the joint by {} times its error in every step, however short, which at {run} s",
                    number(share)
                ),
                inertia * share / (run * run),
            )
        } else if !near(inertia, 1.0, 0.1)
            && near(response(effort / (kp * inertia.max(1.0)), timestep)?, kp, 0.005)
        {
            ("is an acceleration, multiplied by the inertia that the joint moves, which at one pose".into(), inertia * kp)
        } else {
            continue;
        };
        let message = format!(
            "the gain of the servo of {name} is not in {unit}: a kp of {} {how} is as stiff as {} {unit}",
            number(kp),
            number(stiffness)
        );
        let quantity = quantity(format!("kp ({unit})"), kp, stiffness);
        let finding = wording.finding(Cause::Servo, wording.place_of(dof), message, quantity);
        return Ok(Some(PositionMode {
            finding,
            can_be_idled: !sets_velocity,
            mechanism: mechanism.clone(),
        }));
    }
    Ok(None)
}
