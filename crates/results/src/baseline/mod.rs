//! Accepted results, which later ones are gated on.

mod bless;
mod compare;
mod edits;
mod entry;
mod faults;
mod frames;
mod inputs;
mod motion;
mod pairs;
mod suite;

use std::collections::BTreeSet;
use std::path::Path;

use backend::EngineSpec;
use model::Diagnostic;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use bless::Blessing;
pub use compare::GateOptions;
pub(crate) use pairs::are_alike;

use self::entry::{BlessedRun, BlessedScenario};
use self::inputs::Inputs;
use self::pairs::BlessedPair;
use crate::json;
use crate::record::{ProjectList, Results, ScenarioRecord};

/// What a project has accepted: for each run its verdict, findings, metrics and a few samples.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Baseline {
    /// The version of this format: 4 if there are `pairs`, 3 if a run has a `precision` or a
    /// finding a `quantity`, 2 if a run has a `method` or `honours`, and otherwise 1.
    format: u32,
    /// By name. A name stands twice while only some engines are blessed on its new inputs.
    scenarios: Vec<BlessedScenario>,
    /// The pairs of files, by name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pairs: Vec<BlessedPair>,
}

impl Default for Baseline {
    fn default() -> Self {
        Self { format: 1, scenarios: Vec::new(), pairs: Vec::new() }
    }
}

impl Baseline {
    const NEWEST_FORMAT: u32 = 4;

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
    fn vanished(&self, results: &Results) -> Vec<(&BlessedScenario, &BlessedRun)> {
        let selection = &results.selection;
        let is_whole = |list| selection.whole_project || results.whole_lists.contains(&list);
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
            let is_robot = scenario.inputs.are_of_a_check();
            let listed =
                is_whole(if is_robot { ProjectList::Robots } else { ProjectList::Scenarios });
            if engine {
                (listed || collected) && !named
            } else {
                listed && is_whole(ProjectList::Engines)
            }
        };
        self.runs().filter(vanished).collect()
    }
}

impl ScenarioRecord {
    pub(crate) fn has_the_inputs_of(&self, other: &Self, methods: [u32; 2]) -> bool {
        let [own, other] = [self, other].map(|record| Inputs::new(&record.inputs));
        let edits = own.edits(&other, methods);
        edits.physical.is_empty() && !edits.base_frame_moved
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
