//! A stop where the file leaves a joint free: it halts the joint at one place and not just before.

use backend::Cause;
use model::{Conditions, State};
use nalgebra::{DVector, Vector3};
use results::record::Finding;

use super::{Bench, likewise, stable_step};
use crate::Result;
use crate::candidate::{CandidateDynamics, CandidateModel};
use crate::envelope::{far_out, home, moving_outward, outward};
use crate::excitation::top_speeds;
use crate::richardson::{displacement, paths, velocities};
use crate::sample::Sample;
use crate::wording::{number, quantity};

/// A joint has met a stop if it loses this much more of its speed in a step than it does at home.
const HALTED: f64 = 0.25;
/// The halvings that place a stop: to a few thousandths of a radian.
const BISECTIONS: usize = 12;
/// Samples keep this share of the way from a stop back to home, and the joint must be free there.
const CLEARANCE: f64 = 0.15;

/// One finding for all stops. `model` gets limits that keep later samples clear of them.
pub(crate) fn finding(bench: &mut Bench, model: &mut CandidateModel) -> Result<Option<Finding>> {
    let mut approach = Approach::new(bench, model);
    let (mechanism, home) = (bench.exam.mechanism, approach.home.clone());
    let mut stops = Vec::new();
    for side in [1.0, -1.0] {
        let far = far_out(mechanism, &home, side);
        let gained = approach.losses(bench, &far, side, None)?
            - approach.losses(bench, &home, side, None)?;
        for (slot, dof) in home.coordinates().joint_dofs().enumerate() {
            // Far out, a coupling of another ratio pulls at both its joints as a stop would.
            let is_coupled =
                mechanism.followers().any(|(follower, it)| slot == follower || slot == it.leader);
            if gained[dof] > HALTED && !is_coupled {
                let stop = approach.locate(bench, slot, side, far.positions[slot])?;
                stops.extend(stop.map(|position| (dof, slot, outward(dof, side), position)));
            }
        }
    }
    stops.sort_by_key(|&(dof, _, direction, _)| (dof, direction < 0.0));
    for &(_, slot, direction, position) in &stops {
        let joint = &mut model.parts.joints_mut()[approach.weightless.moving[slot]];
        let mut range = joint.range().unwrap_or([f64::MIN, f64::MAX]);
        range[usize::from(direction > 0.0)] =
            position + CLEARANCE * (home.positions[slot] - position);
        joint.position_limits = Some(range);
    }
    let Some(&(dof, slot, _, position)) = stops.first() else { return Ok(None) };
    let mut others: Vec<usize> = stops.iter().map(|stop| stop.0).filter(|&it| it != dof).collect();
    others.dedup();
    let (wording, unit) = (&bench.wording, bench.wording.units(dof).position);
    let free = match mechanism.joints()[slot].range() {
        Some([lower, upper]) => format!("lets it go from {} to {}", number(lower), number(upper)),
        None => "gives it no limits".into(),
    };
    let message = format!(
        "the engine stops {} at {} {unit}, though your file {free}{}",
        wording.dofs(&[dof]),
        number(position),
        likewise(wording, &others),
    );
    let quantity = quantity(format!("position of a stop ({unit})"), None, position);
    let mut finding = wording.finding(Cause::Kinematics, wording.place_of(dof), message, quantity);
    finding.fix =
        "Remove the engine's limits from the joint, or set them to the file's. Look for a \
                   default range that the importer gives to a joint without one."
            .into();
    Ok(Some(finding))
}

/// Sends joints slowly outward, for one step without gravity.
struct Approach {
    weightless: CandidateDynamics,
    home: State,
    speeds: Vec<f64>,
    timestep: f64,
}

impl Approach {
    fn new(bench: &Bench, model: &CandidateModel) -> Self {
        let (mechanism, gravity) = (bench.exam.mechanism, Vector3::zeros());
        let mut weightless = CandidateDynamics::new(CandidateModel { gravity, ..model.clone() });
        let home = home(mechanism, &bench.pose);
        // A soft stop needs a whole step of the run to show.
        let timestep = stable_step(&mut weightless, &home, bench.exam.conditions.timestep);
        let speeds = top_speeds(mechanism, &[]).into_iter().map(|top| 0.2 * top).collect();
        Self { weightless, home, speeds, timestep }
    }

    /// The share of its speed that each dof loses, and 1 if it is put back. With `only`, the
    /// others start from rest.
    fn losses(
        &mut self,
        bench: &mut Bench,
        pose: &State,
        side: f64,
        only: Option<usize>,
    ) -> Result<DVector<f64>> {
        let mut speeds = self.speeds.clone();
        for (dof, speed) in speeds.iter_mut().enumerate() {
            *speed *= f64::from(only.is_none_or(|only| only == dof));
        }
        let mechanism = bench.exam.mechanism;
        let mut sample =
            Sample::unaccelerated(mechanism, moving_outward(mechanism, pose, &speeds, side));
        sample.input = self.weightless.input_for(&sample);
        // A drive that cannot bear its spring or its load lets the joint slow down with no stop.
        let is_too_weak = |slot: usize| {
            let demand = self.weightless.demand(slot, &sample);
            mechanism.joints()[slot].clamped(demand) != demand
        };
        if only.and_then(|dof| pose.coordinates().joint_of(dof)).is_some_and(is_too_weak) {
            return Ok(DVector::zeros(speeds.len()));
        }
        sample.aim(bench.simulation)?;
        let conditions = Conditions { gravity: Vector3::zeros(), timestep: self.timestep };
        let path = paths(bench.simulation, &[sample.probe(conditions, 1)])?.remove(0);
        let (given, after) = (velocities(&path[0]), velocities(&path[1]));
        let travel = displacement(&path[0], &path[1]);
        Ok(DVector::from_fn(given.len(), |dof, _| {
            let put_back =
                travel[dof] * given[dof].signum() < -1e-4 - self.timestep * after[dof].abs();
            if put_back { 1.0 } else { 1.0 - after[dof] / given[dof] }
        }))
    }

    /// Where a joint that is halted `far` out is first halted. `None` if it is slowed gradually, as
    /// by a spring, or only by what other joints do.
    fn locate(
        &mut self,
        bench: &mut Bench,
        slot: usize,
        side: f64,
        far: f64,
    ) -> Result<Option<f64>> {
        let (dof, near) =
            (self.home.coordinates().joint_dofs().start + slot, self.home.positions[slot]);
        let mut loss_at = |position: f64| -> Result<f64> {
            let mut pose = self.home.clone();
            pose.positions[slot] = position;
            Ok(self.losses(bench, &pose, side, Some(dof))?[dof])
        };
        let usual = loss_at(near)?;
        let is_halted = usual.abs() < 0.5 && loss_at(far)? - usual > HALTED;
        if !is_halted {
            return Ok(None);
        }
        let (mut free, mut halted) = (near, far);
        for _ in 0..BISECTIONS {
            let middle = f64::midpoint(free, halted);
            *(if loss_at(middle)? - usual > HALTED { &mut halted } else { &mut free }) = middle;
        }
        let just_before = loss_at(free + CLEARANCE * (near - free))? - usual;
        Ok((just_before.abs() < 0.2 * HALTED).then_some(f64::midpoint(free, halted)))
    }
}
