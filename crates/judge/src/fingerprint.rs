//! Every number that a robot's motion depends on, by its part and its quantity.
//!
//! They are taken from the model and not from the text, so comments, formatting, visuals and the
//! order of elements change nothing. Most are left out where they are zero.

use std::path::Path;

use model::mechanism::{Builder, Coupling, Declaration, Declared};
use model::scenario::{RobotScenario, Scenario, Subject};
use model::{Feature, Geometry, Motion, RobotFile, Shape, ShapeRole};
use results::record::{InputKey, Part, Quantity, ScenarioRecord};
use sha2::{Digest, Sha256};

use crate::{Settings, Trial};

impl Trial {
    /// A checksum of what [`Self::of_robot`] is given, which needs no motion solved. It is the same
    /// on every machine, wherever the file lies.
    pub fn checksum_of_robot(robot: &RobotFile, settings: &Settings) -> u32 {
        let (mut record, built_from) = (ScenarioRecord::default(), robot.mechanism.parts());
        parts(built_from, &mut record);
        let enforced: Vec<_> =
            Feature::ALL.iter().filter(|it| robot.enforced.contains(it)).collect();
        checksum_with(&record, format!("{settings:?} {enforced:?} {}", built_from.floating_base))
    }

    /// Likewise, of what [`Self::of_scenario`] is given.
    pub fn checksum_of_scenario(scenario: &Scenario) -> u32 {
        let Subject::Robot(robot) = &scenario.subject else {
            return checksum([scenario.to_toml(Path::new(""))]);
        };
        let mut record = ScenarioRecord::default();
        parts(robot.robot.mechanism.parts(), &mut record);
        setting(robot, &mut record);
        checksum_with(&record, format!("{:?} {:?}", scenario.clock, scenario.tolerance))
    }
}

fn checksum_with(record: &ScenarioRecord, settings: String) -> u32 {
    let inputs = record.inputs.iter().map(|(key, values)| match key.quantity() {
        // Read and not computed, and one end may be infinite.
        Quantity::PositionLimits => format!("{key} {values:?}"),
        _ => format!("{key} {}", coarsely(values)),
    });
    checksum(inputs.chain([settings]))
}

/// Of lines in any order.
fn checksum(lines: impl IntoIterator<Item = String>) -> u32 {
    let mut lines: Vec<String> = lines.into_iter().collect();
    lines.sort();
    let hash = Sha256::digest(lines.join("\0"));
    u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]])
}

/// To 24 bits of the largest, which hides the last bits in which machines' sines differ.
fn coarsely(values: &[f64]) -> String {
    let largest = values.iter().fold(0.0, |largest, value| value.abs().max(largest));
    let shares = values.iter().map(|value| (value / largest * f64::from(1 << 24)).round() as i32);
    format!("{:?} {:?}", largest as f32, shares.collect::<Vec<_>>())
}

pub(crate) fn set(record: &mut ScenarioRecord, part: &Part, quantity: Quantity, values: &[f64]) {
    if values.iter().any(|value| *value != 0.0 || quantity.is_recorded_at_zero()) {
        // A declaration that is not in force may hold NaN, which JSON cannot.
        let finite = values
            .iter()
            .map(|it| if it.is_nan() { f64::MAX } else { it.clamp(f64::MIN, f64::MAX) });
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
            set(Quantity::PositionLimits, joint.position_limits.as_slice().as_flattened());
            set(Quantity::EffortLimit, joint.effort_limit.as_slice());
            set(Quantity::VelocityLimit, joint.velocity_limit.as_slice());
            set(Quantity::Armature, &[joint.armature]);
            set(Quantity::Stiffness, &[joint.stiffness]);
            set(Quantity::SpringPosition, &[joint.spring_position]);
            set(Quantity::Kp, &[joint.kp]);
            set(Quantity::Kd, &[joint.kd]);
            set(Quantity::ActuatorRange, joint.actuator_range.as_slice().as_flattened());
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
        let shapes = link.shapes_for(ShapeRole::Collision).map(spelled).collect();
        set_checksum(record, &part, Quantity::CollisionShapes, shapes);
        set_checksum(record, &part, Quantity::ContactSettings, link.contact_settings.clone());
        if moves {
            set(record, &part, Quantity::Mass, &[mass.mass]);
            set(record, &part, Quantity::CenterOfMass, mass.center_of_mass.as_slice());
            set(record, &part, Quantity::GravityCompensation, &[link.gravity_compensation]);
            let upper = [(0, 0), (0, 1), (0, 2), (1, 1), (1, 2), (2, 2)];
            set(record, &part, Quantity::Inertia, &upper.map(|entry| mass.inertia[entry]));
        }
    }
    parts.declarations.iter().for_each(|declaration| declared(declaration, parts, record));
    actuators(parts, record);
}

