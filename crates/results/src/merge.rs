//! Joins the results of several shards or invocations.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use model::Diagnostic;

use crate::diff::Diff;
use crate::record::{Change, Gate, Results, ScenarioRecord};
use crate::{Problem, Selection, Shard};

impl Results {
    /// The results that one invocation would have given, from parts with the files that held them.
    ///
    /// A missing shard becomes one of their [`problems`](Self::problems).
    ///
    /// # Errors
    /// If a shard or a run is there twice, or the parts do not belong together.
    pub fn merge(parts: &[(PathBuf, Self)]) -> Result<Self, Diagnostic> {
        let mut merged = Self { problems: missing_shards(parts)?, ..Self::default() };
        let mut origins: BTreeMap<(&str, &str), &Path> = BTreeMap::new();
        let methods =
            || parts.iter().flat_map(|(_, it)| it.judged_runs()).map(|(run, _)| run.method);
        let methods = [methods().min(), methods().max()].map(Option::unwrap_or_default);
        for (file, part) in parts {
            for run in &part.runs {
                if let Some(other) = origins.insert((&run.scenario, &run.engine), file) {
                    let run = format!("the run of `{}` in `{}`", run.scenario, run.engine);
                    return Err(repeated(&run, other, file));
                }
            }
            for scenario in &part.scenarios {
                merged.add_scenario(scenario, methods).map_err(|refusal| refusal.in_file(file))?;
            }
            for diff in &part.diffs {
                merged.add_diff(diff).map_err(|refusal| refusal.in_file(file))?;
            }
            merged.runs.extend_from_slice(&part.runs);
            merged.problems.extend_from_slice(&part.problems);
            merged.selection.add(&part.selection);
            merged.whole_lists.extend(&part.whole_lists);
        }
        merged.sort();
        let mut gates = parts.iter().filter_map(|(_, part)| part.gate.as_ref());
        merged.gate = gates.next().map(|first| gates.fold(first.clone(), Gate::joined));
        Ok(merged)
    }

    fn add_scenario(
        &mut self,
        scenario: &ScenarioRecord,
        methods: [u32; 2],
    ) -> Result<(), Diagnostic> {
        match self.scenarios.iter().find(|known| known.name == scenario.name) {
            None => self.scenarios.push(scenario.clone()),
            Some(known) if known.has_the_inputs_of(scenario, methods) => {}
            Some(_) => {
                let message =
                    format!("`{}` has other inputs here than in an earlier file", scenario.name);
                return Err(Diagnostic::new(
                    message,
                    "merge only results of the same scenarios and robots",
                ));
            }
        }
        Ok(())
    }

    fn add_diff(&mut self, diff: &Diff) -> Result<(), Diagnostic> {
        match self.diffs.iter().find(|known| known.name == diff.name) {
            None => self.diffs.push(diff.clone()),
            Some(known) if crate::baseline::are_alike(known, diff) => {}
            Some(_) => {
                let message = format!(
                    "the pair `{}` differs otherwise here than in an earlier file",
                    diff.name
                );
                return Err(Diagnostic::new(message, "merge only results of the same files"));
            }
        }
        Ok(())
    }

    /// What every shard of one run agrees on, each with the words for a shard that does not.
    fn common_ground(&self) -> impl Iterator<Item = (String, String)> {
        let of_runs = self.judged_runs().flat_map(|(run, _)| {
            let engine = format!("`{}` has another version", run.engine);
            let harness = "the harness has another revision".to_owned();
            [(harness, run.method.to_string()), (engine, run.engine_version.clone())]
        });
        let inputs = self.checksums.iter();
        of_runs.chain(
            inputs.map(|(name, sum)| (format!("`{name}` has other inputs"), sum.to_string())),
        )
    }

