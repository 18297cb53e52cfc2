//! The names of the first release, as conversions to today's types. Our own code uses none of them.

#![allow(clippy::disallowed_types, clippy::disallowed_methods)]

use model::{BodyTree, Conditions, RobotScenario, State, States};
use nalgebra::Vector3;

use crate::multibody::{self, Dynamics};
use crate::pendulum::{self, Pendulum};
use crate::recurrence::{Recurrence, Scheme};
use crate::{ReferenceError, Solution};

/// See [`multibody::trajectory`].
///
/// # Errors
/// As there.
pub fn solve_multibody(
    scenario: &RobotScenario,
    times: &[f64],
) -> Result<Solution<States>, ReferenceError> {
    multibody::trajectory(&scenario.into(), times)
}

/// See [`pendulum::trajectory`].
pub fn solve_pendulum(
    scenario: &RobotScenario,
    times: &[f64],
) -> Option<Result<Solution<States>, ReferenceError>> {
    pendulum::trajectory(&scenario.into(), times)
}

impl Dynamics {
    /// See [`Self::of`].
    pub fn new(tree: &BodyTree, floating_base: bool) -> Self {
        Self::of(&tree.to_mechanism(floating_base))
    }
}

impl Pendulum {
    /// See [`Self::of`].
    pub fn from_tree(tree: &BodyTree, gravity: &Vector3<f64>) -> Option<Self> {
        Self::of(&tree.to_mechanism(false), gravity)
    }
}

impl Scheme {
    /// See [`Self::distinct_on`].
    pub fn distinct(schemes: &[Self], tree: &BodyTree, floating_base: bool) -> Vec<Self> {
        Self::distinct_on(schemes, &tree.to_mechanism(floating_base))
    }
}

impl Recurrence {
    /// See [`Self::start`]. The base floats if the state has one.
    pub fn new(tree: &BodyTree, scheme: Scheme, conditions: &Conditions, initial: &State) -> Self {
        Self::start(&tree.to_mechanism(initial.base.is_some()), scheme, conditions, initial)
    }
}
