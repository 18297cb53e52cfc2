//! A scenario as engines get it: a robot, its first state and what drives it.

mod boat;
mod columns;
mod drive;
mod reference;
mod textbook;

use std::sync::Arc;

use analytic::multibody::Dynamics;
use backend::Model;
use model::{BodyTree, Clock, Input, Scenario, State, Subject, Urdf};
use nalgebra::Vector3;

pub(crate) use columns::Columns;
pub(crate) use textbook::Textbook;

/// A run is compared and saved at every step, unless that would pass one of these.
const MAX_SAMPLES: usize = 100_000;
const MAX_SAMPLED_VALUES: usize = 1_000_000;

/// One motion of one robot. A boat is a free body without gravity, under a wrench.
#[derive(Debug, Clone)]
pub(crate) struct Experiment {
    pub(crate) scenario: Scenario,
    pub(crate) urdf: Arc<Urdf>,
    pub(crate) tree: BodyTree,
    pub(crate) gravity: Vector3<f64>,
    pub(crate) initial: State,
}

impl Experiment {
    pub(crate) fn new(scenario: Scenario) -> Self {
        let (urdf, gravity, initial) = match &scenario.subject {
            Subject::Robot(robot) => (robot.urdf.clone(), robot.gravity, robot.initial.clone()),
            Subject::Boat(boat) => (
                Arc::new(boat::hull(&boat.parameters)),
                Vector3::zeros(),
                boat::lifted(&boat.initial),
            ),
        };
        Self { tree: BodyTree::from(&urdf.robot), scenario, urdf, gravity, initial }
    }

    pub(crate) fn clock(&self) -> Clock {
        self.scenario.clock
    }

    pub(crate) fn model(&self) -> Model<'_> {
        Model { urdf: &self.urdf, floating_base: self.initial.base.is_some() }
    }

    pub(crate) fn dynamics(&self) -> Dynamics {
        Dynamics::new(&self.tree, self.initial.base.is_some())
    }

    pub(crate) fn is_boat(&self) -> bool {
        matches!(self.scenario.subject, Subject::Boat(_))
    }

    pub(crate) fn conserves_energy(&self) -> bool {
        let Subject::Robot(robot) = &self.scenario.subject else { return false };
        let undriven = Input::zero(self.tree.joints.len());
        robot.inputs.rows().iter().all(|(_, input)| *input == undriven)
            && self.tree.joints.iter().all(|joint| joint.damping == 0.0 && joint.friction == 0.0)
    }

    /// The number of steps from one sample to the next.
    pub(crate) fn stride(&self) -> usize {
        let width = self.initial.layout().width().max(1);
        let samples = (MAX_SAMPLED_VALUES / width).clamp(100, MAX_SAMPLES);
        self.clock().steps().div_ceil(samples).max(1)
    }

    /// The index of the last sample. Sample 0 is the initial state.
    pub(crate) fn last_sample(&self) -> usize {
        self.clock().steps().div_ceil(self.stride())
    }

    /// The number of steps up to a sample.
    pub(crate) fn step_of(&self, sample: usize) -> usize {
        (sample * self.stride()).min(self.clock().steps())
    }

    /// The time of a sample, in s.
    pub(crate) fn time_of(&self, sample: usize) -> f64 {
        self.clock().time(self.step_of(sample))
    }
}
