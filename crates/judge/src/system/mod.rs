//! What is particular to a robot, and to a boat. The rest of the judge sees only [`System`].

pub(crate) mod boat;
mod drives;
pub(crate) mod robot;

use analytic::{ReferenceError, Solution};
use model::scenario::RobotScenario;
use model::{Clock, Input, State, States};
use results::record::ScenarioRecord;
use results::{Coordinate, Unit};

/// Sets the input for a step from the row before it, and gives the step at which it may change.
pub(crate) type Controller<'a> = Box<dyn FnMut(usize, &[f64], &mut Input) -> usize + 'a>;

/// Appends to a table's row the columns of a state at a time, which it gets as a row too. It gets
/// one trajectory, in order.
pub(crate) type Tabulator<'a> = Box<dyn FnMut(f64, &[f64], &State, &mut Vec<f64>) + 'a>;

type Solved = Result<Solution<States>, ReferenceError>;

/// Something that engines simulate as a robot under inputs.
pub(crate) trait System: Send + Sync {
    /// The robot, the gravity and the start, as engines get them.
    fn setting(&self) -> &RobotScenario;

    /// Whether the setting's inputs are all that drives it. If not, they depend on its state.
    fn is_open_loop(&self) -> bool;

    /// What drives it in each step.
    fn controller(&self, clock: Clock) -> Controller<'_>;

    /// The true motion by the most exact method, from a state at a time, at times after that.
    fn solve(&self, since: f64, start: &State, times: &[f64]) -> Solved;

    /// The names of its table's columns after `time`.
    fn columns(&self) -> Vec<String>;

    /// Those of them that hold positions.
    fn coordinates(&self) -> Vec<Coordinate>;

    fn tabulator(&self) -> Tabulator<'_>;

    /// Records what to draw of it, and every number that describes it.
    fn describe(&self, record: &mut ScenarioRecord);
}

fn coordinate(position: impl Into<String>, velocity: impl Into<String>, unit: Unit) -> Coordinate {
    Coordinate { position: position.into(), velocity: Some(velocity.into()), unit }
}
