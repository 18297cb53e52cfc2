//! The output folder.

mod atomic;
mod manifest;
mod names;
mod staging;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use model::Diagnostic;
use model::scenario::Tolerance;
use rayon::prelude::*;
use results::diff::Diff;
use results::record::{Results, Run, ScenarioRecord};

pub use atomic::write_atomically;
pub(crate) use names::{inside, is_inner_path, stem};

use crate::outcome::Outcomes;
use crate::page::{self, Drawing};
use crate::tables::write_table;
use crate::view::MotionView;
use crate::{StepAdvice, Sweep, Tables, ci, plot};
use manifest::Manifest;
use names::motion_file;
use staging::Staging;

const PAGE: &str = "index.html";
const SUMMARY: &str = "summary.md";
const JUNIT: &str = "junit.xml";
const RESULTS: &str = "results.json";
/// The last finished run's results, for as long as a newer run has not finished.
const SUPERSEDED: &str = "results.superseded.json";
/// Holds files that users run again, so they outlive the report that made them.
const GENERATED: &str = "generated/";
pub(crate) const KEEP_TOGETHER: &str =
    "keep results.json with the whole folder that it was written in, or run again";

/// A report that is being written. Several threads may add to it at once.
///
/// New files appear only at [`Self::finish_results`], so until then the last run's tables can
/// still be read. A file that the harness did not write is never replaced or deleted.
#[derive(Debug)]
pub struct ReportFolder {
    staging: Staging,
    engines: Vec<String>,
    drawings: Mutex<BTreeMap<String, Drawing>>,
}

impl ReportFolder {
    /// Makes and locks the folder, and withdraws the report in it, so that a run that does not
    /// finish leaves none. The old results stay as `results.superseded.json` until one does.
    ///
    /// # Errors
    /// If the folder cannot be written, another run has it, or a user's file is in the way. Every
    /// other method fails likewise.
    pub fn open(folder: &Path) -> Result<Self, Diagnostic> {
        Self::open_to_redraw(folder, &[])
    }

    /// Withdraws the report in a folder, as [`open`](Self::open) does. Where there has never been
    /// one, nothing is made.
    pub fn withdraw(folder: &Path) -> Result<(), Diagnostic> {
        if Manifest::exists(folder) { Self::open(folder).map(drop) } else { Ok(()) }
    }

    /// As [`open`](Self::open), but if the folder's own `results.json` is among `sources`, its
    /// report stays until the new one replaces it.
    pub fn open_to_redraw(folder: &Path, sources: &[PathBuf]) -> Result<Self, Diagnostic> {
        let mut staging = Staging::open(folder)?;
        staging.alias(RESULTS, SUPERSEDED);
        let in_place = fs::canonicalize(folder.join(RESULTS)).is_ok_and(|own| {
            sources.iter().any(|source| fs::canonicalize(source).is_ok_and(|source| source == own))
        });
        if !in_place {
            withdraw(&staging, folder)?;
        }
        Ok(Self { staging, engines: Vec::new(), drawings: Mutex::default() })
    }

    /// Gives each engine its colour. Needed only where scenarios differ in their engines: by
    /// default a colour goes by a run's place in its scenario.
    #[must_use]
    pub fn with_engines(mut self, engines: impl IntoIterator<Item = String>) -> Self {
        self.engines = engines.into_iter().collect();
        self
    }

    /// Writes the tables and plots of one scenario with all its runs, and fills in the `table` of
    /// each motion and trace.
    pub fn add_scenario(
        &self,
        scenario: &mut ScenarioRecord,
        runs: &mut [Run],
        mut tables: Tables,
    ) -> Result<(), Diagnostic> {
        let path = |motion: &str, stem: &str| {
            motion_file("trajectories", &scenario.name, motion, &format!("{stem}.csv"))
        };
        let mut files = Vec::new();
        for (motion, table) in scenario.motions.iter_mut().zip(&tables.reference) {
            motion.table = path(&motion.name, names::REFERENCE);
            files.push((motion.table.clone(), table));
        }
        for (run, tables) in runs.iter_mut().zip(&tables.traces) {
            for (trace, table) in run.traces.iter_mut().zip(tables) {
                trace.table = path(&trace.motion, &stem(&run.engine));
                files.push((trace.table.clone(), table));
            }
        }
        files.par_iter().try_for_each(|(path, table)| {
            self.staging.stage(path, |out| write_table(table, out))
        })?;
        tables.align_quaternions(|run, trace| {
            let name = &runs.get(run)?.traces.get(trace)?.motion;
            scenario.motions.iter().position(|motion| motion.name == *name)
        });
        self.draw(scenario, &MotionView::all(scenario, runs, &tables, &self.engines))
    }

