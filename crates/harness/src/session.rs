//! Judges engines on many scenarios and robots side by side, and saves what it finds.

use std::collections::BTreeSet;
use std::sync::Mutex;

use indicatif::ProgressBar;
use judge::{Judged, ReferenceMotion};
use model::{Diagnostic, Feature};
use rayon::prelude::*;
use report::Tables;
use results::record::{Results, Run, ScenarioRecord};
use results::{Problem, RunError, Selection};

use crate::console;
use crate::context::Contender;
use crate::features::listed;
use crate::generated::Output;
use crate::inputs::slashed;
use crate::item::{Item, Preparation, RobotOptions};
use crate::omissions::Omissions;
use crate::project::{self, Project};

pub(crate) struct Session<'a> {
    project: &'a Project,
    contenders: &'a [Contender],
    without: &'a [Feature],
    out: &'a Output<'a>,
    progress: ProgressBar,
    /// Many runs can share one warning or error, and it is said once.
    said: Mutex<BTreeSet<String>>,
}

/// What one item left: its record, unless it was refused, and its runs.
type Outcome = (Option<ScenarioRecord>, Vec<Run>);

impl<'a> Session<'a> {
    pub(crate) fn new(
        project: &'a Project,
        contenders: &'a [Contender],
        without: &'a [Feature],
        out: &'a Output,
    ) -> Self {
        Self {
            project,
            contenders,
            without,
            out,
            progress: console::progress(0),
            said: Mutex::default(),
        }
    }

    /// Runs the selection's share of the items. The results are in their order, whatever the
    /// threads do. It fails only if the folder cannot be written.
    ///
    /// `first` is the first item's preparation, if that is done already.
    pub(crate) fn run(
        self,
        items: &[Item],
        mut first: Option<Preparation>,
        selection: Selection,
        omissions: &Omissions,
    ) -> Result<Results, Diagnostic> {
        let share = |(index, item)| {
            let contenders = self.contenders.iter().enumerate();
            let held = contenders.filter(|&(engine, contender)| {
                selection.holds(index, engine) && !omissions.has(item, contender)
            });
            (item, first.take(), held.map(|(_, contender)| contender).collect::<Vec<_>>())
        };
        let mut work: Vec<_> = items.iter().enumerate().map(share).collect();
        work.retain(|(.., contenders)| !contenders.is_empty());
        self.progress.set_length(work.iter().map(|(.., contenders)| contenders.len() as u64).sum());
        let run =
            |(item, ready, contenders): (_, _, Vec<_>)| self.run_item(item, ready, &contenders);
        let outcomes: Result<Vec<Outcome>, _> =
            match self.contenders.iter().any(Contender::loads_in_turn) {
                true => work.into_iter().map(run).collect(),
                false => work.into_par_iter().with_max_len(1).map(run).collect(),
            };
        let (records, runs): (Vec<_>, Vec<_>) = outcomes?.into_iter().unzip();
        let mut results = Results::new(records.into_iter().flatten().collect(), runs.concat());
        results.selection = selection;
        Ok(results)
    }

    fn run_item(
        &self,
        item: &Item,
        ready: Option<Preparation>,
        contenders: &[&Contender],
    ) -> Result<Outcome, Diagnostic> {
        self.progress.set_message(report::inert(&item.name));
        let prepare = || item.prepare(self.project.tolerance, self.without);
        let (trial, choices) = match ready.unwrap_or_else(prepare) {
            Ok(prepared) => prepared,
            Err(refusal) => {
                refusal.warnings.iter().for_each(|warning| self.warn(&warning.into(), item));
                let mut run = Run::default();
                let problem = (&refusal.reason).into();
                run.error = Some(RunError { bad_input: refusal.bad_input, problem });
                let refused =
                    |contender: &&Contender| self.finish_run(run.clone(), item, contender);
                return Ok((None, contenders.iter().map(refused).collect()));
            }
        };
        let (mut record, robot) =
            (trial.record(), trial.motions()[0].experiment().scenario().robot());
        (record.name, record.file) = (item.name.clone(), item.file.as_deref().map(slashed));
        record.robot_file = item.file.as_ref().and(robot).map(|robot| slashed(&robot.path));
        record.warnings.iter().for_each(|warning| self.warn(warning, item));
        choices.add_to(&mut record);
        if let Some(note) = choices.left_out.note() {
            self.say_once(console::note, format!("{}: {note}", item.name));
        }
        let (mut runs, traces): (Vec<_>, Vec<_>) = contenders
            .par_iter()
            .with_max_len(1)
            .map(|contender| {
                let Judged { run, tables, .. } = match &contender.engine {
                    Ok(engine) => trial.judge(engine),
                    Err(error) => Judged::default().without_result(error),
                };
                (self.finish_run(run, item, contender), tables)
            })
            .unzip();
        if item.check.is_some() {
            self.out.save(&trial, &mut record)?;
        }
        let reference = trial.motions().iter().map(ReferenceMotion::table).collect();
        drop(trial);
        self.out.folder.add_scenario(&mut record, &mut runs, Tables { reference, traces })?;
        Ok((Some(record), runs))
    }

