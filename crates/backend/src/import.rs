//! Gives a stock importer the user's file as written and, if it does not take that, the cleaned copy.

use model::{Conditions, Input, RobotFile, State, States, Targets};
use serde::Deserialize;

use crate::{Advice, Engine, EngineError, Probe, Setup, Simulation, support};

type Loaded = Result<Box<dyn Simulation>, EngineError>;

/// How an importer refused a file, or what it dropped.
#[derive(Debug, Clone, PartialEq, Eq, Default, Deserialize)]
#[non_exhaustive]
pub struct ImportFault {
    /// What happened, with the engine's own words.
    #[serde(rename = "error")]
    pub message: String,
    /// The line that the engine names, in the text that it was given.
    pub line: Option<u32>,
    /// The joint at fault, if that is known.
    pub joint: Option<String>,
    /// The link at fault, likewise.
    pub link: Option<String>,
    /// What to do, if the backend knows.
    pub fix: Option<String>,
}

impl ImportFault {
    /// One that has no place yet.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }
}

/// What came of loading a robot.
#[non_exhaustive]
pub struct Imported {
    /// What the importer made of the file as written. `None` if none was given it.
    pub as_written: Option<Result<(), ImportFault>>,
    /// Of the cleaned copy, if the file as written was not taken.
    pub simulation: Loaded,
}

impl Engine {
    /// As [`Self::build`], and tells what the importer made of the file as written.
    pub fn import(&self, robot: &RobotFile) -> Imported {
        let Imported { as_written, simulation } = self.import_unguarded(robot);
        Imported { as_written, simulation: simulation.map(|it| self.fixed().guard(it)) }
    }

    fn import_unguarded(&self, robot: &RobotFile) -> Imported {
        let options = &self.spec().options;
        if let Err(error) = support::check(robot, self) {
            return Imported { as_written: None, simulation: Err(error) };
        }
        let cleaned = || self.backend.build(options, robot);
        let Some(verbatim) = robot.verbatim().filter(|_| options.stock) else {
            let why = robot.why_not_verbatim().filter(|_| options.stock);
            let notes = why.map(|why| format!("The importer got a copy of the file, since {why}."));
            let noted = |inner| match notes {
                Some(note) => Box::new(Noted { inner, notes: vec![note] }),
                None => inner,
            };
            return Imported { as_written: None, simulation: cleaned().map(noted) };
        };
        let (as_written, simulation) = match self.backend.import(options, robot, verbatim) {
            None => (None, cleaned()),
            Some(Ok(simulation)) => (Some(Ok(())), Ok(simulation)),
            Some(Err(EngineError::Import(fault))) => (Some(Err(*fault)), cleaned()),
            // A crash is the file's doing only if the cleaned copy loads.
            Some(Err(EngineError::Failed(message))) => {
                let simulation = cleaned();
                (simulation.is_ok().then(|| Err(ImportFault::new(message))), simulation)
            }
            Some(Err(other)) => (None, Err(other)),
        };
        let notes = changes(robot, as_written.as_ref());
        let noted = |inner| Box::new(Noted { inner, notes }) as Box<dyn Simulation>;
        Imported { as_written, simulation: simulation.map(noted) }
    }

    /// Loads the cleaned copy, whatever the importer would make of the file as written.
    ///
    /// # Errors
    /// As for [`Self::build`].
    pub fn build_cleaned(&self, robot: &RobotFile) -> Loaded {
        support::check(robot, self)?;
        self.backend.build(&self.spec().options, robot).map(|it| self.fixed().guard(it))
    }
}

/// How what the backend was given differs from the user's file.
fn changes(robot: &RobotFile, as_written: Option<&Result<(), ImportFault>>) -> Vec<String> {
    let why_cleaned = match as_written {
        Some(Err(_)) => Some("the importer does not take it as written"),
        None if !robot.mends().is_empty() => Some("this backend takes no other"),
        _ => None,
    };
    let cleaned =
        why_cleaned.map(|why| format!("A cleaned copy of the file was simulated, since {why}."));
    let overridden = (!robot.overridden_joints.is_empty()).then(|| {
        let joints = robot.overridden_joints.join("`, `");
        format!("The scenario's damping and friction were written into the file, for `{joints}`.")
    });
    cleaned.into_iter().chain(overridden).collect()
}

/// A simulation with more notes.
struct Noted {
    inner: Box<dyn Simulation>,
    notes: Vec<String>,
}

impl Simulation for Noted {
    fn setup(&self) -> Setup {
        let mut setup = self.inner.setup();
        setup.notes.splice(..0, self.notes.iter().cloned());
        setup
    }

    fn advice(&self) -> Vec<Advice> {
        self.inner.advice()
    }

    fn reset(&mut self, conditions: &Conditions, state: &State) -> Result<(), EngineError> {
        self.inner.reset(conditions, state)
    }

    fn aim(&mut self, targets: &Targets) -> Result<(), EngineError> {
        self.inner.aim(targets)
    }

    fn step(
        &mut self,
        input: &Input,
        count: usize,
        states: &mut States,
    ) -> Result<(), EngineError> {
        self.inner.step(input, count, states)
    }

    fn probe(&mut self, probes: &[Probe], states: &mut States) -> Result<(), EngineError> {
        self.inner.probe(probes, states)
    }
}
