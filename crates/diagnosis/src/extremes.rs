//! Samples that no ordinary one stands for: at high speed, and under a slanted gravity.

use std::sync::Arc;

use backend::Simulation;
use model::{Conditions, State};
use nalgebra::{DVector, Vector3};

use crate::Result;
use crate::candidate::{CandidateDynamics, CandidateModel};
use crate::excitation::Exciter;
use crate::gearing::Gearing;
use crate::richardson::{Response, measure, paths, velocities};
use crate::sample::Sample;
use crate::tolerance::{ProbeTolerance, Scales, largest};

/// At high speed, a difference under this share of the forces is left to the engine's solver,
/// which may stop within a millionth of the momentum.
const SOLVER_SHARE: f64 = 1e-5;

/// What is added to a run's gravity, in m/s². No two parts are alike, so a swap shows.
pub(crate) const SLANT: Vector3<f64> = Vector3::new(3.0, -4.0, 2.0);

/// What an engine did as it coasted from a state at high speed.
pub(crate) struct Coast {
    pub intended: Sample,
    pub shown: Response,
    pub scales: Scales,
    pub tolerance: ProbeTolerance,
    /// The error allowed in the force along each dof.
    pub allowed: DVector<f64>,
}

impl Coast {
    /// Lets the engine coast, under `gravity`, from each state at which the candidate has a defined
    /// motion. `ordinary` is the tolerance at ordinary speeds, and `slack` a share of the forces.
    pub(crate) fn from_each(
        simulation: &mut dyn Simulation,
        candidate: &mut CandidateDynamics,
        states: impl IntoIterator<Item = State>,
        gravity: Vector3<f64>,
        ordinary: &ProbeTolerance,
        slack: f64,
    ) -> Result<Vec<Self>> {
        let (samples, scales): (Vec<Sample>, Vec<Scales>) =
            states.into_iter().filter_map(|state| coasting(candidate, state)).unzip();
        let rate = |(sample, scales): (&Sample, &Scales)| {
            // No dof may turn round, or pass its speed limit, within a probe.
            let dofs = sample.accelerations.iter().zip(sample.state.generalized_velocities());
            let changes = dofs.filter(|it| it.1 != 0.0).map(|(change, speed)| change / speed);
            largest(changes.chain([scales.rate(ordinary.precision)]))
        };
        let tolerance = ordinary.coarse(largest(samples.iter().zip(&scales).map(rate)));
        let responses = measure(simulation, gravity, &samples, &tolerance.pace)?;
        let coast = |((intended, scales), shown): ((Sample, Scales), Response)| {
            let mut allowed =
                tolerance.of_forces(&intended, &scales) + slack.max(SOLVER_SHARE) * &scales.forces;
            // Such a solver drops friction whole, and ordinary samples have shown it already.
            let dofs = candidate.mechanism.coordinates().joint_dofs();
            for (dof, joint) in dofs.zip(candidate.mechanism.joints()) {
                allowed[dof] += 2.0 * joint.friction.abs();
            }
            Self { intended, shown, scales, tolerance, allowed }
        };
        Ok(samples.into_iter().zip(scales).zip(responses).map(coast).collect())
    }
}

/// With no drive at all, which is within any limit of effort.
fn coasting(candidate: &mut CandidateDynamics, state: State) -> Option<(Sample, Scales)> {
    let mut sample = Sample::unaccelerated(&candidate.mechanism, state);
    if let Some(targets) = &mut sample.targets {
        Arc::make_mut(targets).velocities.clone_from(&sample.state.velocities);
        candidate.dynamics.aim(targets);
    }
    let CandidateDynamics { dynamics, model, .. } = candidate;
    sample.accelerations =
        dynamics.forward(&model.gravity, &sample.state, &sample.input).ok()?.into();
    let scales = Scales::at(candidate, &sample);
    (scales.mobility.is_some() && !sample.at_rest()).then_some((sample, scales))
}

/// What an engine did from rest under a gravity that lies along no axis.
pub(crate) struct Slanted {
    /// The model under that gravity.
    pub candidate: CandidateDynamics,
    /// With the engine's accelerations, each beside the error allowed in its forces.
    pub shown: Vec<(Sample, DVector<f64>)>,
}

impl Slanted {
    /// One step from each of up to `count` samples, all of one length: an engine may have to build
    /// its world anew for each gravity and step.
    pub(crate) fn measure(
        simulation: &mut dyn Simulation,
        model: &CandidateModel,
        mut exciter: Exciter,
        count: usize,
        ordinary: &ProbeTolerance,
    ) -> Result<Self> {
        let gravity = model.gravity + SLANT;
        let mut candidate = CandidateDynamics::new(CandidateModel { gravity, ..model.clone() });
        let mut samples = exciter.samples(&mut candidate, count).unwrap_or_default();
        samples.retain(Sample::at_rest);
        let scales: Vec<Scales> = samples.iter().map(|it| Scales::at(&mut candidate, it)).collect();
        let (precision, delay) = (ordinary.precision, ordinary.pace.delay);
        let rate = largest(scales.iter().map(|scales| scales.rate(precision)));
        let tolerance = ProbeTolerance::new(precision, rate, delay);
        let timestep = tolerance.pace.at_rest.shortest();
        let mut shown = Vec::new();
        for (mut sample, scales) in samples.into_iter().zip(scales) {
            sample.aim(simulation)?;
            let probe = sample.probe(Conditions { gravity, timestep }, delay + 1);
            let path = paths(simulation, &[probe])?.remove(0);
            let change = velocities(&path[delay + 1]) - velocities(&path[delay]);
            sample.accelerations = (change / timestep).data.into();
            let allowed =
                tolerance.of_one_step() * &scales.forces + tolerance.of_forces(&sample, &scales);
            shown.push((sample, allowed));
        }
        Ok(Self { candidate, shown })
    }

    /// The forces that are missing if the engine felt this gravity, as multiples of what is allowed.
    pub(crate) fn misfit(&mut self, felt: Vector3<f64>) -> DVector<f64> {
        let gearing = Gearing::of(&self.candidate.mechanism);
        let asked = std::mem::replace(&mut self.candidate.model.gravity, felt);
        let mut rows = Vec::new();
        for (sample, allowed) in &self.shown {
            let (mut forces, mut allowed) = (self.candidate.imbalance(sample), allowed.clone());
            gearing.fold(&mut forces);
            gearing.fold_sizes(allowed.as_mut_slice());
            // What holds a joint that does not move is not known.
            let moves = |&dof: &usize| allowed[dof] > 0.0 && sample.accelerations[dof] != 0.0;
            rows.extend((0..forces.len()).filter(moves).map(|dof| forces[dof] / allowed[dof]));
        }
        self.candidate.model.gravity = asked;
        rows.into()
    }
}
