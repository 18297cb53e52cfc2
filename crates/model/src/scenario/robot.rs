//! The `[robot]` table.

use std::path::Path;

use nalgebra::{UnitQuaternion, Vector3};
use toml::Spanned;

use super::field::{Fault, Field, Positive, Value, angles, held, or_zero};
use super::format::{Argument, BaseTable, RobotTable};
use super::joints::Joints;
use super::reader::{Reader, Refusal, merge, times, unknown};
use super::{RobotScenario, actuators};

use crate::mechanism::Builder;
use crate::{
    BaseState, Clock, Conditions, Diagnostic, Feature, Input, ReadOptions, RobotFile, Targets,
    Wrench,
};

pub(super) fn read(
    reader: &mut Reader<'_>,
    table: Spanned<RobotTable>,
    gravity: &Option<Field<[f64; 3]>>,
    clock: Clock,
) -> Result<RobotScenario, Refusal> {
    let gravity = gravity.as_ref().map(Field::numbers::<3>).transpose()?;
    let (offset, mut table) = (table.span().start, table.into_inner());
    let mut robot = robot_file(reader, path_field(&table, offset)?, &table)?;
    let (base, floats) =
        (table.floating_base.as_ref(), robot.mechanism.coordinates().floating_base());
    let mut parts = robot.mechanism.parts().clone();
    let joint_tables = table.joints.take().unwrap_or_default();
    let mut joints = Joints::read(reader, &robot.mechanism, &mut parts, &joint_tables)?;
    let actuator_tables = table.actuators.take().unwrap_or_default();
    let controls = actuators::read(&robot.mechanism, &actuator_tables, &joint_tables, &mut joints)?;
    for (name, link) in &table.links.take().unwrap_or_default() {
        let index = link_named(&parts, name)?;
        let share = &link.gravity_compensation;
        parts.links_mut()[index].gravity_compensation = share.not_negative()?;
        let moves = floats || robot.mechanism.placement(index).0 > 0;
        if !moves || parts.links()[index].mass_properties().mass == 0.0 {
            let why = if moves { "has no mass" } else { "is fixed to the world" };
            let fix = "give it to each link whose weight is to go; it does not pass to children";
            reader.warn(share.fault(format!("has no effect, since the link {why}"), fix));
        }
    }
    robot.mechanism = parts.build();
    if !floats && joints.efforts.is_empty() {
        let fix = "add [robot.floating_base] to set it free";
        return Err(path_field(&table, offset)?
            .fault("names a robot with no joint that moves", fix)
            .into());
    }
    joints.initial.base = match (base, joints.initial.base) {
        (Some(table), Some(drawn)) => Some(base_state(table, drawn)?),
        (_, drawn) => drawn,
    };
    robot.override_dynamics(&joints.dynamics)?;

    let force = held::<_, 3>(base.map_or(&None, |base| &base.force), 0.0)?;
    let torque = held::<_, 3>(base.map_or(&None, |base| &base.torque), 0.0)?;
    let changes = joints.efforts.iter().flat_map(times).chain(times(&force)).chain(times(&torque));
    // A row holds a wrench even where the base is fixed.
    let inputs = merge(changes, joints.efforts.len() + 6, |time| Input {
        efforts: joints.efforts.iter().map(|effort| effort.at(time)[0]).collect(),
        base_wrench: Wrench { force: (*force.at(time)).into(), torque: (*torque.at(time)).into() },
    })?;
    let gravity =
        gravity.map(Vector3::from).or(robot.gravity).unwrap_or(Conditions::DEFAULT_GRAVITY);
    let controls =
        if robot.mechanism.has(Feature::GeneralActuators) { controls } else { Vec::new() };
    let mut scenario = RobotScenario::new(robot.into(), gravity, joints.initial, inputs);
    let changes = joints.targets.iter().flatten().chain(&controls).flat_map(times).chain([0.0]);
    scenario.targets = merge(changes, 2 * joints.targets.len() + controls.len(), |time| {
        let [positions, velocities] =
            [0, 1].map(|part| joints.targets.iter().map(|it| it[part].at(time)[0]).collect());
        let controls = controls.iter().map(|control| control.at(time)[0]).collect();
        Targets { positions, velocities, controls }
    })?;
    scenario.control_period =
        table.control_period.map(|it| control_period(&it, clock)).transpose()?;
    Ok(scenario)
}

