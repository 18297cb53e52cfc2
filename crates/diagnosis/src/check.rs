//! The model check: does the engine accelerate as the declared model does, and report its state?

use backend::{EngineError, Precision, Simulation};
use model::{Feature, Motion};
use nalgebra::DVector;
use results::record::{Check, CheckKind};

use crate::candidate::{CandidateDynamics, CandidateModel};
use crate::envelope::{far_out, fast_speeds, moving_outward};
use crate::excitation::Exciter;
use crate::experiments::{Bench, creep, quaternion, stall};
use crate::extremes::{Coast, Slanted};
use crate::richardson::{Response, measure, never_moved};
use crate::sample::Sample;
use crate::tolerance::{NET_SHARE, ProbeTolerance, Scales, largest};
use crate::wording::{Wording, number};
use crate::{Examination, Result};

/// A slide that is far out makes a lever of metres, on which a solver that iterates converges
/// slowly. Only a stop is sought there, so an error as large as the forces is allowed.
const LONG_LEVER_SHARE: f64 = 1.0;

/// What came of the model check.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ModelCheck {
    /// Its value beside its tolerance.
    pub check: Check,
    /// The differences that passed because they do not matter.
    pub notes: Vec<String>,
    /// The probes that the engine declined, each with its reason.
    pub not_done: Vec<String>,
}

impl Examination<'_> {
    /// Compares the engine's accelerations with the model's at seeded states, at the ends of each
    /// joint's range and speed, and under a slanted gravity.
    ///
    /// Its tolerance follows from the model and the engine's precision.
    ///
    /// # Errors
    /// If the engine fails.
    pub fn check_model(&self, simulation: &mut dyn Simulation) -> Result<ModelCheck> {
        let mut candidate = CandidateDynamics::new(CandidateModel::declared(self));
        if self.mechanism.coordinates().dofs() == 0 {
            return impossible("nothing in this robot can move, so there is nothing to compare");
        }
        let mut ordinary = match self.compare(simulation, &mut candidate, &[])? {
            Ok(comparison) => comparison,
            Err(reason) => return impossible(reason),
        };
        let (mut notes, mut not_done, mut stalled_at) = (Vec::new(), Vec::new(), None);
        if ordinary.responses.iter().any(|response| response.stalled)
            && let Ok(slower) =
                self.compare(simulation, &mut candidate, &stall::caps(self.mechanism))?
        {
            stalled_at = Some(ordinary.tolerance.pace.moving.shortest());
            ordinary = slower;
        }
        let tolerance = ordinary.tolerance;
        let mut bench = Bench::new(self, simulation, &ordinary.samples[0].state);
        let relative = tolerance.relative() + self.model_tolerance;
        let mut excess = ordinary.excess(self.model_tolerance);
        if ordinary.is_wholly_wrong() {
            excess = largest([excess, relative.recip()]);
        }
        if excess <= 1.0 {
            let beyond =
                self.excess_beyond(&mut bench, &mut candidate, &tolerance, &mut not_done)?;
            // The tolerances there are wider, so what passes them would only blur the value.
            excess = if beyond <= 1.0 { excess } else { beyond };
        }
        if excess <= 1.0 {
            notes.extend(stalled_at.map(stall::note));
            notes.extend(ordinary.rounding_note(&bench.wording, self.model_tolerance));
            let creep = creep::note(&mut bench, &candidate.model);
            notes.extend(if_supported(creep, "for creep", &mut Vec::new())?.flatten());
        }
        let mut check = Check::new(CheckKind::Model);
        (check.passed, check.value) =
            (excess <= 1.0, excess.is_finite().then_some(excess * relative));
        (check.tolerance, check.reason) = (relative, ordinary.reason(self.model_tolerance));
        Ok(ModelCheck { check, notes, not_done })
    }

    /// Probes the engine at the ordinary samples, under speed `caps`, or says why that cannot be done.
    fn compare(
        &self,
        simulation: &mut dyn Simulation,
        candidate: &mut CandidateDynamics,
        caps: &[f64],
    ) -> Result<Result<Comparison, &'static str>> {
        let Some(samples) = Exciter::new(self.seed, 0).under(caps).samples(candidate, self.pairs())
        else {
            return Ok(Err(
                "the mass matrix is not positive definite, so the model has no defined motion",
            ));
        };
        let scales: Vec<Scales> =
            samples.iter().map(|sample| Scales::at(candidate, sample)).collect();
        let rate = largest(scales.iter().map(|scales| scales.rate(self.description.precision)));
        let tolerance = ProbeTolerance::new(self.description.precision, rate, 0);
        if !tolerance.is_telling() {
            return Ok(Err("the model is too stiff to be probed, even with steps of a nanosecond"));
        }
        let responses = measure(simulation, self.conditions.gravity, &samples, &tolerance.pace)?;
        Ok(Ok(Comparison { samples, responses, scales, tolerance }))
    }

    /// The samples at rest, and again in motion. Each drives every dof, so a large robot, whose
    /// steps are costly, needs few.
    fn pairs(&self) -> usize {
        match self.mechanism.coordinates().dofs() {
            ..=100 => 6,
            101..=300 => 2,
            _ => 1 + usize::from(self.mechanism.has(Feature::Servos)),
        }
    }

    /// The worst error beyond the ordinary samples, as a multiple of what is allowed.
    fn excess_beyond(
        &self,
        bench: &mut Bench,
        candidate: &mut CandidateDynamics,
        tolerance: &ProbeTolerance,
        not_done: &mut Vec<String>,
    ) -> Result<f64> {
        let far = self.excess_far_out(bench, candidate, tolerance);
        let far = if_supported(far, "far out and at high speed", not_done)?;

        let (exciter, count) = (Exciter::new(self.seed, 0), self.pairs().div_ceil(3));
        let slanted =
            Slanted::measure(bench.simulation, &candidate.model, exciter, count, tolerance);
        let slanted =
            if_supported(slanted, "under a slanted gravity", not_done)?.map(|mut slanted| {
                let misfit = slanted.misfit(slanted.candidate.model.gravity);
                largest(misfit.iter().copied())
                    / (1.0 + self.model_tolerance / tolerance.of_one_step())
            });

        let drift = quaternion::measure(bench, candidate)?.map(|drift| drift.excess());
        Ok(largest([far, slanted, drift].into_iter().flatten()))
    }

    /// Likewise of coasts at high speed, from each end of every joint's range.
    fn excess_far_out(
        &self,
        bench: &mut Bench,
        candidate: &mut CandidateDynamics,
        tolerance: &ProbeTolerance,
    ) -> Result<f64> {
        let (mechanism, gravity) = (self.mechanism, self.conditions.gravity);
        let (speeds, mut excess) = (fast_speeds(mechanism, &[]), 0.0);
        for (motion, slack) in [(Motion::Turn, 0.0), (Motion::Slide, LONG_LEVER_SHARE)] {
            let joints = || mechanism.joints().iter().enumerate();
            if motion == Motion::Slide && joints().all(|(_, joint)| joint.motion() != motion) {
                continue;
            }
            let ends = [1.0, -1.0].map(|side| {
                let mut pose = far_out(mechanism, &bench.pose, side);
                for (slot, _) in joints().filter(|(_, joint)| joint.motion() != motion) {
                    pose.positions[slot] = bench.pose.positions[slot];
                }
                moving_outward(mechanism, &pose, &speeds, side)
            });
            let slack = self.model_tolerance.max(slack);
            for Coast { intended, shown, scales, tolerance, allowed } in
                Coast::from_each(bench.simulation, candidate, ends, gravity, tolerance, slack)?
            {
                let errors = force_errors(&intended, &shown, &scales).component_div(&allowed);
                let first_step = first_step_excess(&intended, &shown, &scales, &tolerance);
                excess = largest(errors.iter().copied().chain([first_step, excess]));
            }
        }
        Ok(excess)
    }
}

