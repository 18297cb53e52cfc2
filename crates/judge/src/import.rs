//! Loads a robot into an engine, and tells the run what came of that.

mod advice;
mod misreading;
mod refusal;

use std::sync::Arc;

use backend::{Advice, Cause, Engine, EngineError, ImportFault, Imported, Setup, Simulation};
use model::{Conditions, Input, RobotFile, State, States, Targets};
use results::record::{Check, CheckKind, Finding, Run};

use crate::{Experiment, Result};

/// What an engine made of a robot's file.
pub(crate) struct Import {
    engine: Engine,
    robot: Arc<RobotFile>,
    /// `None` unless an importer was given the file as written.
    as_written: Option<Result<(), ImportFault>>,
    /// Whether the engine has the robot, as written or cleaned.
    loaded: bool,
    setup: Setup,
    advice: Vec<Advice>,
}

impl Import {
    /// If the importer takes not even the cleaned copy, the simulation fails at its first use. The
    /// run then ends without a result, and still gets its finding.
    pub(crate) fn of(
        experiment: &Experiment,
        engine: &Engine,
    ) -> Result<(Self, Box<dyn Simulation>)> {
        let robot = Arc::clone(&experiment.setting().robot);
        let Imported { as_written, simulation, .. } = engine.import(&robot);
        let loaded = simulation.is_ok();
        let simulation = match simulation {
            Err(error) if matches!(as_written, Some(Err(_))) => Box::new(Unloaded(error)),
            other => other?,
        };
        let (setup, advice) = (simulation.setup(), simulation.advice());
        Ok((Self { engine: engine.clone(), robot, as_written, loaded, setup, advice }, simulation))
    }

    /// Adds to a run that has all its other checks and findings, or that ended without a result.
    pub(crate) fn add_to(self, run: &mut Run) {
        for finding in &mut run.findings {
            advice::fit(finding, &self.advice, self.engine.description(), &self.robot);
        }
        if let Some(as_written) = &self.as_written {
            let finding = match as_written {
                Err(fault) => Some(refusal::finding(fault, &self.robot, self.loaded)),
                Ok(()) => self.misreading(run),
            };
            run.checks.push(check(finding.is_none()));
            run.findings.splice(..0, finding);
        }
        run.overrides = self.setup.overrides;
        run.notes.splice(..0, self.setup.notes);
    }

    /// What a wrong model comes from, if it is the way in which the file is written.
    fn misreading(&self, run: &mut Run) -> Option<Finding> {
        run.checks.iter().find(|check| check.kind == CheckKind::Model && !check.passed)?;
        let finding = misreading::finding(&self.engine, &self.robot)?;
        let first = "This may follow from the `import` finding. Fix that first, and check again.";
        for other in &mut run.findings {
            // These are what a misread pose or number looks like, so other advice would mislead.
            let follows = [Cause::Kinematics, Cause::Inertia, Cause::Gravity, Cause::Unexplained];
            other.fix = if follows.contains(&other.cause) {
                first.into()
            } else {
                format!("{first} {}", other.fix)
            };
        }
        Some(finding)
    }
}

fn check(passed: bool) -> Check {
    let mut check = Check::new(CheckKind::Import);
    (check.passed, check.value) = (passed, Some(f64::from(!passed)));
    check.reason = "The engine's importer gets the file as written. This is 1 if it refuses the \
                    file, drops a part or misreads a form, and otherwise 0."
        .into();
    check
}

/// A robot that the engine did not load, with the reason.
struct Unloaded(EngineError);

impl Simulation for Unloaded {
    fn reset(&mut self, _: &Conditions, _: &State) -> Result<()> {
        Err(self.0.clone())
    }

    fn aim(&mut self, _: &Targets) -> Result<()> {
        Err(self.0.clone())
    }

    fn step(&mut self, _: &Input, _: usize, _: &mut States) -> Result<()> {
        Err(self.0.clone())
    }
}
