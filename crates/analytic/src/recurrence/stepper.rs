//! Takes a scheme's steps on the exact model.

use model::{Conditions, Input, Mechanism, State, Targets};
use nalgebra::{Quaternion, UnitQuaternion, Vector3};

use super::{Damping, Scheme, Turn};
use crate::Result;
use crate::multibody::{Dynamics, Grip, Implicit, StepTerms};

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
    mechanism: Mechanism,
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
    /// At a state of the mechanism.
    pub fn start(
        mechanism: &Mechanism,
        scheme: Scheme,
        conditions: &Conditions,
        initial: &State,
    ) -> Self {
        let row = vec![0.0; initial.coordinates().width()];
        Self {
            mechanism: mechanism.clone(),
            dynamics: Dynamics::of(mechanism),
            scheme,
            conditions: *conditions,
            state: initial.clone(),
            steps: 0,
            base_center: mechanism.bodies()[0].mass_properties.center_of_mass,
            trial: initial.clone(),
            rates: std::array::from_fn(|_| row.clone()),
            stage: row.clone(),
            start: row,
        }
    }

    /// Sets the servos' targets, which are zero at first.
    pub fn aim(&mut self, targets: &Targets) {
        self.dynamics.aim(targets);
    }

    /// The state that the next step starts from, to edit.
    pub fn state_mut(&mut self) -> &mut State {
        &mut self.state
    }

    /// Takes one step, and returns the state after it.
    ///
    /// A scheme that is unstable at this step diverges as an engine would, to huge values and NaN.
    ///
    /// # Errors
    /// If the mass matrix is not positive definite, which a diverged state can cause too.
    pub fn step(&mut self, input: &Input) -> Result<&State> {
        match self.scheme {
            Scheme::SemiImplicitEuler { damping, turn } => self.semi_implicit(input, damping, turn),
            Scheme::ImplicitCoriolis => self.implicit_coriolis(input),
            Scheme::ImplicitDrives { stiffness } => self.implicit_drives(input, stiffness),
            Scheme::BodyFrameEuler => self.in_body_frame(input),
            Scheme::ExplicitEuler => self.runge_kutta(input, EULER),
            Scheme::Midpoint => self.runge_kutta(input, MIDPOINT),
            Scheme::RungeKutta3 => self.runge_kutta(input, KUTTA_3),
            Scheme::RungeKutta4 => self.runge_kutta(input, CLASSICAL_4),
        }
        .map_err(|error| error.at(self.steps as f64 * self.conditions.timestep))?;
        self.steps += 1;
        Ok(&self.state)
    }

    fn semi_implicit(&mut self, input: &Input, damping: Damping, turn: Turn) -> Result<()> {
        let terms = if damping == Damping::ImplicitBeforeFriction {
            self.try_without_friction(input)?;
            StepTerms {
                damping_at: &self.trial.velocities,
                ..StepTerms::at(&self.state, Implicit::Nothing)
            }
        } else {
            let implicit = damping == Damping::Implicit;
            StepTerms::at(&self.state, if implicit { Implicit::Damping } else { Implicit::Nothing })
        };
        let accelerations =
            self.dynamics.forward_over_step(&self.conditions, &self.state, input, terms)?;
        accelerate(&mut self.state, accelerations, self.conditions.timestep);
        self.advance_positions(turn);
        Ok(())
    }

    fn implicit_drives(&mut self, input: &Input, stiffness: bool) -> Result<()> {
        let Self { dynamics, conditions, state, .. } = self;
        let implicit = if stiffness { Implicit::Stiffness } else { Implicit::VelocityGains };
        let accelerations =
            dynamics.forward_over_step(conditions, state, input, StepTerms::at(state, implicit))?;
        accelerate(state, accelerations, conditions.timestep);
        self.advance_positions(Turn::Exponential);
        Ok(())
    }

    fn in_body_frame(&mut self, input: &Input) -> Result<()> {
        let Self { dynamics, conditions, state, .. } = self;
        let (terms, before) = (StepTerms::at(state, Implicit::Damping), state.base);
        let accelerations = dynamics.forward_over_step(conditions, state, input, terms)?;
        accelerate(state, accelerations, conditions.timestep);
        // Seen from the base, a steady velocity turns backwards.
        if let (Some(base), Some(before)) = (&mut state.base, before) {
            base.velocity -= before.angular_velocity.cross(&before.velocity) * conditions.timestep;
        }
        self.advance_positions(Turn::Exponential);
        if let (Some(base), Some(before)) = (&mut self.state.base, before) {
            base.velocity = base.orientation * (before.orientation.inverse() * base.velocity);
        }
        Ok(())
    }

    /// Sets `trial` to the present pose, with the velocities after a step of implicit damping.
    fn try_without_friction(&mut self, input: &Input) -> Result<()> {
        let Self { dynamics, conditions, state, trial, .. } = self;
        let terms = StepTerms { friction: false, ..StepTerms::at(state, Implicit::Damping) };
        let accelerations = dynamics.forward_over_step(conditions, state, input, terms)?;
        trial.base = state.base;
        trial.positions.copy_from_slice(&state.positions);
        trial.velocities.copy_from_slice(&state.velocities);
        accelerate(trial, accelerations, conditions.timestep);
        Ok(())
    }

    fn implicit_coriolis(&mut self, input: &Input) -> Result<()> {
        self.try_without_friction(input)?;
        let Self { dynamics, conditions, state, trial, base_center, .. } = self;
        let terms = StepTerms { coriolis_at: trial, ..StepTerms::at(state, Implicit::Damping) };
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
        for (velocity, grip) in self.state.velocities.iter_mut().zip(self.dynamics.grips()) {
            if grip == Grip::Stuck {
                *velocity = 0.0;
            }
        }
        let before = self.state.base.unwrap_or_default().orientation;
        self.state.coordinates().integrate(&mut self.state, step);
        self.mechanism.couple(&mut self.state);
        if let (Some(base), Turn::Cayley) = (&mut self.state.base, turn) {
            let change = Quaternion::from_parts(1.0, base.angular_velocity * step * 0.5);
            base.orientation = UnitQuaternion::new_normalize(change * *before);
        }
    }

    fn runge_kutta(&mut self, input: &Input, tableau: Tableau) -> Result<()> {
        let Conditions { gravity, timestep } = &self.conditions;
        self.start.clear();
        self.start.extend(self.state.values());
        for (index, weights) in tableau.iter().enumerate() {
            let accelerations = self.dynamics.forward(gravity, &self.state, input)?;
            self.state.coordinates().row_rates(&self.state, accelerations, &mut self.rates[index]);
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
    for (velocity, acceleration) in state.generalized_velocities_mut().zip(accelerations) {
        *velocity += acceleration * step;
    }
}
