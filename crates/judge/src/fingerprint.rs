//! Every number that a robot's motion depends on, by its part and its quantity.
//!
//! They are taken from the model and not from the text, so comments, formatting, visuals and the
//! order of elements change nothing. One that is zero is left out.

use model::Motion;
use model::mechanism::{Builder, Coupling};
use model::scenario::RobotScenario;
use results::record::{InputKey, Part, Quantity, ScenarioRecord};

pub(crate) fn set(record: &mut ScenarioRecord, part: &Part, quantity: Quantity, values: &[f64]) {
    if values.iter().any(|value| *value != 0.0) {
        let finite = values.iter().map(|value| value.clamp(f64::MIN, f64::MAX));
        record.inputs.insert(InputKey::new(part.clone(), quantity), finite.collect());
    }
}

/// The links and the joints, and the line of each.
pub(crate) fn parts(parts: &Builder, record: &mut ScenarioRecord) {
    let mut moves = vec![parts.floating_base];
    for (joint, child) in parts.joints().iter().zip(&parts.links()[1..]) {
        moves.push(moves[joint.parent] || joint.moves());
        let (part, parent) = (Part::Joint(joint.name.clone()), &parts.links()[joint.parent].name);
        record.lines.extend(joint.source.line.map(|line| (part.clone(), line)));
        let mut set = |quantity, values: &[f64]| set(record, &part, quantity, values);
        let origin = Quantity::Origin { parent: parent.clone(), child: child.name.clone() };
        set(origin, joint.parent_from_joint.translation.vector.as_slice());
        // The quaternion's sign is arbitrary, and Euler angles jump: two axes do neither.
        let turn = joint.parent_from_joint.rotation.to_rotation_matrix().into_inner();
        if !turn.is_identity(1e-15) {
            set(Quantity::Axes, turn.columns(0, 2).clone_owned().as_slice());
        }
        if joint.moves() {
            let slides = joint.motion() == Motion::Slide;
            set(if slides { Quantity::SlidingAxis } else { Quantity::Axis }, joint.axis.as_slice());
            set(Quantity::HangsFrom(parent.clone()), &[1.0]);
            set(Quantity::Damping, &[joint.damping]);
            set(Quantity::Friction, &[joint.friction]);
            set(Quantity::PositionLimits, &joint.position_limits.unwrap_or_default());
            set(Quantity::EffortLimit, joint.effort_limit.as_slice());
            set(Quantity::VelocityLimit, joint.velocity_limit.as_slice());
            set(Quantity::Armature, &[joint.armature]);
            set(Quantity::Stiffness, &[joint.stiffness]);
            set(Quantity::SpringPosition, &[joint.spring_position]);
            set(Quantity::Kp, &[joint.kp]);
            set(Quantity::Kd, &[joint.kd]);
            set(
                Quantity::EffortClamp,
                joint.effort_clamp.map(|limit| limit.max(f64::MIN_POSITIVE)).as_slice(),
            );
            if let Some(Coupling { leader, multiplier, offset, .. }) = joint.coupling {
                set(Quantity::Mimics(parts.joints()[leader].name.clone()), &[multiplier, offset]);
            }
        }
    }
    for (link, moves) in parts.links().iter().zip(moves) {
        let (part, mass) = (Part::Link(link.name.clone()), link.mass_properties());
        record.lines.extend(link.source.line.map(|line| (part.clone(), line)));
        if moves {
            set(record, &part, Quantity::Mass, &[mass.mass]);
            set(record, &part, Quantity::CenterOfMass, mass.center_of_mass.as_slice());
            set(record, &part, Quantity::GravityCompensation, &[link.gravity_compensation]);
            let upper = [(0, 0), (0, 1), (0, 2), (1, 1), (1, 2), (2, 2)];
            set(record, &part, Quantity::Inertia, &upper.map(|entry| mass.inertia[entry]));
        }
    }
}

/// Gravity, the start and the inputs.
pub(crate) fn setting(setting: &RobotScenario, record: &mut ScenarioRecord) {
    let RobotScenario { robot, gravity, initial, inputs, targets, control_period, .. } = setting;
    set(record, &Part::Scenario, Quantity::ControlPeriod, control_period.as_slice());
    set(record, &Part::Scenario, Quantity::Gravity, gravity.as_slice());
    let base = initial.base.map(|base| base.to_row()).unwrap_or_default();
    set(record, &Part::Scenario, Quantity::InitialBaseState, &base);
    for (index, joint) in robot.mechanism.joints().iter().enumerate() {
        let part = Part::Joint(joint.name.clone());
        let start = [initial.positions[index], initial.velocities[index]];
        set(record, &part, Quantity::InitialState, &start);
        let efforts = inputs.changes(|input| [input.efforts[index]]);
        set(record, &part, Quantity::Effort, &efforts.concat());
        set(record, &part, Quantity::Target, &targets.changes(|it| [it.positions[index]]).concat());
        set(
            record,
            &part,
            Quantity::TargetVelocity,
            &targets.changes(|it| [it.velocities[index]]).concat(),
        );
    }
    let wrenches = inputs.changes(|input| {
        let wrench = &input.base_wrench;
        wrench.force.iter().chain(&wrench.torque).copied().collect::<Vec<_>>()
    });
    set(record, &Part::Scenario, Quantity::BaseWrench, &wrenches.concat());
}
