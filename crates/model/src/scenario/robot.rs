//! The `[robot]` table.

use std::collections::BTreeMap;

use nalgebra::{UnitQuaternion, Vector3};
use toml::Spanned;

use super::RobotScenario;
use super::field::{Fault, Field, Positive, Value, angles, held, or_zero};
use super::format::{Argument, BaseTable, RobotTable};
use super::joints::Joints;
use super::reader::{Reader, Refusal, merge, times};
use crate::diagnostic::{listed, quoted};
use crate::mechanism::Builder;
use crate::{BaseState, Clock, Conditions, Feature, Input, RobotFile, Targets, Wrench, nearest};

pub(super) fn read(
    reader: &mut Reader<'_>,
    table: RobotTable,
    gravity: &Option<Field<[f64; 3]>>,
    clock: Clock,
) -> Result<RobotScenario, Refusal> {
    let gravity = gravity.as_ref().map(Field::numbers::<3>).transpose()?;
    let arguments = xacro_args(table.xacro_args.unwrap_or_default())?;
    let (_, robot) =
        reader.follow(&table.urdf, |path| RobotFile::read_with(path, &arguments, reader.files))?;
    let base = table.floating_base.as_ref();
    let enforced = table.enforce.as_ref().map(features).transpose()?.unwrap_or_default();
    let mut robot = robot.with_floating_base(base.is_some()).enforcing(&enforced)?;
    let mut parts = robot.mechanism.parts().clone();
    let mut joints =
        Joints::read(reader, &robot.mechanism, &mut parts, &table.joints.unwrap_or_default())?;
    for (name, link) in &table.links.unwrap_or_default() {
        let index = link_named(&parts, name)?;
        let share = &link.gravity_compensation;
        parts.links_mut()[index].gravity_compensation = share.not_negative()?;
        let moves = base.is_some() || robot.mechanism.placement(index).0 > 0;
        if !moves || parts.links()[index].mass_properties().mass == 0.0 {
            let why = if moves { "has no mass" } else { "is fixed to the world" };
            let fix = "give it to each link whose weight is to go; it does not pass to children";
            reader.warn(share.fault(format!("has no effect, since the link {why}"), fix));
        }
    }
    robot.mechanism = parts.build();
    if base.is_none() && joints.efforts.is_empty() {
        let fix = "add [robot.floating_base] to set it free";
        return Err(table.urdf.fault("names a robot with no joint that moves", fix).into());
    }
    joints.initial.base = base.map(base_state).transpose()?;
    robot.override_dynamics(&joints.dynamics)?;

    let force = held::<_, 3>(base.map_or(&None, |base| &base.force), 0.0)?;
    let torque = held::<_, 3>(base.map_or(&None, |base| &base.torque), 0.0)?;
    let changes = joints.efforts.iter().flat_map(times).chain(times(&force)).chain(times(&torque));
    // A row holds a wrench even where the base is fixed.
    let inputs = merge(changes, joints.efforts.len() + 6, |time| Input {
        efforts: joints.efforts.iter().map(|effort| effort.at(time)[0]).collect(),
        base_wrench: Wrench { force: (*force.at(time)).into(), torque: (*torque.at(time)).into() },
    })?;
    let gravity = gravity.map_or(Conditions::DEFAULT_GRAVITY, Vector3::from);
    let mut scenario = RobotScenario::new(robot.into(), gravity, joints.initial, inputs);
    let changes = joints.targets.iter().flatten().flat_map(times).chain([0.0]);
    scenario.targets = merge(changes, 2 * joints.targets.len(), |time| {
        let [positions, velocities] =
            [0, 1].map(|part| joints.targets.iter().map(|it| it[part].at(time)[0]).collect());
        Targets::new(positions, velocities)
    })?;
    scenario.control_period =
        table.control_period.map(|it| control_period(&it, clock)).transpose()?;
    Ok(scenario)
}

fn link_named(parts: &Builder, name: &Spanned<String>) -> Result<usize, Fault> {
    let names = || parts.links().iter().map(|link| link.name.as_str());
    names().position(|link| link == name.get_ref()).ok_or_else(|| {
        let fix = match nearest(name.get_ref(), names()) {
            Some(meant) => format!("did you mean {}?", quoted(meant)),
            None => format!("the links are {}", listed(names())),
        };
        Fault { offset: name.span().start, predicate: "names no link of the robot".into(), fix }
    })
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
        parsed => parsed.map_err(|fault: crate::Diagnostic| item.unfit(fault.fix)),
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

fn xacro_args(table: BTreeMap<String, Argument>) -> Result<Vec<(String, String)>, Fault> {
    let spell = |(name, field): (String, Argument)| match &field.value {
        Value::Text(text) => Ok((name, text.clone())),
        Value::Number(number) => Ok((name, number.to_string())),
        Value::Boolean(boolean) => Ok((name, boolean.to_string())),
        Value::List(_) => Err(field.unfit("write text in \"quotes\", a number, true or false")),
    };
    table.into_iter().map(spell).collect()
}

fn base_state(table: &BaseTable) -> Result<BaseState, Fault> {
    let [roll, pitch, yaw] = angles(&table.rpy, &table.rpy_deg)?;
    let spin = angles::<_, 3>(&table.angular_velocity, &table.angular_velocity_deg)?;
    Ok(BaseState {
        position: or_zero::<_, 3>(&table.position)?.into(),
        orientation: UnitQuaternion::from_euler_angles(roll, pitch, yaw),
        velocity: or_zero::<_, 3>(&table.velocity)?.into(),
        angular_velocity: spin.into(),
    })
}
