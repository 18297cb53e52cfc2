//! The `[robot.joints]` tables.

use std::collections::{BTreeMap, HashMap};

use toml::Spanned;

use super::field::{Fault, Field, NotNegative, angles, held, held_angle};
use super::format::JointTable;
use super::reader::Reader;
use crate::diagnostic::{listed, quoted};
use crate::mechanism::{Builder, Joint};
use crate::{Mechanism, Motion, Schedule, State, nearest};

/// A follower's start may differ by this much from what its leader gives, for having been rounded.
const ROUNDING: f64 = 1e-6;

/// What the tables say, for every joint that moves.
pub(super) struct Joints {
    pub initial: State,
    pub efforts: Vec<Schedule<[f64; 1]>>,
    /// Of position and of velocity.
    pub targets: Vec<[Schedule<[f64; 1]>; 2]>,
    /// The damping and the friction of those joints where either differs from the file's.
    pub dynamics: HashMap<String, [f64; 2]>,
}

impl Joints {
    /// Rotors, springs and servos are written into `parts`, which are the mechanism's.
    pub(super) fn read(
        reader: &mut Reader<'_>,
        mechanism: &Mechanism,
        parts: &mut Builder,
        tables: &BTreeMap<Spanned<String>, JointTable>,
    ) -> Result<Self, Fault> {
        let moving: HashMap<&str, usize> =
            mechanism.joints().iter().map(|joint| &*joint.name).zip(0..).collect();
        let zero = Schedule::constant([0.0]);
        let mut joints = Self {
            initial: mechanism.initial_state(),
            efforts: vec![zero.clone(); moving.len()],
            targets: vec![[zero.clone(), zero]; moving.len()],
            dynamics: HashMap::new(),
        };
        let mut indexed = Vec::new();
        for (name, table) in tables {
            let &index = moving
                .get(name.get_ref().as_str())
                .ok_or_else(|| unknown_joint(mechanism, name))?;
            let joint = &mut parts.joints_mut()[mechanism.bodies()[index + 1].links[0] - 1];
            joints.set(index, joint, table)?;
            idle_keys(joint, table).for_each(|doubt| reader.warn(doubt));
            indexed.push((index, table));
        }
        let given = joints.initial.clone();
        mechanism.couple(&mut joints.initial);
        for (index, table) in indexed {
            check_follower(mechanism, index, table, [&given, &joints.initial])?;
        }
        Ok(joints)
    }

    fn set(&mut self, index: usize, joint: &mut Joint, table: &JointTable) -> Result<(), Fault> {
        if joint.motion() == Motion::Slide {
            const PREDICATE: &str = "is in degrees, but the joint is prismatic";
            const FIX: &str = "drop `_deg`, and give it in m or m/s";
            let numbers = [&table.position_deg, &table.velocity_deg, &table.spring_position_deg];
            let rows = [&table.target_deg, &table.target_velocity_deg];
            numbers.into_iter().flatten().try_for_each(|field| Err(field.fault(PREDICATE, FIX)))?;
            rows.into_iter().flatten().try_for_each(|field| Err(field.fault(PREDICATE, FIX)))?;
        }
        if table.position.is_some() || table.position_deg.is_some() {
            [self.initial.positions[index]] = angles(&table.position, &table.position_deg)?;
        }
        [self.initial.velocities[index]] = angles(&table.velocity, &table.velocity_deg)?;
        self.efforts[index] = held(&table.effort, 0.0)?;
        self.targets[index] = [
            held_angle(&table.target, &table.target_deg)?,
            held_angle(&table.target_velocity, &table.target_velocity_deg)?,
        ];
        let or = |field: &Option<Field<NotNegative>>, declared| {
            field.as_ref().map_or(Ok(declared), Field::not_negative)
        };
        let dynamics = [or(&table.damping, joint.damping)?, or(&table.friction, joint.friction)?];
        if dynamics != [joint.damping, joint.friction] {
            self.dynamics.insert(joint.name.clone(), dynamics);
        }
        joint.armature = or(&table.armature, joint.armature)?;
        joint.stiffness = or(&table.stiffness, joint.stiffness)?;
        (joint.kp, joint.kd) = (or(&table.kp, joint.kp)?, or(&table.kd, joint.kd)?);
        if table.spring_position.is_some() || table.spring_position_deg.is_some() {
            [joint.spring_position] = angles(&table.spring_position, &table.spring_position_deg)?;
        }
        let limit = table.effort_limit.as_ref().map(Field::not_negative).transpose()?;
        joint.effort_clamp = limit.or(joint.effort_clamp);
        Ok(())
    }
}

/// The keys that do nothing, since the gain that they need is zero.
fn idle_keys(joint: &Joint, table: &JointTable) -> impl Iterator<Item = Fault> {
    fn idle<Form>(twins: [&Option<Field<Form>>; 2], gain: f64, key: &str) -> Option<Fault> {
        let field = twins.into_iter().flatten().next().filter(|_| gain == 0.0)?;
        Some(field.fault(
            format!("has no effect without `{key}`"),
            format!("give the joint a `{key}`, or remove this"),
        ))
    }
    let doubts = [
        idle([&table.target, &table.target_deg], joint.kp, "kp"),
        idle([&table.target_velocity, &table.target_velocity_deg], joint.kd, "kd"),
        idle([&table.spring_position, &table.spring_position_deg], joint.stiffness, "stiffness"),
    ];
    doubts.into_iter().flatten()
}

/// A follower's start follows from its leader's, so one that is given must agree.
fn check_follower(
    mechanism: &Mechanism,
    index: usize,
    table: &JointTable,
    [given, coupled]: [&State; 2],
) -> Result<(), Fault> {
    let Some(coupling) = mechanism.joints()[index].coupling else { return Ok(()) };
    for (twins, given, coupled) in [
        ([&table.position, &table.position_deg], given.positions[index], coupled.positions[index]),
        (
            [&table.velocity, &table.velocity_deg],
            given.velocities[index],
            coupled.velocities[index],
        ),
    ] {
        let differs = (given - coupled).abs() > ROUNDING * coupled.abs().max(1.0);
        if let Some(field) = twins.into_iter().flatten().next().filter(|_| differs) {
            let leader = quoted(&mechanism.joints()[coupling.leader].name);
            let shown = if twins[1].is_some() { coupled.to_degrees() } else { coupled };
            return Err(field.fault(
                format!(
                    "contradicts joint {leader}, which this one mimics: that gives {}",
                    shown as f32
                ),
                "remove it; a mimic joint's start follows from its leader's",
            ));
        }
    }
    Ok(())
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
