//! The true motion of a pendulum: in closed form where there is one, and otherwise integrated.

use model::scenario::RobotScenario;
use model::{Schedule, States};

use super::dynamics::Problem;
use super::integration::integrate;
use super::{EllipticSolution, Pendulum, PendulumState, rotor};
use crate::{ReferenceError, Result, Solution};

/// What a closed form may lose to rounding, relative to the largest value so far.
const ROUNDING: f64 = 16.0 * f64::EPSILON;

type Swings = Solution<Vec<PendulumState>>;

/// The true motion of a scenario, at times in s that rise from zero or later.
///
/// `None` unless the robot is a [`Pendulum`], under efforts that are not sampled.
///
/// # Errors
/// If the hinge turns no inertia, or the integrator cannot keep its accuracy.
///
/// # Panics
/// May panic unless the times are finite, at least zero and in order.
pub fn trajectory(scenario: &RobotScenario, times: &[f64]) -> Option<Result<Solution<States>>> {
    let mechanism = &scenario.robot.mechanism;
    let pendulum =
        Pendulum::of(mechanism, &scenario.gravity).filter(|_| scenario.control_period.is_none())?;
    if pendulum.inertia <= 0.0 {
        let joint = Some(mechanism.joints()[0].name.clone());
        return Some(Err(ReferenceError::SingularMassMatrix { joint }));
    }
    let start = &scenario.initial;
    let initial = PendulumState { angle: start.positions[0], rate: start.velocities[0] };
    let rows = scenario.inputs.rows().iter().map(|(time, input)| (*time, input.efforts[0]));
    let torques = Schedule::from_rows(rows.collect())?;
    Some(motion(Problem { pendulum: &pendulum, initial, torques: &torques, times }).map(
        |solution| {
            let mut states = States::of(&mechanism.coordinates());
            solution.states.iter().for_each(|state| states.push_row([state.angle, state.rate]));
            let Solution { position_errors, velocity_errors, method, warnings, .. } = solution;
            Solution { states, position_errors, velocity_errors, method, warnings }
        },
    ))
}

fn motion(problem: Problem) -> Result<Swings> {
    let Problem { pendulum, initial, torques, times } = problem;
    let all_torques = || torques.rows().iter().map(|row| row.1);
    if all_torques().all(|torque| torque == 0.0)
        && let Some(solution) = elliptic(pendulum, initial, times)
    {
        Ok(solution)
    } else if all_torques().all(|torque| pendulum.direction(initial, torque).is_none()) {
        let exact = times.iter().map(|_| (initial, PendulumState::default()));
        Ok(closed_form("closed form (at rest)", exact))
    } else if pendulum.level_torque == 0.0 {
        Ok(without_gravity(problem))
    } else {
        integrate(problem)
    }
}

/// The formula is exact, but near the separatrix it magnifies the rounding of its own parameters.
/// So its error is taken from two problems that differ from this one by rounding alone.
fn elliptic(pendulum: &Pendulum, initial: PendulumState, times: &[f64]) -> Option<Swings> {
    let exact = EllipticSolution::new(pendulum, initial)?;
    let [higher, lower] = [1.0, -1.0].map(|sign| {
        let (pendulum, initial) = pendulum.neighbour(initial, sign);
        EllipticSolution::new(&pendulum, initial)
    });
    let neighbours = [higher?, lower?];
    let samples = times.iter().map(|&time| {
        let state = exact.at(time);
        let [higher, lower] = neighbours.map(|neighbour| neighbour.at(time));
        let error = |value: fn(PendulumState) -> f64, scale: f64| {
            let stray =
                (value(higher) - value(state)).abs().max((value(lower) - value(state)).abs());
            stray + ROUNDING * (value(state).abs() + scale)
        };
        let angle = error(|state| state.angle, 1.0);
        let rate = error(|state| state.rate, pendulum.natural_frequency());
        (state, PendulumState { angle, rate })
    });
    Some(closed_form("closed form (Jacobi elliptic functions)", samples))
}

fn without_gravity(problem: Problem) -> Swings {
    let mut top_speed = problem.initial.rate.abs();
    let states = rotor::motion(problem).into_iter();
    let samples = states.zip(problem.times).map(|((state, stretches), time)| {
        top_speed = top_speed.max(state.rate.abs());
        let rounding = ROUNDING * f64::from(stretches);
        let angle = rounding * (state.angle.abs() + top_speed * time);
        (state, PendulumState { angle, rate: rounding * top_speed })
    });
    closed_form("closed form (exponentials between stops)", samples)
}

/// From each state with the size of its error.
fn closed_form(
    method: &str,
    samples: impl Iterator<Item = (PendulumState, PendulumState)>,
) -> Swings {
    let (mut angle, mut rate) = (0.0_f64, 0.0_f64);
    let worst_so_far = |(state, error): (_, PendulumState)| {
        (angle, rate) = (angle.max(error.angle), rate.max(error.rate));
        (state, (angle, rate))
    };
    let (states, (position_errors, velocity_errors)) = samples.map(worst_so_far).unzip();
    Solution { states, position_errors, velocity_errors, method: method.into(), warnings: vec![] }
}