/// A policy rests on their order, their gears and their ranges, whether or not a motion shows them.
fn actuators(parts: &Builder, record: &mut ScenarioRecord) {
    for (actuator, place) in parts.actuators().iter().zip(1..) {
        let part = Part::Actuator(actuator.name.clone());
        record.lines.extend(actuator.source.line.map(|line| (part.clone(), line)));
        let gears = actuator
            .gears
            .iter()
            .map(|&(joint, gear)| format!("{} {gear}", parts.joints()[joint].name));
        set_checksum(record, &part, Quantity::Transmission, gears.collect());
        let mut set = |quantity, values: &[f64]| set(record, &part, quantity, values);
        set(Quantity::Place, &[f64::from(place)]);
        set(Quantity::Gain, &[actuator.gain]);
        set(Quantity::Bias, &actuator.bias);
        set(Quantity::ControlRange, actuator.control_range.as_slice().as_flattened());
        set(Quantity::ForceRange, actuator.force_range.as_slice().as_flattened());
    }
}

/// It counts even where it is not enforced, since the user's own engine may act on it.
fn declared(declaration: &Declaration, parts: &Builder, record: &mut ScenarioRecord) {
    let joint = || Part::Joint(parts.joints()[declaration.part].name.clone());
    match declaration.declared {
        Declared::Mimic { ref leader, multiplier, offset } => {
            set(record, &joint(), Quantity::DeclaredMimic(leader.clone()), &[multiplier, offset]);
        }
        Declared::Armature(inertia) => {
            set(record, &joint(), Quantity::DeclaredArmature, &[inertia])
        }
        Declared::Spring { stiffness, position } => {
            set(record, &joint(), Quantity::DeclaredSpring, &[stiffness, position]);
        }
        Declared::GravityOff => {
            let link = &parts.links()[declaration.part];
            let has_weight = f64::from(link.mass_properties().mass != 0.0);
            set(
                record,
                &Part::Link(link.name.clone()),
                Quantity::DeclaredGravityOff,
                &[has_weight],
            );
        }
        _ => {}
    }
}

fn set_checksum(record: &mut ScenarioRecord, part: &Part, quantity: Quantity, lines: Vec<String>) {
    if !lines.is_empty() {
        set(record, part, quantity, &[checksum(lines).into()]);
    }
}

fn spelled(Shape { link_from_shape, geometry, .. }: &Shape) -> String {
    let form = match geometry {
        Geometry::Box { size } => format!("box {:?}", size.as_slice()),
        Geometry::Cylinder { radius, length } => format!("cylinder {radius} {length}"),
        Geometry::Capsule { radius, length } => format!("capsule {radius} {length}"),
        Geometry::Sphere { radius } => format!("sphere {radius}"),
        Geometry::Mesh { filename, scale } => {
            // xacro can make the rest of the path absolute, and so different on each machine.
            let ending: Vec<&str> = filename.rsplit(['/', '\\']).take(2).collect();
            format!("mesh {ending:?} {:?}", scale.as_slice())
        }
    };
    format!("{form} {}", coarsely(link_from_shape.to_homogeneous().as_slice()))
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
    for (index, actuator) in robot.mechanism.general_actuators() {
        let controls = targets.changes(|it| [it.control(index)]);
        set(record, &Part::Actuator(actuator.name.clone()), Quantity::Control, &controls.concat());
    }
    let wrenches = inputs.changes(|input| {
        let wrench = &input.base_wrench;
        wrench.force.iter().chain(&wrench.torque).copied().collect::<Vec<_>>()
    });
    set(record, &Part::Scenario, Quantity::BaseWrench, &wrenches.concat());
}
