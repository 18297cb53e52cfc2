//! The `[robot]` table.

use std::collections::{BTreeMap, HashMap};

use nalgebra::{UnitQuaternion, Vector3};
use toml::Spanned;

use super::RobotScenario;
use super::field::{Fault, Field, NotNegative, Value, angles, held, or_zero};
use super::format::{Argument, BaseTable, JointTable, RobotTable};
use super::reader::{Reader, Refusal, merge, times};
use crate::diagnostic::{listed, quoted};
use crate::mechanism::Joint;
use crate::{
    BaseState, Conditions, Input, Mechanism, Motion, RobotFile, Schedule, State, Wrench, nearest,
};

pub(super) fn read(
    reader: &Reader<'_>,
    table: RobotTable,
    gravity: &Option<Field<[f64; 3]>>,
) -> Result<RobotScenario, Refusal> {
    let gravity = gravity.as_ref().map(Field::numbers::<3>).transpose()?;
    let arguments = xacro_args(table.xacro_args.unwrap_or_default())?;
    let (_, robot) =
        reader.follow(&table.urdf, |path| RobotFile::read_with(path, &arguments, reader.files))?;
    let base = table.floating_base.as_ref();
    let mut robot = robot.with_floating_base(base.is_some());
    let mut joints = Joints::read(&robot.mechanism, &table.joints.unwrap_or_default())?;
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
    Ok(RobotScenario::new(robot.into(), gravity, joints.initial, inputs))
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

/// What the `[robot.joints]` tables say, for every joint that moves.
struct Joints {
    initial: State,
    efforts: Vec<Schedule<[f64; 1]>>,
    /// The damping and the friction of those joints where either differs from the file's.
    dynamics: HashMap<String, [f64; 2]>,
}

impl Joints {
    fn read(
        mechanism: &Mechanism,
        tables: &BTreeMap<Spanned<String>, JointTable>,
    ) -> Result<Self, Fault> {
        let moving: HashMap<&str, (usize, &Joint)> =
            mechanism.joints().iter().enumerate().map(|it| (it.1.name.as_str(), it)).collect();
        let mut joints = Self {
            initial: mechanism.coordinates().zero_state(),
            efforts: vec![Schedule::constant([0.0]); moving.len()],
            dynamics: HashMap::new(),
        };
        for (name, table) in tables {
            let found = moving.get(name.get_ref().as_str());
            let &(index, joint) = found.ok_or_else(|| unknown_joint(mechanism, name))?;
            joints.set(index, joint, table)?;
        }
        Ok(joints)
    }

    fn set(&mut self, index: usize, joint: &Joint, table: &JointTable) -> Result<(), Fault> {
        let in_degrees = table.position_deg.as_ref().or(table.velocity_deg.as_ref());
        if let Some(field) = in_degrees.filter(|_| joint.motion() == Motion::Slide) {
            let fix = "drop `_deg`, and give it in m or m/s";
            return Err(field.fault("is in degrees, but the joint is prismatic", fix));
        }
        [self.initial.positions[index]] = angles(&table.position, &table.position_deg)?;
        [self.initial.velocities[index]] = angles(&table.velocity, &table.velocity_deg)?;
        self.efforts[index] = held(&table.effort, 0.0)?;
        let or = |field: &Option<Field<NotNegative>>, declared| {
            field.as_ref().map_or(Ok(declared), Field::not_negative)
        };
        let dynamics = [or(&table.damping, joint.damping)?, or(&table.friction, joint.friction)?];
        if dynamics != [joint.damping, joint.friction] {
            self.dynamics.insert(joint.name.clone(), dynamics);
        }
        Ok(())
    }
}

fn unknown_joint(mechanism: &Mechanism, name: &Spanned<String>) -> Fault {
    let moving = || mechanism.joints().iter().map(|joint| joint.name.as_str());
    let is_fixed = mechanism.parts().joints().iter().any(|joint| joint.name == *name.get_ref());
    let predicate = if is_fixed { "names a fixed joint" } else { "names no joint of the robot" };
    let fix = match nearest(name.get_ref(), moving()) {
        Some(meant) if !is_fixed => format!("did you mean {}?", quoted(meant)),
        _ if moving().next().is_none() => "remove it: the robot has no joint that moves".into(),
        _ => format!("the joints that move are {}", listed(moving())),
    };
    Fault { offset: name.span().start, predicate: predicate.into(), fix }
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
