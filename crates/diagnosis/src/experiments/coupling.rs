//! How an engine holds each mimic joint: exactly, at another ratio, softly or not at all.
//!
//! A push on the leader shows the ratio, and a push on the follower how far it gives way. Each is
//! the difference between two single steps, in which all other forces cancel.

use backend::{Cause, Probe};
use model::mechanism::Coupling;
use model::{Conditions, Feature, State};
use nalgebra::Vector3;
use results::record::Finding;

use super::{Bench, stable_step};
use crate::Result;
use crate::candidate::{CandidateDynamics, CandidateModel};
use crate::excitation::{Exciter, UNSATURATED};
use crate::richardson::paths;
use crate::sample::Sample;
use crate::wording::{number, pair, quantity};

/// What a push would add to its joint's acceleration, in rad/s² or m/s².
const PUSH: f64 = 2.0;
/// A follower that gives way by less than this share of what a free one would is held.
const HELD: f64 = 0.01;
/// A follower is started this far from its place, in rad or m, and given these steps to get there.
const DISPLACEMENT: f64 = 0.01;
const SETTLING_STEPS: usize = 400;

/// What the pushes showed of one follower.
struct Grip {
    multiplier: f64,
    /// How far it gives way, as a share of what a free joint would.
    give: f64,
    /// What round-off can add to either.
    noise: f64,
}

/// The findings for every mimic joint, in force or only declared. `model` gets the couplings that
/// the engine has. `timestep` is short beside the motion, and efforts come `delay` steps late.
pub(crate) fn findings(
    bench: &mut Bench,
    model: &mut CandidateModel,
    timestep: f64,
    delay: usize,
) -> Result<Vec<Finding>> {
    let mut file = bench.wording.file.clone();
    // A mimic that cannot be enforced is none.
    file.enforce(Feature::Mimic).ok();
    let mut coupled = CandidateModel { gravity: Vector3::zeros(), ..model.clone() };
    for (joint, declared) in coupled.parts.joints_mut().iter_mut().zip(file.joints()) {
        joint.coupling = joint.coupling.or(declared.coupling);
    }
    let mut candidate = CandidateDynamics::new(coupled);
    let followers: Vec<_> = candidate.mechanism.followers().collect();
    let mut exciter = Exciter::new(bench.exam.seed, 0).with_leaders_at_zero();
    let samples = (!followers.is_empty()).then(|| exciter.samples(&mut candidate, 1)).flatten();
    let Some([_, moving]) = samples.as_deref() else { return Ok(Vec::new()) };

    let mut findings = Vec::new();
    for (slot, declared) in followers {
        let Some(grip) =
            push(bench, &mut candidate, moving, [declared.leader, slot], timestep, delay)?
        else {
            continue;
        };
        let in_force = bench.exam.mechanism.joints()[slot].coupling.is_some();
        let held = grip.give.abs() < HELD + grip.noise;
        if !in_force && !held {
            continue;
        }
        let doubt = (grip.noise + 30.0 * grip.give.abs()) * declared.multiplier.abs().max(1.0);
        let geared_otherwise = held && (grip.multiplier - declared.multiplier).abs() > doubt;
        let multiplier = if geared_otherwise { grip.multiplier } else { declared.multiplier };
        let found = Coupling::new(declared.leader, multiplier, declared.offset);
        let [gap, displaced_gap] = settle(bench, &mut candidate, &moving.state, slot, found)?;
        let ignored = !held && (displaced_gap - gap).abs() > 0.5 * DISPLACEMENT;
        let shifted = held
            && gap.abs() > 1e-3 * DISPLACEMENT + grip.noise
            && (displaced_gap - gap).abs() < 0.1 * gap.abs();
        let offset = declared.offset + if shifted { gap } else { 0.0 };

        let joint = candidate.moving[slot];
        model.parts.joints_mut()[joint].coupling = (!ignored)
            .then(|| Coupling::new(candidate.moving[declared.leader], multiplier, offset));
        let (wording, first_joint) =
            (&bench.wording, moving.state.coordinates().joint_dofs().start);
        let [name, leader] =
            [slot, declared.leader].map(|slot| wording.dofs(&[first_joint + slot]));
        let (message, quantity) = if !in_force {
            (
                format!(
                    "{name} follows {leader}, as your file declares and this comparison leaves out"
                ),
                None,
            )
        } else if ignored {
            (format!("{name} moves freely, though it mimics {leader}"), None)
        } else if geared_otherwise {
            let (was, is) = pair(declared.multiplier, multiplier);
            (
                format!("{name} follows {leader} with a multiplier of {is}, not {was}"),
                quantity("multiplier", declared.multiplier, multiplier),
            )
        } else if shifted {
            let ((was, is), unit) =
                (pair(declared.offset, offset), wording.units(first_joint + slot).position);
            (
                format!("{name} follows {leader} with an offset of {is} {unit}, not {was}"),
                quantity(format!("offset ({unit})"), declared.offset, offset),
            )
        } else if grip.give.abs() > grip.noise {
            let message = format!(
                "{name} is held to {leader} softly: under a push it gives way by {} of what a free joint would",
                number(grip.give)
            );
            (message, quantity("give, as a share of a free joint's", 0.0, grip.give))
        } else {
            continue;
        };
        let finding = findings.push_mut(wording.finding(
            Cause::Coupling,
            wording.place_of(first_joint + slot),
            message,
            quantity,
        ));
        if in_force {
            wording.cite(finding, Feature::Mimic, joint)
        } else {
            wording.applied(finding, Feature::Mimic, joint)
        }
    }
    Ok(findings)
}

