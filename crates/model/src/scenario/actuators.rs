//! The `[robot.actuators]` tables.

use std::collections::BTreeMap;

use toml::Spanned;

use super::field::{Fault, held};
use super::format::{ActuatorTable, JointTable};
use super::joints::Joints;
use super::reader::unknown;
use crate::diagnostic::quoted;
use crate::mechanism::Command;
use crate::{Mechanism, Schedule};

/// Each actuator's control. That of a plain motor or servo is written into `joints`, as the effort or
/// the target that it stands for, unless the joint's own table gives that.
pub(super) fn read(
    mechanism: &Mechanism,
    tables: &BTreeMap<Spanned<String>, ActuatorTable>,
    joint_tables: &BTreeMap<Spanned<String>, JointTable>,
    joints: &mut Joints,
) -> Result<Vec<Schedule<[f64; 1]>>, Fault> {
    let names = || mechanism.actuators().iter().map(|actuator| actuator.name.as_str());
    if let Some(name) = tables.keys().find(|name| names().all(|own| own != name.get_ref())) {
        return Err(unknown(name, "actuator", names()));
    }
    let mut controls = Vec::new();
    for actuator in mechanism.actuators() {
        let field = tables.get(actuator.name.as_str()).map_or(&None, |table| &table.control);
        let control = held::<_, 1>(field, 0.0)?;
        if let Some((joint, command, _)) = actuator.as_command(0.0) {
            let name = &mechanism.joints()[joint].name;
            let given = joint_tables.get(name.as_str()).and_then(|table| key_given(table, command));
            let schedule = match command {
                Command::Effort => &mut joints.efforts[joint],
                Command::Target => &mut joints.targets[joint][0],
                Command::TargetVelocity => &mut joints.targets[joint][1],
            };
            match (given, field) {
                (Some(key), Some(field)) => {
                    let predicate =
                        format!("sets the `{key}` of joint {}, which is given too", quoted(name));
                    return Err(field.fault(predicate, "keep one of the two"));
                }
                (Some(_), None) => {}
                (None, _) => {
                    *schedule =
                        control.map(|&[it]| [actuator.as_command(it).map_or(0.0, |it| it.2)]);
                }
            }
        }
        controls.push(control);
    }
    Ok(controls)
}

fn key_given(table: &JointTable, command: Command) -> Option<&'static str> {
    let (key, fields) = match command {
        Command::Effort => ("effort", [&table.effort, &None]),
        Command::Target => ("target", [&table.target, &table.target_deg]),
        Command::TargetVelocity => {
            ("target_velocity", [&table.target_velocity, &table.target_velocity_deg])
        }
    };
    fields.iter().any(|field| field.is_some()).then_some(key)
}
