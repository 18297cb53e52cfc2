//! Takes a scheme's steps on the exact model.

use model::{BodyTree, Conditions, Input, State};
use nalgebra::{Quaternion, UnitQuaternion, Vector3};

use super::{Damping, Scheme, Turn};
use crate::ReferenceError;
use crate::multibody::{Dynamics, Grip, row_rates};

/// Each row weights the rates so far into the next stage's state, and the last into the result.
type Tableau = &'static [&'static [f64]];

const EULER: Tableau = &[&[1.0]];
const MIDPOINT: Tableau = &[&[0.5], &[0.0, 1.0]];
const KUTTA_3: Tableau = &[&[0.5], &[-1.0, 2.0], &[1.0 / 6.0, 2.0 / 3.0, 1.0 / 6.0]];
const CLASSICAL_4: Tableau =
    &[&[0.5], &[0.0, 0.5], &[0.0, 0.0, 1.0], &[1.0 / 6.0, 1.0 / 3.0, 1.0 / 3.0, 1.0 / 6.0]];

/// A robot that is stepped by a textbook scheme.
#[derive(Debug, Clone)]
pub struct Recurrence {
    dynamics: Dynamics,
    scheme: Scheme,
    conditions: Conditions,
    state: State,
    steps: usize,
    /// Scratch rows: the step's start, a stage's state, and each stage's rates.
    start: Vec<f64>,
    stage: Vec<f64>,
    rates: [Vec<f64>; CLASSICAL_4.len()],
}

impl Recurrence {
    /// At a state. The base floats if that has one.
    pub fn new(tree: &BodyTree, scheme: Scheme, conditions: &Conditions, initial: &State) -> Self {
        let row = vec![0.0; initial.layout().width()];
        Self {
            dynamics: Dynamics::new(tree, initial.base.is_some()),
            scheme,
            conditions: *conditions,
            state: initial.clone(),
            steps: 0,
            rates: std::array::from_fn(|_| row.clone()),
            stage: row.clone(),
            start: row,
        }
    }

    /// Takes one step, and returns the state after it.
    ///
    /// A scheme that is unstable at this step diverges as an engine would, to huge values and NaN.
    ///
    /// # Errors
    /// If the mass matrix is not positive definite, which a diverged state can cause too.
    pub fn step(&mut self, input: &Input) -> Result<&State, ReferenceError> {
        match self.scheme {
            Scheme::SemiImplicitEuler { damping, turn } => self.semi_implicit(input, damping, turn),
            Scheme::ExplicitEuler => self.runge_kutta(input, EULER),
            Scheme::Midpoint => self.runge_kutta(input, MIDPOINT),
            Scheme::RungeKutta3 => self.runge_kutta(input, KUTTA_3),
            Scheme::RungeKutta4 => self.runge_kutta(input, CLASSICAL_4),
        }
        .map_err(|error| error.at(self.steps as f64 * self.conditions.timestep))?;
        self.steps += 1;
        Ok(&self.state)
    }

    fn semi_implicit(
        &mut self,
        input: &Input,
        damping: Damping,
        turn: Turn,
    ) -> Result<(), ReferenceError> {
        let step = self.conditions.timestep;
        let implicit = damping == Damping::Implicit;
        let accelerations =
            self.dynamics.forward_over_step(&self.conditions, &self.state, input, implicit)?;
        let State { base, positions, velocities } = &mut self.state;
        let (of_base, of_joints) = accelerations.split_at(accelerations.len() - velocities.len());
        if let Some(base) = base {
            base.velocity += Vector3::from_column_slice(&of_base[..3]) * step;
            base.angular_velocity += Vector3::from_column_slice(&of_base[3..]) * step;
            base.position += base.velocity * step;
            base.orientation = turned(base.orientation, base.angular_velocity * step, turn);
        }
        for (velocity, acceleration) in velocities.iter_mut().zip(of_joints) {
            *velocity += acceleration * step;
        }
        for (joint, grip) in self.dynamics.grips().enumerate() {
            if grip == Grip::Stuck {
                velocities[joint] = 0.0;
            }
            positions[joint] += velocities[joint] * step;
        }
        Ok(())
    }

    fn runge_kutta(&mut self, input: &Input, tableau: Tableau) -> Result<(), ReferenceError> {
        let Conditions { gravity, timestep } = &self.conditions;
        self.start.clear();
        self.start.extend(self.state.values());
        for (index, weights) in tableau.iter().enumerate() {
            let accelerations = self.dynamics.forward(gravity, &self.state, input)?;
            row_rates(&self.state, accelerations, &mut self.rates[index]);
            for (column, value) in self.stage.iter_mut().enumerate() {
                let terms = weights.iter().zip(&self.rates);
                let rate: f64 = terms.map(|(weight, rates)| weight * rates[column]).sum();
                *value = self.start[column] + timestep * rate;
            }
            self.state.set_from_row(&self.stage);
        }
        Ok(())
    }
}

/// An orientation after a step, where `sweep` is the step times the angular velocity.
fn turned(from: UnitQuaternion<f64>, sweep: Vector3<f64>, turn: Turn) -> UnitQuaternion<f64> {
    let change = match turn {
        Turn::Exponential => UnitQuaternion::new_eps(sweep, 0.0).into_inner(),
        Turn::Cayley => Quaternion::from_parts(1.0, sweep * 0.5),
    };
    UnitQuaternion::new_normalize(change * from.into_inner())
}
