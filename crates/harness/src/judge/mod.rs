//! Judges one engine on one scenario or robot. No engine's name appears here.
//!
//! One distance between two trajectories would mix a wrong model, the integrator's error and chaos.
//! So single steps judge the model, the trajectory is judged only as far as a textbook integrator
//! stays near the truth, and the order and the scheme are measured apart.

mod convergence;
mod distance;
mod findings;
mod limits;
mod repeat;
pub(crate) mod sweep;
mod trajectory;
mod truth;
mod yardstick;

use std::iter;

use analytic::ReferenceError;
use backend::{Cause, Engine, EngineError, Simulation};
use diagnosis::Subject;
use model::{Conditions, Scenario, States};
use rayon::prelude::*;
use results::{Problem, Run, RunError, Table, Verdict};

use self::distance::{Quantity, Sizes};
use self::repeat::{Departure, Repeats};
use self::trajectory::Attempt;
use self::truth::Truth;
use self::yardstick::Yardstick;
pub(crate) use self::yardstick::{MARGIN, STABILITY_LIMIT, WIDEST_SHARE};
use crate::experiment::{Columns, Experiment};

/// What every engine is held to in one motion.
pub(crate) struct Standard {
    /// Empty for a scenario's only motion.
    pub(crate) name: String,
    pub(crate) truth: Truth,
    pub(crate) yardstick: Yardstick,
}

impl Standard {
    pub(crate) fn new(name: String, scenario: Scenario) -> Result<Self, ReferenceError> {
        let truth = Truth::new(Experiment::new(scenario))?;
        Ok(Self { name, yardstick: Yardstick::new(&truth)?, truth })
    }

    pub(crate) fn experiment(&self) -> &Experiment {
        &self.truth.experiment
    }

    pub(crate) fn table(&self) -> Table {
        let mut columns = Columns::new(self.experiment());
        let mut table = Table::new(columns.names());
        let mut row = Vec::new();
        for (sample, state) in self.truth.solution.states.rows().enumerate() {
            columns.fill(self.experiment().time_of(sample), state, &mut row);
            table.push(&row);
        }
        table
    }

    /// The textbook schemes' largest errors, past the horizon too: of any velocity, in rad/s or
    /// m/s, and of the energy, as a share of the largest kinetic energy.
    pub(crate) fn textbook_errors_throughout(&self) -> (f64, f64) {
        let peaks =
            self.yardstick.motions.iter().map(|(_, states)| Sizes::peak(&self.errors(states)));
        let worst = peaks.fold(Sizes::default(), Sizes::max);
        (worst.velocity(), worst[Quantity::Energy] / self.truth.peak_kinetic_energy)
    }

    fn errors(&self, states: &States) -> Vec<Sizes> {
        self.truth.errors(states, &self.yardstick.still)
    }
}

/// The motions of one robot, solved once for every engine.
pub(crate) struct Trial {
    /// The first sets the step of the model check, and is the one that is halved and repeated.
    pub(crate) motions: Vec<Standard>,
    pub(crate) seed: u64,
}

/// A run, and a table for each of its traces.
pub(crate) struct Judged {
    pub(crate) run: Run,
    pub(crate) tables: Vec<Table>,
}

impl Trial {
    /// From at least one motion, each with its name.
    pub(crate) fn new(motions: Vec<(String, Scenario)>, seed: u64) -> Result<Self, ReferenceError> {
        let solved: Vec<_> =
            motions.into_par_iter().map(|(name, scenario)| Standard::new(name, scenario)).collect();
        Ok(Self { motions: solved.into_iter().collect::<Result<_, _>>()?, seed })
    }

    /// Whatever the engine does, it gets a verdict. The run's scenario and command are left empty.
    pub(crate) fn judge(&self, engine: &Engine) -> Judged {
        let mut judged = Judged {
            run: Run {
                engine: engine.spec().to_string(),
                engine_version: engine.description().version.clone(),
                precision: engine.description().precision,
                ..Run::default()
            },
            tables: Vec::new(),
        };
        if let Err(error) = self.examine(engine, &mut judged) {
            (judged.run.verdict, judged.run.error) = without_result(&error);
        }
        judged
    }