fn impossible(reason: &str) -> Result<ModelCheck> {
    let mut check = Check::new(CheckKind::Model);
    check.reason = reason.into();
    Ok(ModelCheck { check, notes: Vec::new(), not_done: Vec::new() })
}

/// `None`, and a line, for probes that the engine declines and the run itself does not need.
fn if_supported<T>(outcome: Result<T>, how: &str, not_done: &mut Vec<String>) -> Result<Option<T>> {
    match outcome {
        Err(EngineError::Unsupported(reason)) => {
            not_done.push(format!("the model check {how}, since {reason}"));
            Ok(None)
        }
        other => other.map(Some),
    }
}

/// The engine beside the model, at the ordinary samples.
struct Comparison {
    samples: Vec<Sample>,
    responses: Vec<Response>,
    scales: Vec<Scales>,
    tolerance: ProbeTolerance,
}

impl Comparison {
    fn each(&self) -> impl Iterator<Item = (&Sample, &Response, &Scales)> {
        let pairs = self.samples.iter().zip(&self.responses).zip(&self.scales);
        pairs.map(|((intended, shown), scales)| (intended, shown, scales))
    }

    /// For each dof, the largest force that accelerates it or that acts on it beside the input.
    /// An error of some share in a mass or in gravity is about that share of it.
    fn loads(&self) -> DVector<f64> {
        let loads = self.each().map(|(sample, _, scales)| {
            let inertial = &scales.mass_matrix * DVector::from_column_slice(&sample.accelerations);
            let input = DVector::from(sample.state.coordinates().forces(&sample.input));
            inertial.abs().sup(&(input - &inertial).abs()).sup(&(NET_SHARE * &scales.forces))
        });
        loads.reduce(|most, loads| most.sup(&loads)).unwrap_or_default()
    }

