//! Measures an engine's accelerations with its integrator's part taken out.
//!
//! Whatever the scheme, the change of velocity over a step, divided by the step, is the true
//! acceleration plus a power series in the step. Four steps h, h/2, h/4 and h/8 extrapolate that
//! series to zero (Richardson), which leaves a term in h⁴.

use backend::{EngineError, Probe, Simulation};
use model::{Conditions, State, States};
use nalgebra::{DVector, Vector3};

use crate::design::Sample;
use crate::kinematics::velocities;

const RUNGS: usize = 4;
/// The cubic through the four rungs, at a step of zero.
const WEIGHTS: [f64; RUNGS] = [-1.0 / 21.0, 2.0 / 3.0, -8.0 / 3.0, 64.0 / 21.0];
/// The parabola through the finest three.
const CRUDER_WEIGHTS: [f64; RUNGS] = [0.0, 1.0 / 3.0, -2.0, 8.0 / 3.0];

/// Four steps, each half the one before.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Ladder {
    /// A power of two. Some engines count time in whole nanoseconds, and some pay for each
    /// distinct step, of which ladders then share most.
    finest_nanoseconds: u32,
}

impl Ladder {
    /// The coarsest ladder whose longest step is at most this, or else the finest there is.
    pub(crate) fn up_to(seconds: f64) -> Self {
        Self { finest_nanoseconds: 1 << ((seconds * 1e9 / 8.0) as u32).max(1).ilog2() }
    }

    /// In s.
    pub(crate) fn longest(self) -> f64 {
        self.step(0)
    }

    /// In s.
    pub(crate) fn shortest(self) -> f64 {
        self.step(RUNGS - 1)
    }

    fn step(self, rung: usize) -> f64 {
        f64::from(self.finest_nanoseconds) * f64::from(8 >> rung) / 1e9
    }

    /// How much an error in each measured change can grow in the extrapolated rate, in 1/s.
    pub(crate) fn error_gain(self) -> f64 {
        (0..RUNGS).map(|rung| WEIGHTS[rung].abs() / self.step(rung)).sum()
    }
}

/// How samples are to be stepped.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Pace {
    pub at_rest: Ladder,
    pub moving: Ladder,
    /// The steps that an effort takes to arrive.
    pub delay: usize,
}

impl Pace {
    pub(crate) fn ladder(&self, sample: &Sample) -> Ladder {
        if sample.at_rest() { self.at_rest } else { self.moving }
    }

    /// Which step is measured. In motion it is not the first, in which an engine that holds joints
    /// together by impulses has not yet felt how they curve.
    fn measured_step(&self, sample: &Sample) -> usize {
        self.delay.max(usize::from(!sample.at_rest()))
    }
}

/// What an engine did from a sample, in the limit of a small step. Vectors are generalised.
#[derive(Debug, Clone)]
pub(crate) struct Response {
    /// With the accelerations and the directions of sliding that the engine showed.
    pub sample: Sample,
    /// How much the accelerations change if the longest step is left out.
    pub doubt: DVector<f64>,
    /// The rate at which the positions changed.
    pub position_rates: DVector<f64>,
    /// The velocities that the engine reported.
    pub velocities: DVector<f64>,
    /// How long a step lasts, in s, if the engine went just as far in each of the four.
    pub fixed_step: Option<f64>,
}

/// Steps the engine from every sample, in one batch.
pub(crate) fn measure(
    simulation: &mut dyn Simulation,
    gravity: Vector3<f64>,
    samples: &[Sample],
    pace: &Pace,
) -> Result<Vec<Response>, EngineError> {
    let timestep = |&(index, rung): &(usize, usize)| pace.ladder(&samples[index]).step(rung);
    let mut order: Vec<(usize, usize)> =
        (0..samples.len()).flat_map(|index| (0..RUNGS).map(move |rung| (index, rung))).collect();
    // Changing the step is costly in some engines.
    order.sort_by(|a, b| timestep(b).total_cmp(&timestep(a)));
    let probes: Vec<Probe> = order
        .iter()
        .map(|entry| {
            let sample = &samples[entry.0];
            Probe {
                conditions: Conditions { gravity, timestep: timestep(entry) },
                state: sample.state.clone(),
                input: sample.input.clone(),
                steps: pace.measured_step(sample) + 1,
            }
        })
        .collect();
    let mut steps: Vec<Vec<Step>> = samples.iter().map(|_| Vec::with_capacity(RUNGS)).collect();
    for (&(index, _), path) in order.iter().zip(paths(simulation, &probes)?) {
        let [.., before, after] = path.as_slice() else { continue };
        steps[index].push(Step::between(before, after));
    }
    let respond =
        |(sample, steps): (&Sample, Vec<Step>)| extrapolate(sample, &steps, pace.ladder(sample));
    Ok(samples.iter().zip(steps).map(respond).collect())
}

