//! The runs of the built-in suite that are left out, since their engine lacks a feature.
//!
//! Whoever runs the whole suite has not asked for its springs or servos, and an engine that passed
//! it must keep passing as it grows.

use std::collections::BTreeMap;

use model::Feature;
use model::scenario::Subject;
use results::Baseline;

use crate::context::Contender;
use crate::features::listed;
use crate::item::Item;

/// By engine and then by scenario, the features that the one lacks for the other.
#[derive(Default)]
pub(crate) struct Omissions(BTreeMap<String, BTreeMap<String, Vec<Feature>>>);

impl Omissions {
    /// A run that is in the baseline stays, so that the gate sees an engine lose a feature.
    pub(crate) fn of(
        items: &[Item],
        contenders: &[Contender],
        without: &[Feature],
        baseline: Option<&Baseline>,
    ) -> Self {
        let suite = items.iter().filter(|item| item.is_of_suite());
        let needs: Vec<_> = suite.map(|item| (&item.name, needs(item, without))).collect();
        let omitted = |Contender { spec, engine, .. }: &Contender| {
            let engine = engine.as_ref().ok().filter(|_| !needs.is_empty())?;
            let has = engine.features();
            let lacks = needs.iter().filter_map(|&(name, ref needs)| {
                let lacks: Vec<_> = needs.iter().copied().filter(|it| !has.contains(it)).collect();
                let stays = lacks.is_empty() || baseline.is_some_and(|it| it.knows(name, spec));
                (!stays).then(|| (name.clone(), lacks))
            });
            Some((spec.clone(), lacks.collect()))
        };
        Self(contenders.iter().filter_map(omitted).collect())
    }

    pub(crate) fn has(&self, item: &Item, contender: &Contender) -> bool {
        self.0.get(&contender.spec).is_some_and(|scenarios| scenarios.contains_key(&item.name))
    }

    /// One for each engine that has any.
    pub(crate) fn notes(&self) -> impl Iterator<Item = String> {
        self.0.iter().filter(|(_, scenarios)| !scenarios.is_empty()).map(|(engine, scenarios)| {
            let named = scenarios.iter().map(|(name, lacks)| format!("{name} ({})", listed(lacks)));
            let named = named.collect::<Vec<_>>().join(", ");
            format!(
                "{engine} lacks what these built-in scenarios need, so they do not run: {named}"
            )
        })
    }
}

/// One that cannot be read needs nothing here, and is refused when it runs.
fn needs(item: &Item, without: &[Feature]) -> Vec<Feature> {
    let Ok((scenario, _)) = item.read_scenario(without) else { return Vec::new() };
    let sampled = matches!(&scenario.subject, Subject::Robot(it) if it.control_period.is_some());
    // The harness computes a sampled drive itself.
    let ours = |it: &Feature| sampled && Feature::OF_A_DRIVE.contains(it);
    let features = scenario.robot().into_iter().flat_map(|robot| robot.mechanism.features());
    features.filter(|feature| !ours(feature)).collect()
}
