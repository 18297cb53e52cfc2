//! Measures an engine's accelerations with its integrator's part taken out.
//!
//! Whatever the scheme, the change of velocity over a step, divided by the step, is the true
//! acceleration plus a power series in the step. Four steps h, h/2, h/4 and h/8 extrapolate that
//! series to zero (Richardson), which leaves a term in h⁴.

use backend::{EngineError, Probe, Simulation};
use model::{Conditions, State, States};
use nalgebra::{DVector, Vector3};

use crate::Result;
use crate::sample::Sample;

const LEVELS: usize = 4;
/// The cubic through the four levels, at a step of zero.
const WEIGHTS: [f64; LEVELS] = [-1.0 / 21.0, 2.0 / 3.0, -8.0 / 3.0, 64.0 / 21.0];
/// The parabola through the finest three.
const CRUDER_WEIGHTS: [f64; LEVELS] = [0.0, 1.0 / 3.0, -2.0, 8.0 / 3.0];

/// Four steps, each half the one before.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Halvings {
    /// A power of two. Some engines count time in whole nanoseconds, and some pay for each
    /// distinct step, of which halvings then share most.
    finest_nanoseconds: u32,
}

impl Halvings {
    /// The coarsest whose longest step is at most this, or else the finest there is.
    pub(crate) fn up_to(seconds: f64) -> Self {
        Self { finest_nanoseconds: 1 << ((seconds * 1e9 / 8.0) as u32).max(1).ilog2() }
    }

    /// In s.
    pub(crate) fn longest(self) -> f64 {
        self.step(0)
    }

    /// In s.
    pub(crate) fn shortest(self) -> f64 {
        self.step(LEVELS - 1)
    }

    fn step(self, level: usize) -> f64 {
        f64::from(self.finest_nanoseconds) * f64::from(8 >> level) / 1e9
    }

    /// How much an error in each measured change can grow in the extrapolated rate, in 1/s.
    pub(crate) fn error_gain(self) -> f64 {
        (0..LEVELS).map(|level| WEIGHTS[level].abs() / self.step(level)).sum()
    }
}

/// How samples are to be stepped.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Pace {
    pub at_rest: Halvings,
    pub moving: Halvings,
    /// The steps that an effort takes to arrive.
    pub delay: usize,
}

