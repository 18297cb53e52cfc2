//! A scenario as engines get it, and the times at which it is compared.

use std::ops::RangeInclusive;
use std::sync::Arc;

use analytic::multibody::Dynamics;
use backend::{Engine, Simulation};
use model::scenario::{RobotScenario, Scenario, Subject};
use model::{Clock, Diagnostic, Input, Mechanism, State};

use crate::Result;
use crate::refusal::{Refusal, check_size};
use crate::system::System;
use crate::system::boat::Boat;
use crate::system::robot::Robot;

/// A run is compared and saved at every step, unless that would pass one of these.
const MAX_SAMPLES: usize = 100_000;
const MAX_SAMPLED_VALUES: usize = 1_000_000;

/// A step's cost can grow with the cube of the dofs. This many steps times that cube take seconds.
const AFFORDABLE_WORK: usize = 200_000_000;

/// The most steps that a check should ask of an engine, where it can choose.
pub(crate) fn affordable_steps(mechanism: &Mechanism) -> usize {
    (AFFORDABLE_WORK / mechanism.coordinates().dofs().max(1).pow(3)).max(20)
}

/// One motion that any engine can be stepped through.
#[derive(Clone)]
pub struct Experiment {
    pub(crate) scenario: Scenario,
    pub(crate) system: Arc<dyn System>,
    /// Set if this is only a stretch of the scenario's motion.
    restart: Option<Restart>,
}

#[derive(Clone)]
struct Restart {
    step: usize,
    state: State,
    /// That of the whole motion.
    stride: usize,
}

impl Experiment {
    /// Nothing is solved yet.
    ///
    /// # Errors
    /// If the robot is too large, or its mass matrix is singular at the start.
    pub fn new(scenario: Scenario) -> Result<Self, Refusal> {
        let system: Arc<dyn System> = match scenario.subject.clone() {
            Subject::Robot(robot) => Arc::new(Robot::new(*robot)),
            Subject::Boat(boat) => Arc::new(Boat::new(*boat)),
            _ => Err(Diagnostic::new("this cannot be judged yet", "upgrade the judge"))?,
        };
        let experiment = Self { scenario, system, restart: None };
        check_size(experiment.mechanism())?;
        let RobotScenario { gravity, initial, inputs, .. } = experiment.setting();
        match experiment.dynamics().forward(gravity, initial, inputs.at(0.0)) {
            Ok(_) => Ok(experiment),
            Err(error) => Err(Refusal::of_reference(&error, &experiment.scenario)),
        }
    }

    /// What it was made from.
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    /// The names of its table's columns after `time`.
    pub fn columns(&self) -> Vec<String> {
        self.system.columns()
    }

    /// Gives an engine what it is to simulate.
    ///
    /// # Errors
    /// As for [`Engine::build`].
    pub fn load_into(&self, engine: &Engine) -> Result<Box<dyn Simulation>> {
        engine.build(&self.setting().robot)
    }

    /// The stretch between two samples, from another state. Its own samples and times count from 0.
    pub(crate) fn restarted(&self, samples: &RangeInclusive<usize>, mut state: State) -> Self {
        let (step, end) = (self.step_of(*samples.start()), self.step_of(*samples.end()));
        self.mechanism().couple(&mut state);
        let mut stretch = self.clone();
        stretch.scenario.clock = Clock::new(self.clock().timestep(), end - step);
        stretch.restart = Some(Restart { step, state, stride: self.stride() });
        stretch
    }

    /// The step of the scenario at which it starts.
    pub(crate) fn first_step(&self) -> usize {
        self.restart.as_ref().map_or(0, |restart| restart.step)
    }

    /// The state at sample 0.
    pub(crate) fn start(&self) -> &State {
        self.restart.as_ref().map_or(&self.setting().initial, |restart| &restart.state)
    }

    /// The robot as the scenario has it, with the drives that a sampled controller stands in for.
    pub(crate) fn robot_scenario(&self) -> Option<&RobotScenario> {
        if let Subject::Robot(robot) = &self.scenario.subject { Some(robot) } else { None }
    }

    pub(crate) fn clock(&self) -> Clock {
        self.scenario.clock
    }

    pub(crate) fn setting(&self) -> &RobotScenario {
        self.system.setting()
    }

    pub(crate) fn mechanism(&self) -> &Mechanism {
        &self.setting().robot.mechanism
    }

    pub(crate) fn dynamics(&self) -> Dynamics {
        Dynamics::of(self.mechanism())
    }

    pub(crate) fn conserves_energy(&self) -> bool {
        let joints = self.mechanism().joints();
        self.system.is_open_loop()
            && self.setting().inputs.rows().iter().all(|row| row.1 == Input::zero(joints.len()))
            && joints.iter().all(|joint| joint.damping == 0.0 && joint.friction == 0.0)
            && !self.mechanism().takes_targets()
    }

    /// Turns one trajectory's rows, in order, into those of its table, each with its time first.
    pub(crate) fn tabulator(&self) -> impl FnMut(f64, &[f64], &mut Vec<f64>) {
        let (mut tabulate, mut state) = (self.system.tabulator(), self.setting().initial.clone());
        move |time, state_row, row| {
            state.set_from_row(state_row);
            row.clear();
            row.push(time);
            tabulate(time, state_row, &state, row);
        }
    }

    /// The number of steps from one sample to the next.
    pub(crate) fn stride(&self) -> usize {
        if let Some(restart) = &self.restart {
            return restart.stride;
        }
        let width = self.mechanism().coordinates().width().max(1);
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