    fn finish_run(&self, mut run: Run, item: &Item, contender: &Contender) -> Run {
        if let Some(error) = run.error.as_ref().filter(|_| run.verdict == results::Verdict::Error) {
            let (engine, problem) = (&contender.spec, &error.problem);
            let text = if problem.file.is_some() {
                problem.to_string()
            } else {
                format!("{engine}: {problem}")
            };
            self.say_once(console::error, text);
        }
        self.progress.inc(1);
        (run.scenario, run.engine) = (item.name.clone(), contender.spec.clone());
        // No command can reach a simulator that lives in its caller.
        if !contender.loads_in_turn() {
            run.command = self.command(item, &contender.as_typed);
        }
        run
    }

    /// The shell command that repeats one run.
    fn command(&self, item: &Item, engine: &str) -> String {
        let subcommand = if item.check.is_some() { "check" } else { "run" };
        let file = item.file.as_deref().filter(|_| !item.is_named || item.name.starts_with('-'));
        let input = file.map_or(item.name.clone(), slashed);
        let input = if input.starts_with('-') { format!("./{input}") } else { input };
        let mut words =
            vec!["harness".into(), subcommand.into(), input, "--engine".into(), engine.into()];
        let mut option = |flag: &str, value: String| words.extend([flag.into(), value]);
        if let Some(file) = self.project.file.as_ref().filter(|file| *file != project::FILE_NAME) {
            option("--config", slashed(file));
        }
        if !self.without.is_empty() {
            option("--without", listed(self.without));
        }
        if let Some(options) = &item.check {
            let RobotOptions { settings, timestep, floating_base, reading, enforce, servo } =
                options;
            if *enforce != self.project.check.enforce {
                option("--enforce", listed(enforce));
            }
            servo.iter().for_each(|gains| option("--servo", gains.to_string()));
            if let Some(step) = timestep.filter(|_| *timestep != self.project.check.timestep) {
                option("--timestep", step.to_string());
            }
            reading.model.iter().for_each(|model| option("--model", model.clone()));
            if settings.seed != self.project.check.settings.seed {
                option("--seed", settings.seed.to_string());
            }
            if let Some(share) = settings.tolerance.model {
                option("--model-tolerance", format!("{share:e}"));
            }
            reading
                .xacro_args
                .iter()
                .for_each(|(key, value)| option("--xacro-arg", format!("{key}={value}")));
            words.extend(
                floating_base
                    .map(|floats| if floats { "--floating-base" } else { "--fixed-base" }.into()),
            );
        }
        shell_words::join(words)
    }

    /// A warning without a file is about the comparison, and the report has room for it.
    fn warn(&self, warning: &Problem, item: &Item) {
        match (&warning.file, &item.check) {
            (Some(_), _) => self.say_once(console::warning, warning.to_string()),
            (None, None) => {
                self.say_once(console::warning, format!("{}: {}", item.name, warning.message))
            }
            (None, Some(_)) => {}
        }
    }

    fn say_once(&self, say: fn(String), text: String) {
        if self.said.lock().is_ok_and(|mut said| said.insert(text.clone())) {
            say(text);
        }
    }
}