/// `offset` is that of the table.
fn path_field(table: &RobotTable, offset: usize) -> Result<&Field<String>, Refusal> {
    match (&table.file, &table.urdf) {
        (Some(_), Some(urdf)) => {
            Err(urdf.fault("says the same as `file`", "keep one of the two").into())
        }
        (Some(field), None) | (None, Some(field)) => Ok(field),
        (None, None) => {
            let fix = "add `file = \"...\"`, with the path of a URDF, xacro, MJCF or SDF file";
            let predicate = "has no `urdf` or `file`".into();
            Err(Fault { offset, predicate, fix: fix.into() }.into())
        }
    }
}

/// The file, with its base and its features as the table asks.
fn robot_file(
    reader: &Reader<'_>,
    field: &Field<String>,
    table: &RobotTable,
) -> Result<RobotFile, Refusal> {
    let options = ReadOptions {
        xacro_args: table.xacro_args.iter().flatten().map(xacro_arg).collect::<Result<_, _>>()?,
        model: table.model.as_ref().map(Field::text).transpose()?.map(Into::into),
    };
    let read = |path: &Path| RobotFile::read_with(path, &options, reader.files);
    let (_, robot) = reader.follow(field, read)?;
    let floats = match (&table.fixed_base, table.floating_base.is_some()) {
        (Some(field), true) if field.boolean()? => {
            return Err(field
                .fault("contradicts [robot.floating_base]", "keep one of the two")
                .into());
        }
        (Some(field), false) if field.boolean()? => false,
        (_, asked) => asked || robot.mechanism.coordinates().floating_base(),
    };
    let listed = |field: &Option<_>| field.as_ref().map_or(Ok(Vec::new()), features);
    let (enforced, left_out) = (listed(&table.enforce)?, listed(&table.without)?);
    Ok(robot.with_floating_base(floats).enforcing(&enforced)?.without(&left_out))
}

fn link_named(parts: &Builder, name: &Spanned<String>) -> Result<usize, Fault> {
    let names = || parts.links().iter().map(|link| link.name.as_str());
    names().position(|link| link == name.get_ref()).ok_or_else(|| unknown(name, "link", names()))
}

fn features<Form>(field: &Field<Form>) -> Result<Vec<Feature>, Fault> {
    let Value::List(items) = &field.value else {
        return Err(field.unfit("write a list, such as [\"mimic\"]"));
    };
    let feature = |item: &Field| match item.text()?.parse() {
        Ok(feature) if Feature::BEYOND_REFERENCE.contains(&feature) => Err(item.fault(
            format!("has `{feature}`, which the reference does not simulate"),
            format!(
                "remove it; `harness check --enforce {feature}` tests that an engine honours them"
            ),
        )),
        parsed => parsed.map_err(|fault: Diagnostic| item.unfit(fault.fix)),
    };
    items.iter().map(feature).collect()
}

fn control_period(field: &Field<Positive>, clock: Clock) -> Result<f64, Fault> {
    let (period, step) = (field.positive()?, clock.timestep());
    clock.steps_in(period).map(|steps| clock.time(steps)).ok_or_else(|| {
        let [below, above] =
            [0, 1].map(|more| clock.time(((period / step) as usize).max(1).saturating_add(more)));
        field.fault(
            format!("is {period:?} s, which is no whole number of steps of {step:?} s"),
            format!("write a multiple of the timestep, such as {below:?} or {above:?}"),
        )
    })
}

fn xacro_arg((name, field): (&String, &Argument)) -> Result<(String, String), Fault> {
    let value = match &field.value {
        Value::Text(text) => text.clone(),
        Value::Number(number) => number.to_string(),
        Value::Boolean(boolean) => boolean.to_string(),
        Value::List(_) => {
            return Err(field.unfit("write text in \"quotes\", a number, true or false"));
        }
    };
    Ok((name.clone(), value))
}

/// A position or an orientation that the table leaves out is as the file draws it.
fn base_state(table: &BaseTable, drawn: BaseState) -> Result<BaseState, Fault> {
    let [roll, pitch, yaw] = angles(&table.rpy, &table.rpy_deg)?;
    let is_turned = table.rpy.is_some() || table.rpy_deg.is_some();
    let spin = angles::<_, 3>(&table.angular_velocity, &table.angular_velocity_deg)?;
    Ok(BaseState {
        position: table
            .position
            .as_ref()
            .map(Field::numbers::<3>)
            .transpose()?
            .map_or(drawn.position, Into::into),
        orientation: if is_turned {
            UnitQuaternion::from_euler_angles(roll, pitch, yaw)
        } else {
            drawn.orientation
        },
        velocity: or_zero::<_, 3>(&table.velocity)?.into(),
        angular_velocity: spin.into(),
    })
}
