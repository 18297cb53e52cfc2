//! Accepted results, which later ones are gated on.

mod bless;
mod compare;
mod entry;
mod inputs;
mod suite;

use std::collections::BTreeSet;
use std::path::Path;

use backend::EngineSpec;
use model::Diagnostic;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use bless::Blessing;
pub use compare::GateOptions;

use self::entry::{BlessedRun, BlessedScenario};
use self::inputs::Inputs;
use crate::record::ScenarioRecord;
use crate::{Selection, json};

/// What a project has accepted: for each run its verdict, findings, metrics and a few samples.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Baseline {
    /// The version of this format: 2 if a run has a `method` or `honours`, and otherwise 1.
    format: u32,
    /// By name. A name stands twice while only some engines are blessed on its new inputs.
    scenarios: Vec<BlessedScenario>,
}

impl Default for Baseline {
    fn default() -> Self {
        Self { format: 1, scenarios: Vec::new() }
    }
}

impl Baseline {
    const NEWEST_FORMAT: u32 = 2;

    /// Reads a baseline's file.
    ///
    /// # Errors
    /// If it is missing, malformed or of a newer format.
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        let fix = "a baseline is written by `harness bless RESULTS.json --baseline FILE`";
        json::read(path, Self::NEWEST_FORMAT, "a baseline", fix)
    }

    /// The text of its file.
    pub fn to_json(&self) -> String {
        json::diffable(self)
    }

    /// Whether it has a run of this scenario in this engine.
    pub fn knows(&self, scenario: &str, engine: &str) -> bool {
        self.find(scenario, engine).is_some()
    }

    fn runs(&self) -> impl Iterator<Item = (&BlessedScenario, &BlessedRun)> {
        self.scenarios
            .iter()
            .flat_map(|scenario| scenario.runs.iter().map(move |run| (scenario, run)))
    }

    fn find(&self, scenario: &str, engine: &str) -> Option<(&BlessedScenario, &BlessedRun)> {
        let engine = identity(engine);
        self.runs().find(|(blessed, run)| blessed.name == scenario && run.engine == engine)
    }

    /// The blessed runs that a selection reaches for and no longer finds.
    ///
    /// A folder is known by its path or, if that has changed, by the scenarios that it still holds.
    fn vanished(&self, selection: &Selection) -> Vec<(&BlessedScenario, &BlessedRun)> {
        let engines: BTreeSet<String> =
            selection.engines.iter().map(|engine| identity(engine)).collect();
        let names: BTreeSet<&str> =
            selection.scenarios.iter().map(|item| item.name.as_str()).collect();
        let mut collections = BTreeSet::new();
        for item in selection.scenarios.iter().filter(|item| item.collection.is_some()) {
            let namesakes = self.scenarios.iter().filter(|blessed| blessed.name == item.name);
            collections.extend(&item.collection);
            collections.extend(namesakes.filter_map(|blessed| blessed.collection.as_ref()));
        }
        let vanished = |(scenario, run): &(&BlessedScenario, &BlessedRun)| {
            let (named, engine) =
                (names.contains(scenario.name.as_str()), engines.contains(&run.engine));
            let collected =
                scenario.collection.as_ref().is_some_and(|name| collections.contains(name));
            if selection.whole_project { !(named && engine) } else { engine && collected && !named }
        };
        self.runs().filter(vanished).collect()
    }
}

impl ScenarioRecord {
    pub(crate) fn has_the_inputs_of(&self, other: &Self) -> bool {
        Inputs::new(&self.inputs).edits(&Inputs::new(&other.inputs)).is_empty()
    }
}

/// An engine as a baseline knows it, so that another installation of it meets the same entries.
fn identity(engine: &str) -> String {
    engine.parse().map_or(engine.into(), |spec: EngineSpec| spec.identity().to_string())
}

/// To so many significant digits.
fn rounded(value: f64, digits: usize) -> f64 {
    let rounded = format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
    // Adding zero turns -0 into 0.
    if f64::is_finite(rounded) { rounded + 0.0 } else { value }
}
