//! Judges engines on many scenarios and robots side by side, and saves what it finds.

use std::collections::BTreeSet;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::Mutex;

use backend::EngineError;
use indicatif::ProgressBar;
use model::Diagnostic;
use rayon::prelude::*;
use report::{ReportFolder, Tables};
use results::{Problem, Results, Run, RunError, ScenarioRecord, Selection};

use crate::context::Contender;
use crate::inputs::{Item, slashed};
use crate::judge::{self, Judged, Standard, Trial};
use crate::motions::CheckSettings;
use crate::prepare::{Prepared, Refusal, prepare, with_defaults};
use crate::project::{self, Project};
use crate::{console, generated};

pub(crate) struct Session<'a> {
    project: &'a Project,
    contenders: &'a [Contender],
    folder: &'a ReportFolder,
    /// Where `folder` is.
    out: &'a Path,
    progress: ProgressBar,
    /// Many runs can share one warning or error, and it is said once.
    said: Mutex<BTreeSet<String>>,
}

/// What one item left: its record, unless it was refused, and its runs.
type Outcome = (Option<ScenarioRecord>, Vec<Run>);

type Preparation = Result<Prepared, Box<Refusal>>;

impl<'a> Session<'a> {
    pub(crate) fn new(
        project: &'a Project,
        contenders: &'a [Contender],
        folder: &'a ReportFolder,
        out: &'a Path,
    ) -> Self {
        Self {
            project,
            contenders,
            folder,
            out,
            progress: console::progress(0),
            said: Mutex::default(),
        }
    }

    /// Reads an item and solves its motions, which needs no engine.
    pub(crate) fn prepare(item: &Item, project: &Project) -> Preparation {
        prepare(item, |own| with_defaults(own, project.tolerance))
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
    ) -> Result<Results, Diagnostic> {
        let share = |(index, item)| {
            let contenders = self.contenders.iter().enumerate();
            let held = contenders.filter(|(engine, _)| selection.holds(index, *engine));
            (item, first.take(), held.map(|(_, contender)| contender).collect::<Vec<_>>())
        };
        let mut work: Vec<_> = items.iter().enumerate().map(share).collect();
        work.retain(|(.., contenders)| !contenders.is_empty());
        self.progress.set_length(work.iter().map(|(.., contenders)| contenders.len() as u64).sum());
        let outcomes: Vec<Outcome> = work
            .into_par_iter()
            .with_max_len(1)
            .map(|(item, ready, contenders)| self.run_item(item, ready, &contenders))
            .collect::<Result<_, _>>()?;
        let (records, runs): (Vec<_>, Vec<_>) = outcomes.into_iter().unzip();
        let results = Results::new(records.into_iter().flatten().collect(), runs.concat());
        Ok(Results { selection, ..results })
    }

    fn run_item(
        &self,
        item: &Item,
        ready: Option<Preparation>,
        contenders: &[&Contender],
    ) -> Result<Outcome, Diagnostic> {
        self.progress.set_message(console::inert(&item.name));
        let preparation = ready.unwrap_or_else(|| Self::prepare(item, self.project));
        let Prepared { trial, mut record } = match preparation {
            Ok(prepared) => prepared,
            Err(refusal) => {
                refusal.warnings.iter().for_each(|warning| self.warn(&warning.into(), item));
                let error = Some(RunError::from(&*refusal));
                let refused = |contender: &&Contender| {
                    self.finish_run(Run { error: error.clone(), ..Run::default() }, item, contender)
                };
                return Ok((None, contenders.iter().map(refused).collect()));
            }
        };
        record.warnings.iter().for_each(|warning| self.warn(warning, item));
        let (mut runs, traces): (Vec<_>, Vec<_>) = contenders
            .par_iter()
            .with_max_len(1)
            .map(|contender| {
                let Judged { run, tables } = judge_safely(&trial, contender);
                (self.finish_run(run, item, contender), tables)
            })
            .unzip();
        if item.check.is_some() {
            generated::save(&trial, &mut record, self.folder, self.out)?;
        }
        let reference = trial.motions.iter().map(Standard::table).collect();
        drop(trial);
        self.folder.add(&mut record, &mut runs, Tables { reference, traces })?;
        Ok((Some(record), runs))
    }

    fn finish_run(&self, run: Run, item: &Item, contender: &Contender) -> Run {
        if let Some(error) = run.error.as_ref().filter(|_| run.verdict == results::Verdict::Error) {
            let engine = if error.problem.file.is_some() {
                String::new()
            } else {
                format!("{}: ", contender.spec)
            };
            self.say_once(console::error, format!("{engine}{}", console::describe(&error.problem)));
        }
        self.progress.inc(1);
        let command = self.command(item, &contender.spec);
        Run { scenario: item.name.clone(), engine: contender.spec.clone(), command, ..run }
    }

    /// The shell command that repeats one run.
    fn command(&self, item: &Item, engine: &str) -> String {
        let subcommand = if item.check.is_some() { "check" } else { "run" };
        let input = item.file.as_deref().map_or(item.name.clone(), slashed);
        let input = if input.starts_with('-') { format!("./{input}") } else { input };
        let mut words =
            vec!["harness".into(), subcommand.into(), input, "--engine".into(), engine.into()];
        let mut option = |flag: &str, value: String| words.extend([flag.into(), value]);
        if let Some(file) = self.project.file.as_ref().filter(|file| *file != project::FILE_NAME) {
            option("--config", slashed(file));
        }
        if let Some(CheckSettings { timestep, seed, floating_base, xacro_args }) = &item.check {
            if *timestep != self.project.check.timestep {
                option("--timestep", timestep.to_string());
            }
            if *seed != self.project.check.seed {
                option("--seed", seed.to_string());
            }
            xacro_args
                .iter()
                .for_each(|(key, value)| option("--xacro-arg", format!("{key}={value}")));
            words.extend(floating_base.then(|| "--floating-base".into()));
        }
        shell_words::join(words)
    }

    /// A warning without a file is about the comparison, and the report has room for it.
    fn warn(&self, warning: &Problem, item: &Item) {
        match (&warning.file, &item.check) {
            (Some(_), _) => self.say_once(console::warning, console::describe(warning)),
            (None, None) => {
                self.say_once(console::warning, format!("{}: {}", item.name, warning.message))
            }
            (None, Some(_)) => {}
        }
    }

    fn say_once(&self, say: fn(String), text: String) {
        if self.said.lock().is_ok_and(|mut said| said.insert(text.clone())) {
            self.progress.suspend(|| say(text));
        }
    }
}

/// A backend that panics costs its own run, and no other.
fn judge_safely(trial: &Trial, contender: &Contender) -> Judged {
    let judged = contender.engine.as_ref().map_err(Clone::clone).and_then(|engine| {
        panic::catch_unwind(AssertUnwindSafe(|| trial.judge(engine)))
            .map_err(|_| EngineError::Failed("the run panicked; standard error says where".into()))
    });
    judged.unwrap_or_else(|error| {
        let (verdict, error) = judge::without_result(&error);
        Judged { run: Run { verdict, error, ..Run::default() }, tables: Vec::new() }
    })
}
