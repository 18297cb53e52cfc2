//! A velocity that loses a share of itself in every step, however short. No force does that.

use backend::{Cause, Probe, Simulation};
use model::{State, Targets};
use nalgebra::DVector;
use results::record::Finding;

use super::Bench;
use super::corrected::Correction;
use crate::Result;
use crate::candidate::CandidateDynamics;
use crate::excitation::Exciter;
use crate::richardson::{Halvings, Pace, Response, displacement, measure, paths, velocities};
use crate::tolerance::{ProbeTolerance, STATE_ROUNDINGS, largest};
use crate::wording::{number, quantity};

/// A leak is measured again at steps this much shorter, at which no stiff damper looks the same.
const REFINEMENT: f64 = 256.0;
/// Less than this in each step is under the truncation of the measurement.
const SMALLEST: f64 = 1e-9;

pub(crate) struct Leak {
    /// For each dof, the share of its velocity that a step takes.
    shares: DVector<f64>,
    moment: Moment,
}

/// When in a step the velocity is scaled.
#[derive(Clone, Copy, PartialEq)]
enum Moment {
    BeforeForces,
    BeforePositions,
    Last,
}

/// No leak, or each account of one that only a fit can choose between. `candidate` is probed under
/// the engine's speed `caps`.
pub(crate) fn find(
    bench: &mut Bench,
    candidate: &mut CandidateDynamics,
    caps: &[f64],
    tolerance: &ProbeTolerance,
) -> Result<Vec<Leak>> {
    let Bench { exam, simulation, .. } = bench;
    let mut moving =
        Exciter::new(exam.seed, 0).under(caps).samples(candidate, 2).unwrap_or_default();
    moving.retain(|sample| !sample.at_rest());
    let (gravity, epsilon) = (exam.conditions.gravity, tolerance.precision.epsilon());
    let pace = Pace { moving: tolerance.pace.at_rest, ..tolerance.pace };
    let rough = shares(&measure(*simulation, gravity, &moving, &pace)?, epsilon);
    let Some(rough) = rough else { return Ok(Vec::new()) };
    let finer = Pace { moving: Halvings::up_to(pace.moving.longest() / REFINEMENT), ..pace };
    // Steps of a nanosecond cannot be cut, and the same steps again would confirm nothing.
    if finer.moving.longest() > pace.moving.shortest() {
        return Ok(Vec::new());
    }
    let shares = shares(&measure(*simulation, gravity, &moving, &finer)?, epsilon);
    let Some(shares) = shares.filter(|it| (it - &rough).amax() < 0.1 * rough.amax()) else {
        return Ok(Vec::new());
    };
    let moments = [Moment::Last, Moment::BeforePositions, Moment::BeforeForces];
    Ok(moments.map(|moment| Leak { shares: shares.clone(), moment }).into())
}

/// The share that each dof loses, if any loses some, and the same at every sample.
fn shares(responses: &[Response], epsilon: f64) -> Option<DVector<f64>> {
    let mut shares = DVector::zeros(responses.first()?.jumps.len());
    for (dof, share) in shares.iter_mut().enumerate() {
        let moving = responses.iter().filter(|it| velocities(&it.sample.state)[dof] != 0.0);
        let readings: Vec<f64> = moving.map(|it| -it.jumps[dof] / it.velocities[dof]).collect();
        let mean = readings.iter().sum::<f64>() / readings.len() as f64;
        // The extrapolation multiplies a rounding by 6.4.
        let leaks = mean.abs() > SMALLEST + 6.4 * STATE_ROUNDINGS * epsilon;
        if leaks && mean.abs() < 0.5 && readings.iter().all(|it| (it / mean - 1.0).abs() < 0.1) {
            *share = mean;
        } else if mean.abs() >= 0.5 {
            // One dof is stopped dead, and jolts the others.
            return None;
        }
    }
    (shares.amax() > 0.0).then_some(shares)
}

impl Leak {
    /// The largest share. What is left after correcting it is of that order, at worst.
    pub(crate) fn size(&self) -> f64 {
        largest(self.shares.iter().copied())
    }

    pub(crate) fn finding(&self, bench: &Bench) -> Finding {
        let dofs: Vec<usize> =
            (0..self.shares.len()).filter(|&dof| self.shares[dof] != 0.0).collect();
        let (wording, timestep) = (&bench.wording, bench.exam.conditions.timestep);
        let share = self.shares[dofs[0]];
        let message = format!(
            "every step, however short, {} {} of the velocity of {}: at {timestep} s that is a damping rate of {} per second",
            if share > 0.0 { "takes away" } else { "adds" },
            number(share.abs()),
            wording.dofs(&dofs),
            number(share / timestep),
        );
        let quantity = quantity("share of the velocity lost in a step", 0.0, share);
        let mut finding =
            wording.finding(Cause::Damping, wording.place_of(dofs[0]), message, quantity);
        finding.fix =
            "Look for a factor just off 1 that multiplies the velocities in each step, in the \
                       engine or in the code that steps it, and set it to 1."
                .into();
        finding
    }

    fn restore(&self, state: &mut State) {
        for (velocity, share) in state.generalized_velocities_mut().zip(&self.shares) {
            *velocity /= 1.0 - share;
        }
    }

    /// Moves a state on by what a step's travel fell short of.
    fn catch_up(&self, before: &State, after: &mut State) {
        let (mut moved, travel) = (after.clone(), displacement(before, after));
        for (dof, rate) in moved.generalized_velocities_mut().enumerate() {
            *rate = travel[dof] * self.shares[dof] / (1.0 - self.shares[dof]);
        }
        after.coordinates().integrate(&mut moved, 1.0);
        moved
            .generalized_velocities_mut()
            .zip(after.generalized_velocities())
            .for_each(|it| *it.0 = it.1);
        *after = moved;
    }
}

impl Correction for Leak {
    /// Starts each step afresh, from the state that the one before should have left.
    fn paths(
        &self,
        engine: &mut dyn Simulation,
        probes: &[Probe],
        _targets: Option<&Targets>,
    ) -> Result<Vec<Vec<State>>> {
        let mut whole: Vec<Vec<State>> = probes.iter().map(|it| vec![it.state.clone()]).collect();
        for step in 0..probes.iter().map(|probe| probe.steps).max().unwrap_or(0) {
            let unfinished = || (0..probes.len()).filter(|&index| step < probes[index].steps);
            let next = |index: usize| {
                let mut state = whole[index][step].clone();
                if self.moment == Moment::BeforeForces {
                    self.restore(&mut state);
                }
                Probe { state, steps: 1, ..probes[index].clone() }
            };
            let batch: Vec<Probe> = unfinished().map(next).collect();
            for (index, mut path) in unfinished().zip(paths(engine, &batch)?) {
                let mut after = path.remove(1);
                if self.moment == Moment::BeforePositions {
                    self.catch_up(&path[0], &mut after);
                }
                if self.moment != Moment::BeforeForces {
                    self.restore(&mut after);
                }
                whole[index].push(after);
            }
        }
        Ok(whole)
    }
}
