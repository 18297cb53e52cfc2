//! A robot's true motion.

use std::ops::Range;

use model::{BodyTree, Layout, Motion, RobotScenario, State, States};
use nalgebra::{Quaternion, Vector3};

use super::Dynamics;
use super::friction::Grip;
use crate::ode::{self, System};
use crate::{ReferenceError, Solution};

/// A joint breaks away this far past its friction, relative to it, and stops this far past zero
/// speed. Without these margins round-off could switch it back and forth for ever.
const BREAKAWAY_MARGIN: f64 = 1e-12;
const STOP_MARGIN: f64 = 1e-15;

/// While a joint is stuck, no other turns further than this in a step, in rad. A steady spin is
/// exact at any step, but the load that it puts on the stuck joint still comes and goes.
const LARGEST_TURN: f64 = 1.0;

/// Where a free base's velocities stand in a row, and the angular ones among them.
const BASE_VELOCITIES: Range<usize> = 7..13;
const BASE_SPIN: Range<usize> = 10..13;

/// The true motion of a robot at the given times, in s.
///
/// # Errors
/// If the mass matrix is not positive definite, or if the motion is too violent to follow.
///
/// # Panics
/// Unless `times` are finite, at least zero and in order.
pub fn solve(scenario: &RobotScenario, times: &[f64]) -> Result<Solution<States>, ReferenceError> {
    let tree = BodyTree::from(&scenario.urdf.robot);
    let layout = scenario.initial.layout();
    let mut system = RobotSystem {
        scenario,
        tree: &tree,
        dynamics: Dynamics::new(&tree, layout.floating_base),
        layout,
        state: scenario.initial.clone(),
        piece: 0,
    };
    let mut state = scenario.initial.clone();
    if let Some(base) = &mut state.base {
        base.angular_velocity = base.orientation.inverse() * base.angular_velocity;
    }
    let initial: Vec<_> = state.values().collect();
    let mut states = States::new(layout);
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

/// Writes the time derivative of a state's row, given its generalised accelerations.
pub(crate) fn row_rates(state: &State, accelerations: &[f64], rates: &mut [f64]) {
    let layout = state.layout();
    let (of_base, of_joints) = accelerations.split_at(accelerations.len() - layout.joints);
    if let Some(base) = &state.base {
        let turning = Quaternion::from_imag(base.angular_velocity * 0.5) * *base.orientation;
        rates[..3].copy_from_slice(base.velocity.as_slice());
        rates[3..BASE_VELOCITIES.start]
            .copy_from_slice(&[turning.w, turning.i, turning.j, turning.k]);
        rates[BASE_VELOCITIES].copy_from_slice(of_base);
    }
    rates[layout.first_position()..layout.first_velocity()].copy_from_slice(&state.velocities);
    rates[layout.first_velocity()..].copy_from_slice(of_joints);
}

/// Smooth while the input and every joint's grip stay the same.
#[derive(Clone)]
struct RobotSystem<'a> {
    scenario: &'a RobotScenario,
    tree: &'a BodyTree,
    /// Holds the grips.
    dynamics: Dynamics,
    layout: Layout,
    state: State,
    /// The row of the input schedule that is in force.
    piece: usize,
}

impl RobotSystem<'_> {
    /// Solves the present piece's dynamics. Returns the state and its accelerations.
    fn evaluate(&mut self, row: &[f64]) -> Result<(&State, &[f64]), ReferenceError> {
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
    fn restart(&mut self, time: f64, row: &mut [f64]) -> Result<Option<f64>, ReferenceError> {
        let velocities = &mut row[self.layout.first_velocity()..];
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

    fn derivative(&mut self, row: &[f64], rates: &mut [f64]) -> Result<(), ReferenceError> {
        let layout = self.layout;
        let (state, accelerations) = self.evaluate(row)?;
        row_rates(state, accelerations, rates);
        if let Some(base) = &state.base {
            let in_base = base.orientation.inverse() * Vector3::from_row_slice(&rates[BASE_SPIN]);
            rates[BASE_SPIN].copy_from_slice(in_base.as_slice());
        }
        // Its velocity is zero anyway. This tells the stiff method that the position cannot move.
        for (rate, grip) in rates[layout.first_position()..].iter_mut().zip(self.dynamics.grips()) {
            if grip == Grip::Stuck {
                *rate = 0.0;
            }
        }
        Ok(())
    }

    fn guards(&mut self, row: &[f64], values: &mut Vec<f64>) -> Result<(), ReferenceError> {
        if self.any_stuck() {
            self.evaluate(row)?;
        }
        let velocities = &row[self.layout.first_velocity()..];
        for (joint, grip) in self.dynamics.grips().enumerate() {
            match grip {
                Grip::Free => {}
                Grip::Slipping(sign) => values.push(sign * velocities[joint] + STOP_MARGIN),
                Grip::Stuck => {
                    let load = self.dynamics.reaction(joint) / self.tree.joints[joint].friction;
                    values.extend([load, -load].map(|load| 1.0 + BREAKAWAY_MARGIN - load));
                }
            }
        }
        Ok(())
    }

    fn is_velocity(&self, index: usize) -> bool {
        index >= self.layout.first_velocity()
            || (self.layout.floating_base && BASE_VELOCITIES.contains(&index))
    }

    fn decay_rate(&mut self, row: &[f64]) -> f64 {
        let damped = self.tree.joints.iter().any(|joint| joint.damping > 0.0);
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
        let first = self.layout.first_velocity();
        let motions = self.tree.joints.iter().zip(row[first..].iter().zip(&rates[first..]));
        let paces = motions.filter(|(joint, _)| joint.motion == Motion::Turn).map(
            |(_, (velocity, acceleration))| velocity.abs() + (acceleration.abs() / 2.0).sqrt(),
        );
        LARGEST_TURN / paces.fold(0.0, f64::max)
    }
}