    fn draw(&self, scenario: &ScenarioRecord, views: &[MotionView]) -> Result<(), Diagnostic> {
        let path = |view: &MotionView, name: &str| {
            motion_file("plots", &scenario.name, &view.motion.name, &format!("{name}.svg"))
        };
        let plots: Vec<_> = views.par_iter().map(plot::motion_plots).collect();
        let mut listed = Vec::new();
        for (view, plots) in views.iter().zip(&plots) {
            for plot in plots {
                self.write(&path(view, plot.name), &plot.svg)?;
                listed.push((view.motion.name.clone(), plot.caption, path(view, plot.name)));
            }
        }
        if let [only] = views
            && let Some(svg) = plot::overview(only)
        {
            self.write(&path(only, "overview"), svg)?;
        }
        let (draft, packed) =
            (format!(".bundles/{}", stem(&scenario.name)), page::pack(scenario, views, &plots));
        self.staging.write_draft(&draft, |out| out.write_all(packed.as_bytes()))?;
        let drawing = Drawing { bundle: self.staging.draft_path(&draft), plots: listed };
        self.drawings().insert(scenario.name.clone(), drawing);
        Ok(())
    }

    fn drawings(&self) -> MutexGuard<'_, BTreeMap<String, Drawing>> {
        self.drawings.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A path in `generated/` for a file such as a scenario, safe for any name. Later reports in
    /// this folder leave such files in place, so they can be run from where they are.
    pub fn path_for(&self, name: &str, ending: &str) -> String {
        format!("{GENERATED}{}.{}", stem(name), ending.trim_start_matches('.'))
    }

    /// Adds any other file to the report.
    pub fn write(&self, relative_path: &str, bytes: impl AsRef<[u8]>) -> Result<(), Diagnostic> {
        self.staging.stage(relative_path, |out| out.write_all(bytes.as_ref()))
    }

    /// Writes `results.json`, `junit.xml`, `summary.md` and `index.html`, puts every file in
    /// place, and deletes what is left of the last report.
    pub fn finish_results(self, results: &Results) -> Result<(), Diagnostic> {
        let outcomes = Outcomes::new(results);
        self.staging.stage(RESULTS, |out| {
            serde_json::to_writer_pretty(&mut *out, results)?;
            writeln!(out)
        })?;
        self.staging.stage(JUNIT, |out| ci::write_junit(&outcomes, out))?;
        self.write(SUMMARY, ci::summary(&outcomes))?;
        self.staging.stage(PAGE, |out| page::write_page(&outcomes, &self.drawings(), out))?;
        self.publish()
    }

    /// Finishes with a study of convergence in place of results: `plots/step.svg`,
    /// `plots/cost.svg` and `index.html`. `advice` has an entry for each sweep, or none.
    pub fn finish_sweeps(
        self,
        title: &str,
        sweeps: &[Sweep],
        advice: &[StepAdvice],
        tolerance: &Tolerance,
    ) -> Result<(), Diagnostic> {
        let plots = plot::convergence_plots(title, sweeps, advice, tolerance.position);
        for plot in &plots {
            self.write(&format!("plots/{}.svg", plot.name), &plot.svg)?;
        }
        self.staging.stage(PAGE, |out| {
            page::write_convergence_page(title, sweeps, advice, tolerance, &plots, out)
        })?;
        self.publish()
    }

    /// Finishes with a comparison of two robot files in place of results: `diff.json`,
    /// `summary.md`, `plots/motions.svg` and `index.html`.
    pub fn finish_diff(self, diff: &Diff) -> Result<(), Diagnostic> {
        self.write("diff.json", diff.to_json())?;
        self.write(SUMMARY, crate::diff_markdown(diff))?;
        if let Some(svg) = plot::diff_plot(diff) {
            self.write("plots/motions.svg", svg)?;
        }
        self.staging.stage(PAGE, |out| page::write_diff_page(diff, out))?;
        self.publish()
    }

    fn publish(self) -> Result<(), Diagnostic> {
        self.staging.publish(&[RESULTS, JUNIT, SUMMARY, PAGE], |path| path.starts_with(GENERATED))
    }
}

/// Reads a file that saved results name, such as a generated scenario, from their folder.
///
/// # Errors
/// If it is missing, or its path leads out of the folder.
pub fn read_file(folder: &Path, relative_path: &str) -> Result<Vec<u8>, Diagnostic> {
    let path = inside(folder, relative_path)?;
    let bytes =
        if path.is_file() { fs::read(&path) } else { Err(std::io::ErrorKind::NotFound.into()) };
    bytes.map_err(|error| {
        Diagnostic::new(format!("cannot read this file: {error}"), KEEP_TOGETHER).in_file(path)
    })
}

/// Takes away every file of ours that states a verdict, even if a user's file then stops the run.
fn withdraw(staging: &Staging, folder: &Path) -> Result<(), Diagnostic> {
    let drawn = [PAGE, SUMMARY, JUNIT]
        .map(|name| staging.claim(name)?.map_or(Ok(()), |path| staging.delete(&path)));
    if let Some(results) = staging.claim(RESULTS)? {
        staging.claim(SUPERSEDED)?;
        fs::rename(&results, folder.join(SUPERSEDED))
            .map_err(|error| atomic::cannot_write(&results, &error))?;
    }
    drawn.into_iter().collect()
}