impl Pace {
    pub(crate) fn halvings(&self, sample: &Sample) -> Halvings {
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
    /// The same over the first step alone, at its longest.
    pub first_rates: DVector<f64>,
    /// The change of velocity that a step makes however short it is. A correct engine has none.
    pub jumps: DVector<f64>,
    /// The velocities that the engine reported.
    pub velocities: DVector<f64>,
    /// Whether a step in motion left every velocity just as it was.
    pub stalled: bool,
    /// How long a step lasts, in s, if the engine went just as far in each of the four.
    pub fixed_step: Option<f64>,
}

/// Steps the engine from every sample, in one batch for each set of targets.
pub(crate) fn measure(
    simulation: &mut dyn Simulation,
    gravity: Vector3<f64>,
    samples: &[Sample],
    pace: &Pace,
) -> Result<Vec<Response>> {
    let timestep = |&(index, level): &(usize, usize)| pace.halvings(&samples[index]).step(level);
    let mut order: Vec<(usize, usize)> =
        (0..samples.len()).flat_map(|index| (0..LEVELS).map(move |level| (index, level))).collect();
    // Changing the step is costly in some engines.
    order.sort_by(|a, b| timestep(b).total_cmp(&timestep(a)));
    let probe = |entry: &(usize, usize)| {
        let sample = &samples[entry.0];
        let conditions = Conditions { gravity, timestep: timestep(entry) };
        sample.probe(conditions, pace.measured_step(sample) + 1)
    };

    let mut steps: Vec<Vec<Step>> = samples.iter().map(|_| Vec::with_capacity(LEVELS)).collect();
    let mut first_moves = vec![None; samples.len()];
    while let Some(&(first, _)) = order.first() {
        let batch: Vec<_> = order
            .extract_if(.., |entry| samples[entry.0].targets == samples[first].targets)
            .collect();
        samples[first].aim(simulation)?;
        let probes: Vec<Probe> = batch.iter().map(probe).collect();
        for (&(index, _), path) in batch.iter().zip(paths(simulation, &probes)?) {
            let [.., before, after] = path.as_slice() else { continue };
            steps[index].push(Step::between(before, after));
            first_moves[index].get_or_insert_with(|| displacement(&path[0], &path[1]));
        }
    }
    let respond = |((sample, steps), first_move): ((&Sample, Vec<Step>), DVector<f64>)| {
        extrapolate(sample, &steps, first_move, pace.halvings(sample))
    };
    Ok(samples.iter().zip(steps).zip(first_moves.into_iter().flatten()).map(respond).collect())
}

/// The generalised displacement from one state's positions to another's.
pub(crate) fn displacement(before: &State, after: &State) -> DVector<f64> {
    let [from, to] = [before, after].map(|state| state.values().collect::<Vec<_>>());
    before.coordinates().difference(&from, &to).collect::<Vec<_>>().into()
}

/// A state's generalised velocities.
pub(crate) fn velocities(state: &State) -> DVector<f64> {
    state.generalized_velocities().collect::<Vec<_>>().into()
}

/// For each probe, its first state and the state after each of its steps.
pub(crate) fn paths(simulation: &mut dyn Simulation, probes: &[Probe]) -> Result<Vec<Vec<State>>> {
    let Some(first) = probes.first() else { return Ok(Vec::new()) };
    let mut states = States::of(&first.state.coordinates());
    simulation.probe(probes, &mut states)?;
    let asked: usize = probes.iter().map(|probe| probe.steps).sum();
    if states.len() != asked {
        let problem = format!("the engine gave {} states for {asked} steps", states.len());
        return Err(EngineError::Failed(problem));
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
        Self {
            displacement: displacement(before, after),
            velocity_before: velocities(before),
            velocity_after: velocities(after),
        }
    }
}

fn extrapolate(
    sample: &Sample,
    steps: &[Step],
    first_move: DVector<f64>,
    halvings: Halvings,
) -> Response {
    let limit = |weights: [f64; LEVELS], value: &dyn Fn(&Step, f64) -> DVector<f64>| {
        let term = |level: usize| value(&steps[level], halvings.step(level)) * weights[level];
        (0..LEVELS).map(term).sum::<DVector<f64>>()
    };
    let acceleration =
        |step: &Step, seconds: f64| (&step.velocity_after - &step.velocity_before) / seconds;
    let accelerations = limit(WEIGHTS, &acceleration);
    let first_joint = accelerations.len() - sample.sliding.len();
    let sliding = (first_joint..accelerations.len()).map(|dof| direction(steps, dof)).collect();
    let Step { displacement, velocity_after, .. } = &steps[0];
    let ignores_step =
        displacement.norm() > 0.0 && steps.iter().all(|step| step.displacement == *displacement);
    Response {
        fixed_step: ignores_step
            .then(|| displacement.dot(velocity_after) / velocity_after.norm_squared()),
        doubt: &accelerations - limit(CRUDER_WEIGHTS, &acceleration),
        position_rates: limit(WEIGHTS, &|step, seconds| &step.displacement / seconds),
        stalled: !sample.at_rest()
            && steps.iter().any(|step| step.velocity_after == step.velocity_before),
        first_rates: first_move / halvings.longest(),
        jumps: limit(WEIGHTS, &|step, _| &step.velocity_after - &step.velocity_before),
        velocities: limit(WEIGHTS, &|step, _| step.velocity_before.clone()),
        sample: Sample { accelerations: accelerations.data.into(), sliding, ..sample.clone() },
    }
}

/// The direction in which a dof slides throughout every step, or 0.
fn direction(steps: &[Step], dof: usize) -> f64 {
    let slides = |direction: &f64| {
        steps.iter().all(|step| {
            step.velocity_after[dof] * direction > 0.0
                && step.velocity_before[dof] * direction >= 0.0
        })
    };
    [1.0, -1.0].into_iter().find(slides).unwrap_or(0.0)
}

/// The dofs whose velocity changed at no sample, though it was meant to.
pub(crate) fn never_moved(
    intended: &[Sample],
    responses: &[Response],
) -> impl Iterator<Item = usize> {
    let dofs = responses.first().map_or(0, |response| response.sample.accelerations.len());
    (0..dofs).filter(|&dof| {
        responses.iter().all(|response| response.sample.accelerations[dof] == 0.0)
            && intended.iter().any(|sample| sample.accelerations[dof] != 0.0)
    })
}
