//! A textbook engine that honours what a test tells it to.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use analytic::recurrence::{Damping, Recurrence, Scheme, Turn};
use backend::{Backend, Description, Engine, EngineError, Options, Simulation};
use model::mechanism::Builder;
use model::{Conditions, Feature, Input, Mechanism, RobotFile, State, States};

pub(crate) const ALL: [Feature; 4] =
    [Feature::EffortLimits, Feature::SpeedLimits, Feature::PositionLimits, Feature::Mimic];

const SCHEME: Scheme =
    Scheme::SemiImplicitEuler { damping: Damping::Implicit, turn: Turn::Exponential };

#[derive(Clone)]
pub(crate) struct Mock {
    pub(crate) lists: Vec<Feature>,
    pub(crate) honours: Vec<Feature>,
    /// It fails to load a robot that has this.
    pub(crate) refuses: Option<(Feature, EngineError)>,
    /// What else it does to the robot.
    pub(crate) fault: fn(&mut Builder),
    pub(crate) loads: Arc<AtomicUsize>,
}

impl Mock {
    pub(crate) fn honouring(features: &[Feature]) -> Self {
        let (lists, honours) = (ALL.into(), features.into());
        Self { lists, honours, refuses: None, fault: |_| {}, loads: Arc::default() }
    }

    pub(crate) fn failing_on(self, feature: Feature) -> Self {
        let error = EngineError::Failed("the importer gave up".into());
        Self { refuses: Some((feature, error)), ..self }
    }

    pub(crate) fn engine(&self) -> Engine {
        Engine::new(Arc::new(self.clone()), "mock".parse().unwrap()).unwrap()
    }
}

impl Backend for Mock {
    fn name(&self) -> &str {
        "mock"
    }

    fn describe(&self, _: &Options) -> Result<Description, EngineError> {
        Ok(Description::default())
    }

    fn features(&self, _: &Options) -> Vec<Feature> {
        self.lists.clone()
    }

    fn build(&self, _: &Options, robot: &RobotFile) -> Result<Box<dyn Simulation>, EngineError> {
        self.loads.fetch_add(1, Ordering::Relaxed);
        if let Some((_, error)) = self.refuses.clone().filter(|it| robot.mechanism.has(it.0)) {
            return Err(error);
        }
        let mechanism = robot.mechanism.edited(|parts| {
            ALL.into_iter().filter(|it| !self.honours.contains(it)).for_each(|it| parts.remove(it));
            (self.fault)(parts);
        });
        Ok(Box::new(Stepper { mechanism, now: None }))
    }
}

struct Stepper {
    mechanism: Mechanism,
    now: Option<(Conditions, Recurrence)>,
}

impl Simulation for Stepper {
    fn reset(&mut self, conditions: &Conditions, state: &State) -> Result<(), EngineError> {
        let recurrence = Recurrence::start(&self.mechanism, SCHEME, conditions, state);
        self.now = Some((*conditions, recurrence));
        Ok(())
    }

    fn step(
        &mut self,
        input: &Input,
        count: usize,
        states: &mut States,
    ) -> Result<(), EngineError> {
        for _ in 0..count {
            let (conditions, recurrence) = self.now.as_mut().unwrap();
            let (conditions, free) = (*conditions, recurrence.step(input).unwrap().clone());
            let mut state = free.clone();
            for (index, joint) in self.mechanism.joints().iter().enumerate() {
                let (position, velocity) =
                    (&mut state.positions[index], &mut state.velocities[index]);
                if let Some(cap) = joint.speed_cap {
                    *position -= conditions.timestep * (*velocity - velocity.clamp(-cap, cap));
                    *velocity = velocity.clamp(-cap, cap);
                }
                if let Some([low, high]) =
                    joint.stops.filter(|it| !(it[0]..=it[1]).contains(position))
                {
                    (*position, *velocity) = (position.clamp(low, high), 0.0);
                }
            }
            if state != free {
                self.reset(&conditions, &state)?;
            }
            states.push(&state);
        }
        Ok(())
    }
}
