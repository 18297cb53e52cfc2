//! The columns of a robot's table that show its targets and drives.

use model::State;
use model::mechanism::Joint;
use model::scenario::RobotScenario;

const COLUMNS: [&str; 4] = ["target", "target_velocity", "drive", "saturated"];

/// Of one value for each of [`COLUMNS`], those that a joint has.
fn shown<T>(joint: &Joint, values: [T; 4]) -> impl Iterator<Item = T> + use<T> {
    let clamps = joint.effort_clamp.is_some();
    let has = [joint.kp != 0.0, joint.kd != 0.0, joint.has_servo() || clamps, clamps];
    values.into_iter().zip(has).filter_map(|(value, has)| has.then_some(value))
}

pub(super) fn columns(scenario: &RobotScenario) -> impl Iterator<Item = String> {
    let joints = scenario.robot.mechanism.joints().iter();
    joints.flat_map(|joint| shown(joint, COLUMNS).map(|column| format!("{}.{column}", joint.name)))
}

/// The drive is the model's own law at the table's states. An engine may apply another.
pub(super) fn tabulator(scenario: &RobotScenario) -> impl FnMut(f64, &State, &mut Vec<f64>) {
    let mechanism = &scenario.robot.mechanism;
    let any = columns(scenario).next().is_some();
    let (mut held, mut samples) = (Vec::new(), 0);
    move |time, state, row| {
        // As in the controller, rounding must not put a sample or a change just after its row.
        let time = time + 1e-6 * scenario.control_period.unwrap_or(0.0);
        let due = |sample: usize| scenario.control_period.map(|period| sample as f64 * period);
        if any && due(samples).is_none_or(|due| due <= time) {
            let (input, targets) = (scenario.inputs.at(time), scenario.targets.at(time));
            held.clear();
            for (index, joint) in mechanism.joints().iter().enumerate() {
                let demand = mechanism.demand(index, state, input, targets);
                let drive = joint.clamped(demand);
                let saturated = f64::from(drive.abs() < demand.abs());
                held.extend(shown(
                    joint,
                    [targets.positions[index], targets.velocities[index], drive, saturated],
                ));
            }
        }
        while due(samples).is_some_and(|due| due <= time) {
            samples += 1;
        }
        row.extend(&held);
    }
}
