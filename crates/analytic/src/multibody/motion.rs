//! A robot's true motion.

use model::scenario::RobotScenario;
use model::{Coordinates, Mechanism, Motion, State, States};
use nalgebra::Vector3;

use super::Dynamics;
use super::friction::Grip;
use crate::ode::{self, System};
use crate::{Result, Solution};

/// A joint breaks away this far past its friction, relative to it, and stops this far past zero
/// speed. Without these margins round-off could switch it back and forth for ever.
const BREAKAWAY_MARGIN: f64 = 1e-12;
const STOP_MARGIN: f64 = 1e-15;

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
    let mut system = RobotSystem {
        scenario,
        mechanism,
        dynamics: Dynamics::of(mechanism),
        coordinates: mechanism.coordinates(),
        state: scenario.initial.clone(),
        piece: 0,
    };
    let mut state = scenario.initial.clone();
    if let Some(base) = &mut state.base {
        base.angular_velocity = base.orientation.inverse() * base.angular_velocity;
    }
    let initial: Vec<_> = state.values().collect();
    let mut states = States::of(&mechanism.coordinates());
    let solution = ode::solve(&mut system, &initial, times, |row| {
        unpack(row, &mut state);
        // The way through the base's axes and back would round the start.
        states.push(if times[states.len()] == 0.0 { &scenario.initial } else { &state });
    })?;
    let method = format!("articulated-body dynamics, {}", solution.method);
    Ok(Solution { method, ..solution.with_states(states) })
}

/// Reads the numbers that are integrated: a state's row, with the base's angular velocity in its
/// own axes. In the world's, errors of orientation would feed back into a tumbling body's spin.
fn unpack(row: &[f64], state: &mut State) {
    state.set_from_row(row);
    if let Some(base) = &mut state.base {
        base.angular_velocity = base.orientation * base.angular_velocity;
    }
}

/// Smooth while the input and every joint's grip stay the same.
#[derive(Clone)]
struct RobotSystem<'a> {
    scenario: &'a RobotScenario,
    mechanism: &'a Mechanism,
    /// Holds the grips.
    dynamics: Dynamics,
    coordinates: Coordinates,
    state: State,
    /// The row of the input schedule that is in force.
    piece: usize,
}

impl RobotSystem<'_> {
    /// Solves the present piece's dynamics. Returns the state and its accelerations.
    fn evaluate(&mut self, row: &[f64]) -> Result<(&State, &[f64])> {
        let RobotScenario { gravity, inputs, .. } = self.scenario;
        unpack(row, &mut self.state);
        let input = &inputs.rows()[self.piece].1;
        Ok((&self.state, self.dynamics.forward_gripped(gravity, &self.state, input)?))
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
        let RobotScenario { gravity, inputs, .. } = self.scenario;
        self.piece = inputs.rows().partition_point(|row| row.0 <= time) - 1;
        unpack(row, &mut self.state);
        self.dynamics.forward(gravity, &self.state, inputs.at(time))?;
        Ok(inputs.next_change(time))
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
        if self.any_stuck() {
            self.evaluate(row)?;
        }
        let velocities = &row[self.coordinates.joint_velocities()];
        for (joint, grip) in self.dynamics.grips().enumerate() {
            match grip {
                Grip::Free => {}
                Grip::Slipping(sign) => values.push(sign * velocities[joint] + STOP_MARGIN),
                Grip::Stuck => {
                    let load =
                        self.dynamics.reaction(joint) / self.mechanism.joints()[joint].friction;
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
        let damped = self.mechanism.joints().iter().any(|joint| joint.damping > 0.0);
        if damped && self.evaluate(row).is_ok() {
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
