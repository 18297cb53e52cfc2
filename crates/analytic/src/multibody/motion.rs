//! A robot's true motion.

use model::scenario::RobotScenario;
use model::{Clock, Coordinates, Feature, Input, Mechanism, Motion, State, States};
use nalgebra::Vector3;

use super::Dynamics;
use super::friction::Grip;
use crate::ode::{self, System};
use crate::{Result, Solution};

/// A joint breaks away this far past its friction, relative to it, and stops this far past zero
/// speed. Without these margins round-off could switch it back and forth for ever.
const BREAKAWAY_MARGIN: f64 = 1e-12;
const STOP_MARGIN: f64 = 1e-15;

/// Likewise, a servo enters and leaves its clamp this far past it, relative to 1 + the limit.
const CLAMP_MARGIN: f64 = 1e-13;

/// While a joint is stuck, no other turns further than this in a step, in rad. A steady spin is
/// exact at any step, but the load that it puts on the stuck joint still comes and goes.
const LARGEST_TURN: f64 = 1.0;

/// The true motion of a robot at the given times, in s.
///
/// # Errors
/// If the mass matrix is not positive definite, or if the motion is too violent to follow.
///
/// # Panics
/// Unless `times` are finite, at least zero and in order.
pub fn trajectory(scenario: &RobotScenario, times: &[f64]) -> Result<Solution<States>> {
    let mechanism = &scenario.robot.mechanism;
    let sampled = scenario.control_period.map(|_| {
        mechanism.edited(|parts| Feature::OF_A_DRIVE.iter().for_each(|&it| parts.remove(it)))
    });
    let mut system = RobotSystem {
        scenario,
        mechanism,
        dynamics: Dynamics::of(sampled.as_ref().unwrap_or(mechanism)),
        coordinates: mechanism.coordinates(),
        state: scenario.initial.clone(),
        input: scenario.inputs.at(0.0).clone(),
        samples: 0,
    };
    let mut state = scenario.initial.clone();
    if let Some(base) = &mut state.base {
        base.angular_velocity = base.orientation.inverse() * base.angular_velocity;
    }
    let initial: Vec<_> = state.values().collect();
    let mut states = States::of(&mechanism.coordinates());
    let solution = ode::solve(&mut system, &initial, times, |row| {
        unpack(mechanism, row, &mut state);
        // The way through the base's axes and back would round the start.
        states.push(if times[states.len()] == 0.0 { &scenario.initial } else { &state });
    })?;
    let method = format!("articulated-body dynamics, {}", solution.method);
    Ok(Solution { method, ..solution.with_states(states) })
}

/// Reads the numbers that are integrated: a state's row, with the base's angular velocity in its
/// own axes. In the world's, errors of orientation would feed back into a tumbling body's spin.
fn unpack(mechanism: &Mechanism, row: &[f64], state: &mut State) {
    state.set_from_row(row);
    mechanism.couple(state);
    if let Some(base) = &mut state.base {
        base.angular_velocity = base.orientation * base.angular_velocity;
    }
}

/// Smooth while the input, the targets, and every joint's grip and saturation stay the same.
#[derive(Clone)]
struct RobotSystem<'a> {
    scenario: &'a RobotScenario,
    mechanism: &'a Mechanism,
    /// Holds the targets, the grips and the saturations.
    dynamics: Dynamics,
    coordinates: Coordinates,
    state: State,
    /// The one in force.
    input: Input,
    /// How often a sampled controller has acted.
    samples: usize,
}

impl RobotSystem<'_> {
    /// Solves the present piece's dynamics. Returns the state and its accelerations.
    fn evaluate(&mut self, row: &[f64]) -> Result<(&State, &[f64])> {
        unpack(self.mechanism, row, &mut self.state);
        Ok((
            &self.state,
            self.dynamics.forward_gripped(&self.scenario.gravity, &self.state, &self.input)?,
        ))
    }

    fn any_stuck(&self) -> bool {
        self.dynamics.grips().any(|grip| grip == Grip::Stuck)
    }
}

