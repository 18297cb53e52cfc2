//! A textbook integrator as an engine, with room for faults.

use std::path::Path;

use analytic::recurrence::{Recurrence, Scheme};
use backend::{Description, EngineError, Model, Precision, Simulation};
use diagnosis::{FailedMotion, Subject, check_model, diagnose};
use model::{BodyTree, Conditions, Inertial, Input, Joint, Robot, State, States, Urdf};
use results::{Check, Finding};

pub(crate) fn read(name: &str) -> Urdf {
    Urdf::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../urdf/{name}.urdf")))
        .unwrap()
}

pub(crate) fn inertial<'a>(robot: &'a mut Robot, link: &str) -> &'a mut Inertial {
    robot
        .links
        .iter_mut()
        .find(|candidate| candidate.name == link)
        .unwrap()
        .inertial
        .as_mut()
        .unwrap()
}

pub(crate) fn joint<'a>(robot: &'a mut Robot, name: &str) -> &'a mut Joint {
    robot.joints.iter_mut().find(|joint| joint.name == name).unwrap()
}

/// A file, and an engine that may differ from it.
#[derive(Clone)]
pub(crate) struct Bench {
    pub(crate) file: Urdf,
    pub(crate) floating_base: bool,
    pub(crate) robot: Robot,
    pub(crate) scheme: Scheme,
    pub(crate) precision: Precision,
    pub(crate) conditions: fn(&mut Conditions),
    pub(crate) input: fn(&State, &mut Input),
    /// Gets the state before a step, and alters the one after.
    pub(crate) state: fn(&State, &mut State),
}

impl Bench {
    pub(crate) fn of(file: Urdf) -> Self {
        Self {
            robot: file.robot.clone(),
            file,
            floating_base: false,
            scheme: Scheme::ALL[0],
            precision: Precision::F64,
            conditions: |_| {},
            input: |_, _| {},
            state: |_, _| {},
        }
    }

    pub(crate) fn arm() -> Self {
        Self::of(read("skewed_arm"))
    }

    /// The arm with damping and friction on every joint.
    pub(crate) fn rubbing_arm() -> Self {
        let mut robot = read("skewed_arm").robot;
        for name in ["shoulder", "elbow", "slide"] {
            let joint = joint(&mut robot, name);
            (joint.damping, joint.friction) = (0.5, 0.8);
        }
        Self::of(Urdf::from_robot(robot))
    }

    pub(crate) fn altered(mut self, alter: impl FnOnce(&mut Robot)) -> Self {
        alter(&mut self.robot);
        self
    }

    pub(crate) fn run<T>(
        &self,
        job: impl FnOnce(&Subject, &mut Textbook) -> Result<T, EngineError>,
    ) -> T {
        let model = Model { urdf: &self.file, floating_base: self.floating_base };
        let description = Description { precision: self.precision, ..Description::default() };
        let conditions = Conditions { gravity: Conditions::DEFAULT_GRAVITY, timestep: 0.001 };
        let mut engine = Textbook {
            bench: self,
            tree: BodyTree::from(&self.robot),
            state: State::zero(model.layout()),
            resets: Vec::new(),
        };
        job(&Subject { model, conditions, description: &description, seed: 7 }, &mut engine)
            .unwrap()
    }

    pub(crate) fn check(&self) -> Check {
        self.run(|subject, engine| check_model(subject, engine))
    }

    pub(crate) fn diagnose(&self) -> Vec<Finding> {
        self.diagnose_after(&[])
    }

    pub(crate) fn diagnose_after(&self, failed: &[FailedMotion]) -> Vec<Finding> {
        self.run(|subject, engine| diagnose(subject, engine, failed))
    }
}

pub(crate) struct Textbook<'a> {
    bench: &'a Bench,
    tree: BodyTree,
    state: State,
    pub(crate) resets: Vec<Conditions>,
}

impl Simulation for Textbook<'_> {
    fn reset(&mut self, conditions: &Conditions, state: &State) -> Result<(), EngineError> {
        self.resets.push(*conditions);
        self.state = state.clone();
        Ok(())
    }

    fn step(
        &mut self,
        input: &Input,
        count: usize,
        states: &mut States,
    ) -> Result<(), EngineError> {
        let mut conditions = *self.resets.last().unwrap();
        (self.bench.conditions)(&mut conditions);
        for _ in 0..count {
            let mut input = input.clone();
            (self.bench.input)(&self.state, &mut input);
            let mut recurrence =
                Recurrence::new(&self.tree, self.bench.scheme, &conditions, &self.state);
            let mut next = recurrence.step(&input).unwrap_or(&self.state).clone();
            (self.bench.state)(&self.state, &mut next);
            if self.bench.precision == Precision::F32 {
                next.set_from_row(
                    &next.values().map(|value| f64::from(value as f32)).collect::<Vec<_>>(),
                );
            }
            states.push(&next);
            self.state = next;
        }
        Ok(())
    }
}
