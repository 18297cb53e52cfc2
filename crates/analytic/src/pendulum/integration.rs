//! The motion where there is no closed form: integrated from one stop or change of torque to the next.

use model::Schedule;

use super::dynamics::Problem;
use super::{Pendulum, PendulumState};
use crate::{ReferenceError, Solution, ode};

pub(super) fn integrate(problem: Problem) -> Result<Solution<Vec<PendulumState>>, ReferenceError> {
    let Problem { pendulum, initial, torques, times } = problem;
    let mut swing = Swing { pendulum, torques, torque: 0.0, direction: None };
    let mut states = Vec::with_capacity(times.len());
    let record = |row: &[f64]| states.push(from_row(row));
    let solution = ode::solve(&mut swing, &[initial.angle, initial.rate], times, record)?;
    Ok(solution.with_states(states))
}

fn from_row(row: &[f64]) -> PendulumState {
    PendulumState { angle: row[0], rate: row[1] }
}

#[derive(Debug, Clone)]
struct Swing<'a> {
    pendulum: &'a Pendulum,
    torques: &'a Schedule<f64>,
    torque: f64,
    /// The way that friction opposes. `None` while stuck, which only a new torque can end.
    direction: Option<f64>,
}

impl Swing<'_> {
    /// Positive until it turns back. `None` if that would change nothing in the equation.
    fn headway(&self, rate: f64) -> Option<f64> {
        self.direction.filter(|_| self.pendulum.friction > 0.0).map(|direction| direction * rate)
    }
}

impl ode::System for Swing<'_> {
    fn derivative(&mut self, row: &[f64], rates: &mut [f64]) -> Result<(), ReferenceError> {
        let state = from_row(row);
        let slipping =
            |direction| self.pendulum.slipping_acceleration(state, self.torque, direction);
        rates.copy_from_slice(&[state.rate, self.direction.map_or(0.0, slipping)]);
        Ok(())
    }

    fn restart(&mut self, time: f64, row: &mut [f64]) -> Result<Option<f64>, ReferenceError> {
        if self.headway(row[1]).is_some_and(|headway| headway <= 0.0) {
            row[1] = 0.0;
        }
        self.torque = *self.torques.at(time);
        self.direction = self.pendulum.direction(from_row(row), self.torque);
        Ok(self.torques.next_change(time))
    }

    fn guards(&mut self, row: &[f64], values: &mut Vec<f64>) -> Result<(), ReferenceError> {
        values.extend(self.headway(row[1]));
        Ok(())
    }

    fn is_velocity(&self, index: usize) -> bool {
        index == 1
    }

    fn decay_rate(&mut self, _row: &[f64]) -> f64 {
        self.direction.map_or(0.0, |_| self.pendulum.damping / self.pendulum.inertia)
    }
}