    fn examine(&self, engine: &Engine, judged: &mut Judged) -> Result<(), EngineError> {
        let lead = self.motions[0].experiment();
        let description = engine.description();
        let mut gravities = self.motions.iter().map(|motion| motion.experiment().gravity);
        let gravity = gravities.find(|gravity| gravity.norm() > 0.0).unwrap_or(lead.gravity);
        let subject = Subject {
            model: lead.model(),
            conditions: Conditions { gravity, timestep: lead.clock().timestep() },
            description,
            seed: self.seed,
        };
        let mut simulation = engine.load(subject.model)?;
        let setup = simulation.setup();
        (judged.run.overrides, judged.run.notes) = (setup.overrides, setup.notes);

        let first = Attempt::new(&self.motions[0], &mut *simulation, description.precision)?;
        judged.add(&first);
        let ((after_reset, undecidable), (after_loading, order)) = both(
            engine.loads_cheaply(),
            || self.examine_model(&subject, simulation, &first, judged),
            || {
                let mut simulation = engine.load(subject.model)?;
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
        subject: &Subject<'_>,
        mut simulation: Box<dyn Simulation>,
        first: &Attempt<'_>,
        judged: &mut Judged,
    ) -> Result<(Option<Departure>, Option<String>), EngineError> {
        let mut others = Vec::new();
        for standard in &self.motions[1..] {
            let attempt = Attempt::new(standard, &mut *simulation, subject.description.precision)?;
            judged.add(&attempt);
            others.push(attempt);
        }
        let attempts: Vec<&Attempt> = iter::once(first).chain(&others).collect();
        let run = &mut judged.run;
        let model = diagnosis::check_model(subject, &mut *simulation)?;
        let model_is_right = model.passed;
        run.metrics.extend(model.value.map(|value| ("model_residual".into(), value)));
        run.checks.insert(0, model);
        let after_reset = first.repeat(&mut *simulation)?;
        if run.checks.iter().any(|check| !check.passed) {
            run.findings = findings::explain(subject, &mut *simulation, &attempts, model_is_right)?;
        }
        Ok((after_reset, attempts.into_iter().find_map(Attempt::undecidable)))
    }
}

impl Judged {
    /// Over several motions a metric is the worst, and each motion's position error stands too.
    fn add(&mut self, attempt: &Attempt<'_>) {
        let run = &mut self.run;
        for (name, value) in attempt.metrics() {
            let worst = run.metrics.entry(name.into()).or_default();
            *worst = worst.max(value);
            if name == "position_error" && !attempt.standard.name.is_empty() {
                run.metrics.insert(format!("{}.{name}", attempt.standard.name), value);
            }
        }
        run.checks.extend(attempt.checks());
        let table = attempt.table();
        run.traces.push(attempt.trace(&table));
        self.tables.push(table);
    }
}

/// Does two pieces of work, side by side or in turn. In turn, the first has dropped its simulation
/// before the second loads one, so a backend can use the same child process for both.
fn both<A, B: Send>(
    side_by_side: bool,
    first: impl FnOnce() -> Result<A, EngineError>,
    second: impl FnOnce() -> Result<B, EngineError> + Send,
) -> Result<(A, B), EngineError> {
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

/// The verdict of a run in which the engine gave no result, and why it gave none.
pub(crate) fn without_result(error: &EngineError) -> (Verdict, Option<RunError>) {
    let (message, fix) = match error {
        EngineError::BadSpec { message, fix } | EngineError::Missing { message, fix } => {
            (message.clone(), fix.clone())
        }
        other => (other.to_string(), String::new()),
    };
    let unsupported = matches!(error, EngineError::Unsupported(_));
    let bad_input = matches!(error, EngineError::BadSpec { .. });
    let problem = Problem { message, fix, ..Problem::default() };
    (
        if unsupported { Verdict::Unsupported } else { Verdict::Error },
        Some(RunError { bad_input, problem }),
    )
}
