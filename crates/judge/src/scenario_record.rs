//! What the results keep of a scenario: enough to draw it, and to notice that it has changed.

use model::mechanism::Joint;
use results::Problem;
use results::record::{MotionRecord, Part, Quantity, ScenarioRecord};

use crate::fingerprint::{self, set};
use crate::{ReferenceMotion, Trial};

impl Trial {
    /// What the results keep of it, but for the names of it and of its files.
    pub fn record(&self) -> ScenarioRecord {
        let (lead, mut record) = (self.motions[0].experiment(), ScenarioRecord::default());
        lead.system.describe(&mut record);
        set(&mut record, &Part::Scenario, Quantity::Timestep, &[lead.clock().timestep()]);
        if !self.is_generated() {
            record.description.clone_from(&lead.scenario.description);
            set(&mut record, &Part::Scenario, Quantity::Duration, &[lead.clock().duration()]);
            fingerprint::setting(lead.setting(), &mut record);
        } else {
            // Generated motions follow from the robot, the step and these.
            let floats = lead.mechanism().coordinates().floating_base();
            set(&mut record, &Part::Scenario, Quantity::Seed, &[self.seed as f64]);
            set(&mut record, &Part::Scenario, Quantity::FloatingBase, &[f64::from(floats)]);
        }
        let of_files = lead.scenario.all_warnings().map(Problem::from);
        let left_out = self.caveats.iter().chain(&self.unsolved).map(Problem::from);
        record.warnings =
            of_files.chain(left_out).chain(self.motions.iter().flat_map(caveats)).collect();
        record.motions = self.motions.iter().map(motion).collect();
        record
    }
}

fn motion(reference: &ReferenceMotion) -> MotionRecord {
    let (experiment, solution) = (reference.experiment(), &reference.truth.solution);
    let mut record = MotionRecord::default();
    (record.name, record.method) = (reference.name.clone(), solution.method.clone());
    (record.timestep, record.duration) =
        (experiment.clock().timestep(), experiment.clock().duration());
    record.reference_error = solution.position_errors[reference.horizon()].min(f64::MAX);
    record.coordinates = experiment.system.coordinates();
    record
}

/// What the comparison of a motion leaves out.
fn caveats(reference: &ReferenceMotion) -> Vec<Problem> {
    let experiment = reference.experiment();
    let mut messages = reference.truth.solution.warnings.clone();
    let outside = joints_past_their_limits(reference).join(", ");
    if !outside.is_empty() {
        messages.push(format!(
            "the motion leaves the position limits of {outside}, which no comparison enforces"
        ));
    }
    if let stride @ 2.. = experiment.stride() {
        messages.push(format!(
            "to bound memory, one step in {stride} is compared and saved; `harness simulate` \
             gives all"
        ));
    }
    let prefix =
        if reference.name.is_empty() { String::new() } else { format!("{}: ", reference.name) };
    let problem = |message| Problem { message: format!("{prefix}{message}"), ..Problem::default() };
    messages.into_iter().map(problem).collect()
}

fn joints_past_their_limits(reference: &ReferenceMotion) -> Vec<String> {
    let states = &reference.truth.solution.states;
    let joints = reference.experiment().mechanism().joints().iter();
    let leaves = |&(joint, column): &(&Joint, usize)| {
        let left =
            |[low, high]: [f64; 2]| states.rows().any(|row| !(low..=high).contains(&row[column]));
        joint.range().is_some_and(left)
    };
    let outside = joints.zip(states.coordinates().joint_positions()).filter(leaves);
    outside.map(|(joint, _)| format!("`{}`", joint.name)).collect()
}
