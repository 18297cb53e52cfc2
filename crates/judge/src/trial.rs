//! Judges one engine on one scenario or robot. No engine's name appears here.

use std::iter;

use std::sync::Arc;

use backend::{Cause, Description, Engine, EngineError, Simulation};
use diagnosis::Examination;
use model::scenario::Scenario;
use model::{Conditions, Diagnostic, RobotFile};
use rayon::prelude::*;
use results::record::Run;
use results::{Problem, RunError, Table, Verdict};

use crate::honours::Honours;
use crate::refusal::check_size;
use crate::repeat::{Departure, Repeats};
use crate::{EngineMotion, ReferenceMotion, Refusal, Result, Settings, findings, motions, panics};

/// Raised whenever a release changes the generated motions, the tolerances, the findings or the
/// built-in suite, so that a baseline knows what it can still compare.
const METHOD: u32 = 2;

/// The motions of one robot, solved once for every engine.
pub struct Trial {
    /// The first sets the step of the model check, and is the one that is halved and repeated.
    pub(crate) motions: Vec<ReferenceMotion>,
    pub(crate) seed: u64,
    /// Only a robot that comes without a scenario is asked about.
    honours: Option<Honours>,
}

/// What came of one engine in a trial.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Judged {
    /// The verdict, the checks and the findings. Its scenario and command are left empty.
    pub run: Run,
    /// One for each of the run's traces.
    pub tables: Vec<Table>,
}

impl Trial {
    /// Solves a scenario.
    ///
    /// # Errors
    /// If its motion is not defined, or the reference cannot follow it.
    pub fn of_scenario(scenario: Scenario) -> Result<Self, Refusal> {
        let motions = vec![ReferenceMotion::new(String::new(), scenario)?];
        Ok(Self { motions, seed: Settings::default().seed, honours: None })
    }

    /// Makes up motions for a robot that comes without a scenario, and solves them.
    ///
    /// # Errors
    /// If nothing moves, and otherwise as for [`Self::of_scenario`].
    pub fn of_robot(
        robot: impl Into<Arc<RobotFile>>,
        settings: &Settings,
    ) -> Result<Self, Refusal> {
        let robot = robot.into();
        check_size(&robot.mechanism)?;
        if robot.mechanism.coordinates().dofs() == 0 {
            let fix = "check it as a free body, with --floating-base";
            let refusal = Diagnostic::new("no joint moves, so there is nothing to check", fix);
            return Err(refusal.in_file(&robot.path).into());
        }
        let solve = |mut scenario: Scenario| {
            scenario.tolerance = scenario.tolerance.or(settings.tolerance);
            ReferenceMotion::new(scenario.name.clone(), scenario)
        };
        let solved: Vec<_> =
            motions::generate(&robot, settings).into_par_iter().map(solve).collect();
        let motions = solved.into_iter().collect::<Result<_, _>>()?;
        Ok(Self { motions, seed: settings.seed, honours: Some(Honours::of(robot, settings)) })
    }

    /// What every engine is held to. There is at least one.
    pub fn motions(&self) -> &[ReferenceMotion] {
        &self.motions
    }

    /// Whatever the engine does, it gets a verdict: a backend that panics costs only its own run.
    pub fn judge(&self, engine: &Engine) -> Judged {
        let mut judged = Judged::default();
        let Judged { run, .. } = &mut judged;
        (run.engine, run.method) = (engine.spec().to_string(), METHOD);
        (run.engine_version, run.precision) =
            (engine.description().version.clone(), engine.description().precision);
        if let Err(error) = panics::caught("the run", || self.examine(engine, &mut judged)) {
            judged = judged.without_result(&error);
        }
        if let Some(honours) = &self.honours {
            honours.examine(engine, &mut judged.run);
        }
        judged
    }

    fn examine(&self, engine: &Engine, judged: &mut Judged) -> Result<()> {
        let lead = self.motions[0].experiment();
        let description = engine.description();
        let mut gravities = self.motions.iter().map(|motion| motion.experiment().setting().gravity);
        let gravity =
            gravities.find(|gravity| gravity.norm() > 0.0).unwrap_or(lead.setting().gravity);
        let conditions = Conditions { gravity, timestep: lead.clock().timestep() };
        let exam = Examination::new(lead.mechanism(), conditions, description, self.seed);
        let mut simulation = lead.load_into(engine)?;
        let setup = simulation.setup();
        (judged.run.overrides, judged.run.notes) = (setup.overrides, setup.notes);

        let first = self.motions[0]
            .compare(self.motions[0].record(&mut *simulation)?, description.precision);
        judged.add(&first);
        let ((after_reset, undecidable), (after_loading, order)) = both(
            engine.loads_cheaply(),
            || self.examine_model(&exam, description, simulation, &first, judged),
            || {
                let mut simulation = lead.load_into(engine)?;
                Ok((first.repeat(&mut *simulation)?, first.order(&mut *simulation)?))
            },
        )?;

        let run = &mut judged.run;
        run.metrics.extend(order.map(|order| ("order".into(), order)));
        if let Some((scheme, distance)) = first.scheme() {
            run.scheme = Some(scheme.to_string());
            run.metrics.insert("recurrence_distance".into(), distance);
        }
        let repeats = Repeats { after_reset, after_loading };
        if let Some(finding) = repeats.finding(description) {
            run.findings.retain(|finding| finding.cause != Cause::Unexplained);
            run.findings.push(finding);
        }
        run.checks.push(repeats.check());
        conclude(run, undecidable);
        Ok(())
    }