    /// The worst error as a multiple of what is allowed, which includes a `share` of the loads.
    fn excess(&self, share: f64) -> f64 {
        let (slack, tolerance) = (share * self.loads(), &self.tolerance);
        largest(self.each().flat_map(|(intended, shown, scales)| {
            let allowed = tolerance.of_forces(intended, scales) + &slack;
            let errors = force_errors(intended, shown, scales).component_div(&allowed);
            let slip = largest(slips(shown))
                / (tolerance.of_velocities(intended, scales) + share * scales.speed);
            let acceleration = acceleration_excess(intended, shown, scales, tolerance, &slack);
            [largest(errors.iter().copied()), slip, acceleration]
        }))
    }

    /// Whether a dof lacks all of its acceleration, however light it is beside its neighbours, or
    /// a first step all of its travel.
    fn is_wholly_wrong(&self) -> bool {
        never_moved(&self.samples, &self.responses).next().is_some()
            || self.each().any(|(intended, shown, scales)| {
                first_step_excess(intended, shown, scales, &self.tolerance) > 1.0
            })
    }

    /// The size and place of a difference that passed only by the model tolerance.
    fn rounding_note(&self, wording: &Wording, model_tolerance: f64) -> Option<String> {
        if model_tolerance == 0.0 || self.excess(0.0) <= 1.0 {
            return None;
        }
        let loads = self.loads();
        let shares = self.each().map(|(intended, shown, scales)| {
            let errors = force_errors(intended, shown, scales).abs();
            (errors - self.tolerance.of_forces(intended, scales)).component_div(&loads)
        });
        let (dof, share) = shares.reduce(|most, shares| most.sup(&shares))?.argmax();
        let difference = if share > 0.0 {
            format!("by {} of the forces, most at {}", number(share), wording.dofs(&[dof]))
        } else {
            "by a little more than round-off".into()
        };
        Some(format!(
            "the engine's model differs from your file {difference}: that is under the model \
             tolerance of {}, and is taken for rounding",
            number(model_tolerance)
        ))
    }

    fn reason(&self, model_tolerance: f64) -> String {
        let precision =
            if self.tolerance.precision == Precision::F32 { "single" } else { "double" };
        let rounding = if model_tolerance > 0.0 { ", plus the model tolerance" } else { "" };
        format!(
            "Accelerations at {} seeded states, extrapolated to a step of zero from {:.2e} s \
             and three halvings. The error is a force, relative to the forces along the same freedom \
             and to what a step resolves of a velocity. The tolerance is the extrapolation's \
             truncation, (step × fastest rate)⁴, plus round-off in {precision} precision{rounding}. \
             Coarser probes follow, far out at high speed and under a slanted gravity.",
            self.samples.len(),
            self.tolerance.pace.moving.longest(),
        )
    }
}

fn acceleration_errors(intended: &Sample, shown: &Response) -> DVector<f64> {
    let vector = |sample: &Sample| DVector::from_column_slice(&sample.accelerations);
    vector(&shown.sample) - vector(intended)
}

/// As a force, an error does not grow with the mass matrix's condition number.
fn force_errors(intended: &Sample, shown: &Response, scales: &Scales) -> DVector<f64> {
    &scales.mass_matrix * acceleration_errors(intended, shown)
}

/// The same errors as accelerations, for single precision in motion. Rounded velocities hide a
/// small force beside a whole chain's inertia, but not what it does to the one link that it bends.
fn acceleration_excess(
    intended: &Sample,
    shown: &Response,
    scales: &Scales,
    tolerance: &ProbeTolerance,
    slack: &DVector<f64>,
) -> f64 {
    /// A constraint solver passes the rounding of one velocity on to its neighbours.
    const NEIGHBOURS: f64 = 4.0;
    let blurred = tolerance.precision == Precision::F32 && !intended.at_rest();
    let Some(mobility) = scales.mobility.as_ref().filter(|_| blurred) else { return 0.0 };
    let blur = NEIGHBOURS * tolerance.of_accelerations(intended, scales);
    let forces = tolerance.of_forces_alone(intended, scales) + slack;
    let errors = acceleration_errors(intended, shown);
    largest(errors.iter().enumerate().filter(|(_, error)| error.abs() > blur).map(
        |(dof, error)| {
            let unit: Vec<f64> = (0..errors.len()).map(|other| f64::from(other == dof)).collect();
            error / (blur + mobility.times(&unit).abs().dot(&forces))
        },
    ))
}

/// For each dof, how far its reported velocity or the rate of its position is from the
/// velocity that it was given.
fn slips(response: &Response) -> impl Iterator<Item = f64> {
    response.sample.state.generalized_velocities().enumerate().map(|(dof, given)| {
        largest([response.position_rates[dof] - given, response.velocities[dof] - given])
    })
}

/// In motion the second step is measured. The first shows an angle that is wrapped, a position
/// that is a step old, and a start that is moved.
fn first_step_excess(
    intended: &Sample,
    shown: &Response,
    scales: &Scales,
    tolerance: &ProbeTolerance,
) -> f64 {
    let speeds = intended.state.generalized_velocities().enumerate();
    largest(speeds.filter(|_| !intended.at_rest()).map(|(dof, speed)| {
        (shown.first_rates[dof] - speed) / tolerance.of_first_rate(intended, scales, dof, speed)
    }))
}