/// For each probe, its first state and the state after each of its steps.
pub(crate) fn paths(
    simulation: &mut dyn Simulation,
    probes: &[Probe],
) -> Result<Vec<Vec<State>>, EngineError> {
    let Some(first) = probes.first() else { return Ok(Vec::new()) };
    let mut states = States::new(first.state.layout());
    simulation.probe(probes, &mut states)?;
    let asked: usize = probes.iter().map(|probe| probe.steps).sum();
    if states.len() != asked {
        let given = states.len();
        return Err(EngineError::Failed(format!(
            "the engine gave {given} states for {asked} steps"
        )));
    }
    let mut states = (0..asked).map(|index| states.state(index));
    let path = |probe: &Probe| {
        std::iter::once(probe.state.clone()).chain(states.by_ref().take(probe.steps)).collect()
    };
    Ok(probes.iter().map(path).collect())
}

/// One step of an engine, in generalised vectors.
struct Step {
    displacement: DVector<f64>,
    velocity_before: DVector<f64>,
    velocity_after: DVector<f64>,
}

impl Step {
    fn between(before: &State, after: &State) -> Self {
        let mut displacement = Vec::new();
        if let Some((before, after)) = before.base.zip(after.base) {
            displacement.extend((after.position - before.position).iter());
            displacement.extend((after.orientation / before.orientation).scaled_axis().iter());
        }
        displacement.extend(after.positions.iter().zip(&before.positions).map(|(a, b)| a - b));
        Self {
            displacement: displacement.into(),
            velocity_before: velocities(before).collect::<Vec<_>>().into(),
            velocity_after: velocities(after).collect::<Vec<_>>().into(),
        }
    }
}

fn extrapolate(sample: &Sample, steps: &[Step], ladder: Ladder) -> Response {
    let limit =
        |weights: [f64; RUNGS], value: &dyn Fn(&Step, f64) -> DVector<f64>| -> DVector<f64> {
            (0..RUNGS).map(|rung| value(&steps[rung], ladder.step(rung)) * weights[rung]).sum()
        };
    let acceleration =
        |step: &Step, seconds: f64| (&step.velocity_after - &step.velocity_before) / seconds;
    let accelerations = limit(WEIGHTS, &acceleration);
    let first_joint = accelerations.len() - sample.sliding.len();
    let sliding =
        (first_joint..accelerations.len()).map(|freedom| direction(steps, freedom)).collect();
    let Step { displacement, velocity_after, .. } = &steps[0];
    let ignores_step =
        displacement.norm() > 0.0 && steps.iter().all(|step| step.displacement == *displacement);
    Response {
        fixed_step: ignores_step
            .then(|| displacement.dot(velocity_after) / velocity_after.norm_squared()),
        doubt: &accelerations - limit(CRUDER_WEIGHTS, &acceleration),
        position_rates: limit(WEIGHTS, &|step, seconds| &step.displacement / seconds),
        velocities: limit(WEIGHTS, &|step, _| step.velocity_before.clone()),
        sample: Sample { accelerations: accelerations.data.into(), sliding, ..sample.clone() },
    }
}

/// The direction in which a freedom slides throughout every step, or 0.
fn direction(steps: &[Step], freedom: usize) -> f64 {
    let slides = |direction: &f64| {
        steps.iter().all(|step| {
            step.velocity_after[freedom] * direction > 0.0
                && step.velocity_before[freedom] * direction >= 0.0
        })
    };
    [1.0, -1.0].into_iter().find(slides).unwrap_or(0.0)
}
