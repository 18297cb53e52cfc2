//! A textbook engine, which a test can disturb.

use std::sync::Arc;

use analytic::recurrence::{Recurrence, Scheme};
use backend::{Backend, Description, Engine, EngineError, Options, Precision, Simulation};
use model::mechanism::Builder;
use model::{Conditions, Feature, Input, Mechanism, RobotFile, State, States, Targets};

/// Gets the time after a step, the step, the state before it and the state after it.
type AfterStep = fn(f64, f64, &State, &mut State);

#[derive(Clone)]
pub(crate) struct Mock {
    pub(crate) scheme: Scheme,
    pub(crate) precision: Precision,
    pub(crate) model: fn(&mut Builder),
    pub(crate) after_step: AfterStep,
    /// From this time on, gravity is this share of what was asked for.
    pub(crate) gravity_from: (f64, f64),
}

impl Default for Mock {
    fn default() -> Self {
        Self {
            scheme: Scheme::ALL[0],
            precision: Precision::F64,
            model: |_| (),
            after_step: |_, _, _, _| (),
            gravity_from: (f64::INFINITY, 1.0),
        }
    }
}

impl Mock {
    pub(crate) fn matched(&self) -> Engine {
        Engine::new(Arc::new(self.clone()), "mock".parse().unwrap()).unwrap()
    }

    pub(crate) fn stock(&self) -> Engine {
        Engine::new(Arc::new(self.clone()), "mock:stock".parse().unwrap()).unwrap()
    }
}

impl Backend for Mock {
    fn name(&self) -> &str {
        "mock"
    }

    fn describe(&self, _: &Options) -> Result<Description, EngineError> {
        Ok(Description { precision: self.precision, ..Description::default() })
    }

    fn features(&self, _: &Options) -> Vec<Feature> {
        vec![Feature::Armature, Feature::Springs]
    }

    fn build(&self, _: &Options, robot: &RobotFile) -> Result<Box<dyn Simulation>, EngineError> {
        let mechanism = robot.mechanism.edited(self.model);
        Ok(Box::new(Stepper { mock: self.clone(), mechanism, now: None, steps: 0 }))
    }
}

struct Stepper {
    mock: Mock,
    mechanism: Mechanism,
    now: Option<(Conditions, Recurrence)>,
    steps: usize,
}

impl Simulation for Stepper {
    fn reset(&mut self, conditions: &Conditions, state: &State) -> Result<(), EngineError> {
        let recurrence = Recurrence::start(&self.mechanism, self.mock.scheme, conditions, state);
        (self.now, self.steps) = (Some((*conditions, recurrence)), 0);
        Ok(())
    }

    fn aim(&mut self, _: &Targets) -> Result<(), EngineError> {
        Ok(())
    }

    fn step(&mut self, input: &Input, count: usize, out: &mut States) -> Result<(), EngineError> {
        let (conditions, recurrence) = self.now.as_mut().unwrap();
        let (timestep, (from, share)) = (conditions.timestep, self.mock.gravity_from);
        for _ in 0..count {
            let before = recurrence.state_mut().clone();
            if self.steps as f64 == (from / timestep).round() {
                conditions.gravity *= share;
                *recurrence =
                    Recurrence::start(&self.mechanism, self.mock.scheme, conditions, &before);
            }
            self.steps += 1;
            let diverged = recurrence.step(input).is_err();
            let state = recurrence.state_mut();
            state.velocities.iter_mut().filter(|_| diverged).for_each(|it| *it = f64::NAN);
            (self.mock.after_step)(self.steps as f64 * timestep, timestep, &before, state);
            out.push(state);
        }
        Ok(())
    }
}
