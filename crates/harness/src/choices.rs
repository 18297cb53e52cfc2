//! What a user has chosen for a run that its robot does not show, so that a baseline notices a change.

use model::scenario::Tolerance;
use model::{Feature, RobotFile};
use results::record::{InputKey, Part, Quantity, ScenarioRecord};

use crate::features::LeftOut;

pub(crate) struct Choices {
    pub(crate) left_out: LeftOut,
    /// The limits that the engine must honour, though the reference does not have them.
    enforced: Vec<Feature>,
    tolerance: Tolerance,
}

impl Choices {
    pub(crate) fn new(robot: Option<&RobotFile>, left_out: LeftOut, tolerance: Tolerance) -> Self {
        let features = robot.into_iter().flat_map(|robot| robot.mechanism.features());
        let enforced = features.filter(|it| Feature::BEYOND_REFERENCE.contains(it)).collect();
        Self { left_out, enforced, tolerance }
    }

    pub(crate) fn add_to(&self, record: &mut ScenarioRecord) {
        self.left_out.add_to(record);
        let enforced = self.enforced.iter().map(|it| (Quantity::Enforced(it.to_string()), 1.0));
        let tolerances = self.tolerance.given().chain(self.tolerance.model.map(|it| ("model", it)));
        let tolerances = tolerances.map(|(key, value)| (Quantity::Tolerance(key.into()), value));
        for (quantity, value) in enforced.chain(tolerances) {
            record.inputs.insert(InputKey::new(Part::Scenario, quantity), vec![value]);
        }
    }
}
