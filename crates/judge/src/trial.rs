//! Judges one engine on one scenario or robot. No engine's name appears here.

use std::iter;
use std::sync::Arc;

use backend::{Cause, Engine, EngineError, Fixed, Simulation};
use diagnosis::{Examination, ModelCheck};
use model::scenario::Scenario;
use model::{Conditions, Diagnostic, RobotFile};
use nalgebra::Vector3;
use results::record::Run;
use results::{Problem, RunError, Table, Verdict};

use crate::allowance::Profile;
use crate::findings::{Explainer, Purpose};
use crate::honours::Honours;
use crate::import::Import;
use crate::motions::Generated;
use crate::refusal::check_size;
use crate::repeat::{Departure, Repeats};
use crate::{EngineMotion, ReferenceMotion, Refusal, Result, Settings, motions, panics};

/// Raised whenever a release changes the generated motions, the tolerances, the findings or the
/// built-in suite, so that a baseline knows what it can still compare.
const METHOD: u32 = 3;

/// The motions of one robot, solved once for every engine.
pub struct Trial {
    /// The first sets the step of the model check, and is the one that is halved and repeated.
    pub(crate) motions: Vec<ReferenceMotion>,
    pub(crate) seed: u64,
    /// That of the model check, in m/s².
    gravity: Vector3<f64>,
    /// What the generated motions leave out, or could not keep to.
    pub(crate) caveats: Vec<Diagnostic>,
    /// The generated motions that the reference could not solve. With one, no run passes.
    pub(crate) unsolved: Vec<Diagnostic>,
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
        let (caveats, unsolved) = Default::default();
        let (seed, gravity) = (Settings::default().seed, motions[0].experiment().setting().gravity);
        Ok(Self { motions, seed, gravity, caveats, unsolved, honours: None })
    }

    /// Makes up motions for a robot that comes without a scenario, and solves them.
    ///
    /// # Errors
    /// If nothing moves, or its motion is not defined.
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
        let Generated { motions, caveats, unsolved } = motions::generate(&robot, settings)?;
        let honours = Some(Honours::of(robot, settings));
        let gravity = settings.fixed.gravity.map_or(Conditions::DEFAULT_GRAVITY, Vector3::from);
        Ok(Self { motions, seed: settings.seed, gravity, caveats, unsolved, honours })
    }

    /// What every engine is held to. There is at least one.
    pub fn motions(&self) -> &[ReferenceMotion] {
        &self.motions
    }

    /// Whatever the engine does, it gets a verdict: a backend that panics costs only its own run.
    pub fn judge(&self, engine: &Engine) -> Judged {
        self.judge_for(engine, Purpose::Verdict)
    }

    /// Whether its motions were made up for a robot.
    pub(crate) fn is_generated(&self) -> bool {
        self.honours.is_some()
    }

    pub(crate) fn judge_for(&self, engine: &Engine, purpose: Purpose) -> Judged {
        let mut judged = Judged::default();
        let Judged { run, .. } = &mut judged;
        (run.engine, run.method) = (engine.spec().to_string(), METHOD);
        (run.engine_version, run.precision) =
            (engine.description().version.clone(), engine.description().precision);
        if let Err(error) = panics::caught("the run", || self.examine(engine, purpose, &mut judged))
        {
            judged = judged.without_result(&error);
        }
        if let Some(honours) = &self.honours {
            honours.examine(engine, &mut judged.run);
        }
        if let Some(robot) = self.motions[0].experiment().scenario().robot() {
            for finding in &mut judged.run.findings {
                let file =
                    robot.included_file_of(finding.joint.as_deref(), finding.link.as_deref());
                finding.file = file.map(|file| file.to_string_lossy().into_owned());
            }
        }
        judged
    }

    fn examine(&self, engine: &Engine, purpose: Purpose, judged: &mut Judged) -> Result<()> {
        let (import, simulation) = Import::of(self.motions[0].experiment(), engine)?;
        let undecidable = self.examine_loaded(engine, purpose, simulation, judged);
        import.add_to(&mut judged.run);
        conclude(&mut judged.run, undecidable?, &self.unsolved);
        Ok(())
    }

    /// Gives why the run cannot be decided, if it cannot.
    fn examine_loaded(
        &self,
        engine: &Engine,
        purpose: Purpose,
        mut simulation: Box<dyn Simulation>,
        judged: &mut Judged,
    ) -> Result<Option<Problem>> {
        let lead = self.motions[0].experiment();
        let description = engine.description();
        let conditions = Conditions { gravity: self.gravity, timestep: lead.clock().timestep() };
        let profile = Profile::of(engine);
        let exam = Examination::new(lead.mechanism(), conditions, description, self.seed)
            .with_model_tolerance(profile.model_tolerance(&lead.scenario));
        let explainer = Explainer { exam, engine, purpose };

        let first = self.motions[0].hold(self.motions[0].record(&mut *simulation)?, profile);
        judged.add(&first);
        judged.run.not_done = self.beyond(&engine.fixed());
        let ((after_reset, undecidable), (after_loading, order)) = both(
            engine.loads_cheaply(),
            || self.examine_model(&explainer, simulation, &first, judged),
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
        Ok(undecidable)
    }

    /// The checks that such an engine cannot be given.
    fn beyond(&self, fixed: &Fixed) -> Vec<String> {
        let of_step = fixed.timestep.map(|_| {
            "the model check and the order of convergence, since the engine's step is fixed. Only a \
             difference that moves the robot by more than the step's own error is caught"
        });
        let of_gravity = (self.is_generated() && !motions::allows_drift(fixed)).then_some(
            "the `drifting` motion, which shows sleep, since the engine's gravity is fixed",
        );
        of_step.into_iter().chain(of_gravity).map(Into::into).collect()
    }

    /// Adds the other motions, the model check and the findings to a run. Gives how the first
    /// motion repeats after those, and why the run cannot be decided, if it cannot.
    fn examine_model(
        &self,
        explainer: &Explainer<'_>,
        mut simulation: Box<dyn Simulation>,
        first: &EngineMotion<'_>,
        judged: &mut Judged,
    ) -> Result<(Option<Departure>, Option<Problem>)> {
        let mut others = Vec::new();
        for reference in &self.motions[1..] {
            let motion = reference.hold(reference.record(&mut *simulation)?, first.profile);
            judged.add(&motion);
            others.push(motion);
        }
        let motions: Vec<&EngineMotion> = iter::once(first).chain(&others).collect();
        let run = &mut judged.run;
        let mut model_is_right = false;
        if explainer.engine.fixed().timestep.is_none() {
            let ModelCheck { check: model, notes, not_done, .. } =
                explainer.exam.check_model(&mut *simulation)?;
            run.notes.extend(notes);
            run.not_done.extend(not_done);
            model_is_right = model.passed;
            run.metrics.extend(model.value.map(|value| ("model_residual".into(), value)));
            run.checks.insert(0, model);
        }
        let after_reset = first.repeat(&mut *simulation)?;
        if run.checks.iter().any(|check| !check.passed) {
            run.findings = explainer.explain(&mut *simulation, &motions, model_is_right)?;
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
        if let Some(restarts) = &motion.restarts {
            *run.metrics.entry(Run::RESTARTED_SECONDS.into()).or_default() += restarts.seconds;
        }
        run.checks.extend(motion.checks());
        run.notes.extend(motion.notes());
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

/// A failed check stands though a motion is missing, and a pass does not.
fn conclude(run: &mut Run, undecidable: Option<Problem>, unsolved: &[Diagnostic]) {
    let passed = run.checks.iter().all(|check| check.passed);
    run.verdict = if passed { Verdict::Pass } else { Verdict::Fail };
    let incomplete = unsolved.first().filter(|_| passed).map(|missing| Problem {
        message: format!("the model check passes, but {}", missing.message),
        ..missing.into()
    });
    if let Some(problem) = undecidable.or(incomplete) {
        (run.verdict, run.error) = (Verdict::Error, Some(RunError { bad_input: false, problem }));
    }
}