/// `None` if the pushes do not get through.
fn push(
    bench: &mut Bench,
    candidate: &mut CandidateDynamics,
    sample: &Sample,
    slots: [usize; 2],
    timestep: f64,
    delay: usize,
) -> Result<Option<Grip>> {
    let Some(factor) = candidate.dynamics.mass_matrix(&sample.state).cholesky() else {
        return Ok(None);
    };
    let (mobility, first_joint) = (factor.inverse(), sample.state.coordinates().joint_dofs().start);
    let [leader, follower] = slots.map(|slot| first_joint + slot);
    let pushes = slots.map(|slot| {
        let room = candidate.mechanism.joints()[slot]
            .effort_clamp
            .map_or(f64::INFINITY, |limit| 0.5 * (1.0 - UNSATURATED) * limit);
        room.min(PUSH / mobility[(first_joint + slot, first_joint + slot)])
    });
    let conditions = Conditions { gravity: Vector3::zeros(), timestep };
    let probes = [None, Some(0), Some(1)].map(|pushed| {
        let mut input = sample.input.clone();
        pushed.into_iter().for_each(|which| input.efforts[slots[which]] += pushes[which]);
        Probe { conditions, state: sample.state.clone(), input, steps: delay + 1 }
    });
    sample.aim(bench.simulation)?;
    let paths = paths(bench.simulation, &probes)?;
    let speed = |probe: usize, moved: usize| paths[probe][delay + 1].velocities[slots[moved]];
    // The acceleration of one of the two, for each unit of effort on one.
    let response = |moved: usize, pushed: usize| {
        (speed(pushed + 1, moved) - speed(0, moved)) / (timestep * pushes[pushed])
    };
    let multiplier = response(1, 0) / response(0, 0);
    let free = mobility[(follower, follower)]
        - mobility[(follower, leader)].powi(2) / mobility[(leader, leader)];
    let give = (response(1, 1) - multiplier * response(0, 1)) / free;
    let rounding = 32.0
        * bench.exam.description.precision.epsilon()
        * speed(0, 0).abs().max(speed(0, 1).abs())
        / timestep;
    let noise = rounding / (free * pushes[1]).min(response(0, 0).abs() * pushes[0]) + 1e-9;
    Ok((give.is_finite() && noise < 0.1).then_some(Grip { multiplier, give, noise }))
}

/// How far a follower ends from its place when it starts at rest: there, and a little way off.
fn settle(
    bench: &mut Bench,
    candidate: &mut CandidateDynamics,
    near: &State,
    slot: usize,
    coupling: Coupling,
) -> Result<[f64; 2]> {
    let mut gaps = [0.0, DISPLACEMENT];
    for gap in &mut gaps {
        let mut state = near.clone();
        state.generalized_velocities_mut().for_each(|velocity| *velocity = 0.0);
        state.positions[slot] += *gap;
        let timestep = stable_step(candidate, &state, bench.exam.conditions.timestep);
        let held = Sample::unaccelerated(bench.exam.mechanism, state.clone());
        held.aim(bench.simulation)?;
        let conditions = Conditions { gravity: Vector3::zeros(), timestep };
        let probe =
            Probe { conditions, state, input: candidate.input_for(&held), steps: SETTLING_STEPS };
        let end = &paths(bench.simulation, &[probe])?[0][SETTLING_STEPS].positions;
        *gap = end[slot] - coupling.multiplier * end[coupling.leader] - coupling.offset;
    }
    Ok(gaps)
}
