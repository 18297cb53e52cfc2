//! The built-in suite is ours, so what a revision of the method does to it is no user's regression.

use super::entry::{BlessedRun, BlessedScenario};
use super::{Baseline, identity};
use crate::Selected;
use crate::record::{Results, Run, ScenarioRecord};

fn is_suite(collection: &Option<String>) -> bool {
    collection.as_deref() == Some(Selected::BUILT_IN_SUITE)
}

impl ScenarioRecord {
    pub(super) fn is_built_in(&self) -> bool {
        self.file.is_none() && self.motions.iter().all(|motion| motion.name.is_empty())
    }
}

impl Baseline {
    /// The other revision at which the run's engine was blessed on a suite without its scenario.
    pub(super) fn method_without(&self, run: &Run, results: &Results) -> Option<u32> {
        let mut selected = results.selection.scenarios.iter();
        selected.find(|item| item.name == run.scenario && is_suite(&item.collection))?;
        let others = || self.runs().filter(|(_, old)| old.method != run.method);
        let engine = identity(&run.engine);
        let (_, old) =
            others().find(|(it, old)| is_suite(&it.collection) && old.engine == engine)?;
        others().all(|(it, _)| it.name != run.scenario).then_some(old.method)
    }
}

impl Results {
    /// Whether a vanished run went with another revision's suite, while the user still asks for
    /// the suite in its engine.
    pub(super) fn has_retired(&self, scenario: &BlessedScenario, run: &BlessedRun) -> bool {
        is_suite(&scenario.collection)
            && self.selection.scenarios.iter().any(|item| is_suite(&item.collection))
            && self.selection.engines.iter().any(|engine| identity(engine) == run.engine)
            && self.judged_runs().all(|(new, _)| new.method != run.method)
    }
}
