//! The efforts and speeds that a robot's file declares, and that the reference leaves out.

use model::State;
use model::mechanism::Joint;
use model::scenario::RobotScenario;

/// Exporters write 0 or -1 where there is no limit.
pub(crate) fn speed_limit(joint: &Joint) -> Option<f64> {
    joint.velocity_limit.filter(|&limit| limit > 0.0)
}

/// Likewise. One that is in force is a part of the model, and cannot be passed.
pub(crate) fn effort_limit(joint: &Joint) -> Option<f64> {
    joint.effort_limit.filter(|&limit| limit > 0.0 && joint.effort_clamp.is_none())
}

/// The joints whose drives ask for more than their declared effort, at a time and a state.
pub(crate) fn overdriven<'a>(
    scenario: &'a RobotScenario,
    time: f64,
    state: &'a State,
) -> impl Iterator<Item = usize> + 'a {
    let mechanism = &scenario.robot.mechanism;
    let (input, targets) = (scenario.inputs.at(time), scenario.targets.at(time));
    (0..mechanism.joints().len()).filter(move |&index| {
        let demand = mechanism.demand(index, state, input, targets);
        effort_limit(&mechanism.joints()[index]).is_some_and(|limit| demand.abs() > limit)
    })
}