    /// Into the order of the selection, whichever order the parts came in.
    fn sort(&mut self) {
        let Selection { scenarios, engines, .. } = &self.selection;
        let places: BTreeMap<&String, usize> =
            scenarios.iter().map(|item| &item.name).zip(0..).collect();
        self.scenarios.sort_by_key(|scenario| places.get(&scenario.name).copied());
        self.runs.sort_by_key(|run| {
            (
                places.get(&run.scenario).copied(),
                engines.iter().position(|engine| *engine == run.engine),
            )
        });
    }
}

impl Selection {
    fn add(&mut self, other: &Self) {
        self.whole_project |= other.whole_project;
        extend_distinct(&mut self.engines, &other.engines);
        extend_distinct(&mut self.scenarios, &other.scenarios);
    }
}

impl Gate {
    /// Every shard reports a run that has vanished, and a change of the harness.
    fn joined(mut self, other: &Self) -> Self {
        self.strict |= other.strict;
        let key = |it: &Change| {
            (it.effect, [&it.scenario, &it.engine, &it.what, &it.old, &it.new].map(String::clone))
        };
        let known: BTreeSet<_> = self.changes.iter().map(key).collect();
        self.changes.extend(other.changes.iter().filter(|it| !known.contains(&key(it))).cloned());
        self
    }
}

fn extend_distinct<T: PartialEq + Clone>(list: &mut Vec<T>, more: &[T]) {
    for item in more {
        if !list.contains(item) {
            list.push(item.clone());
        }
    }
}

/// Shards belong together if they were asked for the same scenarios and engines.
fn missing_shards(parts: &[(PathBuf, Results)]) -> Result<Vec<Problem>, Diagnostic> {
    let mut splits: BTreeMap<_, (Vec<(Shard, &Path)>, BTreeMap<_, _>)> = BTreeMap::new();
    for (file, part @ Results { selection, .. }) in parts {
        let Some(shard) = selection.shard else { continue };
        let names: Vec<&String> = selection.scenarios.iter().map(|item| &item.name).collect();
        let (split, agreed) = splits.entry((names, &selection.engines)).or_default();
        if let Some((_, other)) = split.iter().find(|(known, _)| *known == shard) {
            return Err(repeated(&format!("shard {shard}"), other, file));
        }
        if let Some((known, other)) = split.iter().find(|(known, _)| known.count != shard.count) {
            let message =
                format!("this is shard {shard}, and {} is shard {known}", other.display());
            return Err(Diagnostic::new(message, "give every shard the same N").in_file(file));
        }
        for (difference, value) in part.common_ground() {
            let (first, other) = agreed.entry(difference.clone()).or_insert((value.clone(), file));
            if *first != value {
                let message = format!("{difference} in this shard than in {}", other.display());
                let fix = "run every shard on the same files, with the same options and engines";
                return Err(Diagnostic::new(message, fix).in_file(file));
            }
        }
        split.push((shard, file));
    }
    Ok(splits.values().filter_map(|(split, _)| missing_from(split)).collect())
}

fn missing_from(split: &[(Shard, &Path)]) -> Option<Problem> {
    const MOST_NAMED: usize = 10;
    let count = split.first()?.0.count;
    let present: BTreeSet<u32> = split.iter().map(|(shard, _)| shard.index).collect();
    let missing = (1..=count).filter(|index| !present.contains(index));
    let named: Vec<String> =
        missing.map(|index| Shard { index, count }.to_string()).take(MOST_NAMED).collect();
    let message = match (count as usize).saturating_sub(present.len()) {
        0 => return None,
        1 => format!("shard {} is missing", named.join(", ")),
        2..=MOST_NAMED => format!("shards {} are missing", named.join(", ")),
        many => format!("{many} shards are missing, from {} on", named.join(", ")),
    };
    let fix =
        "give the results.json of every shard, all run with the same inputs and engines".into();
    Some(Problem { message, fix, ..Problem::default() })
}

fn repeated(what: &str, first: &Path, second: &Path) -> Diagnostic {
    let message = format!("{what} is repeated: it is in {} too", first.display());
    Diagnostic::new(message, "give each shard's results once").in_file(second)
}
