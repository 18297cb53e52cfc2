//! Accepts results into a baseline.

use std::collections::BTreeSet;

use model::Diagnostic;

use super::compare::{Comparison, GateOptions};
use super::entry::{BlessedRun, BlessedScenario};
use super::inputs::Inputs;
use super::{Baseline, identity};
use crate::Effect;
use crate::record::{Results, Run, ScenarioRecord};

/// What blessing did, in numbers of runs and pairs of files.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub struct Blessing {
    /// New to the baseline.
    pub added: usize,
    /// Different from what it had.
    pub updated: usize,
    /// The same but for noise, and left as they were.
    pub unchanged: usize,
    /// Gone from what was selected.
    pub removed: usize,
    /// Without a result to accept. What the baseline had for them stays.
    pub errors: usize,
}

impl Baseline {
    /// Accepts every run that has a result, and drops those that have vanished from what was
    /// selected. All other entries stay.
    ///
    /// # Errors
    /// If two runs would share an entry. Nothing is changed then.
    pub fn accept(&mut self, results: &Results) -> Result<Blessing, Diagnostic> {
        check_distinct(results)?;
        let vanished = self.vanished(results);
        let vanished: Vec<(String, String)> = vanished
            .iter()
            .map(|(scenario, run)| (scenario.name.clone(), run.engine.clone()))
            .collect();
        vanished.iter().for_each(|(scenario, engine)| self.remove(scenario, engine));
        let errors = results.runs.len() - results.judged_runs().count();
        let mut blessing = Blessing { removed: vanished.len(), errors, ..Blessing::default() };
        for (run, scenario) in results.judged_runs() {
            match self.find(&run.scenario, &run.engine) {
                Some(blessed) if is_unchanged(run, scenario, blessed) => {
                    blessing.unchanged += 1;
                    continue;
                }
                Some(_) => blessing.updated += 1,
                None => blessing.added += 1,
            }
            self.insert(run, scenario);
        }
        self.scenarios.retain(|scenario| !scenario.runs.is_empty());
        for scenario in &mut self.scenarios {
            scenario.runs.sort_by(|a, b| a.engine.cmp(&b.engine));
            let selected =
                results.selection.scenarios.iter().find(|item| item.name == scenario.name);
            scenario.collection =
                selected.and_then(|item| item.collection.clone()).or(scenario.collection.take());
        }
        self.scenarios
            .sort_by(|a, b| (&a.name, &a.runs[0].engine).cmp(&(&b.name, &b.runs[0].engine)));
        self.accept_pairs(results, &mut blessing);
        // The oldest format that holds it, so that older harnesses read it for as long as they can.
        let of_runs = self.runs().map(|(_, run)| run.oldest_format()).max().unwrap_or(1);
        self.format = if self.pairs.is_empty() { of_runs } else { 4 };
        Ok(blessing)
    }

    fn remove(&mut self, scenario: &str, engine: &str) {
        for blessed in self.scenarios.iter_mut().filter(|blessed| blessed.name == scenario) {
            blessed.runs.retain(|run| run.engine != engine);
        }
    }

    fn insert(&mut self, run: &Run, scenario: &ScenarioRecord) {
        let (run, inputs) = (BlessedRun::new(run, scenario), Inputs::new(&scenario.inputs));
        self.remove(&scenario.name, &run.engine);
        let mut collection = None;
        for blessed in self.scenarios.iter_mut().filter(|blessed| blessed.name == scenario.name) {
            if blessed.inputs.differences(&inputs, [run.method; 2]).is_empty() {
                return blessed.runs.push(run);
            }
            collection.clone_from(&blessed.collection);
        }
        self.scenarios.push(BlessedScenario {
            name: scenario.name.clone(),
            collection,
            inputs,
            runs: vec![run],
        });
    }
}

/// Such a run keeps its entry, so that blessing on another machine leaves no diff.
fn is_unchanged(
    run: &Run,
    scenario: &ScenarioRecord,
    blessed: (&BlessedScenario, &BlessedRun),
) -> bool {
    let (old, new) = (blessed.1, BlessedRun::new(run, scenario));
    let times = |run: &BlessedRun| -> Vec<Option<f64>> {
        run.samples.values().flatten().map(|row| row.first().copied()).collect()
    };
    let options = GateOptions::default();
    Comparison::of(run, scenario, &options)
        .against(old, &blessed.0.inputs)
        .iter()
        .all(|change| change.effect == Effect::Known)
        && old.method == new.method
        && old.failed_checks == new.failed_checks
        && old.honours == new.honours
        && old.metrics.keys().eq(new.metrics.keys())
        && times(old) == times(&new)
}

fn check_distinct(results: &Results) -> Result<(), Diagnostic> {
    let mut seen = BTreeSet::new();
    let mut runs = results.runs.iter();
    match runs.find(|run| !seen.insert((&run.scenario, identity(&run.engine)))) {
        None => Ok(()),
        Some(run) => Err(Diagnostic::new(
            format!(
                "`{}` ran twice in what a baseline knows as `{}`",
                run.scenario,
                identity(&run.engine)
            ),
            "run again with the one installation that you accept, and bless that",
        )),
    }
}
