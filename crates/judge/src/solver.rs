//! The signs of an engine that holds its joints as constraints, and does not solve them exactly.

use backend::{Engine, Precision, Probe, Simulation};
use model::mechanism::{Builder, Joint, JointType, Link};
use model::{Conditions, Inertial, Input, State, States};
use nalgebra::{DVector, Isometry3, Matrix3, Vector3};

use crate::dice::Dice;
use crate::{Experiment, Result, panics};

/// In rad/s and s.
const SPEED: f64 = 2.0;
const DURATION: f64 = 0.5;

/// A coarse step and a fine one, in s.
const TIMESTEPS: [f64; 2] = [0.01, 0.001];

/// A hundredth of what is lost at the coarse step by projecting the velocity onto the joint.
const LEAST_SHARE: f64 = 1e-4;

/// The efforts of a nudge, as a share of the root of each dof's inertia. No limit clamps so little.
const NUDGE: f64 = 1e-3;

/// In s. Whatever the forces, the first changes a velocity less than the second does.
const SHORT_STEPS: [f64; 2] = [128e-9, 262_144e-9];

/// That shorter steps disturb the velocities more, as a clause, if they do.
///
/// A solver that corrects positions, and takes its velocities from them, divides their round-off by
/// the step. Single steps then show that noise, and any model that is fitted to them is invented.
pub(crate) fn noise_of_short_steps(
    simulation: &mut dyn Simulation,
    experiment: &Experiment,
) -> Option<String> {
    const GIVEN: f64 = 0.1;
    // One pose may round well by luck.
    let start = |pose: i32| {
        let mut state = experiment.start().clone();
        state.positions.iter_mut().for_each(|position| *position += 0.003 * f64::from(pose));
        state.generalized_velocities_mut().for_each(|velocity| *velocity = GIVEN);
        experiment.mechanism().couple(&mut state);
        state
    };
    let starts: Vec<State> = (0..8).map(start).collect();
    let [short, long] = SHORT_STEPS.map(|timestep| {
        let conditions = Conditions { gravity: Vector3::zeros(), timestep };
        let probe = |state: &State| Probe {
            conditions,
            state: state.clone(),
            input: Input::zero(state.positions.len()),
            steps: 1,
        };
        let mut states = States::of(&starts[0].coordinates());
        simulation.probe(&starts.iter().map(probe).collect::<Vec<_>>(), &mut states).ok()?;
        let changes = (0..states.len()).zip(&starts).map(|(index, before)| {
            let after = states.state(index);
            let pairs = after.generalized_velocities().zip(before.generalized_velocities());
            pairs.map(|(after, before)| (after - before).abs()).fold(0.0, f64::max)
        });
        changes.reduce(f64::max)
    });
    let (short, long) = short.zip(long)?;
    (short > 0.1 * GIVEN && short > 10.0 * long).then(|| {
        format!(
            "a step of {:.1e} s changes a velocity of {GIVEN} by {short:.1e}, and one of {:.1e} s by \
             only {long:.1e}",
            SHORT_STEPS[0], SHORT_STEPS[1]
        )
    })
}

/// How a hinge's speed changed, as a clause, if only a constraint's error accounts for it.
///
/// No force acts on a hinge that spins without gravity, so every integrator in joint coordinates
/// keeps its speed exactly. A force that the model lacks would not shrink with the step.
pub(crate) fn constraint_error(engine: &Engine, failed: &Experiment) -> Option<String> {
    // The user's own model is of one robot, and never of this hinge.
    failed.mechanism().joints().first().filter(|_| !engine.fixed().model)?;
    // An engine that cannot run this gives no evidence, and has its verdict already.
    let [coarse, fine] = panics::caught("the hinge", || speed_changes(engine)).ok()?;
    (coarse > LEAST_SHARE && fine < 0.5 * coarse).then(|| {
        format!(
            "a hinge that spins freely changes its speed by {:.2}% in {DURATION} s at a step of {} s, \
             where any integrator in joint coordinates is exact",
            100.0 * coarse,
            TIMESTEPS[0]
        )
    })
}

/// At each of the steps, as a share of the speed.
fn speed_changes(engine: &Engine) -> Result<[f64; 2]> {
    let inertial = |x| Inertial {
        mass: 1.0,
        link_from_inertial: Isometry3::translation(x, 0.0, 0.0),
        tensor: Matrix3::identity() * 0.01,
    };
    let mut parts = Builder::new("hinge", Link::new("stand", Some(inertial(0.0))));
    let hinge = Joint::new("hinge", JointType::Continuous, 0, Vector3::z_axis());
    parts.attach(hinge, Link::new("rod", Some(inertial(0.25))));
    let mut simulation = engine.build(&parts.build().into())?;
    let start = State { base: None, positions: vec![0.0], velocities: vec![SPEED] };
    let [coarse, fine] = TIMESTEPS.map(|timestep| -> Result<f64> {
        let (mut states, steps) = (States::of(&start.coordinates()), (DURATION / timestep).round());
        simulation.reset(&Conditions { gravity: Vector3::zeros(), timestep }, &start)?;
        simulation.step(&Input::zero(1), steps as usize, &mut states)?;
        let speed =
            states.len().checked_sub(1).map_or(f64::NAN, |last| states.state(last).velocities[0]);
        Ok((speed / SPEED - 1.0).abs())
    });
    Ok([coarse?, fine?])
}

/// How far the robot's response to two nudges is from reciprocal, as a clause, if that is more than
/// round-off.
///
/// Any mass matrix is symmetric, whatever its masses: one nudge does as much work on the other's
/// response as the other does on its. A solver that sweeps its constraints in turn, and stops early,
/// breaks that. So can friction, and a robot with friction gives no evidence.
pub(crate) fn asymmetry(
    simulation: &mut dyn Simulation,
    experiment: &Experiment,
    precision: Precision,
) -> Option<String> {
    let (mechanism, mut rest) = (experiment.mechanism(), experiment.start().clone());
    if mechanism.joints().iter().any(|joint| joint.friction != 0.0) {
        return None;
    }
    rest.generalized_velocities_mut().for_each(|velocity| *velocity = 0.0);
    let sizes = experiment.dynamics().mass_matrix(&rest).diagonal().map(|it| NUDGE * it.sqrt());
    let nudge = |purpose| {
        let draws = Dice { mechanism, seed: 0 }.draws(purpose, 1.0);
        sizes.component_mul(&DVector::from_vec(draws))
    };
    let nudges = [&sizes * 0.0, nudge("first nudge"), nudge("second nudge")];
    let conditions =
        Conditions { gravity: Vector3::zeros(), timestep: experiment.clock().timestep() };
    let probes = nudges.each_ref().map(|forces| {
        let input = rest.coordinates().input(forces.as_slice());
        Probe { conditions, state: rest.clone(), input, steps: 1 }
    });
    let mut states = States::of(&rest.coordinates());
    simulation.probe(&probes, &mut states).ok().filter(|()| states.len() == probes.len())?;
    let work = |nudge: usize, response: usize| {
        let (after, unnudged) = (states.state(response), states.state(0));
        let gained = after.generalized_velocities().zip(unnudged.generalized_velocities());
        gained
            .zip(&nudges[nudge])
            .map(|((with, without), force)| (with - without) * force)
            .sum::<f64>()
    };
    let share = (work(1, 2) - work(2, 1)).abs() / (work(1, 1) * work(2, 2)).sqrt();
    (share > precision.epsilon().sqrt()).then(|| {
        format!("its response to efforts is asymmetric by {share:.1e} of itself, which no mass matrix gives")
    })
}
