//! Takes a scheme's steps on the exact model.

use model::{BodyTree, Conditions, Input, State};
use nalgebra::{Quaternion, UnitQuaternion, Vector3};

use super::{Damping, Scheme, Turn};
use crate::ReferenceError;
use crate::multibody::{Dynamics, Grip, StepTerms, row_rates};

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
    /// The base's own centre of mass, in its frame.
    base_center: Vector3<f64>,
    /// Scratch space for a trial step.
    trial: State,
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
            base_center: tree.bodies[0].mass_properties.center_of_mass,
            trial: initial.clone(),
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
            Scheme::ImplicitCoriolis => self.implicit_coriolis(input),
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
        let terms = if damping == Damping::ImplicitBeforeFriction {
            self.try_without_friction(input)?;
            StepTerms { damping_at: &self.trial.velocities, ..StepTerms::at(&self.state, false) }
        } else {
            StepTerms::at(&self.state, damping == Damping::Implicit)
        };
        let accelerations =
            self.dynamics.forward_over_step(&self.conditions, &self.state, input, terms)?;
        accelerate(&mut self.state, accelerations, self.conditions.timestep);
        self.advance_positions(turn);
        Ok(())
    }

    /// Sets `trial` to the present pose, with the velocities after a step of implicit damping.
    fn try_without_friction(&mut self, input: &Input) -> Result<(), ReferenceError> {
        let Self { dynamics, conditions, state, trial, .. } = self;
        let terms = StepTerms { friction: false, ..StepTerms::at(state, true) };
        let accelerations = dynamics.forward_over_step(conditions, state, input, terms)?;
        trial.base = state.base;
        trial.positions.copy_from_slice(&state.positions);
        trial.velocities.copy_from_slice(&state.velocities);
        accelerate(trial, accelerations, conditions.timestep);
        Ok(())
    }

    fn implicit_coriolis(&mut self, input: &Input) -> Result<(), ReferenceError> {
        self.try_without_friction(input)?;
        let Self { dynamics, conditions, state, trial, base_center, .. } = self;
        let terms = StepTerms { coriolis_at: trial, ..StepTerms::at(state, true) };
        let accelerations = dynamics.forward_over_step(conditions, state, input, terms)?;
        accelerate(state, accelerations, conditions.timestep);
        // The centre's acceleration is the origin's, plus α × arm, plus this centripetal term.
        if let (Some(base), Some(trial)) = (&mut state.base, &trial.base) {
            let (arm, spin) = (base.orientation * *base_center, &trial.angular_velocity);
            base.velocity += spin.cross(&spin.cross(&arm)) * conditions.timestep;
        }
        let center = *base_center;
        self.measure_base_at(center);
        self.advance_positions(Turn::Exponential);
        self.measure_base_at(-center);
        Ok(())
    }

    /// Moves the point that a free base's position and velocity are of, by a shift in its axes.
    fn measure_base_at(&mut self, shift: Vector3<f64>) {
        if let Some(base) = &mut self.state.base {
            let arm = base.orientation * shift;
            base.position += arm;
            base.velocity += base.angular_velocity.cross(&arm);
        }
    }

    /// Stops the joints that friction has stopped, and moves everything at its new velocity.
    fn advance_positions(&mut self, turn: Turn) {
        let step = self.conditions.timestep;
        let State { base, positions, velocities } = &mut self.state;
        if let Some(base) = base {
            base.position += base.velocity * step;
            base.orientation = turned(base.orientation, base.angular_velocity * step, turn);
        }
        for (joint, grip) in self.dynamics.grips().enumerate() {
            if grip == Grip::Stuck {
                velocities[joint] = 0.0;
            }
            positions[joint] += velocities[joint] * step;
        }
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

/// Adds a step's worth of generalised accelerations to the velocities.
fn accelerate(state: &mut State, accelerations: &[f64], step: f64) {
    let (of_base, of_joints) = accelerations.split_at(accelerations.len() - state.velocities.len());
    if let Some(base) = &mut state.base {
        base.velocity += Vector3::from_column_slice(&of_base[..3]) * step;
        base.angular_velocity += Vector3::from_column_slice(&of_base[3..]) * step;
    }
    for (velocity, acceleration) in state.velocities.iter_mut().zip(of_joints) {
        *velocity += acceleration * step;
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