    /// Adds the other motions, the model check and the findings to a run. Gives how the first
    /// motion repeats after those, and why the run cannot be decided, if it cannot.
    fn examine_model(
        &self,
        exam: &Examination<'_>,
        description: &Description,
        mut simulation: Box<dyn Simulation>,
        first: &EngineMotion<'_>,
        judged: &mut Judged,
    ) -> Result<(Option<Departure>, Option<String>)> {
        let mut others = Vec::new();
        for reference in &self.motions[1..] {
            let motion =
                reference.compare(reference.record(&mut *simulation)?, description.precision);
            judged.add(&motion);
            others.push(motion);
        }
        let motions: Vec<&EngineMotion> = iter::once(first).chain(&others).collect();
        let run = &mut judged.run;
        let model = exam.check_model(&mut *simulation)?;
        let model_is_right = model.passed;
        run.metrics.extend(model.value.map(|value| ("model_residual".into(), value)));
        run.checks.insert(0, model);
        let after_reset = first.repeat(&mut *simulation)?;
        if run.checks.iter().any(|check| !check.passed) {
            run.findings =
                findings::explain(exam, description, &mut *simulation, &motions, model_is_right)?;
        }
        Ok((after_reset, motions.into_iter().find_map(EngineMotion::undecidable)))
    }
}

impl Judged {
    /// The same run, ended by an engine that gave no result.
    #[must_use]
    pub fn without_result(mut self, error: &EngineError) -> Self {
        let (message, fix) = match error {
            EngineError::BadSpec { message, fix } | EngineError::Missing { message, fix } => {
                (message.clone(), fix.clone())
            }
            other => (other.to_string(), String::new()),
        };
        let unsupported = matches!(error, EngineError::Unsupported(_));
        let bad_input = matches!(error, EngineError::BadSpec { .. });
        let problem = Problem { message, fix, ..Problem::default() };
        self.run.verdict = if unsupported { Verdict::Unsupported } else { Verdict::Error };
        self.run.error = Some(RunError { bad_input, problem });
        self
    }

    /// Over several motions a metric is the worst, and each motion's position error stands too.
    fn add(&mut self, motion: &EngineMotion<'_>) {
        let run = &mut self.run;
        for (name, value) in motion.metrics() {
            let worst = run.metrics.entry(name.into()).or_default();
            *worst = worst.max(value);
            if name == "position_error" && !motion.reference.name.is_empty() {
                run.metrics.insert(format!("{}.{name}", motion.reference.name), value);
            }
        }
        run.checks.extend(motion.checks());
        let table = motion.table();
        run.traces.push(motion.trace(&table));
        self.tables.push(table);
    }
}

/// Does two pieces of work, side by side or in turn. In turn, the first has dropped its simulation
/// before the second loads one, so a backend can use the same child process for both.
fn both<A, B: Send>(
    side_by_side: bool,
    first: impl FnOnce() -> Result<A>,
    second: impl FnOnce() -> Result<B> + Send,
) -> Result<(A, B)> {
    if !side_by_side {
        return Ok((first()?, second()?));
    }
    let mut of_second = None;
    let of_first = rayon::in_place_scope(|scope| {
        scope.spawn(|_| of_second = Some(second()));
        first()
    });
    Ok((of_first?, of_second.expect("a scope waits for its work")?))
}

fn conclude(run: &mut Run, undecidable: Option<String>) {
    let passed = run.checks.iter().all(|check| check.passed);
    run.verdict = if passed { Verdict::Pass } else { Verdict::Fail };
    if let Some(message) = undecidable {
        let fix = "widen the tolerance, or shorten the duration if the motion is chaotic".into();
        let problem = Problem { message, fix, ..Problem::default() };
        (run.verdict, run.error) = (Verdict::Error, Some(RunError { bad_input: false, problem }));
    }
}