impl System for RobotSystem<'_> {
    fn restart(&mut self, time: f64, row: &mut [f64]) -> Result<Option<f64>> {
        let velocities = &mut row[self.coordinates.joint_velocities()];
        for (velocity, grip) in velocities.iter_mut().zip(self.dynamics.grips()) {
            if matches!(grip, Grip::Slipping(sign) if sign * *velocity <= 0.0) {
                *velocity = 0.0;
            }
        }
        let RobotScenario { gravity, inputs, targets, control_period, .. } = self.scenario;
        unpack(self.mechanism, row, &mut self.state);
        let next = if let Some(clock) = control_period.map(|period| Clock::new(period, 0)) {
            if clock.time(self.samples) <= time {
                self.input = self.scenario.sampled_input(time, &self.state);
                self.samples += 1;
            }
            self.input.base_wrench = inputs.at(time).base_wrench;
            Some(clock.time(self.samples))
        } else {
            self.input.clone_from(inputs.at(time));
            self.dynamics.aim(targets.at(time));
            targets.next_change(time)
        };
        self.dynamics.forward(gravity, &self.state, &self.input)?;
        Ok(next.into_iter().chain(inputs.next_change(time)).reduce(f64::min))
    }

    fn derivative(&mut self, row: &[f64], rates: &mut [f64]) -> Result<()> {
        let coordinates = self.coordinates.clone();
        let (state, accelerations) = self.evaluate(row)?;
        coordinates.row_rates(state, accelerations, rates);
        if let Some(base) = &state.base {
            let spin = rates[..coordinates.joint_positions().start].last_chunk_mut::<3>();
            spin.into_iter().for_each(|spin| {
                *spin = (base.orientation.inverse() * Vector3::from(*spin)).into()
            });
        }
        // Its velocity is zero anyway. This tells the stiff method that the position cannot move.
        for (rate, grip) in
            rates[coordinates.joint_positions()].iter_mut().zip(self.dynamics.grips())
        {
            if grip == Grip::Stuck {
                *rate = 0.0;
            }
        }
        Ok(())
    }

    fn guards(&mut self, row: &[f64], values: &mut Vec<f64>) -> Result<()> {
        if self.any_stuck() || self.dynamics.clamped_servos().next().is_some() {
            self.evaluate(row)?;
        }
        for [limit, demand, saturation] in self.dynamics.clamped_servos() {
            let margin = CLAMP_MARGIN * (1.0 + limit);
            if saturation == 0.0 {
                values.extend([demand, -demand].map(|demand| limit + margin - demand));
            } else {
                values.push(saturation * demand + margin - limit);
            }
        }
        let velocities = &row[self.coordinates.joint_velocities()];
        for (joint, grip) in self.dynamics.grips().enumerate() {
            match grip {
                Grip::Free => {}
                Grip::Slipping(sign) => values.push(sign * velocities[joint] + STOP_MARGIN),
                Grip::Stuck => {
                    let load = self.dynamics.load_on_friction(joint);
                    values.extend([load, -load].map(|load| 1.0 + BREAKAWAY_MARGIN - load));
                }
            }
        }
        Ok(())
    }

    fn is_velocity(&self, index: usize) -> bool {
        (0..self.coordinates.dofs()).any(|dof| self.coordinates.velocity_column(dof) == index)
    }

    fn decay_rate(&mut self, row: &[f64]) -> f64 {
        if self.dynamics.is_damped() && self.evaluate(row).is_ok() {
            self.dynamics.rough_damping_rate().unwrap_or(0.0)
        } else {
            0.0
        }
    }

    fn longest_step(&self, row: &[f64], rates: &[f64]) -> f64 {
        if !self.any_stuck() {
            return f64::INFINITY;
        }
        let first = self.coordinates.joint_velocities().start;
        let motions = self.mechanism.joints().iter().zip(row[first..].iter().zip(&rates[first..]));
        let paces = motions.filter(|(joint, _)| joint.motion() == Motion::Turn).map(
            |(_, (velocity, acceleration))| velocity.abs() + (acceleration.abs() / 2.0).sqrt(),
        );
        LARGEST_TURN / paces.fold(0.0, f64::max)
    }
}
